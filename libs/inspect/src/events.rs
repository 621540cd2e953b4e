//! The trace's events as text.

use alloc::format;
use alloc::string::String;

use pome_abi::trace::{Event, Kind, TaskRecord};
use pome_abi::{StartReason, TaskId};

use crate::RoleNames;

/// A task's name. One that has been forgotten is `?`.
pub fn task_name(task: TaskId, record: Option<&TaskRecord>) -> &str {
    let unnamed = if task == TaskId::NONE { "nobody" } else { "?" };
    record.map_or(unnamed, |record| record.name.as_str())
}

fn exception_name(vector: u16) -> String {
    match vector {
        0 => "divide error".into(),
        1 => "debug trap".into(),
        6 => "invalid opcode".into(),
        13 => "general protection".into(),
        14 => "page fault".into(),
        _ => format!("exception {vector}"),
    }
}

/// Such as `snake -> display.present`. A switch between tasks has no text.
pub fn describe(
    event: &Event,
    names: &RoleNames,
    mut find: impl FnMut(TaskId) -> Option<TaskRecord>,
) -> Option<String> {
    let kind = event.kind().filter(|&kind| kind != Kind::Switch)?;
    let (task_record, peer_record) = (find(event.task), find(event.peer));
    let task = task_name(event.task, task_record.as_ref());
    let peer = task_name(event.peer, peer_record.as_ref());
    let (role, value) = (names.role(event.endpoint), event.value);
    let operation = || names.operation(event.endpoint, value);
    let pid = || peer_record.map_or(String::new(), |record| format!(" (pid {})", record.pid));
    Some(match kind {
        Kind::Switch => return None,
        Kind::On => "trace on".into(),
        Kind::Off => "trace off".into(),
        Kind::Call => format!("{task} -> {}", operation()),
        Kind::Accept => format!("{task} takes up {} from {peer}", operation()),
        Kind::Reply => match (event.status, names.error(event.endpoint, event.status)) {
            (0, _) => format!("{peer} <- {}", operation()),
            (_, Some(error)) => format!("{peer} <- {} failed: {error}", operation()),
            (label, None) => format!("{peer} <- {} with label {label}", operation()),
        },
        Kind::Signal => format!("{task} signals {role}"),
        Kind::Wake => format!("{task} wakes {peer}"),
        Kind::Irq => format!("irq {value} -> {peer}"),
        Kind::Alarm => format!("alarm -> {peer}"),
        Kind::Fault => format!("{task} faults: {}", exception_name(value)),
        Kind::Destroy => format!("{task} ends {peer}{}", pid()),
        Kind::Start => {
            let verb = match StartReason::from_number(value.into()) {
                Some(StartReason::Park) => "parks",
                Some(StartReason::Hang) => "hangs",
                _ if peer_record.is_some_and(|record| record.is_restart != 0) => "restarts",
                _ => "starts",
            };
            format!("{task} {verb} {peer}{}", pid())
        }
    })
}
