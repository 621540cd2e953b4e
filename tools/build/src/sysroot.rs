//! Getting `core` and `alloc` for the guest target: from the toolchain, from rustup, or compiled
//! once from source into the user's cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

use crate::process::{self, status};
use crate::{TARGET, cache, guest, rustup};

const LIBRARIES: [&str; 3] = ["core", "alloc", "compiler_builtins"];
/// How many versions of Rust keep the libraries that were compiled for them.
const VERSIONS_KEPT: usize = 3;
/// As rustup's libraries are built. Without the last two, a backtrace would lose its way in them.
const LIBRARY_FLAGS: [&str; 4] = [
    "-Zforce-unstable-if-unmarked",
    "-Cembed-bitcode=yes",
    "-Cforce-frame-pointers=yes",
    "-Cdebuginfo=line-tables-only",
];

/// Where the standard library's source lies, in a toolchain and in conda-forge's package.
const SOURCE: &str = "lib/rustlib/src/rust/library";

/// The sysroot that has the target, if it is set up.
pub fn find() -> Result<Option<PathBuf>> {
    let places = [toolchain()?, Version::of_rustc()?.cached_sysroot()?];
    Ok(places.into_iter().find(|place| has_target(place)))
}

/// Such as `1.95.0`.
pub fn rust_release() -> Result<String> {
    Ok(Version::of_rustc()?.release)
}

/// The target that rustc runs on.
pub fn host() -> Result<String> {
    Ok(rustc(&["--print", "host-tuple"])?.trim().to_owned())
}

/// Makes sure that the target can be compiled for. Returns the sysroot to pass to rustc, or
/// `None` if its own will do.
pub(crate) fn ensure() -> Result<Option<PathBuf>> {
    let toolchain = toolchain()?;
    if has_target(&toolchain) {
        return Ok(None);
    }
    let version = Version::of_rustc()?;
    let (cache, sysroot) = (cache::folder()?, version.cached_sysroot()?);
    if has_target(&sysroot) {
        return Ok(Some(sysroot));
    }

    // Whoever held the lock before may have done the work, by either route.
    let workshop = cache.join("workshop");
    let _lock = cache::lock(&workshop)?;
    if !has_target(&toolchain) && !has_target(&sysroot) {
        let refusal = rustup::add_target().err();
        if !has_target(&toolchain) {
            let reason = refusal.map_or("rustup does not manage this rustc".into(), |error| {
                error.to_string()
            });
            status("Building", format!("{TARGET} from source, once ({reason})"));
            build(&toolchain, &version, &workshop.join("draft"), &sysroot).with_context(|| {
                format!("cannot get the Rust target; run `rustup target add {TARGET}`")
            })?;
            cache::trim(&cache, "sysroot-", VERSIONS_KEPT);
        }
    }
    Ok((!has_target(&toolchain)).then_some(sysroot))
}

struct Version {
    release: String,
    commit: String,
}

impl Version {
    fn of_rustc() -> Result<Self> {
        let report = rustc(&["--version", "--verbose"])?;
        let field = |name| {
            let value = report.lines().find_map(|line| line.strip_prefix(name));
            value.context("cannot read rustc's version")
        };
        Ok(Self {
            release: field("release: ")?.to_owned(),
            commit: field("commit-hash: ")?.chars().take(9).collect(),
        })
    }

    fn cached_sysroot(&self) -> Result<PathBuf> {
        let Self { release, commit } = self;
        Ok(cache::folder()?.join(format!("sysroot-{release}-{commit}")))
    }
}

pub(crate) fn toolchain() -> Result<PathBuf> {
    Ok(rustc(&["--print", "sysroot"])?.trim().into())
}

fn rustc(arguments: &[&str]) -> Result<String> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    process::output(Command::new(rustc).args(arguments))
}

fn target_libraries(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/rustlib").join(TARGET).join("lib")
}

fn has_target(sysroot: &Path) -> bool {
    let entries = fs::read_dir(target_libraries(sysroot))
        .into_iter()
        .flatten();
    let files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    let has_file = |library: &str, extension: &str| {
        let mut names = files.iter().filter_map(|file| file.file_name()?.to_str());
        names.any(|name| name.starts_with(&format!("lib{library}-")) && name.ends_with(extension))
    };
    let is_empty = |file: &PathBuf| fs::metadata(file).is_ok_and(|file| file.len() == 0);
    LIBRARIES.iter().all(|library| has_file(library, ".rlib")) && !files.iter().any(is_empty)
}

/// Works in `scratch` and renames the result, so that a sysroot is whole or absent.
fn build(toolchain: &Path, version: &Version, scratch: &Path, sysroot: &Path) -> Result<()> {
    // A build that was interrupted has left it.
    _ = fs::remove_dir_all(scratch);
    fs::create_dir_all(scratch)?;
    let source = match toolchain.join(SOURCE) {
        installed if installed.is_dir() => installed,
        _ => download_source(version, &scratch.join("source"))?,
    };

    let manifest =
        "[package]\nname = 'empty'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n";
    fs::write(scratch.join("Cargo.toml"), manifest)?;
    fs::write(scratch.join("lib.rs"), "#![no_std]\n")?;
    // Only the standard library is compiled with unstable features, as it always is.
    let mut cargo = process::cargo();
    guest::aim(cargo.args(["build", "--release"]), &LIBRARY_FLAGS);
    let messages = process::output(
        cargo
            .arg("-Zbuild-std=core,alloc")
            .arg("-Zbuild-std-features=compiler-builtins-mem")
            .args([
                "--message-format=json-render-diagnostics",
                "--manifest-path",
            ])
            .arg(scratch.join("Cargo.toml"))
            .env("CARGO_TARGET_DIR", scratch.join("target"))
            .env("CARGO_BUILD_BUILD_DIR", scratch.join("target"))
            .env("RUSTC_BOOTSTRAP", "1")
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", source),
    )?;

    let draft = scratch.join("sysroot");
    let libraries = target_libraries(&draft);
    fs::create_dir_all(&libraries)?;
    for message in Message::parse_stream(messages.as_bytes()) {
        if let Message::CompilerArtifact(artifact) = message?
            && LIBRARIES.contains(&artifact.target.name.as_str())
        {
            for file in artifact.filenames {
                fs::rename(&file, libraries.join(file.file_name().unwrap_or_default()))?;
            }
        }
    }
    ensure!(has_target(&draft), "cargo did not make the libraries");
    // A damaged one may be in the way.
    _ = fs::remove_dir_all(sysroot);
    fs::rename(draft, sysroot)?;
    Ok(fs::remove_dir_all(scratch)?)
}

fn download_source(version: &Version, prefix: &Path) -> Result<PathBuf> {
    let conda = ["micromamba", "mamba", "conda"]
        .into_iter()
        .find_map(process::find);
    let conda =
        conda.context("building it needs the rust-src component, or micromamba to fetch that")?;
    let package = format!("rust-src={}", version.release);
    status(
        "Downloading",
        format!("{package} from conda-forge with {}", conda.display()),
    );
    process::run(
        Command::new(conda)
            .args(["create", "--yes", "--quiet", "--no-deps"])
            .args([
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(prefix)
            .arg(package),
    )?;
    Ok(prefix.join(SOURCE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sysroot_with_a_library_lost_or_emptied_lacks_the_target() -> Result<()> {
        let sysroot = tempfile::tempdir()?;
        let file = |name| target_libraries(sysroot.path()).join(format!("lib{name}-12ab.rlib"));
        for library in LIBRARIES {
            assert!(!has_target(sysroot.path()));
            pome_mkimage::save(&file(library), b"code")?;
        }
        assert!(has_target(sysroot.path()));
        fs::write(file("alloc"), "")?;
        assert!(!has_target(sysroot.path()));
        Ok(())
    }
}
