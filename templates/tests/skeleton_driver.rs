//! One driver, in the place of its role's default. `POME_DEVICE` attaches its hardware.
//!
//! The role's conformance suite runs for it too. This is the place for what only it does.

use pome_tests::{Result, machine};

use crate::drills::{equipped, status, strike, swap};

const ROLE: &str = "sound";
const DRIVER: &str = "pcspk";

#[test]
fn takes_over_its_role_and_returns_after_a_kill() -> Result {
    let mut pome = equipped(machine()).boot()?;
    swap(&mut pome, ROLE, DRIVER)?;
    strike(&mut pome, "kill", ROLE)?;
    assert_eq!(&status(&mut pome, ROLE)?["driver"], DRIVER);
    Ok(())
}
