//! Snake, played by real key events.

use pome_tests::{Button, Fields, Key, Machine, Picture, Result, Rgb, VideoMode, boot, machine};

/// E5 and B5.
const EATING: [u16; 2] = [659, 988];

fn launch(pome: &mut Machine, command: &str) -> Result {
    pome.start(command)?;
    pome.wait_for_picture("the first frame", |picture| picture.colors().len() > 10)?;
    Ok(())
}

fn started(pome: &mut Machine) -> Result<Fields> {
    Ok(pome.wait_for_log("snake: start")?.fields())
}

fn ended(pome: &mut Machine) -> Result<Fields> {
    Ok(pome.wait_for_log("snake: end")?.fields())
}

fn region(picture: &Picture, x: u32, y: u32, width: u32, height: u32) -> Vec<Rgb> {
    let row = |y| (x..x + width).map(move |x| picture.pixel(x, y));
    (y..y + height).flat_map(row).collect()
}

#[test]
fn the_autopilot_fills_the_field() -> Result {
    let mut pome = machine().memory_mib(32).boot()?;
    pome.start("snake --play --auto --turbo --seed 1")?;
    let end = ended(&mut pome)?;
    assert_eq!(&end["result"], "won");
    assert_eq!((end.number("length"), end.number("score")), (560, 557));

    // The snake is colourful and bright, unlike the lawn and the rocks.
    let is_snake = |[r, g, b]: Rgb| {
        let (high, low) = (r.max(g).max(b), r.min(g).min(b));
        high > 0xe0 || high - low > 0x50
    };
    pome.wait_for_picture("snake in every cell but the rocks' 16", |picture| {
        let middle = |cell: u32| picture.pixel(5 + cell % 32 * 10, 25 + cell / 32 * 10);
        let covered = (0..32 * 18).filter(|&cell| is_snake(middle(cell))).count();
        // The tip of a bent tail misses the middle of its cell.
        (559..=560).contains(&covered)
    })?;
    Ok(())
}

#[test]
fn the_menu_sets_up_restarts_and_quits_a_game() -> Result {
    use Key::{ArrowDown as Down, ArrowLeft as Left, ArrowRight as Right};
    let mut pome = boot()?;
    launch(&mut pome, "snake --obstacles 1")?;
    pome.type_keys(&[
        Down,
        Down,
        Right,
        Down,
        Right,
        Right,
        Down,
        Left,
        Key::Return,
    ])?;
    let first = started(&mut pome)?;
    assert_eq!(
        [
            &first["rules"],
            &first["size"],
            &first["apples"],
            &first["obstacles"]
        ],
        ["arcade", "32x20", "7", "0"]
    );

    pome.type_keys(&[Key::Escape, Down, Key::Return])?;
    assert_eq!(&ended(&mut pome)?["result"], "quit");
    assert_ne!(&started(&mut pome)?["seed"], &first["seed"]);

    pome.type_keys(&[Key::Escape, Key::Q])?;
    assert_eq!(&ended(&mut pome)?["result"], "quit");
    pome.wait_for_prompt()?;
    pome.wait_for_mode(VideoMode::Text)
}

#[test]
fn the_menu_answers_the_pointer() -> Result {
    let mut pome = boot()?;
    launch(&mut pome, "snake")?;
    // The right arrow beside Apples, and then Start.
    for (x, y) in [(228, 114), (160, 75)] {
        pome.point_at(x, y)?;
        pome.click(Button::Left)?;
    }
    assert_eq!(started(&mut pome)?.number("apples"), 6);
    Ok(())
}

/// `elapsed_ms` is the game's own time, which a loaded host does not disturb.
#[test]
fn a_move_takes_120_ms_and_40_with_space() -> Result {
    let mut pome = boot()?;
    launch(&mut pome, "snake --rules classic --seed 1")?;
    for period in [120, 40] {
        pome.press(Key::Return)?;
        let end = ended(&mut pome)?;
        assert_eq!((&end["result"], end.number("moves")), ("lost", 7));
        // The eighth move hits the wall, and the frame that it falls in runs out.
        let crash = 8 * period;
        assert!(
            (crash..=crash + 17).contains(&end.number("elapsed_ms")),
            "{end:?}"
        );
        pome.hold(Key::Spacebar)?;
    }
    Ok(())
}

#[test]
fn a_quick_double_turn_takes_the_snake_back_the_way_it_came() -> Result {
    let mut pome = boot()?;
    launch(&mut pome, "snake --rules classic --size 78x44 --seed 1")?;
    let is_red = |&[r, g, _]: &Rgb| r / 2 > g;
    let head_at_left_wall = |picture: &Picture| region(picture, 4, 20, 4, 160).iter().any(is_red);
    // QEMU sends these a few milliseconds apart, however slow the host is.
    pome.monitor("sendkey ret-w-left")?;
    assert_eq!(&ended(&mut pome)?["result"], "lost");
    // Without the first turn it would die on the right, and without the second at the top.
    pome.wait_for_picture("a dead head at the left wall", head_at_left_wall)?;
    Ok(())
}

#[test]
fn eating_is_heard_unless_muted() -> Result {
    let mut pome = machine().record_sound().boot()?;
    launch(&mut pome, "snake --auto --apples 20 --seed 1")?;
    pome.type_keys(&[Key::M, Key::Return])?;
    let score = |picture: &Picture| region(picture, 19, 2, 30, 14);
    // The title gives way to a score, and then that changes twice.
    for _ in 0..3 {
        let before = score(&pome.picture()?);
        pome.wait_for_picture("another score", |picture| score(picture) != before)?;
    }
    assert!(pome.sound()?.tones().is_empty());
    pome.press(Key::M)?;
    pome.wait_for_pitches(&EATING)?;
    Ok(())
}

#[test]
fn once_returns_to_the_shell_and_bad_flags_never_leave_it() -> Result {
    let mut pome = boot()?;
    pome.run("snake --play --once --turbo --rules classic")?;
    assert_eq!(&ended(&mut pome)?["result"], "lost");

    for (flags, cause) in [
        ("--size 81x20", "from 4x4 to 80x45"),
        ("--size 4x4 --apples 20", "from 1 to 9"),
        ("--rules easy", "arcade or classic"),
        ("--fast", "unknown flag --fast"),
    ] {
        let output = pome.run(&format!("snake {flags}"))?;
        assert!(
            output.starts_with("error:") && output.contains(cause),
            "{output}"
        );
    }
    assert!(pome.run("snake --help")?.contains("--obstacles N"));
    pome.wait_for_mode(VideoMode::Text)
}

#[test]
fn of_two_players_the_one_who_turns_from_the_wall_wins() -> Result {
    let mut pome = boot()?;
    launch(&mut pome, "snake --mode versus --rules classic --size 8x30")?;
    // Blue turns during the countdown, and has far to go.
    pome.monitor("sendkey ret-down")?;
    let end = ended(&mut pome)?;
    assert_eq!((end.number("winner"), end.number("moves")), (2, 5));
    Ok(())
}
