//! How many calls of each kind were made, and how many succeeded.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};

use pome_abi::{Role, Syscall};
use pome_protocols::{clock, display, keyboard, mirror, serial, sound, system};

const ROWS: usize = Role::ALL.len() + Row::OTHERS.len();
/// A column for each number that means something, and then one for all others.
const COLUMNS: usize = 40;
const PREFIX: &str = "tally";

/// Whom a call goes to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Row {
    Role(Role),
    Files,
    Disk,
    Pipes,
    Monitor,
    Kernel,
}

impl Row {
    const OTHERS: [Self; 5] = [
        Self::Files,
        Self::Disk,
        Self::Pipes,
        Self::Monitor,
        Self::Kernel,
    ];

    fn all() -> impl Iterator<Item = Self> {
        Role::ALL
            .iter()
            .map(|&role| Self::Role(role))
            .chain(Self::OTHERS)
    }
}

#[derive(Clone, Copy, Default)]
struct Count {
    made: u64,
    succeeded: u64,
}

pub struct Tally([[Count; COLUMNS]; ROWS]);

impl Default for Tally {
    fn default() -> Self {
        Self([[Count::default(); _]; _])
    }
}

fn names(kinds: &[impl Debug]) -> Vec<String> {
    kinds.iter().map(|kind| format!("{kind:?}")).collect()
}

impl Tally {
    /// `number` is `None` for a call that does not exist.
    pub(crate) fn record(&mut self, row: Row, number: Option<u64>, succeeded: bool) {
        let row = Row::all()
            .position(|other| other == row)
            .expect("all rows are listed");
        let count = &mut self.0[row][number.map_or(COLUMNS - 1, |number| number as usize)];
        count.made += 1;
        count.succeeded += u64::from(succeeded);
    }

    pub fn calls(&self) -> u64 {
        self.0.as_flattened().iter().map(|count| count.made).sum()
    }

    pub(crate) fn encode(&self) -> String {
        let counts = self.0.as_flattened().iter().enumerate();
        counts
            .filter(|(_, count)| count.made > 0)
            .fold(PREFIX.into(), |text, (index, count)| {
                text + &format!(" {index} {} {}", count.made, count.succeeded)
            })
    }

    /// Adds the tally in a task's last words, if that is what they are.
    pub fn add(&mut self, last_words: &str) -> Option<()> {
        let numbers = last_words.strip_prefix(PREFIX)?.split_whitespace();
        let numbers: Vec<u64> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
        for &[index, made, succeeded] in numbers.as_chunks().0 {
            let count = self.0.as_flattened_mut().get_mut(index as usize)?;
            count.made += made;
            count.succeeded += succeeded;
        }
        Some(())
    }
}

/// `ROLE KIND=SUCCEEDED/MADE ...`, in lines that fit the console.
impl Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (row, counts) in Row::all().zip(&self.0) {
            let kinds = match row {
                Row::Kernel => names(Syscall::ALL),
                Row::Files => names(pome::files::protocol::Operation::ALL),
                Row::Disk => names(pome::disk::Operation::ALL),
                Row::Pipes => names(pome::io::pipes::Operation::ALL),
                Row::Monitor => names(monitor::protocol::Operation::ALL),
                Row::Role(Role::System) => names(system::Operation::ALL),
                Row::Role(Role::Serial) => names(serial::Operation::ALL),
                Row::Role(Role::Keyboard) => names(keyboard::Operation::ALL),
                Row::Role(Role::Display) => names(display::Operation::ALL),
                Row::Role(Role::Sound) => names(sound::Operation::ALL),
                Row::Role(Role::Clock) => names(clock::Operation::ALL),
                Row::Role(Role::Mirror) => names(mirror::Operation::ALL),
                Row::Role(_) => continue,
            };
            let heading = format!(
                "{:8}",
                match row {
                    Row::Role(role) => role.name(),
                    Row::Files => "files",
                    Row::Disk => "disk",
                    Row::Pipes => "pipes",
                    Row::Monitor => "monitor",
                    Row::Kernel => "kernel",
                }
            );
            let mut line = heading.clone();
            for (column, Count { made, succeeded }) in counts.iter().enumerate() {
                if *made == 0 {
                    continue;
                }
                let kind = kinds.get(column).map_or("unknown", String::as_str);
                let field = format!(" {kind}={succeeded}/{made}");
                if line.len() + field.len() >= 80 {
                    writeln!(formatter, "{line}")?;
                    line.clone_from(&heading);
                }
                line += &field;
            }
            if line != heading {
                writeln!(formatter, "{line}")?;
            }
        }
        Ok(())
    }
}
