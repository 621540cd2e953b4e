//! A square that the arrow keys move. Escape ends it.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use pome::input::{self, Event, Key, KeyAction};
use pome::screen::{HEIGHT, Rgb, Screen, WIDTH};
use pome::sound::{self, Hertz};
use pome::time::Duration;

pome::main!(main);

const SIDE: usize = 20;
const PALETTE: [Rgb; 2] = [Rgb::new(0, 0, 96), Rgb::new(255, 255, 255)];
const BACKGROUND: u8 = 0;
const SQUARE: u8 = 1;

fn main() -> Result<(), pome::Error> {
    pome::println!("Hello from skeleton");
    let mut screen = Screen::open()?;
    screen.set_palette(0, &PALETTE)?;

    let (mut x, mut y) = (160, 100);
    loop {
        draw(&mut screen, x, y)?;
        match next_key()? {
            Key::ArrowLeft => x = x.saturating_sub(SIDE),
            Key::ArrowRight => x = (x + SIDE).min(WIDTH - SIDE),
            Key::ArrowUp => y = y.saturating_sub(SIDE),
            Key::ArrowDown => y = (y + SIDE).min(HEIGHT - SIDE),
            Key::Escape => return Ok(()),
            _ => continue,
        }
        log::info!("moved to x={x} y={y}");
        sound::tone(Hertz(440), Duration::from_millis(40))?;
    }
}

fn draw(screen: &mut Screen, x: usize, y: usize) -> Result<(), pome::Error> {
    screen.pixels().fill(BACKGROUND);
    for row in screen.pixels().chunks_mut(WIDTH).skip(y).take(SIDE) {
        row[x..x + SIDE].fill(SQUARE);
    }
    screen.present()
}

fn next_key() -> Result<Key, pome::Error> {
    loop {
        if let Event::Key(event) = input::read()?
            && event.action != KeyAction::Up
        {
            return Ok(event.key);
        }
    }
}
