//! The messages between tasks, read from the kernel's trace.
//!
//! A call takes microseconds, and there may be thousands in a frame. So each pair of tasks has one
//! link, along which a dot sets out every so often for as long as there is traffic.

use alloc::vec::Vec;
use core::time::Duration;

use pome_abi::trace::{Event, Kind};
use pome_rt::TaskPage;
use pome_rt::sys::KernelTime;

use crate::census::{Census, NodeId};

/// How long a dot takes from one end of its link to the other.
pub const FLIGHT: Duration = Duration::from_millis(450);
const BETWEEN_DOTS: Duration = Duration::from_millis(90);
/// How long a link stays after its last message.
const AFTERGLOW: Duration = Duration::from_millis(1500);
const MAX_LINKS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Message {
    Call,
    /// A wake or a signal.
    Notification,
    /// It comes from a device, so its link has the same task at both ends.
    Interrupt,
}

pub struct Link {
    pub from: NodeId,
    pub to: NodeId,
    pub message: Message,
    pub latest: Event,
    /// When each dot set out, oldest first. There is always one.
    pub dots: Vec<KernelTime>,
}

#[derive(Default)]
pub struct Traffic {
    pub links: Vec<Link>,
}

impl Traffic {
    pub fn note(&mut self, event: Event, census: &Census, now: KernelTime) {
        let (message, from) = match event.kind() {
            Some(Kind::Call) => (Message::Call, event.task),
            Some(Kind::Wake | Kind::Signal) => (Message::Notification, event.task),
            Some(Kind::Irq) => (Message::Interrupt, event.peer),
            _ => return,
        };
        let Some((from, to)) = census.id_of(from).zip(census.id_of(event.peer)) else {
            return;
        };
        // The monitor's own questions would hide the rest.
        let own = TaskPage::own_role().map(NodeId::Role);
        if own == Some(from) {
            return;
        }
        let is_same_link = |link: &Link| (link.from, link.to, link.message) == (from, to, message);
        match self.links.iter().position(is_same_link) {
            Some(index) => {
                let link = &mut self.links[index];
                link.latest = event;
                if link.dots.iter().all(|&dot| now >= dot + BETWEEN_DOTS) {
                    link.dots.retain(|&dot| now < dot + FLIGHT);
                    link.dots.push(now);
                }
            }
            None if self.links.len() < MAX_LINKS => self.links.push(Link {
                from,
                to,
                message,
                latest: event,
                dots: alloc::vec![now],
            }),
            None => {}
        }
    }

    pub fn forget_quiet_links(&mut self, now: KernelTime) {
        let is_alive = |link: &Link| link.dots.iter().any(|&dot| now < dot + AFTERGLOW);
        self.links.retain(is_alive);
    }

    /// The latest call that a task has made or been sent.
    pub fn latest_call_of(&self, id: NodeId) -> Option<&Link> {
        let links = self.links.iter();
        let calls = links.filter(|link| link.message == Message::Call);
        calls
            .filter(|link| link.from == id || link.to == id)
            .max_by_key(|link| link.latest.time)
    }
}
