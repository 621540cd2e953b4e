//! Saved files, good and bad, and when a session writes them.

use std::time::Duration;

use gamekit::{
    Canvas, Color, Context, Countdown, Game, Headline, Input, Key, Pace, Picture, Save, Saves,
    Session, Stored, Tune,
};
use serde::{Deserialize, Serialize};

const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Count(u32);

impl Save for Count {
    const NAME: &'static str = "count";
    const VERSION: u32 = 1;

    fn is_valid(&self) -> bool {
        self.0 != 13
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct NamedCount(String, u32);

impl Save for NamedCount {
    const NAME: &'static str = "count";
    const VERSION: u32 = 2;

    fn upgrade(old: Stored) -> Option<Self> {
        let Count(count) = old.decode()?;
        Some(Self(format!("from {}", old.version()), count))
    }
}

/// Counts presses, in still time. B beeps, Q exits, and S asks to be saved.
struct Counter(Count);

impl Game for Counter {
    fn input(&mut self, input: Input, context: &mut Context) {
        self.0.0 += u32::from(matches!(input, Input::Press(_)));
        match input {
            Input::Press(Key::Q) => context.exit(),
            Input::Press(Key::B) => context.play(Tune::new(120, "A4")),
            Input::Press(Key::S) => context.save_soon(),
            _ => {}
        }
    }

    fn draw(&mut self, _: &mut Canvas, _: &Context) {}

    fn pace(&self) -> Pace {
        Pace::Still
    }

    fn save(&mut self, saves: &mut Saves) {
        saves.store(&self.0);
    }

    fn headline(&self) -> Option<Headline> {
        let (best, text) = (self.0.0.into(), "presses".into());
        Some(Headline { best, text })
    }
}

fn launch(mut saves: Saves) -> Session<Counter> {
    Session::with_saves(Counter(saves.load().unwrap_or_default()), saves)
}

fn bytes_of(value: &impl Save) -> Vec<u8> {
    let mut saves = Saves::default();
    assert!(saves.store(value));
    saves.file("count.sav").unwrap()
}

#[test]
fn a_change_is_saved_in_two_seconds_or_when_asked_or_at_the_exit() {
    let mut session = launch(Saves::default());
    let saved = |session: &Session<Counter>| session.saves().reopened().load::<Count>();
    session.tap(Key::A);
    session.pass(SECOND);
    session.tap(Key::A);
    assert_eq!(saved(&session), None);
    session.pass(SECOND);
    assert_eq!(saved(&session), Some(Count(2)));
    session.tap(Key::S);
    assert_eq!(saved(&session), Some(Count(3)));
    session.tap(Key::Q);
    assert_eq!(saved(&session), Some(Count(4)));
    let headline: Headline = session.saves().reopened().load().unwrap();
    assert_eq!(headline.best, 4);
}

#[test]
fn any_flipped_or_cut_file_is_set_aside_whole_beside_the_earlier_ones() {
    let good = bytes_of(&Count(300));
    let flipped = (0..good.len() * 8).map(|bit| {
        let mut bytes = good.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let cut = (0..good.len()).map(|length| good[..length].to_vec());
    let others = [[&good[..], &[0]].concat(), bytes_of(&Count(13))];
    for bad in flipped.chain(cut).chain(others) {
        let files = [("count.sav", &bad[..]), ("count.damaged-1", b"earlier")];
        let mut saves = Saves::from_files(files);
        assert_eq!(saves.load::<Count>(), None);
        assert!(saves.store(&Count(1)));
        assert_eq!(saves.file("count.damaged-1").unwrap(), b"earlier");
        assert_eq!(saves.file("count.damaged-2"), Some(bad));
    }
}

#[test]
fn an_older_file_is_upgraded_and_a_newer_one_survives_even_a_blind_store() {
    let mut saves = Saves::from_files([("count.sav", &bytes_of(&Count(7))[..])]);
    let upgraded: NamedCount = saves.load().unwrap();
    assert_eq!(upgraded, NamedCount("from 1".into(), 7));

    let newer = bytes_of(&upgraded);
    let mut saves = Saves::from_files([("count.sav", &newer[..])]);
    assert!(saves.store(&Count(1)));
    assert_eq!(saves.file("count.newer-1"), Some(newer));
}

#[test]
fn a_message_shows_until_a_key_and_leaves_the_picture_as_it_was() {
    let mut session = launch(Saves::from_files([("count.sav", &b"junk"[..])]));
    let mut screen = Picture::new();
    screen.canvas().clear(Color::WHITE);
    let before = screen.clone();
    // A key that was typed ahead does not end it unseen.
    session.tap(Key::A);
    session.draw(&mut screen.canvas());
    assert_eq!(
        session.message(),
        "count.sav is damaged. It is set aside as count.damaged-1."
    );
    assert!(screen != before);
    session.tap(Key::A);
    session.draw(&mut screen.canvas());
    assert!(screen == before);
}

fn is_heard(session: &mut Session<Counter>) -> bool {
    session.tap(Key::B);
    session.take_effect().is_some()
}

#[test]
fn mute_is_kept() {
    let mut session = launch(Saves::default());
    for expected in [false, true] {
        session.tap(Key::M);
        session.tap(Key::Q);
        session = launch(session.saves().reopened());
        assert_eq!(is_heard(&mut session), expected);
    }
}

#[test]
fn the_kit_s_files_of_version_1_open_whole() {
    let mut saves = Saves::from_files([
        ("headline.sav", &include_bytes!("saves/1/headline.sav")[..]),
        ("mute.sav", include_bytes!("saves/1/mute.sav")),
    ]);
    let Headline { best, text } = saves.load().unwrap();
    assert_eq!((best, &text[..]), (168_002, "Best score 168002"));
    assert!(!is_heard(&mut launch(saves)));
}

#[test]
fn a_countdown_hands_on_exactly_the_time_after_its_end() {
    let (mut countdown, mut context) = (Countdown::start(), Context::default());
    let step = Duration::from_millis(7);
    let played: Duration = (0..1000)
        .map(|_| countdown.advance(step, &mut context))
        .sum();
    assert_eq!(played, 7 * SECOND - Countdown::LENGTH);
    assert_eq!(countdown, Countdown::default());
}
