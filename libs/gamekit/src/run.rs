//! The loop, and the only part of the kit that talks to devices.

use alloc::vec::Vec;
use core::time::Duration;

use pome::input::{self, Buttons, Event, KeyAction, PointerEvent, Timeout};
use pome::screen::{Rgb, Screen};
use pome::sound::{self, Hertz, Note};
use pome::time::{self, Instant};

use crate::{
    Button, Canvas, Color, Error, Flags, Game, Input, Options, Pace, Point, Saves, Session,
    TICKS_PER_SECOND, Tune,
};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// A longer stall means that the whole machine was stopped. Catching up with
/// that would only lose the player the game.
const MAX_CATCH_UP: Duration = Duration::from_secs(2);

/// Prints the help or reports a bad flag. Failing that, makes a game and plays
/// it until it [exits](crate::Context::exit).
pub fn run<G: Game>(
    flags: Flags,
    new_game: impl FnOnce(Options) -> Result<G, Error>,
) -> Result<(), Error> {
    play(flags, |options| new_game(options).map(Session::new))
}

/// As [`run`], for a game that [saves](Game::save). Its files are in a folder
/// with the name that `flags` was given.
pub fn run_with_saves<G: Game>(
    flags: Flags,
    new_game: impl FnOnce(Options, &mut Saves) -> Result<G, Error>,
) -> Result<(), Error> {
    let name = flags.program;
    play(flags, |options| {
        let mut saves = Saves::on_disk(name);
        let game = new_game(options, &mut saves)?;
        if let Some(headline) = game.headline() {
            saves.log_records(&headline);
        }
        Ok(Session::with_saves(game, saves))
    })
}

fn play<G: Game>(
    flags: Flags,
    new_session: impl FnOnce(Options) -> Result<Session<G>, Error>,
) -> Result<(), Error> {
    if let Some(help) = flags.help() {
        pome::println!("{help}");
        return Ok(());
    }
    let options = flags.finish(entropy())?;
    // The screen comes first, so that no game starts while another app has it.
    let screen = open_screen()?;
    let session = new_session(options)?;
    let now = time::now();
    let player = Player {
        session,
        screen,
        played_until: now,
        next_frame: now,
        timeout: Timeout::after(Duration::ZERO),
        buttons: Buttons::empty(),
        music: None,
    };
    Ok(player.play()?)
}

/// The date is mixed in for machines whose clock runs the same on every boot.
fn entropy() -> u64 {
    let date = time::date();
    let today = u32::from_le_bytes([date.second, date.minute, date.hour, date.day]);
    time::now().since_boot().as_nanos() as u64 ^ u64::from(today) << 16
}

fn open_screen() -> Result<Screen, pome::Error> {
    let mut screen = Screen::open()?;
    // From the first `present` on, no half-drawn frame is ever seen.
    screen.present()?;
    let palette: Vec<Rgb> = Color::all()
        .map(Color::rgb)
        .map(|[r, g, b]| Rgb::new(r, g, b))
        .collect();
    screen.set_palette(0, &palette)?;
    Ok(screen)
}

struct Player<G> {
    session: Session<G>,
    screen: Screen,
    /// The real instant that the game's time has reached.
    played_until: Instant,
    next_frame: Instant,
    /// Ends at `next_frame`.
    timeout: Timeout,
    buttons: Buttons,
    /// What the speaker is looping.
    music: Option<Tune>,
}

impl<G: Game> Player<G> {
    fn play(mut self) -> Result<(), pome::Error> {
        while !self.session.has_exited() {
            self.send_sound()?;
            self.session.draw(&mut Canvas::new(self.screen.pixels()));
            self.screen.present()?;
            self.play_until_next_frame()?;
        }
        Ok(())
    }

    fn play_until_next_frame(&mut self) -> Result<(), pome::Error> {
        if self.session.pace() == Pace::Still {
            let event = match self.session.until_save {
                Some(time) => Timeout::after(time).read()?,
                None => Some(input::read()?),
            };
            if let Some(event) = event {
                self.deliver(event);
            }
        }
        while !self.session.has_exited() {
            let turbo = self.session.pace() == Pace::Turbo;
            let event = if turbo {
                input::try_read()?
            } else {
                self.timeout.read()?
            };
            if let Some(event) = event {
                self.deliver(event);
                continue;
            }
            if turbo {
                self.session.tick();
            }
            let now = time::now();
            // A damaged driver may once have told a time that is far off.
            self.played_until = self.played_until.min(now);
            self.next_frame = self.next_frame.min(now + FRAME);
            let is_due = now >= self.next_frame;
            if is_due {
                // Frames that were missed are dropped, but the rest keep their rhythm.
                let behind = (now - self.next_frame).as_nanos() % FRAME.as_nanos();
                self.next_frame = now + (FRAME - Duration::from_nanos(behind as u64));
            }
            self.timeout = Timeout::after(self.next_frame - now);
            self.play_until(now);
            if is_due {
                break;
            }
        }
        Ok(())
    }

    fn play_until(&mut self, instant: Instant) {
        if instant > self.played_until {
            self.session
                .pass(MAX_CATCH_UP.min(instant - self.played_until));
            self.played_until = instant;
        }
    }

    fn deliver(&mut self, event: Event) {
        match event {
            Event::Key(event) => {
                self.play_until(event.time);
                self.session.input(match event.action {
                    KeyAction::Down => Input::Press(event.key),
                    KeyAction::Repeat => Input::Repeat(event.key),
                    KeyAction::Up => Input::Release(event.key),
                });
            }
            Event::Pointer(event) => {
                self.play_until(event.time);
                self.deliver_pointer(event);
            }
            // An overflow never drops a release, so there is nothing to mend.
            _ => {}
        }
    }

    fn deliver_pointer(&mut self, event: PointerEvent) {
        let at = Point::new(event.x.into(), event.y.into());
        if self.session.context.pointer != Some(at) {
            self.session.input(Input::PointerMove(at));
        }
        for (bit, button) in [
            (Buttons::LEFT, Button::Left),
            (Buttons::RIGHT, Button::Right),
            (Buttons::MIDDLE, Button::Middle),
        ] {
            match (self.buttons.contains(bit), event.buttons.contains(bit)) {
                (false, true) => self.session.input(Input::PointerPress(button, at)),
                (true, false) => self.session.input(Input::PointerRelease(button, at)),
                _ => {}
            }
        }
        self.buttons = event.buttons;
        if event.wheel != 0 {
            self.session.input(Input::Wheel(event.wheel, at));
        }
    }

    fn send_sound(&mut self) -> Result<(), pome::Error> {
        if self.music != self.session.music() {
            self.music = self.session.music();
            match self.music {
                Some(tune) => sound::music(&notes_from(tune, self.session.music_position()))?,
                None => sound::stop_music()?,
            }
        }
        self.session
            .take_effect()
            .map_or(Ok(()), |effect| sound::play(&notes(effect)))
    }
}

/// The loop of a tune, turned to begin with the note that sounds at `position`.
fn notes_from(tune: Tune, position: Duration) -> Vec<Note> {
    let position = position.as_nanos() % tune.duration().as_nanos().max(1);
    let mut end = 0;
    let past = tune.notes().take_while(|(_, length)| {
        end += length.as_nanos();
        end <= position
    });
    let mut notes = notes(tune);
    notes.rotate_left(past.count());
    notes
}

fn notes(tune: Tune) -> Vec<Note> {
    let note = |(pitch, length)| match pitch {
        Some(pitch) => Note::new(Hertz(pitch), length),
        None => Note::rest(length),
    };
    tune.notes().map(note).collect()
}
