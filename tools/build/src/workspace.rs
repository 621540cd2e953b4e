//! The cargo workspace that holds the kernel and the programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{MetadataCommand, Package, Target};
use pome_mkimage::{KERNEL, System};

use crate::{TARGET, addresses, guest, kit, process};

/// A checkout of Pome or of a program, as `cargo metadata` describes it.
#[derive(Clone)]
pub struct Workspace {
    root: PathBuf,
    target_folder: PathBuf,
    /// For cargo's intermediate files.
    build_folder: PathBuf,
    packages: Vec<Package>,
}

impl Workspace {
    /// The workspace that `folder` is in.
    pub fn containing(folder: &Path) -> Result<Self> {
        let mut cargo = MetadataCommand::new().no_deps().cargo_command();
        let metadata = MetadataCommand::parse(process::output(cargo.current_dir(folder))?)
            .context("cannot read the output of `cargo metadata`")?;
        let target_folder = PathBuf::from(metadata.target_directory);
        Ok(Self {
            root: metadata.workspace_root.into(),
            build_folder: (metadata.build_directory).map_or(target_folder.clone(), Into::into),
            target_folder,
            packages: metadata.packages,
        })
    }

    /// The same, with other folders for what is compiled for the guest.
    pub(crate) fn writing_to(self, target_folder: &Path, build_folder: &Path) -> Self {
        Self {
            target_folder: target_folder.into(),
            build_folder: build_folder.into(),
            ..self
        }
    }

    pub(crate) fn build_folder(&self) -> &Path {
        &self.build_folder
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn packages(&self) -> &[Package] {
        &self.packages
    }

    /// The folder that builds write to.
    pub fn target_folder(&self) -> &Path {
        &self.target_folder
    }

    /// The folder of the ELF files, once they are compiled.
    pub fn executables(&self) -> PathBuf {
        self.target_folder.join(TARGET).join(guest::PROFILE)
    }

    /// The workspace's own `system.toml`.
    pub fn system_file(&self) -> PathBuf {
        self.root.join("system.toml")
    }

    /// The programs of `system.toml`.
    pub fn system(&self) -> Result<System> {
        Ok(System::load(&self.system_file())?.with_data(|name| self.data_folder(name)))
    }

    /// The programs of `system.toml`, and those that put its drivers to work.
    pub fn system_with_drills(&self) -> Result<System> {
        Ok(self
            .system()?
            .with_programs(&self.root().join(kit::DRILLS))?)
    }

    /// What the tests boot: `system.toml`, the drills, and the programs in `tests/programs.toml`.
    pub fn test_system(&self) -> Result<System> {
        let programs = self.root.join("tests/programs.toml");
        let system = self.system_with_drills()?.with_programs(&programs)?;
        Ok(system.with_data(|name| self.data_folder(name)))
    }

    /// Where the data files of the binary called `name` would be.
    pub fn data_folder(&self, name: &str) -> Option<PathBuf> {
        let (package, _) = self.binary(name)?;
        Some(package.manifest_path.with_file_name("data").into())
    }

    /// `cargo SUBCOMMAND` for the host.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = process::cargo();
        cargo.arg(subcommand).current_dir(&self.root);
        cargo
    }

    /// `cargo SUBCOMMAND` with the guest's target, profile and flags. Sets the target up if need be.
    pub fn guest_cargo(&self, subcommand: &str) -> Result<Command> {
        let mut cargo = guest::cargo(subcommand, &self.root, self)?;
        let targets = self.packages.iter().flat_map(|package| &package.targets);
        let binaries = targets.filter(|target| target.is_bin());
        for (name, address) in addresses::WORKSPACE.assign(binaries.map(|it| it.name.as_str())) {
            cargo.envs([addresses::variable(name, address)]);
        }
        Ok(cargo)
    }

    /// Cargo's arguments that select the kernel and the programs of `system`.
    pub fn selection(&self, system: &System) -> Result<BTreeSet<String>> {
        self.select(system, &names(system), None)
    }

    /// Names each package, because `--workspace` would turn on the features that host tools ask of
    /// shared dependencies, `std` among them. With `only`, the others' packages stay, so that
    /// dependencies keep their features and are not rebuilt.
    fn select(
        &self,
        system: &System,
        programs: &[&str],
        only: Option<&str>,
    ) -> Result<BTreeSet<String>> {
        let mut arguments = BTreeSet::new();
        for &name in programs.iter().chain(&[KERNEL]) {
            let (package, _) =
                (self.binary(name)).ok_or_else(|| kit::unknown_program(system, name))?;
            arguments.insert(format!("--package={}", package.name));
            if only.is_none_or(|only| only == name) {
                arguments.insert(format!("--bin={name}"));
            }
        }
        Ok(arguments)
    }

    /// Compiles the kernel and the programs of `system`. Returns the folder of their ELF files.
    pub fn compile(&self, system: &System) -> Result<PathBuf> {
        self.compile_some(system, &names(system), None)
    }

    pub(crate) fn compile_some(
        &self,
        system: &System,
        programs: &[&str],
        only: Option<&str>,
    ) -> Result<PathBuf> {
        let selection = self.select(system, programs, only)?;
        let names = only.map_or([programs, &[KERNEL]].concat(), |name| vec![name]);
        let products = Vec::from_iter(names.iter().map(|name| self.executables().join(name)));
        let mut cargo = self.guest_cargo("build")?;
        guest::build(cargo.args(selection), self, &products)?;
        Ok(self.executables())
    }

    /// The binary called `name`, and its package.
    pub fn binary(&self, name: &str) -> Option<(&Package, &Target)> {
        let is_wanted = |target: &&Target| target.name == name && target.is_bin();
        let mut packages = self.packages.iter();
        packages.find_map(|package| Some((package, package.targets.iter().find(is_wanted)?)))
    }
}

fn names(system: &System) -> Vec<&str> {
    system.programs().map(|(name, _)| name).collect()
}
