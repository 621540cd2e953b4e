//! What a program has done to its terminal, so that its shell can undo that however the program
//! ends.
//!
//! A program changes a terminal's *modes* by printing escape sequences: to hide the cursor, say.
//! All that a task prints passes through a parser here, which notes the modes in its task page.
//! `init` passes them on to the shell when the task ends.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pome_rt::TaskPage;
use spin::mutex::SpinMutex;
use vte::{Params, Parser, Perform};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modes: u16 {
        const ALTERNATE_SCREEN = 1 << 0;
        const HIDDEN_CURSOR = 1 << 1;
        const STYLE = 1 << 2;
        const SCROLL_REGION = 1 << 3;
        const NO_WRAP = 1 << 4;
        const APPLICATION_KEYS = 1 << 5;
        const MOUSE = 1 << 6;
        const BRACKETED_PASTE = 1 << 7;
        const LINE_DRAWING = 1 << 8;
        const INSERT = 1 << 9;
        const OF_OUTPUT = (1 << 10) - 1;
        /// Ctrl+C is a key like any other.
        const READS_CTRL_C = 1 << 15;
    }
}

const UNDO: [(Modes, &str); 10] = [
    (Modes::ALTERNATE_SCREEN, "\x1b[?1049l"),
    (Modes::HIDDEN_CURSOR, "\x1b[?25h"),
    // Setting the region moves the cursor, so that is saved and restored around it.
    (Modes::SCROLL_REGION, "\x1b7\x1b[r\x1b8"),
    (Modes::STYLE, "\x1b[0m"),
    (Modes::NO_WRAP, "\x1b[?7h"),
    (Modes::APPLICATION_KEYS, "\x1b[?1l"),
    (Modes::MOUSE, "\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l"),
    (Modes::BRACKETED_PASTE, "\x1b[?2004l"),
    (Modes::LINE_DRAWING, "\x1b(B"),
    (Modes::INSERT, "\x1b[4l"),
];

const ESCAPE: u8 = 0x1B;

/// The numbers by which `ESC [ ? n h` sets a mode and `ESC [ ? n l` resets it, with xterm's names.
mod private {
    pub const APPLICATION_CURSOR_KEYS: u16 = 1;
    pub const AUTO_WRAP: u16 = 7;
    pub const SHOW_CURSOR: u16 = 25;
    pub const ALTERNATE_SCREEN_OLD: u16 = 47;
    pub const ALTERNATE_SCREEN: u16 = 1047;
    pub const ALTERNATE_SCREEN_SAVING_CURSOR: u16 = 1049;
    pub const FIRST_MOUSE_MODE: u16 = 1000;
    pub const LAST_MOUSE_MODE: u16 = 1003;
    pub const BRACKETED_PASTE: u16 = 2004;
}

/// The same, without the `?`.
const INSERT_MODE: u16 = 4;

static HAS_ASKED: AtomicBool = AtomicBool::new(false);

impl Modes {
    pub fn own() -> Self {
        Self::from_bits_retain(TaskPage::own().terminal_modes())
    }

    pub fn set_own(self, is_on: bool) {
        let mut modes = Self::own();
        modes.set(self, is_on);
        TaskPage::own().set_terminal_modes(modes.bits());
    }

    /// What to print to have the terminal as it was.
    pub fn undo(self) -> impl Iterator<Item = &'static str> {
        let needed = UNDO
            .into_iter()
            .filter(move |&(mode, _)| self.contains(mode));
        needed.map(|(_, sequence)| sequence)
    }
}

/// Whether this task has asked its terminal a question since the last call.
pub fn take_question() -> bool {
    HAS_ASKED.swap(false, Relaxed)
}

impl Perform for Modes {
    fn csi_dispatch(&mut self, parameters: &Params, marks: &[u8], _: bool, action: char) {
        let mut numbers = parameters.iter().map(|parameter| parameter[0]);
        match (marks, action) {
            (b"?", 'h' | 'l') => {
                let is_set = action == 'h';
                for number in numbers {
                    match number {
                        private::APPLICATION_CURSOR_KEYS => {
                            self.set(Self::APPLICATION_KEYS, is_set)
                        }
                        private::AUTO_WRAP => self.set(Self::NO_WRAP, !is_set),
                        private::SHOW_CURSOR => self.set(Self::HIDDEN_CURSOR, !is_set),
                        private::ALTERNATE_SCREEN_OLD
                        | private::ALTERNATE_SCREEN
                        | private::ALTERNATE_SCREEN_SAVING_CURSOR => {
                            self.set(Self::ALTERNATE_SCREEN, is_set)
                        }
                        private::FIRST_MOUSE_MODE..=private::LAST_MOUSE_MODE => {
                            self.set(Self::MOUSE, is_set)
                        }
                        private::BRACKETED_PASTE => self.set(Self::BRACKETED_PASTE, is_set),
                        _ => {}
                    }
                }
            }
            ([], 'h' | 'l') if numbers.any(|number| number == INSERT_MODE) => {
                self.set(Self::INSERT, action == 'h')
            }
            ([], 'm') => self.set(Self::STYLE, numbers.any(|number| number != 0)),
            ([], 'r') => self.set(Self::SCROLL_REGION, numbers.any(|number| number != 0)),
            // These ask for the cursor's position, or for the kind of terminal.
            ([], 'n' | 'c') => HAS_ASKED.store(true, Relaxed),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, marks: &[u8], _: bool, byte: u8) {
        match (marks, byte) {
            (b"(", _) => self.set(Self::LINE_DRAWING, byte != b'B'),
            // A full reset.
            ([], b'c') => self.remove(Self::OF_OUTPUT),
            _ => {}
        }
    }
}

/// Takes note of bytes that are about to be sent to the terminal.
pub(crate) fn observe(bytes: &[u8]) {
    static PARSER: SpinMutex<Option<Parser<0>>> = SpinMutex::new(None);
    let mut parser = PARSER.lock();
    // Most programs never print an escape sequence.
    if parser.is_some() || bytes.contains(&ESCAPE) {
        let mut modes = Modes::own();
        parser
            .get_or_insert_with(Parser::new_with_size)
            .advance(&mut modes, bytes);
        TaskPage::own().set_terminal_modes(modes.bits());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(mut modes: Modes, output: impl IntoIterator<Item = &'static str>) -> Modes {
        let mut parser = Parser::<0>::new_with_size();
        output
            .into_iter()
            .for_each(|text| parser.advance(&mut modes, text.as_bytes()));
        modes
    }

    #[test]
    fn every_mode_is_seen_and_undone() {
        let output = [
            "\x1b[?10",
            "49h\x1b[?25;7l\x1b[1;31m\x1b[2;9r\x1b[?1;1002;2004h\x1b(0\x1b[4h",
        ];
        let modes = after(Modes::empty(), output);
        assert_eq!(modes, Modes::OF_OUTPUT);
        assert_eq!(after(modes, modes.undo()), Modes::empty());
        assert_eq!(
            after(Modes::empty(), ["\x1b[31mred\x1b[m"]).undo().count(),
            0
        );
    }
}
