//! What a shell does for the commands that it has started.

use pome_abi::Slot;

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

    /// For the command in front at the serial shell: the next character typed there, or zero.
    /// After a zero the caller is woken when more comes.
    fn typed() -> u32;
}
