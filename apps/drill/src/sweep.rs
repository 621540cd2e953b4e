//! Kills a driver at every instruction of a piece of work, one run of it for each.
//!
//! A fuse gives up after 20 ms, so these need a machine that counts instructions.

use alloc::format;

use pome::input::{Event, Key, KeyAction};
use pome::screen::Screen;
use pome::sound::{self, Hertz, Note};
use pome::time::{self, Duration};
use pome::{Error, println};
use pome_abi::Role;
use pome_protocols::sound::Track;
use pome_protocols::system::{self, InjectedFault};
use pome_protocols::{Sequence, keyboard};
use pome_rt::sys;

use crate::{Result, strike, write};

pub fn run(work: &str) -> Result {
    let runs = match work {
        "console" => console(),
        "serial" => sweep(Role::Serial, |run, light| {
            light()?;
            // No two neighbours are alike, so a byte that is sent twice can be told.
            println!(
                "<{}.{}.{}.{}>",
                run / 1000,
                run / 100 % 10,
                run / 10 % 10,
                run % 10
            );
            Ok(())
        }),
        "tone" => tone(),
        "sleep" => sleep(),
        "keys" => keys(),
        _ => Err(Error::UnknownOperation),
    }?;
    log::info!("drill: swept runs={runs}");
    Ok(())
}

/// Repeats `work` with a fuse one instruction longer each time, until the driver gets through it.
/// `work` is given the number of the run, from 1, and a way to light the fuse.
fn sweep(role: Role, mut work: impl FnMut(u32, &dyn Fn() -> Result) -> Result) -> Result<u32> {
    let mut run = 0;
    loop {
        run += 1;
        let victim = system::settled(role)?.pid;
        work(run, &|| strike(role, InjectedFault::Crash, run))?;
        if system::CLIENT.role(role as u8)?.pid == victim {
            return system::settled(role).map(|_| run);
        }
    }
}

/// Writes the alphabet over and over, a letter a run.
fn console() -> Result<u32> {
    write("\x1b[2J\x1b[H")?;
    // Behind the picture, a write is not drawn, which leaves the part that must happen once.
    let _screen = Screen::open()?;
    sweep(Role::Display, |run, light| {
        light()?;
        write(&format!("{}", char::from(b'a' + ((run - 1) % 26) as u8)))
    })
}

/// Starts a tone of 1,000 Hz plus the number of the run.
fn tone() -> Result<u32> {
    use pome_protocols::sound::CLIENT;
    // These go past the stubs, so that the shadow cannot mend a tone that was started twice.
    let load = |run: u32| {
        let note = Note::new(Hertz(1000 + run as u16), Duration::from_secs(60));
        CLIENT.load(Track::Effect as u8, 0, [note; _])
    };
    let start = || CLIENT.start(Sequence::fresh(), Track::Effect as u8, 1);
    // This takes the focus.
    sound::stop()?;
    load(0).and_then(|()| start())?;
    sweep(Role::Sound, |run, light| {
        // The log takes only so many lines a second.
        sys::pause(Duration::from_millis(10));
        load(run)?;
        light()?;
        start()
    })
}

/// Reads the time, sets an alarm and is woken by its interrupt.
fn sleep() -> Result<u32> {
    let mut last = time::now();
    sweep(Role::Clock, |run, light| {
        light()?;
        let start = time::now();
        assert!(start >= last, "the clock stepped back in run {run}");
        let deadline = start + Duration::from_millis(1);
        time::sleep_until(deadline);
        last = time::now();
        let on_time = deadline..deadline + Duration::from_millis(16);
        assert!(
            on_time.contains(&last),
            "run {run} slept {:?}",
            last - start
        );
        Ok(())
    })
}

/// Checks each event of a test that taps these keys in turn, for as long as the sweep takes.
struct Taps(usize);

impl Taps {
    const KEYS: [Key; 3] = [Key::A, Key::ArrowUp, Key::Z];

    /// Takes an event if there is one, and tells whether there are more.
    fn read(&mut self) -> Result<bool> {
        let reading = keyboard::CLIENT.read(Sequence::fresh())?;
        if let Some(event) = reading.event.unpack() {
            let key = Self::KEYS[self.0 / 2 % Self::KEYS.len()];
            let action = [KeyAction::Down, KeyAction::Up][self.0 % 2];
            let is_next = matches!(event, Event::Key(it) if (it.key, it.action) == (key, action));
            assert!(is_next, "event {} is {event:?}", self.0);
            self.0 += 1;
        }
        Ok(reading.remaining > 0)
    }
}

/// Sweeps a read, and then the interrupt of a tap.
fn keys() -> Result<u32> {
    pome::input::held()?;
    log::info!("drill: ready");
    let mut taps = Taps(0);
    let reads = sweep(Role::Keyboard, |_, light| {
        while !taps.read()? {
            sys::wait(keyboard::NEWS);
        }
        light()?;
        taps.read().map(drop)
    })?;
    let interrupts = sweep(Role::Keyboard, |_, light| {
        loop {
            while taps.read()? {}
            let lit = sys::now();
            light()?;
            sys::poll(keyboard::NEWS);
            // An idle machine would skip to the end of the fuse's time before the tap came.
            while sys::poll(keyboard::NEWS).is_empty() {}
            if sys::now() - lit < Duration::from_millis(20) {
                return Ok(());
            }
            system::settled(Role::Keyboard)?;
        }
    })?;
    Ok(reads + interrupts)
}
