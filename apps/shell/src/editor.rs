//! Line editing and history.
//!
//! The echo uses nothing but text and backspace, so it works on any terminal, and the prompt is
//! never printed twice.

use alloc::collections::VecDeque;
use alloc::string::String;
use core::iter::repeat_n;

/// The most bytes in a line.
pub const MAX_LINE: usize = 1024;
const HISTORY: usize = 32;
const BACKSPACE: char = '\x08';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Insert(char),
    Enter,
    Cancel,
    Backspace,
    Delete,
    /// Ctrl+D. It deletes too, but ends the input of a command.
    EndOfInput,
    DeleteToStart,
    DeleteToEnd,
    DeleteWord,
    Left,
    Right,
    Home,
    End,
    Older,
    Newer,
    /// Some of what was typed is missing here.
    Gap,
}

impl Edit {
    /// What typing `character` does, with the usual control keys.
    pub fn typed(character: char) -> Option<Self> {
        Some(match character {
            '\n' | '\r' => Self::Enter,
            '\t' => Self::Insert(' '),
            '\x01' => Self::Home,
            '\x03' => Self::Cancel,
            '\x04' => Self::EndOfInput,
            '\x05' => Self::End,
            '\x08' | '\x7f' => Self::Backspace,
            '\x0b' => Self::DeleteToEnd,
            '\x15' => Self::DeleteToStart,
            '\x17' => Self::DeleteWord,
            _ if character.is_control() => return None,
            _ => Self::Insert(character),
        })
    }
}

/// How a line ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    Line(String),
    /// None of it is run, as the part that fitted could mean something else.
    TooLong,
    /// Nor is a line with a gap in it.
    Incomplete,
}

#[derive(Default)]
pub struct Editor {
    line: String,
    /// In bytes.
    cursor: usize,
    overflowed: bool,
    has_gap: bool,
    /// The newest first.
    history: VecDeque<String>,
    /// How far back in the history the line came from, and the line that it displaced.
    browsing: Option<(usize, String)>,
}

impl Editor {
    /// Applies `edit`, and adds what the terminal must be sent to `echo`.
    pub fn apply(&mut self, edit: Edit, echo: &mut String) -> Option<Entry> {
        let (cursor, end) = (self.cursor, self.line.len());
        let before = self.line.floor_char_boundary(cursor.saturating_sub(1));
        let after = self.line.ceil_char_boundary(cursor + 1);
        match edit {
            Edit::Insert(character) if end + character.len_utf8() > MAX_LINE => {
                self.overflowed = true
            }
            Edit::Insert(character) => {
                self.replace(cursor, cursor, character.encode_utf8(&mut [0; 4]), echo);
            }
            Edit::Backspace => self.replace(before, cursor, "", echo),
            Edit::Delete | Edit::EndOfInput => self.replace(cursor, after, "", echo),
            Edit::DeleteToStart => self.replace(0, cursor, "", echo),
            Edit::DeleteToEnd => self.replace(cursor, end, "", echo),
            Edit::DeleteWord => {
                let word = self.line[..cursor]
                    .trim_end()
                    .rfind(' ')
                    .map_or(0, |space| space + 1);
                self.replace(word, cursor, "", echo);
            }
            Edit::Left => self.move_to(before, echo),
            Edit::Right => self.move_to(after, echo),
            Edit::Home => self.move_to(0, echo),
            Edit::End => self.move_to(end, echo),
            Edit::Older | Edit::Newer => self.browse(edit == Edit::Older, echo),
            Edit::Gap => self.has_gap = true,
            Edit::Enter | Edit::Cancel => return Some(self.finish(edit == Edit::Enter, echo)),
        }
        self.overflowed &= !self.line.is_empty();
        None
    }

    /// Shows the line again, after a fresh prompt.
    pub fn redraw(&self, echo: &mut String) {
        echo.push_str(&self.line);
        echo.extend(repeat_n(
            BACKSPACE,
            self.line[self.cursor..].chars().count(),
        ));
    }

    fn move_to(&mut self, target: usize, echo: &mut String) {
        match self.line.get(self.cursor..target) {
            Some(passed) => echo.push_str(passed),
            None => echo.extend(repeat_n(
                BACKSPACE,
                self.line[target..self.cursor].chars().count(),
            )),
        }
        self.cursor = target;
    }

    fn replace(&mut self, start: usize, end: usize, text: &str, echo: &mut String) {
        self.move_to(start, echo);
        let leftover = self.line[start..end]
            .chars()
            .count()
            .saturating_sub(text.chars().count());
        self.line.replace_range(start..end, text);
        self.move_to(self.line.len(), echo);
        echo.extend(repeat_n(' ', leftover).chain(repeat_n(BACKSPACE, leftover)));
        self.move_to(start + text.len(), echo);
    }

    fn browse(&mut self, older: bool, echo: &mut String) {
        // A line that was cut short must not come back as if it were whole.
        let draft = if self.overflowed { "" } else { &self.line };
        let (depth, draft) = self.browsing.take().unwrap_or((0, draft.into()));
        let depth = if older {
            self.history.len().min(depth + 1)
        } else {
            depth.saturating_sub(1)
        };
        let text = depth
            .checked_sub(1)
            .map_or(&draft, |index| &self.history[index])
            .clone();
        self.replace(0, self.line.len(), &text, echo);
        self.browsing = (depth > 0).then_some((depth, draft));
        self.overflowed = false;
    }

    fn finish(&mut self, accepted: bool, echo: &mut String) -> Entry {
        self.move_to(self.line.len(), echo);
        echo.push_str(if accepted { "\n" } else { "^C\n" });
        let history = core::mem::take(&mut self.history);
        let Self {
            line,
            overflowed,
            has_gap,
            ..
        } = core::mem::replace(
            self,
            Self {
                history,
                ..Self::default()
            },
        );
        if !accepted {
            return Entry::Line(String::new());
        } else if has_gap {
            return Entry::Incomplete;
        } else if overflowed {
            return Entry::TooLong;
        }
        if !line.trim().is_empty() && self.history.front() != Some(&line) {
            self.history.truncate(HISTORY - 1);
            self.history.push_front(line.clone());
        }
        Entry::Line(line)
    }
}
