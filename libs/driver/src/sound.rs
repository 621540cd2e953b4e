//! The sound role: two tracks of notes, and one voice to play them with.
//!
//! What should be sounding follows from the tunes, when they started, and the time. So there is no
//! position to save, and a new driver joins in on the right note.

use core::cell::Cell;
use core::time::Duration;

use pome_abi::{Message, Notifications, Role, TaskId};
use pome_protocols::clock::Instant;
pub use pome_protocols::sound::Hertz;
use pome_protocols::sound::{self, MAX_NOTES, NOTES_PER_LOAD, Note, Track};
use pome_protocols::{Error, RequestId, RoleHeader, Sequence, Service};
use pome_rt::sys;
use zerocopy::{FromBytes, FromZeros};

use crate::saved::{self, Committed, RoleState};

pub trait Sound {
    /// Starts a note, in place of any other. It goes on until the next call, which comes after
    /// `length` at the latest.
    fn play(&mut self, pitch: Hertz, length: Duration);

    fn silence(&mut self);

    /// The device has interrupted.
    fn interrupted(&mut self) {}
}

type Bank = [Cell<Note>; MAX_NOTES];

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Tune {
    /// On the kernel's clock.
    started: Instant,
    length: u16,
    /// Which of the track's two banks holds it. The next tune is loaded into the other.
    bank: u8,
}

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Playing {
    owner: TaskId,
    last_request: RequestId,
    tunes: [Tune; Track::ALL.len()],
}

#[derive(FromBytes)]
#[repr(C)]
struct State {
    playing: Committed<Playing>,
    banks: [[Bank; 2]; Track::ALL.len()],
}

impl RoleState for State {
    const ROLE: Role = Role::Sound;
    const VERSION: u64 = 1;
}

/// One note's turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    pitch: Option<Hertz>,
    end: Instant,
}

impl State {
    fn bank(&self, track: Track, bank: u8) -> &Bank {
        &self.banks[track as usize][usize::from(bank & 1)]
    }

    fn span_of(&self, track: Track, now: Instant) -> Option<Span> {
        let tune = self.playing.get().tunes[track as usize];
        let notes = self
            .bank(track, tune.bank)
            .iter()
            .take(tune.length.into())
            .map(Cell::get);
        let mut end = tune.started;
        if track == Track::Music {
            let round: Duration = notes.clone().map(Note::length).sum();
            let into_round = (now - tune.started)
                .as_nanos()
                .checked_rem(round.as_nanos())?;
            end = now - Duration::from_nanos(into_round as u64);
        }
        notes.into_iter().find_map(|note| {
            end += note.length();
            (now < end).then_some(Span {
                pitch: note.pitch(),
                end,
            })
        })
    }

    fn span(&self, now: Instant) -> Option<Span> {
        self.span_of(Track::Effect, now)
            .or_else(|| self.span_of(Track::Music, now))
    }
}

struct Server<Hardware> {
    hardware: Hardware,
    header: &'static RoleHeader,
    state: &'static State,
    sounding: Option<Span>,
}

#[doc(hidden)]
pub fn take_over<Hardware: Sound>(mut hardware: Hardware) -> impl Service {
    let (header, state) = saved::open::<State>();
    if state.span(Instant::BOOT + sys::now()).is_none() {
        hardware.silence();
    }
    Server {
        hardware,
        header,
        state,
        sounding: None,
    }
}

impl<Hardware: Sound> Server<Hardware> {
    fn catch_up(&mut self) {
        let now = Instant::BOOT + sys::now();
        let span = self.state.span(now);
        if span != self.sounding {
            self.sounding = span;
            match span {
                Some(Span {
                    pitch: Some(pitch),
                    end,
                }) => self.hardware.play(pitch, end - now),
                _ => self.hardware.silence(),
            }
            sys::set_alarm(span.map(|span| span.end.since_boot()));
        }
    }

    fn track_for(&self, caller: TaskId, track: u8) -> Result<Track, Error> {
        self.header.require_focus(caller)?;
        Track::from_number(track.into()).ok_or(Error::OutOfRange)
    }
}

impl<Hardware: Sound> sound::Server for Server<Hardware> {
    fn load(
        &mut self,
        caller: TaskId,
        track: u8,
        position: u16,
        notes: [Note; NOTES_PER_LOAD],
    ) -> Result<(), Error> {
        let track = self.track_for(caller, track)?;
        let spare = self
            .state
            .bank(track, !self.state.playing.get().tunes[track as usize].bank);
        let places = spare.get(position.into()..).ok_or(Error::OutOfRange)?;
        let mut pitches = notes.into_iter().filter_map(Note::pitch);
        if !pitches.all(|pitch| Hertz::PLAYABLE.contains(&pitch)) {
            return Err(Error::OutOfRange);
        }
        places
            .iter()
            .zip(notes)
            .for_each(|(place, note)| place.set(note));
        Ok(())
    }

    fn start(
        &mut self,
        caller: TaskId,
        sequence: Sequence,
        track: u8,
        length: u16,
    ) -> Result<(), Error> {
        let track = self.track_for(caller, track)?;
        if usize::from(length) > MAX_NOTES {
            return Err(Error::OutOfRange);
        }
        let mut playing = self.state.playing.get();
        if playing.last_request.advance(caller, sequence) {
            let tune = &mut playing.tunes[track as usize];
            *tune = Tune {
                started: Instant::BOOT + sys::now(),
                length,
                bank: !tune.bank,
            };
            self.state.playing.commit(playing);
        }
        self.catch_up();
        Ok(())
    }
}

impl<Hardware: Sound> Service for Server<Hardware> {
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        sound::dispatch(self, caller, request)
    }

    fn notified(&mut self, news: Notifications) {
        let owner = self.header.focus();
        if self.state.playing.get().owner != owner {
            self.state.playing.commit(Playing {
                owner,
                ..Playing::new_zeroed()
            });
            self.hardware.silence();
        }
        if news.intersects(Notifications::ANY_IRQ) {
            self.hardware.interrupted();
        }
        self.catch_up();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn at(milliseconds: u64) -> Duration {
        Duration::from_millis(milliseconds)
    }

    fn start(state: &State, track: Track, time: u64, notes: &[(u16, u64)]) {
        for (place, &(pitch, length)) in state.bank(track, 0).iter().zip(notes) {
            place.set(Note::new(Hertz(pitch), at(length)));
        }
        let mut playing = state.playing.get();
        playing.tunes[track as usize] = Tune {
            started: Instant::BOOT + at(time),
            length: notes.len() as u16,
            bank: 0,
        };
        state.playing.commit(playing);
    }

    fn heard(state: &State, time: u64) -> Option<(u16, u128)> {
        let span = state.span(Instant::BOOT + at(time))?;
        Some((
            span.pitch.map_or(0, |pitch| pitch.0),
            span.end.since_boot().as_millis(),
        ))
    }

    #[test]
    fn music_loops_and_keeps_time_under_an_effect() {
        let state = State::new_zeroed();
        start(
            &state,
            Track::Music,
            1000,
            &[(440, 100), (0, 50), (660, 100)],
        );
        assert_eq!(heard(&state, 1000), Some((440, 1100)));
        assert_eq!(heard(&state, 1100), Some((0, 1150)));
        assert_eq!(heard(&state, 1260), Some((440, 1350)));
        start(&state, Track::Effect, 1300, &[(880, 120)]);
        assert_eq!(heard(&state, 1400), Some((880, 1420)));
        assert_eq!(heard(&state, 1420), Some((660, 1500)));
    }

    #[test]
    fn an_effect_ends_and_music_of_no_length_is_silent() {
        let state = State::new_zeroed();
        start(&state, Track::Music, 0, &[(440, 0), (550, 0)]);
        start(&state, Track::Effect, 0, &[(880, 30)]);
        assert_eq!(heard(&state, 29), Some((880, 30)));
        assert_eq!(heard(&state, 30), None);
    }
}
