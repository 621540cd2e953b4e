//! What the small programs share: reading their arguments, and saying what went wrong.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::ops::RangeInclusive;
use core::str::FromStr;

use pome::files::File;
use pome_protocols::system::Explained;

pub struct Failure(pub String);

pub type Result<T = ()> = core::result::Result<T, Failure>;

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl<E: Into<Explained>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into().to_string())
    }
}

pub fn usage(usage: &str) -> Failure {
    Failure(format!("usage: {usage}"))
}

/// Exactly `N` arguments.
pub fn arguments<const N: usize>(form: &str) -> Result<[&'static str; N]> {
    pome::args()
        .collect::<Vec<_>>()
        .try_into()
        .map_err(|_| usage(form))
}

/// The number in `text`, which the usage calls `name`.
pub fn number<T>(name: &str, text: &str, range: RangeInclusive<T>) -> Result<T>
where
    T: FromStr + PartialOrd + Display,
{
    text.parse()
        .ok()
        .filter(|number| range.contains(number))
        .ok_or_else(|| {
            let (least, most) = (range.start(), range.end());
            Failure(format!(
                "{name} must be a whole number from {least} to {most}, not '{text}'"
            ))
        })
}

pub fn milliseconds(text: &str) -> Result<core::time::Duration> {
    number("MS", text, 0..=u32::MAX).map(|count| core::time::Duration::from_millis(count.into()))
}

/// Names the file that an error is about.
pub fn about(path: &str) -> impl Fn(pome::files::Error) -> Failure {
    move |error| Failure(format!("{path}: {error}"))
}

/// Hands `take` all of a file, piece by piece. With no path, that is the standard input.
pub fn read_through(path: Option<&str>, mut take: impl FnMut(&[u8])) -> Result {
    let mut file = path
        .map(|path| File::open(path).map_err(about(path)))
        .transpose()?;
    let mut bytes = [0; 4096];
    loop {
        let length = match path.zip(file.as_mut()) {
            Some((path, file)) => file.read(&mut bytes).map_err(about(path))?,
            None => pome::io::read(&mut bytes).map_err(|error| Failure(error.to_string()))?,
        };
        if length == 0 {
            return Ok(());
        }
        take(&bytes[..length]);
    }
}

/// The files that `words` name, or else the standard input alone. So is a `-`.
pub fn inputs<'word>(words: &[&'word str]) -> Vec<Option<&'word str>> {
    let words = if words.is_empty() { &["-"] } else { words };
    words
        .iter()
        .map(|&word| (word != "-").then_some(word))
        .collect()
}
