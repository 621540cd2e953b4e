//! The programs in `examples/`: Bricks and a chat in C, Orbits in C++, and a store in Rust.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use pome_build::mirror::copy_tree;
use pome_tests::{Button, Fields, Key, Machine, Options, Picture, Result, machine_with_apps};

use crate::compiling::has_libstdcxx;
use crate::folders::passes_its_scenarios;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn graphical() -> Vec<&'static str> {
    let orbits = has_libstdcxx().then_some("examples/orbits");
    Vec::from_iter(["examples/bricks"].into_iter().chain(orbits))
}

fn machine() -> Options {
    static MACHINE: LazyLock<Options> = LazyLock::new(|| machine_with_apps(&graphical()));
    MACHINE.clone()
}

#[test]
fn the_examples_pass_their_scenarios() {
    for folder in graphical() {
        passes_its_scenarios(folder, machine());
    }
}

#[test]
fn the_example_services_pass_their_scenarios() {
    let folders = ["examples/store", "examples/chat"];
    let machine = machine_with_apps(&folders);
    for folder in folders {
        passes_its_scenarios(folder, machine.clone());
    }
}

/// Halfway between the paddle's red ends.
fn paddle(picture: &Picture) -> Option<u32> {
    let mut red = (6..240).filter(|&x| matches!(picture.pixel(x, 188), [200..=255, 0..80, _]));
    Some((red.next()? + red.next_back()?).div_ceil(2))
}

/// The coloured bricks of the first level, which are brighter than its sky.
fn bricks(picture: &Picture) -> usize {
    let middles = (3..9).flat_map(|row| (1..12).map(move |it| (18 + it * 18, 10 + row * 8)));
    let is_brick = |&(x, y): &_| picture.pixel(x, y).iter().any(|&channel| channel > 190);
    middles.filter(is_brick).count()
}

fn ended(pome: &mut Machine) -> Result<Fields> {
    pome.wait_for("bricks: end")?;
    let end = Fields::of(&pome.read_line()?);
    pome.wait_for_prompt()?;
    Ok(end)
}

#[test]
fn bricks_is_played_by_keys_and_the_pointer() -> Result {
    let mut pome = machine().record_sound().boot()?;
    pome.run("bricks --play --seed 1 &")?;
    let paddle_at = |pome: &mut Machine, x| {
        pome.wait_for_picture(&format!("the paddle at {x}"), |it| paddle(it) == Some(x))
    };
    let wall = bricks(&paddle_at(&mut pome, 123)?);
    assert_eq!(wall, 63);
    for (key, stop) in [(Key::ArrowLeft, 24), (Key::ArrowRight, 222)] {
        pome.hold(key)?;
        paddle_at(&mut pome, stop)?;
        pome.release(key)?;
    }
    pome.run("kill vga")?;
    pome.point_at(100, 50)?;
    paddle_at(&mut pome, 100)?;

    pome.press(Key::M)?;
    pome.click(Button::Left)?;
    pome.wait_for_picture("a gap in the wall", |it| (1..wall).contains(&bricks(it)))?;
    pome.type_keys(&[Key::Escape, Key::Q])?;
    pome.wait_for("bricks: end")?;
    let end = Fields::of(&pome.read_line()?);
    assert!(&end["result"] == "quit" && end.number("score") >= 10);
    assert!(pome.sound()?.tones().is_empty(), "M did not mute");
    Ok(())
}

#[test]
fn every_level_of_bricks_can_be_won_and_bad_flags_are_named() -> Result {
    let mut pome = machine().memory_mib(32).boot()?;
    pome.start("bricks --play --auto --turbo --once --seed 1")?;
    let end = ended(&mut pome)?;
    assert_eq!((&end["result"], end.number("level")), ("won", 6));

    for (flags, cause) in [
        ("--level 7", "there is no level 7"),
        ("--level 0", "--level takes a number from 1 to 99"),
        ("--seed", "--seed takes a number"),
        ("--seed -1", "--seed takes a number"),
        ("--seed 4294967296", "--seed takes a number"),
    ] {
        let output = pome.run(&format!("bricks {flags}"))?;
        assert!(output.starts_with(&format!("error: {cause}")), "{output}");
    }
    Ok(())
}

#[test]
fn bricks_plays_new_levels_and_names_their_mistakes() -> Result {
    const ROW: &str = "rrrrrrrrrrrrr\n";
    let mistakes = [
        (10, format!("# A\n\nB\n{ROW}rr\n"), "5: a row has exactly"),
        (20, "A\nrrrrrrxrrrrrr".into(), "2: a brick is one of"),
        (30, format!("A\n{}", ROW.repeat(17)), "18: a level has at"),
        (40, "A\n=============\n".into(), "2: the level has no brick"),
        (50, "A".repeat(19), "1: a name has at most"),
        (60, "#".repeat(300), "1: the line is too long"),
    ];
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("edited/bricks");
    copy_tree(&Path::new(ROOT).join("examples/bricks"), &folder).unwrap();
    let add = |level, text: &str| fs::write(folder.join(format!("data/levels/{level}.txt")), text);
    for (level, text, _) in &mistakes {
        add(*level, text)?;
    }
    add(70, "Bombs\r\n*************\r\n")?;
    add(80, &format!("Shielded\n{ROW}=============\n"))?;

    let mut pome = machine_with_apps(&[&folder]).boot()?;
    for (level, _, cause) in mistakes {
        let output = pome.run(&format!("bricks --level {level}"))?;
        let expected = format!("error: levels/{level}.txt:{cause}");
        assert!(output.starts_with(&expected), "{output}");
    }

    // One hit sets off all the bombs, for 10, 20 ... 80, 80 ... and each of three lives adds 500.
    // No ball passes through steel, though so late a level is served at top speed.
    for (level, outcome) in [(70, ("won", 760 + 1500)), (80, ("lost", 0))] {
        let flags = format!("--play --turbo --once --seed 1 --level {level}");
        pome.start(&format!("bricks {flags}"))?;
        pome.wait_for("bricks: start")?;
        pome.hold(Key::Spacebar)?;
        let end = ended(&mut pome)?;
        pome.release(Key::Spacebar)?;
        assert_eq!((&end["result"], end.number("score")), outcome);
    }
    Ok(())
}

#[test]
fn a_planet_keeps_to_its_circle() -> Result {
    if !has_libstdcxx() {
        return Ok(());
    }
    let mut pome = machine().boot()?;
    pome.start("orbits")?;
    // Static constructors made both the picture of the sun and its colours.
    pome.wait_for_picture("the sun", |it| {
        matches!(it.pixel(169, 100), [240..=255, 160..=255, 0..160])
    })?;
    pome.press(Key::C)?;
    pome.point_at(160, 60)?;
    pome.click(Button::Left)?;
    pome.wait_for("launch planet x=160 y=60")?;
    // The fourth planet is violet, and it or its trail is soon a quarter of a turn further on.
    pome.wait_for_picture("violet 40 pixels right of the sun", |picture| {
        let is_violet = |[r, g, b]: [u8; 3]| b > 60 && b > r && r > g;
        (199..=201).any(|x| is_violet(picture.pixel(x, 100)))
    })?;
    Ok(())
}
