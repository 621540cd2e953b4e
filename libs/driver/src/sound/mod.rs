//! The sound role: two tracks of notes, and one voice to play them with.
//!
//! What should be sounding follows from the tunes, when they started, and the time. So there is no
//! position to save, and a new driver joins in on the right note. A stream of samples has a
//! position, which is saved with its time, so that a new driver can work out where it is by now.

mod mixer;
mod stream;
mod voice;

use core::cell::Cell;
use core::time::Duration;

use pome_abi::{Message, Notifications, Role, TaskId};
use pome_protocols::clock::Instant;
use pome_protocols::shadow::Shadow;
use pome_protocols::sound::{
    self, MAX_NOTES, NOTES_PER_LOAD, Note, STREAM_CAPACITY, STREAM_RATES, Track,
};
pub use pome_protocols::sound::{Frame, Hertz};
use pome_protocols::{Error, RequestId, RoleHeader, Sequence, Service};
use pome_rt::sys;
use zerocopy::FromBytes;

use crate::saved::{self, Committed, RoleState};
pub use mixer::{Card, Mixer};
use stream::Stream;

/// A device that plays notes. One that plays samples implements [`Card`], and gets this by [`Mixer`].
pub trait Sound {
    /// Starts a note, in place of any other. It goes on until the next call, which comes after
    /// `length` at the latest.
    fn play(&mut self, pitch: Hertz, length: Duration);

    fn silence(&mut self);

    /// The device has interrupted.
    fn interrupted(&mut self) {}

    #[doc(hidden)]
    const CAN_STREAM: bool = false;

    /// How much of the stream has been played. With `None`, it passes in silence at its own pace.
    #[doc(hidden)]
    fn stream_position(&mut self) -> Option<u64> {
        None
    }

    #[doc(hidden)]
    fn set_stream(&mut self, _: Stream) {}
}

/// Room for one tune. Each track has two, so that one can be loaded while the other plays.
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
    stream: Stream,
}

#[derive(FromBytes)]
#[repr(C)]
struct State {
    playing: Committed<Playing>,
    banks: [[Bank; 2]; Track::ALL.len()],
}

impl RoleState for State {
    const ROLE: Role = Role::Sound;
    const VERSION: u64 = 2;
}

/// The note or rest that should be sounding, and when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    pitch: Option<Hertz>,
    end: Instant,
}

impl State {
    fn bank(&self, track: Track, bank: u8) -> &Bank {
        &self.banks[track as usize][usize::from(bank & 1)]
    }

    /// Rebuilds the state from the shadow, for a new focus. That is empty unless the saved state
    /// has been discarded under a running app.
    fn restore_from(&self, shadow: &Shadow, owner: TaskId) -> Playing {
        let tunes = [Track::Effect, Track::Music].map(|track| {
            let tune = &shadow.tunes[track as usize];
            let notes = tune
                .notes
                .iter()
                .take(tune.length.get().into())
                .map(Cell::get);
            let mut length = 0;
            for (index, note) in notes.take_while(|note| note.is_playable()).enumerate() {
                // Both banks, since the app may be halfway through loading this very tune.
                for bank in 0..2 {
                    self.bank(track, bank)[index].set(note);
                }
                length += 1;
            }
            Tune {
                started: tune.started.get(),
                length,
                bank: 0,
            }
        });
        Playing {
            owner,
            last_request: RequestId::default(),
            tunes,
            stream: Stream::resumed(shadow.stream.get(), kernel_now()),
        }
    }

    /// Copies the notes of the tunes that are playing from the shadow again, since a driver that
    /// crashed may have written over them. A tune that the app has yet to start is left alone.
    fn mend_from(&self, shadow: &Shadow) {
        for &track in Track::ALL {
            let (tune, known) = (
                self.playing.get().tunes[track as usize],
                &shadow.tunes[track as usize],
            );
            if known.length.get() == tune.length && known.started.get() <= tune.started {
                let notes = known.notes.iter().take(tune.length.into()).map(Cell::get);
                let notes = notes.take_while(|note| note.is_playable());
                for (cell, note) in self.bank(track, tune.bank).iter().zip(notes) {
                    cell.set(note);
                }
            }
        }
    }

    /// What one track should be sounding at `now`.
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

    /// What should be heard at `now`. An effect is heard in place of the music.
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
    if state.playing.get().owner == header.focus() {
        state.mend_from(Shadow::get());
    }
    let (now, stream) = (kernel_now(), state.playing.get().stream);
    if state.span(now).is_none() {
        hardware.silence();
    }
    // The count must never go back, since the app may have reused the room that it was told of.
    let played = stream.played_by(now);
    hardware.set_stream(Stream { played, ..stream });
    Server {
        hardware,
        header,
        state,
        sounding: None,
    }
}

fn kernel_now() -> Instant {
    Instant::BOOT + sys::now()
}

impl<Hardware: Sound> Server<Hardware> {
    /// The saved state, with the stream's position as it is now.
    fn playing(&mut self) -> Playing {
        let (mut playing, position) = (self.state.playing.get(), self.hardware.stream_position());
        let (stream, now) = (&mut playing.stream, kernel_now());
        (stream.played, stream.checked) = (position.unwrap_or(stream.played_by(now)), now);
        playing
    }

    fn commit_stream(&mut self, playing: Playing) {
        self.state.playing.commit(playing);
        self.hardware.set_stream(playing.stream);
    }

    /// Makes the hardware sound what it should by now, and sets the alarm for the next change.
    fn catch_up(&mut self) {
        let now = kernel_now();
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
        let cells = spare.get(position.into()..).ok_or(Error::OutOfRange)?;
        if !notes.into_iter().all(Note::is_playable) {
            return Err(Error::OutOfRange);
        }
        for (cell, note) in cells.iter().zip(notes) {
            cell.set(note);
        }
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
                started: kernel_now(),
                length,
                bank: !tune.bank,
            };
            self.state.playing.commit(playing);
        }
        self.catch_up();
        Ok(())
    }

    fn can_stream(&mut self, _: TaskId) -> Result<u8, Error> {
        Ok(Hardware::CAN_STREAM.into())
    }

    fn open_stream(&mut self, caller: TaskId, sequence: Sequence, rate: u32) -> Result<(), Error> {
        self.header.require_focus(caller)?;
        if rate != 0 && !STREAM_RATES.contains(&rate) {
            return Err(Error::OutOfRange);
        }
        if rate != 0 && !Hardware::CAN_STREAM {
            return Err(Error::Unsupported);
        }
        let mut playing = self.playing();
        if playing.last_request.advance(caller, sequence) {
            playing.stream = Stream {
                rate,
                volume: 100,
                number: playing.stream.number + 1,
                ..Stream::default()
            };
            self.commit_stream(playing);
        }
        Ok(())
    }

    fn feed(&mut self, caller: TaskId, written: u64) -> Result<u64, Error> {
        self.header.require_focus(caller)?;
        let mut playing = self.playing();
        let stream = &mut playing.stream;
        let possible = stream.written..=stream.played + STREAM_CAPACITY as u64;
        if stream.rate == 0 || written != stream.written && !possible.contains(&written) {
            return Err(Error::OutOfRange);
        }
        stream.written = written;
        self.commit_stream(playing);
        Ok(playing.stream.played)
    }

    fn set_volume(&mut self, caller: TaskId, percent: u8) -> Result<(), Error> {
        self.header.require_focus(caller)?;
        if percent > 100 {
            return Err(Error::OutOfRange);
        }
        let mut playing = self.playing();
        playing.stream.volume = percent.into();
        self.commit_stream(playing);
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
            self.commit_stream(self.state.restore_from(Shadow::get(), owner));
            self.sounding = None;
            self.hardware.silence();
        }
        if news.intersects(Notifications::ANY_IRQ) {
            self.hardware.interrupted();
            let playing = self.playing();
            self.state.playing.commit(playing);
        }
        self.catch_up();
    }
}

#[cfg(test)]
mod tests {
    use zerocopy::FromZeros;

    use super::*;

    const fn at(milliseconds: u64) -> Duration {
        Duration::from_millis(milliseconds)
    }

    fn start(state: &State, track: Track, time: u64, notes: &[(u16, u64)]) {
        for (cell, &(pitch, length)) in state.bank(track, 0).iter().zip(notes) {
            cell.set(Note::new(Hertz(pitch), at(length)));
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
    fn spoiled_notes_are_mended_from_the_shadow_of_the_same_tune() {
        let (state, shadow) = (State::new_zeroed(), Shadow::new_zeroed());
        let known = &shadow.tunes[Track::Music as usize];
        known.notes[0].set(Note::new(Hertz(440), at(100)));
        for (length, started, pitch) in [(2, 999, 123), (1, 1001, 123), (1, 999, 440)] {
            start(&state, Track::Music, 1000, &[(123, 100)]);
            known.length.set(length);
            known.started.set(Instant::BOOT + at(started));
            state.mend_from(&shadow);
            assert_eq!(heard(&state, 1000), Some((pitch, 1100)));
        }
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
