//! Draws the game's screens to PNG files, to work on them without booting:
//! `cargo run -p tetris --example tetris-screens -- DIRECTORY`

#[path = "../tests/common/mod.rs"]
mod common;

use std::{io, path::PathBuf, time::Duration};

use common::{launch_with, play_well, type_in};
use gamekit::{Picture, Saves};

/// A name, the flags, how many pieces to play, and the keys to press then.
/// Each finds what the one before has saved.
const SCREENS: &[(&str, &str, u32, &str)] = &[
    ("sprint", "--play --mode sprint", 30, ""),
    ("sprint-over", "--play --mode sprint", 200, ""),
    ("ultra", "--play --mode ultra", 40, ""),
    ("ultra-over", "--play --mode ultra", 300, ""),
    ("paused", "--play --mode marathon", 60, "^"),
    ("lost", "--play --mode marathon", 20, "!!!!!!!!!!!!!!!!"),
    ("title", "--mode sprint", 0, ""),
    ("shelf", "", 0, "s."),
    ("records", "--mode marathon", 0, "www."),
    ("settings", "--play", 9, "^ss."),
    ("keys", "", 0, "ww.ww.ssss."),
    ("countdown", "", 0, "ww.ww.ssss.!^^ss."),
];

fn main() -> io::Result<()> {
    let directory = PathBuf::from(std::env::args().nth(1).unwrap_or_default());
    let mut saves = Saves::default();
    for &(name, line, pieces, keys) in SCREENS {
        let mut session = launch_with(line, saves);
        play_well(&mut session, pieces);
        type_in(&mut session, keys);
        session.pass(Duration::from_millis(1200));
        let mut screen = Picture::new();
        session.draw(&mut screen.canvas());
        screen.save_png(directory.join(name).with_extension("png"), 3)?;
        session.pass(Duration::from_secs(2));
        saves = session.saves().reopened();
    }
    Ok(())
}
