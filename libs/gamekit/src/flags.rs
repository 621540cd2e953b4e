//! The command line. Asking for a flag also describes it, so `--help` cannot
//! fall out of date.

use alloc::{format, string::String, vec::Vec};
use core::fmt::{Display, Write};
use core::{ops::RangeInclusive, str::FromStr};

use crate::Error;

/// A command line that is being taken apart. A value follows its flag after a
/// space or `=`. If a flag is given twice, the last one counts.
///
/// A bad value reads as no value, and is reported by [`finish`](Self::finish).
///
/// ```
/// let mut flags = gamekit::Flags::new("pong", "Bat and ball", ["--speed", "11"]);
/// assert_eq!(flags.number("--speed", 1..=9, "how fast the ball is"), None);
/// let error = flags.finish(0).unwrap_err();
/// assert_eq!(error.to_string(), "--speed 11: must be a number from 1 to 9");
/// ```
pub struct Flags {
    pub(crate) program: &'static str,
    args: Vec<&'static str>,
    help: String,
    error: Option<Error>,
    options: Options,
}

/// The flags that every game takes.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--play`: skip the menu.
    pub play: bool,
    /// `--once`: exit when the game ends.
    pub once: bool,
    seed: Option<u64>,
    entropy: u64,
}

impl Options {
    /// Whether `--seed` was given. Saved settings should then not change the game.
    pub fn is_seeded(&self) -> bool {
        self.seed.is_some()
    }

    /// The seed for a new game: that of `--seed`, or else a fresh one.
    pub fn next_seed(&mut self) -> u64 {
        // An odd multiplier near 2^64 / phi spreads close instants far apart.
        self.entropy = self
            .entropy
            .wrapping_add(1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // Nine digits are few enough to type in again.
        self.seed.unwrap_or((self.entropy >> 16) % 1_000_000_000)
    }
}

impl Flags {
    /// Takes the arguments without the program's name, as `pome::args` gives
    /// them, and reads `--play`, `--once` and `--seed`.
    pub fn new(
        program: &'static str,
        about: &str,
        args: impl IntoIterator<Item = &'static str>,
    ) -> Self {
        let mut flags = Self {
            program,
            args: args.into_iter().collect(),
            help: format!("{about}\nusage: {program} [FLAGS]"),
            error: None,
            options: Options::default(),
        };
        flags.options.play = flags.switch("--play", "skip the menu");
        flags.options.once = flags.switch("--once", "exit when the game ends");
        flags.options.seed = flags.number("--seed", 0..=u64::MAX, "play the same game every time");
        flags
    }

    /// Whether a flag that takes no value was given.
    pub fn switch(&mut self, flag: &str, help: &str) -> bool {
        self.describe(flag, "", help);
        let before = self.args.len();
        self.args.retain(|&arg| arg != flag);
        self.args.len() < before
    }

    /// The number after `flag`, which must lie in `range`.
    pub fn number<T: FromStr + PartialOrd + Display>(
        &mut self,
        flag: &str,
        range: RangeInclusive<T>,
        help: &str,
    ) -> Option<T> {
        self.take(flag, "N", help, |text| {
            let number = text.parse().ok().filter(|number| range.contains(number));
            number.ok_or_else(|| {
                format!("must be a number from {} to {}", range.start(), range.end())
            })
        })
    }

    /// The value after `flag`. `shape` stands for it in the help, as in `WxH`,
    /// and the type's parse error should say what is allowed.
    pub fn value<T: FromStr<Err: Display>>(
        &mut self,
        flag: &str,
        shape: &str,
        help: &str,
    ) -> Option<T> {
        self.take(flag, shape, help, T::from_str)
    }

    /// The help, if `--help` or `-h` was given.
    pub fn help(&self) -> Option<&str> {
        self.args
            .iter()
            .any(|&arg| arg == "--help" || arg == "-h")
            .then_some(&self.help)
    }

    /// The common flags, or else the first mistake. Without `--seed`, seeds
    /// come from `entropy`.
    pub fn finish(self, entropy: u64) -> Result<Options, Error> {
        match (self.error, self.args.first()) {
            (Some(error), _) => Err(error),
            (None, Some(arg)) => Err(Error::new(format_args!(
                "unknown flag {arg}; `{} --help` lists them",
                self.program
            ))),
            (None, None) => Ok(Options {
                entropy,
                ..self.options
            }),
        }
    }

    fn take<T, E: Display>(
        &mut self,
        flag: &str,
        shape: &str,
        help: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Option<T> {
        self.describe(flag, shape, help);
        let mut value = None;
        while let Some(text) = self.remove(flag) {
            match parse(text) {
                Ok(parsed) => value = Some(parsed),
                Err(why) => {
                    let given = if text.is_empty() {
                        "needs a value"
                    } else {
                        text
                    };
                    self.error
                        .get_or_insert(Error::new(format_args!("{flag} {given}: {why}")));
                }
            }
        }
        value
    }

    /// Removes the first `flag`, and returns its value, which may be empty.
    fn remove(&mut self, flag: &str) -> Option<&'static str> {
        let at = self
            .args
            .iter()
            .position(|arg| arg.split('=').next() == Some(flag))?;
        Some(match self.args.remove(at).split_once('=') {
            Some((_, value)) => value,
            None if self
                .args
                .get(at)
                .is_some_and(|next| !next.starts_with("--")) =>
            {
                self.args.remove(at)
            }
            None => "",
        })
    }

    fn describe(&mut self, flag: &str, shape: &str, help: &str) {
        // Writing to a string cannot fail.
        let _ = write!(self.help, "\n  {:24}{help}", format!("{flag} {shape}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;

    fn parse(line: &'static str) -> Result<(Option<u8>, Options), String> {
        let mut flags = Flags::new("game", "A game", line.split_whitespace());
        let level = flags.number("--level", 1..=9, "where to start");
        if let Some(help) = flags.help() {
            return Err(help.to_string());
        }
        Ok((level, flags.finish(5).map_err(|error| error.to_string())?))
    }

    #[test]
    fn flags_come_in_any_order_and_the_last_counts() {
        let (level, mut options) = parse("--level 2 --seed=7 --once --level 3").unwrap();
        assert_eq!((level, options.play, options.once), (Some(3), false, true));
        assert_eq!([options.next_seed(), options.next_seed()], [7, 7]);
    }

    #[test]
    fn without_a_seed_each_game_differs() {
        let (_, mut options) = parse("").unwrap();
        assert_ne!(options.next_seed(), options.next_seed());
    }

    #[test]
    fn mistakes_name_the_flag_and_what_it_allows() {
        for (line, start) in [
            ("--level 0", "--level 0"),
            ("--level -1", "--level -1"),
            ("--level=x", "--level x"),
            ("--level --what", "--level needs a value"),
        ] {
            assert_eq!(
                parse(line).unwrap_err(),
                format!("{start}: must be a number from 1 to 9")
            );
        }
        assert_eq!(
            parse("--levels").unwrap_err(),
            "unknown flag --levels; `game --help` lists them"
        );
    }

    #[test]
    fn help_lists_every_flag_despite_mistakes() {
        let help = parse("--level 0 --help").unwrap_err();
        assert!(
            ["--play", "--once", "--seed N", "--level N"]
                .iter()
                .all(|flag| help.contains(flag))
        );
    }
}
