//! Line editing and history.
//!
//! Within one row, the echo uses nothing but text and backspace. Terminals differ on what a backspace
//! does at the left margin, so to reach another row it moves the cursor by escape sequences.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use core::iter::repeat_n;

use unicode_width::UnicodeWidthChar;

/// The most bytes in a line.
pub const MAX_LINE: usize = 1024;
pub const PROMPT: &str = "pome> ";
const USUAL_COLUMNS: usize = 80;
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
    /// Tab, which is for the caller to deal with.
    Complete,
    /// Some of what was typed is missing here.
    Gap,
}

impl Edit {
    /// What typing `character` does, with the usual control keys.
    pub fn typed(character: char) -> Option<Self> {
        Some(match character {
            '\n' | '\r' => Self::Enter,
            '\t' => Self::Complete,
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
    /// The terminal's width, once this line has needed it.
    columns: Option<usize>,
    /// The text before the cursor ends at the right margin, and the cursor is on the row below. After
    /// printing there, a terminal keeps it at the margin.
    is_below_margin: bool,
}

/// A row and a column, counted from the start of the prompt.
type Place = (usize, usize);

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
            Edit::Complete => {}
            Edit::Gap => self.has_gap = true,
            Edit::Enter | Edit::Cancel => return Some(self.finish(edit == Edit::Enter, echo)),
        }
        self.overflowed &= !self.line.is_empty();
        None
    }

    pub fn before_cursor(&self) -> &str {
        &self.line[..self.cursor]
    }

    /// Whether the echo of `edit` may depend on the terminal's width, which it has not been told.
    pub fn needs_columns(&self, edit: Edit) -> bool {
        let is_at_end = self.cursor == self.line.len();
        let only_adds = matches!(edit, Edit::Insert(_) | Edit::Enter | Edit::Cancel) && is_at_end;
        // A wide character may be about to be inserted.
        !only_adds
            && self.columns.is_none()
            && self.place(self.line.len()) >= (0, USUAL_COLUMNS - 2)
    }

    pub fn set_columns(&mut self, columns: usize) {
        self.columns = Some(columns.max(PROMPT.len() + 2));
    }

    /// Prints `text` beneath the line, and then the prompt and the line again.
    pub fn interject(&mut self, text: &str, echo: &mut String) {
        let cursor = self.cursor;
        self.move_to(self.line.len(), echo);
        *echo += &format!("\n{text}\n{PROMPT}");
        (self.cursor, self.is_below_margin) = (0, false);
        self.move_to(self.line.len(), echo);
        self.move_to(cursor, echo);
    }

    fn columns(&self) -> usize {
        self.columns.unwrap_or(USUAL_COLUMNS)
    }

    /// Where the cursor is when the line has been printed up to `end`.
    fn place(&self, end: usize) -> Place {
        let widths = self.line[..end]
            .chars()
            .map(|character| character.width().unwrap_or(0));
        widths.fold((0, PROMPT.len()), |(row, column), width| {
            match column + width {
                next if next > self.columns() => (row + 1, width),
                next => (row, next),
            }
        })
    }

    fn move_to(&mut self, target: usize, echo: &mut String) {
        if let Some(passed) = self.line.get(self.cursor..target) {
            echo.push_str(passed);
            self.is_below_margin &= passed.is_empty();
        } else {
            let below = |place: Place, is_below| if is_below { (place.0 + 1, 0) } else { place };
            let (from_row, from_column) = below(self.place(self.cursor), self.is_below_margin);
            self.is_below_margin = self.place(target).1 == self.columns();
            let (row, column) = below(self.place(target), self.is_below_margin);
            if row == from_row && from_column < self.columns() {
                echo.extend(repeat_n(BACKSPACE, from_column - column));
            } else {
                echo.push('\r');
                for (count, direction) in [(from_row.saturating_sub(row), 'A'), (column, 'C')] {
                    if count > 0 {
                        *echo += &format!("\x1b[{count}{direction}");
                    }
                }
            }
        }
        self.cursor = target;
    }

    fn replace(&mut self, start: usize, end: usize, text: &str, echo: &mut String) {
        self.move_to(start, echo);
        let only_adds = start == self.line.len();
        let (old_row, old_column) = if only_adds {
            (0, 0)
        } else {
            self.place(self.line.len())
        };
        self.line.replace_range(start..end, text);
        let is_one_row = only_adds || old_row == 0 && old_column < self.columns();
        if !is_one_row {
            echo.push_str("\x1b[J");
        }
        self.move_to(self.line.len(), echo);
        if is_one_row && !only_adds {
            let (row, column) = self.place(self.line.len());
            let leftover = if row == 0 {
                old_column.saturating_sub(column)
            } else {
                0
            };
            echo.extend(repeat_n(' ', leftover).chain(repeat_n(BACKSPACE, leftover)));
        }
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
