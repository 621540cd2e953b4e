//! The PS/2 keyboard and mouse, by looking every few milliseconds.

#![no_std]
#![no_main]

mod controller;
mod ps2;
mod vmmouse;

const HAS_INTERRUPTS: bool = false;

pome_driver::main!(keyboard, ps2::Ps2<controller::Controller>);
