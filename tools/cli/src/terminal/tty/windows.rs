//! The user's console, on Windows.

use std::io;

use crossterm_winapi::{ConsoleMode, Handle};

const ENABLE_PROCESSED_INPUT: u32 = 0x1;
const ENABLE_LINE_INPUT: u32 = 0x2;
const ENABLE_ECHO_INPUT: u32 = 0x4;
const ENABLE_VIRTUAL_TERMINAL_INPUT: u32 = 0x200;
const ENABLE_VIRTUAL_TERMINAL_PROCESSING: u32 = 0x4;

/// Each key is read at once and is not echoed, Ctrl+C too, and both directions speak a VT100's
/// escape sequences. It lasts until this is dropped.
pub struct RawMode([(ConsoleMode, u32); 2]);

impl RawMode {
    pub fn enter() -> io::Result<Self> {
        let input = ConsoleMode::from(Handle::current_in_handle()?);
        let output = ConsoleMode::from(Handle::current_out_handle()?);
        let (usual_input, usual_output) = (input.mode()?, output.mode()?);
        let raw = Self([(input.clone(), usual_input), (output.clone(), usual_output)]);
        let cooked = ENABLE_PROCESSED_INPUT | ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT;
        input.set_mode(usual_input & !cooked | ENABLE_VIRTUAL_TERMINAL_INPUT)?;
        output.set_mode(usual_output | ENABLE_VIRTUAL_TERMINAL_PROCESSING)?;
        Ok(raw)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        for (console, usual) in &self.0 {
            _ = console.set_mode(*usual);
        }
    }
}

pub fn is_foreground() -> bool {
    true
}

/// Here only a write that fails tells.
pub fn is_output_closed() -> bool {
    false
}
