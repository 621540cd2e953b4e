//! Packs Pome's source for the command to carry. With `POME_COMPILED`, which `cargo xtask dist`
//! sets, that folder goes in too.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::{DirEntry, WalkDir};

/// The whole workspace, since cargo refuses one that lacks a member.
const SOURCE: &str = ".cargo Cargo.lock Cargo.toml LICENSE-APACHE LICENSE-MIT README.md \
                      apps docs examples labs libs microkernel servers system.toml templates tests \
                      tools";

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let root = variable("CARGO_MANIFEST_DIR").join("../..");
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    tar.mode(tar::HeaderMode::Deterministic);
    for name in SOURCE.split(' ') {
        append(&mut tar, &root.join(name), name)?;
    }
    println!("cargo::rerun-if-env-changed=POME_COMPILED");
    if let Some(folder) = env::var_os("POME_COMPILED") {
        append(&mut tar, Path::new(&folder), "compiled")?;
    }
    let archive = tar.into_inner()?.finish()?;

    let mut hasher = DefaultHasher::new();
    hasher.write(&archive);
    let (version, hash) = (env!("CARGO_PKG_VERSION"), hasher.finish());
    println!("cargo::rustc-env=POME_BUNDLE=pome-{version}-{hash:016x}");
    fs::write(variable("OUT_DIR").join("bundle.tar.gz"), archive)
}

fn append(tar: &mut tar::Builder<impl io::Write>, path: &Path, name: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    let is_wanted =
        |entry: &DirEntry| entry.file_name() != "target" && entry.file_name() != ".pome";
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let below = entry.path().iter().skip(path.iter().count());
            let name: PathBuf = Path::new(name).iter().chain(below).collect();
            tar.append_path_with_name(entry.path(), name)?;
        }
    }
    Ok(())
}
