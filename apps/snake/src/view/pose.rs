//! One snake at one instant, as it should look: between two moves, and with the
//! colours of its ending.

use alloc::vec::Vec;

use gamekit::Ramp;
use snake_rules::{Cell, Outcome, Segment, Side, State, Tile};

use super::tube::CELL;
use crate::round::{ENDING_TIME, Round};

const RAINBOW: [Ramp; 8] = [
    Ramp::Yellow,
    Ramp::Orange,
    Ramp::Red,
    Ramp::Pink,
    Ramp::Purple,
    Ramp::Blue,
    Ramp::Cyan,
    Ramp::Green,
];
/// The tongue flicks out once in this many moves, and at any apple just ahead.
const FLICK_EVERY: u32 = 12;

pub struct Pose {
    /// From head to tail.
    pub body: Vec<Segment>,
    /// The cell that the tail is sliding out of.
    pub vacated: Option<Segment>,
    pub skin: Ramp,
    /// How far the head has slid into its cell, up to [`CELL`].
    pub slide: i32,
    /// The head is sliding over an apple.
    pub eating: bool,
    /// The tail is waiting while its bulge goes down.
    pub digesting: bool,
    /// The cell that the tongue reaches into, if it is out.
    pub tongue: Option<Cell>,
    pub state: State,
    /// How many segments the colours of the ending have spread over.
    pub flushed: usize,
}

/// A snake's own colour.
pub fn skin(side: Side) -> Ramp {
    [Ramp::Lime, Ramp::Cyan][side as usize]
}

impl Pose {
    pub fn of(round: &Round, side: Side) -> Self {
        let (board, snake) = (round.board(), round.board().snake_of(side));
        let playing = board.state() == State::Playing;
        let flicks = |&ahead: &Cell| {
            playing && (board.tile(ahead) == Tile::Apple || board.moves() % FLICK_EVERY == 0)
        };
        let grew = board.moves() > 0 && snake.vacated().is_none();
        let flushed =
            snake.length() as u128 * round.since_end().as_millis() * 2 / ENDING_TIME.as_millis();
        Self {
            body: snake.segments().collect(),
            vacated: snake.vacated(),
            skin: skin(side),
            slide: round.slide(CELL),
            eating: board.last_move(side) == Some(Outcome::Ate),
            digesting: grew && !board.settings().rules.grows_at_once(),
            tongue: board
                .neighbour(snake.head().cell, snake.heading())
                .filter(flicks),
            state: match board.state() {
                _ if board.has_crashed(side) => State::Lost,
                // Both keep their colours, which tell who won.
                _ if board.is_duel() => State::Playing,
                state => state,
            },
            flushed: flushed as usize,
        }
    }

    /// The colour of the segment that is `index` behind the head.
    pub fn skin(&self, index: usize) -> Ramp {
        match self.state {
            State::Won if index < self.flushed => RAINBOW[index * RAINBOW.len() / self.body.len()],
            State::Lost if index == 0 => Ramp::Red,
            State::Lost if index < self.flushed => Ramp::Sand,
            _ => self.skin,
        }
    }
}
