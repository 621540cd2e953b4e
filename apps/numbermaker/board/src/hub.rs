//! The factory mode: a hub in the middle of a large map, which gives orders,
//! stores deliveries and sells upgrades.

mod map;
mod orders;
mod upgrades;

use alloc::collections::{BTreeMap, VecDeque};

use numbermaker_core::{Number, Operation, Rate, Speeds};
use serde::{Deserialize, Serialize};

pub use map::{AREA, map};
pub use orders::{Goal, Order, Quota};
pub use upgrades::{Price, Upgrade};

use crate::Board;
use crate::board::Supply;

/// The hub's clock counts so many a second, which every speed of pipe divides.
const CLOCK_HZ: u64 = 120;
/// A rate is measured over this many seconds.
pub const RATE_SECONDS: u32 = 30;

/// What a player has earned. It is all of a hub that is saved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Earnings {
    pub orders_done: u32,
    /// Towards each goal of the order in hand.
    pub delivered: [u32; Order::MOST_GOALS],
    /// How often each has been bought, by [`Upgrade::index`].
    pub upgrades: [u8; Upgrade::ALL.len()],
    /// How many of each number there are to pay with.
    pub store: BTreeMap<Number, u32>,
}

#[derive(Clone, Debug)]
pub struct Hub {
    earnings: Earnings,
    order: Order,
    now: u64,
    /// When each goal's numbers came, within the last `RATE_SECONDS`.
    arrivals: [VecDeque<u64>; Order::MOST_GOALS],
}

impl Hub {
    pub fn new(earnings: Earnings) -> Self {
        Self {
            order: Order::after(earnings.orders_done),
            earnings,
            now: 0,
            arrivals: Default::default(),
        }
    }

    pub fn earnings(&self) -> &Earnings {
        &self.earnings
    }

    pub fn order(&self) -> &Order {
        &self.order
    }

    /// Each goal of the order, and how far it has come: a count, or a rate a minute.
    pub fn progress(&self) -> impl Iterator<Item = (Goal, u32)> {
        self.order
            .goals
            .iter()
            .enumerate()
            .map(|(n, &goal)| match goal.quota {
                Quota::Count(_) => (goal, self.earnings.delivered[n]),
                Quota::PerMinute(_) => (goal, self.arrivals[n].len() as u32 * 60 / RATE_SECONDS),
            })
    }

    /// Takes in what the board's last step brought. Returns the order, if that completed it.
    pub fn receive(&mut self, board: &Board) -> Option<Order> {
        self.now += CLOCK_HZ / u64::from(self.steps_per_second());
        let nodes = AREA.cells().filter_map(|cell| board.node_at(cell));
        let pipes = nodes.flat_map(|node| board.inputs(node));
        for number in pipes.filter_map(|pipe| board.factory().pipe(pipe).just_left()) {
            if let Some(n) = self
                .order
                .goals
                .iter()
                .position(|goal| goal.number == number)
            {
                self.earnings.delivered[n] = self.earnings.delivered[n].saturating_add(1);
                self.arrivals[n].push_back(self.now);
            }
            if Upgrade::is_currency(number) {
                let stored = self.earnings.store.entry(number).or_default();
                *stored = stored.saturating_add(1);
            }
        }
        let window = u64::from(RATE_SECONDS) * CLOCK_HZ;
        for times in &mut self.arrivals {
            while times
                .pop_front_if(|time| *time + window <= self.now)
                .is_some()
            {}
        }

        if self
            .progress()
            .any(|(goal, done)| done < goal.quota.amount())
        {
            return None;
        }
        let earnings = Earnings {
            orders_done: self.earnings.orders_done.saturating_add(1),
            delivered: Default::default(),
            ..self.earnings.clone()
        };
        Some(core::mem::replace(self, Self::new(earnings)).order)
    }

    /// Whether a number is of any use: for the order, or to pay with.
    pub fn wants(&self, number: Number) -> bool {
        Upgrade::is_currency(number) || self.order.goals.iter().any(|goal| goal.number == number)
    }

    pub fn has_unlocked(&self, operation: Operation) -> bool {
        self.earnings.orders_done >= Order::unlocking(operation)
    }

    /// A convertor's upgrade is on offer once the convertor is unlocked.
    pub fn offers(&self, upgrade: Upgrade) -> bool {
        match upgrade {
            Upgrade::Convertor(operation) => self.has_unlocked(operation),
            Upgrade::Pipes | Upgrade::Producers => true,
        }
    }

    /// How often an upgrade has been bought.
    pub fn tier(&self, upgrade: Upgrade) -> usize {
        usize::from(self.earnings.upgrades[upgrade.index()]).min(Upgrade::TIERS)
    }

    pub fn per_minute(&self, upgrade: Upgrade) -> u16 {
        upgrade.per_minute(self.tier(upgrade))
    }

    /// What the next tier costs, if there is one.
    pub fn price(&self, upgrade: Upgrade) -> Option<Price> {
        upgrade.prices().get(self.tier(upgrade)).copied()
    }

    pub fn stored(&self, number: Number) -> u32 {
        self.earnings.store.get(&number).copied().unwrap_or(0)
    }

    pub fn can_buy(&self, upgrade: Upgrade) -> bool {
        let is_affordable = |price: Price| self.stored(price.number) >= price.count;
        self.price(upgrade).is_some_and(is_affordable) && self.offers(upgrade)
    }

    /// Returns whether it could be bought.
    pub fn buy(&mut self, upgrade: Upgrade) -> bool {
        let Some(price) = self.price(upgrade).filter(|_| self.can_buy(upgrade)) else {
            return false;
        };
        self.earnings
            .store
            .insert(price.number, self.stored(price.number) - price.count);
        self.earnings.upgrades[upgrade.index()] += 1;
        true
    }

    /// A pipe takes a number in every second step.
    pub fn steps_per_second(&self) -> u32 {
        u32::from(self.per_minute(Upgrade::Pipes)) * 2 / 60
    }

    /// Gives a board the parts and speeds that have been earned.
    pub fn equip(&self, board: &mut Board) {
        let rate = |upgrade| Rate {
            jobs: self.per_minute(upgrade),
            steps: self.steps_per_second() as u16 * 60,
        };
        board.supply =
            Supply::Unlocked(Operation::ALL.map(|operation| self.has_unlocked(operation)));
        board.factory.speeds = Speeds {
            producer: rate(Upgrade::Producers),
            convertors: Operation::ALL.map(|operation| rate(Upgrade::Convertor(operation))),
        };
    }
}
