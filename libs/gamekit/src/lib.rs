//! What Pome's games share.
//!
//! A game implements [`Game`], reads its [`Flags`], and hands both to
//! [`run`]. It shows [`Menu`]s, and plays [`Tune`]s through its [`Context`].
//! With [`run_with_saves`] it also keeps values in [`Saves`].
//!
//! A [`Canvas`] draws shapes, [`Sprite`]s, text and panels in the colours of
//! one palette of [`Ramp`]s. It works on the host too, where
//! [`Picture::save_png`] shows a screen without booting.
//!
//! ```
//! use gamekit::{Color, Pen, Picture, Point, Ramp, Rect};
//!
//! let mut picture = Picture::new();
//! let mut canvas = picture.canvas();
//! canvas.clear(Ramp::Night.shade(1));
//! canvas.title(Point::new(160, 30), "HELLO", Ramp::Lime, 4);
//! canvas.panel(Rect::SCREEN.centered(120, 30), Ramp::Slate);
//! let pen = Pen::new(Color::WHITE).centered();
//! canvas.text(Point::new(160, 96), format_args!("Score {}", 42), pen);
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(not(target_os = "none"))]
extern crate std;

mod canvas;
mod choices;
mod countdown;
mod cursor;
mod error;
mod flags;
mod font;
mod game;
mod geometry;
mod menu;
mod notice;
mod palette;
mod panel;
mod picture;
mod run;
mod saves;
mod session;
mod shelf;
mod sprite;
mod text;
mod title;
mod tune;

pub use canvas::Canvas;
pub use countdown::Countdown;
pub use error::Error;
pub use flags::{Flags, Options};
pub use game::{Button, Context, Game, Input, Pace, TICKS_PER_SECOND};
pub use geometry::{HEIGHT, Point, Rect, WIDTH};
pub use menu::{Menu, MenuEvent};
pub use palette::{Color, Ramp};
pub use picture::Picture;
pub use pome::input::Key;
pub use run::{run, run_with_saves};
pub use saves::{Headline, Save, Saves, Stored};
pub use session::Session;
pub use shelf::{Shelf, Unfinished};
pub use sprite::Sprite;
pub use text::Pen;
pub use tune::Tune;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gamekit.md")]
struct GuideCompiles;
