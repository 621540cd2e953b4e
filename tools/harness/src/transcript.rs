//! The bytes from COM1 as a terminal would show them, with the log's lines set apart.

use std::time::Duration;

use crate::{Fields, PROMPT};

const ESCAPE: char = '\x1b';
const BACKSPACE: char = '\x08';
const LEVELS: [&str; 5] = ["ERROR", "WARN", "INFO", "DEBUG", "TRACE"];
/// Of `[seconds LEVEL task]`. Looking no further keeps a line full of brackets quick to read.
const LONGEST_HEAD: usize = 80;
/// As on a terminal, the cursor stops at a margin, unless the line is longer already.
const RIGHT_MARGIN: usize = 256;

/// One line of the form `[seconds LEVEL task] text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    /// Since boot, by the guest's clock.
    pub time: Duration,
    pub level: String,
    pub task: String,
    pub text: String,
}

impl LogLine {
    /// The `key=value` words of the text.
    pub fn fields(&self) -> Fields {
        Fields::of(&self.text)
    }

    fn parse(line: &str) -> Option<Self> {
        let end = line[..line.floor_char_boundary(LONGEST_HEAD)].find(']')?;
        let (head, text) = (line[..end].strip_prefix('[')?, &line[end + 1..]);
        let [seconds, level, task] = head.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            time: Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?,
            level: LEVELS.contains(&level).then(|| level.to_owned())?,
            task: task.to_owned(),
            text: text.strip_prefix(' ').unwrap_or(text).to_owned(),
        })
    }

    /// Whether `start`, which begins with `[`, may yet turn out to be a log line.
    fn may_start_with(start: &str) -> bool {
        if start.len() > LONGEST_HEAD || start.contains(']') {
            return Self::parse(start).is_some();
        }
        let mut words = start[1..].split_whitespace();
        let is_time = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == '.');
        let is_level = |word| LEVELS.iter().any(|level| level.starts_with(word));
        words.next().is_none_or(is_time) && words.next().is_none_or(is_level) && words.count() <= 1
    }
}

/// A terminal of one line: enough to follow the shell's line editing.
#[derive(Default)]
pub struct Transcript {
    /// Finished lines, and then what can be shown of `line`.
    text: String,
    line_start: usize,
    line: Vec<char>,
    column: usize,
    /// The part of a UTF-8 character or an escape sequence that has come so far.
    partial_character: Vec<u8>,
    partial_escape: String,
    log: Vec<LogLine>,
    /// Whether the last line was the log's.
    after_log: bool,
}

impl Transcript {
    /// Everything but the log. Lines end in `\n`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the unfinished line starts in `text`. Nothing before it will change.
    pub fn line_start(&self) -> usize {
        self.line_start
    }

    pub fn log(&self) -> &[LogLine] {
        &self.log
    }

    /// Where the echo of `command` ends, if it has come after `from`.
    ///
    /// The serial server ends an unfinished line to make way for the log, so an echo may come in
    /// pieces.
    pub fn end_of_echo(&self, from: usize, command: &str) -> Option<usize> {
        let mut echoed = String::new();
        let mut end = from;
        self.text
            .get(from..self.line_start)?
            .split_inclusive('\n')
            .find_map(|line| {
                end += line.len();
                echoed += line.trim_end_matches('\n');
                echoed.ends_with(command).then_some(end)
            })
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.text.truncate(self.line_start);
        for &byte in bytes {
            self.partial_character.push(byte);
            let decoded = str::from_utf8(&self.partial_character);
            if !decoded.is_err_and(|error| error.error_len().is_none()) {
                let bytes = std::mem::take(&mut self.partial_character);
                (String::from_utf8_lossy(&bytes).chars())
                    .for_each(|character| self.show(character));
            }
        }
        let line = String::from_iter(&self.line);
        let mut brackets = line.match_indices('[').map(|(index, _)| index);
        let log_start = brackets.find(|&index| LogLine::may_start_with(&line[index..]));
        self.text += &line[..log_start.unwrap_or(line.len())];
    }

    fn show(&mut self, character: char) {
        match character {
            '\n' => self.end_line(),
            '\r' => self.column = 0,
            _ if character == ESCAPE || !self.partial_escape.is_empty() => self.escape(character),
            BACKSPACE => self.column = self.column.saturating_sub(1),
            _ if character.is_control() && character != '\t' => {}
            _ => {
                self.line.resize(self.line.len().max(self.column + 1), ' ');
                self.line[self.column] = character;
                self.column += 1;
            }
        }
    }

    fn escape(&mut self, character: char) {
        self.partial_escape.push(character);
        match self.partial_escape.strip_prefix("\x1b[") {
            // After a parenthesis comes the name of a character set.
            None if matches!(character, ESCAPE | '(') => return,
            Some(_) if !character.is_ascii_alphabetic() && character != '~' => return,
            None => {}
            Some(sequence) => {
                let count = sequence[..sequence.len() - 1]
                    .parse::<u16>()
                    .ok()
                    .map(usize::from);
                match character {
                    'C' => {
                        let margin = RIGHT_MARGIN.max(self.line.len());
                        self.column = margin.min(self.column + count.unwrap_or(1));
                    }
                    'D' => self.column = self.column.saturating_sub(count.unwrap_or(1)),
                    'K' if count == Some(2) => self.line.clear(),
                    'K' => self.line.truncate(self.column),
                    _ => {}
                }
            }
        }
        self.partial_escape.clear();
    }

    fn is_command_open(&self) -> bool {
        let last_line = self.text.lines().next_back();
        last_line.is_some_and(|line| line.starts_with(PROMPT))
    }

    /// A log line may cut into another, which then goes on as if it had not.
    fn end_line(&mut self) {
        let line = String::from_iter(self.line.drain(..));
        let mut brackets = line.match_indices('[');
        match brackets.find_map(|(index, _)| Some((index, LogLine::parse(&line[index..])?))) {
            Some((index, entry)) => {
                self.log.push(entry);
                self.after_log = true;
                self.line.extend(line[..index].chars());
            }
            // The log came between a command and its Enter, and has ended that line already.
            None if line.is_empty() && self.after_log && self.is_command_open() => {
                self.after_log = false;
            }
            None => {
                self.after_log = false;
                self.text += &line;
                self.text.push('\n');
                self.line_start = self.text.len();
            }
        }
        self.column = self.line.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytewise(input: &str) -> Transcript {
        let mut transcript = Transcript::default();
        input.bytes().for_each(|byte| transcript.feed(&[byte]));
        transcript
    }

    #[test]
    fn log_lines_are_lifted_out_of_the_text() {
        let transcript =
            bytewise("pome> ec[  1.250 INFO snake] end score=3\r\nho [é]\r\n[é]\r\npome> ");
        assert_eq!(transcript.text(), "pome> echo [é]\n[é]\npome> ");
        let expected = LogLine {
            time: Duration::from_millis(1250),
            level: "INFO".into(),
            task: "snake".into(),
            text: "end score=3".into(),
        };
        assert_eq!(transcript.log(), [expected]);
    }

    #[test]
    fn an_echo_is_found_wherever_the_log_breaks_into_it() {
        let typed = "pome> echo hi";
        for cut in PROMPT.len()..=typed.len() {
            let (before, after) = typed.split_at(cut);
            let transcript = bytewise(&format!("{before}\r\n[1.0 INFO x] y\r\n{after}\r\nhi\r\n"));
            let end = transcript.end_of_echo(0, "echo hi").unwrap();
            assert_eq!(&transcript.text()[end..], "hi\n");
        }
        assert_eq!(bytewise(typed).end_of_echo(0, "echo hi"), None);
    }

    #[test]
    fn no_part_of_a_log_line_is_ever_text() {
        let line = "[0.001 WARN init] restarted [vga]\r\n";
        for length in 0..=line.len() {
            assert_eq!(bytewise(&format!("> {}", &line[..length])).text(), "> ");
        }
        assert_eq!(bytewise("[1 2 3").text(), "[1 2 3");
    }

    #[test]
    fn a_few_bytes_cannot_make_a_huge_line() {
        let text = bytewise(&"\x1b[65535Cx".repeat(100)).text;
        assert_eq!(text.len(), RIGHT_MARGIN + 100);
    }

    #[test]
    fn editing_leaves_what_a_terminal_would_show() {
        assert_eq!(bytewise("lx\x08 \x08s\r\n").text(), "ls\n");
        assert_eq!(
            bytewise("> old\r\x1b[K> ac\x1b[1Dbc\x1b[0m\x1b(B").text(),
            "> abc"
        );
        assert_eq!(bytewise("> a\r\x1b[K[1.0 INFO x] y\r\n> ab").text(), "> ab");
    }
}
