//! Works out the priorities that the files leave open, from who calls whom.

use pome_abi::Priority;
use pome_abi::image::{RoleEntry, RoleKind};
use pome_abi::rules::waits_for;

use crate::error::Result;
use crate::program::{Program, SHELL, WATCHDOG_MILLISECONDS};

const OF_AN_APP: u8 = 4;

/// The indexes of the programs that `caller` waits for.
fn callees<'a>(caller: &'a Program, programs: &'a [Program]) -> impl Iterator<Item = usize> + 'a {
    let is_called = move |&index: &usize| {
        let role = programs[index].record.serves();
        role.is_some_and(|role| waits_for(&caller.record, role))
    };
    (0..programs.len()).filter(is_called)
}

/// Adds to `order` all that the last of `path` waits for, and then that program itself.
fn visit(path: &mut Vec<usize>, order: &mut Vec<usize>, programs: &[Program]) -> Result<()> {
    let caller = path[path.len() - 1];
    if order.contains(&caller) {
        return Ok(());
    }
    for callee in callees(&programs[caller], programs) {
        if let Some(start) = path.iter().position(|&earlier| earlier == callee) {
            let cycle = path[start..].iter().chain([&callee]);
            let names = Vec::from_iter(cycle.map(|&index| programs[index].name.as_str()));
            let role = programs[callee].record.serves().expect("it is called");
            return Err(programs[caller].locate_role(role).error(format!(
                "these calls form a cycle, which could deadlock: {}",
                names.join(" -> ")
            )));
        }
        path.push(callee);
        visit(path, order, programs)?;
        path.pop();
    }
    order.push(caller);
    Ok(())
}

/// The indexes of all programs, each after those that it waits for.
fn callees_first(programs: &[Program]) -> Result<Vec<usize>> {
    let mut order = Vec::new();
    for index in 0..programs.len() {
        visit(&mut vec![index], &mut order, programs)?;
    }
    Ok(order)
}

/// Puts each server without a priority just above its callers, and above apps that may be pushed.
pub fn derive(programs: &mut [Program]) -> Result<()> {
    let mut highest_caller = vec![OF_AN_APP; programs.len()];
    for index in callees_first(programs)?.into_iter().rev() {
        let program = &mut programs[index];
        if !program.has_priority {
            let derived = match program.serves {
                _ if program.is_init() => Priority::HIGHEST.nominal(),
                Some(_) => highest_caller[index] + 1,
                None => OF_AN_APP,
            };
            if derived >= Priority::HIGHEST.nominal() && !program.is_init() {
                return Err(program.location.error(format!(
                    "{} is called at priority {}, and there is none above that; \
                     shorten the chain of calls, or start it lower",
                    program.name,
                    derived - 1
                )));
            }
            program.record.priority = Priority(derived);
        }
        for callee in callees(&programs[index], programs) {
            highest_caller[callee] = highest_caller[callee].max(programs[index].record.priority.0);
        }
    }
    Ok(())
}

/// Lifts the shell above every program that could keep the CPU from it for long.
///
/// What goes up with it is what it calls, and the drivers above it that have hardware to attend
/// to and a watchdog to stop them. Calls still go up, since no program is lifted without all that
/// it calls.
pub fn promote(programs: &mut [Program], roles: &[RoleEntry]) -> Result<()> {
    let order = callees_first(programs)?;
    let mut is_lifted = vec![false; programs.len()];
    let shell = programs.iter().position(|program| program.name == SHELL);
    let mut needed = Vec::new();
    for index in shell
        .into_iter()
        .chain(programs.iter().position(Program::is_init))
    {
        visit(&mut vec![index], &mut needed, programs)?;
    }
    for index in order {
        let (program, record) = (&programs[index], &programs[index].record);
        let is_driver = record
            .serves()
            .is_some_and(|role| roles[role.index()].kind() == RoleKind::Driver);
        let is_watched = (1..=WATCHDOG_MILLISECONDS).contains(&record.watchdog_milliseconds);
        is_lifted[index] = needed.contains(&index)
            || is_driver
                && is_watched
                && !program.hardware.is_empty()
                && shell.is_some_and(|shell| record.priority >= programs[shell].record.priority)
                && callees(program, programs).all(|callee| is_lifted[callee]);
    }
    for (program, _) in programs
        .iter_mut()
        .zip(is_lifted)
        .filter(|&(_, is_lifted)| is_lifted)
    {
        program.record.priority = program.record.priority.promoted();
    }
    Ok(())
}
