//! A new program that joins the checkout's workspace, its `system.toml` and its tests.

use std::path::Path;

use anyhow::{Context, Result};
use pome_abi::Role;
use pome_build::Workspace;
use toml_edit::{DocumentMut, Item, Table, Value};

use super::changes::Changes;
use super::model::{APP, APP_ABOUT, copy_of_package, described, program_table, read};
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
        let mut manifest: DocumentMut = manifest.parse()?;
        let members = manifest["workspace"]["members"].as_array_mut();
        let members = members.context("its workspace has no `members`")?;
        let member = Value::from(format!("apps/{name}")).decorated("\n    ", "");
        members.insert_formatted(0, member);
        Ok(manifest.to_string())
    })?;
    changes.edit("system.toml", |system| {
        with_program(system, name, described(APP_ABOUT, &Table::new()))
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
        with_program(
            system,
            name,
            described(&about, &program_table(system, model)?),
        )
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

fn with_program(system: &str, name: &str, program: Table) -> Result<String> {
    let mut system: DocumentMut = system.parse()?;
    let programs = system.get_mut("program").and_then(Item::as_table_like_mut);
    let programs = programs.context("it has no programs")?;
    programs.insert(name, program.into());
    Ok(system.to_string())
}

fn add_test(changes: &mut Changes, name: &str, source: String) -> Result<()> {
    let module = identifier(name);
    changes.create(format!("tests/qemu/{module}.rs").into(), source)?;
    changes.edit("tests/qemu/main.rs", |modules| {
        Ok(format!("{}\nmod {module};\n", modules.trim_end()))
    })
}
