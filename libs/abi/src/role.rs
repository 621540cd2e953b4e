//! Names for the roles that come with Pome.
//!
//! A role is an entry in the image's table, and its [`Endpoint`] is its index there. The first
//! eight entries are always these, so that their stubs need not look them up.

use core::fmt;

use crate::{Endpoint, Slot};

crate::numbered_enum! {
    /// A built-in role. Any but the first may be left out of a system.
    pub enum Role {
        /// Starting and ending programs. Always filled by `init`.
        System = 0,
        /// COM1 and the log.
        Serial = 1,
        /// Keys and the pointer.
        Keyboard = 2,
        /// The text console and the 320x200 picture.
        Display = 3,
        /// Tones and tunes.
        Sound = 4,
        /// The monotonic clock, alarms and the date.
        Clock = 5,
        /// Answers what it is sent. Filled only while a benchmark or the fuzzer runs.
        Mirror = 6,
        /// Brings in programs from outside. Nobody calls it. Filled only where there is a COM2.
        Push = 7,
    }
}

impl Role {
    /// The roles that stand for a device, each after those that it calls.
    pub const DRIVEN: [Self; 5] = [
        Self::Serial,
        Self::Clock,
        Self::Display,
        Self::Keyboard,
        Self::Sound,
    ];

    /// The role's name in `system.toml` and the shell.
    pub const fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Serial => "serial",
            Self::Keyboard => "keyboard",
            Self::Display => "display",
            Self::Sound => "sound",
            Self::Clock => "clock",
            Self::Mirror => "mirror",
            Self::Push => "push",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|role| role.name() == name)
    }

    /// The built-in role at `endpoint`, if it is one.
    pub const fn at(endpoint: Endpoint) -> Option<Self> {
        Self::from_number(endpoint.index() as u64)
    }

    pub const fn endpoint(self) -> Endpoint {
        Endpoint(self as u8)
    }

    /// Where a client keeps its capability to call this role.
    pub const fn slot(self) -> Slot {
        Slot(self as u64)
    }

    /// The size of its saved state, whose layout is fixed by the `pome-driver` crate.
    pub const fn state_pages(self) -> u64 {
        match self {
            Self::System | Self::Mirror | Self::Push => 0,
            Self::Clock => 2,
            Self::Keyboard | Self::Sound => 8,
            Self::Serial => 16,
            Self::Display => 40,
        }
    }
}

impl From<Role> for Endpoint {
    fn from(role: Role) -> Self {
        role.endpoint()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
