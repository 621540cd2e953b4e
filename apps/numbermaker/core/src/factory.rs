//! The graph: building it, and stepping it.

use alloc::{vec, vec::Vec};
use core::fmt;

use slab::Slab;

use crate::socket::{Ends, Links};
use crate::{Direction, Machine, Number, Pipe, Rule, Socket, Speeds};

/// Names a machine until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(u32);

/// Names a pipe until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PipeId(u32);

impl NodeId {
    /// A small number, fit to index a table of one's own.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl PipeId {
    /// A small number, fit to index a table of one's own.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Why two sockets cannot be joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConnectError {
    SocketTaken,
    WrongDirection,
    NoSlots,
}

impl fmt::Display for ConnectError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::SocketTaken => "a socket holds only one pipe",
            Self::WrongDirection => "a pipe runs from an output to an input",
            Self::NoSlots => "a pipe needs at least one slot",
        })
    }
}

impl core::error::Error for ConnectError {}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Node {
    machine: Machine,
    links: Links,
}

/// Machines and the pipes between them.
///
/// Methods panic if given the id of something that has been removed.
#[derive(Clone, Debug, Default)]
pub struct Factory {
    nodes: Slab<Node>,
    pipes: Slab<Pipe>,
    pub speeds: Speeds,
}

impl PartialEq for Factory {
    fn eq(&self, other: &Self) -> bool {
        self.speeds == other.speeds
            && self.nodes.iter().eq(&other.nodes)
            && self.pipes.iter().eq(&other.pipes)
    }
}

impl Eq for Factory {}

impl Factory {
    pub fn add(&mut self, machine: Machine) -> NodeId {
        let links = Links::default();
        NodeId(self.nodes.insert(Node { machine, links }) as u32)
    }

    /// Removes a machine, its pipes, and the numbers in them.
    pub fn remove(&mut self, node: NodeId) {
        for socket in Socket::ALL {
            if let Some((pipe, _)) = self.link(node, socket) {
                self.disconnect(pipe);
            }
        }
        self.nodes.remove(node.index());
    }

    /// Lays an empty pipe of `length` slots.
    pub fn connect(
        &mut self,
        from: (NodeId, Socket),
        to: (NodeId, Socket),
        length: usize,
    ) -> Result<PipeId, ConnectError> {
        self.connect_filled(from, to, vec![None; length])
    }

    /// Lays a pipe that has numbers in it already.
    pub fn connect_filled(
        &mut self,
        from: (NodeId, Socket),
        to: (NodeId, Socket),
        slots: Vec<Option<Number>>,
    ) -> Result<PipeId, ConnectError> {
        let ends = [(from, Direction::Out), (to, Direction::In)];
        for ((node, socket), direction) in ends {
            if !self.machine(node).allows(socket, direction) {
                return Err(ConnectError::WrongDirection);
            }
            if self.link(node, socket).is_some() || from == to {
                return Err(ConnectError::SocketTaken);
            }
        }
        if slots.is_empty() {
            return Err(ConnectError::NoSlots);
        }
        let pipe = PipeId(self.pipes.insert(Pipe::new(from, to, slots)) as u32);
        for ((node, socket), direction) in ends {
            self.nodes[node.index()].links[socket.index()] = Some((pipe, direction));
        }
        Ok(pipe)
    }

    /// Removes a pipe and the numbers in it. A convertor at either end is
    /// emptied, and a switch that favoured the pipe goes back to round robin.
    pub fn disconnect(&mut self, pipe: PipeId) {
        let pipe = self.detach(pipe);
        for (node, socket) in [pipe.from, pipe.to] {
            self.nodes[node.index()].machine.unplug(socket);
        }
    }

    /// Takes out a pipe that is about to be replaced. Its machines stay as they are.
    pub fn detach(&mut self, pipe: PipeId) -> Pipe {
        let pipe = self.pipes.remove(pipe.index());
        for (node, socket) in [pipe.from, pipe.to] {
            self.nodes[node.index()].links[socket.index()] = None;
        }
        pipe
    }

    /// Exchanges a convertor's two inputs, with what they have brought. Other machines ignore it.
    pub fn swap_inputs(&mut self, node: NodeId) {
        let Node { machine, links } = &mut self.nodes[node.index()];
        if let Machine::Convertor(convertor) = machine {
            convertor.swap_operands();
            links.swap(Socket::A.index(), Socket::B.index());
            for socket in [Socket::A, Socket::B] {
                if let Some((pipe, _)) = links[socket.index()] {
                    self.pipes[pipe.index()].to.1 = socket;
                }
            }
        }
    }

    /// Changes the rule of a switch. Other machines have none, and ignore it.
    pub fn set_rule(&mut self, node: NodeId, rule: Rule) {
        if let Machine::Switch(switch) = &mut self.nodes[node.index()].machine {
            switch.rule = rule;
        }
    }

    pub fn step(&mut self) {
        for (_, Node { machine, links }) in &mut self.nodes {
            let pipes = &mut self.pipes;
            machine.step(&mut Ends { links, pipes }, &self.speeds);
        }
        for (_, pipe) in &mut self.pipes {
            pipe.advance();
        }
    }

    /// Keeps what was built, but empties it, refills stocks and zeroes counts.
    pub fn rewind(&mut self) {
        for (_, node) in &mut self.nodes {
            node.machine.reset();
        }
        for (_, pipe) in &mut self.pipes {
            pipe.empty();
        }
    }

    pub fn machine(&self, node: NodeId) -> &Machine {
        &self.nodes[node.index()].machine
    }

    pub fn pipe(&self, pipe: PipeId) -> &Pipe {
        &self.pipes[pipe.index()]
    }

    /// The pipe in a socket, and which way it flows.
    pub fn link(&self, node: NodeId, socket: Socket) -> Option<(PipeId, Direction)> {
        self.nodes[node.index()].links[socket.index()]
    }

    pub fn machines(&self) -> impl Iterator<Item = (NodeId, &Machine)> {
        let nodes = self.nodes.iter();
        nodes.map(|(key, node)| (NodeId(key as u32), &node.machine))
    }

    pub fn pipes(&self) -> impl Iterator<Item = (PipeId, &Pipe)> {
        let pipes = self.pipes.iter();
        pipes.map(|(key, pipe)| (PipeId(key as u32), pipe))
    }
}
