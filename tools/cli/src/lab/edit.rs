//! A change to one place in a file, which is refused when that place is no longer there.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub file: PathBuf,
    old: String,
    /// In it, `$old` stands for the old text.
    new: String,
}

impl Edit {
    /// The file's `text`, changed.
    pub fn apply(&self, text: &str) -> Result<String> {
        let (file, old) = (self.file.display(), &self.old);
        let count = text.matches(old).count();
        ensure!(
            count == 1,
            "{file} must have this once, and has it {count} times:\n{old}"
        );
        Ok(text.replacen(old, &self.new.replace("$old", old), 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_needs_exactly_one_place() {
        let edit = Edit {
            file: "f".into(),
            old: "b".into(),
            new: "<$old>".into(),
        };
        assert_eq!(edit.apply("abc").unwrap(), "a<b>c");
        assert!(
            edit.apply("ac")
                .unwrap_err()
                .to_string()
                .contains("0 times")
        );
        assert!(
            edit.apply("abb")
                .unwrap_err()
                .to_string()
                .contains("2 times")
        );
    }
}
