use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;

const APP: TaskId = TaskId(7);
const SHELL: TaskId = TaskId(8);

fn chunks() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: &[&str] = &[
        "some words ",
        "é€",
        "\n",
        "\n\n\n\n",
        "\r",
        "\t",
        "\x08",
        "\x1e",
        "\x1b",
        "\x1b[",
        "999;",
        "\x1b[H",
        "\x1b[J",
        "\x1b[2J",
        "\x1b[K",
        "\x1b[1;32;44m",
        "\x1b[30;40m",
        "\x1b[3;9r",
        "\x1b[2L",
        "\x1b[M",
        "\x1b[3@",
        "\x1b[P",
        "\x1bM",
        "\x1b[4h",
        "\x1b[?1049h",
        "\x1b[?1049l",
        "\x1b]0;title",
    ];
    let piece = prop_oneof![4 => select(PIECES).prop_map(Vec::from), 1 => vec(any::<u8>(), 1)];
    vec(piece, 0..16).prop_map(|pieces| pieces.concat().into_iter().take(Chunk::CAPACITY).collect())
}

fn screen(console: &Console) -> (Vec<Line>, Option<CursorPosition>) {
    let view = console.view();
    ((0..ROWS).map(|row| view.row(row)).collect(), view.cursor)
}

fn text(console: &Console) -> String {
    let line = |row: Line| String::from_iter(row.map(|cell| char::from(cell.glyph.0 as u8)));
    let lines = screen(console).0.into_iter().map(line);
    let lines: Vec<_> = lines.map(|line| line.trim_end().to_owned()).collect();
    lines.join("\n").trim_end().to_owned()
}

fn after(output: &str) -> Console {
    let console = Console::new_zeroed();
    console.write(APP, Sequence(0), output.as_bytes());
    console
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn a_write_cut_short_and_redone_gives_the_same_screen(
        writes in vec((chunks(), any::<Index>()), 0..30), scroll: i32,
    ) {
        let (calm, troubled) = (Console::new_zeroed(), Console::new_zeroed());
        for (sequence, (text, cut)) in (0..).map(Sequence).zip(writes) {
            calm.write(APP, sequence, &text);

            // One driver dies before its commit, and the next one after it.
            let before = troubled.position.get();
            let cut = cut.index(text.len() + 1);
            troubled.write(APP, sequence, &text[..cut]);
            troubled.position.commit(before);
            troubled.write(APP, sequence, &text);
            troubled.write(APP, sequence, &text);
            prop_assert_eq!(screen(&troubled), screen(&calm));
        }
        calm.scroll(SHELL, Sequence(0), scroll);
        troubled.scroll(SHELL, Sequence(0), scroll);
        troubled.scroll(SHELL, Sequence(0), scroll);
        prop_assert_eq!(screen(&troubled), screen(&calm));
    }

    #[test]
    fn it_does_not_matter_where_the_text_is_cut(text in chunks(), cut: Index) {
        let (whole, halved) = (Console::new_zeroed(), Console::new_zeroed());
        let (first, second) = text.split_at(cut.index(text.len() + 1));
        whole.write(APP, Sequence(0), &text);
        halved.write(APP, Sequence(0), first);
        halved.write(APP, Sequence(1), second);
        prop_assert_eq!(screen(&halved), screen(&whole));
    }

    #[test]
    fn the_shell_can_be_read_whatever_an_app_wrote(writes in vec(chunks(), 0..10)) {
        let console = Console::new_zeroed();
        for (sequence, text) in (0..).map(Sequence).zip(writes) {
            console.write(APP, sequence, &text);
        }
        let undo = String::from_iter(pome_protocols::modes::Modes::all().undo());
        console.write(SHELL, Sequence(0), format!("{undo}\x0f\x1eerror").as_bytes());
        let (rows, cursor) = screen(&console);
        let expected = b"error".map(|glyph| Character { glyph: Glyph(glyph.into()), colors: 0x07 });
        prop_assert_eq!(&rows[cursor.unwrap().row][..5], expected);
    }
}

#[test]
fn lines_wrap_only_when_there_is_more() {
    let full = "x".repeat(COLUMNS);
    assert_eq!(text(&after(&format!("{full}\ny"))), format!("{full}\ny"));
    assert_eq!(text(&after(&format!("{full}y"))), format!("{full}\ny"));
    assert_eq!(
        text(&after("ab\x08c\td\x1e\x1eold\r\x1b[Kn")),
        "ac      d\nn"
    );
}

#[test]
fn scrolling_stops_at_the_oldest_remembered_row() {
    let console = after(&(0..1000).map(|row| format!("{row}\n")).collect::<String>());
    console.scroll(SHELL, Sequence(0), i32::MAX);
    let oldest = 1001 - REMEMBERED_ROWS;
    assert!(text(&console).starts_with(&format!("{oldest}\n")));
    console.scroll(SHELL, Sequence(1), i32::MIN);
    assert!(text(&console).ends_with("\n999"));
}

#[test]
fn control_sequences_do_what_a_vt100_does() {
    let cases = [
        (
            "^[3;5Hx^[Ay^[2Bz^[3Dw^[Gv^[9;9H^[2dq",
            "\n     y  q\n    x\nv   w z",
        ),
        (
            "a^[3Cb\n12345^[2DX\nwipe^[2K\rok\n^[sold^[unew",
            "a   b\n123X5\nok\nnew",
        ),
        (
            "abcdef^[4G^[1K\nabcdef^[3G^[2X\nabcdef^[3G^[2P\nabcdef^[3G^[2@",
            "    ef\nab  ef\nabef\nab  cdef",
        ),
        ("1\n2\n3\n4^[2H^[L^[4H^[M", "1\n\n2\n4"),
        ("1\n2\n3\n4^[2;3r^[3H\nx^[2H^M^My", "1\ny\n\n4"),
        ("1\n2\n3^[S^[2T", "\n\n2\n3"),
        ("ab\ncd\nef^[2;1H^[1J", "\n d\nef"),
        ("main^[?1049h^[Hother^[?1049l!", "main!"),
        ("ac^[D^[4hb^[4l^[Cd^[2b", "abcddd"),
        (
            "a^]0;a title\x07b^[?2026h^[>4;2m^P1$r0m^\\^[1 qc^(Bd",
            "abcd",
        ),
        ("^[?7l^[79Gabc", &format!("{:78}ac", "")),
    ];
    for (output, expected) in cases {
        assert_eq!(
            text(&after(&output.replace('^', "\x1b"))),
            expected,
            "{output}"
        );
    }
}

#[test]
fn each_colour_is_the_nearest_that_a_vga_has() {
    let cases = [
        ("31;39", 0x07),
        ("44;49", 0x07),
        ("1;22", 0x07),
        ("7", 0x70),
        ("0;1;33;44", 0x1E),
        ("30;40", 0x00),
        ("91;32", 0x02),
        ("104", 0x97),
        ("38;5;31", 0x03),
        ("38;5;9;48;5;232", 0x0C),
        ("48;2;0;0;170;1", 0x1F),
        ("38:2::255:255:80", 0x0E),
        ("38:5:21", 0x01),
        ("58;5;1;4", 0x07),
    ];
    for (codes, colors) in cases {
        assert_eq!(
            after(&format!("\x1b[{codes}m#")).view().row(0)[0].colors,
            colors,
            "{codes}"
        );
    }
}

#[test]
fn the_cursor_is_reported_to_whoever_asked() {
    let console = after("\x1b[999;999H\x1b[6n\x1b[?25l");
    assert_eq!(console.answer(APP).bytes(), b"\x1b[25;80R");
    assert_eq!(
        (console.answer(SHELL).bytes(), console.view().cursor),
        (&[][..], None)
    );
}
