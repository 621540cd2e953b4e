//! Reading the programs that new ones start from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pome_build::Workspace;
use pome_build::mirror::files_under;
use toml_edit::{DocumentMut, Item, Table, value};

use super::identifier;

pub const APP: &str = "skeleton";
pub const APP_ABOUT: &str = "Moves a square";

/// Paths, and their contents.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

pub fn read(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
    Ok(text?.replace("\r\n", "\n"))
}

pub fn read_toml(path: &Path) -> Result<DocumentMut> {
    (read(path)?.parse()).with_context(|| format!("cannot read {}", path.display()))
}

/// The `[program.NAME]` of a system file.
pub fn program_table(system: &str, name: &str) -> Result<Table> {
    let system: DocumentMut = system.parse()?;
    let program = system
        .get("program")
        .and_then(|programs| programs.get(name));
    (program.and_then(|program| program.clone().into_table().ok()))
        .with_context(|| format!("it has no [program.{name}]"))
}

/// A program's table, with the grants of `model`.
pub fn described(about: &str, model: &Table) -> Table {
    let grants = model.iter().filter(|(key, _)| *key != "about");
    let grants =
        grants.filter_map(|(key, item)| Some((key, item.clone().into_value().ok()?.into())));
    Table::from_iter([("about", value(about))].into_iter().chain(grants))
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
    let library = package.targets.iter().find(|target| target.is_lib());
    let mut manifest = read_toml(
        &workspace
            .root()
            .join("templates")
            .join(APP)
            .join("Cargo.toml"),
    )?;
    manifest["package"]["name"] = value(name);
    manifest["package"]["description"] = value(about);
    manifest["bin"][0]["name"] = value(name);
    // The model's tests stay behind, and a new program can log whether or not the model does.
    let original = read_toml(package.manifest_path.as_ref())?;
    let wanted = original.get("dependencies").and_then(Item::as_table);
    let dependencies = manifest["dependencies"].as_table_mut();
    let dependencies = dependencies.context("the template has no dependencies")?;
    dependencies.retain(|name, _| name == "log");
    dependencies.extend(wanted.cloned().unwrap_or_default());
    dependencies.sort_values();

    let (mut main, mut files) = (read(binary.src_path.as_ref())?, Vec::new());
    if let Some(library) = library {
        let new_name = identifier(name) + "_device";
        main = main.replace(&format!("{}::", library.name), &format!("{new_name}::"));
        manifest["lib"] = Table::from_iter([("name", new_name)]).into();
        files.push(("src/lib.rs".into(), fs::read(&library.src_path)?));
    }
    files.push(("src/main.rs".into(), main.into()));

    let folder = PathBuf::from(package.manifest_path.with_file_name(""));
    for file in files_under(&folder.join("src"))? {
        let path = folder.join("src").join(file);
        if package.targets.iter().all(|target| target.src_path != path) {
            files.push((path.strip_prefix(&folder)?.to_owned(), fs::read(&path)?));
        }
    }
    files.sort();
    Ok((manifest.to_string(), files))
}
