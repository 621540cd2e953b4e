//! What outlasts the program, in three files. A change to a saved type needs a new version.

use alloc::{collections::BTreeMap, format, vec::Vec};

use gamekit::{Headline, Save, Saves};
use numbermaker_board::hub::{self, Earnings, Hub};
use numbermaker_board::{Board, Edit, Level, PackedLayout};
use serde::{Deserialize, Serialize};

/// Names one puzzle. Only a generated level has a seed other than 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PuzzleId {
    pub level: u32,
    pub seed: u64,
}

impl PuzzleId {
    pub fn new(level: u32, seed: u64) -> Self {
        let seed = if level > Level::LAST_FIXED { seed } else { 0 };
        Self { level, seed }
    }
}

/// The best solution of a level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub puzzle: PuzzleId,
    pub size: u32,
    pub par: u32,
    pub layout: PackedLayout,
}

impl Record {
    pub fn over_par(&self) -> i64 {
        i64::from(self.size) - i64::from(self.par)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Records {
    pub solved: BTreeMap<u32, Record>,
    /// The level that the menu offers first.
    pub latest_level: Option<u32>,
}

impl Save for Records {
    const NAME: &'static str = "records";
    const VERSION: u32 = 1;
}

/// The player's work on one level, or in the sandbox.
#[derive(Debug, Serialize, Deserialize)]
pub struct Draft {
    puzzle: PuzzleId,
    /// What is on the board, unless that is as the level begins.
    pub current: Option<PackedLayout>,
    /// The board that was last solved or cleared away.
    pub earlier: Option<PackedLayout>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Drafts(Vec<Draft>);

impl Save for Drafts {
    const NAME: &'static str = "boards";
    const VERSION: u32 = 1;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedFactory {
    pub seed: u64,
    pub earnings: Earnings,
    pub layout: PackedLayout,
    /// The cell in the middle of the view, and the place of its zoom in `Zoom::ALL`.
    pub view: Option<(i16, i16, u8)>,
}

impl SavedFactory {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            earnings: Earnings::default(),
            layout: PackedLayout::default(),
            view: None,
        }
    }

    pub fn build(&self) -> Option<(Hub, Board)> {
        let (hub, mut board) = (Hub::new(self.earnings.clone()), hub::map(self.seed));
        hub.equip(&mut board);
        board.apply(&Edit::Replace(self.layout.unpack()?)).ok()?;
        Some((hub, board))
    }
}

impl Save for SavedFactory {
    const NAME: &'static str = "factory";
    const VERSION: u32 = 1;

    fn is_valid(&self) -> bool {
        self.build().is_some()
    }
}

/// A value, and whether its file is out of date.
#[derive(Default)]
struct Tracked<T> {
    value: T,
    has_changed: bool,
}

impl<T: Save> Tracked<T> {
    fn loaded(value: T) -> Self {
        Self {
            value,
            has_changed: false,
        }
    }

    fn change(&mut self) -> &mut T {
        self.has_changed = true;
        &mut self.value
    }

    fn store(&mut self, saves: &mut Saves) {
        self.has_changed = self.has_changed && !saves.store(&self.value);
    }
}

/// All three files, in memory.
#[derive(Default)]
pub struct Archive {
    records: Tracked<Records>,
    drafts: Tracked<Drafts>,
    factory: Option<Tracked<SavedFactory>>,
}

impl Archive {
    pub fn load(saves: &mut Saves) -> Self {
        Self {
            records: Tracked::loaded(saves.load_or_default()),
            drafts: Tracked::loaded(saves.load_or_default()),
            factory: saves.load().map(Tracked::loaded),
        }
    }

    pub fn store(&mut self, saves: &mut Saves) {
        self.records.store(saves);
        self.drafts.store(saves);
        if let Some(factory) = &mut self.factory {
            factory.store(saves);
        }
    }

    pub fn records(&self) -> &Records {
        &self.records.value
    }

    pub fn headline(&self) -> Headline {
        let best = self.records().solved.len() as u64;
        let mut text = format!(
            "{best} {} solved",
            if best == 1 { "level" } else { "levels" }
        );
        if let Some(factory) = self.factory() {
            text += &format!(", order {}", factory.earnings.orders_done.saturating_add(1));
        }
        Headline { best, text }
    }

    pub fn set_latest_level(&mut self, level: u32) {
        self.records.change().latest_level = Some(level);
    }

    /// Keeps a solution if it is the level's best so far. Returns whether it beat an earlier one.
    pub fn submit(&mut self, record: Record) -> bool {
        let old = self.records().solved.get(&record.puzzle.level);
        let is_better = old.map(|old| record.over_par() < old.over_par());
        if is_better != Some(false) {
            self.records
                .change()
                .solved
                .insert(record.puzzle.level, record);
        }
        is_better == Some(true)
    }

    pub fn best(&self, puzzle: PuzzleId) -> Option<&Record> {
        (self.records().solved.get(&puzzle.level)).filter(|record| record.puzzle == puzzle)
    }

    /// The seed of the newest puzzle of this level that the player has worked on.
    pub fn seed_of(&self, level: u32) -> Option<u64> {
        let mut puzzles = self.drafts.value.0.iter().map(|draft| draft.puzzle);
        puzzles
            .rfind(|puzzle| puzzle.level == level)
            .map(|puzzle| puzzle.seed)
    }

    pub fn draft(&self, puzzle: PuzzleId) -> Option<&Draft> {
        self.drafts
            .value
            .0
            .iter()
            .find(|draft| draft.puzzle == puzzle)
    }

    pub fn change_draft(&mut self, puzzle: PuzzleId) -> &mut Draft {
        let drafts = &mut self.drafts.change().0;
        match drafts.iter().position(|draft| draft.puzzle == puzzle) {
            Some(place) => &mut drafts[place],
            None => drafts.push_mut(Draft {
                puzzle,
                current: None,
                earlier: None,
            }),
        }
    }

    pub fn factory(&self) -> Option<&SavedFactory> {
        self.factory.as_ref().map(|factory| &factory.value)
    }

    pub fn set_factory(&mut self, value: SavedFactory) {
        self.factory = Some(Tracked {
            value,
            has_changed: true,
        });
    }
}
