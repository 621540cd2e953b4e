//! What a new program may be called. The name goes to cargo, rustc, the shell and the file system.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use pome_abi::image::Name;
use pome_build::Workspace;
use pome_mkimage::System;
use toml_edit::{Item, Table};

use super::model::read_toml;

/// Windows cannot have a file or folder of such a name, with any extension.
const WINDOWS_DEVICES: &str = "aux con nul prn com0 com1 com2 com3 com4 com5 com6 com7 com8 com9 \
                                   lpt0 lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9";

const RESERVED: [(&str, &str); 4] = [
    ("cargo", "build deps examples incremental"),
    ("Rust", "alloc core crate self std super test"),
    ("Windows", WINDOWS_DEVICES),
    (
        "Pome's shell",
        "clear date drivers echo free hang help kill log ls poweroff ps reboot reset rights run \
         swap trace uptime",
    ),
];

/// `name` as Rust spells it. Two names that give the same are the same to cargo.
pub fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

pub fn check(name: &str, system: &System) -> Result<()> {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|it| matches!(it, 'a'..='z' | '0'..='9'));
    ensure!(
        name.len() <= Name::CAPACITY
            && name.starts_with(|it: char| it.is_ascii_lowercase())
            && name.split(['-', '_']).all(is_word),
        "`{name}` cannot name a program: use up to {} small letters and digits, \
         starting with a letter, and a single - or _ between words",
        Name::CAPACITY
    );
    for (owner, words) in RESERVED {
        let is_free = words.split(' ').all(|word| word != name);
        ensure!(is_free, "`{name}` is taken: {owner} uses that name");
    }

    match system.programs().find(|(other, _)| are_same(name, other)) {
        Some((other, location)) => bail!("`{name}` is taken: {other} is declared at {location}"),
        None => Ok(()),
    }
}

pub fn check_member(workspace: &Workspace, name: &str) -> Result<()> {
    check(name, &workspace.test_system()?)?;
    for package in workspace.packages() {
        let binaries = package.targets.iter().filter(|it| it.is_bin());
        let mut names = binaries.map(|it| &it.name).chain([&*package.name]);
        let manifest = &package.manifest_path;
        let is_free = !names.any(|other| are_same(name, other));
        ensure!(is_free, "`{name}` is taken: see {manifest}");
    }
    // A program that was deleted stays in the file until the next build, but has no source.
    check_crate(name, workspace.root(), |entry| entry.contains_key("source"))
}

/// Looks at those entries of Pome's Cargo.lock that `counts` accepts.
pub fn check_crate(name: &str, source: &Path, counts: fn(&&Table) -> bool) -> Result<()> {
    let lock = read_toml(&source.join("Cargo.lock")).unwrap_or_default();
    let entries = lock.get("package").and_then(Item::as_array_of_tables);
    let entries = entries.into_iter().flatten().filter(counts);
    let mut crates = entries.filter_map(|entry| entry.get("name")?.as_str());
    ensure!(
        !crates.any(|other| are_same(name, other)),
        "`{name}` is taken: Pome depends on a crate of that name"
    );
    Ok(())
}

fn are_same(name: &str, other: &str) -> bool {
    identifier(name) == identifier(other)
}
