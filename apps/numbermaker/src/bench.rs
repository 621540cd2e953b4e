//! `--bench`: the real game, with a stopwatch around it.

use core::ops::RangeInclusive;

use gamekit::{Canvas, Context, Game, Input, Save, Saves};
use numbermaker::Numbermaker;
use numbermaker_board::{Level, PackedLayout, Zoom};
use pome::time::{self, Duration, Instant};

/// Enough to fill the pipes.
const WARM_UP_STEPS: usize = 100;
/// The sizes on offer, in pipe cells.
pub const CELLS: RangeInclusive<u32> = 2000..=20_000;

/// The board with its numbers, saved as often as a player's factory is.
#[derive(serde::Serialize, serde::Deserialize)]
struct Snapshot(PackedLayout);

impl Save for Snapshot {
    const NAME: &'static str = "benchmark";
    const VERSION: u32 = 1;
}

pub struct Bench {
    game: Numbermaker,
    frames_wanted: u32,
    frames: u32,
    ticks: u32,
    drawing: Duration,
    stepping: Duration,
    saves: u32,
    saving: Duration,
    /// The end of the first frame, which is not counted: QEMU translates the code in it.
    start: Option<Instant>,
}

impl Bench {
    pub fn new(frames_wanted: u32, cells: u32, zoom: Zoom) -> Self {
        // Twenty blocks have 2,000 cells. The least factory is nearly square, to fill the view.
        let mut level = match cells.div_ceil(2000) as u8 {
            1 => Level::benchmark(4, 5),
            across => Level::benchmark(across, 20),
        };
        (0..WARM_UP_STEPS).for_each(|_| level.board.step());
        Self {
            game: Numbermaker::at_full_speed(level, zoom),
            frames_wanted,
            frames: 0,
            ticks: 0,
            drawing: Duration::ZERO,
            stepping: Duration::ZERO,
            saves: 0,
            saving: Duration::ZERO,
            start: None,
        }
    }

    fn report(&self, elapsed: Duration) {
        let factory = self.game.board().factory();
        let cells: usize = factory.pipes().map(|(_, pipe)| pipe.slots().len()).sum();
        let tenths = u128::from(self.frames) * 10_000_000 / elapsed.as_micros().max(1);
        log::info!(
            "numbermaker: bench pipe_cells={cells} nodes={} frames={} fps={}.{} draw_us={} step_us={} save_us={}",
            factory.machines().count(),
            self.frames,
            tenths / 10,
            tenths % 10,
            (self.drawing / self.frames).as_micros(),
            (self.stepping / self.ticks.max(1)).as_micros(),
            (self.saving / self.saves.max(1)).as_micros(),
        );
    }
}

impl Game for Bench {
    /// Nothing may disturb the measurement. Ctrl+C ends it.
    fn input(&mut self, _: Input, _: &mut Context) {}

    fn tick(&mut self, context: &mut Context) {
        if self.frames == self.frames_wanted {
            return context.exit();
        }
        let before = time::now();
        self.game.tick(context);
        self.stepping += time::now() - before;
        self.ticks += 1;
    }

    fn save(&mut self, saves: &mut Saves) {
        if self.frames < self.frames_wanted {
            let before = time::now();
            saves.store(&Snapshot(self.game.board().snapshot()));
            self.saving += time::now() - before;
            self.saves += 1;
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, context: &Context) {
        let before = time::now();
        self.game.draw(canvas, context);
        let now = time::now();
        match self.start {
            None => self.start = Some(now),
            Some(_) if self.frames == self.frames_wanted => {}
            Some(start) => {
                self.drawing += now - before;
                self.frames += 1;
                if self.frames == self.frames_wanted {
                    self.report(now - start);
                }
            }
        }
    }
}
