//! Films Snake while its display driver is killed and swapped. Under each screenshot are the last
//! lines that had come on COM1 by then.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gamekit::{Color, Pen, Point, Ramp, Rect};
use pome_harness::{Key, Options, PROMPT, Rgb, VideoMode};

use crate::animation::{Frame, WIDTH};

const GAME: &str = "snake --play --auto --apples 8 --seed 1 &";
/// The snake grows at full speed for this long, before the film starts.
const HEAD_START: Duration = Duration::from_secs(25);
const COMMANDS: [&str; 3] = ["kill vga", "swap display vbe", "kill vbe"];

const FRAME_TIME: Duration = Duration::from_millis(40);
/// A character is typed in every other frame, and then Enter after a breath.
const FRAMES_BEFORE_ENTER: usize = 10;
const FRAMES_AFTER_ENTER: usize = 55;

const ROWS: usize = 5;
const ROW_HEIGHT: i32 = 10;
const MARGIN: i32 = 4;

pub fn film(machine: Options) -> Result<Vec<Frame>> {
    let mut pome = machine.boot()?;
    pome.run(GAME)?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.hold(Key::Spacebar)?;
    thread::sleep(HEAD_START);
    pome.release(Key::Spacebar)?;
    // The film starts at a fresh prompt.
    let start = pome.serial_bytes().len();
    pome.send("\r")?;

    // Drawing and encoding wait until the end, so that the shots keep time.
    let mut shots = Vec::new();
    let mut due = Instant::now();
    for keys in COMMANDS.into_iter().flat_map(keys_in_each_frame) {
        pome.send(keys)?;
        due += FRAME_TIME;
        thread::sleep(due.saturating_duration_since(Instant::now()));
        shots.push((
            pome.screenshot()?,
            last_lines(&pome.serial_bytes()[start..]),
        ));
    }
    let serial = String::from_utf8_lossy(pome.serial_bytes());
    ensure!(
        !serial.contains("error:") && !serial.contains("snake: end"),
        "the game did not play on:\n{serial}"
    );

    let frames = shots.iter().map(|(screen, lines)| Frame {
        pixels: [screen.resized(WIDTH as u32, 200).pixels(), &draw(lines)].concat(),
        time: FRAME_TIME,
    });
    Ok(frames.collect())
}

fn keys_in_each_frame(command: &str) -> Vec<&str> {
    let characters = command.split_inclusive(|_| true);
    let mut keys = Vec::from_iter(characters.flat_map(|key| ["", key]));
    keys.extend([""; FRAMES_BEFORE_ENTER]);
    keys.push("\r");
    keys.extend([""; FRAMES_AFTER_ENTER]);
    keys
}

/// As many as fit, without the blank ones.
fn last_lines(serial: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(serial);
    let lines = text.lines().map(|line| line.trim_end_matches('\r'));
    let lines = lines.filter(|line| !line.is_empty()).rev().take(ROWS);
    let mut lines = Vec::from_iter(lines.map(String::from));
    lines.reverse();
    lines
}

fn draw(lines: &[String]) -> Vec<Rgb> {
    let height = ROWS as i32 * ROW_HEIGHT + 2 * MARGIN;
    let mut picture = gamekit::Picture::new();
    let mut canvas = picture.canvas();
    canvas.clear(Ramp::Night.shade(0));
    canvas.fill(Rect::new(0, 0, gamekit::WIDTH, 1), Ramp::Slate.shade(3));
    for (row, line) in (0..).zip(lines) {
        let at = Point::new(MARGIN, MARGIN + 1 + row * ROW_HEIGHT);
        if line.starts_with(PROMPT) {
            canvas.text(at, line, Pen::new(Color::WHITE));
            canvas.text(at, PROMPT, Pen::new(Ramp::Lime.shade(5)));
        } else {
            canvas.text(at, line, Pen::new(Ramp::Yellow.shade(5)));
        }
    }
    let palette = Vec::from_iter(Color::all().map(Color::rgb));
    let pixels = picture.pixels()[..WIDTH * height as usize].iter();
    pixels.map(|&index| palette[usize::from(index)]).collect()
}
