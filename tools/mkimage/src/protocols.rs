//! Collects the protocols that programs declare in their ELF files, and checks that they agree.

use pome_abi::Endpoint;
use pome_abi::image::{self, RoleEntry, RoleKind};
use pome_abi::protocol::{HASH_START, Version, hash};

use crate::description::own_services;
use crate::error::{Result, list};
use crate::program::{Program, SHELL};
use crate::roles;

/// As [`pome_abi::protocol`] describes it.
struct Declaration<'text> {
    role: &'text str,
    source: &'text str,
    /// With spaces between them, like the errors.
    operations: String,
    errors: &'text str,
    version: Version,
}

impl<'text> Declaration<'text> {
    fn parse(text: &'text str) -> Option<Self> {
        let [role, source, operations, errors, types] = Vec::from_iter(text.split('\n'))[..] else {
            return None;
        };
        // C has `COUNTER_ADD, COUNTER_GET` for Rust's `add get`.
        let prefix = role.to_lowercase().replace('-', "_") + "_";
        let operations = operations.to_lowercase().replace(',', " ");
        let names = operations.split_whitespace();
        let operations =
            Vec::from_iter(names.map(|name| name.strip_prefix(&prefix).unwrap_or(name))).join(" ");
        let version = Version {
            names: hash(HASH_START, operations.as_bytes()),
            types: u32::from_str_radix(types, 16).ok()?,
        };
        Some(Self {
            role,
            source,
            operations,
            errors,
            version,
        })
    }
}

/// One program's declaration of one role's protocol.
struct Declared {
    role: Endpoint,
    program: String,
    source: String,
    version: Version,
    /// As they go in the role's line of names.
    names: String,
}

pub struct Protocols<'a> {
    roles: &'a [RoleEntry],
    declared: Vec<Declared>,
}

impl<'a> Protocols<'a> {
    pub fn new(roles: &'a [RoleEntry]) -> Self {
        Self {
            roles,
            declared: Vec::new(),
        }
    }

    /// Reads the declarations in a program's `section`, and notes their versions in its `record`.
    pub fn add(
        &mut self,
        program: &Program,
        record: &mut image::Program,
        section: &[u8],
    ) -> Result<()> {
        for text in section
            .split(|&byte| byte == 0)
            .filter(|text| !text.is_empty())
        {
            let text = String::from_utf8_lossy(text);
            let damaged = || {
                program
                    .location
                    .error("its ELF file has a damaged protocol")
            };
            let declaration = Declaration::parse(&text).ok_or_else(damaged)?;
            if declaration.operations.contains('=') {
                let cause = "operations are numbered by their order, so leave out the `=`";
                return Err(program
                    .location
                    .error(format!("{}: {cause}", declaration.source)));
            }
            for role in self.roles_of(program, &declaration)? {
                self.note(program, role, &declaration)?;
                let calls = record.calls.iter_mut().take(record.call_count.into());
                for call in calls.filter(|call| call.role == role) {
                    call.version = declaration.version;
                }
                if record.serves() == Some(role) {
                    record.version = declaration.version;
                }
            }
        }
        Ok(())
    }

    /// The roles that speak a protocol: one, or both shells'.
    fn roles_of(&self, program: &Program, declaration: &Declaration) -> Result<Vec<Endpoint>> {
        let Declaration { role, source, .. } = *declaration;
        let speaks = |entry: &RoleEntry| match entry.kind() {
            RoleKind::Shell => role == SHELL,
            _ => role == entry.name.as_str(),
        };
        let found = Endpoint::all()
            .zip(self.roles)
            .filter(|(_, entry)| speaks(entry));
        let found = Vec::from_iter(found.map(|(endpoint, _)| endpoint));
        if found.is_empty() && role != SHELL && !own_services().any(|name| name == role) {
            let roles = list(roles::public(self.roles).map(|(_, entry)| entry.name));
            return Err(program.location.error(format!(
                "{source} has a protocol for the unknown role `{role}`; the roles are {roles}"
            )));
        }
        Ok(found)
    }

    fn note(&mut self, program: &Program, role: Endpoint, declaration: &Declaration) -> Result<()> {
        let (source, version) = (declaration.source, declaration.version);
        let mut others = self.declared.iter().filter(|other| other.role == role);
        if let Some(other) = others.find(|other| !other.version.agrees_with(version)) {
            return Err(program.locate_role(role).error(format!(
                "{} has the {} protocol of {source}, but {} has another version, of {}; \
                 build both from one declaration",
                program.name, declaration.role, other.program, other.source
            )));
        }
        self.declared.push(Declared {
            role,
            program: program.name.clone(),
            source: source.into(),
            version,
            names: format!("{};{}", declaration.operations, declaration.errors),
        });
        Ok(())
    }

    /// A line of [`Names`](pome_abi::protocol::Names) for each role.
    pub fn names(&self) -> String {
        let line = |(role, entry): (Endpoint, &RoleEntry)| {
            let declared = self
                .declared
                .iter()
                .filter(|declared| declared.role == role);
            // C does not name errors, so the longest says the most.
            let names = declared
                .map(|declared| declared.names.as_str())
                .max_by_key(|names| names.len());
            format!("{};{}\n", entry.name, names.unwrap_or_default())
        };
        Endpoint::all().zip(self.roles).map(line).collect()
    }
}
