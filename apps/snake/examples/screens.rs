//! Draws the game's screens to PNG files, to work on the art without booting:
//! `cargo run -p snake --example screens -- DIRECTORY`

use std::{io, path::PathBuf, time::Duration};

use gamekit::{Flags, Key, Picture, Saves, Session};
use snake::{Setup, Snake};

/// A name, the flags, how many milliseconds to play, and the keys to press then.
const SCREENS: &[(&str, &str, u64, &[Key])] = &[
    ("title", "", 0, &[]),
    (
        "title-saved",
        "--play --mode race",
        300,
        &[Key::W, Key::Escape, Key::S, Key::S, Key::Return],
    ),
    (
        "shelf",
        "--play",
        300,
        &[
            Key::W,
            Key::Escape,
            Key::S,
            Key::S,
            Key::Return,
            Key::S,
            Key::Return,
        ],
    ),
    ("countdown", "--rules classic", 0, &[Key::M, Key::Return]),
    ("versus", "--mode versus", 0, &[Key::M, Key::Return]),
    ("race", "--play --mode race", 9_050, &[]),
    ("race-over", "--play --mode race", 90_000, &[]),
    (
        "versus-over",
        "--play --mode versus --rules classic",
        9_000,
        &[],
    ),
    (
        "no-cycle",
        "--play --auto --rules classic --size 11x11",
        9_000,
        &[],
    ),
    ("arcade", "--play --auto", 60_070, &[]),
    ("paused", "--play --auto", 20_000, &[Key::Escape]),
    ("classic", "--play --auto --rules classic", 60_050, &[]),
    ("lost", "--play --rules classic", 5_000, &[]),
    (
        "won",
        "--play --auto --size 14x8 --obstacles 2",
        900_000,
        &[],
    ),
    (
        "4px",
        "--play --auto --size 80x44 --apples 20",
        150_000,
        &[],
    ),
    (
        "5px",
        "--play --auto --size 64x36 --apples 20",
        100_000,
        &[],
    ),
    ("6px", "--play --auto --size 52x30 --apples 20", 60_000, &[]),
    ("7px", "--play --auto --size 44x24 --apples 20", 60_000, &[]),
    ("8px", "--play --auto --size 40x22 --apples 20", 40_000, &[]),
    ("12px", "--play --auto --size 26x14", 30_000, &[]),
    ("18px", "--play --auto --size 16x10", 12_030, &[]),
    ("30px", "--play --auto --size 8x6 --obstacles 1", 4_000, &[]),
];

fn main() -> io::Result<()> {
    let directory = PathBuf::from(std::env::args().nth(1).unwrap_or_default());
    for &(name, line, milliseconds, keys) in SCREENS {
        let mut flags = Flags::new("snake", "", line.split_whitespace());
        let setup = Setup::from_flags(&mut flags);
        let options = flags.finish(1).expect("the flags are valid");
        let mut session = Session::new(Snake::new(setup, options, &mut Saves::default()));
        session.pass(Duration::from_millis(milliseconds));
        keys.iter().for_each(|&key| session.tap(key));
        let mut screen = Picture::new();
        session.draw(&mut screen.canvas());
        screen.save_png(directory.join(name).with_extension("png"), 3)?;
    }
    Ok(())
}
