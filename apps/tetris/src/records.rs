//! The best games of each mode.

use alloc::{format, string::String, vec::Vec};
use core::time::Duration;

use gamekit::{Headline, Save};
use serde::{Deserialize, Serialize};
use tetris_rules::Stats;

use crate::settings::Mode;

pub const PLACES: usize = 5;

/// Tells one game from the others, even after it has been saved and continued.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: GameId,
    pub first_level: u32,
    pub stats: Stats,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Records {
    last_id: GameId,
    /// For each mode, best first.
    tables: [Vec<Record>; Mode::ALL.len()],
}

impl Save for Records {
    const NAME: &'static str = "records";
    const VERSION: u32 = 1;
}

impl Records {
    pub fn new_id(&mut self) -> GameId {
        self.last_id.0 = self.last_id.0.wrapping_add(1);
        self.last_id
    }

    pub fn table(&self, mode: Mode) -> &[Record] {
        &self.tables[mode as usize]
    }

    /// The best of the other games.
    pub fn to_beat(&self, mode: Mode, id: GameId) -> Option<Stats> {
        let rival = self.table(mode).iter().find(|record| record.id != id);
        rival.map(|record| record.stats)
    }

    /// From 0 for the best.
    pub fn place(&self, mode: Mode, id: GameId) -> Option<usize> {
        self.table(mode).iter().position(|record| record.id == id)
    }

    /// A game can be entered again as it goes on, and keeps one place.
    pub fn enter(&mut self, mode: Mode, record: Record) {
        let table = &mut self.tables[mode as usize];
        table.retain(|old| old.id != record.id || old.stats.score > record.stats.score);
        table.push(record);
        match mode {
            Mode::Sprint => table.sort_by_key(|record| record.stats.time),
            _ => table.sort_by_key(|record| core::cmp::Reverse(record.stats.score)),
        }
        table.truncate(PLACES);
    }

    /// The highest score in any mode.
    pub fn headline(&self) -> Headline {
        let scores = self
            .tables
            .iter()
            .flatten()
            .map(|record| record.stats.score);
        let headline = |best| Headline {
            best,
            text: format!("Best score {best}"),
        };
        scores.max().map(headline).unwrap_or_default()
    }
}

/// The figure that a mode is judged by.
pub fn result(mode: Mode, stats: Stats) -> String {
    match mode {
        Mode::Sprint => stopwatch(stats.time),
        _ => format!("{}", stats.score),
    }
}

pub fn stopwatch(time: Duration) -> String {
    let seconds = time.as_secs();
    format!(
        "{}:{:02}.{:02}",
        seconds / 60,
        seconds % 60,
        time.subsec_millis() / 10
    )
}
