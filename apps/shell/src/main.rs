//! The shell. `init` starts two: one on the screen and keyboard, and one on COM1.

#![no_std]
#![no_main]

extern crate alloc;

mod builtins;
mod complete;
mod drivers;
mod files;
mod greeting;
mod input;
mod inspect;
mod jobs;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use command_line::{Edit, Editor, Entry, MAX_LINE, PROMPT};
use pome::print;

use complete::{Completion, complete};
use input::Input;
use jobs::{Jobs, complain};

pome::main!(main);

fn main() {
    let mut arguments = pome::args();
    let is_serial = arguments.next() == Some("serial");
    let mut input = Input::new(is_serial);
    let (mut editor, mut jobs) = (Editor::default(), Jobs::default());
    jobs.is_interactive = true;
    // Grow the heap once, to hold the longest history, so that `free` stays steady.
    drop(core::hint::black_box(Vec::<u8>::with_capacity(
        128 * MAX_LINE,
    )));

    // Connect now, since there may be no memory for that by the time of `poweroff`.
    _ = pome::files::protocol::connect();
    _ = pome::io::pipes::connect().and_then(|pipes| pipes.close_all());

    greeting::greet(is_serial);
    if let Some(line) = arguments.next().filter(|line| !line.is_empty()) {
        // It leaves the prompt free, unless it ends with a semicolon.
        let line = format!("{line}{}", if line.ends_with(';') { "" } else { " &" });
        jobs.run(&line, |front| input.attend(front));
    }
    loop {
        match read_line(&mut editor, &mut input, &mut jobs) {
            Entry::Line(line) => jobs.run(&line, |front| input.attend(front)),
            Entry::TooLong => complain(&format!(
                "the line is too long: the limit is {MAX_LINE} bytes"
            )),
            Entry::Incomplete => complain("part of the line was lost with the last shell"),
        }
    }
}

fn apply(edit: Edit, editor: &mut Editor, input: &mut Input, echo: &mut String) -> Option<Entry> {
    if editor.needs_columns(edit) {
        print!("{}", core::mem::take(echo));
        editor.set_columns(input.size()[1].into());
    }
    if edit != Edit::Complete {
        return editor.apply(edit, echo);
    }
    match complete(editor.before_cursor()) {
        Completion::Text(text) => text
            .chars()
            .for_each(|it| _ = editor.apply(Edit::Insert(it), echo)),
        Completion::Choices(names) => editor.interject(&names.join("  "), echo),
    }
    None
}

fn read_line(editor: &mut Editor, input: &mut Input, jobs: &mut Jobs) -> Entry {
    let mut echo = String::from(PROMPT);
    loop {
        let mut entry = None;
        while entry.is_none()
            && echo.len() < MAX_LINE
            && let Some(edit) = input.next_edit()
        {
            entry = apply(edit, editor, input, &mut echo);
        }
        let may_have_more = !echo.is_empty();
        if may_have_more {
            print!("{}", core::mem::take(&mut echo));
        }
        if let Some(entry) = entry {
            return entry;
        }
        if !may_have_more && input.wait_at_prompt() {
            while let Some(status) = jobs.next_end() {
                if jobs.is_news(&status) {
                    editor.interject(&format!("error: {}", status.report()), &mut echo);
                }
            }
        }
    }
}
