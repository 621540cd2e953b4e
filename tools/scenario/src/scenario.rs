//! A whole file, checked before anything boots.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use pome_harness::Machine;

use crate::report::printable;
use crate::session::Session;
use crate::step::{Expectation, Step};
use crate::{Failure, encoding};

const EXTENSION: &str = "scenario";
/// After this many in one file, it is probably no scenario at all.
const MOST_MISTAKES: usize = 20;
/// The most that `repeat` may make.
const MOST_STEPS: usize = 10_000;

/// A file of steps that has no mistakes.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) path: PathBuf,
    pub(crate) lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    pub text: String,
    pub step: Step,
    /// Of the innermost `repeat`, from 1.
    pub round: Option<u16>,
}

/// What is wrong with some files. Shown as a line each: `FILE:LINE: cause`.
#[derive(Debug)]
pub struct Mistakes(Vec<String>);

impl Scenario {
    /// Reads each file, and the `.scenario` files in each folder.
    pub fn load_all(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Vec<Self>, Mistakes> {
        let (mut scenarios, mut mistakes) = (Vec::new(), Vec::new());
        for path in paths {
            let files = files_at(path.as_ref()).unwrap_or_else(|error| {
                mistakes.push(format!("{}: {error}", path.as_ref().display()));
                Vec::new()
            });
            for file in files {
                match fs::read(&file).map(|bytes| Self::parse(&file, &bytes)) {
                    Ok(Ok(scenario)) => scenarios.push(scenario),
                    Ok(Err(Mistakes(more))) => mistakes.extend(more),
                    Err(error) => mistakes.push(format!("{}: {error}", file.display())),
                }
            }
        }
        match mistakes.is_empty() {
            true => Ok(scenarios),
            false => Err(Mistakes(mistakes)),
        }
    }

    /// Takes the steps on a machine that has booted, until one fails.
    pub fn play(&self, machine: &mut Machine) -> Result<(), Box<Failure>> {
        Session::play(machine, &self.lines)
    }

    /// The latest command up to line `number`, unless that line is the command itself.
    #[doc(hidden)]
    pub fn command_before(&self, number: usize) -> Option<&str> {
        let mut earlier = self.lines.iter().rev().filter(|line| line.number <= number);
        let (line, command) = earlier.find_map(|line| match &line.step {
            Step::Run(command) | Step::Start(command) => Some((line, command)),
            _ => None,
        })?;
        (line.number < number).then_some(command)
    }

    /// The same, with each `save` writing to `folder`, under the last part of its file's name.
    #[doc(hidden)]
    pub fn saving_in(mut self, folder: &Path) -> Self {
        for line in &mut self.lines {
            if let Step::Save(path) = &mut line.step {
                *path = folder.join(path.file_name().unwrap_or_default());
            }
        }
        self
    }

    /// The files that its `save` steps write.
    #[doc(hidden)]
    pub fn saves(&self) -> impl Iterator<Item = &Path> {
        self.lines.iter().filter_map(|line| match &line.step {
            Step::Save(path) => Some(path.as_path()),
            _ => None,
        })
    }

    /// Whether a step has the name of `program` as a word.
    #[doc(hidden)]
    pub fn mentions(&self, program: &str) -> bool {
        let ends_name = |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter);
        // The first word is the step's own.
        (self.lines.iter()).any(|line| {
            line.text
                .split(ends_name)
                .skip(1)
                .any(|word| word == program)
        })
    }

    /// Reads `contents` as the file at `path`, beside which its pictures are.
    pub fn parse(path: impl Into<PathBuf>, contents: &[u8]) -> Result<Self, Mistakes> {
        let path = path.into();
        let (name, folder) = (path.display(), path.parent().unwrap_or(&path));
        let text = encoding::decode(contents);
        if text.contains('\0') || text.starts_with("{\\rtf") {
            let mistake = format!("{name}: this is not plain text; save it as UTF-8 text");
            return Err(Mistakes(vec![mistake]));
        }

        let (mut lines, mut mistakes) = (Vec::new(), Vec::new());
        for (number, text) in (1..).zip(text.lines().map(str::trim)) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let step = match text.contains(char::REPLACEMENT_CHARACTER) {
                true => Err("a character is in an unknown encoding; save the file as UTF-8".into()),
                false => Step::parse(text, folder),
            };
            let text = text.to_owned();
            match step {
                Ok(step) => lines.push(Line {
                    number,
                    text,
                    step,
                    round: None,
                }),
                Err(_) if text.contains(" #") && is_sound_without_comment(&text, folder) => {
                    mistakes.push((number, "a comment needs a line of its own".into()));
                }
                Err(cause) => mistakes.push((number, cause)),
            }
        }
        // A line that could not be read would make those after it look out of order.
        if mistakes.is_empty() {
            match unroll(std::mem::take(&mut lines)) {
                Ok(unrolled) => (mistakes, lines) = (out_of_order(&unrolled), unrolled),
                Err(mistake) => mistakes.push(mistake),
            }
            mistakes.sort();
            mistakes.dedup();
        }
        let mistakes = mistakes.iter().take(MOST_MISTAKES);
        let mistakes = Vec::from_iter(mistakes.map(|(line, why)| format!("{name}:{line}: {why}")));
        if !mistakes.is_empty() {
            Err(Mistakes(mistakes))
        } else if lines.is_empty() {
            Err(Mistakes(vec![format!("{name}: there are no steps")]))
        } else {
            Ok(Self { path, lines })
        }
    }
}

fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        // Notepad adds `.txt` unasked, and macOS leaves hidden twins.
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let extension = name.trim_end_matches(".txt").rsplit_once('.');
        if extension.is_some_and(|(_, it)| it == EXTENSION) && !name.starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    match files.is_empty() {
        true => Err(io::Error::other("this folder has no .scenario files")),
        false => Ok(files),
    }
}

fn is_sound_without_comment(text: &str, folder: &Path) -> bool {
    (text.split_once(" #")).is_some_and(|(step, _)| Step::parse(step, folder).is_ok())
}

/// Writes each `repeat` out.
fn unroll(lines: Vec<Line>) -> Result<Vec<Line>, (usize, String)> {
    let (mut unrolled, mut open) = (Vec::<Line>::new(), Vec::new());
    for line in lines {
        match line.step {
            Step::Repeat(count) => open.push((line.number, count, unrolled.len())),
            Step::End => {
                let Some((number, count, start)) = open.pop() else {
                    return Err((line.number, "`end` needs a `repeat N` before it".into()));
                };
                let body = unrolled.split_off(start);
                if start + body.len() * usize::from(count) > MOST_STEPS {
                    return Err((number, format!("this makes more than {MOST_STEPS} steps")));
                }
                for round in 1..=count {
                    unrolled.extend(body.iter().map(|line| Line {
                        round: line.round.or(Some(round)),
                        ..line.clone()
                    }));
                }
            }
            _ => unrolled.push(line),
        }
    }
    match open.pop() {
        Some((number, ..)) => Err((number, "this `repeat` has no `end`".into())),
        None => Ok(unrolled),
    }
}

/// The steps that cannot work where they stand.
fn out_of_order(lines: &[Line]) -> Vec<(usize, String)> {
    let (mut started_on, mut remembered) = (None, false);
    let mut check = |line: &Line| {
        match (&line.step, started_on) {
            (Step::Run(_) | Step::Start(_) | Step::Disturb(_), Some(start)) => {
                started_on = None;
                return Some(format!(
                    "the shell is still busy with line {start}; put `expect exit` before this, \
                     or write that line as `run COMMAND &`"
                ));
            }
            (Step::Start(_), None) => started_on = Some(line.number),
            (Step::Expect(Expectation::Exit), None) => {
                return Some("`expect exit` needs a `start` before it".into());
            }
            (Step::Expect(Expectation::Exit), Some(_)) => started_on = None,
            (Step::RememberScreen, _) => remembered = true,
            (Step::Expect(Expectation::SameScreen | Expectation::DifferentScreen), _)
                if !remembered =>
            {
                return Some(format!(
                    "`{}` needs a `remember screen` before it",
                    line.text
                ));
            }
            _ => {}
        }
        None
    };
    Vec::from_iter(
        lines
            .iter()
            .filter_map(|line| Some((line.number, check(line)?))),
    )
}

impl fmt::Display for Mistakes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&printable(&self.0.join("\n")))
    }
}

impl std::error::Error for Mistakes {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn mistakes(contents: impl AsRef<[u8]>) -> String {
        Scenario::parse("a", contents.as_ref())
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn a_mistake_names_its_line_and_cause() {
        for (line, cause) in [
            ("pres A", "`pres` is not a step; use run, start,"),
            ("expect hello", "use expect output, error,"),
            ("expect mode 13h", "`expect mode text|graphics`"),
            ("expect output ...", "text to expect is missing"),
            ("expect log n=9..1", "range 9..1"),
            ("expect pitch A4", "HZ is a whole number"),
            ("expect picture gone.png", "cannot read gone.png"),
            ("expect exit", "needs a `start`"),
            ("expect same screen", "needs a `remember screen`"),
            ("expect different screen", "needs a `remember screen`"),
            ("expect no", "`expect no sound` or `expect no output TEXT`"),
            ("expect still screen", "`expect still screen for TIME`"),
            ("expect faster while Spcae", "no key is called"),
            ("repeat 0", "from 1 to 1000"),
            ("repeat 2", "has no `end`"),
            ("end", "needs a `repeat N`"),
            ("repeat 101\nrepeat 100\npress A\nend\nend", "10000 steps"),
            ("swap vbe", "`swap ROLE DRIVER`"),
            ("press Entre", "no key is called `Entre`"),
            ("press A # left", "a line of its own"),
            ("point 320 0", "from 0 to 319, not `320`"),
            ("wait 500", "like `500 ms`"),
            ("wait 1,5 s", "like `500 ms`"),
            ("run snake –play", "does not know '–'"),
            ("type Zoë", "'ë' is not on a US keyboard"),
            ("save a.scenario", "ends in .png"),
        ] {
            let found = mistakes(format!("# note\r\n\r\n{line}\r\n"));
            assert!(
                found.starts_with("a:3: ") && found.contains(cause),
                "{found}"
            );
        }
        assert!(mistakes("start snake\nkill vga").starts_with("a:2: the shell is still busy"));
        assert!(mistakes(b"# caf\xe9\ntype caf\xe9").starts_with("a:2: a character is in"));
        assert!(mistakes(b"\xff\xfe#\0\n\0r\0\0\xd8").starts_with("a:2: a character is in"));
        assert!(mistakes(b"r\0u\0n\0 \0l\0s\0").contains("save it as UTF-8"));
        assert_eq!(mistakes("x\nrun ls\ny").lines().count(), 2);
        assert_eq!(mistakes("# nothing"), "a: there are no steps");
        assert!(mistakes(b"PK\x03\x04\0\0").contains("not plain text"));
    }

    #[test]
    fn a_repeat_is_written_out_and_may_hold_another() {
        let text = b"repeat 2\npress A\nrepeat 3\npress B\nend\nend\npress C";
        let lines = Scenario::parse("a", text).unwrap().lines;
        let numbers = Vec::from_iter(lines.iter().map(|line| line.number));
        assert_eq!(numbers, [2, 4, 4, 4, 2, 4, 4, 4, 7]);
        assert!(mistakes("repeat 3\nstart snake\nend").starts_with("a:2: the shell is still"));
    }

    #[test]
    fn a_program_is_mentioned_only_by_its_whole_name_in_a_step() {
        let scenario = Scenario::parse("a", b"# pong\nstart my-snake --play").unwrap();
        assert!(scenario.mentions("my-snake"));
        assert!(
            !["snake", "pong", "start"]
                .iter()
                .any(|name| scenario.mentions(name))
        );
    }

    #[test]
    fn a_folder_gives_its_scenarios_in_order() {
        let folder = tempfile::tempdir().unwrap();
        assert!(Scenario::load_all([&folder]).is_err());
        for name in ["b.SCENARIO.txt", "a.scenario", "._a.scenario", "notes.txt"] {
            fs::write(folder.path().join(name), "run ls").unwrap();
        }
        let found = Scenario::load_all([&folder]).unwrap();
        let names = found.iter().map(|it| it.path.file_name().unwrap());
        assert!(names.eq(["a.scenario", "b.SCENARIO.txt"]));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_line_is_a_step_or_a_numbered_mistake(
            line in "(wait|point|press|run|expect (log|pitch)) [-+.0-9 a-cms…é\u{a0}]{0,12}",
        ) {
            if let Err(mistakes) = Scenario::parse("a", line.as_bytes()) {
                prop_assert!(mistakes.to_string().starts_with("a:1: "));
            }
        }
    }
}
