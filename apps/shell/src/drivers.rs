//! The commands that list, kill, hang and replace drivers.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::time::Duration;

use pome::println;
use pome_inspect::{driven_role, faults};
use pome_protocols::Error;
use pome_protocols::system::{self, CLIENT, Explained, InjectedFault, Pid, RoleInfo};

use crate::builtins::{Outcome, explain};
use crate::files;

/// How long `kill` and `hang` wait to tell of a driver's return.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn list(_: &[&str]) -> Outcome {
    for RoleInfo {
        name,
        driver,
        pid,
        restarts,
        recovery_microseconds,
        ..
    } in system::driven_roles()
    {
        println!(
            "{name} {driver} pid={pid} restarts={restarts} recovery_us={recovery_microseconds}"
        );
    }
    Ok(())
}

/// The role that has this name, or whose driver has this name or number.
fn role_named(name: &str) -> Option<RoleInfo> {
    system::driven_roles().find(|role| {
        role.name.as_str() == name || role.driver.as_str() == name || role.pid.to_string() == name
    })
}

pub fn kill(arguments: &[&str]) -> Outcome {
    let (name, before) = (arguments[0], role_named(arguments[0]));
    system::kill(name).map_err(explain)?;
    match before.map(|before| (before, system::settled_within(before.role, PATIENCE))) {
        Some((before, Ok(after))) if after.pid != before.pid => {
            println!("{}", faults::report(&before, &after));
        }
        Some((before, Err(_))) => println!("{} killed, and not back yet", before.driver),
        _ if name.parse::<u32>().is_ok() => println!("task {name} killed"),
        _ => println!("{name} killed"),
    }
    Ok(())
}

pub fn hang(arguments: &[&str]) -> Outcome {
    let name = arguments[0];
    let before = role_named(name).ok_or_else(|| format!("no running driver is called '{name}'"))?;
    CLIENT
        .strike(before.role.index() as u8, InjectedFault::Hang as u8, 0)
        .map_err(explain)?;
    match system::settled_within(before.role, PATIENCE) {
        Ok(after) => println!("{}", faults::report(&before, &after)),
        Err(_) => println!("{} hangs, and is not back yet", before.driver),
    }
    Ok(())
}

pub fn swap(arguments: &[&str]) -> Outcome {
    let role = driven_role(arguments[0])?;
    let drivers = Vec::from_iter(faults::drivers_of(role).iter().map(ToString::to_string));
    if !drivers.iter().any(|driver| driver == arguments[1]) {
        let (role, name, drivers) = (arguments[0], arguments[1], drivers.join(", "));
        return Err(format!(
            "'{name}' is no {role} driver; there are: {drivers}"
        ));
    }
    let look = || CLIENT.role(role.index() as u8).map_err(explain);
    let before = look()?;
    system::swap(role, arguments[1]).map_err(explain_wait)?;
    println!("{}", faults::report(&before, &look()?));
    Ok(())
}

pub fn reset(arguments: &[&str]) -> Outcome {
    let role = driven_role(arguments[0])?;
    if arguments[0] == pome_abi::storage::FILES {
        // Its state holds changes that it has acknowledged, and not yet written.
        files::shut_down();
    }
    CLIENT.reset(role.index() as u8).map_err(explain)?;
    match system::settled(role).map_err(explain_wait)?.pid {
        Pid(0) => Err(format!("no {} driver would start; see `log`", arguments[0])),
        _ => Ok(()),
    }
}

fn explain_wait(error: impl Into<Explained>) -> String {
    match error.into() {
        Explained(Error::Busy) => {
            "the driver is not ready yet; `top` shows what has the CPU".into()
        }
        error => explain(error),
    }
}
