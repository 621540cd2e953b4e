//! Landlock, with which a Linux process gives up rights. It needs no privilege and no set-up.

use std::path::PathBuf;
use std::thread;

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    path_beneath_rules,
};

/// An older kernel enforces the part of this that it knows. Every one knows reading and writing.
const VERSION: ABI = ABI::V4;

/// Landlock binds a thread for good, and all that it starts. So `start` gets a thread of its own.
pub fn confined<T: Send>(
    readable: &[PathBuf],
    writable: &[PathBuf],
    start: impl FnOnce() -> T + Send,
) -> Result<T> {
    let confine_and_start = || {
        let outcome = Ruleset::default()
            .handle_access(AccessFs::from_all(VERSION))?
            .handle_access(AccessNet::from_all(VERSION))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(VERSION)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(VERSION)))?
            .restrict_self()?;
        ensure!(
            outcome.ruleset != RulesetStatus::NotEnforced,
            "to keep a compiler away from your files takes Landlock, and this Linux has it \
             turned off or is older than 5.13"
        );
        Ok(start())
    };
    thread::scope(|scope| scope.spawn(confine_and_start).join()).expect("it does not panic")
}
