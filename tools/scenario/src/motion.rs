//! How much the screen changes over time.

use std::time::Duration;

use pome_harness::{Machine, Picture, Result, VideoMode};

use crate::session::screen;

/// The time between looks at the screen.
pub const INTERVAL: Duration = Duration::from_millis(25);

/// What the screen shows. Text is taken as characters, since its cursor blinks.
pub enum Frame {
    Text(String),
    Pixels(Picture),
}

impl Frame {
    pub fn of(machine: &mut Machine) -> Result<Self> {
        Self::with(screen(machine)?, machine)
    }

    /// `picture` is the screenshot of the moment.
    pub fn with(picture: Picture, machine: &mut Machine) -> Result<Self> {
        Ok(match picture.mode() {
            VideoMode::Text => Self::Text(machine.screen_text()?),
            _ => Self::Pixels(picture),
        })
    }

    /// How many characters or pixels differ. After a change of mode, all do.
    pub fn difference(&self, other: &Self) -> usize {
        match (self, other) {
            (Self::Text(old), Self::Text(new)) => {
                let rows = old.lines().zip(new.lines()).filter(|(old, new)| old != new);
                let padded = |row: &str| Vec::from_iter(format!("{row:80}").chars());
                let counts = rows.map(|(old, new)| count_unequal(&padded(old), &padded(new)));
                counts.sum()
            }
            (Self::Pixels(old), Self::Pixels(new)) if old.size() == new.size() => {
                let width = old.size().0 as usize;
                let rows = old.pixels().chunks(width).zip(new.pixels().chunks(width));
                // Most rows are the same, and whole ones are quick to compare.
                let rows = rows.filter(|(old, new)| old.as_flattened() != new.as_flattened());
                rows.map(|(old, new)| count_unequal(old, new)).sum()
            }
            (Self::Pixels(picture), _) | (_, Self::Pixels(picture)) => picture.pixels().len(),
        }
    }
}

fn count_unequal<T: PartialEq>(old: &[T], new: &[T]) -> usize {
    old.iter().zip(new).filter(|(old, new)| old != new).count()
}

/// The size of each change of the screen during some time.
pub struct Motion(Vec<usize>);

impl Motion {
    pub fn watch(machine: &mut Machine, time: Duration) -> Result<Self> {
        let (mut last, mut changes) = (Frame::of(machine)?, Vec::new());
        let end = machine.now() + time;
        while machine.now() < end {
            machine.pass(INTERVAL.min(end.saturating_sub(machine.now())))?;
            let frame = Frame::of(machine)?;
            changes.extend(Some(last.difference(&frame)).filter(|&size| size > 0));
            last = frame;
        }
        Ok(Self(changes))
    }

    pub fn is_still(&self) -> bool {
        self.0.is_empty()
    }

    /// A game that moves in jumps changes more often when it is faster, and a smooth one changes
    /// more each time. Adding up the sizes covers both. No change counts for more than two usual
    /// ones, so that a new label or "game over" is not taken for speed.
    pub fn is_faster_than(&self, calm: &Self) -> bool {
        let mut sizes = calm.0.clone();
        sizes.sort_unstable();
        let Some(&usual) = sizes.get(sizes.len() / 2) else {
            return self.0.len() > 1;
        };
        let amount = |motion: &Self| motion.0.iter().map(|&size| size.min(2 * usual)).sum();
        let (before, after): (usize, usize) = (amount(calm), amount(self));
        // One change more may be chance.
        after > before + before / 5 + usual
    }
}

impl std::fmt::Display for Motion {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (count, size) = (self.0.len(), self.0.iter().sum::<usize>());
        write!(formatter, "{count} changes, of {size} pixels or characters")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speed_is_told_from_chance_and_from_one_large_change() {
        let game_over = [vec![100; 5], vec![200_000]].concat();
        for (calm, held, is_faster) in [
            (vec![100; 5], vec![100; 10], true),
            (vec![100; 10], vec![100; 15], true),
            (vec![30; 40], vec![50; 40], true),
            (vec![], vec![100; 3], true),
            (vec![100; 3], vec![100; 4], false),
            (vec![100; 10], vec![100; 5], false),
            (vec![100; 5], game_over, false),
            (vec![], vec![100], false),
            (vec![], vec![], false),
        ] {
            let (calm, held) = (Motion(calm), Motion(held));
            assert_eq!(held.is_faster_than(&calm), is_faster, "{calm}; {held}");
        }
    }

    #[test]
    fn text_differs_by_its_characters() {
        let text = |text: &str| Frame::Text(text.into());
        assert_eq!(text("ab\n\n").difference(&text("ax\n  é\n")), 2);
    }
}
