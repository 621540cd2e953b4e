//! The order of the pieces: all seven shapes shuffled, again and again.

use alloc::collections::VecDeque;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg32;

use crate::piece::Shape;

/// How many coming pieces the player sees.
pub const PREVIEWS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bag {
    seed: u64,
    draws: u32,
    random: Pcg32,
    coming: VecDeque<Shape>,
}

impl Bag {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            draws: 0,
            random: Pcg32::seed_from_u64(seed),
            coming: VecDeque::new(),
        }
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// With the seed, this says all that is to come.
    pub fn draws(&self) -> u32 {
        self.draws
    }

    pub fn draw(&mut self) -> Shape {
        self.draws += 1;
        if self.coming.len() <= PREVIEWS {
            let mut shapes = Shape::ALL;
            shapes.shuffle(&mut self.random);
            self.coming.extend(shapes);
        }
        self.coming.pop_front().expect("the bag was just refilled")
    }

    pub fn previews(&self) -> impl Iterator<Item = Shape> {
        self.coming.iter().copied().take(PREVIEWS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_is_about_as_likely_to_come_first() {
        let mut firsts = [0; 7];
        (0..7000).for_each(|seed| firsts[Bag::new(seed).draw() as usize] += 1);
        assert!(
            firsts.iter().all(|count| (880..1120).contains(count)),
            "{firsts:?}"
        );
    }

    #[test]
    fn the_previews_come_true() {
        let mut bag = Bag::new(1);
        for _ in 0..30 {
            bag.draw();
            let mut future = bag.clone();
            assert!(bag.previews().eq((0..PREVIEWS).map(|_| future.draw())));
        }
    }
}
