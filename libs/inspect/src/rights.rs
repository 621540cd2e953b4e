//! Says what a task may touch, from the same record that the loader grants by.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt::Display;

use pome_abi::hardware::{Hardware, Kind};
use pome_abi::image::{Program, ProgramFlags};
use pome_abi::layout::PAGE_SIZE;
use pome_abi::pci::PciId;
use pome_abi::{Endpoint, Role};
use pome_protocols::system::{self, CLIENT, Pid};
use pome_rt::TaskPage;

use crate::RoleNames;

/// The program of the newest task with this name or number, and that task; or else the program of
/// this name.
pub fn program(name: impl Display) -> Option<(Program, Option<Pid>)> {
    TaskPage::own().write_text(name);
    let pid = CLIENT.grants().ok()?;
    Some((
        TaskPage::own().read_record(),
        (pid != Pid(0)).then_some(pid),
    ))
}

fn row(label: &str, items: impl IntoIterator<Item: Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    let text = items.join(", ");
    format!("{label:9}{}", if text.is_empty() { "none" } else { &text })
}

fn hardware(program: &Program, kind: Kind) -> impl Iterator<Item = String> {
    let granted = Hardware::of(program).filter(move |hardware| hardware.kind == kind);
    granted.map(
        move |hardware| match (hardware.first(), *hardware.range.end()) {
            (line, _) if kind == Kind::Irq => line.to_string(),
            (id, _) if kind == Kind::Pci => PciId(id).to_string(),
            (first, last) if first == last => format!("{first:#x}"),
            (first, last) => format!("{first:#x}-{last:#x}"),
        },
    )
}

/// What `rights NAME` prints.
pub fn describe(name: &str) -> Option<String> {
    let ((program, pid), names) = (program(name)?, RoleNames::of_this_system());
    let name_of = |role: Endpoint| names.role(role.index() as u8);
    let terminal = pid.and_then(|pid| Some(CLIENT.activity(pid).ok()?.terminal));
    let is_init = program.serves() == Some(Endpoint::SUPERVISOR);
    let may_call = |&role: &Endpoint| {
        program
            .built_in_calls()
            .any(|called| Role::at(role) == Some(called))
            || program.call_to(role).is_some()
            || terminal == Some(role)
    };
    let calls = Endpoint::all().filter(|role| !is_init && may_call(role));
    let has_focus = system::tasks().any(|task| Some(task.pid) == pid && task.has_focus != 0);
    let manages = program.flags().contains(ProgramFlags::MANAGES);
    let powers = [
        is_init.then_some("grants anything to any task"),
        manages.then_some("ends tasks, swaps drivers, traces, powers off"),
        has_focus.then_some("has the screen, keys and sound"),
    ];
    // The shell's record names one of its two roles.
    let served = system::roles()
        .find(|role| Some(role.pid) == pid)
        .map(|role| role.role);
    let state = pid.map_or("not running".into(), |pid| format!("pid {pid}"));
    let dma = Some(program.dma_pages * PAGE_SIZE / 1024).filter(|&kib| kib > 0);
    let pci = hardware(&program, Kind::Pci).chain(dma.map(|kib| format!("{kib} KiB for DMA")));
    let mut rows = vec![
        format!("{} ({state})", program.name),
        row("serves", served.or(program.serves()).map(name_of)),
        row("calls", calls.map(name_of)),
        row("ports", hardware(&program, Kind::Port)),
        row("irqs", hardware(&program, Kind::Irq)),
        row("memory", hardware(&program, Kind::Memory)),
        row("powers", powers.into_iter().flatten()),
    ];
    if program.pci().next().is_some() {
        rows.insert(rows.len() - 1, row("pci", pci));
    }
    Some(rows.join("\n"))
}
