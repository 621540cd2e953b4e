//! What a shell prints when it starts.

use alloc::format;
use alloc::string::String;

use pome::println;
use pome_protocols::modes::Modes;
use pome_protocols::system::CLIENT;
use pome_rt::TaskPage;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each letter of the logo: its colour, and its rows.
const LOGO: [(&str, [&str; 3]); 4] = [
    ("\x1b[91m", ["█▀▀█", "█▄▄█", "█   "]),
    ("\x1b[93m", ["█▀▀█", "█  █", "█▄▄█"]),
    ("\x1b[92m", ["█▀█▀█", "█ █ █", "█ █ █"]),
    ("\x1b[96m", ["█▀▀", "█▀▀", "█▄▄"]),
];

/// A program, and what to say of it.
const INVITATIONS: [(&str, &str); 5] = [
    ("games", "Choose a game, and see your records"),
    ("snake", "Eat apples until you fill the field"),
    ("tetris", "Fill rows with falling pieces"),
    ("numbermaker", "Build arithmetic out of pipes"),
    (
        "monitor",
        "Watch the tasks, and kill drivers. Over a game: Ctrl+`",
    ),
];

const YELLOW: &str = "\x1b[93m";
const PLAIN: &str = "\x1b[0m";

/// A system need not have them all.
fn has_program(name: &str) -> bool {
    TaskPage::own().write_text(name);
    CLIENT.grants().is_ok()
}

pub fn greet(is_serial: bool) {
    if is_serial {
        println!("Pome {VERSION}. Type help for the commands, or games to play.");
        return;
    }
    // The last shell may have died under a program that had changed the terminal's modes.
    let mut text = String::from_iter(Modes::OF_OUTPUT.undo());
    let about = [
        &format!("Pome {VERSION} is a microkernel: it only schedules tasks"),
        "and passes messages. Its drivers are ordinary programs.",
        "Kill one, and the game goes on.",
    ];
    for (row, words) in about.into_iter().enumerate() {
        text += "\n ";
        for (color, letter) in LOGO {
            text += &format!(" {color}{}", letter[row]);
        }
        text += &format!("{PLAIN}   {words}");
    }
    text += "\n\n";
    let offered = INVITATIONS
        .into_iter()
        .filter(|(name, _)| has_program(name));
    for (name, about) in offered.chain([("help", "List the commands")]) {
        text += &format!("  {YELLOW}{name:22}{PLAIN}{about}\n");
    }
    println!("{text}");
}
