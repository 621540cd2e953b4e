//! One line of a scenario.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pome_harness::VideoMode;

use crate::keys::Control;
use crate::phrase::Phrase;
use crate::reference::Reference;

/// How each step is written. A mistake quotes from here.
const FORMS: [&str; 32] = [
    "run COMMAND",
    "start COMMAND",
    "kill NAME",
    "swap ROLE DRIVER",
    "type TEXT",
    "press KEY...",
    "hold KEY...",
    "release KEY...",
    "point X Y",
    "wait TIME",
    "timeout TIME",
    "save FILE.png",
    "remember screen",
    "forget sound",
    "repeat N",
    "end",
    "expect output TEXT",
    "expect error TEXT",
    "expect log TEXT",
    "expect screen TEXT",
    "expect exit",
    "expect mode text|graphics",
    "expect picture FILE.png",
    "expect same screen",
    "expect different screen",
    "expect still screen for TIME",
    "expect faster while KEY [for TIME]",
    "expect pitch HZ...",
    "expect sound",
    "expect no sound",
    "expect no output TEXT",
    "expect no log TEXT",
];
const USUAL_WATCH: Duration = Duration::from_secs(1);
const MOST_ROUNDS: u16 = 1000;
const LONGEST_TIME: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Run(String),
    Start(String),
    /// `kill` or `swap`, which leave what the program has printed and played to later steps.
    Disturb(String),
    Type(String),
    /// Each chord goes down in order, and up in reverse.
    Press(Vec<Vec<Control>>),
    Hold(Vec<Control>),
    Release(Vec<Control>),
    Point(u16, u16),
    Wait(Duration),
    Timeout(Duration),
    Save(PathBuf),
    RememberScreen,
    ForgetSound,
    /// This and [`Self::End`] are gone once the whole file is read.
    Repeat(u16),
    End,
    Expect(Expectation),
    Assert(Assertion),
}

/// An `expect` that looks once, or for a set time, and does not wait until it is true.
#[derive(Clone, Debug, PartialEq)]
pub enum Assertion {
    NoOutput(Phrase),
    NoLog(Phrase),
    NoSound,
    StillScreen(Duration),
    Faster(Control, Duration),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Output(Phrase),
    Error(Phrase),
    Log(Phrase),
    Screen(Phrase),
    Exit,
    Mode(VideoMode),
    Picture(Reference),
    SameScreen,
    DifferentScreen,
    Sound,
    Pitches(Vec<u16>),
}

impl Step {
    /// Files are named from `folder`.
    pub fn parse(line: &str, folder: &Path) -> Result<Self, String> {
        let (verb, rest) = first_word(line);
        let words = Vec::from_iter(rest.split_whitespace());
        Ok(match (verb.as_str(), &words[..]) {
            ("run", [_, ..]) => Self::Run(command(rest)?),
            ("start", [_, ..]) if rest.ends_with('&') => {
                return Err("to leave a program in the background, write `run COMMAND &`".into());
            }
            ("start", [_, ..]) => Self::Start(command(rest)?),
            ("kill", [_]) | ("swap", [_, _]) => Self::Disturb(command(&format!("{verb} {rest}"))?),
            ("type", [_, ..]) => Self::Type(typable(rest)?),
            ("press", [_, ..]) => {
                Self::Press(each(words, |it| each(it.split('+'), Control::named))?)
            }
            ("hold", [_, ..]) => Self::Hold(each(words, Control::named)?),
            ("release", [_, ..]) => Self::Release(each(words, Control::named)?),
            ("point", [x, y]) => Self::Point(number("X", x, 0, 319)?, number("Y", y, 0, 199)?),
            ("wait", [_, ..]) => Self::Wait(time(rest)?),
            ("timeout", [_, ..]) => Self::Timeout(time(rest)?),
            ("save", [_, ..]) => Self::Save(png_file(rest, folder)?),
            ("remember", _) if rest.eq_ignore_ascii_case("screen") => Self::RememberScreen,
            ("forget", _) if rest.eq_ignore_ascii_case("sound") => Self::ForgetSound,
            ("repeat", [count]) => Self::Repeat(number("N", count, 1, MOST_ROUNDS)?),
            ("end", []) => Self::End,
            ("expect", _) => match Assertion::parse(rest)? {
                Some(assertion) => Self::Assert(assertion),
                None => Self::Expect(Expectation::parse(rest, folder)?),
            },
            _ => return Err(advice("", &verb)),
        })
    }
}

impl Assertion {
    fn parse(text: &str) -> Result<Option<Self>, String> {
        let lowercase = text.to_lowercase();
        let words = Vec::from_iter(lowercase.split_whitespace());
        let phrase = || Phrase::new(first_word(first_word(text).1).1);
        Ok(Some(match &words[..] {
            ["no", "output", _, ..] => Self::NoOutput(phrase()?),
            ["no", "log", _, ..] => Self::NoLog(phrase()?),
            ["no", "sound"] => Self::NoSound,
            ["still", "screen", "for", rest @ ..] => Self::StillScreen(time(&rest.join(" "))?),
            ["faster", "while", key] => Self::Faster(Control::named(key)?, USUAL_WATCH),
            ["faster", "while", key, "for", rest @ ..] => {
                Self::Faster(Control::named(key)?, time(&rest.join(" "))?)
            }
            _ => return Ok(None),
        }))
    }
}

impl Expectation {
    fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let (kind, rest) = first_word(text);
        let lowercase = rest.to_lowercase();
        let words = Vec::from_iter(lowercase.split_whitespace());
        Ok(match (kind.as_str(), &words[..]) {
            ("output", [_, ..]) => Self::Output(Phrase::new(rest)?),
            ("error", [_, ..]) => Self::Error(Phrase::new(rest)?),
            ("log", [_, ..]) => Self::Log(Phrase::new(rest)?),
            ("screen", [_, ..]) => Self::Screen(Phrase::new(rest)?),
            ("exit", []) => Self::Exit,
            ("mode", ["text"]) => Self::Mode(VideoMode::Text),
            ("mode", ["graphics"]) => Self::Mode(VideoMode::Graphics),
            ("picture", [_, ..]) => Self::Picture(Reference::load(&png_file(rest, folder)?)?),
            ("same", ["screen"]) => Self::SameScreen,
            ("different", ["screen"]) => Self::DifferentScreen,
            ("sound", []) => Self::Sound,
            ("pitch", [_, ..]) => Self::Pitches(each(words, |it| number("HZ", it, 20, 20_000))?),
            _ => return Err(advice("expect ", &kind)),
        })
    }
}

/// The first word in lower case, and the rest.
fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.to_lowercase(), rest.trim())
}

/// The forms that `word` begins after `prefix`, or else the words that can stand there.
fn advice(prefix: &str, word: &str) -> String {
    let forms = FORMS.iter().filter_map(|form| form.strip_prefix(prefix));
    let begun = forms.clone().filter(|form| first_word(form).0 == word);
    let begun = Vec::from_iter(begun.map(|form| format!("`{prefix}{form}`")));
    if !begun.is_empty() {
        return format!("write this step as {}", begun.join(" or "));
    }
    let mut known = Vec::from_iter(forms.map(|form| first_word(form).0));
    known.dedup();
    let step = format!("{prefix}{word}");
    format!(
        "`{}` is not a step; use {prefix}{}",
        step.trim(),
        known.join(", ")
    )
}

fn each<'a, T>(
    words: impl IntoIterator<Item = &'a str>,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    words.into_iter().map(parse).collect()
}

/// The serial shell takes any letter, but not what a word processor makes of quotes and dashes.
fn command(text: &str) -> Result<String, String> {
    let text = text.replace(char::is_whitespace, " ");
    let is_odd = |&it: &char| it.is_control() || matches!(it, '\u{2010}'..='\u{201f}');
    match text.chars().find(is_odd) {
        None => Ok(text),
        Some(odd) => Err(format!(
            "the shell does not know {odd:?}; use plain quotes and dashes"
        )),
    }
}

fn typable(text: &str) -> Result<String, String> {
    let text = text.replace(char::is_whitespace, " ");
    match text.chars().find(|it| !matches!(it, ' '..='~')) {
        None => Ok(text),
        Some(odd) => Err(format!("{odd:?} is not on a US keyboard")),
    }
}

fn number(name: &str, word: &str, least: u16, most: u16) -> Result<u16, String> {
    let number = word.parse().ok().filter(|it| (least..=most).contains(it));
    number.ok_or_else(|| format!("{name} is a whole number from {least} to {most}, not `{word}`"))
}

fn time(text: &str) -> Result<Duration, String> {
    let (digits, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(0));
    let time = match (digits.parse(), unit.trim().to_lowercase().as_str()) {
        (Ok(count), "ms") => Some(Duration::from_millis(count)),
        (Ok(count), "s") => Some(Duration::from_secs(count)),
        _ => None,
    };
    time.filter(|&time| time <= LONGEST_TIME).ok_or_else(|| {
        format!("write a time like `500 ms` or `2 s`, of at most an hour, not `{text}`")
    })
}

fn png_file(name: &str, folder: &Path) -> Result<PathBuf, String> {
    // Windows copies a path with quotes and backslashes.
    let name = name.trim_matches('"').replace('\\', "/");
    match name.to_lowercase().ends_with(".png") {
        true => Ok(folder.join(name)),
        false => Err(format!("a picture's name ends in .png, unlike `{name}`")),
    }
}

#[cfg(test)]
mod tests {
    use pome_harness::{Button, Key};

    use super::*;

    fn parse(line: &str) -> Result<Step, String> {
        Step::parse(line, Path::new("week1"))
    }

    #[test]
    fn case_and_spacing_are_free_but_text_is_kept() {
        let key = Control::Key;
        let chords = vec![
            vec![key(Key::LControl), key(Key::C)],
            vec![key(Key::Key7)],
            vec![Control::Button(Button::Left)],
        ];
        assert_eq!(parse("Press\tctrl+c  7 mouseleft"), Ok(Step::Press(chords)));
        assert_eq!(
            parse("RUN echo\u{a0}A  #1"),
            Ok(Step::Run("echo A  #1".into()))
        );
        assert_eq!(parse("wait 2s"), parse("wait 2000 MS"));
        assert_eq!(
            parse(r#"save "a\b c.png""#),
            Ok(Step::Save("week1/a/b c.png".into()))
        );
    }

    #[test]
    fn the_manual_has_every_form() {
        let manual = include_str!("../../../docs/scenarios.md").replace("\\|", "|");
        for form in FORMS {
            assert!(manual.contains(&format!("`{form}`")), "{form}");
        }
    }
}
