//! What ends a game that is not lost.

use core::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    Endless,
    /// So many lines, while the level rises.
    Marathon(u32),
    /// So many lines, on one level.
    Sprint(u32),
    /// So long, on one level.
    Ultra(Duration),
}

impl Goal {
    pub fn lines(self) -> Option<u32> {
        match self {
            Self::Marathon(lines) | Self::Sprint(lines) => Some(lines),
            _ => None,
        }
    }

    pub fn time(self) -> Option<Duration> {
        match self {
            Self::Ultra(time) => Some(time),
            _ => None,
        }
    }

    pub(crate) fn raises_level(self) -> bool {
        matches!(self, Self::Endless | Self::Marathon(_))
    }
}
