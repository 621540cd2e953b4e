//! The rules that every program keeps. mkimage checks them as it builds an image, and `init`
//! checks them again for a pushed program, since the machine may have booted with other programs.

use core::fmt;

use crate::hardware::Hardware;
use crate::image::{Name, Program, RoleEntry};
use crate::{Endpoint, Priority, Role};

/// The roles that an app's output can go to.
pub const TERMINALS: [Role; 2] = [Role::Serial, Role::Display];

/// A rule that `program` breaks.
pub struct Violation<'a> {
    pub program: &'a Program,
    pub rule: Rule<'a>,
}

pub enum Rule<'a> {
    Name,
    PriorityOfInit,
    HardwareWithoutRole(Hardware),
    /// With what the kernel uses it for.
    KernelHardware(Hardware, &'static str),
    /// With the program of another role that has it.
    SharedHardware(Hardware, &'a Program),
    /// With the role, and the server that does not outrank the program.
    CallDownward(Endpoint, Name, &'a Program),
    /// A pushed program would replace one that carries out the push.
    ReplacesPusher,
    /// A pushed program serves another role than its older version. These are the two.
    OtherRole(&'a str, &'a str),
    /// A pushed program was built for a role that the machine lacks, or has in another form.
    UnknownRole(Name),
    /// A pushed program has another version of a built-in role's protocol.
    OtherProtocol(Role),
}

/// Whether `name` can be that of a program or a role.
pub fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    name.len() <= Name::CAPACITY
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(is_allowed)
}

/// The rules that need no other program.
pub fn check_alone(program: &Program) -> Result<(), Violation<'_>> {
    let broken = |rule| Err(Violation { program, rule });
    if !is_name(program.name.as_str()) {
        return broken(Rule::Name);
    }
    if program.priority == Priority::HIGHEST && program.serves() != Some(Endpoint::SUPERVISOR) {
        return broken(Rule::PriorityOfInit);
    }
    for wanted in Hardware::of(program) {
        if let Some((taken, purpose)) = wanted.kernel_owned() {
            return broken(Rule::KernelHardware(taken, purpose));
        }
        if program.serves().is_none() {
            return broken(Rule::HardwareWithoutRole(wanted));
        }
    }
    Ok(())
}

/// The rules between two programs of one system.
pub fn check_pair<'a>(
    program: &'a Program,
    other: &'a Program,
    roles: &[RoleEntry],
) -> Result<(), Violation<'a>> {
    // The drivers of one role never run together.
    if program.serves() != other.serves() {
        for wanted in Hardware::of(program) {
            if let Some(shared) = Hardware::of(other).find_map(|owned| wanted.overlap(&owned)) {
                let rule = Rule::SharedHardware(shared, other);
                return Err(Violation { program, rule });
            }
        }
    }
    for (caller, server) in [(program, other), (other, program)] {
        // Calls that only go up cannot form a cycle, whichever drivers are running.
        if let Some(role) = server.serves()
            && waits_for(caller, role)
            && server.priority <= caller.priority
        {
            return Err(Violation {
                program: caller,
                rule: Rule::CallDownward(role, roles[role.index()].name, server),
            });
        }
    }
    Ok(())
}

/// All the rules for a program that was built for `roles`, and is pushed into a machine that has
/// `booted_roles`. `others` are the programs that run there or could, older versions of this one
/// among them.
pub fn check_pushed<'a>(
    program: &'a Program,
    roles: &[RoleEntry],
    others: impl Iterator<Item = &'a Program>,
    booted_roles: &'a [RoleEntry],
) -> Result<(), Violation<'a>> {
    let broken = |rule| Err(Violation { program, rule });
    if matches!(
        program.serves().and_then(Role::at),
        Some(Role::System | Role::Push)
    ) {
        return broken(Rule::ReplacesPusher);
    }
    check_alone(program)?;
    let shape = |role: &RoleEntry| (role.name, role.state_size, role.buffer_size, role.kind);
    for (role, _) in program.protocols() {
        let wanted = &roles[role.index()];
        if booted_roles.get(role.index()).map(shape) != Some(shape(wanted)) {
            return broken(Rule::UnknownRole(wanted.name));
        }
    }
    let role_of = |program: &Program| {
        let role = program.serves().map(|role| &booted_roles[role.index()]);
        role.map_or("no role", |role| role.name.as_str())
    };
    for other in others {
        if program.name.as_str() == other.name.as_str() && program.serves() != other.serves() {
            return broken(Rule::OtherRole(role_of(other), role_of(program)));
        }
        check_pair(program, other, booted_roles)?;
        // The clients of a service are checked as they connect. Those of a built-in role do not.
        if let Some(role) =
            disagreement(program, other, |role| Role::at(role).is_some()).and_then(Role::at)
        {
            return broken(Rule::OtherProtocol(role));
        }
    }
    Ok(())
}

/// A role whose protocol the two programs have in different versions. Only the roles for which
/// `counts` is true are compared.
pub fn disagreement(
    one: &Program,
    other: &Program,
    counts: impl Fn(Endpoint) -> bool,
) -> Option<Endpoint> {
    let mut roles = one.protocols().filter(|&(role, _)| counts(role));
    let found = roles.find(|&(role, ours)| {
        let mut protocols = other.protocols();
        protocols.any(|(same, theirs)| same == role && !ours.agrees_with(theirs))
    });
    found.map(|(role, _)| role)
}

/// Whether `caller` blocks on `role`. Logging only signals, so it does not count.
pub fn waits_for(caller: &Program, role: Endpoint) -> bool {
    let prints = caller.serves().is_none() && TERMINALS.map(Role::endpoint).contains(&role);
    prints || caller.call_to(role).is_some()
}

impl fmt::Display for Violation<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Program { name, priority, .. } = self.program;
        match &self.rule {
            Rule::Name => write!(formatter, "{name:?} cannot name a program"),
            Rule::PriorityOfInit => {
                write!(formatter, "{name} wants the priority that only init has")
            }
            Rule::HardwareWithoutRole(wanted) => {
                write!(
                    formatter,
                    "{name} serves no role, so it cannot have {wanted}"
                )
            }
            Rule::KernelHardware(taken, purpose) => {
                write!(formatter, "the kernel owns {taken} ({purpose})")
            }
            Rule::SharedHardware(shared, other) => write!(
                formatter,
                "only drivers of the same role may share hardware, and {name} wants {shared}, which {} has",
                other.name
            ),
            Rule::ReplacesPusher => write!(
                formatter,
                "{name} carries out the push, so only a new boot can replace it"
            ),
            Rule::OtherRole(old, new) => write!(
                formatter,
                "{name} serves {old} in this machine, and only a new boot can change that to {new}"
            ),
            Rule::UnknownRole(role) => write!(
                formatter,
                "this machine has no {role} role as {name} knows it; only a new boot can add or change a role"
            ),
            Rule::OtherProtocol(role) => write!(
                formatter,
                "{name} has another version of the {role} protocol than this machine; only a new boot can change that"
            ),
            Rule::CallDownward(endpoint, role, server) => write!(
                formatter,
                "{name} (priority {}) {} {role}, which {} serves at priority {}; \
                 a call must go to a higher priority",
                priority.nominal(),
                self.program
                    .call_to(*endpoint)
                    .map_or("prints to", |_| "calls"),
                server.name,
                server.priority.nominal()
            ),
        }
    }
}
