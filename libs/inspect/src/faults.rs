//! Which drivers can be killed or swapped, and a report on what came of it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use pome_abi::image::Name;
use pome_abi::{Endpoint, Role};
use pome_protocols::system::{self, CLIENT, Departure, Pid, RoleInfo};

/// A death of the serial server can double a byte on the terminal, and one of the courier loses a push.
const SPARED: [Role; 2] = [Role::Serial, Role::Push];

/// The roles that `chaos` injects faults into, unless it is told which.
pub fn usual_targets() -> impl Iterator<Item = RoleInfo> {
    let is_spared = |role: &RoleInfo| SPARED.map(Role::endpoint).contains(&role.role);
    system::driven_roles().filter(move |role| role.pid != Pid(0) && !is_spared(role))
}

/// The programs that could fill a role.
pub fn drivers_of(role: Endpoint) -> Vec<Name> {
    let programs = (0..).map_while(|index| CLIENT.program(index).ok());
    programs
        .filter(|program| program.serves == role.index() as u8)
        .map(|program| program.name)
        .collect()
}

/// Such as `vga killed, back in 0.3 ms`, for a role that has settled with a new server or none.
pub fn report(before: &RoleInfo, after: &RoleInfo) -> String {
    let (old, new, role) = (before.driver, after.driver, after.name);
    let tenths = after.recovery_microseconds.div_ceil(100);
    let time = format!("{}.{} ms", tenths / 10, tenths % 10);
    let departure = CLIENT.activity(after.pid).map_or(0, |task| task.departure);
    let fate = match Departure::from_number(departure.into()) {
        _ if after.pid == Pid(0) => return format!("{old} is gone, and {role} has no driver"),
        Some(Departure::Swapped) => return format!("{old} swapped for {new} in {time}"),
        Some(Departure::RolledBack) => return format!("swap failed, {new} back in {time}"),
        Some(Departure::Reset) => return format!("{role} reset, {new} ready in {time}"),
        Some(Departure::Killed) => "killed",
        Some(Departure::Hung) => "hung",
        Some(Departure::Crashed) => "crashed",
        // The new server has gone too, and its record with it.
        None => "ended",
    };
    if old.as_str() == new.as_str() {
        format!("{old} {fate}, back in {time}")
    } else {
        format!("{old} {fate}, {new} took over in {time}")
    }
}
