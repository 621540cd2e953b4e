//! `ps`, `top`, `rights`, `trace` and `run --trace`.

use std::collections::{HashMap, HashSet};
use std::fs;

use anyhow::{Context, Result};
use pome_harness::trace::Recorder;
use pome_tests::{Fields, Key, Machine, VideoMode, boot, machine};
use serde_json::Value;

/// The columns of the newest task with this name, by their headers.
fn row<'table>(table: &'table str, name: &str) -> HashMap<&'table str, String> {
    let line = |name| {
        let mut lines = table.lines().rev();
        let line = lines.find(|line| line.split_whitespace().nth(1) == Some(name));
        line.unwrap_or_else(|| panic!("no {name} in {table}"))
            .split_whitespace()
    };
    let (mut cells, mut row) = (line(name), HashMap::new());
    for header in line("NAME") {
        let count = if header == "STATE" { usize::MAX } else { 1 };
        row.insert(
            header,
            cells.by_ref().take(count).collect::<Vec<_>>().join(" "),
        );
    }
    row
}

fn wait_for_state(pome: &mut Machine, name: &str, state: &str) -> Result<()> {
    Ok(
        pome.wait_until(&format!("{name} to be in the state {state}"), |pome| {
            Ok((row(&pome.run("ps")?, name)["STATE"] == state).then_some(()))
        })?,
    )
}

#[track_caller]
fn assert_in_order(dump: &str, events: &[&str]) {
    let mut lines = dump.lines();
    for event in events {
        assert!(
            lines.any(|line| line.contains(event)),
            "no {event:?} in its place in\n{dump}"
        );
    }
}

#[test]
fn ps_shows_restarts_and_whom_a_task_waits_for() -> Result<()> {
    let mut pome = boot()?;
    pome.run("sleep 3600000 &")?;
    wait_for_state(&mut pome, "sleep", "awaits clock")?;
    pome.run("kill vga")?;
    let tasks = pome.run("ps")?;
    assert!(tasks.starts_with("PID NAME"));
    assert_eq!(row(&tasks, "vga")["RESTARTS"], "1");
    assert_eq!(row(&tasks, "kbd")["RESTARTS"], "0");
    assert_eq!(row(&tasks, "kbd")["STATE"], "serving");
    assert!(tasks.contains("calls system.activity"), "{tasks}");
    Ok(())
}

#[test]
fn rights_lists_what_a_task_may_touch() -> Result<()> {
    let mut pome = boot()?;
    let keyboard = pome.run("rights kbd")?;
    let expected = [
        "serves   keyboard",
        "calls    system, serial, clock",
        "ports    0x60, 0x64, 0x5658-0x565b",
        "irqs     1, 12",
        "memory   none",
        "powers   none",
    ];
    assert_eq!(keyboard.lines().skip(1).collect::<Vec<_>>(), expected);
    let pid = &row(&pome.run("ps")?, "timer")["PID"].clone();
    assert!(
        pome.run(&format!("rights {pid}"))?
            .contains("memory   0xfed00000-0xfed00fff")
    );
    assert_in_order(
        &pome.run("rights snake")?,
        &["not running", "ports    none"],
    );
    assert_eq!(
        pome.run("rights nope")?,
        "error: no task or program is called 'nope'"
    );
    Ok(())
}

#[test]
fn top_finds_the_busy_task_and_leaves_a_game_its_keys() -> Result<()> {
    let mut pome = boot()?;
    pome.type_text("top\n")?;
    pome.wait_for_screen_text("Ctrl+C ends top")?;
    pome.run("bench ipc0 4000000000 &")?;
    pome.wait_until("top to show the benchmark first", |pome| {
        let screen = pome.screen_text()?;
        let first: Vec<_> = screen
            .lines()
            .nth(2)
            .unwrap_or("")
            .split_whitespace()
            .collect();
        let is_above = |column: usize, least| first[column].parse().is_ok_and(|it: f64| it > least);
        let is_benchmark = first.len() > 8 && ["bench", "mirror"].contains(&first[1]);
        Ok((is_benchmark && is_above(5, 0.0) && is_above(6, 100.0)).then_some(()))
    })?;
    pome.run("kill bench")?;
    pome.chord(Key::LControl, Key::C)?;
    pome.wait_for_screen_text("^C\npome>")?;

    pome.run("snake &")?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.start("top")?;
    pome.wait_for("snake")?;
    pome.press(Key::Return)?;
    pome.wait_for_log("snake: start")?;
    pome.send("\x03")?;
    assert!(pome.wait_for_prompt()?.ends_with("^C"));
    assert_eq!(row(&pome.run("top 1")?, "snake")["PRI"], "4");
    assert!(pome.run("top 0")?.starts_with("error: N must be"));
    Ok(())
}

#[test]
fn the_trace_names_calls_irqs_faults_and_restarts() -> Result<()> {
    let mut pome = boot()?;
    assert!(
        pome.run("trace dump")?
            .starts_with("error: nothing has been traced")
    );
    assert!(pome.run("trace")?.starts_with("error: usage"));
    assert!(pome.run("trace dump x")?.starts_with("error: N must be"));
    pome.run("trace on")?;
    pome.type_text("z")?;
    pome.wait_for_screen_text("pome> z")?;
    pome.run("kill pcspk")?;
    pome.start("probe leave port")?;
    pome.wait_for("graphics")?;
    pome.press(Key::Spacebar)?;
    pome.wait_for_prompt()?;
    pome.run("trace off")?;
    pome.run("date")?;

    let dump = pome.run("trace dump")?;
    let story = [
        "irq 1 -> kbd",
        "kbd wakes shell",
        "shell -> keyboard.read",
        "shell <- keyboard.read",
        "shell -> display.write",
        "shell -> system.kill",
        "init ends pcspk",
        "init restarts pcspk",
        "init starts probe",
        "probe faults: general protection",
        "init ends probe",
    ];
    assert_in_order(&dump, &story);
    assert!(!dump.contains("clock.date"));
    let summary = Fields::of(dump.lines().last().context("the dump is empty")?);
    assert_eq!(summary.number("events") as usize, dump.lines().count() - 1);
    assert_eq!(summary.number("dropped"), 0);
    Ok(())
}

#[test]
fn a_flood_is_counted_and_the_dump_is_not_traced() -> Result<()> {
    let mut pome = boot()?;
    pome.run("trace on")?;
    pome.run("bench ipc0 10000")?;
    let dump = pome.run("trace dump 400")?;
    assert_in_order(&dump, &["bench -> mirror.empty", "trace events=400"]);
    // A call, a reply and two switches a round, less the 13,000 that fit.
    assert!(Fields::of(&dump).number("dropped") >= 25_000);

    pome.run("date")?;
    let dump = pome.run("trace dump 400")?;
    assert_in_order(&dump, &["trace off", "trace on", "shell -> clock.date"]);
    assert!(!dump.contains("system.names"));
    Ok(())
}

#[test]
fn a_key_can_be_followed_to_its_frame_in_the_file() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("trace.json");
    let recorder = Recorder::start(&path)?;
    let options = machine().trace_to(recorder.address());
    let mut pome = options.command_line("snake").boot()?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.hold(Key::Return)?;
    pome.wait_for_log("snake: start")?;
    let picture = pome.picture()?;
    pome.wait_for_picture("another frame", |now| *now != picture)?;
    pome.send("poweroff\r")?;
    assert!(pome.wait_for_exit()?.success());
    let summary = recorder.finish()?;

    let file: Value = serde_json::from_slice(&fs::read(path)?)?;
    assert_eq!(file["metadata"]["events"], summary.events);
    let picture = Picture::of(file["traceEvents"].as_array().context("no events")?);
    assert!(picture.find("init", "system.power_off").is_some());
    let key = picture.find("interrupts", "irq 1").context("no key")?;
    let reached = picture.reached_from(key);
    for slice in [
        ("kbd", "irq 1"),
        ("kbd", "keyboard.read"),
        ("vga", "display.present"),
    ] {
        assert!(reached.contains(&slice), "no {slice:?} in {reached:?}");
    }
    Ok(())
}

/// A trace file, as a viewer understands it.
#[derive(Default)]
struct Picture<'file> {
    /// The track and name of each.
    slices: Vec<(&'file str, &'file str)>,
    /// From a slice to a slice, in the order of their landing.
    arrows: Vec<(usize, usize)>,
}

impl<'file> Picture<'file> {
    fn of(events: &'file [Value]) -> Self {
        let mut picture = Self::default();
        let (mut tracks, mut open, mut flying) = (HashMap::new(), HashMap::new(), HashMap::new());
        for event in events {
            let (track, name) = (&event["tid"], event["name"].as_str().unwrap());
            match event["ph"].as_str().unwrap() {
                "M" => _ = tracks.insert(track, event["args"]["name"].as_str().unwrap()),
                "B" => {
                    assert_eq!(open.insert(track, picture.slices.len()), None);
                    picture.slices.push((tracks[track], name));
                }
                "E" => assert!(open.remove(track).is_some()),
                "s" => _ = flying.insert(&event["id"], open[track]),
                "f" => picture.arrows.push((flying[&event["id"]], open[track])),
                _ => {}
            }
        }
        assert!(open.is_empty());
        picture
    }

    /// The last such slice.
    fn find(&self, track: &str, name: &str) -> Option<usize> {
        self.slices.iter().rposition(|&it| it == (track, name))
    }

    fn reached_from(&self, start: usize) -> HashSet<(&str, &str)> {
        let mut reached = HashSet::from([start]);
        for (from, to) in &self.arrows {
            if reached.contains(from) {
                reached.insert(*to);
            }
        }
        reached.iter().map(|&slice| self.slices[slice]).collect()
    }
}
