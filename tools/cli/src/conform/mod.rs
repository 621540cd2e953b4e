//! What any driver of a built-in role must do, judged from outside the machine.

/// Fails the check with a message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(pome_harness::Error::new(format!($($message)+)));
        }
    };
}

/// Fails the check unless `$what` is as expected.
macro_rules! require_equal {
    ($what:literal, $seen:expr, $expected:expr) => {{
        let (seen, expected) = (&$seen, &$expected);
        require!(
            seen == expected,
            "{} should be {expected:?}, and is {seen:?}",
            $what
        );
    }};
}

mod clock;
mod display;
pub mod drills;
mod keyboard;
mod serial;
pub mod sound;

use pome_harness::{Machine, Options, Result};
use pome_mkimage::System;

use drills::{status, strike, swap};

/// One part of a role's suite. It has a machine to itself.
pub struct Check {
    /// What the driver does, in words that follow its name.
    pub name: &'static str,
    configure: fn(Options) -> Options,
    steps: fn(&mut Machine, &Subject) -> Result,
}

impl Check {
    const fn new(name: &'static str, steps: fn(&mut Machine, &Subject) -> Result) -> Self {
        Self::on(std::convert::identity, name, steps)
    }

    const fn on(
        configure: fn(Options) -> Options,
        name: &'static str,
        steps: fn(&mut Machine, &Subject) -> Result,
    ) -> Self {
        Self {
            name,
            configure,
            steps,
        }
    }

    /// The machine must boot with the driver in its role, and have the drills. `init` must have no
    /// complaint.
    pub fn run(&self, subject: &Subject, machine: Options) -> Result {
        let mut pome = (self.configure)(machine.sb16()).boot()?;
        let has_started = status(&mut pome, &subject.role)?["driver"] == subject.driver;
        if has_started {
            (self.steps)(&mut pome, subject)?;
        }
        let mut from_init = pome.log().iter().filter(|line| line.task == "init");
        let complaint = from_init.find(|line| line.level != "INFO");
        let complaint = complaint.map_or("", |line| &line.text);
        require!(
            has_started,
            "it did not start: {complaint}\n`devices` in its table, or --device, attaches hardware"
        );
        require!(complaint.is_empty(), "{complaint}");
        Ok(())
    }
}

/// The role's scenarios would also pass on a fallback, so this sees that the driver itself starts.
static DISK_CHECKS: [Check; 1] = [Check::new("finds its disk", |_, _| Ok(()))];

pub fn checks_of(role: &str) -> impl Iterator<Item = &'static Check> {
    let checks: &[Check] = match role {
        "clock" => &clock::CHECKS,
        "disk" => &DISK_CHECKS,
        "display" => &display::CHECKS,
        "keyboard" => &keyboard::CHECKS,
        "serial" => &serial::CHECKS,
        "sound" => &sound::CHECKS,
        _ => &[],
    };
    checks.iter()
}

/// The driver on trial.
pub struct Subject {
    pub role: String,
    pub driver: String,
    /// Another of the role's, which needs no more hardware.
    other: Option<String>,
}

impl Subject {
    pub fn new(system: &System, role: &str, driver: &str) -> Self {
        let is_other = |other: &&str| *other != driver && system.devices_of(other).is_empty();
        Self {
            role: role.into(),
            driver: driver.into(),
            other: system.drivers(role).find(is_other).map(Into::into),
        }
    }

    /// Checks that `holds` after a kill, after a hang, after handing over to the other driver, and
    /// after taking over again.
    fn survives(&self, pome: &mut Machine, holds: impl Fn(&mut Machine) -> Result) -> Result {
        for how in ["kill", "hang"] {
            strike(pome, how, &self.role)?;
            holds(pome)?;
        }
        for driver in self.other.iter().chain([&self.driver]) {
            swap(pome, &self.role, driver)?;
            holds(pome)?;
        }
        Ok(())
    }
}
