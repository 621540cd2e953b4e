//! What deliveries can buy.

use numbermaker_core::Number;
use numbermaker_core::Operation::{self, Add, Divide, Multiply, Power, Subtract};

/// Something that can be made faster, everywhere on the map at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upgrade {
    Pipes,
    Producers,
    Convertor(Operation),
}

/// So many of a number, out of the hub's store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price {
    pub number: Number,
    pub count: u32,
}

impl Upgrade {
    pub const ALL: [Self; 7] = [
        Self::Pipes,
        Self::Producers,
        Self::Convertor(Add),
        Self::Convertor(Subtract),
        Self::Convertor(Multiply),
        Self::Convertor(Divide),
        Self::Convertor(Power),
    ];
    /// How often each can be bought.
    pub const TIERS: usize = 5;

    /// Its place in [`ALL`](Self::ALL).
    pub fn index(self) -> usize {
        match self {
            Self::Pipes => 0,
            Self::Producers => 1,
            Self::Convertor(operation) => 2 + operation as usize,
        }
    }

    /// Numbers a minute, once it has been bought `tier` times.
    pub fn per_minute(self, tier: usize) -> u16 {
        let rates: [u16; Self::TIERS + 1] = match self {
            Self::Pipes => [120, 150, 180, 240, 300, 360],
            Self::Producers => [60, 80, 100, 120, 180, 240],
            Self::Convertor(_) => [30, 40, 60, 80, 120, 180],
        };
        rates[tier]
    }

    /// Most are numbers of earlier orders, so that old lines go on earning.
    pub fn prices(self) -> [Price; Self::TIERS] {
        let prices = match self {
            Self::Pipes => [(3, 100), (10, 250), (36, 500), (143, 900), (1024, 1500)],
            Self::Producers => [(2, 60), (5, 150), (24, 400), (79, 800), (720, 1500)],
            Self::Convertor(Add) => [(1, 50), (10, 80), (15, 250), (103, 500), (4095, 1000)],
            Self::Convertor(Subtract) => [(4, 150), (23, 120), (-7, 250), (997, 500), (-343, 1000)],
            Self::Convertor(Multiply) => {
                [(5, 60), (24, 100), (36, 300), (720, 500), (86_400, 1000)]
            }
            Self::Convertor(Divide) => [
                (7, 150),
                (79, 120),
                (103, 250),
                (2187, 500),
                (999_983, 1000),
            ],
            Self::Convertor(Power) => [
                (9, 150),
                (1024, 120),
                (2187, 250),
                (65_537, 500),
                (1_000_000, 1000),
            ],
        };
        prices.map(|(number, count)| Price { number, count })
    }

    /// Whether any price is in this number.
    pub fn is_currency(number: Number) -> bool {
        (Self::ALL.iter())
            .any(|upgrade| upgrade.prices().iter().any(|price| price.number == number))
    }
}
