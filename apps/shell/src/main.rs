//! The shell. `init` starts two: one on the screen and keyboard, and one on COM1.

#![no_std]
#![no_main]

extern crate alloc;

mod builtins;
mod files;
mod input;
mod inspect;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use command_line::{Editor, Entry, MAX_LINE};
use pome::{print, println};
use pome_protocols::system::{self, Outcome, Pid};
use pome_protocols::terminal::FRESH_LINE;

use input::Input;

pome::main!(main);

const PROMPT: &str = "pome> ";

fn main() {
    let mut arguments = pome::args();
    let mut input = Input::new(arguments.next() == Some("serial"));
    let mut editor = Editor::default();
    // Grow the heap once, to hold the longest history, so that `free` stays steady.
    drop(core::hint::black_box(Vec::<u8>::with_capacity(
        128 * MAX_LINE,
    )));

    // Connect now, since there may be no memory for that by the time of `poweroff`.
    _ = pome::files::protocol::connect();

    input.greet();
    if let Some(line) = arguments.next().filter(|line| !line.is_empty()) {
        report(execute(&format!("{line} &"), &mut input));
    }
    loop {
        report(match read_line(&mut editor, &mut input) {
            Entry::Line(line) => execute(&line, &mut input),
            Entry::TooLong => Err(format!(
                "the line is too long: the limit is {MAX_LINE} bytes"
            )),
            Entry::Incomplete => Err("part of the line was lost with the last shell".into()),
        });
    }
}

fn report(result: Result<(), String>) {
    if let Err(reason) = result {
        println!("{FRESH_LINE}error: {reason}");
    }
}

fn read_line(editor: &mut Editor, input: &mut Input) -> Entry {
    let mut echo = String::from(PROMPT);
    loop {
        let mut entry = None;
        while entry.is_none()
            && echo.len() < MAX_LINE
            && let Some(edit) = input.next_edit()
        {
            entry = editor.apply(edit, &mut echo);
        }
        let may_have_more = !echo.is_empty();
        if may_have_more {
            print!("{}", core::mem::take(&mut echo));
        }
        if let Some(entry) = entry {
            return entry;
        }
        if !may_have_more && input.wait(None).intersects(system::NEWS) {
            while let Some((_, outcome, report)) = system::collect() {
                if outcome == Outcome::Failed {
                    echo = format!("{echo}\nerror: {report}");
                }
            }
            if !echo.is_empty() {
                echo = format!("{echo}\n{PROMPT}");
                editor.redraw(&mut echo);
            }
        }
    }
}

fn execute(line: &str, input: &mut Input) -> Result<(), String> {
    let command = command_line::parse(line)?;
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    let program = match words[..] {
        [] => return Ok(()),
        ["run"] => return Err("usage: run NAME [ARGS] [&]".into()),
        ["run", ref program @ ..] => program,
        [name, ref arguments @ ..] => match builtins::find(name) {
            Some(builtin) if !builtin.gives_way() => return builtin.run(arguments),
            _ => &words,
        },
    };
    let pid = system::spawn(program, command.background)
        .map_err(|error| advice(program[0]).unwrap_or_else(|| error.to_string()))?;
    await_child(Some(pid).filter(|_| !command.background), input)
}

/// For a name that is no program's, but whose meaning is clear.
fn advice(name: &str) -> Option<String> {
    let advice = match name {
        "exit" | "quit" => format!("there is no '{name}'; `poweroff` turns the machine off"),
        _ if builtins::find(name).is_some() => format!("'{name}' is built in; leave out `run`"),
        _ => return None,
    };
    let is_program = builtins::programs().any(|(program, _)| program.name.as_str() == name);
    (!is_program).then_some(advice)
}

/// Collects the children that have ended, and waits until `foreground` is among them.
fn await_child(foreground: Option<Pid>, input: &mut Input) -> Result<(), String> {
    let front = foreground.and_then(|pid| Some(system::CLIENT.activity(pid).ok()?.task));
    let mut result = None;
    loop {
        while let Some((pid, outcome, why)) = system::collect() {
            match (outcome, Some(pid) == foreground) {
                (Outcome::Succeeded, true) => result = Some(Ok(())),
                (Outcome::Interrupted, true) => {
                    println!("^C");
                    result = Some(Ok(()));
                }
                (_, true) => result = Some(Err(why.as_str().into())),
                (Outcome::Failed, false) => report(Err(why.as_str().into())),
                (_, false) => {}
            }
        }
        if foreground.is_none() || result.is_some() {
            return result.unwrap_or(Ok(()));
        }
        input.watch_for_interrupt();
        input.wait(front);
    }
}
