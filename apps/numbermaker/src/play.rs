//! One board in play: what it is for, its edits, and the passing of time.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::mem;

use gamekit::{Context, Countdown, Point, TICKS_PER_SECOND};
use numbermaker_board::hub::{self, Hub, Order, Upgrade};
use numbermaker_board::{
    Area, Board, BoardPoint, Camera, Edit, Layout, Level, Reason, Refusal, Side, Workshop, Zoom,
};
use numbermaker_core::{Machine, Number};

use crate::saves::{PuzzleId, SavedFactory};
use crate::tools::{Grip, Tool};
use crate::{sounds, view};

/// Steps a second, but for a factory whose pipes have been upgraded.
pub const STEP_RATE: u32 = 4;
/// How many times as fast fast-forward is.
pub const FAST: u32 = 5;
/// The `phase` at which a step is due.
pub const FULL_PHASE: u32 = TICKS_PER_SECOND;
/// How long a rejected number flies.
pub const TOSS_TICKS: u32 = 40;
const NEWS_TICKS: u32 = 4 * TICKS_PER_SECOND;

/// Where the cursor waits, clear of what is written on the hub.
pub const DOORSTEP: BoardPoint = hub::AREA.last.shifted(-1, 2);

pub enum Mode {
    /// A level, or the sandbox.
    Puzzle {
        id: PuzzleId,
        level: Level,
        par: u32,
    },
    Factory {
        seed: u64,
        hub: Hub,
    },
}

/// A wrong number that has been thrown out.
pub struct Toss {
    pub cell: BoardPoint,
    pub number: Number,
    pub age: u32,
}

/// What went wrong with the last move.
pub struct Complaint {
    pub text: String,
    pub cell: Option<BoardPoint>,
}

pub struct Play {
    pub mode: Mode,
    workshop: Workshop,
    /// The player's own board, while the level's solution is on show.
    set_aside: Option<Workshop>,
    /// Whether the player's board has changed since it was last saved.
    pub is_edited: bool,
    /// Whether the board has been counted as solved, and not edited since.
    pub is_won: bool,
    pub camera: Camera,
    pub cursor: BoardPoint,
    /// Where the pointer is, unless the keyboard has moved the cursor since.
    pub pointer: Option<Point>,
    pub tool: Tool,
    /// The way that the next convertor will face.
    pub facing: Side,
    pub grip: Grip,
    pub selection: Option<Area>,
    pub clipboard: Layout,
    /// Each with the ticks for which it will still show.
    pub complaint: Option<(Complaint, u32)>,
    pub order_done: Option<(Order, u32)>,
    pub tosses: Vec<Toss>,
    /// Holds the numbers. The player can build meanwhile.
    pub countdown: Countdown,
    pub paused: bool,
    pub speed: u32,
    /// How far numbers have slid since the last step, up to `FULL_PHASE`.
    pub phase: u32,
}

impl Play {
    fn new(mode: Mode, board: Board, camera: Camera, cursor: BoardPoint) -> Self {
        Self {
            mode,
            workshop: Workshop::new(board),
            set_aside: None,
            is_edited: false,
            is_won: false,
            camera,
            cursor,
            pointer: None,
            tool: Tool::Pipe,
            facing: Side::East,
            grip: Grip::Nothing,
            selection: None,
            clipboard: Layout::default(),
            complaint: None,
            order_done: None,
            tosses: Vec::new(),
            countdown: Countdown::default(),
            paused: false,
            speed: 1,
            phase: 0,
        }
    }

    /// A level, with what the player had built on it.
    pub fn puzzle(id: PuzzleId, level: Level, draft: Option<Layout>) -> Self {
        let mut board = level.board.clone();
        let first = board.factory().machines().next();
        let cursor = first.map_or(BoardPoint::new(0, 0), |(node, _)| board.site(node).cell);
        let (camera, par) = (view::camera(&board), level.par());
        let misfit = draft.and_then(|draft| board.apply(&Edit::Replace(draft)).err());
        let mut play = Self::new(Mode::Puzzle { id, level, par }, board, camera, cursor);
        if misfit.is_some() {
            play.complain("Your saved board does not fit this level.".into(), None);
        }
        play
    }

    /// A board that runs by itself.
    pub fn exhibit(level: Level) -> Self {
        Self::puzzle(PuzzleId::new(Level::SANDBOX, 0), level, None)
    }

    pub fn factory(saved: &SavedFactory) -> Self {
        let (hub, board) = saved
            .build()
            .expect("a factory is checked when it is loaded");
        let (mut cursor, mut zoom) = (hub::AREA.centre(), Zoom::Near);
        if let Some((x, y, level)) = saved.view {
            (cursor, zoom) = (
                board.size().clamp(BoardPoint::new(x, y)),
                zoom.further(level.into()),
            );
        }
        let mut camera = view::camera_in(view::BOARD, board.size());
        camera.set_zoom(zoom, view::pixel(view::BOARD.center()));
        camera.centre_on(Area::around(cursor, 0));
        if hub::AREA.contains(cursor) {
            cursor = DOORSTEP;
        }
        Self::new(
            Mode::Factory {
                seed: saved.seed,
                hub,
            },
            board,
            camera,
            cursor,
        )
    }

    pub fn saved_factory(&self) -> Option<SavedFactory> {
        let Mode::Factory { seed, hub } = &self.mode else {
            return None;
        };
        let middle = self.camera.to_board(view::pixel(view::BOARD.center()));
        Some(SavedFactory {
            seed: *seed,
            earnings: hub.earnings().clone(),
            layout: self.board().snapshot(),
            view: Some((middle.x, middle.y, self.camera.zoom() as u8)),
        })
    }

    pub fn board(&self) -> &Board {
        self.workshop.board()
    }

    /// The player's board, even while a solution is on show.
    pub fn own_board(&self) -> &Board {
        self.set_aside.as_ref().unwrap_or(&self.workshop).board()
    }

    pub fn hub(&self) -> Option<&Hub> {
        match &self.mode {
            Mode::Factory { hub, .. } => Some(hub),
            Mode::Puzzle { .. } => None,
        }
    }

    pub fn can_upgrade(&self) -> bool {
        self.hub()
            .is_some_and(|hub| Upgrade::ALL.into_iter().any(|upgrade| hub.can_buy(upgrade)))
    }

    pub fn buy(&mut self, upgrade: Upgrade, context: &mut Context) {
        if let Mode::Factory { hub, .. } = &mut self.mode {
            let is_bought = hub.buy(upgrade);
            self.workshop.equip(hub);
            context.play(if is_bought {
                sounds::UPGRADE
            } else {
                sounds::REFUSE
            });
        }
    }

    /// Takes the end of the pipe that is being dragged to `cell`.
    pub fn drag_to(&mut self, cell: BoardPoint) {
        if let Grip::KeyPipe(pipe) | Grip::PointerPipe { pipe, .. } = &mut self.grip {
            pipe.drag_to(self.workshop.board(), cell);
        }
    }

    /// Makes an edit, or shows why not. Returns whether it was made.
    pub fn edit(&mut self, edit: &Edit, context: &mut Context) -> bool {
        let outcome = match self.set_aside {
            Some(_) => Err(Reason::OnShow.at(self.cursor)),
            None => self.workshop.apply(edit).map(|change| change.pipes_dropped),
        };
        self.complaint = None;
        match outcome {
            Err(refusal) => self.refuse(refusal, context),
            Ok(0) if matches!(edit, Edit::Delete(_) | Edit::Clear(_)) => {
                context.play(sounds::REMOVE)
            }
            Ok(0) => context.play(sounds::BUILD),
            Ok(count) => {
                let pipes = if count == 1 { "pipe" } else { "pipes" };
                self.complain(
                    format!("{count} {pipes} found no way to follow. Z undoes the move."),
                    None,
                );
                context.play(sounds::REMOVE);
            }
        }
        if outcome.is_ok() {
            self.note_edit();
        }
        outcome.is_ok()
    }

    fn note_edit(&mut self) {
        self.is_edited = true;
        if mem::take(&mut self.is_won) {
            self.workshop.rewind();
        }
    }

    pub fn refuse(&mut self, refusal: Refusal, context: &mut Context) {
        self.complain(refusal.reason.to_string(), Some(refusal.cell));
        context.play(sounds::REFUSE);
    }

    pub fn complain(&mut self, text: String, cell: Option<BoardPoint>) {
        self.complaint = Some((Complaint { text, cell }, NEWS_TICKS));
    }

    pub fn undo(&mut self, context: &mut Context) {
        if self.shows_solution() {
            return self.hide_solution();
        }
        self.travel(Workshop::undo, "There is nothing to undo.", context);
    }

    pub fn redo(&mut self, context: &mut Context) {
        self.travel(Workshop::redo, "There is nothing to redo.", context);
    }

    fn travel(
        &mut self,
        through_history: fn(&mut Workshop) -> bool,
        otherwise: &str,
        context: &mut Context,
    ) {
        self.let_go();
        if through_history(&mut self.workshop) {
            self.note_edit();
            context.play(sounds::REMOVE);
        } else {
            self.complain(otherwise.into(), None);
            context.play(sounds::REFUSE);
        }
    }

    pub fn rewind(&mut self, context: &mut Context) {
        self.workshop.rewind();
        self.is_won = false;
        context.play(sounds::REMOVE);
    }

    pub fn shows_solution(&self) -> bool {
        self.set_aside.is_some()
    }

    /// Runs the level's own solution. The player's board waits, with its history.
    pub fn show_solution(&mut self) {
        if let (Mode::Puzzle { level, .. }, None) = (&self.mode, &self.set_aside) {
            let solution = Workshop::new(level.solved_board());
            self.set_aside = Some(mem::replace(&mut self.workshop, solution));
            (self.paused, self.is_won, self.tool) = (false, false, Tool::Pipe);
            self.let_go();
        }
    }

    pub fn hide_solution(&mut self) {
        if let Some(own) = self.set_aside.take() {
            self.workshop = own;
            self.is_won = self.board().is_solved();
            self.let_go();
        }
    }

    pub fn tick(&mut self, context: &mut Context) {
        count_down(&mut self.complaint);
        count_down(&mut self.order_done);
        self.tosses.retain_mut(|toss| {
            toss.age += 1;
            toss.age < TOSS_TICKS
        });

        self.phase += self.speed * self.hub().map_or(STEP_RATE, Hub::steps_per_second);
        if self.paused || self.countdown.is_running() {
            // Numbers slide on to their slots, where they are easiest to read.
            self.phase = self.phase.min(FULL_PHASE);
        } else if self.phase >= FULL_PHASE {
            self.phase %= FULL_PHASE;
            self.step(context);
        }
    }

    fn step(&mut self, context: &mut Context) {
        let before = self.delivered();
        self.workshop.step();
        self.toss_rejects(context);
        if let Mode::Factory { hub, .. } = &mut self.mode
            && let Some(order) = hub.receive(self.workshop.board())
        {
            log::info!("numbermaker: order done={}", order.number);
            self.workshop.equip(hub);
            self.order_done = Some((order, NEWS_TICKS));
            context.play(sounds::SOLVED);
            context.save_soon();
        } else if self.delivered() > before && self.order_done.is_none() {
            context.play(sounds::DELIVER);
        }
    }

    /// How many deliveries have counted. Goals of rate are left out, or they would never be quiet.
    fn delivered(&self) -> u64 {
        match self.hub() {
            Some(hub) => (hub.progress())
                .filter(|(goal, _)| matches!(goal.quota, hub::Quota::Count(_)))
                .map(|(goal, done)| u64::from(done.min(goal.quota.amount())))
                .sum(),
            None => (self.board().goals())
                .map(|goal| u64::from(goal.delivered.min(goal.quota)))
                .sum(),
        }
    }

    fn toss_rejects(&mut self, context: &mut Context) {
        let (board, visible) = (self.workshop.board(), self.camera.visible());
        for (id, pipe) in board.factory().pipes() {
            let Some(number) = pipe.just_left() else {
                continue;
            };
            let port = board.route(id).to;
            let is_rejected = visible.contains(port.cell)
                && match board.factory().machine(port.node) {
                    Machine::Consumer(consumer) if consumer.target != number => {
                        // A steady stream of mistakes should not be a steady noise.
                        if consumer.rejected <= 3 {
                            context.play(sounds::REJECT);
                        }
                        true
                    }
                    Machine::Intake => self.hub().is_some_and(|hub| !hub.wants(number)),
                    _ => false,
                };
            if is_rejected {
                self.tosses.push(Toss {
                    cell: port.cell,
                    number,
                    age: 0,
                });
            }
        }
    }
}

fn count_down<T>(news: &mut Option<(T, u32)>) {
    *news = news
        .take()
        .and_then(|(what, ticks)| Some((what, ticks.checked_sub(1)?)));
}
