//! A program in a folder of its own, as `--app` names one.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_mkimage::{Addition, KERNEL};

use crate::{Kit, addresses, c, cache, rust};

/// How many C programs keep their object files.
const C_BUILDS_KEPT: usize = 64;

#[derive(Clone)]
pub struct Folder {
    /// The program's, which is the folder's.
    pub name: String,
    pub path: PathBuf,
    pub is_rust: bool,
}

impl Folder {
    pub fn open(given: &Path) -> Result<Self> {
        let shown = given.display();
        let real = (given.canonicalize()).with_context(|| format!("cannot open {shown}"))?;
        ensure!(
            real.is_dir(),
            "{shown} is a file; name the program's folder"
        );
        // A link keeps its own name. `..` has none.
        let path = Some(path::absolute(given)?).filter(|path| path.file_name().is_some());
        let path = path.unwrap_or(real);
        let name = path.file_name().unwrap_or_default().display().to_string();
        ensure!(
            name != KERNEL,
            "the name {name} is taken; rename the folder"
        );
        let is_rust = path.join("Cargo.toml").is_file();
        ensure!(
            is_rust || c::has_sources(&path),
            "{shown} holds no program: it has no Cargo.toml, and no .c or .cpp file"
        );
        Ok(Self {
            name,
            path,
            is_rust,
        })
    }

    /// `folders`, and all that they bring with them. One of `folders` takes the place of a
    /// companion of its name.
    pub fn with_companions(mut folders: Vec<Self>) -> Result<Vec<Self>> {
        let mut next = 0;
        while let Some(folder) = folders.get(next) {
            for (path, location) in Addition::companions(&folder.path)? {
                let companion =
                    Self::open(&path).map_err(|error| location.error(format!("{error:#}")))?;
                if folders.iter().all(|other| other.name != companion.name) {
                    folders.push(companion);
                }
            }
            next += 1;
        }
        Ok(folders)
    }

    /// Whether this is where Pome's own program of that name lies, as `servers/pcspk` is.
    pub fn is_own_source(&self, kit: &Kit) -> bool {
        let Kit::Source(workspace) = kit else {
            return false;
        };
        let manifest = self.path.join("Cargo.toml").canonicalize();
        let own = workspace.binary(&self.name);
        let own = own.map(|(package, _)| package.manifest_path.canonicalize());
        matches!((own, manifest), (Some(Ok(own)), Ok(manifest)) if own == manifest)
    }

    pub fn addition(&self) -> Addition<'_> {
        Addition {
            name: &self.name,
            folder: &self.path,
            has_deep_stack: !self.is_rust,
        }
    }

    /// Returns the ELF file of each of `wanted`, at an address that none of `all` the others has.
    pub fn compile(wanted: &[Self], all: &[Self], kit: &Kit) -> Result<Vec<PathBuf>> {
        let addresses = addresses::FOLDERS.assign(all.iter().map(|folder| folder.name.as_str()));
        let has_c = wanted.iter().any(|folder| !folder.is_rust);
        let library = has_c.then(|| kit.c_library()).transpose()?;
        let compile = |folder: &Self| {
            folder.compile_at(addresses[folder.name.as_str()], library.as_ref(), kit)
        };
        wanted.iter().map(compile).collect()
    }

    /// Returns its ELF file. A program in C needs the `library`.
    pub fn compile_at(
        &self,
        address: u32,
        library: Option<&c::Library>,
        kit: &Kit,
    ) -> Result<PathBuf> {
        let executable = match library {
            Some(library) if !self.is_rust => self.compile_c(library, address, kit),
            _ => rust::build(&self.name, &self.path, address, kit),
        };
        executable.with_context(|| format!("cannot build {}", self.path.display()))
    }

    fn compile_c(&self, library: &c::Library, address: u32, kit: &Kit) -> Result<PathBuf> {
        let (name, folder) = (self.name.clone(), self.path.clone());
        let scratch =
            (kit.target_folder().join("c")).join(format!("{name}-{}", cache::key(&folder)));
        cache::claim(&scratch, "", C_BUILDS_KEPT)?;
        let program = c::Program {
            name,
            folder,
            address,
        };
        c::build(&program, library, &scratch)
    }
}
