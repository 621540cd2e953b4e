//! Draws the game's screens to PNG files, to work on the art without booting:
//! `cargo run -p numbermaker --example numbermaker-screens -- DIRECTORY`
//!
//! It also writes the `factory.sav` that it shows, for `pome disk put`.

#[path = "../board/tests/engineer/mod.rs"]
mod engineer;

use std::{fs, io, path::PathBuf, time::Duration};

use engineer::Engineer;
use gamekit::Key::{self, *};
use gamekit::{Flags, Picture, Saves, Session};
use numbermaker::{Numbermaker, SavedFactory, Settings};
use numbermaker_board::hub::Earnings;

/// A name, the flags, and keys to press with a wait in seconds after each group.
type Script = (&'static str, &'static str, &'static [(&'static [Key], u64)]);

const SOLUTION: &[Key] = &[Escape, ArrowDown, ArrowDown, Return];
const FACTORY: &str = "--play --factory";

#[rustfmt::skip]
const SCREENS: &[Script] = &[
    ("title", "", &[]),
    ("countdown", "--level 7", &[(&[Return], 0)]),
    ("levels", "", &[(&[ArrowDown, ArrowDown, Return], 0)]),
    ("divide", "--play --level 9", &[(SOLUTION, 6)]),
    ("shown", "--play --level 13", &[(SOLUTION, 30)]),
    ("generated", "--play --level 27 --seed 1", &[]),
    ("generated-hard", "--play --level 60 --seed 1", &[(SOLUTION, 9)]),
    ("paused", "--play --level 16", &[(&[Escape], 0)]),
    ("sandbox", "--play --level 0", &[(&[ArrowRight, ArrowRight, ArrowRight, Key5, Spacebar, Spacebar, Spacebar], 0)]),
    ("factory", FACTORY, &[(&[], 1)]),
    ("factory-middle", FACTORY, &[(&[OemMinus], 1)]),
    ("factory-far", FACTORY, &[(&[OemMinus, OemMinus], 1)]),
    ("upgrades", FACTORY, &[(&[H], 0)]),
];

/// A factory that has met its first orders, and kept every line.
fn grown_factory() -> Saves {
    let seed = 3;
    let mut engineer = Engineer::new(
        seed,
        Earnings {
            orders_done: 3,
            ..Earnings::default()
        },
    );
    for order in 4..=8 {
        engineer.build_order();
        engineer.run_until(|hub| {
            hub.order().number > order || order == 8 && hub.progress().any(|(_, done)| done > 20)
        });
    }
    let mut saves = Saves::default();
    saves.store(&SavedFactory {
        earnings: engineer.hub.earnings().clone(),
        layout: engineer.board.snapshot(),
        ..SavedFactory::new(seed)
    });
    saves
}

fn main() -> io::Result<()> {
    let directory = PathBuf::from(std::env::args().nth(1).unwrap_or_default());
    let grown = grown_factory();
    fs::write(
        directory.join("factory.sav"),
        grown.file("factory.sav").expect("it was stored"),
    )?;
    for &(name, line, script) in SCREENS {
        let mut flags = Flags::new("numbermaker", "", line.split_whitespace());
        let settings = Settings::from_flags(&mut flags);
        let options = flags.finish(1).expect("the flags are valid");
        let mut session = Session::new(Numbermaker::new(settings, options, &mut grown.reopened()));
        for &(keys, seconds) in script {
            keys.iter().for_each(|&key| session.tap(key));
            session.pass(Duration::from_secs(seconds));
        }
        let mut picture = Picture::new();
        session.draw(&mut picture.canvas());
        picture.save_png(directory.join(format!("numbermaker-{name}.png")), 2)?;
    }
    Ok(())
}
