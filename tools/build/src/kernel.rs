//! Builds the kernel with some of its files replaced, so that a student needs no fork of Pome.
//!
//! The replacements lie in a folder, at the paths that they have in Pome's source.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_mkimage::KERNEL;

use crate::process::status;
use crate::rustc::Crates;
use crate::{Confinement, Kit, Sandbox, cache, mirror};

const ABI: &str = "libs/abi";
const MICROKERNEL: &str = "microkernel";
const LINKER_SCRIPT: &str = "microkernel/kernel.ld";
/// How many changed kernels keep their builds.
const BUILDS_KEPT: usize = 4;

/// The file that each of the kernel's paths is read from.
pub struct Sources(BTreeMap<PathBuf, PathBuf>);

impl Sources {
    /// Those of Pome's `source`, with the Rust and assembly files in `changes` laid over them.
    pub fn read(source: &Path, changes: &Path) -> Result<Self> {
        let shown = changes.display();
        ensure!(changes.is_dir(), "there is no folder {shown}");
        let folders = [ABI, MICROKERNEL].map(|package| Path::new(package).join("src"));
        let mut paths = vec![PathBuf::from(LINKER_SCRIPT)];
        paths.extend([ABI, MICROKERNEL].map(|package| Path::new(package).join("Cargo.toml")));
        for folder in &folders {
            let files = mirror::files_under(&source.join(folder))?;
            paths.extend(files.iter().map(|file| folder.join(file)));
        }
        let mut files = BTreeMap::from_iter(paths.iter().map(|to| (to.clone(), source.join(to))));

        let mut changed = mirror::files_under(changes)?;
        changed.retain(|file| {
            let is_hidden = (file.iter()).any(|part| part.as_encoded_bytes().starts_with(b"."));
            !is_hidden
                && file
                    .extension()
                    .is_some_and(|end| end == "rs" || end == "s")
        });
        ensure!(
            !changed.is_empty(),
            "{shown} has no file of the kernel, such as microkernel/src/syscall.rs"
        );
        for file in changed {
            let from = changes.join(&file);
            ensure!(
                folders.iter().any(|folder| file.starts_with(folder)),
                "{} is no part of the kernel, whose files go in {shown}/microkernel/src/ and \
                 {shown}/libs/abi/src/",
                from.display()
            );
            files.insert(file, path::absolute(from)?);
        }
        Ok(Self(files))
    }

    /// Returns the ELF file.
    pub fn compile(&self, crates: &Crates, sandbox: &mut Sandbox) -> Result<PathBuf> {
        let copy = sandbox.scratch().join("source");
        let mut flags = Vec::new();
        for (to, from) in &self.0 {
            let to = copy.join(to);
            pome_mkimage::save(&to, &read(from)?)?;
            // Errors, backtraces and gdb then name the file that the user can open.
            let (to, from) = (to.display(), from.display());
            flags.push(format!("--remap-path-prefix={to}={from}"));
        }
        let script = copy.join(LINKER_SCRIPT);
        flags.push(format!("-Clink-arg=-T{}", script.display()));
        let packages = [ABI, MICROKERNEL].map(|package| copy.join(package));
        crates.compile_replacing(KERNEL, &packages, &flags, sandbox)
    }

    /// The same for the user's own kernel, which is compiled only if it has changed.
    pub fn build(&self, kit: &Kit) -> Result<PathBuf> {
        let mut contents = Vec::new();
        for file in self.0.values() {
            contents.push((file, read(file)?));
        }
        let folder = (kit.target_folder().join("kernels")).join(cache::key(contents));
        cache::claim(&folder, "", BUILDS_KEPT)?;
        let (_lock, executable) = (cache::lock(&folder)?, folder.join(KERNEL));
        if !executable.is_file() {
            let crates = Crates::build(kit)?;
            status("Compiling", "your kernel");
            let mut sandbox = Sandbox::new(Confinement::Off, &folder, &folder.join("build"));
            let compiled = self.compile(&crates, &mut sandbox)?;
            eprint!("{}", sandbox.warnings);
            fs::rename(compiled, &executable)?;
        }
        Ok(executable)
    }
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}
