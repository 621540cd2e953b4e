//! The names of roles, operations and errors, as the programs of this system declare them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use pome_abi::Role;
use pome_abi::protocol::{FAILED, Names};

/// A line of [`Names`] for each role.
#[derive(Default)]
pub struct RoleNames(Vec<String>);

impl RoleNames {
    pub fn new(lines: impl IntoIterator<Item: Into<String>>) -> Self {
        Self(lines.into_iter().map(Into::into).collect())
    }

    #[cfg(feature = "guest")]
    pub fn of_this_system() -> Self {
        let line = |role| {
            pome_protocols::system::CLIENT.names(role).ok()?;
            Some(String::from(pome_rt::TaskPage::own().read_text().as_str()))
        };
        Self::new((0..=u8::MAX).map_while(line))
    }

    fn of(&self, endpoint: u8) -> Names<'_> {
        Names(self.0.get(usize::from(endpoint)).map_or("", String::as_str))
    }

    pub fn role(&self, endpoint: u8) -> &str {
        self.of(endpoint).role().unwrap_or("?")
    }

    /// Such as `display.present`. An operation that has no name stays a number.
    pub fn operation(&self, endpoint: u8, operation: u16) -> String {
        match self.of(endpoint).operation(operation) {
            Some(name) => format!("{}.{name}", self.role(endpoint)),
            None => format!("{}.{operation}", self.role(endpoint)),
        }
    }

    /// The error that a reply's `label` stands for, if it is one that has a name.
    pub fn error(&self, endpoint: u8, label: u32) -> Option<&str> {
        // Pome's own errors are the same in every role, and are listed with the system role.
        let is_general = u64::from(label) & FAILED != 0;
        let role = if is_general {
            Role::System as u8
        } else {
            endpoint
        };
        self.of(role).error(label as u16)
    }
}

/// The role that a person has named, of those that take a driver. The error lists the choices.
#[cfg(feature = "guest")]
pub fn driven_role(name: &str) -> Result<pome_abi::Endpoint, String> {
    let roles = Vec::from_iter(pome_protocols::system::driven_roles());
    let found = roles.iter().find(|role| role.name.as_str() == name);
    found.map(|role| role.role).ok_or_else(|| {
        let names = Vec::from_iter(roles.iter().map(|role| role.name.as_str()));
        format!("'{name}' is no role; there are: {}", names.join(", "))
    })
}
