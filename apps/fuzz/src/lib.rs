//! A task that makes random calls, most of them valid, and checks the answers that it can predict.
//!
//! `fuzz` shares its calls out among such tasks. A counted one makes its share and leaves a
//! [`Tally`] as its last words. A doomed one is there to die at a bad moment, and takes its tally
//! with it, so its calls come on top of those that were asked for.

#![no_std]

extern crate alloc;

mod dice;
mod disk;
mod files;
mod memory;
mod monitor;
mod pipes;
mod requests;
mod syscalls;
mod tally;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use pome_abi::{Message, Notifications, TaskId};
use pome_protocols::system::{self, Explained, Pid};
use pome_rt::{Ending, sys};

pub use dice::Dice;
pub use files::FOLDER;
use files::Files;
pub use tally::Tally;

/// The program that calls, and the one that also serves the `mirror` role.
pub const CLIENT: &str = "fuzz";
pub const SERVER: &str = "fuzz-mirror";

/// One call in this many goes to `files`, which takes far longer over it than the others do.
const FILES_SHARE: u64 = 25;
/// The same for the pipes.
const PIPES_SHARE: u64 = 25;
/// The same for the disk.
const DISK_SHARE: u64 = 100;
/// The same for the monitor, which draws a whole panel when it opens.
const MONITOR_SHARE: u64 = 1000;

/// What one task is to do.
#[derive(Clone, Copy)]
pub struct Orders {
    pub seed: u64,
    pub calls: u32,
    pub is_doomed: bool,
    /// Whether to call the files, the disk and the monitor too. That leaves files behind and closes
    /// the panel, so it is not the default.
    pub calls_all: bool,
}

impl Orders {
    pub fn doomed(dice: &mut Dice, calls_all: bool) -> Self {
        Self {
            seed: dice.any(),
            calls: dice.below(200) as u32,
            is_doomed: true,
            calls_all,
        }
    }

    pub fn give_to(self, program: &str) -> Result<Pid, Explained> {
        let fate = if self.is_doomed {
            "--doomed"
        } else {
            "--counted"
        };
        let (seed, calls) = (self.seed.to_string(), self.calls.to_string());
        let all = self.calls_all.to_string();
        system::spawn(&[program, fate, &seed, &calls, &all], false)
    }

    /// This task's own, if it was given any.
    pub fn received() -> Option<Self> {
        let [fate @ ("--doomed" | "--counted"), seed, calls, all] =
            pome::args().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Self {
            seed: seed.parse().ok()?,
            calls: calls.parse().ok()?,
            is_doomed: fate == "--doomed",
            calls_all: all.parse().ok()?,
        })
    }

    pub fn carry_out(self) -> ! {
        let mut fuzzer = Fuzzer {
            dice: Dice::new(self.seed),
            tally: Tally::default(),
            is_server: pome_rt::name() == SERVER,
            is_doomed: self.is_doomed,
            calls_all: self.calls_all,
            mapped: 0,
            children: Vec::new(),
            owed_reply: None,
            last_caller: TaskId::NONE,
        };
        let mut files = self
            .calls_all
            .then(Files::open)
            .transpose()
            .unwrap_or_else(|error| {
                pome_rt::exit(Ending::Failed, format!("cannot use the files: {error}"))
            });
        // A system may leave the pipes out.
        let mut pipe = pipes::Pipe::connect().ok();
        // Or it may not let the fuzzer call the disk or the monitor.
        let disk = self.calls_all.then(disk::Disk::open).and_then(Result::ok);
        let monitor = self
            .calls_all
            .then(::monitor::protocol::connect)
            .and_then(Result::ok);
        let mut made = 0;
        while made < self.calls {
            if let Some(files) = files.as_mut().filter(|_| fuzzer.dice.one_in(FILES_SHARE)) {
                made += u32::from(fuzzer.use_files(files).is_some());
                continue;
            }
            if let Some(pipe) = pipe.as_mut().filter(|_| fuzzer.dice.one_in(PIPES_SHARE)) {
                made += u32::from(fuzzer.use_pipe(pipe).is_some());
                continue;
            }
            if let Some(disk) = disk.as_ref().filter(|_| fuzzer.dice.one_in(DISK_SHARE)) {
                made += u32::from(fuzzer.use_disk(disk).is_some());
                continue;
            }
            made += 1;
            if let Some(monitor) = monitor.filter(|_| fuzzer.dice.one_in(MONITOR_SHARE)) {
                fuzzer.use_monitor(monitor);
            } else if fuzzer.dice.one_in(if fuzzer.is_server { 8 } else { 2 }) {
                fuzzer.request();
            } else {
                fuzzer.system_call();
            }
        }
        if self.is_doomed {
            fuzzer.meet_doom();
        }
        // Only a failure's last words reach the parent.
        pome_rt::exit(Ending::Failed, fuzzer.tally.encode())
    }
}

struct Fuzzer {
    dice: Dice,
    tally: Tally,
    is_server: bool,
    is_doomed: bool,
    calls_all: bool,
    /// A bit for each page of the arena.
    mapped: u64,
    /// Those that have not been collected.
    children: Vec<Pid>,
    /// Unless the caller has died since.
    owed_reply: Option<Message>,
    last_caller: TaskId,
}

/// Starts the last words of a task that got a wrong answer.
const FINDING: &str = "wrong answer: ";

/// Whether a task's last words tell of a wrong answer.
pub fn is_finding(report: &str) -> bool {
    report.starts_with(FINDING)
}

fn expect(is_right: bool, describe: impl FnOnce() -> String) {
    if !is_right {
        pome_rt::exit(Ending::Failed, format!("{FINDING}{}", describe()));
    }
}

impl Fuzzer {
    fn meet_doom(&mut self) -> ! {
        const FORBIDDEN: [u64; 3] = [8, 1 << 63, u64::MAX];
        match self.dice.below(4) {
            0 => pome_rt::exit(Ending::Succeeded, ""),
            // SAFETY: nothing is mapped there, so the task ends here, of a fault.
            1 | 2 => unsafe { (self.dice.pick(&FORBIDDEN) as *mut u8).write_volatile(0) },
            _ => {}
        }
        loop {
            sys::wait(Notifications::NONE);
        }
    }
}
