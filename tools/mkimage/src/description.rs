//! What `system.toml` and programs' folders say, before any of it is checked against the rest.

use std::path::{Path, PathBuf};

use pome_abi::{Role, storage};

use crate::error::{Location, Result, list};
use crate::program::{Program, SHELL};
use crate::roles::Declaration;
use crate::schema::{self, Mention, ProgramFile, Source, SystemFile, Table, in_order};

/// A program that comes in a folder of its own, and not from `system.toml`.
pub struct Addition<'a> {
    pub name: &'a str,
    /// It may hold a [`Self::DESCRIPTION`].
    pub folder: &'a Path,
    /// Whether it gets a larger stack by default, as C programs expect.
    pub has_deep_stack: bool,
}

impl Addition<'_> {
    /// The file whose `[program]` table says what a `[program.NAME]` would.
    pub const DESCRIPTION: &'static str = "pome.toml";

    /// The folders of the programs that the one in `folder` brings with it.
    pub fn companions(folder: &Path) -> Result<Vec<(PathBuf, Location)>> {
        let (source, file) = read_description(folder)?;
        let named = file.folders.iter();
        Ok(named
            .map(|name| (folder.join(name.get_ref()), source.locate(name)))
            .collect())
    }
}

/// A folder without a description is like one with an empty one, which has no format.
fn read_description(folder: &Path) -> Result<(Source, ProgramFile)> {
    let path = folder.join(Addition::DESCRIPTION);
    if !path.exists() {
        return Ok((Source::new(folder, ""), ProgramFile::default()));
    }
    let source = Source::read(&path)?;
    let file: ProgramFile = source.parse()?;
    source.require_format(file.format)?;
    Ok((source, file))
}

#[derive(Default)]
pub struct Description {
    pub programs: Vec<Program>,
    roles: Vec<Declaration>,
    left_out: Vec<Mention>,
    /// The programs that came in folders.
    added: Vec<String>,
}

impl Description {
    pub fn add_file(&mut self, source: &Source, file: SystemFile) -> Result<()> {
        for (name, entry) in in_order(file.program) {
            let program = Program::new(source, name.get_ref(), source.locate(&name), &entry)?;
            if let Some(earlier) = self
                .programs
                .iter()
                .find(|other| other.name == program.name)
            {
                let cause = format!(
                    "{} is already declared at {}",
                    program.name, earlier.location
                );
                return Err(program.location.error(cause));
            }
            self.programs.push(program);
        }
        self.add_roles(source, file.role)
    }

    fn add_roles(&mut self, source: &Source, table: Table<schema::RoleEntry>) -> Result<()> {
        for (name, entry) in in_order(table) {
            let declared = Declaration::read(source, &name, &entry)?;
            if let Some(earlier) = self.role(name.get_ref()) {
                return Err(declared.role.location.error(format!(
                    "the {name} role is already declared at {}; a client needs only `calls`, \
                     and a second driver only `serves`",
                    earlier.role.location
                )));
            }
            self.roles.push(declared);
        }
        Ok(())
    }

    pub fn role(&self, name: &str) -> Option<&Declaration> {
        self.roles
            .iter()
            .find(|declared| declared.role.name == name)
    }

    pub fn add_folder(&mut self, addition: &Addition) -> Result<()> {
        let (name, (source, file)) = (addition.name, read_description(addition.folder)?);
        let is_described = file.format.is_some();
        let mut program = Program::new(&source, name, source.file.clone(), &file.program)?;
        let first_role = self.roles.len();
        self.add_roles(&source, file.role)?;
        self.left_out
            .extend(file.leave_out.iter().map(|role| source.mention(role)));
        for declared in &mut self.roles[first_role..] {
            if declared.is_supervised() && declared.driver.is_none() {
                let (role, location) = (&declared.role.name, declared.role.location.clone());
                if program.served_name() != Some(role) {
                    return Err(location.error(format!(
                        "the {role} role has no driver; add serves = \"{role}\" to [program], \
                         or name another program with driver = \"NAME\""
                    )));
                }
                declared.driver = Some(Mention {
                    name: name.into(),
                    location,
                });
            }
        }

        if let Some(index) = self.programs.iter().position(|other| other.name == name) {
            let older = self.programs.remove(index);
            if older.served_name() != program.served_name() || name == SHELL && !is_described {
                return Err(program.location.error(format!(
                    "the name {name} is taken at {}; rename the folder, or to replace that \
                     program, copy its table to [program] in {}",
                    older.location,
                    Addition::DESCRIPTION
                )));
            }
            if !is_described {
                program = older;
            }
        }
        if addition.has_deep_stack {
            program.deepen_stack();
        }
        self.added.push(name.into());
        self.programs.push(program);
        Ok(())
    }

    /// The roles that the system has, and the programs that it can use.
    pub fn select(&self) -> Result<(Vec<Declaration>, Vec<Program>)> {
        let mut roles = self.roles.clone();
        for served in self
            .programs
            .iter()
            .filter_map(|program| program.serves.as_ref())
        {
            if roles
                .iter()
                .all(|declared| declared.role.name != served.name)
            {
                roles.extend(Declaration::implied_by(served));
            }
        }
        for Mention { name, location } in &self.left_out {
            if !optional_roles().any(|role| role == name) {
                let roles = list(optional_roles());
                return Err(
                    location.error(format!("`{name}` cannot be left out; these can: {roles}"))
                );
            }
            // There are no files without a disk.
            let goes_too = |role: &str| role == storage::FILES && name == storage::DISK;
            roles.retain(|declared| declared.role.name != *name && !goes_too(&declared.role.name));
        }

        // The drivers of a role that is left out go with it, which frees their hardware.
        let is_left_out = |role: &&Mention| {
            optional_roles().any(|name| name == role.name)
                && roles.iter().all(|declared| declared.role.name != role.name)
        };
        let mut programs = Vec::new();
        for program in &self.programs {
            match program.serves.as_ref().filter(is_left_out) {
                None => programs.push(program.clone()),
                Some(Mention { name, location }) if self.added.contains(&program.name) => {
                    return Err(location.error(format!("this system leaves out the {name} role")));
                }
                Some(_) => {}
            }
        }
        for program in &mut programs {
            // A built-in role has its slot even when it is absent, and these have none.
            let is_service = |role: &Mention| own_services().any(|name| name == role.name);
            program
                .calls
                .retain(|role| !(is_service(role) && is_left_out(&role)));
        }
        programs.sort_by_key(|program| !program.is_init());
        Ok((roles, programs))
    }
}

/// The roles of Pome's own that a system can do without.
fn optional_roles() -> impl Iterator<Item = &'static str> {
    Role::ALL[1..]
        .iter()
        .map(|role| role.name())
        .chain(own_services())
}

/// Programs may have the protocols of these, and name them in `calls`, even where they are absent.
pub fn own_services() -> impl Iterator<Item = &'static str> {
    storage::ROLES.into_iter().chain(["monitor"])
}
