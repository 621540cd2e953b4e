//! The part of the loop that needs no device: it cuts time into ticks, keeps
//! the state of the controls, saves, and draws the cursor and messages.

use core::time::Duration;

use crate::cursor::Cursor;
use crate::notice::Notice;
use crate::saves::Mute;
use crate::{Canvas, Context, Game, Headline, Input, Key, Pace, Saves, TICKS_PER_SECOND, Tune};

/// How long after a change the game is asked to save.
const SAVE_DELAY: Duration = Duration::from_secs(2);

/// A game being played. [`run`](crate::run) feeds one from the devices; a test on the host
/// feeds one by hand.
pub struct Session<G> {
    game: G,
    pub(crate) context: Context,
    ticks: u32,
    cursor: Cursor,
    /// Whether the pointer was used more recently than the keyboard.
    pointing: bool,
    notice: Notice,
    /// The real time until the next save, if the game may have changed since the last.
    pub(crate) until_save: Option<Duration>,
}

impl<G: Game> Session<G> {
    /// Starts at time zero, with no key down and nothing saved.
    pub fn new(game: G) -> Self {
        Self::with_saves(game, Saves::default())
    }

    /// The same, with the files that the game was loaded from.
    pub fn with_saves(game: G, mut saves: Saves) -> Self {
        let Mute(muted) = saves.load_or_default();
        saves.load_or_default::<Headline>();
        Self {
            game,
            context: Context {
                muted,
                saves,
                ..Context::default()
            },
            ticks: 0,
            cursor: Cursor::default(),
            pointing: false,
            notice: Notice::default(),
            until_save: None,
        }
    }

    /// The game.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The game's files, as they are now.
    pub fn saves(&self) -> &Saves {
        &self.context.saves
    }

    /// What the kit told the player over the last frame, a line for each message.
    pub fn message(&self) -> &str {
        self.notice.text()
    }

    /// Whether the game has asked to [exit](Context::exit).
    pub fn has_exited(&self) -> bool {
        self.context.exiting
    }

    /// Lets time pass, for as long as the game is not [still](Pace::Still).
    pub fn pass(&mut self, time: Duration) {
        if self.music().is_some() {
            self.context.music_position += time;
        }
        let end = self.context.time + time;
        while self.context.time < end && self.pace() != Pace::Still {
            self.until_save.get_or_insert(SAVE_DELAY);
            // Counted from the start, so that rounding never adds up.
            let next_tick = Duration::from_secs(u64::from(self.ticks) + 1) / TICKS_PER_SECOND;
            let elapsed = end.min(next_tick) - self.context.time;
            self.context.time += elapsed;
            self.game.advance(elapsed, &mut self.context);
            if self.context.time == next_tick {
                self.ticks += 1;
                self.tick();
            }
        }
        self.until_save = self.until_save.map(|left| left.saturating_sub(time));
        self.save_if_due();
    }

    fn save_if_due(&mut self) {
        let is_wanted = core::mem::take(&mut self.context.wants_save);
        let Some(left) = self.until_save else { return };
        if !(is_wanted || left.is_zero() || self.has_exited()) {
            return;
        }
        self.until_save = None;
        let saves = &mut self.context.saves;
        self.game.save(saves);
        if let Some(headline) = self.game.headline() {
            saves.store(&headline);
        }
        saves.store(&Mute(self.context.muted));
    }

    /// Makes a tick in which no time passes, as [turbo](Pace::Turbo) does.
    pub fn tick(&mut self) {
        if !self.has_exited() {
            self.until_save.get_or_insert(SAVE_DELAY);
            self.game.tick(&mut self.context);
        }
    }

    /// Hands the game some input.
    pub fn input(&mut self, input: Input) {
        if self.has_exited() {
            return;
        }
        self.until_save.get_or_insert(SAVE_DELAY);
        // While time stands still, a message cannot run out.
        if self.pace() == Pace::Still && matches!(input, Input::Press(_) | Input::PointerPress(..))
        {
            self.notice.dismiss();
        }
        let context = &mut self.context;
        match input {
            Input::Press(Key::M) => return context.muted = !context.muted,
            Input::Repeat(Key::M) | Input::Release(Key::M) => return,
            Input::Press(key) => {
                context.held.push(key);
                self.pointing = false;
            }
            Input::Repeat(_) => {}
            Input::Release(key) => context.held.retain(|&held| held != key),
            Input::PointerMove(at)
            | Input::PointerPress(_, at)
            | Input::PointerRelease(_, at)
            | Input::Wheel(_, at) => {
                context.pointer = Some(at);
                self.pointing = true;
            }
        }
        self.game.input(input, context);
        self.save_if_due();
    }

    /// Presses a key and lets it go.
    pub fn tap(&mut self, key: Key) {
        self.input(Input::Press(key));
        self.input(Input::Release(key));
    }

    /// Draws a frame. Pass the same frame buffer every time.
    pub fn draw(&mut self, canvas: &mut Canvas) {
        self.cursor.erase(canvas);
        self.notice.erase(canvas);
        self.game.draw(canvas, &self.context);
        for message in self.context.saves.take_messages() {
            self.notice.add(message, self.context.time);
        }
        self.notice.draw(canvas, self.context.time);
        if let Some(at) = self.context.pointer
            && self.pointing
            && self.game.wants_cursor()
        {
            self.cursor.draw(canvas, at);
        }
    }

    /// The effect that should start now, if any.
    pub fn take_effect(&mut self) -> Option<Tune> {
        self.context.effect.take().filter(|_| !self.context.muted)
    }

    /// The music that should be heard now, if any.
    pub fn music(&self) -> Option<Tune> {
        let is_heard = !self.context.muted && !self.context.music_paused;
        self.context.music.filter(|_| is_heard)
    }

    /// How much of the music has been heard. It goes on from there after a pause.
    pub fn music_position(&self) -> Duration {
        self.context.music_position
    }

    pub(crate) fn pace(&self) -> Pace {
        if self.has_exited() {
            Pace::Still
        } else {
            self.game.pace()
        }
    }
}
