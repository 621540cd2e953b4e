//! All that `init` knows of particular devices: the focus, the overlay, the log's pages, the PCI bus
//! and the power switch.

pub mod focus;
pub mod log;
pub mod overlay;
pub mod pci;
pub mod power;

use alloc::format;
use alloc::string::String;

use pome_abi::Role;
use pome_abi::image::RoleKind;

use crate::loader::Executable;
use crate::memory;
use crate::supervise::Supervised;

/// The name and arguments of a role's server, with zero bytes between them. Only a shell has
/// arguments: its terminal, and a command to run. That comes from the kernel's command line, and
/// goes only to the first shell on COM1.
pub fn command_of(server: &Executable, role: &Supervised) -> String {
    let terminal = Role::at(role.entry.terminal).filter(|_| role.entry.kind() == RoleKind::Shell);
    let Some(terminal) = terminal else {
        return server.name().into();
    };
    let is_first = terminal == Role::Serial && role.health.restarts == 0;
    let line = memory::command_line().filter(|_| is_first);
    let line = line.and_then(|(_, line)| str::from_utf8(line).ok());
    format!(
        "{}\0{terminal}\0{}",
        server.name(),
        line.unwrap_or_default()
    )
}
