//! The line editor against a model of a terminal, and the decoder against what terminals send.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use command_line::{AnsiDecoder, Edit, Editor, Entry, MAX_LINE, PROMPT, SavedInput, TypeAhead};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unicode_width::UnicodeWidthChar;
use zerocopy::FromZeros;

#[rustfmt::skip]
const KEYS: &[(&str, Edit)] = &[
    ("a", Edit::Insert('a')), ("[", Edit::Insert('[')), (" ", Edit::Insert(' ')),
    ("é", Edit::Insert('é')), ("€", Edit::Insert('€')), ("😀", Edit::Insert('😀')),
    ("\r", Edit::Enter), ("\r\n", Edit::Enter), ("\x03", Edit::Cancel),
    ("\x08", Edit::Backspace), ("\x7f", Edit::Backspace), ("\x1b[3~", Edit::Delete),
    ("\x15", Edit::DeleteToStart), ("\x0b", Edit::DeleteToEnd), ("\x17", Edit::DeleteWord),
    ("\x1b[D", Edit::Left), ("\x1b[1;5D", Edit::Left), ("\x1bOC", Edit::Right),
    ("\x1b[H", Edit::Home), ("\x1b[4~", Edit::End), ("\x1b[A", Edit::Older), ("\x1b[B", Edit::Newer),
];

fn decode(bytes: &[u8]) -> Vec<Edit> {
    let mut decoder = AnsiDecoder::default();
    bytes
        .iter()
        .filter_map(|&byte| decoder.feed(byte))
        .collect()
}

fn entries(bytes: impl AsRef<[u8]>) -> Vec<Entry> {
    let mut editor = Editor::default();
    let apply = |edit| editor.apply(edit, &mut String::new());
    decode(bytes.as_ref())
        .into_iter()
        .filter_map(apply)
        .collect()
}

fn line(text: &str) -> Entry {
    Entry::Line(text.into())
}

/// What a terminal shows for `echo` after the prompt. Like most, its backspace stops at the margin.
struct Terminal {
    rows: Vec<Vec<char>>,
    row: usize,
    /// At the margin, this is one past the last.
    column: usize,
}

const COLUMNS: usize = 20;
/// In the second cell of a wide character, or in one that was too narrow for it.
const FILLER: char = '\0';

impl vte::Perform for Terminal {
    fn print(&mut self, character: char) {
        let width = character.width().unwrap();
        if self.column + width > COLUMNS {
            self.rows[self.row][self.column..].fill(FILLER);
            (self.row, self.column) = (self.row + 1, 0);
        }
        self.rows[self.row][self.column..][..width].fill(FILLER);
        self.rows[self.row][self.column] = character;
        self.column += width;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.column = 0,
            0x08 => self.column = self.column.min(COLUMNS - 1).saturating_sub(1),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &vte::Params, _: &[u8], _: bool, action: char) {
        let count = usize::from(parameters.iter().next().unwrap()[0]);
        match action {
            'A' => self.row -= count,
            'C' => self.column += count,
            _ => {
                self.rows[self.row][self.column.min(COLUMNS - 1)..].fill(' ');
                self.rows[self.row + 1..]
                    .iter_mut()
                    .for_each(|row| row.fill(' '));
            }
        }
    }
}

fn shown(echo: &str) -> String {
    let mut terminal = Terminal {
        rows: vec![vec![' '; COLUMNS]; 30],
        row: 0,
        column: 0,
    };
    vte::Parser::new().advance(&mut terminal, format!("{PROMPT}{echo}").as_bytes());
    let text = String::from_iter(terminal.rows.concat()).replace(FILLER, "");
    text.strip_prefix(PROMPT)
        .expect("it backs into the prompt")
        .trim_end()
        .into()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_key_decodes_whatever_is_around_it(keys in vec(select(KEYS), 0..50)) {
        let (bytes, edits): (String, Vec<_>) = keys.into_iter().unzip();
        prop_assert_eq!(decode(bytes.as_bytes()), edits);
    }

    #[test]
    fn the_line_that_runs_is_the_line_that_is_shown(keys in vec(select(KEYS), 0..200)) {
        let (mut editor, mut echo) = (Editor::default(), String::new());
        for (_, edit) in keys.into_iter().flat_map(|key| std::iter::repeat_n(key, 1 + 4 * usize::from(key.0 == "a"))) {
            editor.set_columns(COLUMNS);
            if let Some(Entry::Line(line)) = editor.apply(edit, &mut echo) {
                let shown = shown(&std::mem::take(&mut echo));
                let expected = if edit == Edit::Enter { &shown } else { "" };
                prop_assert_eq!(line.trim_end(), expected);
                prop_assert_eq!(shown.ends_with("^C"), edit == Edit::Cancel);
            }
        }
    }

    #[test]
    fn noise_never_spoils_the_next_line(noise in vec(any::<u8>(), 0..200)) {
        let mut entries = entries([&noise[..], b"\recho hi\r"].concat());
        prop_assert_eq!(entries.pop(), Some(line("echo hi")));
        for entry in entries {
            prop_assert!(matches!(entry, Entry::Line(line) if !line.contains(char::is_control)));
        }
    }
}

#[test]
fn each_line_ending_ends_one_line() {
    assert_eq!(
        entries("a\rb\nc\r\n\r\n\n"),
        ["a", "b", "c", "", ""].map(line)
    );
}

#[test]
fn edits_and_history_do_what_they_say() {
    assert_eq!(entries("one two\x17é\x01\x04\x1b[C\x7f\r"), [line("e é")]);
    let history = entries("a\rb\r\x1b[A\x1b[A\x1b[A\rdraft\x1b[A\x1b[B\r");
    assert_eq!(history, ["a", "b", "a", "draft"].map(line));
}

#[test]
fn no_part_of_a_line_that_was_too_long_is_run() {
    let full = "x".repeat(MAX_LINE);
    assert_eq!(entries(format!("{full}\r")), [line(&full)]);
    assert_eq!(
        entries(format!("{full}y\x7f\ra\r")),
        [Entry::TooLong, line("a")]
    );
    assert_eq!(entries(format!("{full}y\x15a\r")), [line("a")]);
    assert_eq!(
        entries(format!("a\r{full}y\x1b[A\x1b[B\r")),
        ["a", ""].map(line)
    );
}

/// Every whole line that `typed` has for a new editor.
fn drain(typed: &mut TypeAhead, limit: usize) -> Vec<Entry> {
    let (mut editor, mut entries) = (Editor::default(), Vec::new());
    for _ in 0..limit {
        let Some(edit) = typed.next_edit() else {
            break;
        };
        if let Some(entry) = editor.apply(edit, &mut String::new()) {
            typed.commit();
            entries.push(entry);
        }
    }
    entries
}

#[test]
fn a_successor_gets_each_line_once_wherever_the_shell_stops() {
    for stop in 0..25 {
        let saved = SavedInput::new_zeroed();
        let mut typed = TypeAhead::resume(&saved);
        assert!(typed.fetch(32, || Some("kill shell\rpoweroff\ré\r".bytes())));
        let mut entries = drain(&mut typed, stop);
        entries.extend(drain(&mut TypeAhead::resume(&saved), usize::MAX));
        assert_eq!(entries, ["kill shell", "poweroff", "é"].map(line), "{stop}");
    }
}

#[test]
fn a_line_is_not_run_if_its_shell_died_with_part_of_it() {
    let saved = SavedInput::new_zeroed();
    let mut typed = TypeAhead::resume(&saved);
    typed.fetch(8, || Some("a\recho ".bytes()));
    let dies = AssertUnwindSafe(|| typed.fetch::<[u8; 0]>(8, || resume_unwind(Box::new(()))));
    assert!(catch_unwind(dies).is_err());
    let mut typed = TypeAhead::resume(&saved);
    typed.fetch(16, || Some("poweroff\rb\r".bytes()));
    assert_eq!(
        drain(&mut typed, usize::MAX),
        [line("a"), Entry::Incomplete, line("b")]
    );
}
