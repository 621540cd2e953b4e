//! The 8042 PS/2 controller, with a keyboard on its first port and a mouse on its second.
//!
//! The controller holds one byte from either device, and interrupts when it has one. Its status
//! says whether there is a byte, and who sent it. Its "output" is what goes to the CPU, and its
//! "input" what comes from the CPU. This file only moves bytes, and `ps2/` works out what they
//! mean.

use core::time::Duration;

use pome_driver::hardware::Port;
use pome_driver::keyboard::{AbsoluteReport, Keyboard, PointerKind, Sender};
use pome_driver::{Driver, kernel_time};

use crate::{HAS_INTERRUPTS, vmmouse};

const DATA: Port = Port(0x60);
const STATUS: Port = Port(0x64);
const COMMAND: Port = Port(0x64);

const STATUS_OUTPUT_FULL: u8 = 0x01;
const STATUS_INPUT_FULL: u8 = 0x02;
const STATUS_FROM_MOUSE: u8 = 0x20;

// Commands for the controller.
const WRITE_CONFIGURATION: u8 = 0x60;
const DISABLE_KEYBOARD: u8 = 0xAD;
const ENABLE_KEYBOARD: u8 = 0xAE;
const WRITE_TO_MOUSE: u8 = 0xD4;

// Bits of its configuration byte.
const CONFIGURATION_INTERRUPTS: u8 = 0x03;
const CONFIGURATION_SYSTEM: u8 = 0x04;
/// Translate the keyboard's scancodes into set 1.
const CONFIGURATION_TRANSLATE: u8 = 0x40;

// Commands for the mouse.
const MOUSE_GET_ID: u8 = 0xF2;
const MOUSE_SET_RATE: u8 = 0xF3;
const MOUSE_ENABLE: u8 = 0xF4;
const MOUSE_DISABLE: u8 = 0xF5;
const MOUSE_ID_WHEEL: u8 = 3;
/// Setting these rates in turn asks a mouse to report its wheel.
const WHEEL_SAMPLE_RATES: [u8; 3] = [200, 100, 80];

const TIMEOUT: Duration = Duration::from_millis(20);

pub struct Controller {
    is_relative: bool,
}

/// Polls the status until it meets `condition`. `None`, here and below, is a timeout.
fn wait_for(condition: impl Fn(u8) -> bool) -> Option<()> {
    let deadline = kernel_time() + TIMEOUT;
    loop {
        // The time is read first, so that the status gets a last look even after a long stall.
        let is_late = kernel_time() > deadline;
        if condition(STATUS.read()) {
            return Some(());
        } else if is_late {
            return None;
        }
    }
}

fn send(port: Port, byte: u8) -> Option<()> {
    wait_for(|status| status & STATUS_INPUT_FULL == 0)?;
    port.write(byte);
    Some(())
}

fn mouse_answer() -> Option<u8> {
    loop {
        wait_for(|status| status & STATUS_OUTPUT_FULL != 0)?;
        let (status, byte) = (STATUS.read(), DATA.read());
        if status & STATUS_FROM_MOUSE != 0 {
            return Some(byte);
        }
    }
}

/// Sends a byte, and takes its acknowledgement.
fn tell_mouse(byte: u8) -> Option<u8> {
    send(COMMAND, WRITE_TO_MOUSE)?;
    send(DATA, byte)?;
    mouse_answer()
}

fn set_up_mouse() -> Option<PointerKind> {
    tell_mouse(MOUSE_DISABLE)?;
    for rate in WHEEL_SAMPLE_RATES {
        tell_mouse(MOUSE_SET_RATE)?;
        tell_mouse(rate)?;
    }
    tell_mouse(MOUSE_GET_ID)?;
    let has_wheel = mouse_answer()? == MOUSE_ID_WHEEL;
    tell_mouse(MOUSE_ENABLE)?;
    let is_absolute = vmmouse::enable();
    Some(if is_absolute {
        PointerKind::Absolute
    } else if has_wheel {
        PointerKind::Wheel
    } else {
        PointerKind::Plain
    })
}

impl Driver for Controller {
    fn start() -> Result<Self, &'static str> {
        let interrupts = if HAS_INTERRUPTS {
            CONFIGURATION_INTERRUPTS
        } else {
            0
        };
        let configuration = CONFIGURATION_SYSTEM | CONFIGURATION_TRANSLATE | interrupts;
        let absent = "this machine has no PS/2 controller";
        send(COMMAND, WRITE_CONFIGURATION).ok_or(absent)?;
        send(DATA, configuration).ok_or(absent)?;
        Ok(Self { is_relative: false })
    }
}

impl Keyboard for Controller {
    const POLL_INTERVAL: Option<Duration> = if HAS_INTERRUPTS {
        None
    } else {
        Some(Duration::from_millis(4))
    };

    fn set_up_pointer(&mut self) -> PointerKind {
        // Keys wait in the keyboard meanwhile, and stay out of the mouse's answers.
        send(COMMAND, DISABLE_KEYBOARD);
        let kind = set_up_mouse();
        send(COMMAND, ENABLE_KEYBOARD);
        kind.unwrap_or(PointerKind::Plain)
    }

    #[inline(always)]
    fn waiting_byte(&mut self) -> Option<(Sender, Port)> {
        let status = STATUS.read();
        let sender = if status & STATUS_FROM_MOUSE != 0 {
            Sender::Mouse
        } else {
            Sender::Keyboard
        };
        (status & STATUS_OUTPUT_FULL != 0).then_some((sender, DATA))
    }

    fn absolute_report(&mut self) -> Option<AbsoluteReport> {
        vmmouse::report(self.is_relative)
    }

    fn set_relative(&mut self, is_wanted: bool) -> bool {
        self.is_relative = is_wanted;
        vmmouse::set_relative(is_wanted);
        is_wanted
    }
}
