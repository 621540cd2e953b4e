//! A command line, in as much of `sh`'s syntax as the shell has. The rest of that is refused, since
//! to pass it on as text would do something other than what was meant.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::iter::Peekable;
use core::mem::take;
use core::str::Chars;

type Result<T> = core::result::Result<T, &'static str>;

/// Stands for `$?` in a [`Word`]. No line holds one, since it cannot be typed or passed.
const STATUS: char = '\0';

/// Without its quotes.
#[derive(Debug, PartialEq, Eq)]
pub struct Word(String);

impl Word {
    pub fn expand(&self, last_status: u8) -> String {
        self.0.replace(STATUS, &last_status.to_string())
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Target {
    Read(Word),
    Create(Word),
    Append(Word),
    /// The same as another of the command's streams, as in `2>&1`.
    Stream(u8),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<Word>,
    /// For stream 0, 1 or 2, in order.
    pub redirections: Vec<(u8, Target)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Condition {
    #[default]
    Always,
    AfterSuccess,
    AfterFailure,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Pipeline {
    pub condition: Condition,
    pub commands: Vec<Command>,
    pub is_background: bool,
}

struct Parser<'line>(Peekable<Chars<'line>>);

const BLANKS: [char; 2] = [' ', '\t'];
const OPERATORS: [char; 6] = ['|', '&', ';', '<', '>', '\n'];
const NO_SUBSTITUTION: &str = "the shell cannot put one command's output in another; use a pipe";

/// `text`, written so that it is one word.
pub fn quote(text: &str) -> String {
    let is_special = |it| BLANKS.contains(&it) || OPERATORS.contains(&it) || "'\"\\$`".contains(it);
    let escaped = text
        .chars()
        .flat_map(|it| is_special(it).then_some('\\').into_iter().chain([it]));
    escaped.collect()
}

impl Parser<'_> {
    fn eat(&mut self, wanted: char) -> bool {
        self.0.next_if_eq(&wanted).is_some()
    }

    fn skip_blanks(&mut self) {
        while self.0.next_if(|next| BLANKS.contains(next)).is_some() {}
    }

    /// What a character stands for outside single quotes.
    fn expansion(&mut self, character: char) -> Result<char> {
        match (character, self.0.peek()) {
            ('$', Some('?')) => {
                self.0.next();
                Ok(STATUS)
            }
            ('`', _) | ('$', Some('(')) => Err(NO_SUBSTITUTION),
            ('$', Some('a'..='z' | 'A'..='Z' | '_' | '{')) => {
                Err("the shell has no variables but $?; put a plain $ in single quotes")
            }
            _ => Ok(character),
        }
    }

    fn quoted(&mut self, quote: char, text: &mut String) -> Result<()> {
        loop {
            match self.0.next().ok_or("a quote is not closed")? {
                character if character == quote => return Ok(()),
                character if quote == '\'' => text.push(character),
                '\\' => text.push(
                    self.0
                        .next_if(|next| "\"\\$`".contains(*next))
                        .unwrap_or('\\'),
                ),
                character => text.push(self.expansion(character)?),
            }
        }
    }

    fn word(&mut self) -> Result<Option<Word>> {
        self.skip_blanks();
        let mut word = None::<String>;
        while let Some(character) = self
            .0
            .next_if(|next| !BLANKS.contains(next) && !OPERATORS.contains(next))
        {
            let text = word.get_or_insert_default();
            match character {
                '\'' | '"' => self.quoted(character, text)?,
                '\\' => text.push(self.0.next().unwrap_or('\\')),
                _ => text.push(self.expansion(character)?),
            }
        }
        Ok(word.map(Word))
    }

    fn redirection(&mut self) -> Result<Option<(u8, Target)>> {
        self.skip_blanks();
        let mut ahead = self.0.clone();
        let number = ahead
            .next_if(|next| ('0'..='2').contains(next))
            .map(|digit| digit as u8 - b'0');
        let Some(arrow) = ahead.next_if(|next| matches!(next, '<' | '>')) else {
            return Ok(None);
        };
        self.0 = ahead;
        let kind = match (arrow, self.eat(arrow)) {
            ('<', true) => return Err("the shell has no <<; use a file or a pipe"),
            ('<', false) => Target::Read,
            (_, true) => Target::Append,
            _ if self.eat('&') => {
                let other = self.0.next_if(|next| matches!(next, '1' | '2'));
                let other = other.ok_or(">& must be followed by 1 or 2")?;
                return Ok(Some((
                    number.unwrap_or(1),
                    Target::Stream(other as u8 - b'0'),
                )));
            }
            _ => Target::Create,
        };
        let path = self.word()?.ok_or("a file's name must follow < or >")?;
        Ok(Some((number.unwrap_or(u8::from(arrow == '>')), kind(path))))
    }

    fn command(&mut self) -> Result<Command> {
        let mut command = Command::default();
        loop {
            if let Some(redirection) = self.redirection()? {
                command.redirections.push(redirection);
            } else if let Some(word) = self.word()? {
                command.words.push(word);
            } else {
                return Ok(command);
            }
        }
    }
}

pub fn parse(line: &str) -> Result<Vec<Pipeline>> {
    let (mut parser, mut list) = (Parser(line.chars().peekable()), Vec::new());
    let mut pipeline = Pipeline::default();
    loop {
        let (command, operator) = (parser.command()?, parser.0.next());
        if command == Command::default() {
            match operator.filter(|&operator| operator != '\n') {
                Some(_) => return Err("a command must come before |, & or ;"),
                None if pipeline != Pipeline::default() => {
                    return Err("a command must follow |, && or ||");
                }
                None if operator.is_some() => continue,
                None => return Ok(list),
            }
        }
        pipeline.commands.push(command);
        let next = match operator {
            Some('|') if parser.eat('|') => Condition::AfterFailure,
            Some('|') => continue,
            Some('&') if parser.eat('&') => Condition::AfterSuccess,
            Some('&') if pipeline.condition != Condition::Always => {
                return Err("a list with && or || cannot go to the background");
            }
            _ => {
                pipeline.is_background = operator == Some('&');
                Condition::Always
            }
        };
        list.push(take(&mut pipeline));
        pipeline.condition = next;
    }
}
