//! A breadth-first search of every state that a cast of tasks can bring the kernel to.
//!
//! `world.rs` takes the steps, on the real `Kernel`. `ledger.rs` judges each against what the tasks
//! were promised. `key.rs` says when two states are the same.

mod key;
mod ledger;
mod world;

use std::collections::HashSet;
use std::fmt::Write;

pub use ledger::Property;
use ledger::Violation;
use world::{Role, Snapshot, Step, World};

const fn client(priority: u8, calls: &'static [u64]) -> Role {
    Role {
        priority,
        calls,
        serves: None,
        has_irq: false,
    }
}

const fn server(priority: u8, endpoint: u64, calls: &'static [u64]) -> Role {
    Role {
        serves: Some(endpoint),
        ..client(priority, calls)
    }
}

const fn driver(priority: u8, endpoint: u64, calls: &'static [u64]) -> Role {
    Role {
        has_irq: true,
        ..server(priority, endpoint, calls)
    }
}

type Cast = (&'static str, &'static [Role]);

/// The smallest come first.
#[rustfmt::skip]
const CASTS: &[Cast] = &[
    ("a chain of three, whose top may also call down",
        &[client(1, &[1]), server(2, 1, &[2]), server(3, 2, &[1])]),
    ("two equals, one a server, under a driver",
        &[client(1, &[1, 2]), server(1, 1, &[2]), driver(2, 2, &[])]),
    ("three that may call everything",
        &[client(1, &[1, 2]), server(2, 1, &[1, 2]), driver(3, 2, &[1, 2])]),
    ("a client below two equal servers, and one above",
        &[client(1, &[1, 2]), server(2, 1, &[2]), driver(2, 2, &[1]), client(3, &[1])]),
    ("two equals, a server and a driver",
        &[client(1, &[1, 2]), client(1, &[1, 2]), server(2, 1, &[2]), driver(3, 2, &[1])]),
    ("three equals and a chain of two servers",
        &[client(1, &[1]), client(1, &[1]), client(1, &[2]), server(2, 1, &[2]), server(3, 2, &[])]),
];
const CASTS_IN_SHORT_FORM: usize = 4;

/// A state is kept as the way to it, which is far smaller than a kernel.
#[derive(Clone, Copy)]
struct Way {
    parent: u32,
    step: u8,
}

struct Search {
    world: World,
    start: Snapshot,
    steps: Vec<Step>,
    /// In the order found. The first is the start.
    ways: Vec<Way>,
}

impl Search {
    fn path(&self, mut state: usize) -> Vec<Step> {
        let mut path = Vec::new();
        while state != 0 {
            path.push(self.steps[usize::from(self.ways[state].step)]);
            state = self.ways[state].parent as usize;
        }
        path.reverse();
        path
    }

    fn go_to(&mut self, state: usize) {
        self.world.restore(&self.start);
        for step in self.path(state) {
            self.world.take(step).expect("it was judged when found");
        }
    }

    /// Fails with the shortest run that breaks a property.
    fn fail(&mut self, state: usize, last: Option<Step>, violation: Violation) -> ! {
        let mut story = String::new();
        self.world.restore(&self.start);
        for step in self.path(state).into_iter().chain(last) {
            let running = self.world.running();
            writeln!(story, "  with task {running:?} running: {step:?}").unwrap();
            _ = self.world.take(step);
        }
        panic!("{violation}, after\n{story}");
    }
}

/// Returns the number of states, and of the steps between them.
fn explore(&(name, roles): &Cast) -> (usize, usize) {
    let world = World::new(roles);
    let mut seen = HashSet::from([world.key()]);
    let mut search = Search {
        start: world.snapshot(),
        steps: Step::all(roles.len()),
        ways: vec![Way { parent: 0, step: 0 }],
        world,
    };
    let (mut state, mut transitions) = (0, 0);
    while state < search.ways.len() {
        search.go_to(state);
        let here = search.world.snapshot();
        for index in 0..search.steps.len() {
            let step = search.steps[index];
            if !search.world.can_take(step) {
                continue;
            }
            transitions += 1;
            if let Err(violation) = search.world.take(step) {
                search.fail(state, Some(step), violation);
            }
            if seen.insert(search.world.key()) {
                let (parent, step) = (state.try_into().unwrap(), index.try_into().unwrap());
                search.ways.push(Way { parent, step });
            }
            search.world.restore(&here);
        }
        if let Err(violation) = search.world.finish_every_call() {
            search.fail(state, None, violation);
        }
        state += 1;
    }
    let (tasks, depth) = (roles.len(), search.path(state - 1).len());
    println!("{name}: tasks={tasks} states={state} steps={transitions} depth={depth}");
    (state, transitions)
}

#[test]
fn every_state_of_a_few_tasks_keeps_every_property() {
    for cast in &CASTS[..CASTS_IN_SHORT_FORM] {
        let (states, _) = explore(cast);
        assert!(states > 1000, "only {states} states");
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_state_of_up_to_five_tasks_keeps_every_property() {
    let counts: Vec<_> = CASTS.iter().map(explore).collect();
    let states: usize = counts.iter().map(|(states, _)| states).sum();
    let steps: usize = counts.iter().map(|(_, steps)| steps).sum();
    println!(
        "campaign: states casts={} states={states} steps={steps}",
        counts.len()
    );
}
