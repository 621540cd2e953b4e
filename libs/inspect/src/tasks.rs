//! The table that `ps` and `top` print.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use pome_abi::{Notifications, Role, Slot, TaskReport, TaskState};
use pome_protocols::system::{self, Activity, TaskInfo};

use crate::{RoleNames, rights};

pub const HEADER: &str = "PID NAME           PRI PAGES CPU_MS  CPU%  IPC/S RESTARTS STATE";

/// A task at one moment.
pub struct Sample {
    pub info: TaskInfo,
    pub activity: Activity,
}

/// How busy a task has been. The busier is the greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Load {
    pub cpu_per_mille: u64,
    /// Calls made, and calls and notifications served.
    pub messages_per_second: u64,
}

/// Every task, by rising number.
pub fn sample() -> impl Iterator<Item = Sample> {
    system::tasks().filter_map(|info| {
        let activity = system::CLIENT.activity(info.pid).ok()?;
        Some(Sample { info, activity })
    })
}

impl Sample {
    /// Its age, CPU time and messages.
    fn totals(&self) -> [u128; 3] {
        [
            self.activity.age_nanoseconds.into(),
            u128::from(self.info.ticks) * TaskReport::TICK.as_nanos(),
            (self.info.calls + self.activity.receives).into(),
        ]
    }

    /// Since an earlier sample of the same task, or else since it started.
    pub fn load(&self, earlier: Option<&Self>) -> Load {
        let (now, then) = (self.totals(), earlier.map_or([0; 3], Self::totals));
        let [time, cpu, messages] = [0, 1, 2].map(|index| now[index] - then[index]);
        let time = time.max(1);
        Load {
            // A tick counts in full, even for a task that is younger than one.
            cpu_per_mille: (1000 * cpu / time).min(1000) as u64,
            messages_per_second: (messages * Duration::from_secs(1).as_nanos() / time) as u64,
        }
    }

    fn state(&self, names: &RoleNames) -> String {
        let (callee, awaited) = (self.activity.callee.index() as u8, self.activity.awaited);
        let operation = || names.operation(callee, awaited as u16);
        match TaskState::from_number(self.activity.state.into()) {
            Some(TaskState::Ready) => "running".into(),
            Some(TaskState::Calling | TaskState::Retrying) => format!("queued {}", operation()),
            Some(TaskState::AwaitingReply) => format!("calls {}", operation()),
            Some(TaskState::Receiving) => "serving".into(),
            Some(TaskState::Waiting) => {
                format!("awaits {}", self.senders(Notifications(awaited), names))
            }
            _ => "stopped".into(),
        }
    }

    /// Who can send one of these notifications.
    fn senders(&self, awaited: Notifications, names: &RoleNames) -> String {
        let mut slots = Vec::from_iter(Role::ALL.iter().map(|role| (role.slot(), role.name())));
        slots.push((Slot::SHELL, "shell"));
        if awaited.intersects(Notifications::ANY_SERVICE)
            && let Some((program, _)) = rights::program(self.info.pid)
        {
            let services = program.calls().filter(|call| Role::at(call.role).is_none());
            slots.extend(services.map(|call| (call.slot(), names.role(call.role.index() as u8))));
        }
        let others = [
            (Notifications::ANY_IRQ, "irq"),
            (Notifications::signal(u16::MAX), "signal"),
            (Notifications::ALARM, "alarm"),
        ];
        let wakes = slots
            .into_iter()
            .map(|(slot, name)| (Notifications::wake(slot), name));
        let senders = wakes
            .chain(others)
            .filter(|&(bits, _)| awaited.intersects(bits));
        match senders.map(|(_, name)| name).collect::<Vec<_>>() {
            names if names.is_empty() => "nothing".into(),
            names => names.join(", "),
        }
    }

    /// A line to go under [`HEADER`].
    pub fn row(&self, load: Load, names: &RoleNames) -> String {
        let TaskInfo {
            pid,
            name,
            pages,
            ticks,
            ..
        } = self.info;
        let (priority, restarts) = (self.info.priority.0, self.activity.restarts);
        let cpu = u128::from(ticks) * TaskReport::TICK.as_millis();
        let (share, rate) = (percent(load.cpu_per_mille), load.messages_per_second);
        format!(
            "{pid:<3} {name:14} {priority:3} {pages:5} {cpu:6} {share:>5} {rate:6} {restarts:8} {}",
            self.state(names)
        )
    }
}

pub fn percent(per_mille: u64) -> String {
    format!("{}.{}", per_mille / 10, per_mille % 10)
}
