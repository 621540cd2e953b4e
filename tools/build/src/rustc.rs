//! Compiles a stranger's Rust program with rustc alone.
//!
//! Cargo would run the program's build scripts and macros, fetch any crate, and obey its settings.
//! So cargo builds only Pome's own crates, once, and the program is compiled against those.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_metadata::Message;
use cargo_metadata::semver::Version;
use toml_edit::{DocumentMut, Item};

use crate::sandbox::{Sandbox, within};
use crate::{Kit, TARGET, Workspace, addresses, guest, mirror, process, sysroot};

/// The `guest` profile, as rustc is told it.
const PROFILE: [&str; 4] = [
    "-Copt-level=3",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
];
/// The longest chain of a program's own libraries. It also ends a cycle.
const DEEPEST: usize = 8;

/// Pome's libraries and the crates that its system uses, compiled.
pub struct Crates {
    /// Each library's file, by the name that code uses.
    libraries: BTreeMap<String, PathBuf>,
    /// Each as the kind and folder of a `-L`.
    search_path: Vec<String>,
    toolchain: PathBuf,
    sysroot: PathBuf,
}

impl Crates {
    pub fn build(kit: &Kit) -> Result<Self> {
        let workspace = match kit {
            Kit::Source(workspace) => workspace.clone(),
            Kit::Release(folder) => {
                let target = kit.target_folder();
                Workspace::containing(folder)?.writing_to(&target, &target)
            }
        };
        // With the whole system selected, the crates have the features that they usually have.
        let mut cargo = workspace.guest_cargo("build")?;
        cargo.args(workspace.selection(&workspace.system()?)?);
        let report = process::output(cargo.arg("--message-format=json-render-diagnostics"))?;

        let (mut libraries, mut search_path) = (Vec::new(), Vec::new());
        for message in Message::parse_stream(report.as_bytes()) {
            match message? {
                Message::BuildScriptExecuted(script) => {
                    search_path.extend(script.linked_paths.iter().map(ToString::to_string));
                }
                Message::CompilerArtifact(artifact) if !artifact.target.is_custom_build() => {
                    let file = PathBuf::from(&artifact.filenames[0]);
                    let folder = file.with_file_name("");
                    if !folder.ends_with("deps") {
                        continue;
                    }
                    search_path.push(format!("dependency={}", folder.display()));
                    // A game's own libraries could answer for a student.
                    let is_game =
                        (artifact.manifest_path).starts_with(workspace.root().join("apps"));
                    if file.iter().any(|part| part == TARGET) && !is_game {
                        let version = artifact.package_id.repr.rsplit(['@', '#']).next();
                        let version = version.and_then(|text| Version::parse(text).ok());
                        libraries.push((artifact.target.name, version, file));
                    }
                }
                _ => {}
            }
        }
        // Of a crate's versions the newest stays.
        libraries.sort();
        search_path.sort();
        search_path.dedup();
        let toolchain = sysroot::toolchain()?;
        Ok(Self {
            libraries: (libraries.into_iter().map(|(name, _, file)| (name, file))).collect(),
            search_path,
            sysroot: sysroot::ensure()?.unwrap_or(toolchain.clone()),
            toolchain,
        })
    }

    /// Returns the ELF file of the program in `folder`. What it leaves out goes to `notes`.
    pub fn compile(
        &self,
        name: &str,
        folder: &Path,
        address: u32,
        sandbox: &mut Sandbox,
        notes: &mut Vec<String>,
    ) -> Result<PathBuf> {
        let mut build = Build::new(self, sandbox, &[]);
        let executable = build.binary(name, folder, Some(address));
        notes.append(&mut build.notes);
        executable
    }

    /// The same for the binary in the last of `packages`. The libraries of the others take the place
    /// of Pome's own.
    pub(crate) fn compile_replacing(
        &self,
        name: &str,
        packages: &[PathBuf],
        flags: &[String],
        sandbox: &mut Sandbox,
    ) -> Result<PathBuf> {
        let (program, libraries) = packages.split_last().context("there is no package")?;
        let mut build = Build::new(self, sandbox, flags);
        for folder in libraries {
            let file = build.library(folder, DEEPEST)?;
            (build.libraries).insert(Package::read(folder)?.library_name(), file);
        }
        build.binary(name, program, None)
    }
}

struct Build<'a> {
    crates: &'a Crates,
    /// As in [`Crates`].
    libraries: BTreeMap<String, PathBuf>,
    sandbox: &'a mut Sandbox,
    flags: &'a [String],
    notes: Vec<String>,
    /// The program's own libraries, by their folders.
    own: BTreeMap<PathBuf, PathBuf>,
}

impl<'a> Build<'a> {
    fn new(crates: &'a Crates, sandbox: &'a mut Sandbox, flags: &'a [String]) -> Self {
        sandbox.allow(crates.sysroot.join("lib"));
        for entry in &crates.search_path {
            sandbox.allow(entry.split_once('=').map_or(&**entry, |(_, folder)| folder));
        }
        Self {
            crates,
            libraries: crates.libraries.clone(),
            sandbox,
            flags,
            notes: Vec::new(),
            own: BTreeMap::new(),
        }
    }

    fn binary(&mut self, name: &str, folder: &Path, address: Option<u32>) -> Result<PathBuf> {
        let package = Package::read(folder)?;
        let mut externs = self.dependencies(&package, DEEPEST)?;
        if package.library().is_file() {
            externs.insert(package.library_name(), self.library(folder, DEEPEST)?);
        }
        let executable = self.sandbox.scratch().join(name);
        let mut rustc = self.rustc(&package, &name.replace('-', "_"), &externs);
        rustc.envs(address.map(|address| addresses::variable(name, address)));
        rustc.env("CARGO_BIN_NAME", name);
        rustc.arg(package.binary(name)).arg("-o").arg(&executable);
        self.run(&rustc, name)?;
        Ok(executable)
    }

    /// The libraries that `package` can name. Compiles those that are the program's own.
    fn dependencies(
        &mut self,
        package: &Package,
        depth: usize,
    ) -> Result<BTreeMap<String, PathBuf>> {
        if package.folder.join("build.rs").exists() || package.text("package", "build").is_some() {
            self.notes.push("its build script was not run".into());
        }
        let mut externs = self.libraries.clone();
        let table = package.manifest.get("dependencies");
        for (key, entry) in table
            .and_then(Item::as_table_like)
            .iter()
            .flat_map(|it| it.iter())
        {
            let (name, text) = (key.replace('-', "_"), |key| entry.get(key)?.as_str());
            let own = text("path").filter(|path| !path.contains(mirror::FOLDER));
            let own =
                own.and_then(|it| within(self.sandbox.source(), &package.folder, it.as_ref()));
            let original = text("package").unwrap_or(key).replace('-', "_");
            let libraries = &self.libraries;
            if let Some(folder) = own {
                externs.insert(name, self.library(&folder, depth - 1)?);
            } else if let Some(file) = libraries.get(&original).or(libraries.get(&name)) {
                externs.insert(name, file.clone());
            } else if !["pome_app", "pome_gamekit"].contains(&name.as_str()) {
                let note = format!("the crate {key} was left out, as Pome does not use it");
                self.notes.push(note);
            }
        }
        Ok(externs)
    }

    fn library(&mut self, folder: &Path, depth: usize) -> Result<PathBuf> {
        if let Some(file) = self.own.get(folder) {
            return Ok(file.clone());
        }
        ensure!(depth > 0, "its libraries depend on each other in a circle");
        let package = Package::read(folder)?;
        let name = package.library_name();
        if package.item("lib", "proc-macro").and_then(Item::as_bool) == Some(true) {
            bail!("{name} is a procedural macro, and those run only with `build_scripts = true`");
        }
        let externs = self.dependencies(&package, depth)?;
        let file = (self.sandbox.scratch()).join(format!("lib{name}-{}.rlib", self.own.len()));
        let mut rustc = self.rustc(&package, &name, &externs);
        // Without a mark of its own, rustc could not tell it from a crate of Pome's of that name.
        rustc.args(["--crate-type=rlib", "-Cmetadata=own"]);
        rustc.arg(package.library());
        rustc.arg("-o").arg(&file);
        self.run(&rustc, &name)?;
        self.own.insert(folder.into(), file.clone());
        Ok(file)
    }

    fn run(&mut self, rustc: &Command, name: &str) -> Result<()> {
        (self.sandbox.run(rustc)).map_err(|error| anyhow!("cannot compile {name}\n{error:#}"))
    }

    fn rustc(&self, package: &Package, name: &str, externs: &BTreeMap<String, PathBuf>) -> Command {
        let mut rustc = Command::new(self.crates.toolchain.join("bin/rustc"));
        let edition = package.text("package", "edition").unwrap_or("2024");
        rustc.args([
            format!("--crate-name={name}"),
            format!("--edition={edition}"),
        ]);
        rustc
            .args(["--target", TARGET])
            .args(PROFILE)
            .args(guest::RUSTFLAGS)
            .args(self.flags);
        rustc.arg("--sysroot").arg(&self.crates.sysroot);
        rustc.arg(format!("-Ldependency={}", self.sandbox.scratch().display()));
        rustc.args(
            self.crates
                .search_path
                .iter()
                .map(|entry| format!("-L{entry}")),
        );
        for (name, file) in externs {
            rustc.arg(format!("--extern={name}={}", file.display()));
        }
        let version = package.text("package", "version").unwrap_or("0.0.0");
        rustc.envs([
            ("CARGO_CRATE_NAME", name),
            ("CARGO_PKG_NAME", package.name()),
            ("CARGO_PKG_VERSION", version),
        ]);
        rustc.env("CARGO_MANIFEST_DIR", &package.folder);
        rustc
    }
}

/// A folder with a `Cargo.toml`.
struct Package {
    folder: PathBuf,
    manifest: DocumentMut,
}

impl Package {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("Cargo.toml");
        let read = || anyhow::Ok(fs::read_to_string(&path)?.parse()?);
        let package = Self {
            manifest: read().with_context(|| format!("cannot read {}", path.display()))?,
            folder: folder.into(),
        };
        // These become parts of rustc's arguments.
        let dependencies = package
            .manifest
            .get("dependencies")
            .and_then(Item::as_table_like);
        let keys = dependencies
            .iter()
            .flat_map(|table| table.iter())
            .map(|(key, _)| key);
        for name in keys.chain([package.library_name().as_str()]) {
            let is_plain = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
            ensure!(name.chars().all(is_plain), "`{name}` is not a crate's name");
        }
        Ok(package)
    }

    fn item(&self, table: &str, key: &str) -> Option<&Item> {
        self.manifest.get(table)?.get(key)
    }

    fn text(&self, table: &str, key: &str) -> Option<&str> {
        self.item(table, key)?.as_str()
    }

    fn name(&self) -> &str {
        self.text("package", "name").unwrap_or("program")
    }

    fn library_name(&self) -> String {
        (self.text("lib", "name").unwrap_or(self.name())).replace('-', "_")
    }

    fn library(&self) -> PathBuf {
        self.folder
            .join(self.text("lib", "path").unwrap_or("src/lib.rs"))
    }

    /// The source of the binary that is called `name`, or else of the first.
    fn binary(&self, name: &str) -> PathBuf {
        let all = self.manifest.get("bin").and_then(Item::as_array_of_tables);
        let all = || all.into_iter().flatten();
        let named = all().find(|binary| binary.get("name").and_then(Item::as_str) == Some(name));
        let path = (named.or(all().next())).and_then(|binary| binary.get("path")?.as_str());
        self.folder.join(path.unwrap_or("src/main.rs"))
    }
}
