//! A new program that joins the checkout's workspace, its `system.toml` and its tests.

use std::path::Path;

use anyhow::{Context, Result};
use pome_abi::Role;
use pome_build::Workspace;

use super::changes::Changes;
use super::model::{APP, APP_ABOUT, copy_of_package, grants, read};
use super::name::{self, identifier};

pub fn app(workspace: &Workspace, name: &str) -> Result<Changes> {
    name::check_member(workspace, name)?;
    let (root, folder) = (workspace.root(), Path::new("apps").join(name));
    let mut changes = Changes::new(root, &folder)?;
    let model = root.join("templates").join(APP);
    for file in ["Cargo.toml", "src/main.rs"] {
        changes.create(
            folder.join(file),
            read(&model.join(file))?.replace(APP, name),
        )?;
    }
    changes.edit("Cargo.toml", |manifest| {
        let (before, after) = (manifest.split_once("\nmembers = ["))
            .context("it has no line that starts with `members = [`")?;
        Ok(format!(
            "{before}\nmembers = [\n    \"apps/{name}\",{after}"
        ))
    })?;
    changes.edit("system.toml", |system| {
        Ok(with_program(system, name, APP_ABOUT, ""))
    })?;
    let test = read(&root.join("templates/tests/skeleton_app.rs"))?;
    add_test(
        &mut changes,
        &format!("{name}_app"),
        test.replace(APP, name),
    )?;
    Ok(changes)
}

pub fn driver(workspace: &Workspace, name: &str, role: Role) -> Result<Changes> {
    name::check_member(workspace, name)?;
    let (root, folder) = (workspace.root(), Path::new("servers").join(name));
    let mut changes = Changes::new(root, &folder)?;
    let system = workspace.test_system()?;
    let model = system.default_driver(role);
    let about = format!("A {role} driver");
    let (manifest, files) = copy_of_package(workspace, model, name, &about)?;
    changes.create(folder.join("Cargo.toml"), manifest)?;
    for (file, contents) in files {
        changes.create(folder.join(file), contents)?;
    }
    changes.edit("system.toml", |system| {
        Ok(with_program(system, name, &about, &grants(system, model)?))
    })?;
    let test = read(&root.join("templates/tests/skeleton_driver.rs"))?
        .replace(
            "ROLE: &str = \"sound\"",
            &format!("ROLE: &str = \"{role}\""),
        )
        .replace(
            "DRIVER: &str = \"pcspk\"",
            &format!("DRIVER: &str = \"{name}\""),
        );
    add_test(&mut changes, &format!("{name}_driver"), test)?;
    Ok(changes)
}

fn with_program(system: &str, name: &str, about: &str, rest: &str) -> String {
    let system = system.trim_end();
    format!("{system}\n\n[program.{name}]\nabout = \"{about}\"\n{rest}")
}

fn add_test(changes: &mut Changes, name: &str, source: String) -> Result<()> {
    let module = identifier(name);
    changes.create(format!("tests/qemu/{module}.rs").into(), source)?;
    changes.edit("tests/qemu/main.rs", |modules| {
        Ok(format!("{}\nmod {module};\n", modules.trim_end()))
    })
}
