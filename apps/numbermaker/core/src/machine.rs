//! The kinds of machine, and what each does in a step.

use crate::socket::Ends;
use crate::speed::Cooldown;
use crate::{Answer, Direction, Fault, Number, Operation, Rate, Socket, Speeds};

/// A node of the graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Machine {
    Producer(Producer),
    Consumer(Consumer),
    Convertor(Convertor),
    Switch(Switch),
    /// Takes whatever arrives, for its owner to read from [`Pipe::just_left`](crate::Pipe::just_left).
    Intake,
}

impl Machine {
    /// A source of `number`. With a `stock`, it stops after that many.
    pub fn producer(number: Number, stock: Option<u32>) -> Self {
        Self::Producer(Producer {
            number,
            stock,
            produced: 0,
            cooldown: Cooldown::default(),
        })
    }

    /// A sink that is satisfied by `quota` deliveries of `target`.
    pub fn consumer(target: Number, quota: u32) -> Self {
        Self::Consumer(Consumer {
            target,
            quota,
            delivered: 0,
            rejected: 0,
            last: None,
        })
    }

    pub fn convertor(operation: Operation) -> Self {
        Self::Convertor(Convertor {
            operation,
            operands: [None; 2],
            results: [None; 2],
            calculations: 0,
            cooldown: Cooldown::default(),
            last: None,
        })
    }

    pub fn switch(rule: Rule) -> Self {
        Self::Switch(Switch {
            rule,
            held: None,
            next_input: Socket::ALL[0],
            next_output: Socket::ALL[0],
        })
    }

    /// Whether numbers may flow this way through `socket`.
    pub fn allows(&self, socket: Socket, direction: Direction) -> bool {
        match self {
            Self::Producer(_) => direction == Direction::Out,
            Self::Consumer(_) | Self::Intake => direction == Direction::In,
            Self::Switch(_) => true,
            Self::Convertor(convertor) => match socket {
                Socket::A | Socket::B => direction == Direction::In,
                Socket::REMAINDER if convertor.operation != Operation::Divide => false,
                _ => direction == Direction::Out,
            },
        }
    }

    /// The numbers inside the machine.
    pub fn contents(&self) -> impl Iterator<Item = Number> {
        self.slots().into_iter().flatten()
    }

    /// The places for numbers: a convertor's operands and then its results, or a switch's one.
    pub fn slots(&self) -> [Option<Number>; 4] {
        match *self {
            Self::Producer(_) | Self::Consumer(_) | Self::Intake => [None; 4],
            Self::Convertor(Convertor {
                operands: [a, b],
                results: [result, remainder],
                ..
            }) => [a, b, result, remainder],
            Self::Switch(Switch { held, .. }) => [held, None, None, None],
        }
    }

    /// With numbers in its [`slots`](Self::slots).
    pub fn holding(mut self, slots: [Option<Number>; 4]) -> Self {
        match &mut self {
            Self::Producer(_) | Self::Consumer(_) | Self::Intake => {}
            Self::Convertor(convertor) => {
                convertor.operands = [slots[0], slots[1]];
                convertor.results = [slots[2], slots[3]];
            }
            Self::Switch(switch) => switch.held = slots[0],
        }
        self
    }

    pub(crate) fn step(&mut self, ends: &mut Ends, speeds: &Speeds) {
        match self {
            Self::Producer(producer) => producer.step(ends, speeds.producer),
            Self::Consumer(consumer) => consumer.step(ends),
            Self::Convertor(convertor) => {
                convertor.step(ends, speeds.convertors[convertor.operation as usize])
            }
            Self::Switch(switch) => switch.step(ends),
            Self::Intake => Socket::ALL
                .into_iter()
                .for_each(|socket| _ = ends.take(socket)),
        }
    }

    /// Back to how it was built.
    pub(crate) fn reset(&mut self) {
        *self = match self {
            Self::Producer(producer) => Self::producer(producer.number, producer.stock),
            Self::Consumer(consumer) => Self::consumer(consumer.target, consumer.quota),
            Self::Convertor(convertor) => Self::convertor(convertor.operation),
            Self::Switch(switch) => Self::switch(switch.rule),
            Self::Intake => Self::Intake,
        };
    }

    /// Forgets what belonged to the pipe that was in `socket`.
    pub(crate) fn unplug(&mut self, socket: Socket) {
        match self {
            Self::Convertor(_) => self.reset(),
            Self::Consumer(consumer) => consumer.last = None,
            Self::Switch(switch) if switch.rule == Rule::Priority(socket) => {
                switch.rule = Rule::RoundRobin;
            }
            Self::Switch(_) | Self::Producer(_) | Self::Intake => {}
        }
    }
}

/// Puts its number on every output that has room.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Producer {
    pub number: Number,
    pub stock: Option<u32>,
    pub produced: u32,
    cooldown: Cooldown,
}

impl Producer {
    /// What is left of a limited stock.
    pub fn remaining(&self) -> Option<u32> {
        self.stock.map(|stock| stock.saturating_sub(self.produced))
    }

    fn step(&mut self, ends: &mut Ends, rate: Rate) {
        if !self.cooldown.step(rate) {
            return;
        }
        let mut has_worked = false;
        for socket in Socket::ALL {
            if self.remaining() != Some(0) && ends.give(socket, self.number) {
                self.produced = self.produced.saturating_add(1);
                has_worked = true;
            }
        }
        if has_worked {
            self.cooldown.start(rate);
        }
    }
}

/// Takes whatever arrives, even once it is satisfied, and counts what was right.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Consumer {
    pub target: Number,
    pub quota: u32,
    pub delivered: u32,
    pub rejected: u32,
    /// The latest arrival, right or wrong.
    pub last: Option<Number>,
}

impl Consumer {
    pub fn is_satisfied(&self) -> bool {
        self.delivered >= self.quota
    }

    fn step(&mut self, ends: &mut Ends) {
        for number in Socket::ALL.into_iter().filter_map(|s| ends.take(s)) {
            let count = if number == self.target {
                &mut self.delivered
            } else {
                &mut self.rejected
            };
            *count = count.saturating_add(1);
            self.last = Some(number);
        }
    }
}

/// Turns one number from each input into an answer.
///
/// A fault uses up the operands and yields nothing. A divider with a pipe on
/// only one output discards the other half of each answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convertor {
    pub operation: Operation,
    operands: [Option<Number>; 2],
    results: [Option<Number>; 2],
    cooldown: Cooldown,
    pub calculations: u32,
    pub last: Option<Calculation>,
}

/// One piece of a convertor's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calculation {
    pub a: Number,
    pub b: Number,
    pub answer: Result<Answer, Fault>,
}

impl Convertor {
    const INPUTS: [Socket; 2] = [Socket::A, Socket::B];
    const OUTPUTS: [Socket; 2] = [Socket::RESULT, Socket::REMAINDER];

    /// The error to show: it lasts until a calculation succeeds.
    pub fn fault(&self) -> Option<Fault> {
        self.last?.answer.err()
    }

    pub(crate) fn swap_operands(&mut self) {
        self.operands.reverse();
    }

    fn step(&mut self, ends: &mut Ends, rate: Rate) {
        if Self::OUTPUTS
            .iter()
            .any(|&socket| ends.is_connected(socket))
        {
            for (result, socket) in self.results.iter_mut().zip(Self::OUTPUTS) {
                result.take_if(|number| !ends.is_connected(socket) || ends.give(socket, *number));
            }
        }
        for (operand, socket) in self.operands.iter_mut().zip(Self::INPUTS) {
            *operand = operand.or_else(|| ends.take(socket));
        }
        let is_ready = self.cooldown.step(rate);
        if is_ready && let ([Some(a), Some(b)], [None, None]) = (self.operands, self.results) {
            self.cooldown.start(rate);
            let answer = self.operation.apply(a, b);
            if let Ok(answer) = answer {
                self.results = [Some(answer.result), answer.remainder];
            }
            self.operands = [None; 2];
            self.calculations = self.calculations.saturating_add(1);
            self.last = Some(Calculation { a, b, answer });
        }
    }
}

/// How a switch chooses among its inputs, and among its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// They take turns. One that is empty or blocked loses its turn.
    RoundRobin,
    /// This one goes first whenever it can. The others take turns.
    Priority(Socket),
}

/// Holds one number on its way from any input to any output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    pub rule: Rule,
    pub held: Option<Number>,
    next_input: Socket,
    next_output: Socket,
}

impl Switch {
    fn step(&mut self, ends: &mut Ends) {
        if let Some(number) = self.held {
            let give = |socket| ends.give(socket, number).then_some(());
            if self.rule.serve(&mut self.next_output, give).is_some() {
                self.held = None;
            }
        }
        if self.held.is_none() {
            self.held = self.rule.serve(&mut self.next_input, |s| ends.take(s));
        }
    }
}

impl Rule {
    /// Tries sockets in this rule's order until one works. `turn` is next in the round.
    fn serve<T>(
        self,
        turn: &mut Socket,
        mut attempt: impl FnMut(Socket) -> Option<T>,
    ) -> Option<T> {
        if let Self::Priority(favourite) = self
            && let Some(served) = attempt(favourite)
        {
            return Some(served);
        }
        Socket::ALL.iter().find_map(|_| {
            let socket = *turn;
            *turn = socket.next();
            attempt(socket)
        })
    }
}
