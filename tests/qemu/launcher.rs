//! The first minute: the greeting, and the launcher.

use anyhow::Result;
use pome_tests::{Button, Key, boot};

use crate::lettering::{shows, wait_for_text};

#[test]
fn the_console_greets_with_the_games_and_the_monitors_key() -> Result<()> {
    let screen = boot()?.wait_for_screen_text("pome> ")?;
    for word in [
        "microkernel",
        "games",
        "snake",
        "tetris",
        "numbermaker",
        "Ctrl+`",
    ] {
        assert!(screen.contains(word), "{word}: {screen}");
    }
    Ok(())
}

#[test]
fn a_game_returns_to_the_launcher_which_shows_its_record() -> Result<()> {
    let mut pome = boot()?;
    pome.start("games")?;
    assert!(!shows(
        &wait_for_text(&mut pome, "Fill the field")?,
        "Best score"
    ));

    pome.type_keys(&[Key::ArrowRight, Key::Return])?;
    pome.wait_for_log("tetris: records best=0")?;
    pome.press(Key::Return)?;
    pome.wait_for_log("tetris: start")?;
    pome.wait_until("a full well", |pome| {
        pome.press(Key::Spacebar)?;
        let mut log = pome.log().iter();
        Ok(log
            .any(|line| line.text.contains("tetris: end"))
            .then_some(()))
    })?;
    let score = pome.wait_for_log("tetris: end")?.fields().number("score");
    pome.type_keys(&[Key::Escape, Key::Q])?;
    wait_for_text(&mut pome, "Fill rows")?;
    wait_for_text(&mut pome, &format!("Best score {score}"))?;

    pome.point_at(270, 90)?;
    pome.click(Button::Left)?;
    pome.wait_for_log("numbermaker: records")?;
    pome.press(Key::Q)?;
    wait_for_text(&mut pome, "Build arithmetic")?;
    pome.press(Key::Q)?;
    assert_eq!(pome.wait_for_prompt()?, "");
    Ok(())
}

#[test]
fn the_launcher_says_why_a_game_has_gone() -> Result<()> {
    let mut pome = boot()?;
    pome.run("games &")?;
    wait_for_text(&mut pome, "Fill the field")?;
    pome.press(Key::Return)?;
    pome.wait_for_log("snake: records")?;
    pome.run("kill snake")?;
    wait_for_text(&mut pome, "was killed")?;
    Ok(())
}
