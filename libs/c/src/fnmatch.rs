//! `fnmatch.h`: the shell's patterns.

use core::ffi::c_int;

use crate::pointers::{Text, Wide};
use crate::text::{Encoding, class_named, towlower, towupper};
use crate::varargs::take;

const FNM_PATHNAME: c_int = 1;
const FNM_NOESCAPE: c_int = 2;
const FNM_PERIOD: c_int = 4;
const FNM_LEADING_DIR: c_int = 8;
const FNM_CASEFOLD: c_int = 16;

#[derive(Clone, Copy)]
struct Flags(c_int);

impl Flags {
    fn has(self, flag: c_int) -> bool {
        self.0 & flag != 0
    }

    /// The characters that count as the same as this one.
    fn cases(self, character: Wide) -> [Wide; 2] {
        match self.has(FNM_CASEFOLD) {
            true => [towlower(character), towupper(character)],
            false => [character; _],
        }
    }

    /// Takes one character of a pattern, with any backslash before it.
    fn literal(self, pattern: &mut &[u8]) -> Option<Wide> {
        if !self.has(FNM_NOESCAPE) && pattern.len() > 1 {
            take(pattern, b'\\');
        }
        Encoding::current().take(pattern)
    }

    /// Takes what follows a `[`, and tells whether it lists `character`. `None` if it has no end.
    fn bracket(self, pattern: &mut &[u8], character: Wide) -> Option<bool> {
        let mut rest = *pattern;
        let is_inverted = take(&mut rest, b'!') || take(&mut rest, b'^');
        let (cases, mut is_listed) = (self.cases(character), false);
        loop {
            if let [b'[', mark @ (b':' | b'=' | b'.'), inside @ ..] = rest {
                let length = inside.windows(2).position(|pair| pair == [*mark, b']'])?;
                let mut name = &inside[..length];
                is_listed |= match mark {
                    b':' => class_named(name)?(character) != 0,
                    _ => cases.contains(&Encoding::current().take(&mut name)?) && name.is_empty(),
                };
                rest = &inside[length + 2..];
            } else {
                let first = self.literal(&mut rest)?;
                let is_range = !rest.starts_with(b"-]") && take(&mut rest, b'-');
                let last = if is_range {
                    self.literal(&mut rest)?
                } else {
                    first
                };
                is_listed |= cases.iter().any(|case| (first..=last).contains(case));
            }
            // This comes last, since a `]` that comes first is a member.
            if take(&mut rest, b']') {
                *pattern = rest;
                return Some(is_listed != is_inverted);
            }
        }
    }

    /// Takes one part of a pattern that is not `*`, and tells whether `character` fits it.
    fn fits(self, pattern: &mut &[u8], character: Wide, is_special: bool) -> bool {
        if take(pattern, b'?') {
            return !is_special;
        }
        if !take(pattern, b'[') {
            let literal = self.literal(pattern);
            return literal.is_some_and(|literal| self.cases(character).contains(&literal));
        }
        // In `[a\]`, the backslash can only be meant as a member.
        let unescaped = Self(self.0 | FNM_NOESCAPE);
        let is_listed = self.bracket(pattern, character);
        match is_listed.or_else(|| unescaped.bracket(pattern, character)) {
            Some(is_listed) => is_listed && !is_special,
            None => character == b'['.into(),
        }
    }

    /// Whether no wildcard may stand for what `rest`, a tail of `name`, starts with.
    fn is_special(self, name: &[u8], rest: &[u8]) -> bool {
        match (&name[..name.len() - rest.len()], rest) {
            (_, [b'/', ..]) => self.has(FNM_PATHNAME),
            ([], [b'.', ..]) => self.has(FNM_PERIOD),
            ([.., b'/'], [b'.', ..]) => self.has(FNM_PERIOD) && self.has(FNM_PATHNAME),
            _ => false,
        }
    }

    /// After a mismatch, only the last `*` need take one more character: whatever an earlier one
    /// could take, so can that.
    fn matches(self, mut pattern: &[u8], name: &[u8]) -> bool {
        let (mut rest, mut last_star) = (name, None);
        loop {
            let is_special = self.is_special(name, rest);
            if take(&mut pattern, b'*') {
                if is_special && rest.starts_with(b".") {
                    return false;
                }
                last_star = Some((pattern, rest));
                continue;
            }
            let is_at_end = rest.is_empty() || self.has(FNM_LEADING_DIR) && rest.starts_with(b"/");
            if pattern.is_empty() && is_at_end {
                return true;
            }
            let character = Encoding::current().take(&mut rest);
            if character.is_some_and(|character| self.fits(&mut pattern, character, is_special)) {
                continue;
            }
            let Some(star) = last_star else { return false };
            (pattern, rest) = star;
            if self.is_special(name, rest) || Encoding::current().take(&mut rest).is_none() {
                return false;
            }
            last_star = Some((pattern, rest));
        }
    }
}

export!(fnmatch);

extern "C" fn fnmatch(pattern: Text, name: Text, flags: c_int) -> c_int {
    (!Flags(flags).matches(pattern.bytes(), name.bytes())).into()
}
