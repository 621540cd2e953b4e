//! What the hub asks for, and what it gives in return.

use alloc::{vec, vec::Vec};

use numbermaker_core::Number;
use numbermaker_core::Operation::{self, Add, Divide, Multiply, Power, Subtract};
use rand::Rng;
use rand_pcg::Pcg32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quota {
    Count(u32),
    /// To be reached while the order's other goals are met too.
    PerMinute(u32),
}

impl Quota {
    pub fn amount(self) -> u32 {
        let (Self::Count(amount) | Self::PerMinute(amount)) = self;
        amount
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    pub number: Number,
    pub quota: Quota,
}

const fn count(number: Number, count: u32) -> Goal {
    Goal {
        number,
        quota: Quota::Count(count),
    }
}

const fn rate(number: Number, per_minute: u32) -> Goal {
    Goal {
        number,
        quota: Quota::PerMinute(per_minute),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    /// Counted from 1.
    pub number: u32,
    pub goals: Vec<Goal>,
    pub unlocks: Option<Operation>,
    /// One or two lines of advice.
    pub hint: &'static str,
}

#[rustfmt::skip]
const WRITTEN: [(&[Goal], Option<Operation>, &str); 24] = [
    (&[count(1, 10)], None, "Drag a pipe from the 1 to any arrow of the hub.\nAll that you build here stays, from order to order."),
    (&[count(2, 15), count(3, 15)], Some(Add), "Bring in 2 and 3, and leave the 1 running:\nthe hub stores deliveries, to pay for upgrades."),
    (&[count(5, 15)], None, "Press 2 to place an adder, and feed it 2 and 3.\nA producer has four ports. H shows the upgrades."),
    (&[count(10, 20)], Some(Multiply), "Nothing on the map produces 10. The wheel,\nor + and -, zooms out to show what does lie there."),
    (&[rate(10, 50)], None, "A goal of rate. An adder starts at 30 a minute,\nso build a second line, or buy upgrades."),
    (&[count(24, 30)], None, "Short of ports? End a pipe on another to join it,\nor drag from the side of one to branch off."),
    (&[count(36, 30), count(15, 30)], Some(Subtract), "Click a convertor to move it or turn it.\nIts pipes follow."),
    (&[count(23, 40)], None, "Overshoot, and take a little away.\nT swaps a subtractor's a and b."),
    (&[rate(24, 80), rate(10, 50)], None, "Both rates at once. E selects an area,\nC copies it, and V pastes it."),
    (&[count(79, 50)], None, "Larger numbers lie further out.\nHome brings you back to the hub."),
    (&[count(143, 60), count(-7, 40)], Some(Divide), "Numbers can be negative."),
    (&[rate(36, 110)], None, "The slowest machine sets the pace of a line.\nNumbers back up in front of it."),
    (&[count(720, 60), count(103, 60)], None, "A divider has two answers: 720 ÷ 7 is 102,\nand 6 comes out of the back."),
    (&[rate(79, 80), rate(143, 80)], None, "A pipe may carry a mix of numbers to the hub."),
    (&[count(997, 80)], Some(Power), "A prime: no product will do by itself."),
    (&[count(1024, 80), count(2187, 80)], None, "Two powers. Mind which is a and which is b."),
    (&[rate(720, 140)], None, "Wide lines need wide supplies.\nEach port of a producer gives its full rate."),
    (&[count(4095, 100), count(-343, 100)], None, "Both are a step away from a power."),
    (&[rate(1024, 170), rate(997, 80)], None, "Old lines that pay for nothing can go.\nSelect them with E, and press X."),
    (&[count(65_537, 120)], None, "One more than 2 ^ 2 ^ 2 ^ 2."),
    (&[rate(2187, 140), rate(4095, 140)], None, "The hub has twelve ports. Join pipes to save them."),
    (&[count(1_000_000, 150), count(86_400, 150)], None, "A million, and the seconds in a day."),
    (&[rate(65_537, 200), rate(720, 200)], None, "By now, upgrades are cheaper than more lines."),
    (&[rate(999_983, 240)], None, "The largest prime below a million."),
];

impl Order {
    pub const MOST_GOALS: usize = 2;
    /// Orders up to this one are written out. Later ones are generated, without end.
    pub const LAST_WRITTEN: u32 = WRITTEN.len() as u32;

    /// The one that follows when so many are done. It is the same on every map.
    pub fn after(done: u32) -> Self {
        let number = done.saturating_add(1);
        if let Some(&(goals, unlocks, hint)) = WRITTEN.get(done as usize) {
            return Self {
                number,
                goals: goals.to_vec(),
                unlocks,
                hint,
            };
        }
        let nth = done - Self::LAST_WRITTEN;
        let mut rng = Pcg32::new(done.into(), 0);
        let mut with_digits = |digits: u32| {
            let least = 10u32.pow(digits - 1);
            (least + rng.next_u32() % (9 * least)) as Number
        };
        let goals = vec![
            count(
                with_digits((4 + nth / 4).min(9)),
                nth.saturating_mul(10).saturating_add(150),
            ),
            rate(with_digits(3), 150 + 10 * nth.min(45)),
        ];
        Self {
            number,
            goals,
            unlocks: None,
            hint: "The orders go on, and grow.",
        }
    }

    /// The number of the order that unlocks a convertor.
    pub fn unlocking(operation: Operation) -> u32 {
        let place = WRITTEN.iter().position(|order| order.1 == Some(operation));
        place.expect("an order unlocks each convertor") as u32 + 1
    }
}
