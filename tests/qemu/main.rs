//! Pome judged from outside, in QEMU, with a module per topic. docs/testing.md is the guide.

mod c;
mod campaigns;
mod chaos;
mod compiling;
mod conformance;
mod debugging;
mod devices;
mod drills;
mod escapes;
mod examples;
mod exhaustion;
mod faults;
mod files;
mod folders;
mod harness;
mod input;
mod machines;
mod memory;
mod numbermaker;
mod pci;
mod performance;
mod pointer;
mod processes;
mod project;
mod push;
mod recovery;
mod released;
mod saves;
mod scenarios;
mod servers;
mod services;
mod shell;
#[path = "../../templates/tests/skeleton_app.rs"]
mod skeleton_app;
#[path = "../../templates/tests/skeleton_driver.rs"]
mod skeleton_driver;
mod snake;
mod streams;
mod swap;
mod syscalls;
mod systems;
mod tetris;
mod tracing;
mod wrong_drivers;
