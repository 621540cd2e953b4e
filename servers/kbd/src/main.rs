//! The PS/2 keyboard and mouse, on IRQ 1 and 12.

#![no_std]
#![no_main]

mod controller;
mod ps2;
mod vmmouse;

const HAS_INTERRUPTS: bool = true;

pome_driver::main!(keyboard, ps2::Ps2<controller::Controller>);
