//! `rubric.toml`: what a submission holds, and what earns points. docs/teaching.md has the format.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use pome_build::Kit;
use pome_build::sandbox::within;
use pome_mkimage::Source;
use pome_scenario::Scenario;
use serde::Deserialize;
use toml::Spanned;

use super::Points;

const FILE: &str = "rubric.toml";
const USUAL_TIMEOUT_S: u16 = 10;
const USUAL_OUTPUT_KIB: u16 = 256;
/// The table's columns that are not the rubric's.
const OWN_COLUMNS: [&str; 3] = ["student", "total", "reason"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RubricFile {
    format: Option<i64>,
    title: Option<String>,
    program: Option<Spanned<String>>,
    #[serde(default)]
    programs: BTreeMap<String, Spanned<String>>,
    kernel: Option<Spanned<String>>,
    system: Option<String>,
    #[serde(default)]
    apps: Vec<String>,
    #[serde(default)]
    devices: Vec<String>,
    timeout_s: Option<NonZero<u16>>,
    output_kib: Option<NonZero<u16>>,
    #[serde(default)]
    build_scripts: bool,
    #[serde(default)]
    check: Vec<CheckEntry>,
    #[serde(default)]
    manual: Vec<Manual>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CheckEntry {
    name: Spanned<String>,
    scenario: Spanned<String>,
    points: Points,
    #[serde(default)]
    public: bool,
    #[serde(default)]
    hint: String,
    needs: Option<Vec<Spanned<String>>>,
}

/// A column that is left for the teacher.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manual {
    pub name: Spanned<String>,
    pub points: Points,
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub screenshots: Vec<Spanned<String>>,
}

pub struct Check {
    pub name: String,
    pub scenario: Scenario,
    pub points: Points,
    pub is_public: bool,
    pub hint: String,
    /// The programs of a submission without which it is not run.
    pub needs: Vec<String>,
}

/// A rubric without mistakes, and its scenarios.
pub struct Rubric {
    pub(super) folder: PathBuf,
    pub(super) title: String,
    /// Each of a submission's programs, and its folder there.
    pub(super) programs: BTreeMap<String, PathBuf>,
    /// The folder of a submission whose files are laid over the kernel's.
    pub(super) kernel: Option<PathBuf>,
    pub(super) system: Option<PathBuf>,
    /// The folders of the teacher's own programs.
    pub(super) apps: Vec<PathBuf>,
    pub(super) devices: Vec<String>,
    pub(super) timeout: Duration,
    pub(super) output_limit: usize,
    pub(super) runs_build_scripts: bool,
    pub(super) checks: Vec<Check>,
    pub(super) manual: Vec<Manual>,
}

impl Rubric {
    /// The rubric in the folder `name`, or else that of the lab of that name.
    pub fn find(name: impl AsRef<Path>, kit: &Kit) -> Result<Self> {
        let (name, labs) = (name.as_ref(), kit.source().join("labs"));
        let of_lab = |lab: &Path| labs.join(lab).join("rubric").join(FILE);
        for file in [name.join(FILE), name.into(), of_lab(name)] {
            if file.is_file() {
                return Self::load(&file);
            }
        }
        let entries = fs::read_dir(&labs).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        let names = names.filter(|lab| of_lab(lab.as_ref()).is_file());
        let mut names = Vec::from_iter(names.map(|lab| lab.display().to_string()));
        names.sort();
        let (name, names) = (name.display(), names.join(", "));
        bail!("{name} is neither a folder with a {FILE} nor one of the labs: {names}")
    }

    fn load(path: &Path) -> Result<Self> {
        let source = Source::read(path)?;
        let file: RubricFile = source.parse()?;
        source.require_format(file.format)?;
        let folder = path.with_file_name("");

        let programs = read_programs(&file, &source)?;
        let kernel =
            (file.kernel.as_ref()).map(|written| folder_of("the kernel", written, &source));
        let (kernel, place) = (kernel.transpose()?, &source.file);
        ensure!(
            !programs.is_empty() || kernel.is_some(),
            "{place}: it must say what a submission is called, as in `program = \"snake\"`"
        );
        ensure!(!file.check.is_empty(), "{place}: it has no [[check]]");
        check_columns(&file, &source)?;
        let read_check = |entry| Check::read(entry, &programs, &folder, &source);
        let checks: Vec<_> = (file.check.into_iter().map(read_check)).collect::<Result<_>>()?;
        for wanted in file.manual.iter().flat_map(|column| &column.screenshots) {
            let mut saved = checks.iter().flat_map(|check| check.scenario.saves());
            ensure!(
                saved.any(|file| file.file_name() == Some(wanted.get_ref().as_ref())),
                "{}: no check's scenario has the step `save {wanted}`",
                source.locate(wanted)
            );
        }

        let parts = programs.keys().map(String::as_str);
        let parts = Vec::from_iter(parts.chain(kernel.is_some().then_some("the kernel")));
        let title = file.title.unwrap_or(parts.join(", "));
        let output_kib = file.output_kib.map_or(USUAL_OUTPUT_KIB, NonZero::get);
        Ok(Self {
            title,
            programs,
            kernel,
            system: file.system.map(|name| beside(&folder, &name)),
            apps: file.apps.iter().map(|name| beside(&folder, name)).collect(),
            devices: file.devices,
            timeout: Duration::from_secs(
                file.timeout_s.map_or(USUAL_TIMEOUT_S, NonZero::get).into(),
            ),
            output_limit: usize::from(output_kib) * 1024,
            runs_build_scripts: file.build_scripts,
            checks,
            manual: file.manual,
            folder: path::absolute(path)?.with_file_name(""),
        })
    }

    /// Only the checks that students may run.
    #[must_use]
    pub fn public(mut self) -> Self {
        self.checks.retain(|check| check.is_public);
        self.manual.clear();
        self
    }

    /// Only the checks with these `names`, or all if there are none.
    pub(crate) fn only(mut self, names: &[String]) -> Result<Self> {
        let all = Vec::from_iter(self.checks.iter().map(|check| check.name.as_str()));
        if let Some(name) = names.iter().find(|name| !all.contains(&name.as_str())) {
            bail!(
                "there is no check `{name}`; the checks are {}",
                all.join(", ")
            );
        }
        (self.checks).retain(|check| names.is_empty() || names.contains(&check.name));
        Ok(self)
    }

    /// Those that it looks for in a submission.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        let folders = self.programs.values().chain(&self.kernel);
        folders.map(PathBuf::as_path)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// What all the checks are worth.
    pub fn out_of(&self) -> Points {
        self.checks.iter().map(|check| check.points).sum()
    }
}

impl Check {
    fn read(
        entry: CheckEntry,
        programs: &BTreeMap<String, PathBuf>,
        folder: &Path,
        source: &Source,
    ) -> Result<Self> {
        let path = beside(folder, entry.scenario.get_ref());
        let bytes = fs::read(&path).map_err(|error| {
            let cause = format!("cannot read {}: {error}", path.display());
            source.locate(&entry.scenario).error(cause)
        })?;
        for name in entry.needs.iter().flatten() {
            ensure!(
                programs.contains_key(name.get_ref()),
                "{}: {name} is not one of a submission's programs",
                source.locate(name)
            );
        }
        Ok(Self {
            name: entry.name.into_inner(),
            scenario: Scenario::parse(path, &bytes)?,
            points: entry.points,
            is_public: entry.public,
            hint: entry.hint,
            needs: match entry.needs {
                Some(names) => names.into_iter().map(Spanned::into_inner).collect(),
                None => programs.keys().cloned().collect(),
            },
        })
    }
}

/// A path may have been written on Windows.
fn beside(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

/// The folder that holds `what` in a submission.
fn folder_of(what: &str, written: &Spanned<String>, source: &Source) -> Result<PathBuf> {
    let (top, place) = (Path::new(""), source.locate(written));
    within(top, top, &beside(top, written.get_ref()))
        .with_context(|| format!("{place}: the folder of {what} must be within a submission"))
}

fn read_programs(file: &RubricFile, source: &Source) -> Result<BTreeMap<String, PathBuf>> {
    let mut programs = BTreeMap::new();
    if let Some(name) = &file.program {
        let place = source.locate(name);
        ensure!(
            file.programs.is_empty(),
            "{place}: give `program` or `programs`, not both"
        );
        programs.insert(name.get_ref().clone(), PathBuf::new());
    }
    for (name, written) in &file.programs {
        let (place, folder) = (source.locate(written), folder_of(name, written, source)?);
        ensure!(
            programs.values().all(|other| *other != folder),
            "{place}: each program needs a folder of its own"
        );
        programs.insert(name.clone(), folder);
    }
    Ok(programs)
}

fn check_columns(file: &RubricFile, source: &Source) -> Result<()> {
    let mut taken = Vec::from(OWN_COLUMNS);
    let checks = file.check.iter().map(|check| &check.name);
    for name in checks.chain(file.manual.iter().map(|column| &column.name)) {
        let (place, text) = (source.locate(name), name.get_ref().as_str());
        ensure!(!text.trim().is_empty(), "{place}: the name is empty");
        ensure!(
            !taken.contains(&text),
            "{place}: the table has a column `{text}` already"
        );
        taken.push(text);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHECK: &str = "[[check]]\nname = 'a'\nscenario = 'a.scenario'\npoints = 2\n";

    fn load(text: &str) -> Result<Rubric> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("a.scenario"), "run pong\nsave a.png")?;
        fs::write(folder.path().join("wrong.scenario"), "rnu pong")?;
        fs::write(folder.path().join(FILE), text)?;
        Rubric::load(&folder.path().join(FILE))
    }

    #[test]
    fn only_public_checks_are_left_for_a_student() -> Result<()> {
        let second = CHECK.replace("'a'", "'b'").replace('2', "0.5");
        let text = format!("\u{feff}format = 1\nprogram = 'pong'\n{CHECK}{second}public = true");
        let rubric = load(&text.replace('\n', "\r\n"))?;
        assert_eq!(rubric.out_of().to_string(), "2.5");
        assert_eq!(rubric.public().out_of().to_string(), "0.5");
        Ok(())
    }

    #[test]
    fn a_mistake_names_its_line_and_cause() {
        let manual = "[[manual]]\nname = 'b'\npoints = 1\nscreenshots = ['b.png']";
        let good = format!("format = 1\nprogram = 'pong'\n{CHECK}");
        let edit = |old, new| good.replace(old, new);
        for (text, mistake) in [
            (edit("format = 1", "format = 2"), ":1: the format is 2"),
            (edit("format = 1", ""), "must start with `format = 1`"),
            (edit("program = 'pong'", ""), "what a submission is called"),
            (
                edit("program = 'pong'", "programs.a = '../a'"),
                ":2: the folder of a must be",
            ),
            (
                edit("program = 'pong'", "programs = { a = '.', b = './' }"),
                "of its own",
            ),
            (edit(CHECK, ""), "no [[check]]"),
            (edit("points", "pionts"), ":6: unknown"),
            (edit("= 2", "= -2"), ":6: points are from 0"),
            (edit("'a'", "'total'"), ":4: the table has a column `total`"),
            (edit("a.scenario", "b.scenario"), ":5: cannot read"),
            (
                edit("a.scenario", "wrong.scenario"),
                "wrong.scenario:1: `rnu`",
            ),
            (format!("{good}{CHECK}"), ":8: the table has a column `a`"),
            (format!("{good}needs = ['ping']"), ":7: ping is not one"),
            (
                format!("{good}{manual}"),
                ":10: no check's scenario has the step `save b.png`",
            ),
        ] {
            let found = load(&text).map(drop).unwrap_err().to_string();
            assert!(found.contains(mistake), "{found}");
        }
    }
}
