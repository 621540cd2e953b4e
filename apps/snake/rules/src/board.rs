//! The visible state of a game, and what one move does to it.

use alloc::{vec, vec::Vec};

use rand::{Rng, RngExt};

use crate::{Cell, Direction, Lineup, Settings, Snake, rocks};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    Empty,
    Apple,
    Rock,
    Snake,
}

/// What a snake can run into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Wall,
    Rock,
    Body,
}

/// Which snake. Only a duel has a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

/// How the game stands for the first snake. A drawn duel is not won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Playing,
    Won,
    Lost,
}

/// What came of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Moved,
    Ate,
    /// The move filled the field.
    Won,
    /// The snake stays as it was, having tried to go `direction`.
    Crashed {
        into: Obstacle,
        direction: Direction,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Player {
    snake: Snake,
    score: u32,
    last_move: Option<Outcome>,
}

/// Everything that a player can see. A method that takes no [`Side`] speaks of the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    settings: Settings,
    tiles: Vec<Tile>,
    players: Vec<Player>,
    apples: Vec<Cell>,
    rocks: Vec<Cell>,
    moves: u32,
    state: State,
}

impl Board {
    /// Lays out a game. The settings must be valid.
    pub(crate) fn new(settings: Settings, lineup: Lineup, rng: &mut impl Rng) -> Self {
        let size = settings.size;
        // Heading right along an even row is part of a clockwise walk around the 2x2 blocks.
        let head = Cell::new((size.width / 4).max(2), size.height / 4 * 2);
        let mut starts = vec![(head, Direction::Right)];
        if lineup == Lineup::Duel {
            // The row below is free of rocks too.
            starts.push((
                Cell::new(size.width - 1 - head.x, head.y + 1),
                Direction::Left,
            ));
        }
        let player = |(head, heading)| Player {
            snake: Snake::new(head, heading, settings.rules.starting_length()),
            score: 0,
            last_move: None,
        };
        let players: Vec<Player> = starts.into_iter().map(player).collect();
        let clear_strips = lineup == Lineup::SoloWithClearStrips;
        let rocks = rocks::scatter(size, settings.rocks, head, clear_strips, rng);

        let mut tiles = vec![Tile::Empty; size.area()];
        for segment in players.iter().flat_map(|player| player.snake.segments()) {
            tiles[size.index(segment.cell)] = Tile::Snake;
        }
        for rock in &rocks {
            for (dx, dy) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                tiles[size.index(Cell::new(rock.x + dx, rock.y + dy))] = Tile::Rock;
            }
        }
        let mut board = Self {
            settings,
            tiles,
            players,
            apples: Vec::new(),
            rocks,
            moves: 0,
            state: State::Playing,
        };
        board.spawn_apples(rng);
        board
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The sides that play.
    pub fn sides(&self) -> &'static [Side] {
        &[Side::First, Side::Second][..self.players.len()]
    }

    pub fn is_duel(&self) -> bool {
        self.players.len() > 1
    }

    pub fn snake(&self) -> &Snake {
        self.snake_of(Side::First)
    }

    pub fn snake_of(&self, side: Side) -> &Snake {
        &self.players[side as usize].snake
    }

    /// What came of a snake's last move.
    pub fn last_move(&self, side: Side) -> Option<Outcome> {
        self.players[side as usize].last_move
    }

    /// There is none while the game goes on, nor after a draw or a lone snake's crash.
    pub fn winner(&self) -> Option<Side> {
        match self.state {
            State::Won => Some(Side::First),
            State::Lost if self.is_duel() && self.rank(Side::Second) > self.rank(Side::First) => {
                Some(Side::Second)
            }
            _ => None,
        }
    }

    /// The apples, oldest first.
    pub fn apples(&self) -> &[Cell] {
        &self.apples
    }

    /// The top left cell of each 2x2 rock.
    pub fn rocks(&self) -> &[Cell] {
        &self.rocks
    }

    /// What lies on `cell`, which must be on the field.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles[self.settings.size.index(cell)]
    }

    /// The number of apples eaten.
    pub fn score(&self) -> u32 {
        self.score_of(Side::First)
    }

    pub fn score_of(&self, side: Side) -> u32 {
        self.players[side as usize].score
    }

    /// The number of moves made. A crash is not one.
    pub fn moves(&self) -> u32 {
        self.moves
    }

    pub fn state(&self) -> State {
        self.state
    }

    /// The cell next to `cell`, unless a wall is in the way.
    pub fn neighbour(&self, cell: Cell, direction: Direction) -> Option<Cell> {
        let Settings { rules, size, .. } = self.settings;
        if rules.wraps() {
            Some(size.wrapping_neighbour(cell, direction))
        } else {
            size.neighbour(cell, direction)
        }
    }

    /// The cell that a move in `direction` would enter, or what it would hit.
    pub fn probe(&self, direction: Direction) -> Result<Cell, Obstacle> {
        self.probe_for(Side::First, direction)
    }

    /// The same for either snake. It cannot tell where the other's head will go.
    pub fn probe_for(&self, side: Side, direction: Direction) -> Result<Cell, Obstacle> {
        let head = self.snake_of(side).head().cell;
        let cell = self.neighbour(head, direction).ok_or(Obstacle::Wall)?;
        let mut tails = self.players.iter().map(|player| player.snake.tail());
        let follows_tail = self.settings.rules.may_follow_tail()
            && tails.any(|tail| cell == tail.cell && !tail.bulge);
        match self.tile(cell) {
            Tile::Rock => Err(Obstacle::Rock),
            Tile::Snake if !follows_tail => Err(Obstacle::Body),
            _ => Ok(cell),
        }
    }

    /// Moves every snake at once, each its own way. If one crashes, none moves.
    pub(crate) fn step(&mut self, directions: &[Direction], rng: &mut impl Rng) {
        let probe = |(&side, &direction)| self.probe_for(side, direction);
        let mut targets: Vec<_> = self.sides().iter().zip(directions).map(probe).collect();
        if matches!(targets[..], [Ok(first), Ok(second)] if first == second) {
            targets.fill(Err(Obstacle::Body));
        }
        match Result::<Vec<Cell>, _>::from_iter(targets.iter().copied()) {
            Ok(cells) => self.advance(&cells, directions, rng),
            Err(_) => {
                for ((player, target), &direction) in
                    self.players.iter_mut().zip(targets).zip(directions)
                {
                    if let Err(into) = target {
                        player.last_move = Some(Outcome::Crashed { into, direction });
                    }
                }
            }
        }
        self.judge();
    }

    fn advance(&mut self, cells: &[Cell], directions: &[Direction], rng: &mut impl Rng) {
        let (size, rules) = (self.settings.size, self.settings.rules);
        for ((player, &cell), &direction) in self.players.iter_mut().zip(cells).zip(directions) {
            let eats = self.apples.contains(&cell);
            let snake = &mut player.snake;
            let digests = snake.tail().bulge;
            if digests {
                snake.digest();
            }
            snake.advance(cell, direction, digests || (eats && rules.grows_at_once()));
            if eats && !rules.grows_at_once() {
                snake.swallow();
            }
            if let Some(vacated) = snake.vacated() {
                self.tiles[size.index(vacated.cell)] = Tile::Empty;
            }
            player.score += u32::from(eats);
            player.last_move = Some(if eats { Outcome::Ate } else { Outcome::Moved });
        }
        // The tails went first, because a head may be taking the cell of one.
        for &cell in cells {
            self.set(cell, Tile::Snake);
        }
        self.moves = self.moves.saturating_add(1);
        self.apples.retain(|apple| !cells.contains(apple));
        self.spawn_apples(rng);
    }

    /// Ends the game, if the last move did.
    fn judge(&mut self) {
        if !self.is_duel() {
            if self.has_crashed(Side::First) {
                self.state = State::Lost;
            } else if self.snake().length() == self.settings.capacity() {
                self.state = State::Won;
                self.players[0].last_move = Some(Outcome::Won);
            }
            return;
        }
        let ends_it = |&side| self.has_crashed(side) || self.score_of(side) >= self.settings.goal();
        if self.sides().iter().any(ends_it) {
            let is_won = self.rank(Side::First) > self.rank(Side::Second);
            self.state = if is_won { State::Won } else { State::Lost };
        }
    }

    pub fn has_crashed(&self, side: Side) -> bool {
        matches!(self.last_move(side), Some(Outcome::Crashed { .. }))
    }

    /// A duel goes to the survivor, and otherwise to the higher score.
    fn rank(&self, side: Side) -> (bool, u32) {
        (!self.has_crashed(side), self.score_of(side))
    }

    /// Tops up the apples, but never beyond what the snakes have room to grow by.
    fn spawn_apples(&mut self, rng: &mut impl Rng) {
        let snakes = || self.players.iter().map(|player| &player.snake);
        let free = self.settings.capacity() - snakes().map(Snake::length).sum::<usize>();
        let pending: usize = snakes().map(Snake::pending_growth).sum();
        let wanted = self.settings.apples.min(free - pending);
        while self.apples.len() < wanted {
            // Drawn as u32, so that a seed gives the same game on any machine.
            let choice = rng.random_range(0..(free - self.apples.len()) as u32);
            let cells = self.settings.size.cells();
            let cell = cells
                .filter(|&c| self.tile(c) == Tile::Empty)
                .nth(choice as usize);
            let cell = cell.expect("every free cell without an apple is empty");
            self.set(cell, Tile::Apple);
            self.apples.push(cell);
        }
    }

    fn set(&mut self, cell: Cell, tile: Tile) {
        self.tiles[self.settings.size.index(cell)] = tile;
    }
}
