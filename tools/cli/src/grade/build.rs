//! From a submission to an image. All that submissions share is built once.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use pome_build::rustc::Crates;
use pome_build::{Confinement, Folder, IMAGE_NAME, Kit, Sandbox, addresses, c, kernel};
use pome_mkimage::{Addition, KERNEL, System};
use tempfile::TempDir;

use super::submission::{self, Files};
use super::{Marks, Rubric, windows};
use crate::hardware::with_devices_of;

/// Takes the place of a program that does not compile, so that the others can be checked.
const STAND_IN: &str = "int main(void) { return 1; }\n";

pub struct Builder<'kit> {
    kit: &'kit Kit,
    confinement: Confinement,
    system_file: PathBuf,
    /// The teacher's programs.
    apps: Vec<Folder>,
    addresses: BTreeMap<String, u32>,
    /// Holds copies of the ELF files of Pome's programs and the teacher's, and the stand-in.
    shared: TempDir,
    /// These two are made for the first submission that needs them.
    c_tools: OnceLock<Result<(c::Library, PathBuf)>>,
    crates: OnceLock<Result<Crates>>,
    /// Cargo keeps the files of all programs in one place.
    cargo_turn: Mutex<()>,
    /// Each as for `-device`.
    pub devices: Vec<String>,
}

pub struct Built {
    pub image: PathBuf,
    /// The folder of its ELF files.
    pub executables: PathBuf,
    /// The programs that are missing or do not compile.
    pub broken: Vec<String>,
}

impl<'kit> Builder<'kit> {
    pub fn new(kit: &'kit Kit, rubric: &Rubric, confinement: Confinement) -> Result<Self> {
        let apps = rubric.apps.iter().map(|path| Folder::open(path));
        let apps = Folder::with_companions(apps.collect::<Result<_>>()?)?;
        let names = || (apps.iter().map(|app| &app.name)).chain(rubric.programs.keys());
        if let Some(app) = apps
            .iter()
            .find(|app| rubric.programs.contains_key(&app.name))
        {
            bail!(
                "{} is the name of both your program and a student's",
                app.name
            );
        }
        let addresses = addresses::FOLDERS
            .assign(names().map(String::as_str))
            .into_iter();
        let mut builder = Self {
            kit,
            confinement,
            system_file: rubric.system.clone().unwrap_or_else(|| kit.system_file()),
            addresses: addresses
                .map(|(name, address)| (name.into(), address))
                .collect(),
            apps,
            shared: TempDir::with_prefix("grade-")?,
            c_tools: OnceLock::new(),
            crates: OnceLock::new(),
            cargo_turn: Mutex::new(()),
            devices: rubric.devices.clone(),
        };
        let system = builder.system(rubric, &BTreeSet::new())?;
        builder.require_use(rubric, &system)?;
        let programs = builder.addresses.keys().map(String::as_str);
        builder.devices = with_devices_of(builder.devices, programs, &system);
        builder.compile_shared(&system)?;
        Ok(builder)
    }

    /// A student's program gets the `pome.toml` in the rubric's folder of its name.
    fn system(&self, rubric: &Rubric, in_rust: &BTreeSet<&str>) -> Result<System> {
        let grants = rubric
            .programs
            .keys()
            .map(|name| (name, rubric.folder.join(name)));
        let grants = Vec::from_iter(grants);
        let students = grants.iter().map(|(name, folder)| Addition {
            name,
            folder,
            has_deep_stack: !in_rust.contains(name.as_str()),
        });
        let additions = Vec::from_iter(students.chain(self.apps.iter().map(Folder::addition)));
        Ok(System::load_with(&self.system_file, &additions)?)
    }

    /// With a wrong name, the checks would mark one of Pome's own programs.
    fn require_use(&self, rubric: &Rubric, system: &System) -> Result<()> {
        let mut drivers = system.roles().filter_map(|role| system.first_driver(role));
        if rubric.programs.is_empty() || drivers.any(|name| rubric.programs.contains_key(name)) {
            return Ok(());
        }
        let unused = rubric.checks.iter().filter(|check| {
            !self
                .addresses
                .keys()
                .any(|name| check.scenario.mentions(name))
        });
        let unused = Vec::from_iter(unused.map(|check| check.name.as_str()));
        let names = Vec::from_iter(rubric.programs.keys().map(String::as_str)).join(" or ");
        ensure!(
            unused.len() < rubric.checks.len(),
            "no check runs {names}, which is what the rubric calls a submission"
        );
        for check in unused {
            eprintln!("warning: the check `{check}` does not run {names}");
        }
        Ok(())
    }

    fn compile_shared(&self, system: &System) -> Result<()> {
        let keep = |name: &str, file: &Path| fs::copy(file, self.shared.path().join(name));
        let own = system.programs().map(|(name, _)| name);
        let own = Vec::from_iter(own.filter(|name| !self.addresses.contains_key(*name)));
        // A smaller selection would give the libraries other features, and so a build of their own.
        let usual = System::load(&self.kit.system_file())?;
        let all = usual.programs().map(|(name, _)| name).chain(own.clone());
        let compiled = self.kit.executables(system, &Vec::from_iter(all), None)?;
        for name in own.into_iter().chain([KERNEL]) {
            keep(name, &compiled.join(name))?;
        }
        for app in &self.apps {
            let library = (!app.is_rust).then(|| self.c_tools()).transpose()?;
            let (address, library) = (self.addresses[&app.name], library.map(|tools| &tools.0));
            keep(&app.name, &app.compile_at(address, library, self.kit)?)?;
        }
        Ok(())
    }

    /// The C library and the stand-in. To build that shows that the compiler works when confined.
    fn c_tools(&self) -> Result<&(c::Library, PathBuf)> {
        once(&self.c_tools, || {
            let library = self.kit.c_library()?;
            let [folder, scratch] = [".stand-in", ".objects"].map(|it| self.shared.path().join(it));
            pome_mkimage::save(&folder.join("main.c"), STAND_IN.as_bytes())?;
            let mut sandbox = Sandbox::new(self.confinement, &folder, &scratch);
            let program = c::Program {
                name: "stand-in".into(),
                folder,
                address: addresses::STAND_IN,
            };
            let stand_in = c::build_in(&mut sandbox, &program, &library, &mut Vec::new())
                .context("even an empty C program does not build on this computer")?;
            Ok((library, stand_in))
        })
    }

    fn crates(&self) -> Result<&Crates> {
        once(&self.crates, || Crates::build(self.kit))
    }

    /// Builds in `scratch`. What is wrong with the submission goes to `marks`, and then there may be
    /// no image. An error is this computer's.
    pub fn build(
        &self,
        rubric: &Rubric,
        path: &Path,
        scratch: &Path,
        marks: &mut Marks,
    ) -> Result<Option<Built>> {
        let (source, executables) = (scratch.join("source"), scratch.join("executables"));
        let folders = match unpack(rubric, path, &source, &mut marks.notes) {
            Ok(folders) => folders,
            Err(error) => return marks.blame(error).map(|()| None),
        };
        let (mut compiled, mut broken) = (BTreeMap::new(), Vec::new());
        if let Some(folder) = &rubric.kernel {
            let (crates, objects) = (self.crates()?, scratch.join("objects").join(KERNEL));
            let mut sandbox = Sandbox::new(self.confinement, &source, &objects);
            let sources = kernel::Sources::read(self.kit.source(), &source.join(folder));
            match sources.and_then(|sources| sources.compile(crates, &mut sandbox)) {
                Ok(executable) => _ = compiled.insert(KERNEL, executable),
                Err(error) => return marks.blame(error).map(|()| None),
            }
            marks.warnings += &sandbox.warnings;
        }
        for (name, folder) in &folders {
            let objects = scratch.join("objects").join(name);
            let mut sandbox = Sandbox::new(self.confinement, &source, &objects);
            match self.compile(rubric, name, folder, &mut sandbox, &mut marks.notes)? {
                Ok(executable) => _ = compiled.insert(name.as_str(), executable),
                Err(error) => {
                    marks.blame(error)?;
                    broken.push(name.clone());
                }
            }
            marks.warnings += &sandbox.warnings;
        }
        let mut checks = rubric.checks.iter();
        if checks.all(|check| check.needs.iter().any(|name| broken.contains(name))) {
            return Ok(None);
        }

        let is_rust =
            |name: &&String| !broken.contains(name) && folders[*name].join("Cargo.toml").is_file();
        let in_rust = folders.keys().filter(is_rust).map(String::as_str);
        let system = self.system(rubric, &in_rust.collect())?;
        let system = system.with_data(|name| {
            let app = self.apps.iter().find(|app| app.name == name);
            match folders.get(name).or(app.map(|app| &app.path)) {
                Some(folder) => Some(folder.join("data")),
                None => self.kit.data_folder(name),
            }
        });
        fs::create_dir(&executables)?;
        for name in system.programs().map(|(name, _)| name).chain([KERNEL]) {
            let file = match compiled.get(name) {
                Some(file) => file.clone(),
                None if folders.contains_key(name) => self.c_tools()?.1.clone(),
                None => self.shared.path().join(name),
            };
            let copy = executables.join(name);
            fs::hard_link(&file, &copy).or_else(|_| fs::copy(&file, &copy).map(drop))?;
        }
        let image = scratch.join(IMAGE_NAME);
        match pome_mkimage::assemble(&system, &executables) {
            Ok(bytes) => fs::write(&image, bytes)?,
            Err(error) => return marks.blame(error.into()).map(|()| None),
        }
        Ok(Some(Built {
            image,
            executables,
            broken,
        }))
    }

    /// The outer error is this computer's, and the inner one the submission's.
    fn compile(
        &self,
        rubric: &Rubric,
        name: &str,
        folder: &Path,
        sandbox: &mut Sandbox,
        notes: &mut Vec<String>,
    ) -> Result<Result<PathBuf>> {
        let address = self.addresses[name];
        if folder.join("Cargo.toml").is_file() {
            let crates = self.crates()?;
            return Ok(match rubric.runs_build_scripts {
                false => crates.compile(name, folder, address, sandbox, notes),
                true => self.compile_with_cargo(name, folder, address),
            });
        }
        if !c::has_sources(folder) {
            let place = match folder.strip_prefix(sandbox.source())? {
                below if below == Path::new("") => String::new(),
                below => format!(" in the folder {}", below.display()),
            };
            let cause = anyhow!("{name} is missing: there is no .c, .cpp or Cargo.toml{place}");
            return Ok(Err(cause));
        }
        let (library, _) = self.c_tools()?;
        if c::has_cxx(folder) {
            c::compiler(c::Language::Cxx)?;
        }
        let program = c::Program {
            name: name.into(),
            folder: folder.into(),
            address,
        };
        Ok(c::build_in(sandbox, &program, library, notes))
    }

    fn compile_with_cargo(&self, name: &str, folder: &Path, address: u32) -> Result<PathBuf> {
        let _turn = self.cargo_turn.lock();
        let mut program = Folder::open(folder)?;
        program.name = name.into();
        program.compile_at(address, None, self.kit)
    }
}

fn once<T>(cell: &OnceLock<Result<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    (cell.get_or_init(make).as_ref()).map_err(|error| anyhow!("{error:#}"))
}

/// Copies the submission at `path` to `source`, and returns the folder of each program there.
fn unpack(
    rubric: &Rubric,
    path: &Path,
    source: &Path,
    notes: &mut Vec<String>,
) -> Result<BTreeMap<String, PathBuf>> {
    let expected = Vec::from_iter(rubric.folders());
    let mut files = submission::read(path, &expected, notes)?;
    windows::mend(&mut files);
    let find = |wanted: &PathBuf| submission::find_folder(&files, wanted).unwrap_or(wanted.clone());
    let folders = rubric
        .programs
        .iter()
        .map(|(name, wanted)| (name.clone(), find(wanted)));
    let folders = BTreeMap::from_iter(folders);
    for folder in folders.values() {
        name_inner_programs(&mut files, folder, folders.values());
    }
    submission::write(&files, source)?;
    Ok((folders
        .into_iter()
        .map(|(name, folder)| (name, source.join(folder))))
    .collect())
}

/// A C program is all the sources below its `folder`, but for the `folders` of its `pome.toml`. So
/// that file is replaced by one that says only this, and includes those of the `others`.
fn name_inner_programs<'a>(
    files: &mut Files,
    folder: &Path,
    others: impl Iterator<Item = &'a PathBuf>,
) {
    let path = folder.join(Addition::DESCRIPTION);
    let own = files
        .get(&path)
        .and_then(|bytes| toml::from_slice::<toml::Table>(bytes).ok());
    let own = own.and_then(|mut table| table.remove("folders")?.try_into().ok());
    let mut inner: Vec<String> = own.unwrap_or_default();
    let below = others.filter_map(|other| other.strip_prefix(folder).ok()?.to_str());
    inner.extend(below.filter(|name| !name.is_empty()).map(String::from));
    let text = format!("format = 1\nfolders = {}\n", toml::Value::from(inner));
    files.insert(path, text.into());
}
