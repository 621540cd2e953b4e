//! Gives each role known work, for tests to judge from outside.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

mod sweep;

use alloc::format;
use alloc::vec::Vec;

use pome::input::{self, Event, Key, KeyAction};
use pome::screen::{Rgb, Screen, WIDTH};
use pome::sound::{self, Hertz, Note, Stream};
use pome::time::{self, Duration};
use pome::{Error, println};
use pome_abi::Role;
use pome_protocols::system::{self, InjectedFault};
use pome_protocols::terminal::Chunk;
use pome_protocols::{Sequence, display};

pome::main!(main);

type Result<T = ()> = core::result::Result<T, Error>;

fn main() -> Result {
    let role = |name| Role::from_name(name).ok_or(Error::OutOfRange);
    match pome::args().collect::<Vec<_>>()[..] {
        ["console"] => console(),
        ["pictures"] => pictures(),
        ["tune"] => tune(),
        ["glide"] => glide(None),
        ["glide", "crash"] => glide(Some(None)),
        ["glide", driver] => glide(Some(Some(driver))),
        ["duet"] => duet(),
        ["motion"] => motion(),
        ["held"] => held(),
        ["sleeps"] => sleeps(None),
        ["sleeps", "crash"] => sleeps(Some(InjectedFault::Crash)),
        ["sleeps", "hang"] => sleeps(Some(InjectedFault::Hang)),
        ["minute"] => minute(),
        ["repair", "crash", name] => repair(InjectedFault::Crash, role(name)?),
        ["repair", "hang", name] => repair(InjectedFault::Hang, role(name)?),
        ["restore", name] => restore_when_killed(role(name)?),
        ["sweep", work] => sweep::run(work),
        _ => Err(Error::UnknownOperation),
    }
}

/// Writes on the screen's console, whichever shell started this.
fn write(text: &str) -> Result {
    display::CLIENT.write(Sequence::fresh(), Chunk::new(text.bytes()))
}

fn next_press() -> Result<Key> {
    loop {
        match input::read()? {
            Event::Key(event) if event.action == KeyAction::Down => return Ok(event.key),
            _ => {}
        }
    }
}

fn strike(role: Role, fault: InjectedFault, instructions: u32) -> Result {
    system::CLIENT.strike(role as u8, fault as u8, instructions)
}

/// Asks what `chaos` asks first, and then only waits.
fn restore_when_killed(role: Role) -> Result {
    system::CLIENT.restore_driver_at_exit(role as u8)?;
    log::info!("drill: ready");
    time::sleep(Duration::from_secs(3600));
    Ok(())
}

/// Scrolls the console, and leaves all of ASCII and two colours on its last rows.
fn console() -> Result {
    (0..30).try_for_each(|line| write(&format!("\nline {line}")))?;
    write("\n")?;
    ('!'..='~').try_for_each(|character| write(&format!("{character}")))?;
    write("\n\x1b[93;44myellow on blue\x1b[0m ╔═╗ é\n")
}

/// Picture number `n`. Each differs from the last in its palette, and in every seventh line.
fn paint(screen: &mut Screen, n: u8) -> Result {
    for (index, pixel) in screen.pixels().iter_mut().enumerate() {
        let (x, y) = (index % WIDTH, index / WIDTH);
        *pixel = ((x + 3 * y) as u8).wrapping_add(if y % 7 == 0 { n } else { 0 });
    }
    let color = |index: u8| Rgb::new(index, index << 2, (!index).wrapping_add(n << 4));
    screen.set_palette(0, &(0..=255).map(color).collect::<Vec<_>>())
}

/// Picture 0 is left to appear by itself. Each Space presents the next, and then scribbles on the
/// framebuffer. K does so too, and has the driver killed further into the request each time.
fn pictures() -> Result {
    let mut screen = Screen::open()?;
    paint(&mut screen, 0)?;
    for n in 1.. {
        let key = next_press()?;
        if key == Key::Escape {
            break;
        }
        paint(&mut screen, n)?;
        if key == Key::K {
            strike(Role::Display, InjectedFault::Crash, 1 << n.min(31))?;
        }
        screen.present()?;
        screen.pixels().fill(0xEE);
        system::settled(Role::Display)?;
    }
    Ok(())
}

/// Loops three notes until Escape. Space cuts in with an effect.
fn tune() -> Result {
    let length = Duration::from_millis(120);
    sound::music(&[440, 660, 550].map(|pitch| Note::new(Hertz(pitch), length)))?;
    while next_press()? != Key::Escape {
        sound::tone(Hertz(1200), 2 * length)?;
    }
    Ok(())
}

/// A triangle wave whose pitch goes in a straight line from one to the other.
fn wave(rate: u32, frames: u32, [from, to]: [u32; 2]) -> impl Iterator<Item = i16> {
    let mut phase = 0_u32;
    (0..frames).map(move |frame| {
        let millihertz = u64::from(from) * 1000
            + u64::from(to - from) * 1000 * u64::from(frame) / u64::from(frames);
        phase = phase.wrapping_add(((millihertz << 32) / 1000 / u64::from(rate)) as u32);
        ((phase as i32 >> 17).abs() - 8192) as i16
    })
}

/// Streams a glide from 500 to 2,500 Hz in two seconds, with the right side upside down. Halfway,
/// the driver may be killed, or swapped for the one named.
fn glide(disturbance: Option<Option<&str>>) -> Result {
    const RATE: u32 = 44_100;
    let mut stream = Stream::open(RATE)?;
    let mut frames = wave(RATE, 2 * RATE, [500, 2500]).map(|sample| [sample, -sample]);
    stream.write(frames.by_ref().take(RATE as usize + Stream::CAPACITY))?;
    match disturbance {
        None => {}
        Some(None) => strike(Role::Sound, InjectedFault::Crash, 0)?,
        Some(Some(driver)) => system::swap(Role::Sound, driver).map_err(|error| error.0)?,
    }
    stream.write(frames)?;
    stream.finish()
}

/// Streams 300 Hz on the right side at a quarter of its volume, under a note of 1,000 Hz.
fn duet() -> Result {
    const RATE: u32 = 8000;
    let mut stream = Stream::open(RATE)?;
    stream.set_volume(25)?;
    stream.write(wave(RATE, RATE, [300, 300]).map(|sample| [0, sample]))?;
    sound::tone(Hertz(1000), Duration::from_secs(1))?;
    stream.finish()
}

/// Prints the captured pointer's whole motion so far, at each event, until a key goes down.
fn motion() -> Result {
    input::capture_pointer(true)?;
    log::info!("drill: ready");
    let mut total = (0, 0);
    while let Event::Pointer(_) = input::read()? {
        let (right, down) = input::pointer_motion()?;
        total = (total.0 + right, total.1 + down);
        println!("motion right={} down={}", total.0, total.1);
    }
    Ok(())
}

/// Reads nothing until W and F1 are both down, and then prints all that happened.
fn held() -> Result {
    input::held()?;
    log::info!("drill: ready");
    while !input::held().map(|keys| keys.contains(Key::W) && keys.contains(Key::F1))? {
        time::sleep(Duration::from_millis(5));
    }
    while let Some(event) = input::try_read()? {
        match event {
            Event::Key(event) => println!("{:?} {:?}", event.action, event.key),
            other => println!("{other:?}"),
        }
    }
    Ok(())
}

/// Sleeps for various times, perhaps while the clock's driver is struck.
fn sleeps(fault: Option<InjectedFault>) -> Result {
    let (mut early, mut latest) = (0, Duration::ZERO);
    for milliseconds in [1, 3, 10, 33, 150] {
        if let Some(fault) = fault {
            system::settled(Role::Clock)?;
            // The driver never runs that many, so the fault comes 20 ms into the longer sleeps.
            strike(Role::Clock, fault, u32::MAX)?;
        }
        let (length, start) = (Duration::from_millis(milliseconds), pome_rt::sys::now());
        let deadline = time::now() + length;
        time::sleep_until(deadline);
        // The kernel's clock is the witness, and may differ by a part in a hundred.
        let taken = pome_rt::sys::now() - start;
        early += u32::from(time::now() < deadline || taken < length - length / 100);
        latest = latest.max(taken.saturating_sub(length));
    }
    println!("early={early} latest_us={}", latest.as_micros());
    Ok(())
}

fn minute() -> Result {
    let before = time::date();
    time::sleep(Duration::from_secs(60));
    println!("before={before} after={}", time::date());
    Ok(())
}

/// Prints the longest that `init` takes to repair five faults.
fn repair(fault: InjectedFault, role: Role) -> Result {
    let mut longest = 0;
    for phase in 0..5 {
        // Spreads the strikes over a round of the watchdog.
        pome_rt::sys::pause(Duration::from_millis(1 + 8 * phase));
        strike(role, fault, 0)?;
        longest = system::settled(role)?.recovery_microseconds.max(longest);
    }
    println!("longest_us={longest}");
    Ok(())
}
