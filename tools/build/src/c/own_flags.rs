//! What a program asks for in its `compile_flags.txt`: one argument to a line, as clangd reads it.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs::UTF_8;

use super::Language;
use super::allowed::{self, PATH_FLAGS};

/// How the usual flags start. A macro's value can hold a minus sign, but hardly one of these.
const FLAG_STARTS: [&str; 13] = [
    "-D",
    "-U",
    "-I",
    "-W",
    "-O",
    "-std=",
    "-include",
    "-isystem",
    "-iquote",
    "-pedantic",
    "-fno-",
    "-fcommon",
    "-lm",
];

#[derive(Debug, PartialEq)]
pub struct OwnFlags(Vec<String>);

impl OwnFlags {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("compile_flags.txt");
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        Self::parse(&bytes).map_err(|mistake| anyhow!("{}:{mistake}", path.display()))
    }

    /// A mistake is `LINE: cause`.
    fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, _) = UTF_8.decode(bytes);
        let (text, mut flags) = (text.replace("\r\n", "\n"), Vec::new());
        for (number, line) in (1..).zip(text.split(['\n', '\r']).map(str::trim)) {
            if let Some(mistake) = mistake_in(line) {
                bail!("{number}: {mistake}");
            }
            flags.extend((!line.is_empty()).then(|| line.to_owned()));
        }
        Ok(Self(flags))
    }

    /// Keeps those that a stranger may use, and returns the others. `folder` is the program's.
    pub fn restrict(&mut self, root: &Path, folder: &Path) -> Vec<String> {
        let (allowed, refused) = allowed::partition(std::mem::take(&mut self.0), root, folder);
        self.0 = allowed;
        refused
    }

    /// Relative paths in them are from the program's folder.
    pub fn of(&self, language: Language) -> Vec<OsString> {
        let applies = |flag: &&str| match flag.strip_prefix("-std=") {
            Some(standard) => standard.contains("++") == (language == Language::Cxx),
            // These tell clangd how to read headers. A source's name gives its language.
            None => !["-xc", "-xc++"].contains(flag),
        };
        let flags = self.0.iter().map(String::as_str).filter(applies);
        flags.map(Into::into).collect()
    }
}

fn mistake_in(line: &str) -> Option<String> {
    let is_undecoded = |letter: char| {
        letter == char::REPLACEMENT_CHARACTER || letter.is_control() && letter != '\t'
    };
    if line.contains(is_undecoded) {
        return Some("a character is in an unknown encoding; save the file as UTF-8".into());
    }
    if line.starts_with('#') || line.starts_with("//") {
        return Some("this file cannot hold comments".into());
    }
    if line.starts_with(|letter| matches!(letter, '\u{2010}'..='\u{2015}' | '\u{2212}')) {
        return Some("a flag starts with a plain `-`, and this one with a dash".into());
    }
    // Every other piece is between quotes.
    let unquoted = String::from_iter(line.split('"').step_by(2));
    let mut later_words = unquoted.split_whitespace().skip(1);
    let is_flag = |word: &&str| FLAG_STARTS.iter().any(|start| word.starts_with(start));
    // After the name of a macro, only `=` can lead to a value.
    let first = line.split_whitespace().next()?;
    let takes_value = first.contains(['=', '(']);
    if let Some(flag) = later_words
        .find(|word| is_flag(word) || !takes_value && word.starts_with('-') && word.len() > 1)
    {
        return Some(format!(
            "a line is one argument, so put `{flag}` on a line of its own"
        ));
    }
    // A space would be part of the path, and a missing folder is no error.
    (PATH_FLAGS.contains(&first) && first != line).then(|| {
        let path = line[first.len()..].trim();
        format!("a line is one argument, so put `{path}` on a line of its own, after `{first}`")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_standard_goes_to_its_own_language_and_a_line_is_one_argument() -> Result<()> {
        let flags = OwnFlags::parse(b"-std=c99\n\n-xc++\n-std=gnu++20\n -DNAME=\"a b\" \n")?;
        assert_eq!(flags.of(Language::C), ["-std=c99", "-DNAME=\"a b\""]);
        assert_eq!(flags.of(Language::Cxx), ["-std=gnu++20", "-DNAME=\"a b\""]);
        Ok(())
    }

    #[test]
    fn an_argument_may_hold_spaces() -> Result<()> {
        for line in [
            "-DHELP=\"use -DX -Wall\"",
            "-DLESS(a, b)=a -b",
            "-DTYPE=unsigned long",
            "-DLOW=0 -1",
            "-Imy headers",
            "-Iweek - 2",
            "-D NAME",
        ] {
            assert_eq!(OwnFlags::parse(line.as_bytes())?.0, [line]);
        }
        Ok(())
    }

    #[test]
    fn every_way_to_save_it_reads_the_same() -> Result<()> {
        let clean = OwnFlags::parse("-DA=\"é\"\n-Wall\n".as_bytes())?;
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("\u{feff}-DA=\"é\"{end}-Wall{end}");
            assert_eq!(OwnFlags::parse(text.as_bytes())?, clean);
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes = Vec::from_iter(text.encode_utf16().flat_map(order));
                assert_eq!(OwnFlags::parse(&bytes)?, clean);
            }
        }
        Ok(())
    }

    #[test]
    fn a_mistake_names_its_line_and_cause() {
        for (line, cause) in [
            (&b"-DX=1 -DY=2"[..], "put `-DY=2` on a line of its own"),
            (b"-DX=\"a\"\t-Wall", "put `-Wall` on"),
            (b"-DDEBUG -g", "put `-g` on"),
            (
                b"-I src/engine",
                "put `src/engine` on a line of its own, after `-I`",
            ),
            (b"# warnings", "cannot hold comments"),
            ("–DX".as_bytes(), "a plain `-`"),
            (b"-DX=\"caf\xe9\"", "save the file as UTF-8"),
            (b"-\0D\0X\0", "save the file as UTF-8"),
        ] {
            let found = OwnFlags::parse(&[b"-O1\r\n", line].concat()).unwrap_err();
            let found = found.to_string();
            assert!(found.starts_with("2: ") && found.contains(cause), "{found}");
        }
    }
}
