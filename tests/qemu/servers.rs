//! Servers trust no client. `tests/programs/rogue/src/rudeness.rs` has the cases.

use pome_tests::{Key, Result, VideoMode, boot, free_memory};

#[test]
fn rude_requests_get_errors_and_no_driver_dies() -> Result {
    let mut pome = boot()?;
    let before = (free_memory(&mut pome)?, pome.run("drivers")?);
    for check in "operations unfocused ranges privileges extremes scribble".split(' ') {
        let output = pome.run(&format!("rogue rude {check}"))?;
        assert_eq!(output.lines().last(), Some("ok"), "{check}: {output}");
    }
    let report = pome.run("rogue rude forge-fault")?;
    assert!(report.starts_with("error: rogue (pid "), "{report}");

    // This task gets the page that was scribbled on.
    pome.run("rogue greedy some-log")?;
    pome.wait_for_log("line 0")?;
    assert_eq!((pome.run("free")?, pome.run("drivers")?), before);
    Ok(())
}

#[test]
fn an_app_gets_nothing_of_the_one_with_the_focus() -> Result {
    let mut pome = boot()?;
    pome.run("rogue --screen greedy cpu &")?;
    pome.wait_for_log("greedy:")?;
    pome.press(Key::A)?;
    assert_eq!(pome.run("rogue rude unfocused")?, "ok");
    let refusal = "error: another app holds the screen, keys and sound";
    assert_eq!(pome.run("beep 440 10")?, refusal);
    assert_eq!(pome.video_mode()?, VideoMode::Graphics);

    pome.run("kill rogue")?;
    assert_eq!(pome.run("rogue rude peek")?, "ok");
    Ok(())
}

#[test]
fn a_client_may_die_in_the_middle_of_a_call() -> Result {
    let mut pome = boot()?;
    let before = (free_memory(&mut pome)?, pome.run("drivers")?);
    // The display is nearly always at work for this client, and the keyboard outranks it.
    for _ in 0..5 {
        pome.start("rogue greedy display")?;
        pome.wait_for_log("greedy:")?;
        pome.chord(Key::LControl, Key::C)?;
        pome.wait_for_prompt()?;
        pome.wait_for_mode(VideoMode::Text)?;
    }
    assert_eq!((pome.run("free")?, pome.run("drivers")?), before);
    Ok(())
}
