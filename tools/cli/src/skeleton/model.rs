//! Reading the programs that new ones start from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pome_build::Workspace;
use pome_build::mirror::files_under;

use super::identifier;

pub const APP: &str = "skeleton";
pub const APP_ABOUT: &str = "Moves a square";

/// Paths, and their contents.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

pub fn read(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
    Ok(text?.replace("\r\n", "\n"))
}

/// The lines of a program's table, but for `about`.
pub fn grants(system: &str, name: &str) -> Result<String> {
    let header = format!("[program.{name}]");
    let mut lines = system.lines().skip_while(|line| !line.starts_with(&header));
    lines
        .next()
        .with_context(|| format!("it has no {header}"))?;
    let is_wanted =
        |line: &&str| !(line.is_empty() || line.starts_with('#') || line.starts_with("about"));
    let table = lines.take_while(|line| !line.starts_with('['));
    Ok(table
        .filter(is_wanted)
        .flat_map(|line| [line, "\n"])
        .collect())
}

/// The manifest and source of a package called `name` that does what the binary `model` does: that
/// binary's source, and all of its package's but the other binaries.
pub fn copy_of_package(
    workspace: &Workspace,
    model: &str,
    name: &str,
    about: &str,
) -> Result<(String, Files)> {
    let (package, binary) = (workspace.binary(model))
        .with_context(|| format!("no package in the workspace has a binary named {model}"))?;
    let library = package.targets.iter().find(|target| target.is("lib"));
    let manifest = read(&package.manifest_path)?;
    let dependencies = manifest
        .split_once("[dependencies]\n")
        .map_or("", |(_, rest)| rest);
    // The model's tests stay behind, and a new program can log whether or not the model does.
    let dependencies = dependencies.lines().take_while(|line| !line.is_empty());
    let dependencies = BTreeSet::from_iter(dependencies.chain(["log.workspace = true"]));

    let (mut main, mut files) = (read(&binary.src_path)?, Vec::new());
    let mut library_table = String::new();
    if let Some(library) = library {
        let new_name = identifier(name) + "_device";
        main = main.replace(&format!("{}::", library.name), &format!("{new_name}::"));
        library_table = format!("[lib]\nname = \"{new_name}\"\n\n");
        files.push(("src/lib.rs".into(), fs::read(&library.src_path)?));
    }
    files.push(("src/main.rs".into(), main.into()));

    let folder = package.manifest_path.with_file_name("");
    for file in files_under(&folder.join("src"))? {
        let path = folder.join("src").join(file);
        if package.targets.iter().all(|target| target.src_path != path) {
            files.push((path.strip_prefix(&folder)?.to_owned(), fs::read(&path)?));
        }
    }
    let manifest = format!(
        "[package]\nname = \"{name}\"\ndescription = \"{about}\"\n\
         version.workspace = true\nedition.workspace = true\n\
         rust-version.workspace = true\nlicense.workspace = true\n\n\
         {library_table}\
         [[bin]]\nname = \"{name}\"\npath = \"src/main.rs\"\ntest = false\ndoc = false\n\n\
         [dependencies]\n{}\n\n[lints]\nworkspace = true\n",
        Vec::from_iter(dependencies).join("\n")
    );
    files.sort();
    Ok((manifest, files))
}
