//! How fast machines may work.

use crate::Operation;

/// At most `jobs` pieces of work in every `steps` steps, evenly spread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub jobs: u16,
    pub steps: u16,
}

impl Default for Rate {
    /// A job in every step, which is more than a pipe can carry.
    fn default() -> Self {
        Self { jobs: 1, steps: 1 }
    }
}

/// The rate of each kind of machine that has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Speeds {
    pub producer: Rate,
    /// By [`Operation`].
    pub convertors: [Rate; Operation::ALL.len()],
}

/// Holds a machine to its [`Rate`]. A job adds to the count, and each step takes from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cooldown(i32);

impl Cooldown {
    /// Lets one step pass. Returns whether the machine may work in it.
    pub fn step(&mut self, rate: Rate) -> bool {
        if self.0 > 0 {
            self.0 -= i32::from(rate.jobs);
        }
        self.0 <= 0
    }

    pub fn start(&mut self, rate: Rate) {
        self.0 += i32::from(rate.steps);
    }
}
