//! A clock for machines without an HPET: the kernel's counter to read, and the RTC's periodic
//! interrupt to wake. It interrupts only while an alarm is set, and less often the further off
//! that is.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::time::Duration;

use pome_driver::Driver;
use pome_driver::clock::{Clock, DateTime};
use timer::Rtc;

pome_driver::main!(clock, RtcTimer);

const A_32_KHZ_CRYSTAL: u8 = 0x20;
const B_PERIODIC_INTERRUPT: u8 = 0x40;
/// Rate `r` interrupts every 2^(r-16) seconds: from 2 to 2,048 times a second.
const RATES: core::ops::RangeInclusive<u8> = 5..=15;

struct RtcTimer {
    rate: Option<u8>,
}

fn set_rate(rate: Option<u8>) {
    let others = Rtc::RegisterB.read() & !B_PERIODIC_INTERRUPT;
    Rtc::RegisterA.write(A_32_KHZ_CRYSTAL | rate.unwrap_or(0));
    let enable = if rate.is_some() {
        B_PERIODIC_INTERRUPT
    } else {
        0
    };
    Rtc::RegisterB.write(others | enable);
}

impl Driver for RtcTimer {
    fn start() -> Result<Self, &'static str> {
        set_rate(None);
        Ok(Self { rate: None })
    }

    fn park() {
        set_rate(None);
    }
}

impl Clock for RtcTimer {
    fn counter(&mut self) -> Duration {
        pome_driver::kernel_time()
    }

    fn interrupt_after(&mut self, delay: Option<Duration>) {
        let period = |rate: u8| Duration::from_secs(1) / (1 << (16 - rate));
        let slowest_within = |delay| RATES.rev().find(|&rate| period(rate) <= delay);
        let rate = delay.map(|delay| slowest_within(delay).unwrap_or(*RATES.start()));
        if self.rate != rate {
            self.rate = rate;
            set_rate(rate);
        }
        // It interrupts again only after this is read.
        Rtc::RegisterC.read();
    }

    fn date(&mut self) -> DateTime {
        timer::date()
    }
}
