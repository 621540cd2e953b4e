//! One driver, in the place of its role's default.
//!
//! The role's conformance suite runs for it too. This is the place for what only it does.

use pome_tests::{Result, machine_for};

use crate::drills::{status, strike, swap};
use crate::folders::passes_the_driver_scenario;

const ROLE: &str = "sound";
const DRIVER: &str = "pcspk";

#[test]
fn takes_over_its_role_and_returns_after_a_kill() -> Result {
    passes_the_driver_scenario(ROLE, DRIVER);
    let mut pome = machine_for(DRIVER).boot()?;
    swap(&mut pome, ROLE, DRIVER)?;
    strike(&mut pome, "kill", ROLE)?;
    assert_eq!(&status(&mut pome, ROLE)?["driver"], DRIVER);
    Ok(())
}
