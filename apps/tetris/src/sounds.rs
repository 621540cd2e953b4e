//! The music, and a sound for each event.

use core::time::Duration;

use gamekit::{Context, Tune};
use tetris_rules::{Event, Outcome};

/// The folk song Korobeiniki twice, then a variation on its chords.
pub const MUSIC: Tune = Tune::new(
    144,
    "
    E5/4 B4/8 C5 D5/4 C5/8 B4 | A4/4 A4/8 C5 E5/4 D5/8 C5 | B4/4. C5/8 D5/4 E5 | C5 A4 A4 r |
    D5/4. F5/8 A5/4 G5/8 F5   | E5/4. C5/8 E5/4 D5/8 C5   | B4/4 B4/8 C5 D5/4 E5 | C5 A4 A4 r |

    E5/4 B4/8 C5 D5/4 C5/8 B4 | A4/4 A4/8 C5 E5/4 D5/8 C5 | B4/4. C5/8 D5/4 E5 | C5 A4 A4 r |
    D5/4. F5/8 A5/4 G5/8 F5   | E5/4. C5/8 E5/4 D5/8 C5   | B4/4 B4/8 C5 D5/4 E5 | C5 A4 A4 r |

    E4/8 G#4 B4 G#4 E4 G#4 B4 D5 | C5 A4 E4 A4 C5 A4 E4 C4 |
    E4 G#4 B4 G#4 D5 B4 G#4 B4   | A4 E4 C4 E4 A3/4 r      |
    D4/8 F4 A4 F4 D5 A4 F4 A4    | C4 E4 G4 E4 C5 G4 E4 G4 |
    B3 E4 G#4 B4 E5 D5 C5 B4     | A4/4 E4 A3 r
    ",
);

const TURN: Tune = effect("E6:30");
const HOLD: Tune = effect("A5:30 E6");
const LOCK: Tune = effect("A2:40");
const HARD_DROP: Tune = effect("E3:30 A2");
const SPIN: Tune = effect("E6:30 B5 E6 B6");
const LEVEL_UP: Tune = effect("A5:60 C#6 E6 A6 r:30 B5:60 D#6 F#6 B6 r:30 E7:180");
const GAME_OVER: Tune = effect("E4:110 D4 C4 B3 A3 G#3 A2:240");
const FINISHED: Tune = effect("E5:90 A5 C#6 E6:180 C#6:90 E6 A6:300");
const PERFECT: Tune = effect("A5:50 C6 E6 A6 C6 E6 A6 C7 E6 A6 C7 E7 A7:200");
/// For one to four lines. A spin sounds like four.
const CLEARS: [Tune; 4] = [
    effect("A5:50 E6:90"),
    effect("A5:50 C6 E6:90"),
    effect("A5:50 C6 E6 A6:110"),
    effect("A5:40 C6 E6 A6 E6 A6 C7 E7:160"),
];

/// Effects give their lengths in milliseconds, so any tempo will do.
const fn effect(score: &'static str) -> Tune {
    Tune::new(120, score)
}

/// Shares the speaker's one voice between effects, so that a click never cuts a fanfare short.
#[derive(Default)]
pub struct Sounds {
    busy_until: Duration,
}

impl Sounds {
    pub fn play(&mut self, event: Event, context: &mut Context) {
        let tune = match event {
            Event::Turned => TURN,
            Event::Held => HOLD,
            Event::HardDropped { .. } => HARD_DROP,
            Event::Locked { outcome, .. } => lock_sound(outcome),
            Event::LevelledUp => LEVEL_UP,
            Event::ToppedOut => GAME_OVER,
            Event::Finished => FINISHED,
        };
        let end = context.time() + tune.duration();
        if end > self.busy_until {
            self.busy_until = end;
            context.play(tune);
        }
    }
}

fn lock_sound(outcome: Outcome) -> Tune {
    match (outcome.lines, outcome.spin) {
        _ if outcome.perfect => PERFECT,
        (0, None) => LOCK,
        (0, Some(_)) => SPIN,
        (lines, None) => CLEARS[lines - 1],
        (_, Some(_)) => CLEARS[3],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_music_is_24_whole_bars() {
        assert_eq!(
            MUSIC.duration().as_millis().div_ceil(10) * 10,
            24 * 4 * 60_000 / 144
        );
    }
}
