//! The line editor against a model of a terminal, and the decoder against what terminals send.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use command_line::{AnsiDecoder, Edit, Editor, Entry, MAX_LINE, SavedInput, TypeAhead, parse};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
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

/// The first line that a terminal shows for `echo`.
fn shown(echo: &str) -> String {
    let (mut cells, mut column) = (Vec::new(), 0);
    for character in echo.trim_end_matches('\n').chars() {
        if character == '\x08' {
            column = usize::checked_sub(column, 1).expect("it backs into the prompt");
        } else {
            cells.resize(cells.len().max(column + 1), ' ');
            cells[column] = character;
            column += 1;
        }
    }
    String::from_iter(cells).trim_end().into()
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
        for (_, edit) in keys {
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

    #[test]
    fn quoted_words_come_back_whole(words in vec(select(&["", "a", "a b", "&", "é "][..]), 0..5)) {
        let quoted: String = words.iter().map(|word| format!(" \"{word}\" ")).collect();
        let command = parse(&quoted).unwrap();
        prop_assert!(command.words == words && !command.background);
        let in_background = parse(&(quoted + "& ")).unwrap();
        prop_assert!(in_background.words == words && in_background.background);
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
