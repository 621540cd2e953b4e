//! Tones, tunes and a [`Stream`] of samples, which play while the app goes on. They stop when it ends.
//!
//! There is one voice. An effect cuts in over the music, which keeps its time meanwhile.
//! A pitch outside [`Hertz::PLAYABLE`], or a tune of more than [`MAX_NOTES`], is
//! [`Error::OutOfRange`] and changes nothing. The PC speaker needs 30 ms to sound a note.

mod stream;

use core::time::Duration;

use pome_abi::Role;
use pome_protocols::clock::Instant;
use pome_protocols::shadow::Shadow;
use pome_protocols::sound::{CLIENT, NOTES_PER_LOAD, Track};
pub use pome_protocols::sound::{Hertz, MAX_NOTES, Note};
use pome_protocols::{Error, Sequence};
use pome_rt::sys;

use crate::focus;
use crate::retry::until_accepted;
pub use stream::{Stream, can_stream};

/// Plays one tone, as an effect.
pub fn tone(pitch: Hertz, length: Duration) -> Result<(), Error> {
    play(&[Note::new(pitch, length)])
}

/// Plays a tune once, in place of any other effect.
pub fn play(notes: &[Note]) -> Result<(), Error> {
    start(Track::Effect, notes)
}

/// Plays a tune over and over, in place of any other music.
pub fn music(notes: &[Note]) -> Result<(), Error> {
    start(Track::Music, notes)
}

/// Stops the music, and lets an effect finish.
pub fn stop_music() -> Result<(), Error> {
    music(&[])
}

/// Stops the music and any effect.
pub fn stop() -> Result<(), Error> {
    stop_music()?;
    play(&[])
}

fn start(track: Track, notes: &[Note]) -> Result<(), Error> {
    if notes.len() > MAX_NOTES || !notes.iter().all(|note| note.is_playable()) {
        return Err(Error::OutOfRange);
    }
    focus::claim()?;
    let (tune, length) = (&Shadow::get().tunes[track as usize], notes.len() as u16);
    // The shadow has the tune too, for a driver that has lost its state.
    for (cell, &note) in tune.notes.iter().zip(notes) {
        cell.set(note);
    }
    tune.length.set(length);
    tune.started.set(Instant::BOOT + sys::now());

    for (index, part) in notes.chunks(NOTES_PER_LOAD).enumerate() {
        let mut padded = [Note::rest(Duration::ZERO); NOTES_PER_LOAD];
        padded[..part.len()].copy_from_slice(part);
        let position = (index * NOTES_PER_LOAD) as u16;
        until_accepted(Role::Sound, || CLIENT.load(track as u8, position, padded))?;
    }
    until_accepted(Role::Sound, || {
        CLIENT.start(Sequence::fresh(), track as u8, length)
    })
}
