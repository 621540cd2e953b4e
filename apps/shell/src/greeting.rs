//! What a shell prints when it starts.

use alloc::format;
use alloc::string::String;

use pome::println;
use pome_protocols::modes::Modes;
use pome_protocols::system::CLIENT;
use pome_rt::TaskPage;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A program, and what to say of it.
const INVITATIONS: [(&str, &str); 5] = [
    ("games", "Choose a game, or type its name:"),
    ("snake", "  Eat apples until you fill the field"),
    ("tetris", "  Fill rows with falling pieces"),
    ("numbermaker", "  Build arithmetic out of pipes"),
    ("monitor", "Watch the tasks, and kill drivers. Ctrl+` opens it over any game."),
];

const GREEN: &str = "\x1b[92m";
const YELLOW: &str = "\x1b[93m";
const PLAIN: &str = "\x1b[0m";

/// A system need not have them all.
fn has_program(name: &str) -> bool {
    TaskPage::own().write_letter(name);
    CLIENT.grants().is_ok()
}

pub fn greet(is_serial: bool) {
    if is_serial {
        println!("Pome {VERSION}. Type help for the commands, or games to play.");
        return;
    }
    // The last shell may have died under a program that had changed the terminal's modes.
    let mut text = String::from_iter(Modes::OF_OUTPUT.undo());
    text += &format!(
        "{GREEN}Pome{PLAIN} {VERSION}. A microkernel: it only schedules tasks and passes messages.\n\
         Its drivers are ordinary programs. Kill one, and the game goes on.\n\n"
    );
    let offered = INVITATIONS.into_iter().filter(|(name, _)| has_program(name));
    for (name, about) in offered.chain([("help", "List the commands")]) {
        text += &format!("  {YELLOW}{name:13}{PLAIN}{about}\n");
    }
    println!("{text}");
}
