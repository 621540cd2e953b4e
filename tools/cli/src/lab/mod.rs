//! The labs in `labs/`. Each is one source, from which a skeleton and a solution are cut.

mod cut;
mod edit;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_build::mirror;
use serde::Deserialize;

pub use cut::Version;
pub use edit::Edit;

const FORMAT: u32 = 1;
pub const HANDOUT: &str = "README.md";
/// The folder in which a student gets the kernel's files.
pub const KERNEL: &str = "kernel";
/// The names of their folders. The first that a lab has is its default.
pub const LANGUAGES: [&str; 2] = ["c", "rust"];

/// The text of each file, by its path in the student's folder.
pub type Files = BTreeMap<PathBuf, String>;

pub struct Lab {
    pub name: String,
    /// Pome's.
    source: PathBuf,
    description: Description,
}

/// `lab.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    format: u32,
    about: String,
    order: u32,
    /// Files and folders of the rubric that the student gets too.
    #[serde(default)]
    from_rubric: Vec<PathBuf>,
    /// A kernel lab holds no copy of the kernel's files, but these changes to the real ones.
    #[serde(default)]
    edit: Vec<Edit>,
}

impl Lab {
    /// Those in Pome's `source`, in the order of the course.
    pub fn all(source: &Path) -> Result<Vec<Self>> {
        let mut labs = Vec::new();
        let folder = source.join("labs");
        for entry in fs::read_dir(&folder).with_context(|| cannot_read(&folder))? {
            let entry = entry?;
            if entry.path().is_dir() {
                labs.push(Self::open(source, entry.file_name().display().to_string())?);
            }
        }
        labs.sort_by_key(|lab| lab.description.order);
        Ok(labs)
    }

    pub fn find(source: &Path, name: &str) -> Result<Self> {
        let labs = Self::all(source)?;
        let names = Vec::from_iter(labs.iter().map(|lab| lab.name.as_str())).join(", ");
        let found = labs.into_iter().find(|lab| lab.name == name);
        found.with_context(|| format!("there is no lab `{name}`; the labs are {names}"))
    }

    fn open(source: &Path, name: String) -> Result<Self> {
        let file = source.join("labs").join(&name).join("lab.toml");
        let description: Description =
            toml::from_str(&read(&file)?).with_context(|| cannot_read(&file))?;
        ensure!(
            description.format == FORMAT,
            "{} must say format = {FORMAT}",
            file.display()
        );
        Ok(Self {
            name,
            source: source.into(),
            description,
        })
    }

    pub fn folder(&self) -> PathBuf {
        self.source.join("labs").join(&self.name)
    }

    pub fn about(&self) -> &str {
        &self.description.about
    }

    /// Those that a student can choose from. A kernel lab has none.
    pub fn languages(&self) -> Vec<&'static str> {
        let has = |language: &&str| self.folder().join(language).is_dir();
        LANGUAGES.into_iter().filter(has).collect()
    }

    /// What the student gets, in the default language unless `language` names another.
    pub fn files(&self, version: Version, language: Option<&str>) -> Result<Files> {
        let mut files = Files::new();
        for (path, text) in self.uncut_files(language)? {
            let cannot = || format!("cannot cut {} of the {} lab", path.display(), self.name);
            if let Some(text) = cut::cut(&text, version).with_context(cannot)? {
                files.insert(path, text);
            }
        }
        Ok(files)
    }

    fn uncut_files(&self, language: Option<&str>) -> Result<Files> {
        let (folder, languages, name) = (self.folder(), self.languages(), &self.name);
        if let Some(language) = language {
            ensure!(
                languages.contains(&language),
                "the {name} lab has no version in {language}; leave out --lang"
            );
        }
        let mut files = Files::new();
        add(&mut files, &folder, Path::new(HANDOUT))?;
        for part in ["common"]
            .into_iter()
            .chain(language.or(languages.first().copied()))
        {
            if folder.join(part).is_dir() {
                add(&mut files, &folder.join(part), Path::new(""))?;
            }
        }
        for path in &self.description.from_rubric {
            add(&mut files, &folder.join("rubric"), path)?;
        }
        for edit in &self.description.edit {
            let path = Path::new(KERNEL).join(&edit.file);
            let text = files
                .remove(&path)
                .map_or_else(|| read(&self.source.join(&edit.file)), Ok)?;
            let stale = || format!("labs/{name}/lab.toml no longer fits the kernel");
            files.insert(path, edit.apply(&text).with_context(stale)?);
        }
        Ok(files)
    }

    /// Writes [`Self::files`] to `out`, which must be new or empty.
    pub fn write(&self, files: &Files, out: &Path) -> Result<()> {
        let is_empty = || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            !out.exists() || is_empty(),
            "{} exists already; name a new or empty folder",
            out.display()
        );
        for (path, text) in files {
            pome_mkimage::save(&out.join(path), text.as_bytes())?;
        }
        for (path, text) in files
            .iter()
            .filter(|(path, _)| path.ends_with("Cargo.toml"))
        {
            let package = out.join(path).with_file_name("");
            if text.contains("[workspace]") {
                // Its dependencies start at the versions that Pome is tested with.
                let lock = read(&self.source.join("Cargo.lock"))?;
                pome_mkimage::save(&package.join("Cargo.lock"), lock.as_bytes())?;
                let ignored = format!("/target\n/{}\n", mirror::FOLDER);
                pome_mkimage::save(&package.join(".gitignore"), ignored.as_bytes())?;
            }
            // An editor wants the crates before the first build.
            mirror::refresh(&self.source, &package)?;
        }
        Ok(())
    }
}

/// Adds the file or folder at `path` from `root`, but not what a build has left there.
fn add(files: &mut Files, root: &Path, path: &Path) -> Result<()> {
    let is_source = |entry: &walkdir::DirEntry| {
        ["target", "Cargo.lock", mirror::FOLDER]
            .iter()
            .all(|&name| entry.file_name() != name)
    };
    for entry in walkdir::WalkDir::new(root.join(path))
        .into_iter()
        .filter_entry(is_source)
    {
        let file = entry?.into_path();
        if file.is_file() {
            files.insert(file.strip_prefix(root)?.into(), read(&file)?);
        }
    }
    Ok(())
}

fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| cannot_read(file))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
