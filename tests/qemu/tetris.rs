//! Tetris played by its keys, and judged by its pixels, its log and its sound.

use gamekit::{Color, Pen, Point, Ramp};
use pome_tests::{Key, LogLine, Machine, Picture, Result, VideoMode, boot, machine};

/// The top left corner of the well, and the side of a block.
const WELL: (u32, u32) = (115, 16);
const SIDE: u32 = 9;
/// The middle of the top edge of each figure.
const SCORE: Point = Point::new(79, 116);
const BEST: Point = Point::new(79, 134);
const LEVEL: Point = Point::new(79, 152);
const LINES: Point = Point::new(79, 170);
/// The shade in the middle of a block.
const SETTLED: u8 = 4;
const FALLING: u8 = 5;
const SHAPES: [(char, Ramp); 7] = [
    ('I', Ramp::Cyan),
    ('J', Ramp::Blue),
    ('L', Ramp::Orange),
    ('O', Ramp::Yellow),
    ('S', Ramp::Green),
    ('T', Ramp::Purple),
    ('Z', Ramp::Red),
];
/// Its pieces start L, S, Z, J, T, O, I.
const SEEDED_GAME: &str = "tetris --play --seed 2";

/// The VGA keeps six bits of each channel.
fn is(picture: &Picture, x: u32, y: u32, color: Color) -> bool {
    picture.pixel(x, y).map(|value| value >> 2) == color.rgb().map(|value| value >> 2)
}

/// The rows of the well that hold blocks of this shade, from the top, as letters and dots.
fn blocks(picture: &Picture, shade: u8) -> String {
    let letter = |column, row| {
        let (x, y) = (WELL.0 + column * SIDE + 4, WELL.1 + row * SIDE + 4);
        let shape = SHAPES
            .iter()
            .find(|(_, ramp)| is(picture, x, y, ramp.shade(shade)));
        shape.map_or('.', |&(letter, _)| letter)
    };
    let rows = (0..20).map(|row| {
        (0..10)
            .map(|column| letter(column, row))
            .collect::<String>()
    });
    rows.filter(|row| row != "..........")
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether the figure at `at` has exactly the pixels of `number`.
fn shows(picture: &Picture, at: Point, number: u64) -> bool {
    let mut expected = gamekit::Picture::new();
    let mut expected = expected.canvas();
    expected.text(at, number, Pen::new(Color::WHITE).centered());
    let mut area = (0..7).flat_map(|y| (-24..24).map(move |x| at.offset(x, y)));
    area.all(|point| {
        let is_blank = is(
            picture,
            point.x as u32,
            point.y as u32,
            Ramp::Slate.shade(1),
        );
        is_blank == (expected.get(point) == Some(Color::BLACK))
    })
}

/// Whether a menu's highlight, in this colour, crosses the middle of the screen.
fn has_menu(picture: &Picture, accent: Ramp) -> bool {
    (0..200).any(|y| (100..220).all(|x| is(picture, x, y, accent.shade(2))))
}

#[track_caller]
fn wait_for_blocks(pome: &mut Machine, shade: u8, rows: &str) -> Result<Picture> {
    pome.wait_for_picture(rows, |picture| blocks(picture, shade) == rows)
}

#[track_caller]
fn start_seeded_game(pome: &mut Machine) -> Result<Picture> {
    pome.start(SEEDED_GAME)?;
    pome.wait_for_picture("the first piece", |picture| {
        blocks(picture, FALLING).ends_with("...LLL....")
    })
}

/// Taps a key for each character: `<` and `>` move, `!` drops, and letters are themselves.
#[track_caller]
fn play(pome: &mut Machine, moves: &str) -> Result {
    for mark in moves.chars() {
        match mark {
            '<' => pome.press(Key::ArrowLeft)?,
            '>' => pome.press(Key::ArrowRight)?,
            '!' => pome.press(Key::Spacebar)?,
            ' ' => {}
            letter => pome.type_text(&letter.to_string())?,
        }
    }
    Ok(())
}

#[test]
fn a_seeded_game_clears_lines_and_scores_them() -> Result {
    let mut pome = machine().memory_mib(32).boot()?;
    start_seeded_game(&mut pome)?;
    play(
        &mut pome,
        "! <<! c>>>! x<<<<! >>>! cx! <<<! xx>>>! cx<<! xx<<<! x! x>>>>!",
    )?;
    wait_for_blocks(&mut pome, SETTLED, "...IT..... JJJITT....")?;
    play(&mut pome, "c>>! <<<! x>! x>>>>!")?;
    wait_for_blocks(&mut pome, SETTLED, "......Z... .T...ZZ.L. TTTITZOOL.")?;
    let last = pome.wait_for_picture("five lines", |picture| shows(picture, LINES, 5))?;

    pome.type_keys(&[Key::Escape, Key::Q])?;
    let start = pome.wait_for_log("tetris: start seed=2")?;
    let end = pome.wait_for_log("tetris: end result=quit")?;
    let fields = end.fields();
    assert_eq!((fields.number("lines"), fields.number("pieces")), (5, 16));
    assert!(shows(&last, SCORE, fields.number("score")), "{end:?}");

    // A tetris, a single, and 277 rows of hard drop, less any that gravity took first: one a second.
    let most = 800 + 100 + 2 * 277;
    let least = most - 2 * (end.time - start.time).as_secs();
    assert!((least..=most).contains(&fields.number("score")), "{end:?}");
    pome.wait_for_mode(VideoMode::Text)
}

#[test]
fn a_game_from_the_menu_tops_out_and_restarts() -> Result {
    let mut pome = boot()?;
    pome.start("tetris --seed 2 --level 3")?;
    pome.wait_for_picture("the title", |picture| has_menu(picture, Ramp::Cyan))?;
    pome.type_keys(&[Key::ArrowDown, Key::ArrowLeft, Key::Return])?;
    pome.wait_for_log("tetris: start seed=2 level=2")?;

    // Drops do nothing until the countdown is over.
    pome.wait_until("the well to overflow", |pome| {
        pome.press(Key::Spacebar)?;
        let has_ended = |line: &LogLine| line.text.starts_with("tetris: end");
        Ok(pome.log().iter().any(has_ended).then_some(()))
    })?;
    let end = pome.wait_for_log("tetris: end result=lost")?.fields();
    assert_eq!((end.number("lines"), end.number("pieces")), (0, 12));
    pome.wait_for_picture("game over", |picture| has_menu(picture, Ramp::Red))?;

    pome.press(Key::Return)?;
    pome.wait_for_log("tetris: start seed=2 level=2")?;
    let figures = [
        (SCORE, 0),
        (BEST, end.number("score")),
        (LEVEL, 2),
        (LINES, 0),
    ];
    pome.wait_for_picture("an empty well and the best score", |picture| {
        blocks(picture, SETTLED).is_empty() && figures.iter().all(|&(at, n)| shows(picture, at, n))
    })?;
    Ok(())
}

/// Here the guest's clock runs only while it computes or idles, so a slow host costs it no frames.
#[test]
fn a_key_shows_by_the_next_frame() -> Result {
    let mut pome = machine().arguments(["-icount", "shift=0"]).boot()?;
    pome.run(&format!("{SEEDED_GAME} &"))?;
    pome.wait_for_picture("a piece", |picture| !blocks(picture, FALLING).is_empty())?;
    pome.type_keys(&[Key::ArrowDown; 3])?;
    for (key, expected) in [
        (Key::ArrowLeft, "....L..... ..LLL....."),
        (Key::ArrowUp, "...L...... ...L...... ...LL....."),
        (Key::ArrowRight, "....L..... ....L..... ....LL...."),
        (Key::Z, ".....L.... ...LLL...."),
    ] {
        pome.press(key)?;
        pome.run("sleep 17")?; // The next frame is due,
        pome.run("sleep 2")?; // and has had time to be drawn.
        assert_eq!(blocks(&pome.picture()?, FALLING), expected, "after {key:?}");
    }
    Ok(())
}

#[test]
fn held_keys_work_together_and_host_repeat_changes_nothing() -> Result {
    let mut pome = boot()?;
    start_seeded_game(&mut pome)?;
    // Only one of these is a press.
    for _ in 0..5 {
        pome.hold(Key::Spacebar)?;
    }
    pome.release(Key::Spacebar)?;

    for key in [Key::ArrowLeft, Key::X, Key::X, Key::ArrowDown, Key::X] {
        pome.hold(key)?;
    }
    // The S reaches the wall by repeat, turned once. Later pieces may pile on top of it.
    pome.wait_for_picture("an upright S in the corner", |picture| {
        let rows = blocks(picture, SETTLED).replace(['I', 'J', 'O', 'T', 'Z'], ".");
        rows.ends_with("S......... SS...L.... .S.LLL....")
    })?;
    Ok(())
}

#[test]
fn effects_cut_in_and_the_music_returns() -> Result {
    const MELODY: [u16; 4] = [659, 494, 523, 587];
    const TURN_CHIRP: u16 = 1319;
    let mut pome = machine().record_sound().boot()?;
    start_seeded_game(&mut pome)?;
    pome.wait_for_pitches(&MELODY[..2])?;
    // A loaded host can stall for the whole of one chirp.
    pome.wait_until("a turn to be heard", |pome| {
        pome.press(Key::ArrowUp)?;
        Ok(pome.sound()?.has_pitches(&[TURN_CHIRP]).then_some(()))
    })?;
    pome.wait_for_pitches(&[MELODY[0], TURN_CHIRP, MELODY[2], MELODY[3]])?;
    Ok(())
}

#[test]
fn once_returns_to_the_shell_and_a_bad_level_is_refused() -> Result {
    let mut pome = boot()?;
    let refusal = pome.run("tetris --level 21")?;
    assert_eq!(refusal, "error: --level 21: must be a number from 1 to 20");

    pome.start("tetris --play --once --level 20")?;
    pome.wait_for_log("tetris: end result=lost score=0 lines=0")?;
    pome.wait_for_prompt()?;
    pome.wait_for_mode(VideoMode::Text)
}
