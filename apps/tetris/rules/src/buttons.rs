//! Which buttons are down, and when Left or Right repeats.

use core::time::Duration;

/// How held buttons act. None of these may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handling {
    pub repeat_delay: Duration,
    pub repeat_period: Duration,
    /// How many times faster than gravity it is.
    pub soft_drop: u32,
}

impl Default for Handling {
    fn default() -> Self {
        Self {
            repeat_delay: Duration::from_millis(167),
            repeat_period: Duration::from_millis(33),
            soft_drop: 20,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
    Clockwise,
    Anticlockwise,
    SoftDrop,
    HardDrop,
    Hold,
}

impl Button {
    pub const ALL: [Self; 7] = [
        Self::Left,
        Self::Right,
        Self::Clockwise,
        Self::Anticlockwise,
        Self::SoftDrop,
        Self::HardDrop,
        Self::Hold,
    ];

    fn opposite_direction(self) -> Option<Self> {
        match self {
            Self::Left => Some(Self::Right),
            Self::Right => Some(Self::Left),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Buttons {
    pub handling: Handling,
    down: [bool; Button::ALL.len()],
    /// The direction pressed last, and the time until it repeats.
    repeat: Option<(Button, Duration)>,
}

impl Buttons {
    pub fn is_down(&self, button: Button) -> bool {
        self.down[button as usize]
    }

    pub fn press(&mut self, button: Button) {
        self.down[button as usize] = true;
        if button.opposite_direction().is_some() {
            self.repeat = Some((button, self.handling.repeat_delay));
        }
    }

    pub fn release(&mut self, button: Button) {
        self.down[button as usize] = false;
        if self
            .repeat
            .is_some_and(|(repeating, _)| repeating == button)
        {
            let other = button
                .opposite_direction()
                .filter(|&other| self.is_down(other));
            self.repeat = other.map(|other| (other, self.handling.repeat_delay));
        }
    }

    pub fn until_repeat(&self) -> Option<Duration> {
        self.repeat.map(|(_, wait)| wait)
    }

    /// Lets at most [`until_repeat`](Self::until_repeat) pass. Returns the button that repeats now.
    pub fn elapse(&mut self, time: Duration) -> Option<Button> {
        let (button, wait) = self.repeat.as_mut()?;
        *wait -= time;
        wait.is_zero().then(|| {
            *wait = self.handling.repeat_period;
            *button
        })
    }
}
