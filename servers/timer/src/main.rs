//! The clock's driver for the high precision event timer (HPET).
//!
//! The HPET has a *main counter*, which goes up at a steady rate and gives the time. It interrupts
//! when that reaches the value in a *comparator*, which gives the alarms. The registers and their
//! bits have the names of Intel's specification.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::time::Duration;

use pome_driver::Driver;
use pome_driver::clock::{Clock, DateTime};
use pome_driver::hardware::Mmio;

pome_driver::main!(clock, Hpet);

/// Where every PC has its registers.
const BASE: u32 = 0xFED0_0000;

// QEMU 7.2 models only 32-bit accesses.
const fn register(offset: u32) -> Mmio<u32> {
    Mmio::at(BASE + offset)
}

const COUNTER_CLK_PERIOD: Mmio<u32> = register(0x004);
const CONFIGURATION: Mmio<u32> = register(0x010);
const MAIN_COUNTER_LOW: Mmio<u32> = register(0x0F0);
const MAIN_COUNTER_HIGH: Mmio<u32> = register(0x0F4);
const TIMER_0_CONFIGURATION: Mmio<u32> = register(0x100);
const TIMER_0_COMPARATOR: Mmio<u32> = register(0x108);

/// The main counter runs.
const ENABLE_CNF: u32 = 1 << 0;
/// Legacy routing: timer 0 interrupts on IRQ 0.
const LEG_RT_CNF: u32 = 1 << 1;
/// The timer interrupts.
const TN_INT_ENB_CNF: u32 = 1 << 2;
/// Its comparator looks at only the low 32 bits of the counter.
const TN_32MODE_CNF: u32 = 1 << 8;

const FEMTOSECONDS_PER_NANOSECOND: u64 = 1_000_000;
const LONGEST_PERIOD_FEMTOSECONDS: u64 = 100_000_000;
/// Well within one turn of the 32-bit comparator.
const LONGEST_DELAY: Duration = Duration::from_secs(10);

struct Hpet {
    /// In 32.32 fixed point, which spares a 128-bit division at each reading.
    nanoseconds_per_count: u64,
    femtoseconds_per_count: u64,
}

impl Driver for Hpet {
    fn start() -> Result<Self, &'static str> {
        let period = u64::from(COUNTER_CLK_PERIOD.read());
        if !(1..=LONGEST_PERIOD_FEMTOSECONDS).contains(&period) {
            return Err("this machine has no HPET");
        }
        TIMER_0_CONFIGURATION.write(TN_32MODE_CNF | TN_INT_ENB_CNF);
        CONFIGURATION.write(ENABLE_CNF | LEG_RT_CNF);
        let nanoseconds_per_count = (period << 32) / FEMTOSECONDS_PER_NANOSECOND;
        Ok(Self {
            nanoseconds_per_count,
            femtoseconds_per_count: period,
        })
    }

    fn park() {
        // Legacy routing takes IRQ 8 from the RTC.
        TIMER_0_CONFIGURATION.write(0);
        CONFIGURATION.write(0);
    }
}

impl Clock for Hpet {
    #[inline]
    fn counter(&mut self) -> Duration {
        // The low half may wrap between the two reads. If the high half has changed, read again.
        let count = loop {
            let (high, low) = (MAIN_COUNTER_HIGH.read(), MAIN_COUNTER_LOW.read());
            if high == MAIN_COUNTER_HIGH.read() {
                break u128::from(high) << 32 | u128::from(low);
            }
        };
        Duration::from_nanos(((count * u128::from(self.nanoseconds_per_count)) >> 32) as u64)
    }

    fn interrupt_after(&mut self, delay: Option<Duration>) {
        // With nothing to wait for, the comparator matches once a turn, which does no harm.
        if let Some(delay) = delay {
            let nanoseconds = delay.min(LONGEST_DELAY).as_nanos() as u64;
            let counts = nanoseconds * FEMTOSECONDS_PER_NANOSECOND / self.femtoseconds_per_count;
            TIMER_0_COMPARATOR.write(MAIN_COUNTER_LOW.read().wrapping_add(counts as u32 + 1));
        }
    }

    fn date(&mut self) -> DateTime {
        timer::date()
    }
}
