//! A player on the host, who has only the keys, the pointer and the screen.
#![allow(dead_code, reason = "each test file uses a part of it")]

use std::time::Duration;

use gamekit::{Button, Flags, Input, Key, Picture, Point, Saves, Session};
use numbermaker::{Numbermaker, Settings};
use numbermaker_board::{Board, BoardPoint, Edit, Layout, Level, Part, Side};

pub const ARROWS: [Key; 4] = [
    Key::ArrowUp,
    Key::ArrowRight,
    Key::ArrowDown,
    Key::ArrowLeft,
];
pub const CONVERTOR_KEYS: [Key; 5] = [Key::Key2, Key::Key3, Key::Key4, Key::Key5, Key::Key6];

pub struct Player(pub Session<Numbermaker>);

impl Player {
    /// Starts the game with these flags and files.
    pub fn with_saves(line: &'static str, mut saves: Saves) -> Self {
        let mut flags = Flags::new("numbermaker", "", line.split_whitespace());
        let settings = Settings::from_flags(&mut flags);
        // Each run gets other entropy, as on a machine.
        let entropy = saves
            .file("records.sav")
            .map_or(0, |bytes| bytes.len() as u64);
        let game = Numbermaker::new(settings, flags.finish(entropy).unwrap(), &mut saves);
        Self(Session::with_saves(game, saves))
    }

    pub fn with(line: &'static str) -> Self {
        Self::with_saves(line, Saves::default())
    }

    /// With `--play --once`, so the game exits when the level is solved.
    pub fn new(level: u32) -> Self {
        Self::with(format!("--play --once --level {level}").leak())
    }

    /// Ends the game without warning, as Ctrl+C does, and starts it again.
    pub fn restart(&self, line: &'static str) -> Self {
        Self::with_saves(line, self.0.saves().reopened())
    }

    pub fn layout(&self) -> Layout {
        self.board().layout()
    }

    /// Chooses a row of the menu that is open, counted from 0.
    pub fn choose(&mut self, row: usize) {
        self.keys(&[Key::ArrowDown].repeat(row));
        self.keys(&[Key::Return]);
    }

    pub fn click(&mut self, at: Point) {
        self.drag(&[at]);
    }

    pub fn board(&self) -> &Board {
        self.0.game().board()
    }

    pub fn keys(&mut self, keys: &[Key]) {
        keys.iter().for_each(|&key| self.0.tap(key));
    }

    pub fn wait(&mut self, seconds: u64) {
        self.0.pass(Duration::from_secs(seconds));
    }

    /// From wherever the cursor is, by way of the corner.
    pub fn walk_to(&mut self, cell: BoardPoint) {
        self.keys(&[Key::ArrowLeft, Key::ArrowUp].repeat(64));
        self.keys(&[Key::ArrowRight].repeat(cell.x as usize));
        self.keys(&[Key::ArrowDown].repeat(cell.y as usize));
    }

    /// Where a cell is on the screen.
    pub fn pixel(&self, x: i16, y: i16) -> Point {
        let centre = self.0.game().camera().centre(BoardPoint::new(x, y));
        Point::new(centre.x, centre.y)
    }

    pub fn drag(&mut self, path: &[Point]) {
        self.0.input(Input::PointerPress(Button::Left, path[0]));
        path.iter()
            .for_each(|&at| self.0.input(Input::PointerMove(at)));
        self.0
            .input(Input::PointerRelease(Button::Left, path[path.len() - 1]));
    }

    pub fn picture(&mut self) -> Picture {
        let mut picture = Picture::new();
        self.0.draw(&mut picture.canvas());
        picture
    }

    fn favours(&self, cell: BoardPoint, side: Side) -> bool {
        self.board().favourite(self.board().node_at(cell).unwrap()) == Some(side)
    }

    /// Builds a level's own solution with the keyboard.
    pub fn build_solution(&mut self, number: u32) {
        let mut in_hand = Side::East;
        for edit in Level::numbered(number, 0).solution {
            match edit {
                Edit::Lay(pipe) => {
                    self.walk_to(pipe.trail()[0]);
                    self.keys(&[Key::Spacebar]);
                    for pair in pipe.trail().windows(2) {
                        self.keys(&[ARROWS[pair[0].side_towards(pair[1]).unwrap() as usize]]);
                    }
                    self.keys(&[Key::Spacebar]);
                }
                Edit::Place(Part::Convertor(operation), cell, facing) => {
                    self.walk_to(cell);
                    self.keys(&[CONVERTOR_KEYS[operation as usize]]);
                    while in_hand != facing {
                        self.keys(&[Key::R]);
                        in_hand = in_hand.turned(1);
                    }
                    self.keys(&[Key::Return]);
                }
                Edit::Favour(cell, Some(side)) => {
                    self.walk_to(cell);
                    (0..4).find(|_| {
                        self.keys(&[Key::Spacebar; 2]);
                        self.favours(cell, side)
                    });
                }
                other => panic!("no keys for {other:?}"),
            }
        }
    }
}
