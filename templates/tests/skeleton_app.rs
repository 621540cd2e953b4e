//! The skeleton app, driven from outside.

use pome_tests::{Key, Picture, Result, VideoMode, boot};

fn has_square_at(picture: &Picture, x: u32, y: u32) -> bool {
    picture.colors().len() == 2 && picture.pixel(x, y) != picture.pixel(0, 0)
}

#[test]
fn an_arrow_moves_the_square_and_escape_quits() -> Result {
    let mut pome = boot()?;
    pome.start("run skeleton")?;
    pome.wait_for("Hello from skeleton")?;
    pome.wait_for_picture("the square", |it| has_square_at(it, 160, 100))?;

    pome.press(Key::ArrowRight)?;
    pome.wait_for_log("moved to x=180 y=100")?;
    pome.wait_for_picture("it to move", |it| has_square_at(it, 180, 100))?;

    pome.press(Key::Escape)?;
    pome.wait_for_mode(VideoMode::Text)
}
