//! What a shell does for the commands that it has started.

use pome_abi::Slot;

use crate::terminal::Chunk;

/// There is a role for each terminal's shell, and a command holds that of its own in one slot.
struct OwnShell;

impl OwnShell {
    #[cfg_attr(
        not(target_os = "none"),
        expect(dead_code, reason = "only mkimage needs it")
    )]
    const fn name(self) -> &'static str {
        "shell"
    }

    const fn slot(self) -> Slot {
        Slot::SHELL
    }
}

crate::protocol! {
    role: OwnShell;

    /// For a command in front at the serial shell: the next character typed there, or zero.
    /// After a zero the caller is woken when more comes.
    fn typed() -> u32;
    /// The same for up to `most` bytes, as they are, and none past the end of a line. With a `most`
    /// of zero, the chunk only tells whether it has more.
    fn read(most: u8) -> Chunk;
    /// The rows and columns of the shell's terminal.
    fn size() -> [u16; 2];
}
