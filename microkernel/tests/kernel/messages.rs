//! Random calls, replies, notifications, restarts and kills, with every invariant checked after each.

use std::collections::HashMap;

use pome_abi::{
    Capability, Error, InterruptedCall, Message, Notifications, Slot, TaskId, TaskState,
};
use pome_kernel::{Instant, Kernel, Registers, TaskIndex};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{endpoint, leave, start};

const ENDPOINTS: u64 = 3;
const PLACES: usize = 10;

#[derive(Clone, Debug)]
enum Step {
    StartClient { priority: u8 },
    StartServer { endpoint: u64 },
    Destroy { index: usize, retry: bool },
    Restart { index: usize },
    Close { endpoint: u64 },
    Tick,
    // By the current task.
    Call { slot: u64 },
    Serve { reply: bool },
    Signal { slot: u64 },
    Wake { index: usize },
    Sleep { nanoseconds: u64 },
}

fn steps() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => (1..4_u8).prop_map(|priority| Step::StartClient { priority }),
        2 => (0..ENDPOINTS).prop_map(|endpoint| Step::StartServer { endpoint }),
        1 => (0..PLACES, any::<bool>()).prop_map(|(index, retry)| Step::Destroy { index, retry }),
        1 => (0..PLACES).prop_map(|index| Step::Restart { index }),
        1 => (0..ENDPOINTS).prop_map(|endpoint| Step::Close { endpoint }),
        2 => Just(Step::Tick),
        6 => (0..ENDPOINTS).prop_map(|slot| Step::Call { slot }),
        9 => any::<bool>().prop_map(|reply| Step::Serve { reply }),
        1 => (0..ENDPOINTS).prop_map(|slot| Step::Signal { slot }),
        1 => (0..PLACES).prop_map(|index| Step::Wake { index }),
        1 => (0..3_000_000_u64).prop_map(|nanoseconds| Step::Sleep { nanoseconds }),
    ]
}

struct World {
    kernel: Kernel,
    now: Instant,
    /// Each request is a number of its own, and its reply is that number inverted.
    last_request: u64,
    /// The request of each blocked caller, by task index.
    requests: HashMap<u8, u64>,
    /// Who should be in each endpoint's queue, or being served, oldest first.
    lines: [Vec<TaskIndex>; ENDPOINTS as usize],
    closed: [bool; ENDPOINTS as usize],
    answered: u32,
}

impl World {
    fn living(&self) -> Vec<TaskIndex> {
        let places = TaskIndex::all().take(PLACES);
        places
            .filter(|&task_index| self.kernel.tasks[task_index].state != TaskState::Vacant)
            .collect()
    }

    /// A task other than the current one.
    fn other(&self, index: usize) -> Option<TaskIndex> {
        let task_index = *self.living().get(index)?;
        (task_index != self.kernel.scheduler.current).then_some(task_index)
    }

    fn end_call(&mut self, caller: TaskIndex) -> Option<u64> {
        for line in &mut self.lines {
            line.retain(|&task_index| task_index != caller);
        }
        self.requests.remove(&caller.number())
    }

    fn take(&mut self, step: &Step) -> Option<()> {
        let has_room = self.living().len() < PLACES;
        let (current, kernel) = (self.kernel.scheduler.current, &mut self.kernel);
        match *step {
            Step::StartClient { priority } if has_room => _ = start(kernel, priority),
            Step::StartServer { endpoint: number }
                if has_room && kernel.endpoints[number as usize].server.is_none() =>
            {
                let server = start(kernel, 5 + number as u8);
                let serve = Capability::Serve(endpoint(number));
                kernel.grant(server, Slot::SERVE, serve).unwrap();
                self.closed[number as usize] = false;
                for caller in self.lines[number as usize].clone() {
                    let task = &self.kernel.tasks[caller];
                    if task.priority >= self.kernel.tasks[server].priority {
                        assert_eq!(task.registers.rax, Error::CallDownward as u64);
                        self.end_call(caller);
                    }
                }
            }
            Step::StartClient { .. } | Step::StartServer { .. } => {}
            Step::Destroy { index, retry } => self.destroy(self.other(index)?, retry),
            Step::Restart { index } => {
                let task_index = self.other(index)?;
                self.kernel.start(task_index, Registers::ZERO);
                self.end_call(task_index);
            }
            Step::Close { endpoint: number } => {
                kernel.close(endpoint(number)).ok()?;
                self.closed[number as usize] = true;
                for caller in self.lines[number as usize].clone() {
                    assert_eq!(
                        self.kernel.tasks[caller].registers.rax,
                        Error::NoServer as u64
                    );
                    self.end_call(caller);
                }
            }
            Step::Tick => {
                kernel.time.tick_after(self.now);
                self.now = kernel.time.next_event();
                kernel.advance(self.now);
            }
            _ if current == TaskIndex::IDLE => {}
            Step::Call { slot } => {
                self.last_request += 1;
                kernel.current().registers.message = Message::new(0, &[self.last_request; 8]);
                let server = kernel.endpoints[slot as usize].server;
                let priority = |task_index| kernel.tasks[task_index].priority;
                let is_upward = server.is_none_or(|server| priority(server) > priority(current));
                let is_sent = is_upward && !self.closed[slot as usize];
                assert_eq!(kernel.call(Slot(slot)).is_ok(), is_sent);
                if is_sent {
                    self.requests.insert(current.number(), self.last_request);
                    self.lines[slot as usize].push(current);
                }
            }
            Step::Serve { reply } => self.serve(reply),
            Step::Signal { slot } => kernel.signal(Slot(slot), 1).unwrap(),
            Step::Wake { index } => {
                let served = kernel.current().may_serve(Slot::SERVE).ok()?;
                let client = self.kernel.tasks[self.other(index)?].id;
                let slot = Slot(served.index() as u64);
                self.kernel.wake(Slot::SERVE, client, slot).unwrap();
            }
            Step::Sleep { nanoseconds } => {
                kernel.set_alarm(current, Instant(self.now.0 + nanoseconds), self.now);
                kernel.wait(Notifications::ALL, true);
            }
        }
        Some(())
    }

    fn destroy(&mut self, task_index: TaskIndex, retry: bool) {
        let caller = self.kernel.tasks[task_index].caller;
        let fate = [InterruptedCall::Fail, InterruptedCall::Retry][usize::from(retry)];
        self.kernel.destroy(task_index, fate);
        self.end_call(task_index);
        if let Some(caller) = caller.filter(|_| !retry) {
            let status = self.kernel.tasks[caller].registers.rax;
            assert_eq!(status, Error::ServerFailed as u64);
            self.end_call(caller);
        }
    }

    fn serve(&mut self, reply: bool) {
        let server = self.kernel.current();
        let (caller, serves) = (server.caller, server.may_serve(Slot::SERVE).map(drop));
        if !reply {
            let owes_none = caller.map_or(Ok(()), |_| Err(Error::ReplyOwed));
            return assert_eq!(self.kernel.receive(Slot::SERVE), serves.and(owes_none));
        }
        let answer = caller.map(|caller| Message::new(0, &[!self.end_call(caller).unwrap(); 8]));
        self.kernel.current().registers.message = answer.unwrap_or_default();
        let expected = serves.and(caller.map(drop).ok_or(Error::NoCaller));
        assert_eq!(self.kernel.reply_receive(Slot::SERVE), expected);
        if let Some((caller, answer)) = caller.zip(answer) {
            let registers = self.kernel.tasks[caller].registers;
            assert_eq!((registers.rax, registers.message), (0, answer));
            self.answered += 1;
        }
    }

    fn check(&self) {
        let Kernel { tasks, .. } = &self.kernel;
        let current = &tasks[self.kernel.scheduler.current];
        assert_eq!(current.state, TaskState::Ready);
        for task_index in self.living() {
            let task = &tasks[task_index];
            let is_calling = matches!(
                task.state,
                TaskState::Calling | TaskState::Retrying | TaskState::AwaitingReply
            );
            assert_eq!(is_calling, self.requests.contains_key(&task_index.number()));
            match task.state {
                TaskState::Ready => assert!(task.priority <= current.priority),
                TaskState::Receiving | TaskState::Waiting => assert!(task.pending.is_empty()),
                // A request stays whole, for the sake of a retry.
                _ => assert_eq!(
                    task.registers.message.words,
                    [self.requests[&task_index.number()]; 8]
                ),
            }
        }

        for (endpoint, line) in self.kernel.endpoints.iter().zip(&self.lines) {
            let server = endpoint.server.map(|server| &tasks[server]);
            let mut queue = endpoint.callers;
            let queued = std::iter::from_fn(|| queue.pop_front(tasks));
            let served = server.and_then(|server| server.caller);
            assert_eq!(&served.into_iter().chain(queued).collect::<Vec<_>>(), line);
            let is_idle = server.is_some_and(|server| server.state == TaskState::Receiving);
            assert!(!is_idle || line.is_empty());
        }
    }

    /// A server that has just been given a call knows whose it is, and what it says.
    fn check_deliveries(&self, callers_before: &[Option<TaskIndex>]) {
        for (task_index, &before) in TaskIndex::all().zip(callers_before) {
            let server = &self.kernel.tasks[task_index];
            if let Some(caller) = server.caller.filter(|&caller| Some(caller) != before) {
                let caller = &self.kernel.tasks[caller];
                assert_eq!(TaskId(server.registers.rdi), caller.id);
                assert_eq!(server.registers.message, caller.registers.message);
            }
        }
    }
}

fn run(steps: &[Step]) -> World {
    let mut world = World {
        kernel: Kernel::new(),
        now: Instant(0),
        last_request: 0,
        requests: HashMap::new(),
        lines: Default::default(),
        closed: Default::default(),
        answered: 0,
    };
    for step in steps {
        let places = TaskIndex::all().take(PLACES);
        let callers: Vec<_> = places.map(|it| world.kernel.tasks[it].caller).collect();
        world.take(step);
        leave(&mut world.kernel);
        world.check();
        world.check_deliveries(&callers);
    }
    world
}

#[test]
fn calls_are_answered_once_and_in_order_whoever_dies() {
    let answered = std::cell::Cell::new(0);
    let mut runner = proptest::test_runner::TestRunner::new(crate::seeded(150));
    let outcome = runner.run(&vec(steps(), 0..400), |steps| {
        answered.set(answered.get() + run(&steps).answered);
        Ok(())
    });
    outcome.unwrap();
    assert!(answered.get() > 500, "only {} replies", answered.get());
}

#[test]
fn a_retry_comes_before_notifications_and_other_calls_after_them() {
    let mut kernel = Kernel::new();
    let start_server = |kernel: &mut Kernel| {
        let server = start(kernel, 9);
        kernel
            .grant(server, Slot::SERVE, Capability::Serve(endpoint(1)))
            .unwrap();
        server
    };
    let [first, second] = [4, 3].map(|priority| start(&mut kernel, priority));
    for _ in [first, second] {
        leave(&mut kernel);
        kernel.call(Slot(1)).unwrap();
    }
    let doomed = start_server(&mut kernel);
    leave(&mut kernel);
    kernel.receive(Slot::SERVE).unwrap();
    kernel.wait(Notifications::NONE, true);
    leave(&mut kernel);
    kernel.destroy(doomed, InterruptedCall::Retry);

    let successor = start_server(&mut kernel);
    kernel.notify(successor, Notifications::signal(1));
    leave(&mut kernel);
    kernel.receive(Slot::SERVE).unwrap();
    assert_eq!(kernel.current().caller, Some(first));
    kernel.reply_receive(Slot::SERVE).unwrap();
    assert_eq!(
        kernel.current().registers.message.label,
        Notifications::signal(1).0
    );
    kernel.receive(Slot::SERVE).unwrap();
    assert_eq!(kernel.current().caller, Some(second));
}
