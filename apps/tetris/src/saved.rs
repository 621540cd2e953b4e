//! Unfinished games, as they are kept.

use core::fmt;

use gamekit::{Save, Shelf, Unfinished};
use serde::{Deserialize, Serialize};
use tetris_rules::Snapshot;

use crate::records::GameId;
use crate::settings::Setup;

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedGame {
    pub id: GameId,
    pub setup: Setup,
    pub snapshot: Snapshot,
}

impl Unfinished for SavedGame {
    fn effort(&self) -> u64 {
        self.snapshot.stats().pieces.into()
    }
}

impl fmt::Display for SavedGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mode, stats) = (self.setup.mode, self.snapshot.stats());
        write!(f, "Score {}, lines {}: {mode}", stats.score, stats.lines)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Games(pub Shelf<SavedGame>);

impl Save for Games {
    const NAME: &'static str = "games";
    const VERSION: u32 = 1;

    fn is_valid(&self) -> bool {
        self.0
            .games()
            .iter()
            .all(|game| game.snapshot.restore().is_some())
    }
}
