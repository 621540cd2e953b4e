//! Scenario files: the shipped ones pass, and each kind of step can both pass and fail.

use std::path::Path;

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
