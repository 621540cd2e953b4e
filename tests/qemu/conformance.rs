//! Runs each role's suite for every driver in `system.toml`.
//!
//! `POME_DRIVER=NAME` or `=DIR` runs them for one driver, and `POME_DEVICE` attaches more hardware.

use pome_cli::conform::{Subject, checks_of};
use pome_tests::{Result, chosen_driver, drivers_of, machine_with_swaps, shipped_system};

use crate::drills::{self, ROLES};

fn suite(role: &str) -> Result {
    let (chosen, system) = (chosen_driver(), shipped_system());
    if let Some(name) = &chosen {
        let known = ROLES.map(drivers_of).concat();
        assert!(known.contains(name), "POME_DRIVER must be one of {known:?}");
    }
    for driver in drivers_of(role) {
        if chosen.as_ref().is_some_and(|chosen| *chosen != driver) {
            continue;
        }
        let machine = machine_with_swaps(&[&format!("{role}={driver}")]);
        let machine = drills::equipped(machine.devices(system.devices_of(&driver)));
        assert_ne!(checks_of(role).count(), 0);
        for check in checks_of(role) {
            println!("checking that {driver} {}", check.name);
            check.run(&Subject::new(&system, role, &driver), machine.clone())?;
        }
    }
    Ok(())
}

#[test]
fn clock() -> Result {
    suite("clock")
}

#[test]
fn display() -> Result {
    suite("display")
}

#[test]
fn keyboard() -> Result {
    suite("keyboard")
}

#[test]
fn serial() -> Result {
    suite("serial")
}

#[test]
fn sound() -> Result {
    suite("sound")
}
