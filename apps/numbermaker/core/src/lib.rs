//! Numbermaker's Core: a directed graph of machines joined by pipes. It knows
//! nothing of cells or of the screen.
//!
//! A step has two halves. First every machine looks at its pipes *as they were
//! when the step began*, and notes on each what it gives or takes. Then every
//! pipe applies its notes and moves along. Each end of a pipe belongs to one
//! machine, so no machine sees what another did in the same step. That is why
//! build order cannot matter, why loops need no special care, and why a step
//! visits each machine and slot once.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod factory;
mod machine;
mod operation;
mod pipe;
mod socket;
mod speed;

pub use factory::{ConnectError, Factory, NodeId, PipeId};
pub use machine::{Calculation, Consumer, Convertor, Machine, Producer, Rule, Switch};
pub use operation::{Answer, Fault, Operation};
pub use pipe::Pipe;
pub use socket::{Direction, Socket};
pub use speed::{Rate, Speeds};

/// What travels through the pipes.
pub type Number = i32;
