//! The file system on the host: against a model, through crashes, and against other systems' tools.

mod crashes;
mod disk;
mod hosts;
mod limits;
mod model;
mod tools;
