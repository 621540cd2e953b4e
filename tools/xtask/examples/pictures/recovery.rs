//! Films Snake beneath the monitor, while drivers are killed from there.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pome_harness::{Key, Machine, Options, VideoMode};

use crate::animation::{Frame, WIDTH};

const GAME: &str = "snake --play --auto --apples 8 --seed 1 &";
/// The snake grows at full speed for this long, before the film starts.
const HEAD_START: Duration = Duration::from_secs(25);
const FRAME_TIME: Duration = Duration::from_millis(50);

/// Keys, and how many frames follow each. `None` is the monitor's own chord.
const SCRIPT: [(Option<Key>, usize); 9] = [
    (None, 36),
    (Some(Key::K), 40),
    (Some(Key::S), 16),
    (Some(Key::Return), 36),
    (Some(Key::ArrowLeft), 10),
    (Some(Key::H), 36),
    (Some(Key::C), 70),
    (Some(Key::C), 10),
    (None, 24),
];
const FRAMES_BEFORE: usize = 20;

pub fn film(machine: Options) -> Result<Vec<Frame>> {
    let mut pome = machine.boot()?;
    pome.run(GAME)?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.hold(Key::Spacebar)?;
    thread::sleep(HEAD_START);
    pome.release(Key::Spacebar)?;

    let mut frames = Vec::new();
    shoot(&mut pome, FRAMES_BEFORE, &mut frames)?;
    for (key, count) in SCRIPT {
        match key {
            Some(key) => pome.press(key)?,
            None => pome.chord(Key::LControl, Key::Oem8)?,
        }
        shoot(&mut pome, count, &mut frames)?;
    }
    let serial = String::from_utf8_lossy(pome.serial_bytes());
    ensure!(
        serial.contains("vga was killed") && !serial.contains("snake: end"),
        "the game did not play on:\n{serial}"
    );
    Ok(frames)
}

fn shoot(pome: &mut Machine, count: usize, frames: &mut Vec<Frame>) -> Result<()> {
    let mut due = Instant::now();
    for _ in 0..count {
        due += FRAME_TIME;
        thread::sleep(due.saturating_duration_since(Instant::now()));
        frames.push(Frame {
            pixels: pome
                .screenshot()?
                .resized(WIDTH as u32, 200)
                .pixels()
                .into(),
            time: FRAME_TIME,
        });
    }
    Ok(())
}
