//! Why an edit is illegal, in words for the player.

use core::fmt;

use crate::BoardPoint;

/// An illegal edit: what is wrong, and where. The board has not changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub reason: Reason,
    pub cell: BoardPoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    NoMachine,
    NotDragged,
    NoPort,
    PortTaken,
    TwoOutputs,
    TwoInputs,
    ThroughMachine,
    Rock,
    OffBoard,
    CrookedBridge,
    OnBridge,
    AlongPipe,
    Occupied,
    NoneLeft,
    Fixed,
    NothingThere,
    NotASwitch,
    NotAConvertor,
    NoneOfYours,
    OnShow,
}

impl Reason {
    pub fn at(self, cell: BoardPoint) -> Refusal {
        Refusal { reason: self, cell }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NoMachine => "A pipe starts at an arrow, a switch or a pipe.",
            Self::NotDragged => "Hold on and drag from an arrow to lay a pipe.",
            Self::NoPort => "No port on that side. Go through an arrow.",
            Self::PortTaken => "That port already has a pipe.",
            Self::TwoOutputs => "Both ends are outputs. One must be an input.",
            Self::TwoInputs => "Both ends are inputs. One must be an output.",
            Self::ThroughMachine => "A pipe cannot pass through a machine.",
            Self::Rock => "A rock is in the way.",
            Self::OffBoard => "That is off the board.",
            Self::CrookedBridge => "A bridge goes straight over a straight pipe.",
            Self::OnBridge => "A bridge has no room for a switch.",
            Self::AlongPipe => "A branch goes out from the side of a pipe.",
            Self::Occupied => "That cell is taken.",
            Self::NoneLeft => "You have none of that part left.",
            Self::Fixed => "That belongs to the level, and stays.",
            Self::NothingThere => "There is nothing there.",
            Self::NotASwitch => "Only a switch has a rule.",
            Self::NotAConvertor => "Only a convertor has inputs to swap.",
            Self::NoneOfYours => "There is no machine of yours there.",
            Self::OnShow => "This is a solution. Z goes back to your own board.",
        })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at {}: {}", self.cell, self.reason)
    }
}

impl core::error::Error for Refusal {}
