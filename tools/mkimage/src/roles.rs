//! The table of roles: reading `[role.NAME]`, and turning each program's role names into numbers.

use std::path::PathBuf;

use pome_abi::image::{self, Call, Name, RoleEntry, RoleKind};
use pome_abi::layout::{MAX_BUFFER_SIZE, MAX_STATE_SIZE, PAGE_SIZE};
use pome_abi::{Endpoint, Role, Slot};
use toml::Spanned;
use zerocopy::FromZeros;

use crate::error::{Result, list};
use crate::program::{Program, SHELL, name_of};
use crate::schema::{self, Mention, Source};

/// The role of the shell on each terminal. They follow the built-in roles in the table.
const SHELLS: [(&str, Role); 2] = [
    ("screen-shell", Role::Display),
    ("serial-shell", Role::Serial),
];
/// How many roles of its own a system can declare.
const MAX_SERVICES: usize = Endpoint::COUNT - Role::ALL.len() - SHELLS.len();

/// One `[role.NAME]` table.
#[derive(Clone)]
pub struct Declaration {
    pub role: Mention,
    /// Without the drivers.
    entry: RoleEntry,
    pub driver: Option<Mention>,
    fallbacks: Vec<Mention>,
    /// The scenarios that any of its drivers must pass.
    pub suite: Option<PathBuf>,
}

fn blank(name: Name, kind: RoleKind) -> RoleEntry {
    RoleEntry {
        name,
        kind: kind as u8,
        terminal: Role::Serial.endpoint(),
        ..RoleEntry::new_zeroed()
    }
}

fn fixed_name(name: &str) -> Name {
    Name::new(name).expect("it is short")
}

impl Declaration {
    pub fn read(
        source: &Source,
        name: &Spanned<String>,
        table: &schema::RoleEntry,
    ) -> Result<Self> {
        let role = source.mention(name);
        let (name, location) = (role.name.as_str(), &role.location);
        if [Role::System.name(), SHELL, SHELLS[0].0, SHELLS[1].0].contains(&name) {
            return Err(location.error(format!("the name {name} is Pome's own; choose another")));
        }
        let state = source.number("state_kib", &table.state_kib, 0..=MAX_STATE_SIZE / 1024)?;
        let buffer = source.number("buffer_kib", &table.buffer_kib, 0..=MAX_BUFFER_SIZE / 1024)?;
        if Role::from_name(name).is_some() && state.or(buffer).is_some() {
            return Err(location.error(format!(
                "{name} is a built-in role, whose state and buffers are fixed; \
                 give a role of your own another name"
            )));
        }
        let is_supervised = table.supervised.unwrap_or(true);
        let driver = table.driver.as_ref().map(|name| source.mention(name));
        let fallbacks = source.mentions(&table.fallback);
        if let Some(driver) = driver.iter().chain(&fallbacks).find(|_| !is_supervised) {
            let cause = "a role that is not supervised has no driver: an app serves it";
            return Err(driver.location.error(cause));
        }
        let kind = if is_supervised {
            RoleKind::Driver
        } else {
            RoleKind::App
        };
        let entry = RoleEntry {
            state_size: state.unwrap_or(0) as u32 * 1024,
            buffer_size: buffer.unwrap_or(0) as u32 * 1024,
            is_optional: table.optional.into(),
            ..blank(name_of("role", name, location)?, kind)
        };
        if let Some(extra) = fallbacks.get(entry.fallbacks.len()) {
            let limit = entry.fallbacks.len();
            return Err(extra
                .location
                .error(format!("a role can have {limit} fallbacks")));
        }
        let suite = table.suite.as_ref();
        Ok(Self {
            role,
            entry,
            driver,
            fallbacks,
            suite: suite.map(|suite| source.beside(suite.get_ref())),
        })
    }

    /// A `system.toml` may serve `mirror` and `push` without declaring them, as the first ones did.
    pub fn implied_by(role: &Mention) -> Option<Self> {
        let (kind, is_optional) = match Role::from_name(&role.name)? {
            Role::Mirror => (RoleKind::App, 0),
            Role::Push => (RoleKind::Driver, 1),
            _ => return None,
        };
        Some(Self {
            entry: RoleEntry {
                is_optional,
                ..blank(fixed_name(&role.name), kind)
            },
            role: role.clone(),
            driver: None,
            fallbacks: Vec::new(),
            suite: None,
        })
    }

    pub fn is_supervised(&self) -> bool {
        self.entry.kind() == RoleKind::Driver
    }

    /// Its entry in the table. Unless it names a driver, that is the first program to serve it.
    fn entry(&self, programs: &[Program]) -> Result<RoleEntry> {
        let check = |driver: &Mention| {
            driver_named(&driver.name, &self.role.name, programs)
                .map_err(|cause| driver.location.error(cause))
        };
        let mut entry = self.entry;
        if self.is_supervised() {
            let first = servers(&self.role.name, programs)
                .next()
                .map(|server| server.record.name);
            let default = self.driver.as_ref().map(check).transpose()?.or(first);
            entry.default = default.unwrap_or_else(Name::new_zeroed);
            for (place, fallback) in entry.fallbacks.iter_mut().zip(&self.fallbacks) {
                *place = check(fallback)?;
            }
            entry.first = entry.default;
        }
        Ok(entry)
    }
}

pub fn servers<'a>(role: &str, programs: &'a [Program]) -> impl Iterator<Item = &'a Program> {
    programs
        .iter()
        .filter(move |program| program.served_name() == Some(role))
}

pub fn driver_named(
    name: &str,
    role: &str,
    programs: &[Program],
) -> std::result::Result<Name, String> {
    let problem = match programs.iter().find(|program| program.name == name) {
        Some(program) if program.served_name() == Some(role) => return Ok(program.record.name),
        Some(_) => format!("{name} does not serve {role}"),
        None => format!("unknown driver `{name}`"),
    };
    let choices = list(servers(role, programs).map(|program| &program.name));
    Err(format!("{problem}; the {role} drivers are: {choices}"))
}

/// The built-in roles, the shells', and then the services by name. So a role's number does not
/// depend on the order of the folders, which a push may change.
pub fn table(declarations: &[Declaration], programs: &[Program]) -> Result<Vec<RoleEntry>> {
    let mut table = Vec::new();
    for &role in Role::ALL {
        let kind = if role == Role::System {
            RoleKind::System
        } else {
            RoleKind::Absent
        };
        let entry = match declarations
            .iter()
            .find(|declared| declared.role.name == role.name())
        {
            Some(declared) => declared.entry(programs)?,
            None => blank(fixed_name(role.name()), kind),
        };
        let state_size = (role.state_pages() * PAGE_SIZE) as u32;
        table.push(RoleEntry {
            state_size,
            ..entry
        });
    }

    let has_shell = programs.iter().any(|program| program.name == SHELL);
    for (name, terminal) in SHELLS {
        let mut entry = blank(fixed_name(name), RoleKind::Absent);
        if has_shell && table[terminal as usize].kind() != RoleKind::Absent {
            (entry.kind, entry.terminal) = (RoleKind::Shell as u8, terminal.endpoint());
            (entry.first, entry.default) = (fixed_name(SHELL), fixed_name(SHELL));
            entry.state_size = pome_abi::layout::SHELL_STATE_SIZE as u32;
        }
        table.push(entry);
    }

    let is_service = |declared: &&Declaration| Role::from_name(&declared.role.name).is_none();
    let mut services = Vec::from_iter(declarations.iter().filter(is_service));
    if let Some(extra) = services.get(MAX_SERVICES) {
        let cause = format!("a system can have {MAX_SERVICES} roles beside the built-in ones");
        return Err(extra.role.location.error(cause));
    }
    services.sort_by_key(|declared| &declared.role.name);
    for declared in services {
        table.push(declared.entry(programs)?);
    }
    Ok(table)
}

/// Whether programs can name the role at `index` of the table.
fn is_public(index: usize) -> bool {
    !(Role::ALL.len()..Role::ALL.len() + SHELLS.len()).contains(&index)
}

/// The roles that programs can name, and their endpoints.
pub fn public(table: &[RoleEntry]) -> impl Iterator<Item = (Endpoint, &RoleEntry)> {
    Endpoint::all()
        .zip(table)
        .filter(|(role, _)| is_public(role.index()))
}

pub fn endpoint_named(role: &Mention, table: &[RoleEntry]) -> Result<Endpoint> {
    let found = public(table).find(|(_, entry)| entry.name.as_str() == role.name);
    found.map(|(endpoint, _)| endpoint).ok_or_else(|| {
        let (name, roles) = (&role.name, list(public(table).map(|(_, entry)| entry.name)));
        role.location.error(format!(
            "unknown role `{name}`; the roles are {roles}. Declare it with [role.{name}], \
             or add the folder that does with --app"
        ))
    })
}

/// Fills in the role that a program serves, and gives it a slot for each that it calls.
pub fn link(program: &mut Program, table: &[RoleEntry]) -> Result<()> {
    let served = match &program.serves {
        Some(role) => Some(endpoint_named(role, table)?.index()),
        None if program.name == SHELL => Some(Role::ALL.len()),
        None => None,
    };
    program.record.serves = served.map_or(image::Program::SERVES_NOTHING, |role| role as u8);

    let mut free_slots = Slot::SERVICES.map(Slot);
    for (index, mention) in program.calls.iter().enumerate() {
        let role = endpoint_named(mention, table)?;
        let slot = Role::at(role).map(Role::slot).or_else(|| free_slots.next());
        let slot = slot.ok_or_else(|| {
            let limit = image::Program::MAX_SERVICES;
            let cause = format!("a program can call {limit} roles beside the built-in ones");
            mention.location.error(cause)
        })?;
        program.record.calls[index] = Call {
            role,
            slot: slot.0 as u8,
            ..Call::new_zeroed()
        };
    }
    program.record.call_count = program.calls.len() as u16;
    Ok(())
}
