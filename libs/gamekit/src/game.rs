//! What a game gives the loop, and what it may ask of it.

use core::time::Duration;

use crate::{Canvas, Headline, Key, Point, Saves, Tune};

/// How many [ticks](Game::tick) and frames there are in a second.
pub const TICKS_PER_SECOND: u32 = 60;

/// A game. It never touches a device, so a [`Session`](crate::Session) can
/// play it on the host.
pub trait Game {
    /// A key or the pointer did something. Time has first been advanced to the
    /// instant at which it did, so a tap shorter than a frame keeps its length.
    fn input(&mut self, input: Input, context: &mut Context);

    /// Some time has passed, never more than one tick's worth. The pieces add
    /// up to real time exactly. Use this for rules that count milliseconds.
    fn advance(&mut self, _elapsed: Duration, _context: &mut Context) {}

    /// One fixed step, [`TICKS_PER_SECOND`] times a second. Steps that a stall
    /// held up are made good. Use this for rules that count frames.
    fn tick(&mut self, _context: &mut Context) {}

    /// Draws a frame. The canvas still holds the one before, so it is enough
    /// to draw what changed.
    fn draw(&mut self, canvas: &mut Canvas, context: &Context);

    /// How time should pass just now.
    fn pace(&self) -> Pace {
        Pace::RealTime
    }

    /// Whether the kit draws an arrow at the pointer. The arrow appears when
    /// the pointer moves, and hides when a key is pressed.
    fn wants_cursor(&self) -> bool {
        true
    }

    /// [Stores](Saves::store) whatever should outlast the program. This is
    /// called within two seconds of any input or time, and at the exit.
    fn save(&mut self, _saves: &mut Saves) {}

    /// The game's main record. The kit logs it at the start, and saves it.
    fn headline(&self) -> Option<Headline> {
        None
    }
}

/// How time passes for a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// Nothing moves. Time stands still and no CPU is used until some input.
    Still,
    /// Sixty ticks and frames a second.
    RealTime,
    /// As many ticks as the CPU allows. Time and frames go on as usual.
    Turbo,
}

/// Something that the player did. M never arrives, because it mutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A key went down.
    Press(Key),
    /// The keyboard repeated a held key.
    Repeat(Key),
    /// A key came up.
    Release(Key),
    /// The pointer moved to here.
    PointerMove(Point),
    /// A button went down with the pointer here.
    PointerPress(Button, Point),
    /// A button came up with the pointer here.
    PointerRelease(Button, Point),
    /// The wheel turned, towards the player if positive, with the pointer here.
    Wheel(i8, Point),
}

/// A button of the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Button {
    Left,
    Right,
    Middle,
}

/// A game's way to the speaker, the state of the controls, and the exit.
///
/// Sounds are sent once a frame, so of two effects in one frame only the
/// second is heard.
#[derive(Debug, Default)]
pub struct Context {
    pub(crate) time: Duration,
    pub(crate) held: alloc::vec::Vec<Key>,
    pub(crate) pointer: Option<Point>,
    pub(crate) muted: bool,
    pub(crate) effect: Option<Tune>,
    pub(crate) music: Option<Tune>,
    pub(crate) music_paused: bool,
    /// How much of the music has been heard.
    pub(crate) music_position: Duration,
    pub(crate) saves: Saves,
    pub(crate) wants_save: bool,
    pub(crate) exiting: bool,
}

impl Context {
    /// All the time that has been [advanced](Game::advance) so far.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Whether `key` is down.
    pub fn is_held(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    /// Where the pointer is, once it has moved.
    pub fn pointer(&self) -> Option<Point> {
        self.pointer
    }

    /// Whether the player has turned the sound off.
    pub fn is_muted(&self) -> bool {
        self.muted
    }

    /// Plays an effect once, over the music.
    pub fn play(&mut self, effect: Tune) {
        self.effect = Some(effect);
    }

    /// Takes back the effect of this frame, as for a player who wants only the music.
    pub fn cancel_effect(&mut self) {
        self.effect = None;
    }

    /// Loops a tune of up to 1024 notes. If that tune is looping or paused, it goes on.
    pub fn music(&mut self, tune: Tune) {
        if self.music.replace(tune) != Some(tune) {
            self.music_position = Duration::ZERO;
        }
        self.music_paused = false;
    }

    /// Silences the music, which keeps its place. Effects go on.
    pub fn pause_music(&mut self) {
        self.music_paused = true;
    }

    /// Ends the music. Effects go on.
    pub fn stop_music(&mut self) {
        self.music = None;
    }

    /// The game's files, for what it does not load at the start.
    pub fn saves(&mut self) -> &mut Saves {
        &mut self.saves
    }

    /// Has [`Game::save`] called before the next frame, as after a new record.
    pub fn save_soon(&mut self) {
        self.wants_save = true;
    }

    /// Returns to the shell. The game gets no more time or input.
    pub fn exit(&mut self) {
        self.exiting = true;
    }
}
