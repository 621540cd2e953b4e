//! Turns events into a picture: a track for each task, a slice each time it has the CPU, and an
//! arrow for each message.

use std::collections::HashMap;
use std::fs::File;
use std::io;

use pome_abi::trace::{Event, Kind, TaskRecord};
use pome_abi::{Role, TaskId, TaskState};
use pome_inspect::RoleNames;
use pome_inspect::events::{describe, task_name};
use serde_json::json;

use super::json::{Arrow, Track, Writer};

/// About 250 MB. Later events count as dropped.
const MAX_EVENTS: u64 = 2_000_000;
/// A task's track has its pid, so these are out of the way.
const INTERRUPTS: Track = Track(1_000_000_000);
const FORGOTTEN: Track = Track(1_000_000_001);

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub events: u64,
    pub dropped: u64,
}

/// What is known of a task since the last gap in the trace.
#[derive(Default)]
struct Actor {
    /// The name of its slices: the call that it serves, or what woke it.
    job: Option<String>,
    is_busy: bool,
    /// These land on its next slice.
    incoming: Vec<Arrow>,
    /// Its call, until a server has that: whom it is for, its name and its arrow.
    call: Option<(TaskId, String, Arrow)>,
    /// The keyboard has woken it, and it has not called the keyboard since.
    has_input: bool,
    /// It has had input, and has not called the display since.
    owes_frame: bool,
}

pub struct Timeline {
    writer: Writer,
    summary: Summary,
    records: HashMap<u64, TaskRecord>,
    pub names: RoleNames,
    actors: HashMap<u64, Actor>,
    /// Whose slice is open, and its track and name.
    running: Option<(TaskId, Track, String)>,
    /// Where this boot's time and pids begin.
    epoch: (u64, u32),
}

impl Timeline {
    pub fn new(file: File) -> Self {
        let mut writer = Writer::new(file);
        writer.name_track(INTERRUPTS, "interrupts");
        Self {
            writer,
            summary: Summary::default(),
            records: HashMap::new(),
            names: RoleNames::default(),
            actors: HashMap::new(),
            running: None,
            epoch: (0, 0),
        }
    }

    pub fn meet(&mut self, records: &[TaskRecord]) {
        for record in records.iter().filter(|record| record.pid != 0) {
            if self.records.insert(record.id.0, *record).is_none() {
                self.writer
                    .name_track(self.track(record.id), record.name.as_str());
            }
        }
    }

    pub fn lacks_name_for(&self, event: &Event) -> bool {
        event.kind() == Some(Kind::Start) && !self.records.contains_key(&event.peer.0)
    }

    pub fn lose(&mut self, events: u64) {
        if events > 0 {
            self.summary.dropped += events;
            self.gap(&format!("{events} events dropped"));
        }
    }

    pub fn reboot(&mut self) {
        self.gap("reboot");
        let last_pid = self.records.drain().map(|(_, record)| record.pid).max();
        self.epoch = (self.writer.now(), self.epoch.1 + last_pid.unwrap_or(0));
    }

    pub fn flush(&mut self) {
        self.writer.flush();
    }

    pub fn finish(mut self) -> io::Result<Summary> {
        self.run(TaskId::NONE);
        let Summary { events, dropped } = self.summary;
        self.writer
            .finish(&json!({ "events": events, "dropped": dropped }))?;
        Ok(self.summary)
    }

    fn gap(&mut self, why: &str) {
        self.run(TaskId::NONE);
        self.actors.clear();
        self.writer.mark(INTERRUPTS, why);
    }

    fn track(&self, task: TaskId) -> Track {
        let record = self.records.get(&task.0);
        record.map_or(FORGOTTEN, |record| Track(self.epoch.1 + record.pid))
    }

    fn actor(&mut self, task: TaskId) -> &mut Actor {
        self.actors.entry(task.0).or_default()
    }

    fn is_running(&self, task: TaskId) -> bool {
        self.running.as_ref().map_or(TaskId::NONE, |it| it.0) == task
    }

    /// Ends the open slice, and begins one for `task` unless that is the idle loop.
    fn run(&mut self, task: TaskId) {
        if let Some((_, track, name)) = self.running.take() {
            self.writer.end(track, &name);
        }
        if task != TaskId::NONE {
            let (track, actor) = (self.track(task), self.actor(task));
            actor.is_busy = true;
            let (job, incoming) = (actor.job.clone(), std::mem::take(&mut actor.incoming));
            let name = job.unwrap_or_else(|| task_name(task, self.records.get(&task.0)).into());
            self.writer.begin(track, &name);
            incoming
                .into_iter()
                .for_each(|it| self.writer.land(track, it));
            self.running = Some((task, track, name));
        }
    }

    fn notify(&mut self, from: Track, task: TaskId, news: String) {
        let arrow = self.writer.shoot(from, news.clone());
        let actor = self.actor(task);
        actor.incoming.push(arrow);
        if !actor.is_busy {
            actor.job.get_or_insert(news);
        }
    }

    fn interrupt(&mut self, task: TaskId, name: String) {
        self.writer.begin(INTERRUPTS, &name);
        self.notify(INTERRUPTS, task, name.clone());
        self.writer.end(INTERRUPTS, &name);
        if self.is_running(task) {
            self.bridge(task, "preempted");
            self.run(task);
        }
    }

    /// Links the open slice of `task` to its next.
    fn bridge(&mut self, task: TaskId, name: &str) {
        if task != TaskId::NONE {
            let arrow = self.writer.shoot(self.track(task), name.into());
            self.actor(task).incoming.push(arrow);
        }
    }

    fn switch(&mut self, from: TaskId, state: Option<TaskState>, to: TaskId) {
        let actor = self.actor(from);
        let call = actor
            .call
            .take_if(|(server, ..)| *server == to && to != TaskId::NONE);
        match state {
            Some(TaskState::Ready) => self.bridge(from, "preempted"),
            Some(TaskState::Waiting | TaskState::Receiving) => {
                (actor.job, actor.is_busy) = (None, false);
                // A game sleeps between a key and the frame that shows it.
                if actor.has_input || actor.owes_frame {
                    self.bridge(from, "waits to draw");
                }
            }
            _ => {}
        }
        if let Some((_, operation, arrow)) = call {
            self.actor(to).job = Some(operation);
            self.actor(to).incoming.push(arrow);
        }
        self.run(to);
    }

    pub fn add(&mut self, event: &Event) {
        let (task, peer, Some(kind)) = (event.task, event.peer, event.kind()) else {
            return self.lose(1);
        };
        if self.summary.events == MAX_EVENTS {
            self.summary.dropped += 1;
            return;
        }
        self.summary.events += 1;
        self.writer.advance_to(self.epoch.0 + event.time);
        if !self.is_running(task) {
            self.run(task);
        }

        let (track, role) = (self.track(task), Role::from_number(event.endpoint.into()));
        let operation = self.names.operation(event.endpoint, event.value);
        let is_notable = matches!(kind, Kind::On | Kind::Fault | Kind::Start | Kind::Destroy);
        if (is_notable || event.status != 0)
            && let Some(text) = describe(event, &self.names, |task| {
                self.records.get(&task.0).copied()
            })
        {
            self.writer.mark(track, &text);
        }
        match kind {
            Kind::On => {}
            Kind::Off => self.gap("trace off"),
            Kind::Switch => self.switch(task, TaskState::from_number(event.value.into()), peer),
            Kind::Call | Kind::Fault => {
                let name = if kind == Kind::Call {
                    operation
                } else {
                    "system.fault".into()
                };
                let arrow = self.writer.shoot(track, name.clone());
                let actor = self.actor(task);
                actor.call = Some((peer, name, arrow));
                match role {
                    Some(Role::Keyboard) => {
                        actor.owes_frame |= std::mem::take(&mut actor.has_input)
                    }
                    Some(Role::Display) => actor.owes_frame = false,
                    _ => {}
                }
            }
            Kind::Accept => {
                let arrow = self.actor(peer).call.take().map(|(.., arrow)| arrow);
                self.actor(task).incoming.extend(arrow);
                self.actor(task).job = Some(operation);
                self.run(task);
            }
            Kind::Reply => {
                let arrow = self.writer.shoot(track, "reply".into());
                self.actor(peer).incoming.push(arrow);
                self.actor(task).job = None;
            }
            Kind::Signal => self.notify(track, peer, "signal".into()),
            Kind::Wake => {
                self.notify(
                    track,
                    peer,
                    format!("woken by {}", self.names.role(event.endpoint)),
                );
                self.actor(peer).has_input |= role == Some(Role::Keyboard);
            }
            Kind::Irq => self.interrupt(peer, format!("irq {}", event.value)),
            Kind::Alarm => self.interrupt(peer, "alarm".into()),
            Kind::Start => self.notify(track, peer, "start".into()),
            Kind::Destroy => _ = self.actors.remove(&peer.0),
        }
    }
}
