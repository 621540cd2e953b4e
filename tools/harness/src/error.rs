//! What a failed step reports.

use std::panic::Location;
use std::{fmt, io};

/// A test can return this, and use `?` on every step.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What was expected, and what was seen. `Debug` adds the line of the test that asked.
pub struct Error {
    message: String,
    caller: &'static Location<'static>,
}

impl Error {
    /// For a check of your own.
    #[track_caller]
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            caller: Location::caller(),
        }
    }
}

impl From<io::Error> for Error {
    #[track_caller]
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.caller, self.message)
    }
}

impl std::error::Error for Error {}
