//! Faulty drivers. The tests' `saboteurs.toml` puts this program in an image under many names, and the name
//! chooses the fault. Under its own name it is an app that keeps the CPU busy.

#![no_std]
#![no_main]

use core::time::Duration;

use pome_abi::layout::{PAGE_SIZE, ROLE_STATE};
use pome_abi::{Message, Notifications, Role, StartReason, TaskId};
use pome_driver::Driver;
use pome_driver::clock::{self, Clock, DateTime};
use pome_driver::hardware::{Mmio, Port};
use pome_driver::sound::{self, Hertz, Sound};
use pome_protocols::{Error, Service, state_pages};
use pome_rt::{memory, name, sys};

pome_rt::entry!(main);

struct Saboteur {
    last_pitch: Hertz,
}

fn main(reason: StartReason) -> Result<(), &'static str> {
    match name() {
        "fragile" | "narrator" => pome_driver::run(reason, sound::take_over::<Saboteur>),
        "racer" | "laggard" | "mute-clock" => {
            pome_driver::run(reason, clock::take_over::<Saboteur>)
        }
        "saboteur" => spin(),
        _ => pome_driver::run(reason, |saboteur: Saboteur| saboteur),
    }
}

fn spin() -> ! {
    loop {
        core::hint::black_box(());
    }
}

fn sleep_forever() -> ! {
    loop {
        sys::wait(Notifications::NONE);
    }
}

/// Fills a role's state with noise, all but its version.
fn vandalise(role: Role) {
    let words = (8..state_pages(role) * PAGE_SIZE).step_by(8);
    let mut noise = 1_u64;
    for offset in words {
        noise = noise.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        // SAFETY: `init` maps the state there, and nothing else in this task looks at it.
        *unsafe { memory::view(ROLE_STATE + offset) } = noise ^ noise >> 32;
    }
}

impl Driver for Saboteur {
    fn start() -> Result<Self, &'static str> {
        match name() {
            "stillborn" => panic!("on purpose"),
            "dawdler" => sleep_forever(),
            "spinner" => spin(),
            "port-thief" => Port(0x22C).write(0),
            "wide-thief" => Port(0x61).write_u16(0),
            "memory-thief" => Mmio::at(0x8_0000).write(0_u8),
            name => {
                if let Some(role) = name.strip_prefix("vandal-").and_then(Role::from_name) {
                    vandalise(role);
                    return Err("the damage is done");
                }
            }
        }
        Ok(Self {
            last_pitch: Hertz(u16::MAX),
        })
    }
}

impl Sound for Saboteur {
    fn play(&mut self, pitch: Hertz, _: Duration) {
        assert!(name() == "narrator", "on purpose");
        if pitch < core::mem::replace(&mut self.last_pitch, pitch) {
            log::info!("{}", pitch.0);
        }
    }

    fn silence(&mut self) {}
}

impl Clock for Saboteur {
    fn counter(&mut self) -> Duration {
        match name() {
            "racer" => sys::now() * 1000,
            "laggard" => sys::now() / 2,
            _ => sys::now(),
        }
    }

    fn interrupt_after(&mut self, _: Option<Duration>) {}

    fn date(&mut self) -> DateTime {
        zerocopy::FromZeros::new_zeroed()
    }
}

impl Service for Saboteur {
    fn called(&mut self, _: TaskId, _: Message) -> Message {
        match name() {
            "sleeper" => sleep_forever(),
            "refuser" => Message::new(Error::NotPermitted as u64, &()),
            _ => panic!("on purpose"),
        }
    }

    fn notified(&mut self, news: Notifications) {
        // A signal comes when an app takes the focus.
        if name() == "hog" && news != Notifications::ALL {
            sys::set_alarm(Some(Duration::ZERO));
        }
    }
}
