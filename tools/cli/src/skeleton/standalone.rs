//! A new program in a folder that has all it needs, for `--app`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pome_abi::Role;
use pome_build::{Workspace, mirror};
use pome_mkimage::{Addition, System};

use super::changes::Changes;
use super::model::{self, APP, APP_ABOUT, read};
use super::{Language, name};

pub struct Project<'a> {
    /// Pome's.
    source: &'a Path,
    root: &'a Path,
    /// From the root.
    folder: &'a Path,
    name: &'a str,
    changes: Changes,
}

impl<'a> Project<'a> {
    pub fn new(source: &'a Path, root: &'a Path, folder: &'a str, name: &'a str) -> Result<Self> {
        name::check(name, &System::load(&source.join("system.toml"))?)?;
        let folder = Path::new(folder);
        Ok(Self {
            changes: Changes::new(root, folder)?,
            source,
            root,
            folder,
            name,
        })
    }

    pub fn app(mut self, language: Language) -> Result<()> {
        let (model, main, new_main) = match language {
            Language::Rust => (APP, "src/main.rs", "src/main.rs"),
            Language::C => ("skeleton-c", "main.c", "main.c"),
            Language::Cxx => ("skeleton-c", "main.c", "main.cpp"),
        };
        let (name, folder) = (self.name, self.source.join("templates").join(model));
        let renamed = |file| anyhow::Ok(read(&folder.join(file))?.replace(model, name));
        self.create(new_main, renamed(main)?)?;
        self.describe(APP_ABOUT, "", renamed("test.scenario")?)?;
        match language {
            Language::Rust => self.finish_rust(&renamed("Cargo.toml")?),
            Language::C | Language::Cxx => self.changes.apply(),
        }
    }

    pub fn driver(mut self, role: Role) -> Result<()> {
        let (name, workspace) = (self.name, Workspace::containing(self.source)?);
        let (system, about) = (workspace.system()?, format!("A {role} driver"));
        let model = system.default_driver(role);
        let (manifest, files) = model::copy_of_package(&workspace, model, name, &about)?;
        for (file, contents) in files {
            self.create(file, contents)?;
        }
        let grants = model::grants(&read(&workspace.system_file())?, model)?;
        let scenario = read(&self.source.join("templates/driver.scenario"))?;
        let scenario = scenario.replace("sound", role.name()).replace("sb16", name);
        self.describe(&about, &grants, scenario)?;
        self.finish_rust(&manifest)
    }

    fn create(&mut self, file: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Result<()> {
        self.changes.create(self.folder.join(file.into()), contents)
    }

    fn describe(&mut self, about: &str, grants: &str, scenario: String) -> Result<()> {
        let description = format!("format = 1\n\n[program]\nabout = \"{about}\"\n{grants}");
        self.create(Addition::DESCRIPTION, description)?;
        self.create("test.scenario", scenario)
    }

    fn finish_rust(mut self, manifest: &str) -> Result<()> {
        name::check_crate(self.name, self.source, |_| true)?;
        let workspace = read(&self.source.join("Cargo.toml"))?;
        self.create("Cargo.toml", without_inheritance(manifest, &workspace)?)?;
        // Its dependencies start at the versions that Pome is tested with.
        self.create("Cargo.lock", fs::read(self.source.join("Cargo.lock"))?)?;
        self.create(".gitignore", format!("/target\n/{}\n", mirror::FOLDER))?;
        self.changes.apply()?;
        // An editor wants the crates before the first build.
        mirror::refresh(self.source, &self.root.join(self.folder))
    }
}

/// A member's `manifest`, with what it took from that of the `workspace` written out.
fn without_inheritance(manifest: &str, workspace: &str) -> Result<String> {
    let (manifest, _lints) = manifest.split_once("[lints]").unwrap_or((manifest, ""));
    let (mirror, mut text) = (mirror::FOLDER, String::new());
    for line in manifest.lines() {
        match line.strip_suffix(".workspace = true") {
            // These are for the author to choose.
            Some("license") => continue,
            Some("version") => text += "version = \"0.1.0\"",
            Some(key) => {
                let start = format!("{key} = ");
                let value = workspace.lines().find(|line| line.starts_with(&start));
                let value = value.with_context(|| format!("Pome's Cargo.toml lacks {key}"))?;
                text += &value.replace("path = \"", &format!("path = \"{mirror}/"));
            }
            None => text += line,
        }
        text.push('\n');
    }
    Ok(format!(
        "{text}# Each build brings the copy of Pome's crates in {mirror} up to date.\n\
         [workspace]\nexclude = [\"{mirror}\"]\n"
    ))
}
