//! A setting that is one of a few words.

/// Declares an enum that prints and parses as words, for a [flag](crate::Flags::value), and that
/// a [menu](crate::Menu::setting) can step through. It can be saved, so the crate needs `serde`.
///
/// ```
/// gamekit::choices! {
///     pub enum Skill { Easy = "easy", Hard = "hard", }
/// }
/// assert_eq!("hard".parse(), Ok(Skill::Easy.stepped(1)));
/// assert_eq!(Skill::Hard.stepped(1).to_string(), "easy");
/// assert_eq!("x".parse::<Skill>().unwrap_err().to_string(), "must be one of: easy hard");
/// ```
#[macro_export]
macro_rules! choices {
    (
        $(#[$about:meta])*
        $visibility:vis enum $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, ::serde::Serialize, ::serde::Deserialize)]
        $visibility enum $name { $($(#[$note])* $variant,)* }

        impl $name {
            /// In the order of `choice as usize`.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The choice that is `steps` further on, going round at the ends.
            pub fn stepped(self, steps: i32) -> Self {
                Self::ALL[(self as i32 + steps).rem_euclid(Self::ALL.len() as i32) as usize]
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad([$($word),*][*self as usize])
            }
        }

        impl ::core::str::FromStr for $name {
            type Err = &'static str;

            fn from_str(word: &str) -> ::core::result::Result<Self, &'static str> {
                match word {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(concat!("must be one of:" $(, " ", $word)*)),
                }
            }
        }
    };
}
