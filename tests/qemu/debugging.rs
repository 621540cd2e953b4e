//! Backtraces, gdb, and recording and replaying.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use anyhow::Result;
use pome_harness::debug::gdb;
use pome_harness::debug::replay::{Label, Mode};
use pome_tests::qemu::{self, Tethered};
use pome_tests::{Key, Machine, VideoMode, boot, free_memory, machine, machine_with_swaps, system};
use tempfile::TempDir;

/// `file:line` of the first line in `file` that has `code`.
fn place(file: &str, code: &str) -> String {
    let source = fs::read_to_string(format!("../{file}")).unwrap();
    let index = source.lines().position(|line| line.contains(code)).unwrap();
    format!("{file}:{}", index + 1)
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        let found = rest.split_once(part);
        found
            .unwrap_or_else(|| panic!("no {part:?} in its place in:\n{text}"))
            .1
    });
}

const PROBE: &str = "tests/programs/probe/src/main.rs";
const SPEAKER: &str = "servers/pcspk/src/main.rs";

#[test]
fn a_panic_a_fault_and_a_hang_name_functions_files_and_lines() -> Result<()> {
    let mut pome = boot()?;
    let free = free_memory(&mut pome)?;
    for (way, code) in [("panic", "panic!(\"on purpose"), ("port", "Port(0x60)")] {
        pome.start(&format!("probe leave {way}"))?;
        pome.wait_for("graphics")?;
        pome.press(Key::Spacebar)?;
        assert!(!pome.wait_for_prompt()?.contains("backtrace"));
        let (crash, call) = (place(PROBE, code), place(PROBE, "=> leave(way)"));
        let backtrace = pome.backtrace().unwrap();
        assert_in_order(
            &backtrace,
            &["leave", &crash, "main", &call, "pome_rt::process::start"],
        );
        assert!(!backtrace.contains("panicking"), "{backtrace}");
    }
    assert_eq!(pome.run("free")?, free);

    pome.run("hang pcspk")?;
    pome.wait_for_log("backtrace pcspk")?;
    let parts = ["pome_rt::process::start", "libs/rt/src/process.rs:"];
    assert_in_order(&pome.backtrace().unwrap(), &parts);
    Ok(())
}

#[test]
fn a_panic_in_the_kernel_has_a_backtrace() -> Result<()> {
    let mut pome = machine().memory_mib(2).power_on()?;
    pome.wait_for("kernel panic")?;
    let parts = ["kernel_start", "microkernel/src/x86/boot.rs:"];
    assert_in_order(&pome.backtrace().unwrap(), &parts);
    Ok(())
}

struct Gdb {
    process: Tethered,
    folder: TempDir,
}

impl Gdb {
    /// Boots under gdb, which runs `commands` and then lets go. `None` where there is no gdb.
    fn power_on(commands: &[&str]) -> Result<Option<(Machine, Self)>> {
        if pome_build::process::find("gdb").is_none() {
            assert!(
                std::env::var_os("POME_REQUIRE_GDB").is_none(),
                "gdb is missing"
            );
            eprintln!("passed over: gdb is not installed");
            return Ok(None);
        }
        let (folder, (system, executables)) = (TempDir::new()?, system()?);
        let script = folder.path().join("pome.gdb");
        let arguments = gdb::prepare(&script, &system, executables)?;
        let pome = machine().arguments(arguments).power_on()?;

        let output = File::create(folder.path().join("output"))?;
        let mut gdb = Command::new("gdb");
        gdb.args(["-nx", "-batch", "-iex", "set remotetimeout 60", "-x"])
            .arg(script);
        gdb.args(
            commands
                .iter()
                .chain(&["detach"])
                .flat_map(|it| ["-ex", it]),
        );
        gdb.stdin(Stdio::null())
            .stderr(output.try_clone()?)
            .stdout(output);
        let process = Tethered::spawn(&mut gdb)?;
        Ok(Some((pome, Self { process, folder })))
    }

    fn output(mut self, pome: &mut Machine) -> Result<String> {
        pome.wait_until("gdb to end", |_| Ok(self.process.exit_status()))?;
        Ok(fs::read_to_string(self.folder.path().join("output"))?)
    }
}

#[test]
fn no_two_programs_have_code_at_one_address() -> Result<()> {
    let (system, executables) = system()?;
    let mut starts = std::collections::BTreeMap::new();
    for (name, _) in system.programs() {
        let elf = fs::read(executables.join(name))?;
        let entry = u64::from_le_bytes(elf[24..32].try_into()?);
        assert_eq!(starts.insert(entry >> 20, name), None, "{name}");
    }
    Ok(())
}

#[test]
fn gdb_stops_at_a_line_of_a_driver_and_a_fault_there_leads_back_to_it() -> Result<()> {
    let line = place(SPEAKER, "let [low, high, ..]");
    let stop = format!("break {line}");
    let commands = [
        &stop,
        "continue",
        "backtrace",
        "info symbol $pc",
        "set $pc = 8",
    ];
    let Some((mut pome, gdb)) = Gdb::power_on(&commands)? else {
        return Ok(());
    };
    // Every other task runs before the first note, and none of them stops.
    pome.wait_for_prompt()?;
    pome.run("sleep 1")?;
    pome.start("beep 440 1000")?;
    let output = gdb.output(&mut pome)?;
    assert_in_order(
        &output,
        &[
            "\n#0 ",
            "play",
            &line,
            "libs/driver/src/sound/mod.rs:",
            ".text of ",
            "pcspk\n",
        ],
    );

    pome.wait_for_log("pcspk used a null pointer")?;
    let parts = [
        "backtrace pcspk 0x8 ",
        "0: 0x8\n",
        "pome_main",
        "pome_rt::process::start",
    ];
    assert_in_order(&pome.backtrace().unwrap(), &parts);
    Ok(())
}

#[test]
fn a_fault_in_the_kernel_leads_back_to_the_system_call() -> Result<()> {
    let commands = [
        "break microkernel/src/syscall.rs:supervise",
        "continue",
        "set $pc = 8",
    ];
    let Some((mut pome, _gdb)) = Gdb::power_on(&commands)? else {
        return Ok(());
    };
    pome.wait_for("kernel panic: exception in the kernel")?;
    let parts = [
        ": 0x8\n",
        "microkernel/src/syscall.rs:",
        "entry::on_syscall",
    ];
    assert_in_order(&pome.backtrace().unwrap(), &parts);
    Ok(())
}

/// While it records, QEMU takes keys at once and delivers them later, so this waits for each echo.
fn enter(pome: &mut Machine, command: &str) -> Result<()> {
    for end in 0..command.len() {
        pome.type_text(&command[end..=end])?;
        pome.wait_for_screen_text(format!("pome> {}", &command[..=end]).trim_end())?;
    }
    Ok(pome.press(Key::Return)?)
}

#[test]
fn a_run_with_keys_and_a_crash_replays_exactly_and_only_on_its_image() -> Result<()> {
    let (folder, (system, executables)) = (TempDir::new()?, system()?);
    let file = folder.path().join("a, crash.rec");
    let label = |swaps| {
        let machine = machine_with_swaps(swaps);
        Label::new(&qemu::program(), machine.image(), &system, executables)
    };

    let recorder = machine().sb16().arguments(Mode::Record.arguments(&file)?);
    let mut pome = recorder.boot()?;
    pome.wait_for_screen_text("pome>")?;
    enter(&mut pome, "probe leave port")?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.press(Key::Spacebar)?;
    pome.wait_for_screen_text("touched port 0x60")?;
    // The times differ from one run to the next, and so does a game without a seed.
    // Each command fits the UART, which QEMU overruns when it records.
    for command in ["kill kbd", "beep 440 20", "date", "uptime"] {
        pome.run(command)?;
    }
    enter(&mut pome, "snake --play --auto --turbo")?;
    pome.wait_for_log("snake: start")?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    let first = pome.screenshot()?;
    pome.wait_until("a move", |it| Ok((it.screenshot()? != first).then_some(())))?;
    pome.monitor("stop")?;
    let screen = pome.screenshot()?;
    pome.quit()?;
    label(&[])?.seal(&file, "")?;
    let serial = pome.serial_bytes();

    label(&[])?.admit(&file)?;
    let player = machine().sb16().arguments(Mode::Replay.arguments(&file)?);
    let mut again = player.arguments(["-no-shutdown"]).power_on()?;
    again.wait_until("all of the output", |it| {
        // Keeps QEMU awake, as `cargo xtask run` does.
        it.send(" ")?;
        Ok((it.serial_bytes().len() >= serial.len()).then_some(()))
    })?;
    assert_eq!(
        str::from_utf8(again.serial_bytes())?,
        str::from_utf8(serial)?
    );
    again.wait_until("the same screen", |it| {
        Ok((it.screenshot()? == screen).then_some(()))
    })?;

    let refusal = label(&["clock=rtc-timer"])?
        .admit(&file)
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("a, crash.rec is a recording of another image"),
        "{refusal}"
    );
    Ok(())
}
