//! Sampled sound, judged from QEMU's recording. The sound role's suite has the plain cases.

use pome_cli::conform::sound::{hears_the_glide, recording_exactly};
use pome_tests::{Fields, Result, machine_for};

use crate::drills::swap;

#[test]
fn a_stream_goes_on_through_a_swap_of_cards() -> Result {
    let mut pome = recording_exactly(machine_for("ac97")).boot()?;
    swap(&mut pome, "sound", "sb16")?;
    for driver in ["ac97", "ac97", "sb16", "sb16"] {
        hears_the_glide(&mut pome, driver, 50.0)?;
    }
    Ok(())
}

#[test]
fn the_speaker_refuses_a_stream_and_lets_one_that_it_inherits_pass_in_time() -> Result {
    let mut pome = recording_exactly(machine_for("sb16")).boot()?;
    assert_eq!(
        pome.run("drill glide")?,
        "error: this driver cannot do that"
    );
    swap(&mut pome, "sound", "sb16")?;
    let unheard = hears_the_glide(&mut pome, "pcspk", 50.0)
        .unwrap_err()
        .to_string();
    assert!(unheard.starts_with("of a glide of 2,000 ms"), "{unheard}");
    let heard = Fields::of(unheard.replace(", ", " ms=")).number("ms");
    assert!((900..1300).contains(&heard), "{unheard}");
    Ok(())
}

#[test]
fn c_streams_one_channel_to_both_sides() -> Result {
    let mut pome = recording_exactly(crate::c::drive()).sb16().boot()?;
    assert_eq!(pome.run("drive stream")?, "this driver cannot do that");
    swap(&mut pome, "sound", "sb16")?;
    assert_eq!(pome.run("drive stream")?.lines().count(), 5);
    assert_eq!(
        pome.wait_for_log("drive: played")?.text,
        "drive: played 4000 frames"
    );
    pome.run("sleep 500")?;
    let sound = pome.wait_for_pitches(&[500])?;
    assert!(
        (480..=510).contains(&sound.tones()[0].duration().as_millis()),
        "{sound:?}"
    );
    let frames = pome.frames()?;
    assert!(frames.iter().all(|[left, right]| left == right));
    let peak = frames.iter().map(|[left, _]| *left).max().unwrap();
    assert!((9500..=10_000).contains(&peak), "{peak}");
    Ok(())
}
