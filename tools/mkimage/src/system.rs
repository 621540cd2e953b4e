//! A whole system: its programs and roles, from `system.toml` and from programs' folders.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use pome_abi::Role;
use pome_abi::image::{RoleEntry, RoleKind};
use pome_abi::rules::{self, Rule};

use crate::description::{Addition, Description};
use crate::error::{Error, Location, Result, list};
use crate::priorities;
use crate::program::{INIT, Program};
use crate::roles;
use crate::schema::{Source, SystemFile};

/// A checked system.
pub struct System {
    description: Description,
    /// `init` first, then in the order of the files.
    pub(crate) programs: Vec<Program>,
    pub(crate) roles: Vec<RoleEntry>,
}

fn check_rules(programs: &[Program], roles: &[RoleEntry]) -> Result<()> {
    for (index, program) in programs.iter().enumerate() {
        rules::check_alone(&program.record).map_err(|violation| program.blame(&violation))?;
        for earlier in &programs[..index] {
            let Err(violation) = rules::check_pair(&program.record, &earlier.record, roles) else {
                continue;
            };
            let culprit = if violation.program.name == earlier.record.name {
                earlier
            } else {
                program
            };
            let error = culprit.blame(&violation);
            return Err(match &violation.rule {
                Rule::SharedHardware(shared, _) => {
                    Error(format!("{error} at {}", earlier.locate_hardware(shared)))
                }
                _ => error,
            });
        }
    }
    Ok(())
}

impl System {
    fn check(description: Description) -> Result<Self> {
        let (declarations, mut programs) = description.select()?;
        let roles = roles::table(&declarations, &programs)?;
        for program in &mut programs {
            roles::link(program, &roles)?;
        }
        Program::grant_pci_to_init(&mut programs);
        priorities::derive(&mut programs)?;
        check_rules(&programs, &roles)?;
        priorities::promote(&mut programs, &roles)?;
        Ok(Self {
            description,
            programs,
            roles,
        })
    }

    /// Reads and checks a `system.toml`.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_with(path, &[])
    }

    /// The same, with the programs of some folders. Each takes the place of any of its name, and
    /// without a description of its own keeps that one's table.
    pub fn load_with(path: &Path, additions: &[Addition]) -> Result<Self> {
        let source = Source::read(path)?;
        let file: SystemFile = source.parse()?;
        source.require_format(file.format)?;
        let mut description = Description::default();
        description.add_file(&source, file)?;
        for addition in additions {
            description.add_folder(addition)?;
        }
        let system = Self::check(description)?;
        if !system.programs.iter().any(Program::is_init) {
            return Err(source.file.error(format!("there is no [program.{INIT}]")));
        }
        Ok(system)
    }

    /// Adds the programs and roles of another file like `system.toml`.
    pub fn with_programs(mut self, path: &Path) -> Result<Self> {
        let source = Source::read(path)?;
        self.description.add_file(&source, source.parse()?)?;
        Self::check(self.description)
    }

    /// Adds one more folder.
    pub fn with_addition(mut self, addition: &Addition) -> Result<Self> {
        self.description.add_folder(addition)?;
        Self::check(self.description)
    }

    /// Gives each program the data files in the folder that `find` names for it, if that exists.
    pub fn with_data(mut self, find: impl Fn(&str) -> Option<PathBuf>) -> Self {
        for program in self
            .programs
            .iter_mut()
            .chain(&mut self.description.programs)
        {
            program.data = find(&program.name).filter(|folder| folder.is_dir());
        }
        self
    }

    /// Gives each program more stack and more time, as it needs when it is not optimized.
    pub fn with_leeway(mut self) -> Self {
        let programs = self.programs.iter_mut();
        programs
            .chain(&mut self.description.programs)
            .for_each(Program::give_leeway);
        self
    }

    /// Boots with other drivers. Each role's default stays the file's. Add no program after this.
    pub fn with_swaps(mut self, swaps: &[Swap]) -> Result<Self> {
        for Swap { role, driver } in swaps {
            let cannot = |cause| Error(format!("cannot swap {role}={driver}: {cause}"));
            let is_driven = |entry: &RoleEntry| entry.kind() == RoleKind::Driver;
            let choices = list(
                self.roles
                    .iter()
                    .filter(|entry| is_driven(entry))
                    .map(|entry| entry.name),
            );
            let mut entries = self.roles.iter_mut();
            let entry = entries.find(|entry| is_driven(entry) && entry.name.as_str() == role);
            let unknown =
                format!("`{role}` is not a role that takes a driver; those are {choices}");
            let entry = entry.ok_or_else(|| cannot(unknown))?;
            entry.first = roles::driver_named(driver, role, &self.programs).map_err(cannot)?;
        }
        Ok(self)
    }

    /// Each program's name, and where it is declared.
    pub fn programs(&self) -> impl Iterator<Item = (&str, &Location)> {
        self.programs
            .iter()
            .map(|program| (program.name.as_str(), &program.location))
    }

    /// The names of the programs that a shell can start.
    pub fn apps(&self) -> impl Iterator<Item = &str> {
        let is_app = |program: &&Program| {
            let role = program.record.serves();
            role.is_none_or(|role| self.roles[role.index()].kind() == RoleKind::App)
        };
        self.programs
            .iter()
            .filter(is_app)
            .map(|program| program.name.as_str())
    }

    /// The names of all roles, those that are left out among them.
    pub fn roles(&self) -> impl Iterator<Item = &str> {
        self.roles.iter().map(|role| role.name.as_str())
    }

    /// The name of the driver that the file gives `role`.
    pub fn default_driver(&self, role: Role) -> &str {
        self.roles[role as usize].default.as_str()
    }

    /// The driver that `role` boots with, if the system has that role.
    pub fn first_driver(&self, role: &str) -> Option<&str> {
        let entry = self
            .roles
            .iter()
            .find(|entry| entry.name.as_str() == role)?;
        Some(entry.first.as_str()).filter(|driver| !driver.is_empty())
    }

    /// Whether the program called `name` is granted `port`.
    pub fn has_port(&self, name: &str, port: u16) -> bool {
        self.program(name)
            .is_ok_and(|program| program.record.ports().any(|ports| ports.contains(&port)))
    }

    /// Where the program called `name` is declared.
    pub fn locate(&self, name: &str) -> Result<&Location> {
        self.program(name).map(|program| &program.location)
    }

    pub(crate) fn program(&self, name: &str) -> Result<&Program> {
        let found = self.programs.iter().find(|program| program.name == name);
        found.ok_or_else(|| {
            let names = list(self.programs().map(|(name, _)| name));
            Error(format!(
                "there is no program `{name}`; the programs are {names}"
            ))
        })
    }

    /// The name of the role that the program called `name` serves.
    pub fn role_of(&self, name: &str) -> Result<Option<&str>> {
        self.program(name).map(Program::served_name)
    }

    /// What QEMU must attach for the program called `name`, each as for `-device`.
    pub fn devices_of(&self, name: &str) -> &[String] {
        self.program(name).map_or(&[], |program| &program.devices)
    }

    /// The drivers that take the place of their roles' defaults at boot.
    pub fn swapped_in(&self) -> impl Iterator<Item = &str> {
        let swapped = self.roles.iter().filter(|role| role.first != role.default);
        swapped.map(|role| role.first.as_str())
    }

    /// The scenarios that any driver of `role` must pass.
    pub fn suite_of(&self, role: &str) -> Option<&Path> {
        self.description.role(role)?.suite.as_deref()
    }

    /// The names of the programs that can fill the role called `role`.
    pub fn drivers(&self, role: &str) -> impl Iterator<Item = &str> {
        roles::servers(role, &self.programs).map(|program| program.name.as_str())
    }
}

/// A driver to boot with in place of its role's default, written `ROLE=DRIVER`.
#[derive(Clone, Debug)]
pub struct Swap {
    role: String,
    driver: String,
}

impl FromStr for Swap {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (role, driver) = text
            .split_once('=')
            .ok_or_else(|| Error("expected ROLE=DRIVER, such as clock=rtc-timer".to_owned()))?;
        Ok(Self {
            role: role.to_owned(),
            driver: driver.to_owned(),
        })
    }
}
