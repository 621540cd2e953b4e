//! Starts the program on the host, and plays it.

use std::time::Duration;

use gamekit::{Flags, Key, Saves, Session};
use tetris::{Setup, Tetris};
use tetris_rules::{Button, CLEAR_TIME, COLUMNS, Game};

pub fn launch_with(line: &'static str, mut saves: Saves) -> Session<Tetris> {
    let mut flags = Flags::new("tetris", "", line.split_whitespace());
    let setup = Setup::from_flags(&mut flags);
    let tetris = Tetris::new(flags.finish(0).unwrap(), setup, &mut saves);
    Session::with_saves(tetris, saves)
}

pub fn game(session: &Session<Tetris>) -> &Game {
    session.game().game().expect("a game is on")
}

/// Taps a key for each character: `.` is Enter, `^` Escape and `!` Space.
pub fn type_in(session: &mut Session<Tetris>, keys: &str) {
    use Key::*;
    for mark in keys.chars() {
        let index = "wasd.^!qrjx<>".find(mark).unwrap();
        session.tap(
            [
                W, A, S, D, Return, Escape, Spacebar, Q, R, J, X, ArrowLeft, ArrowRight,
            ][index],
        );
    }
}

/// The keys that put the piece where the stack stays lowest and smoothest, with fewest holes.
pub fn best_keys(game: &Game) -> String {
    let shifts = (0..=5).flat_map(|steps| ["<".repeat(steps), ">".repeat(steps)]);
    let plans = shifts.flat_map(|shift| (0..4).map(move |turns| "x".repeat(turns) + &shift + "!"));
    let cost = |plan: &String| {
        let mut trial = game.clone();
        for mark in plan.chars() {
            let index = "x<>!".find(mark).unwrap();
            let button = [
                Button::Clockwise,
                Button::Left,
                Button::Right,
                Button::HardDrop,
            ][index];
            trial.press(button);
            trial.release(button);
        }
        trial.advance(CLEAR_TIME);
        let mut heights = [0; COLUMNS as usize];
        for (cell, _) in trial.well().blocks() {
            heights[cell.column as usize] = i32::from(cell.row) + 1;
        }
        let total: i32 = heights.iter().sum();
        let holes = total - trial.well().blocks().count() as i32;
        let steps: i32 = heights
            .windows(2)
            .map(|pair| (pair[0] - pair[1]).abs())
            .sum();
        total + 6 * holes + steps
    };
    plans.min_by_key(cost).unwrap()
}

/// Places up to so many pieces, at two a second, or at high speed as soon as they come.
pub fn play_well(session: &mut Session<Tetris>, pieces: u32) {
    for _ in 0..pieces {
        if !game(session).is_over() {
            type_in(session, &best_keys(game(session)));
            let is_fast = game(session).level().number() > 8;
            let clear = game(session).clearing().map(|_| CLEAR_TIME);
            session.pass(if is_fast {
                clear.unwrap_or_default()
            } else {
                Duration::from_millis(500)
            });
        }
    }
}
