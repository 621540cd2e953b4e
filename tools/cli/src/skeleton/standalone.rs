//! A new program in a folder that has all it needs, for `--app`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_abi::Role;
use pome_build::{Workspace, mirror};
use pome_mkimage::{Addition, System};

use super::changes::Changes;
use super::model::{self, APP, APP_ABOUT, read};
use super::{Language, name};

/// The folder of the template, and the name that its files use.
const SERVICE: &str = "skeleton-service";

pub fn client_of(service: &str) -> String {
    format!("{service}-client")
}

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
            Language::Rust => self.finish_rust(&renamed("Cargo.toml")?, ""),
            Language::C | Language::Cxx => self.changes.apply(),
        }
    }

    /// A server, with its client in a folder inside its own.
    pub fn service(mut self, language: Language) -> Result<()> {
        let (name, client) = (self.name, client_of(self.name));
        let system = System::load(&self.source.join("system.toml"))?;
        let is_free = system.roles().all(|role| role != name);
        ensure!(is_free, "`{name}` is taken: Pome has a role of that name");
        name::check(&client, &system).context("its client needs a name too")?;

        let templates = self.source.join("templates");
        let (rust, c) = (
            templates.join(SERVICE),
            templates.join(format!("{SERVICE}-c")),
        );
        let is_code = |file: &PathBuf| {
            file.ends_with("Cargo.toml") || file.extension() == Some("rs".as_ref())
        };
        let mut files = Vec::new();
        for file in mirror::files_under(&rust)? {
            if language == Language::Rust || !is_code(&file) {
                files.push((read(&rust.join(&file))?, file));
            }
        }
        if language != Language::Rust {
            ensure!(
                language == Language::C,
                "a service starts in rust or c; C++ can use the same functions"
            );
            for file in mirror::files_under(&c)? {
                files.push((read(&c.join(&file))?, file));
            }
        }

        let (workspace, mut manifest) = (read(&self.source.join("Cargo.toml"))?, None);
        for (text, file) in files {
            let (text, path) = (
                text.replace(SERVICE, name),
                file.to_string_lossy().replace(SERVICE, name),
            );
            if path == "Cargo.toml" {
                manifest = Some(text);
            } else if file.ends_with("Cargo.toml") {
                self.create(
                    path,
                    without_inheritance(&text, &workspace, "../")?
                        .trim_end()
                        .to_owned()
                        + "\n",
                )?;
            } else {
                self.create(path, text)?;
            }
        }
        match manifest {
            Some(manifest) => self.finish_rust(&manifest, &format!("members = [\"{client}\"]\n")),
            None => self.changes.apply(),
        }
    }

    pub fn driver(mut self, role: Role, language: Language) -> Result<()> {
        let (name, templates) = (self.name, self.source.join("templates"));
        let scenario = read(&templates.join(format!("driver-scenarios/{role}.scenario")))?;
        let scenario = scenario.replace("DRIVER", name);
        if language != Language::Rust {
            let model = templates.join(format!("{role}-driver-c"));
            ensure!(
                language == Language::C,
                "a driver starts in rust or c; C++ can use the same functions"
            );
            ensure!(
                model.is_dir(),
                "a {role} driver is written in Rust; C has the sound and display roles"
            );
            for file in mirror::files_under(&model)? {
                self.create(&file, read(&model.join(&file))?)?;
            }
            self.create("test.scenario", scenario)?;
            return self.changes.apply();
        }
        let workspace = Workspace::containing(self.source)?;
        let (system, about) = (workspace.system()?, format!("A {role} driver"));
        let model = system.default_driver(role);
        let (manifest, files) = model::copy_of_package(&workspace, model, name, &about)?;
        for (file, contents) in files {
            self.create(file, contents)?;
        }
        let grants = model::grants(&read(&workspace.system_file())?, model)?;
        self.describe(&about, &grants, scenario)?;
        self.finish_rust(&manifest, "")
    }

    fn create(&mut self, file: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Result<()> {
        self.changes.create(self.folder.join(file.into()), contents)
    }

    fn describe(&mut self, about: &str, grants: &str, scenario: String) -> Result<()> {
        let description = format!("format = 1\n\n[program]\nabout = \"{about}\"\n{grants}");
        self.create(Addition::DESCRIPTION, description)?;
        self.create("test.scenario", scenario)
    }

    /// `members` is a line for the `[workspace]` table, or nothing.
    fn finish_rust(mut self, manifest: &str, members: &str) -> Result<()> {
        name::check_crate(self.name, self.source, |_| true)?;
        let workspace = read(&self.source.join("Cargo.toml"))?;
        let (manifest, mirror) = (
            without_inheritance(manifest, &workspace, "")?,
            mirror::FOLDER,
        );
        self.create(
            "Cargo.toml",
            format!(
                "{manifest}# Each build brings the copy of Pome's crates in {mirror} up to date.\n\
             [workspace]\n{members}exclude = [\"{mirror}\"]\n"
            ),
        )?;
        // Its dependencies start at the versions that Pome is tested with.
        self.create("Cargo.lock", fs::read(self.source.join("Cargo.lock"))?)?;
        self.create(".gitignore", format!("/target\n/{}\n", mirror::FOLDER))?;
        self.changes.apply()?;
        // An editor wants the crates before the first build.
        mirror::refresh(self.source, &self.root.join(self.folder)).map(drop)
    }
}

/// A member's `manifest`, with what it took from that of the `workspace` written out. `up` leads
/// from its folder to the one that has the copy of Pome's crates.
fn without_inheritance(manifest: &str, workspace: &str, up: &str) -> Result<String> {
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
                text += &value.replace("path = \"", &format!("path = \"{up}{mirror}/"));
            }
            None => text += line,
        }
        text.push('\n');
    }
    Ok(text)
}
