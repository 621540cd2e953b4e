//! What holds for every factory, tried on random ones full of loops and dead ends.

use std::collections::BTreeMap;

use numbermaker_core::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// A machine, by its place in the design, and one of its sockets.
type End = (usize, Socket);

#[derive(Clone, Debug)]
struct Design {
    machines: Vec<Machine>,
    pipes: Vec<(End, End, usize)>,
}

struct Built {
    factory: Factory,
    nodes: BTreeMap<usize, NodeId>,
    pipes: BTreeMap<usize, PipeId>,
}

fn machine() -> impl Strategy<Value = Machine> {
    let number = || prop_oneof![4 => -3..6, 1 => any::<Number>()];
    let stock = proptest::option::of(0..20u32);
    prop_oneof![
        2 => (number(), stock).prop_map(|(n, stock)| Machine::producer(n, stock)),
        1 => number().prop_map(|n| Machine::consumer(n, 1)),
        2 => select(&Operation::ALL).prop_map(Machine::convertor),
        2 => Just(Machine::switch(Rule::RoundRobin)),
        1 => select(&Socket::ALL).prop_map(|s| Machine::switch(Rule::Priority(s))),
    ]
}

fn design(machine: impl Strategy<Value = Machine>) -> impl Strategy<Value = Design> {
    let end = || (0..64usize, select(&Socket::ALL));
    let machines = proptest::collection::vec(machine, 1..14);
    let wishes = proptest::collection::vec((end(), end(), 1..5usize), 0..120);
    (machines, wishes).prop_map(|(machines, wishes)| {
        let mut trial = Factory::default();
        let nodes: Vec<_> = machines.iter().map(|m| trial.add(m.clone())).collect();
        let wrap = |(node, socket): End| (node % nodes.len(), socket);
        let id = |(node, socket): End| (nodes[node], socket);
        let pipes = wishes
            .into_iter()
            .map(|(from, to, length)| (wrap(from), wrap(to), length))
            .filter(|&(from, to, length)| trial.connect(id(from), id(to), length).is_ok())
            .collect();
        Design { machines, pipes }
    })
}

/// Builds the parts of `design` in the order that their indices have in `order`.
fn build(design: &Design, order: impl Iterator<Item = usize> + Clone) -> Built {
    let mut factory = Factory::default();
    let nodes: BTreeMap<_, _> = (order.clone())
        .filter_map(|n| Some((n, factory.add(design.machines.get(n)?.clone()))))
        .collect();
    let id = |(node, socket): End| (nodes[&node], socket);
    let pipes = order
        .filter_map(|n| {
            let &(from, to, length) = design.pipes.get(n)?;
            Some((n, factory.connect(id(from), id(to), length).unwrap()))
        })
        .collect();
    Built {
        factory,
        nodes,
        pipes,
    }
}

/// Every number in a pipe or a machine.
fn in_transit(factory: &Factory) -> Vec<Number> {
    let piped = factory.pipes().flat_map(|(_, pipe)| pipe.slots()).flatten();
    let held = factory.machines().flat_map(|(_, m)| m.contents());
    held.chain(piped.copied()).collect()
}

/// The numbers that the machines made, and those that they used up, in one step.
fn accounts(before: &Factory, after: &Factory) -> (Vec<Number>, Vec<Number>) {
    let (mut made, mut used) = (Vec::new(), Vec::new());
    for (node, machine) in after.machines() {
        let pipe = |socket| after.link(node, socket).map(|(pipe, _)| after.pipe(pipe));
        match (before.machine(node), machine) {
            (Machine::Producer(old), Machine::Producer(new)) => {
                made.extend((old.produced..new.produced).map(|_| new.number));
            }
            (Machine::Consumer(old), Machine::Consumer(new)) => {
                let arrivals = Socket::ALL.into_iter().filter_map(|s| pipe(s)?.just_left());
                let (right, wrong): (Vec<_>, Vec<_>) = arrivals.partition(|&n| n == new.target);
                assert_eq!(new.delivered - old.delivered, right.len() as u32);
                assert_eq!(new.rejected - old.rejected, wrong.len() as u32);
                used.extend(right.into_iter().chain(wrong));
            }
            (Machine::Convertor(old), Machine::Convertor(new))
                if new.calculations > old.calculations =>
            {
                let Calculation { a, b, .. } = new.last.unwrap();
                used.extend([a, b]);
                if let Ok(answer) = new.operation.apply(a, b) {
                    made.push(answer.result);
                    made.extend(answer.remainder);
                }
            }
            _ => {}
        }
    }
    (made, used)
}

/// Gives a consumer to each divider's lone free output, where it would discard by design.
fn catch_discards(factory: &mut Factory) {
    let nodes: Vec<_> = factory.machines().map(|(id, m)| (id, m.clone())).collect();
    for (node, machine) in nodes {
        let outputs = [Socket::RESULT, Socket::REMAINDER];
        let free = outputs.map(|socket| factory.link(node, socket).is_none());
        if matches!(machine, Machine::Convertor(c) if c.operation == Operation::Divide)
            && free[0] != free[1]
        {
            let bin = (factory.add(Machine::consumer(0, 1)), Socket::ALL[0]);
            let output = outputs[usize::from(free[1])];
            factory.connect((node, output), bin, 1).unwrap();
        }
    }
}

fn sorted(mut numbers: Vec<Number>, more: Vec<Number>) -> Vec<Number> {
    numbers.extend(more);
    numbers.sort_unstable();
    numbers
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn numbers_are_conserved(design in design(machine()), jobs in 1..6u16, steps in 1..12u16) {
        let mut factory = build(&design, 0..64).factory;
        let rate = Rate { jobs, steps };
        factory.speeds = Speeds { producer: rate, convertors: [rate; 5] };
        catch_discards(&mut factory);
        for _ in 0..80 {
            let before = factory.clone();
            factory.step();
            let (made, used) = accounts(&before, &factory);
            prop_assert_eq!(sorted(in_transit(&before), made), sorted(in_transit(&factory), used));
        }
    }

    #[test]
    fn build_order_does_not_matter(
        design in design(machine()),
        order in Just(Vec::from_iter(0..64)).prop_shuffle(),
    ) {
        let mut one = build(&design, 0..64);
        let mut other = build(&design, order.into_iter());
        for _ in 0..80 {
            one.factory.step();
            other.factory.step();
            for (&a, &b) in one.nodes.values().zip(other.nodes.values()) {
                prop_assert_eq!(one.factory.machine(a), other.factory.machine(b));
            }
            for (&a, &b) in one.pipes.values().zip(other.pipes.values()) {
                prop_assert_eq!(one.factory.pipe(a).slots(), other.factory.pipe(b).slots());
            }
        }
    }

    /// With no consumer, every path ends in a loop or a dead end. Steps must
    /// still return, and the factory can only fill up.
    #[test]
    fn loops_and_blocked_outputs_never_hang_a_step(design in design(prop_oneof![
        1 => (0..9).prop_map(|n| Machine::producer(n, None)),
        3 => Just(Machine::switch(Rule::RoundRobin)),
    ])) {
        let mut factory = build(&design, 0..64).factory;
        let mut count = 0;
        for _ in 0..200 {
            factory.step();
            let before = std::mem::replace(&mut count, in_transit(&factory).len());
            prop_assert!(count >= before);
        }
    }

    #[test]
    fn rewinding_is_as_good_as_building_anew(design in design(machine())) {
        let mut factory = build(&design, 0..64).factory;
        let new = factory.clone();
        (0..30).for_each(|_| factory.step());
        factory.rewind();
        prop_assert_eq!(factory, new);
    }
}
