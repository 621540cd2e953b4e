//! Cuts a skeleton and a solution from one text.
//!
//! ```text
//! // @solution
//! return table[slot];
//! // @skeleton
//! //~ return 0;
//! // @end
//! ```
//!
//! The skeleton's lines are comments, so that the uncut text builds as the solution.

use anyhow::{Result, bail, ensure};

/// What turns a line of the skeleton into a comment.
const DISGUISES: [&str; 2] = ["//~", "#~"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Skeleton,
    Solution,
}

/// That version of `text`, or `None` if the markers leave nothing of it.
pub fn cut(text: &str, wanted: Version) -> Result<Option<String>> {
    let mut kept = String::new();
    // The version that the present lines belong to, unless they belong to both.
    let mut part = None;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        match (marker(line), part) {
            (Some("@solution"), None) => part = Some(Version::Solution),
            (Some("@skeleton"), None | Some(Version::Solution)) => part = Some(Version::Skeleton),
            (Some("@end"), Some(_)) => part = None,
            (Some(marker), _) => bail!("line {number}: {marker} is out of place"),
            (None, Some(version)) if version != wanted => {}
            (None, Some(Version::Skeleton)) => kept += &without_disguise(line),
            (None, _) => kept += line,
        }
    }
    ensure!(part.is_none(), "the last @end is missing");
    Ok((kept == text || !kept.trim().is_empty()).then_some(kept))
}

/// A marker is alone on its line, but for the punctuation of a comment.
fn marker(line: &str) -> Option<&str> {
    let word =
        line.trim_matches(|letter: char| letter.is_whitespace() || "/*#<!->".contains(letter));
    ["@solution", "@skeleton", "@end"]
        .contains(&word)
        .then_some(word)
}

fn without_disguise(line: &str) -> String {
    let code = line.trim_start();
    let indentation = &line[..line.len() - code.len()];
    match DISGUISES.iter().find_map(|start| code.strip_prefix(start)) {
        None => line.into(),
        Some(blank) if blank.trim().is_empty() => "\n".into(),
        Some(code) => format!("{indentation}{}", code.strip_prefix(' ').unwrap_or(code)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_has_its_own_lines_and_the_common_ones() -> Result<()> {
        let text =
            "a\n  /* @solution */\n  b\n  # @skeleton\n  //~ c\n  //~\n  #~   d\n<!-- @end -->\ne";
        assert_eq!(cut(text, Version::Solution)?.unwrap(), "a\n  b\ne");
        assert_eq!(cut(text, Version::Skeleton)?.unwrap(), "a\n  c\n\n    d\ne");
        Ok(())
    }

    #[test]
    fn only_a_file_that_the_cut_empties_is_left_out() -> Result<()> {
        let text = "// @solution\r\nb\r\n// @end\r\n\r\n";
        assert_eq!(cut(text, Version::Skeleton)?, None);
        assert_eq!(cut(text, Version::Solution)?.unwrap(), "b\r\n\r\n");
        assert_eq!(cut("", Version::Skeleton)?.unwrap(), "");
        Ok(())
    }

    #[test]
    fn markers_that_could_give_a_solution_away_are_refused() {
        for (text, cause) in [
            ("a\n// @end", "line 2: @end is out of place"),
            (
                "// @solution\n// @solution",
                "line 2: @solution is out of place",
            ),
            (
                "// @skeleton\n// @skeleton",
                "line 2: @skeleton is out of place",
            ),
            ("// @solution\nb", "the last @end is missing"),
        ] {
            assert_eq!(cut(text, Version::Skeleton).unwrap_err().to_string(), cause);
        }
    }
}
