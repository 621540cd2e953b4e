//! The outside half of the `drill` program, which the suites and the tests of drivers share.
//!
//! The console is read from the screen's pixels, since only a VGA keeps it as text.

use std::collections::HashMap;
use std::fs;

use pome_harness::{Fields, Key, Machine, Options, Picture, Result, Rgb};

pub const ROLES: [&str; 5] = ["serial", "clock", "display", "keyboard", "sound"];
/// What `drill tune` loops, and the effect that Space cuts in with.
pub const TUNE: [u16; 3] = [440, 660, 550];
pub const EFFECT: u16 = 1200;

const COLUMNS: u32 = 80;
const ROWS: u32 = 25;
/// What a cell reads as if it is no glyph.
pub const CURSOR: char = '▁';

/// A machine whose time does not depend on the host, and which is soon through a hang: an
/// instruction takes 16 ns.
pub fn slow_and_exact(machine: Options) -> Options {
    let rtc = "clock=vm,base=2031-03-04T12:00:00";
    machine.arguments(["-icount", "shift=4,sleep=off", "-rtc", rtc])
}

/// Waits until the role's [`status`] is `accepted`.
#[track_caller]
fn wait_for_driver(
    pome: &mut Machine,
    role: &str,
    accepted: impl Fn(&Fields) -> bool,
) -> Result<Fields> {
    pome.wait_until(&format!("the {role} driver"), |pome| {
        Ok(Some(status(pome, role)?).filter(&accepted))
    })
}

/// The role's line in `drivers`, with the driver's name as `driver`.
#[track_caller]
pub fn status(pome: &mut Machine, role: &str) -> Result<Fields> {
    let table = pome.run("drivers")?;
    let mut lines = table.lines();
    let line = lines.find_map(|line| line.strip_prefix(role)?.strip_prefix(' '));
    Ok(Fields::of(format!("driver={}", line.unwrap_or("none"))))
}

/// Does `kill` or `hang` to the role's driver, and waits for its successor.
#[track_caller]
pub fn strike(pome: &mut Machine, how: &str, role: &str) -> Result {
    let before = status(pome, role)?;
    let answer = pome.run(&format!("{how} {}", &before["driver"]))?;
    require!(!answer.contains("error:"), "the shell said: {answer}");
    let after = wait_for_driver(pome, role, |it| it["pid"] != before["pid"])?;
    require_equal!("the driver", after["driver"], before["driver"]);
    require_equal!(
        "the count of restarts",
        after.number("restarts"),
        before.number("restarts") + 1
    );
    Ok(())
}

#[track_caller]
pub fn swap(pome: &mut Machine, role: &str, driver: &str) -> Result {
    let answer = pome.run(&format!("swap {role} {driver}"))?;
    require!(answer.contains(" swapped for "), "the shell said: {answer}");
    require_equal!(
        "the driver",
        status(pome, role)?["driver"].to_owned(),
        driver
    );
    Ok(())
}

/// A VGA keeps six bits of each channel.
pub fn six_bits(color: Rgb) -> Rgb {
    color.map(|channel| channel >> 2)
}

/// Waits for picture `n` of `drill pictures`, exact in every pixel of the screen.
#[track_caller]
pub fn wait_for_drill_picture(pome: &mut Machine, n: u8) -> Result<Picture> {
    pome.wait_for_screen(&format!("picture {n}, scaled evenly"), |screen| {
        let (width, height) = screen.size();
        let scale = (width / 320).max(1);
        let is_right = |x: u32, y: u32| {
            let shift = if (y / scale).is_multiple_of(7) { n } else { 0 };
            let index = ((x / scale + y / scale * 3) as u8).wrapping_add(shift);
            let color = [index, index << 2, (!index).wrapping_add(n << 4)];
            six_bits(screen.pixel(x, y)) == six_bits(color)
        };
        (width, height) == (320 * scale, 200 * scale)
            && (0..height).all(|y| (0..width).all(|x| is_right(x, y)))
    })
}

/// Waits until the whole of the tune has sounded again, from now on.
#[track_caller]
pub fn wait_for_the_tune(pome: &mut Machine) -> Result {
    let past = pome.sound()?.tones().len();
    pome.wait_until("the tune", |pome| {
        let sound = pome.sound()?;
        let mut tones = sound.tones().iter().skip(past);
        let heard = |&pitch: &u16| tones.any(|tone| tone.is_near(pitch));
        Ok(TUNE.iter().all(heard).then_some(()))
    })
}

/// Has `disturb` act while events are unread and W is held, and checks that none is the worse.
#[track_caller]
pub fn keys_survive(pome: &mut Machine, disturb: impl FnOnce(&mut Machine) -> Result) -> Result {
    pome.run("drill held &")?;
    pome.wait_for_log("drill: ready")?;
    pome.press(Key::ArrowUp)?;
    pome.hold(Key::W)?;
    disturb(pome)?;
    pome.hold(Key::F1)?;
    let events = pome.wait_for("Down F1\n")?;
    require_equal!("the events", events, "Down ArrowUp\nUp ArrowUp\nDown W\n");
    pome.release(Key::F1)?;
    pome.release(Key::W)?;
    wait_for_end(pome, "drill")
}

/// Waits until no task is called `name`.
#[track_caller]
pub fn wait_for_end(pome: &mut Machine, name: &str) -> Result {
    pome.wait_until(&format!("{name} to end"), |pome| {
        Ok((!is_running(pome, name)?).then_some(()))
    })
}

#[track_caller]
pub fn is_running(pome: &mut Machine, name: &str) -> Result<bool> {
    let tasks = pome.run("ps")?;
    Ok(tasks.split_whitespace().any(|word| word == name))
}

type Glyph = [u8; 16];

/// The glyphs of the video BIOS's font that the tests use.
fn font(pome: &mut Machine) -> Result<HashMap<Glyph, char>> {
    let file = tempfile::NamedTempFile::new()?;
    pome.monitor(&format!("pmemsave 0xc0000 0x10000 {:?}", file.path()))?;
    let rom = fs::read(file.path())?;
    let left_half_block = rom.windows(16).position(|it| it == [0xF0; 16]);
    let glyphs = rom[left_half_block.expect("a font") - 0xDD * 16..]
        .as_chunks()
        .0;
    let ascii = (b' '..=b'~').map(|code| (code, char::from(code)));
    let codes = ascii.chain([(0x82, 'é'), (0xC9, '╔'), (0xCD, '═'), (0xBB, '╗')]);
    Ok(codes
        .map(|(code, it)| (glyphs[usize::from(code)], it))
        .collect())
}

/// The 8x16 pixels of a cell, which may be scaled, and may have a ninth column.
pub fn cell(screen: &Picture, row: u32, column: u32) -> [[Rgb; 8]; 16] {
    let (width, height) = (screen.size().0 / COLUMNS, screen.size().1 / ROWS);
    let (left, top, scale) = (column * width, row * height, width / 8);
    std::array::from_fn(|y| {
        std::array::from_fn(|x| screen.pixel(left + x as u32 * scale, top + y as u32 * height / 16))
    })
}

fn read_console(screen: &Picture, font: &HashMap<Glyph, char>) -> String {
    let read = |row, column| {
        let pixels = cell(screen, row, column);
        let paper = pixels[0][0];
        let bits = |line: [Rgb; 8]| {
            line.iter()
                .fold(0, |bits, &it| bits << 1 | u8::from(it != paper))
        };
        font.get(&pixels.map(bits)).copied().unwrap_or(CURSOR)
    };
    let line = |row| String::from_iter((0..COLUMNS).map(|column| read(row, column)));
    String::from_iter((0..ROWS).map(|row| line(row).trim_end().to_owned() + "\n"))
}

/// Waits until the console shows `text`. Returns all of its 25 lines, and the screen.
#[track_caller]
pub fn wait_for_console(pome: &mut Machine, text: &str) -> Result<(String, Picture)> {
    let (font, mut last) = (font(pome)?, String::new());
    let screen = pome.wait_for_screen(&format!("{text:?} on the console"), |screen| {
        last = read_console(screen, &font);
        last.contains(text)
    });
    let screen = screen.inspect_err(|_| eprintln!("the console reads:\n{last}"))?;
    Ok((last, screen))
}

/// Waits for exactly what `drill console` leaves on the screen, colours and cursor included.
#[track_caller]
pub fn wait_for_drill_console(pome: &mut Machine) -> Result {
    let lines = String::from_iter((9..30).map(|line| format!("line {line}\n")));
    let ascii = String::from_iter('!'..='~');
    let (first, second) = ascii.split_at(COLUMNS as usize);
    let text = format!("{lines}{first}\n{second}\nyellow on blue ╔═╗ é\n{CURSOR}\n");
    let (_, screen) = wait_for_console(pome, &text)?;
    for (row, ink, paper) in [(0, [42; 3], [0; 3]), (23, [63, 63, 21], [0, 0, 42])] {
        let pixels = cell(&screen, row, 0).map(|line| line.map(six_bits));
        require_equal!("the background", pixels[0][0], paper);
        require!(
            pixels.as_flattened().contains(&ink),
            "row {row} lacks the colour {ink:?}"
        );
    }
    Ok(())
}
