//! The keyboard and mouse, on IRQ 1 and 12.

#![no_std]
#![no_main]

pome_driver::main!(
    keyboard,
    old_keyboard_device::Controller<{ old_keyboard_device::INTERRUPTING }>
);
