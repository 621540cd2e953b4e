//! Scenario files: the shipped ones pass, and each kind of step can both pass and fail.

use std::path::Path;
use std::thread;
use std::time::Duration;

use pome_harness::{Fields, Machine};
use pome_scenario::{Failure, Runner, Scenario, junit};
use pome_tests::machine;
use tempfile::tempdir;

fn parse(folder: &Path, text: &str) -> Scenario {
    Scenario::parse(folder.join("a.scenario"), text.as_bytes()).unwrap()
}

fn passes(text: &str) {
    let folder = tempdir().unwrap();
    let runner = Runner::new(machine(), env!("CARGO_TARGET_TMPDIR"));
    let outcome = runner.run(&parse(folder.path(), text));
    assert!(outcome.failure.is_none(), "{outcome}");
}

#[test]
fn the_shipped_scenarios_pass() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios");
    let runner = Runner::new(machine(), env!("CARGO_TARGET_TMPDIR"));
    for outcome in runner.run_all(&Scenario::load_all([folder]).unwrap(), |_| {}) {
        assert!(outcome.failure.is_none(), "{outcome}");
    }
}

#[test]
fn keys_and_the_pointer_reach_a_program() {
    passes(
        "start keys
         press Shift+A 7
         expect output down A char=A
         expect output up LShift
         expect output down Key7
         press Esc
         expect exit
         start pointer
         point 300 20
         press MouseRight
         expect output x=300 y=20 buttons=2
         expect output buttons=0
         press Ctrl+C
         expect exit
         run echo Zoë
         expect output Zoë
         run snake --fast
         expect error unknown flag",
    );
}

#[test]
fn drivers_are_killed_and_swapped_under_a_program() {
    passes(
        "run snake --play --auto &
         expect mode graphics
         kill vga
         swap keyboard kbd-poll
         press Escape Q
         expect log snake: end result=quit
         run drivers
         expect output display vga ... restarts=1
         expect output keyboard kbd-poll",
    );
}

#[test]
fn each_failure_shows_its_step_and_what_was_seen() {
    let apple = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios/apple.png");
    let apple = format!("expect picture {}", apple.display());
    let cases = [
        ("run echo '<b>' 10", "expect output 1", "| <b> 10"),
        (
            "run echo old\nrun uptime",
            "expect output old",
            "| uptime_ms=",
        ),
        (
            "run snake --play --once --turbo --rules classic\nexpect log snake: end",
            "expect log snake: start",
            "no further log",
        ),
        (
            "run beep 440 300\nexpect pitch 440",
            "expect pitch 880",
            "Hz for",
        ),
        (
            "run echo one two\nexpect output two",
            "expect output one",
            "before the end of the previous match",
        ),
        ("expect screen pome>", "expect screen absent", "| pome>"),
        ("expect mode text", "expect mode graphics", "text mode"),
        ("expect mode text", &apple, "text mode, without it"),
        (
            "expect screen pome>\nremember screen\ntype x\nexpect screen pome> x",
            "expect same screen",
            "pixels differ",
        ),
        ("start sleep 600000", "expect exit", "has not ended"),
        ("run echo fine", "expect error fine", "no error"),
    ];
    let folder = tempdir().unwrap();
    let mut scenarios = Vec::from_iter(cases.iter().map(|(before, step, _)| {
        parse(
            folder.path(),
            &format!("{before}\ntimeout 0 s\n{step}\nrun ls"),
        )
    }));
    scenarios.push(parse(folder.path(), "run nonesuch\nexpect mode graphics"));
    scenarios.push(parse(folder.path(), "run swap sound ac97"));
    scenarios.push(parse(folder.path(), "run echo fine"));
    let outcomes = Runner::new(machine(), folder.path()).run_all(&scenarios, |_| {});

    let failure = |index: usize| -> &Failure { outcomes[index].failure.as_ref().unwrap() };
    for (index, (before, step, seen)) in cases.into_iter().enumerate() {
        let failure = failure(index);
        assert_eq!(
            (failure.line, &*failure.step),
            (before.lines().count() + 2, step),
            "{failure}"
        );
        assert!(failure.seen.contains(seen), "{failure}");
        assert!(failure.screenshot.as_ref().unwrap().is_file());
    }
    let stray = failure(cases.len());
    assert!(
        stray.line == 1 && stray.seen.starts_with("| error:"),
        "{stray}"
    );
    let warned = failure(cases.len() + 1);
    assert!(warned.warnings.contains("ac97 gave up"), "{warned}");
    let xml = junit(&outcomes);
    assert!(
        xml.contains(r#"tests="14" failures="13""#) && xml.contains("&lt;b&gt; 10"),
        "{xml}"
    );
}

#[test]
fn a_saved_screen_is_a_picture_to_expect() {
    let folder = tempdir().unwrap();
    let runner = Runner::new(machine(), folder.path());
    for last_step in ["save", "expect picture"] {
        let text =
            format!("expect screen pome>\ntype hi\nexpect screen pome> hi\n{last_step} hi.png");
        let outcome = runner.run(&parse(folder.path(), &text));
        assert!(outcome.failure.is_none(), "{outcome}");
    }
}

#[test]
fn a_machine_that_halts_or_never_starts_does_not_take_the_usual_timeout() {
    let folder = tempdir().unwrap();
    for (machine, steps, cause) in [
        (machine().cpu("qemu32"), "run ls", "the machine halted"),
        // It is paused, so the wait costs no processor time.
        (machine().arguments(["-S"]), "timeout 1 s", "waited 10s"),
    ] {
        let outcome = Runner::new(machine, folder.path()).run(&parse(folder.path(), steps));
        assert!(outcome.to_string().contains(cause), "{outcome}");
    }
}

/// The failure of `text` by the guest's clock, which must be at its last step.
fn fails_last_in_lockstep(text: &str) -> Failure {
    let folder = tempdir().unwrap();
    let runner = Runner::new(machine().lockstep(), folder.path());
    let failure = runner.run(&parse(folder.path(), text)).failure.unwrap();
    assert_eq!(failure.line, text.lines().count(), "{failure}");
    failure
}

#[test]
fn what_must_not_come_is_noticed() {
    let quiet = "run echo one
                 expect no sound
                 run beep 440 30
                 expect sound
                 expect no output one
                 forget sound
                 expect no sound";
    for (steps, seen) in [
        ("run beep 440 100\nexpect no sound", "| 440 Hz"),
        ("timeout 1 s\nexpect sound", "silence"),
        ("run echo a b\nexpect output b\nexpect no output a", "| a b"),
        (
            "run snake --play &\nexpect no log snake: end\nexpect no log snake: start",
            "| snake: start",
        ),
    ] {
        let failure = fails_last_in_lockstep(&format!("{quiet}\n{steps}"));
        assert!(failure.seen.starts_with(seen), "{failure}");
    }
}

#[test]
fn a_screen_is_still_or_moves_or_moves_faster() {
    let snake = "run snake --play --seed 1 --obstacles 0 &\nexpect mode graphics\nwait 300 ms";
    for (steps, seen) in [
        // The cursor blinks meanwhile.
        (
            "remember screen\ntype x\nexpect different screen\nwait 50 ms\nremember screen
             expect still screen for 400 ms\ntimeout 400 ms\nexpect different screen",
            "it has not changed",
        ),
        (
            &format!(
                "{snake}\nexpect faster while Space for 500 ms\nexpect still screen for 300 ms"
            ),
            "changes, of",
        ),
        (
            &format!("{snake}\nexpect faster while X for 500 ms"),
            "without the key:",
        ),
    ] {
        let failure = fails_last_in_lockstep(steps);
        assert!(failure.seen.contains(seen), "{failure}");
    }
}

#[test]
fn in_lockstep_only_the_guests_time_counts() -> pome_harness::Result {
    let mut pome = machine().lockstep().boot()?;
    let uptime = |pome: &mut Machine| {
        let fields = Fields::of(&pome.run("uptime")?);
        Ok::<_, pome_harness::Error>(fields["uptime_ms"].parse::<u64>().unwrap())
    };
    let before = uptime(&mut pome)?;
    // The host stalls, and the guest does not notice.
    thread::sleep(Duration::from_millis(500));
    pome.pass(Duration::from_secs(30))?;
    let passed = uptime(&mut pome)? - before;
    assert!((30_000..30_400).contains(&passed), "{passed}");

    pome.start("poweroff")?;
    assert!(pome.wait_for_exit()?.success());
    Ok(())
}
