//! The text that a step expects. It is compared word by word, so that `score=1` is not found in
//! `score=10`, nor `5` in `-5` or `2.5`.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const GAP: &str = "...";
const RANGE: &str = "..";

/// Words that follow one another within a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    /// What lies between the gaps.
    runs: Vec<Vec<String>>,
}

impl Phrase {
    pub fn new(text: &str) -> Result<Self, String> {
        let text = text.replace('…', GAP);
        let run = |part| Vec::from_iter(words(part).map(|(word, _)| word.to_owned()));
        let runs = Vec::from_iter(text.split(GAP).map(run).filter(|run| !run.is_empty()));
        let is_backwards = |word: &&String| range(word).is_some_and(|(low, high)| low > high);
        match runs.iter().flatten().find(is_backwards) {
            Some(word) => Err(format!("no number is in the range {word}")),
            None if runs.is_empty() => Err("the text to expect is missing".into()),
            None => Ok(Self { runs }),
        }
    }

    /// Where the phrase first ends in `text`.
    pub fn end_in(&self, text: &str) -> Option<usize> {
        let mut line_start = 0;
        text.split_inclusive('\n').find_map(|line| {
            let found = self.end_in_line(line).map(|end| line_start + end);
            line_start += line.len();
            found
        })
    }

    fn end_in_line(&self, line: &str) -> Option<usize> {
        let words = Vec::from_iter(words(line));
        let mut next = 0;
        for run in &self.runs {
            let fits = |window: &[(&str, usize)]| {
                (run.iter().zip(window)).all(|(wanted, (word, _))| accepts(wanted, word))
            };
            next += words[next..].windows(run.len()).position(fits)? + run.len();
        }
        Some(words[next - 1].1)
    }
}

fn accepts(wanted: &str, word: &str) -> bool {
    let is_within = |(low, high)| word.parse().is_ok_and(|it: f64| (low..=high).contains(&it));
    // `ë` can be one character or two, and looks the same.
    wanted.nfd().eq(word.nfd()) || range(wanted).is_some_and(is_within)
}

fn range(word: &str) -> Option<(f64, f64)> {
    let (low, high) = word.split_once(RANGE)?;
    Some((low.parse().ok()?, high.parse().ok()?))
}

/// Each word, number, range or mark, and where it ends.
fn words(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let is_digit = |character: char| character.is_ascii_digit();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|character: char| !character.is_whitespace())?;
        end = start;
        loop {
            let (before, rest) = text.split_at(end);
            let joints: &[&str] = match before {
                _ if end == start && !before.ends_with(is_letter) => &["-"],
                _ if end > start && before.ends_with(is_digit) => &[".", RANGE, "..-"],
                _ => &[],
            };
            let leads_to_digit = |joint: &&&str| {
                (rest.strip_prefix(**joint)).is_some_and(|after| after.starts_with(is_digit))
            };
            match (joints.iter().find(leads_to_digit), rest.chars().next()) {
                (Some(joint), _) => end += joint.len(),
                (None, Some(letter)) if is_letter(letter) => end += letter.len_utf8(),
                (None, Some(accent)) if end > start && is_combining_mark(accent) => {
                    end += accent.len_utf8();
                }
                (None, Some(mark)) if end == start => break end += mark.len_utf8(),
                _ => break,
            }
        }
        Some((&text[start..end], end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_and_numbers_match() {
        for (phrase, yes, no) in [
            ("score=1", "end score=1 x", "end score=10"),
            ("5", "it is 5.", "-5 2.5 5.5 15 5th"),
            ("03", "2031-03-04", "-03"),
            ("is prime", "7  is\tprime", "8 is not prime"),
            ("a ... c", "a b c", "c b a\nc"),
            ("a … c", "a c", "ac"),
            ("ms=90..110", "ms=110", "ms=111 ms=9 ms=x"),
            ("-2..-0.5", "t=-1", "t=1"),
            ("Über", "(Über)", "über"),
            ("Zoë", "Zoe\u{308}!", "Zoe"),
            ("Zoe\u{308}", "Zoë", "Zoe\u{308}y"),
        ] {
            let phrase = Phrase::new(phrase).unwrap();
            assert!(phrase.end_in(yes).is_some(), "{phrase:?} in {yes}");
            assert_eq!(phrase.end_in(no), None, "{phrase:?} in {no}");
        }
    }

    #[test]
    fn the_end_is_that_of_the_first_match() {
        assert_eq!(Phrase::new("b").unwrap().end_in("a\né b b"), Some(6));
    }
}
