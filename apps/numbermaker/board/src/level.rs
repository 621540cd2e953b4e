//! The levels on offer.

use alloc::{string::String, vec::Vec};

use crate::{Board, BoardPoint, Edit, Motion, Size, generate};

macro_rules! level_files {
    ($($name:literal,)*) => {
        [$(include_str!(concat!("../../levels/", $name, ".txt"))),*]
    };
}

/// By level number.
const FILES: &[&str] = &level_files![
    "sandbox",
    "first-pipe",
    "detour",
    "adder",
    "bridge",
    "switch",
    "toolbox",
    "subtract",
    "multiply",
    "divide",
    "power",
    "below-zero",
    "fair-shares",
    "priority",
    "loop",
    "long-haul",
    "countdown",
    "brink",
];

/// A puzzle, and one answer to it.
#[derive(Clone, Debug)]
pub struct Level {
    pub title: String,
    /// Lines of advice, shown under the board.
    pub hints: Vec<String>,
    pub board: Board,
    pub solution: Vec<Edit>,
}

impl Level {
    /// The level number of the sandbox.
    pub const SANDBOX: u32 = 0;
    /// Levels 1 to this come from files. Later ones are generated.
    pub const LAST_FIXED: u32 = FILES.len() as u32 - 1;

    /// Any level. Only generated ones depend on `seed`.
    pub fn numbered(number: u32, seed: u64) -> Self {
        match FILES.get(number as usize) {
            Some(text) => Self::built_in(text),
            None => generate::level(number - Self::LAST_FIXED, seed),
        }
    }

    /// A level's title, without the work of generating it.
    pub fn title_of(number: u32) -> String {
        match FILES.get(number as usize) {
            Some(text) => Self::built_in(text).title,
            None => generate::title(number - Self::LAST_FIXED),
        }
    }

    /// The [size](Board::built_size) of the solution, for a player to match or beat.
    pub fn par(&self) -> u32 {
        self.solved_board().built_size()
    }

    /// The board with the solution built, and no step taken.
    ///
    /// Panics if the solution was changed to an illegal one since the level was made.
    pub fn solved_board(&self) -> Board {
        let mut board = self.board.clone();
        for edit in &self.solution {
            board.apply(edit).expect("a level's solution is legal");
        }
        board
    }

    /// A factory to measure. Each block has 10 machines and 100 pipe cells, and never stalls.
    pub fn benchmark(blocks_across: u8, blocks_down: u8) -> Self {
        let block = Self::built_in(include_str!("../../levels/benchmark.txt"));
        let Size { width, height } = block.board.size();
        let blocks = Size::new(blocks_across.into(), blocks_down.into());
        let mut board = Board::new(Size::new(blocks.width * width, blocks.height * height));
        let layout = block.solved_board().layout();
        for BoardPoint { x, y } in blocks.cells() {
            let (from, to) = (
                BoardPoint::new(0, 0),
                BoardPoint::new(x * width, y * height),
            );
            let copy = layout.moved(Motion { from, to, turns: 0 });
            board
                .apply(&Edit::Paste(copy))
                .expect("blocks do not overlap");
        }
        Self {
            board,
            solution: Vec::new(),
            ..block
        }
    }

    fn built_in(text: &str) -> Self {
        text.parse()
            .unwrap_or_else(|e| panic!("bad level file: {e}"))
    }
}
