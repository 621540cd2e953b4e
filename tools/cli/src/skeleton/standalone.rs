//! A new program in a folder that has all it needs, for `--app`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_abi::Role;
use pome_build::{Workspace, mirror};
use pome_mkimage::{Addition, System};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::changes::Changes;
use super::model::{self, APP, APP_ABOUT, read, read_toml};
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
        self.describe(APP_ABOUT, &Table::new(), renamed("test.scenario")?)?;
        match language {
            Language::Rust => self.finish_rust(&renamed("Cargo.toml")?, None),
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

        let (workspace, mut manifest) = (read_toml(&self.source.join("Cargo.toml"))?, None);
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
                    without_inheritance(&text, &workspace, "../")?.to_string(),
                )?;
            } else {
                self.create(path, text)?;
            }
        }
        match manifest {
            Some(manifest) => self.finish_rust(&manifest, Some(&client)),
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
        let grants = model::program_table(&read(&workspace.system_file())?, model)?;
        self.describe(&about, &grants, scenario)?;
        self.finish_rust(&manifest, None)
    }

    fn create(&mut self, file: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Result<()> {
        self.changes.create(self.folder.join(file.into()), contents)
    }

    fn describe(&mut self, about: &str, grants: &Table, scenario: String) -> Result<()> {
        let mut description = DocumentMut::new();
        description["format"] = value(1);
        description["program"] = model::described(about, grants).into();
        self.create(Addition::DESCRIPTION, description.to_string())?;
        self.create("test.scenario", scenario)
    }

    /// `member` is the folder of another package.
    fn finish_rust(mut self, manifest: &str, member: Option<&str>) -> Result<()> {
        name::check_crate(self.name, self.source, |_| true)?;
        let workspace = read_toml(&self.source.join("Cargo.toml"))?;
        let (mut manifest, mirror) = (
            without_inheritance(manifest, &workspace, "")?,
            mirror::FOLDER,
        );
        let lists = [("members", member), ("exclude", Some(mirror))].into_iter();
        let lists = lists.filter_map(|(key, folder)| Some((key, Array::from_iter([folder?]))));
        let mut own_workspace = Table::from_iter(lists);
        own_workspace.decor_mut().set_prefix(format!(
            "\n# Each build brings the copy of Pome's crates in {mirror} up to date.\n"
        ));
        manifest["workspace"] = own_workspace.into();
        self.create("Cargo.toml", manifest.to_string())?;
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
fn without_inheritance(manifest: &str, workspace: &DocumentMut, up: &str) -> Result<DocumentMut> {
    let mut manifest: DocumentMut = manifest.parse()?;
    manifest.remove("lints");
    for section in ["package", "dependencies"] {
        let Some(table) = manifest.get_mut(section).and_then(Item::as_table_mut) else {
            continue;
        };
        // That is for the author to choose.
        table.remove("license");
        for (mut key, item) in table.iter_mut() {
            if item.get("workspace").is_none() {
                continue;
            }
            let name = key.get();
            let inherited = workspace["workspace"][section].get(name);
            *item = match (section, name) {
                ("package", "version") => value("0.1.0"),
                _ => (inherited.cloned())
                    .with_context(|| format!("Pome's Cargo.toml lacks {name}"))?,
            };
            if let Some(path) = item.get("path").and_then(Item::as_str) {
                item["path"] = value(format!("{up}{}/{path}", mirror::FOLDER));
            }
            key.fmt();
        }
    }
    Ok(manifest)
}
