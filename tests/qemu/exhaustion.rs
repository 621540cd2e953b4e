//! An app that takes all it can meets a limit, and the system stays in hand.

use pome_tests::{Key, Machine, Result, VideoMode, boot, free_memory, machine};

const NO_LIMIT: &str = "under way";

fn await_no_rogue(pome: &mut Machine) -> Result {
    pome.wait_until("the last rogue to end", |pome| {
        Ok((!pome.run("ps")?.contains("rogue")).then_some(()))
    })
}

fn restart_a_driver(pome: &mut Machine) -> Result {
    assert!(pome.run("kill timer")?.contains(" killed, back in "));
    // The call waits for the new driver.
    let uptime = pome.run("uptime")?;
    assert!(uptime.contains("uptime_ms="), "{uptime}");
    Ok(())
}

/// Runs each greed from both shells, and ends it with Ctrl+C there.
fn survive(greeds: &[(&str, &str)]) -> Result {
    let mut pome = machine().memory_mib(32).boot()?;
    let free = free_memory(&mut pome)?;
    for (greed, limit) in greeds {
        let command = format!("rogue greedy {greed}");
        pome.type_text(&format!("{command}\n"))?;
        assert_eq!(
            pome.wait_for_log("greedy:")?.text,
            format!("greedy: {limit}")
        );
        restart_a_driver(&mut pome)?;
        assert_eq!(pome.run("sleep 1")?, "", "{greed}");
        pome.chord(Key::LControl, Key::C)?;
        await_no_rogue(&mut pome)?;
        pome.wait_for_mode(VideoMode::Text)?;

        pome.start(&command)?;
        pome.wait_for_log("greedy:")?;
        pome.send("\x03")?;
        pome.wait_for_prompt()?;
        assert_eq!(pome.run("free")?, free, "{greed}");
    }
    let trouble = pome
        .log()
        .iter()
        .find(|line| line.task == "init" && line.level != "INFO");
    assert_eq!(trouble, None);
    Ok(())
}

#[test]
fn spinning_and_flooding_a_server() -> Result {
    let greeds = [
        "cpu", "init", "clock", "signals", "display", "sound", "print", "screen",
    ];
    survive(&greeds.map(|greed| (greed, NO_LIMIT)))
}

#[test]
fn taking_all_the_memory_or_tasks() -> Result {
    survive(&[
        ("memory", "out of memory"),
        ("page-tables", "out of memory"),
        (
            "tasks",
            "cannot start rogue: too many tasks: the limit is 16 for one command",
        ),
    ])
}

#[test]
fn page_tables_stay_out_of_the_reserve() -> Result {
    let mut pome = machine().memory_mib(32).boot()?;
    assert_eq!(pome.run("rogue syscalls reserve")?, "ok");
    Ok(())
}

#[test]
fn flooding_the_log() -> Result {
    let mut pome = boot()?;
    pome.type_text("rogue greedy log\n")?;
    pome.wait_for_log("dropping log lines: a task may log 256 at once, then 100 a second")?;
    // The log ends any line that it breaks into, so only the effects can be relied on.
    pome.send("kill timer\r")?;
    pome.wait_for_log("timer was killed; restarting it")?;
    // The next task in its place has an allowance of its own.
    pome.send("kill rogue\rrogue greedy some-log\r")?;
    pome.wait_for_log("line 20")?;

    pome.start("rogue greedy log")?;
    pome.wait_for_log("greedy:")?;
    pome.wait_for_log("greedy:")?;
    pome.send("\x03")?;
    pome.wait_for("^C").map(drop)
}

/// Sends many commands at once, and returns all that was printed.
fn run_all(pome: &mut Machine, script: &str) -> Result<String> {
    pome.send(format!("{script}echo the \"\"end\r"))?;
    let output = pome.wait_for("the end")?;
    pome.wait_for_prompt()?;
    Ok(output)
}

fn fill_with_commands(memory_mib: u32, limit: &str) -> Result {
    let mut pome = machine().memory_mib(memory_mib).boot()?;
    let free = free_memory(&mut pome)?;
    let output = run_all(&mut pome, &"rogue greedy quiet &\r".repeat(241))?;
    assert!(
        output.contains(&format!("error: cannot start rogue: {limit}")),
        "{output}"
    );
    restart_a_driver(&mut pome)?;
    run_all(&mut pome, &"kill rogue\r".repeat(240))?;
    assert_eq!(pome.run("free")?, free);
    Ok(())
}

#[test]
fn commands_until_the_tasks_run_out() -> Result {
    fill_with_commands(128, "too many tasks: the limit is 240 apps")
}

#[test]
fn commands_until_the_memory_runs_out() -> Result {
    fill_with_commands(20, "out of memory")
}

#[test]
fn a_thousand_runs_crashes_and_kills_leak_nothing() -> Result {
    let mut pome = boot()?;
    let free = free_memory(&mut pome)?;
    let four =
        "rogue nothing\rrogue fault wild\rrogue fault panic\rrogue greedy quiet &\rkill rogue\r";
    let with_devices = "rogue --screen fault stack\rkill pcspk\rkill kbd\rkill vga\rkill timer\r";
    for _ in 0..10 {
        let output = run_all(&mut pome, &four.repeat(25))?;
        assert_eq!(output.matches("error: ").count(), 50, "{output}");
        run_all(&mut pome, with_devices)?;
    }
    // A driver has all of its pages once it is ready, and `sleep` runs only after that.
    pome.run("sleep 1")?;
    assert_eq!(pome.run("free")?, free);
    Ok(())
}
