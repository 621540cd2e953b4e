//! The commands that the shell does itself. They need no memory and no task, so they work when
//! there is none left. Those that take time or the keys are programs, which Ctrl+C can end.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::time::Duration;

use pome::{print, println};
use pome_abi::Endpoint;
use pome_abi::image::RoleKind;
use pome_inspect::driven_role;
use pome_protocols::system::{self, Explained};
use pome_protocols::{Error, clock, serial};
use pome_rt::{TaskPage, sys};

use crate::{drivers, files, inspect};

/// An empty error fails without a word.
pub type Outcome = Result<(), String>;

pub struct Builtin {
    /// The name, and a word for each argument.
    usage: &'static str,
    about: &'static str,
    action: fn(&[&str]) -> Outcome,
}

const fn builtin(
    usage: &'static str,
    about: &'static str,
    action: fn(&[&str]) -> Outcome,
) -> Builtin {
    Builtin {
        usage,
        about,
        action,
    }
}

const BUILTINS: &[Builtin] = &[
    builtin("help", "Shows this", help),
    builtin(
        "ls ...",
        "Lists the programs. `ls [-l] PATH` lists files",
        ls,
    ),
    builtin("ps", "Lists the tasks. `top` does it live", inspect::ps),
    builtin(
        "rights NAME|PID",
        "Shows what a task may touch",
        inspect::rights,
    ),
    builtin(
        "trace on|off|dump ...",
        "Records messages and IRQs. `dump N` prints the last N",
        inspect::trace,
    ),
    builtin(
        "kill NAME|PID",
        "Ends a task. A driver is restarted",
        drivers::kill,
    ),
    builtin("free", "Counts the free pages of memory", free),
    builtin(
        "drivers",
        "Shows which driver fills each role",
        drivers::list,
    ),
    builtin("lspci", "Lists the PCI devices", inspect::lspci),
    builtin("swap ROLE DRIVER", "Replaces a driver", drivers::swap),
    builtin(
        "reset ROLE",
        "Starts a role's default driver with new state",
        drivers::reset,
    ),
    builtin(
        "hang NAME",
        "Makes a driver spin forever, to try recovery",
        drivers::hang,
    ),
    builtin("date", "Prints the date and time", |_| {
        line(clock::CLIENT.date().map_err(clock_error)?)
    }),
    builtin("uptime", "Prints the time since boot", uptime),
    builtin("log", "Prints the recent log", log),
    builtin("echo ...", "Prints its arguments", |words| {
        line(words.join(" "))
    }),
    builtin("clear", "Clears the screen", clear),
    builtin("reboot", "Restarts the machine", |_| {
        go_down(system::Client::reboot)
    }),
    builtin("poweroff", "Turns the machine off", |_| {
        go_down(system::Client::power_off)
    }),
];

/// A program of the same name is run in place of one of these, since students write their own.
const REPLACEABLE: &[Builtin] = &[
    builtin("cd ...", "", files::cd),
    builtin("pwd", "", files::pwd),
    builtin("mkdir ...", "", files::mkdir),
    builtin("mv ...", "", files::mv),
    builtin("rm ...", "", files::rm),
    builtin("df", "", files::df),
    builtin("sync", "", files::sync),
    builtin("true ...", "", |_| Ok(())),
    builtin("false ...", "", |_| Err(String::new())),
];

pub fn find(name: &str) -> Option<&'static Builtin> {
    BUILTINS
        .iter()
        .chain(REPLACEABLE)
        .find(|builtin| builtin.name() == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().chain(REPLACEABLE).map(Builtin::name)
}

impl Builtin {
    fn name(&self) -> &str {
        self.usage.split(' ').next().unwrap_or_default()
    }

    pub fn gives_way(&self) -> bool {
        REPLACEABLE
            .iter()
            .any(|builtin| builtin.usage == self.usage)
            && programs().any(|(program, _)| program.name.as_str() == self.name())
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        if !self.usage.ends_with("...") && arguments.len() != self.usage.matches(' ').count() {
            return Err(format!("usage: {}", self.usage));
        }
        (self.action)(arguments)
    }
}

pub fn explain(error: impl Into<Explained>) -> String {
    error.into().to_string()
}

fn line(text: impl Display) -> Outcome {
    println!("{text}");
    Ok(())
}

fn help(_: &[&str]) -> Outcome {
    println!(
        "{:22}Runs a program; so does its name alone",
        "run NAME [ARGS] [&]"
    );
    for Builtin { usage, about, .. } in BUILTINS {
        println!("{usage:22}{about}");
    }
    let names = Vec::from_iter(names().skip(BUILTINS.len()));
    println!("Also:     {}; | < > >> ; && || $?", names.join(" "));
    let apps = programs().filter(|(program, _)| program.is_app != 0 && !is_server(program));
    let mut row = String::from("Programs:");
    for (program, _) in apps {
        if row.len() + program.name.as_str().len() >= 79 {
            println!(
                "{}",
                core::mem::replace(&mut row, " ".repeat("Programs:".len()))
            );
        }
        row = format!("{row} {}", program.name);
    }
    line(format_args!(
        "{row}\nCtrl+C ends a program. Tab completes. Up recalls lines. PgUp scrolls."
    ))
}

fn is_server(program: &system::ProgramInfo) -> bool {
    Endpoint::new(program.serves.into()).is_some()
}

pub fn programs() -> impl Iterator<Item = (system::ProgramInfo, String)> {
    let programs = (0..).map_while(|index| system::CLIENT.program(index).ok());
    programs.map(|program| (program, TaskPage::own().read_text().as_str().into()))
}

fn ls(words: &[&str]) -> Outcome {
    if !words.is_empty() {
        return files::ls(words);
    }
    let mut programs: Vec<_> = programs().collect();
    // The apps come last, so that they are what stays on the screen.
    programs.sort_by_key(|(it, _)| {
        (
            it.is_app != 0 && !is_server(it),
            it.serves,
            it.name.to_string(),
        )
    });
    for (program, about) in programs {
        let kind = if program.is_app != 0 { "app" } else { "system" };
        let role = system::CLIENT.role(program.serves).ok();
        let role = role.filter(|role| role.kind != RoleKind::Shell as u8);
        let kind = role.as_ref().map_or(kind, |role| role.name.as_str());
        println!("{:13} {kind:9} {about}", program.name);
    }
    Ok(())
}

fn free(_: &[&str]) -> Outcome {
    let memory = system::CLIENT.memory().map_err(explain)?;
    line(format_args!(
        "free_pages={} total_pages={}",
        memory.free_pages, memory.total_pages
    ))
}

fn clock_error(error: Error) -> String {
    format!("cannot ask the clock: {error}")
}

fn uptime(_: &[&str]) -> Outcome {
    let now = clock::CLIENT.now().map_err(clock_error)?;
    line(format_args!("uptime_ms={}", now.since_boot().as_millis()))
}

fn log(_: &[&str]) -> Outcome {
    let (mut position, mut text) = (0, Vec::new());
    loop {
        let excerpt = serial::CLIENT.read_log(position).map_err(explain)?;
        for &byte in excerpt.text.bytes() {
            text.push(byte);
            if byte == b'\n' {
                print!("{}", String::from_utf8_lossy(&core::mem::take(&mut text)));
            }
        }
        if !excerpt.text.has_more() {
            return Ok(());
        }
        position = excerpt.next;
    }
}

fn clear(_: &[&str]) -> Outcome {
    print!("\x1b[2J\x1b[H");
    Ok(())
}

fn go_down(request: fn(system::Client) -> Result<(), Error>) -> Outcome {
    files::shut_down();
    let failure = request(system::CLIENT).map_err(explain).err();
    let failure = failure.unwrap_or_else(|| {
        sys::pause(Duration::from_secs(5));
        "the machine did not respond".into()
    });
    // The machine goes on, so it needs its files again.
    if let Ok(files) = driven_role(pome_abi::storage::FILES) {
        _ = system::CLIENT.reset(files.index() as u8);
    }
    Err(failure)
}
