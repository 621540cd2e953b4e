//! The tasks, as `init` last described them.

use alloc::vec::Vec;
use core::time::Duration;

use pome_abi::image::{Name, RoleKind};
use pome_abi::{Endpoint, Role, TaskId, storage};
use pome_inspect::tasks::{self, Load, Sample};
use pome_protocols::system::{self, Pid, RoleInfo};
use pome_rt::sys::KernelTime;

use crate::grid::Row;

/// A load is the average over this long.
const PERIOD: Duration = Duration::from_millis(500);

/// What a box stands for. A role keeps its box while its server is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeId {
    Role(Endpoint),
    Task(Pid),
}

/// One box.
pub struct Node {
    pub id: NodeId,
    pub row: Row,
    pub name: Name,
    pub pid: Pid,
    pub task: TaskId,
    pub priority: u8,
    pub load: Load,
    pub role: Option<RoleInfo>,
}

impl Node {
    /// The role that it fills, if that is one whose server can be killed or swapped.
    pub fn driven_role(&self) -> Option<&RoleInfo> {
        let role = self.role.as_ref();
        role.filter(|role| role.kind == RoleKind::Driver as u8)
    }
}

#[derive(Default)]
pub struct Census {
    pub nodes: Vec<Node>,
    pub roles: Vec<RoleInfo>,
    /// The tasks at the end of the last period, and their loads in it.
    measured: Vec<(Sample, Load)>,
    next_period: KernelTime,
}

fn row_of(role: &RoleInfo) -> Row {
    let is_device = Role::DRIVEN.map(Role::endpoint).contains(&role.role);
    if is_device || role.name.as_str() == storage::DISK {
        Row::Drivers
    } else if role.kind == RoleKind::Driver as u8 {
        Row::Services
    } else {
        Row::Programs
    }
}

impl Census {
    pub fn is_stale(&self, now: KernelTime) -> bool {
        now >= self.next_period
    }

    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub fn id_of(&self, task: TaskId) -> Option<NodeId> {
        let node = self.nodes.iter().find(|node| node.task == task);
        node.filter(|_| task != TaskId::NONE).map(|node| node.id)
    }

    fn measured(&self, pid: Pid) -> Option<&(Sample, Load)> {
        self.measured.iter().find(|(task, _)| task.info.pid == pid)
    }

    pub fn take(&mut self, now: KernelTime) {
        self.roles = system::roles().collect();
        let samples = Vec::from_iter(tasks::sample());
        let is_new_period = self.is_stale(now);
        let load = |task: &Sample| match self.measured(task.info.pid) {
            Some((earlier, _)) if is_new_period => task.load(Some(earlier)),
            Some(&(_, load)) => load,
            // Its start would pass for a heavy load.
            None => Load::default(),
        };
        let node = |task: &Sample| Node {
            id: NodeId::Task(task.info.pid),
            row: match task.activity.task {
                TaskId::SUPERVISOR => Row::Services,
                _ => Row::Programs,
            },
            name: task.info.name,
            pid: task.info.pid,
            task: task.activity.task,
            priority: task.info.priority.0,
            load: load(task),
            role: None,
        };
        let mut others = Vec::from_iter(samples.iter().map(node));
        let mut nodes = Vec::new();
        for role in &self.roles {
            let server = others.extract_if(.., |node| node.pid == role.pid).next();
            // A role between two servers has no task, and is not settled.
            if server.is_some() || role.is_settled == 0 {
                nodes.push(Node {
                    id: NodeId::Role(role.role),
                    row: row_of(role),
                    name: role.driver,
                    pid: role.pid,
                    task: server.as_ref().map_or(TaskId::NONE, |server| server.task),
                    priority: server.as_ref().map_or(0, |server| server.priority),
                    load: server.map(|server| server.load).unwrap_or_default(),
                    role: Some(*role),
                });
            }
        }
        nodes.extend(others);
        // `init` leads its row.
        nodes.sort_by_key(|node| node.task != TaskId::SUPERVISOR);
        if is_new_period {
            let loads = Vec::from_iter(samples.iter().map(load));
            self.measured = samples.into_iter().zip(loads).collect();
            self.next_period = now + PERIOD;
        }
        self.nodes = nodes;
    }
}
