//! Games that were left unfinished, so that starting another destroys none.

use alloc::vec::Vec;
use core::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::{Menu, Ramp};

/// As many as a menu has room for.
const CAPACITY: usize = 8;

/// A game that can be taken up again. It prints as its row in a menu.
pub trait Unfinished: Clone + Display {
    /// How much play has gone into it, in any unit.
    fn effort(&self) -> u64;
}

/// Up to eight unfinished games, latest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shelf<T>(Vec<T>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Unfinished> Shelf<T> {
    /// Latest first.
    pub fn games(&self) -> &[T] {
        &self.0
    }

    /// On a full shelf, it takes the place of the game with the least effort.
    pub fn put(&mut self, game: T) {
        if self.0.len() >= CAPACITY {
            let least = (0..self.0.len())
                .rev()
                .min_by_key(|&index| self.0[index].effort());
            self.0.remove(least.unwrap_or(0));
        }
        self.0.insert(0, game);
    }

    /// Removes one of the [games](Self::games).
    pub fn take(&mut self, index: usize) -> T {
        self.0.remove(index)
    }

    /// A copy that also has the game under way, if any, to be saved.
    pub fn with(&self, game: Option<T>) -> Self {
        let mut shelf = self.clone();
        game.into_iter().for_each(|game| shelf.put(game));
        shelf
    }

    /// A menu with a choice for each game. `id` is given its index.
    pub fn menu<Id: Copy + PartialEq>(&self, accent: Ramp, id: fn(usize) -> Id) -> Menu<Id> {
        let menu = Menu::new(accent).heading("CONTINUE");
        let games = self.0.iter().enumerate();
        games.fold(menu, |menu, (index, game)| menu.choice(id(index), game))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Unfinished for u64 {
        fn effort(&self) -> u64 {
            *self
        }
    }

    #[test]
    fn many_short_games_never_push_out_a_long_one_and_the_latest_is_always_kept() {
        let mut shelf = Shelf::default();
        for effort in [900].into_iter().chain((1..=20).rev()) {
            shelf.put(effort);
        }
        assert_eq!(shelf.games(), [1, 15, 16, 17, 18, 19, 20, 900]);
    }
}
