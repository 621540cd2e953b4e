use pome_harness::{Key, Machine, Options, Result};

use super::drills::{self, EFFECT, TUNE};
use super::{Check, Subject};

pub const CHECKS: [Check; 3] = [
    Check::on(Options::record_sound, "plays pitches", pitches),
    Check::on(Options::record_sound, "plays a tune and falls silent", tune),
    Check::on(
        recording_exactly,
        "plays a stream, or says that it cannot",
        stream,
    ),
];

/// The recording's frames in a millisecond.
const FRAMES_PER_MS: f64 = 44.1;
/// The most that a kill or a swap may skip, repeat or leave silent.
const LONGEST_GAP_MS: f64 = 50.0;

/// The card plays by the guest's clock, so a busy host leaves no gaps of its own.
pub fn recording_exactly(machine: Options) -> Options {
    drills::slow_and_exact(machine).record_sound()
}

fn pitches(pome: &mut Machine, _: &Subject) -> Result {
    // The longest outlasts any buffer.
    for (hertz, milliseconds) in [(110, 300), (1000, 900), (8000, 300)] {
        pome.wait_until(&format!("{hertz} Hz"), |pome| {
            // A stalled host can swallow a note.
            pome.run(&format!("beep {hertz} {milliseconds}"))?;
            Ok(pome.sound()?.has_pitches(&[hertz]).then_some(()))
        })?;
    }
    Ok(())
}

fn tune(pome: &mut Machine, subject: &Subject) -> Result {
    pome.run("drill tune &")?;
    pome.wait_for_pitches(&TUNE)?;
    pome.wait_until("the effect", |pome| {
        pome.press(Key::Spacebar)?;
        Ok(pome.sound()?.has_pitches(&[EFFECT]).then_some(()))
    })?;
    subject.survives(pome, drills::wait_for_the_tune)?;

    pome.run("kill drill")?;
    pome.wait_until("silence", |pome| {
        let before = format!("{:?}", pome.sound()?);
        pome.run("sleep 400")?;
        Ok((format!("{:?}", pome.sound()?) == before).then_some(()))
    })
}

fn stream(pome: &mut Machine, _: &Subject) -> Result {
    if pome.run("drill duet")? == "error: this driver cannot do that" {
        return Ok(());
    }
    pome.run("sleep 500")?;
    require!(
        pome.sound()?.has_pitches(&[1000]),
        "the note over a stream is not heard"
    );
    // The note is the same on both sides, so their difference is the stream.
    let frames = pome.frames()?;
    let peak = frames
        .iter()
        .map(|[left, right]| right.abs_diff(*left))
        .max()
        .unwrap_or(0);
    require!(
        (1500..2500).contains(&peak),
        "a quarter of 8,192 under a note came out as {peak}"
    );

    hears_the_glide(pome, "", 5.0)?;
    hears_the_glide(pome, "crash", LONGEST_GAP_MS)
}

/// Has `drill glide` play, and checks that no more of it than `tolerance_ms` is wrong.
pub fn hears_the_glide(pome: &mut Machine, disturbance: &str, tolerance_ms: f64) -> Result {
    pome.forget_sound();
    require_equal!(
        "the drill's output",
        pome.run(&format!("drill glide {disturbance}"))?,
        ""
    );
    pome.run("sleep 500")?;
    let frames = pome.frames()?;
    let is_opposed = |&&[left, right]: &&[i16; 2]| left > 4000 && right < -4000;
    require!(
        frames.iter().filter(is_opposed).count() > 10_000,
        "the two sides are not kept apart"
    );

    // The pitch rises by 1 Hz a millisecond, so each stretch tells where in the glide it belongs.
    let cycles = starts_of_cycles(&frames);
    let (mut heard, mut leads) = (Vec::new(), Vec::new());
    for stretch in cycles.windows(21).step_by(5) {
        let lengths = Vec::from_iter(stretch.windows(2).map(|pair| pair[1] - pair[0]));
        let mean = (stretch[20] - stretch[0]) / 20.0;
        if lengths
            .iter()
            .all(|length| (length / mean - 1.0).abs() < 0.05)
        {
            heard.push(1000.0 / mean - 500.0);
            leads.push(1000.0 / mean - 500.0 - stretch[10]);
        }
    }
    let spread = |values: &[f64]| {
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        values.iter().map(|value| value - least).fold(0.0, f64::max)
    };
    let (length, slip) = (spread(&heard), spread(&leads));
    require!(
        length > 1940.0,
        "of a glide of 2,000 ms, {length:.0} were heard"
    );
    require!(slip < tolerance_ms, "the glide slipped by {slip:.0} ms");
    let gap = cycles
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .fold(0.0, f64::max);
    require!(gap < tolerance_ms, "the glide has a silence of {gap:.0} ms");
    Ok(())
}

/// The times in milliseconds at which the left side rises through zero.
fn starts_of_cycles(frames: &[[i16; 2]]) -> Vec<f64> {
    let crossing = |(index, pair): (usize, &[[i16; 2]])| {
        let (before, after) = (f64::from(pair[0][0]), f64::from(pair[1][0]));
        let place = index as f64 + before / (before - after);
        (before < 0.0 && after >= 0.0).then_some(place / FRAMES_PER_MS)
    };
    frames.windows(2).enumerate().filter_map(crossing).collect()
}
