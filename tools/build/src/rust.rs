//! Compiles the Rust program in a folder.
//!
//! Most of such a program is Pome's crates and what those depend on. So all folders keep their
//! intermediate files in one place, and only the first to need a crate compiles it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::Package;

use crate::freshness::Sources;
use crate::{Kit, Workspace, addresses, cache, guest, mirror, process};

/// Returns the ELF file of the program `name`, which is in `folder`.
pub fn build(name: &str, folder: &Path, address: u32, kit: &Kit) -> Result<PathBuf> {
    let has_mirror = mirror::refresh(kit.source(), folder)?;
    let mut workspace = Workspace::containing(folder)?;
    if has_mirror {
        // To cargo, every folder's copy of Pome's crates is the same.
        let target_folder = workspace.target_folder().to_owned();
        workspace = workspace.writing_to(&target_folder, &kit.target_folder().join("rust"));
    }
    let own_packages = packages_in(&workspace, folder)?;
    let (package, binary) = binary_in(&own_packages, name)?;
    let mut cargo = guest::cargo("build", kit.source(), &workspace)?;
    cargo.args([format!("--package={package}"), format!("--bin={binary}")]);
    cargo.envs([addresses::variable(binary, address)]);

    let records = workspace.build_folder().join("sources");
    let _lock = cache::lock(&records)?;
    let watched = match has_mirror {
        true => workspace.packages().iter().collect(),
        false => own_packages,
    };
    let mut all_sources = Vec::new();
    for package in watched {
        let sources = Sources::of(package.manifest_path.with_file_name("").as_ref());
        let record = records.join(package.name.as_str());
        if sources.would_fool_cargo(&record) {
            let mut clean = guest::cargo("clean", kit.source(), &workspace)?;
            process::run(clean.args(["--quiet", "--package", &package.name]))?;
        }
        // Now too, in case this process is ended during the build.
        sources.record(&record)?;
        all_sources.push((sources, record));
    }
    let products = [workspace.executables().join(binary)];
    let outcome = guest::build(cargo.current_dir(folder), &workspace, &products);
    for (sources, record) in all_sources {
        sources.record(&record)?;
    }
    let [executable] = products;
    outcome.map(|()| executable)
}

fn packages_in<'a>(workspace: &'a Workspace, folder: &Path) -> Result<Vec<&'a Package>> {
    let (folder, mut packages) = (folder.canonicalize()?, Vec::new());
    for package in workspace.packages() {
        if package.manifest_path.canonicalize()?.starts_with(&folder) {
            packages.push(package);
        }
    }
    Ok(packages)
}

/// The package and name of the binary that is called `name`, or else of the only one.
fn binary_in<'a>(packages: &[&'a Package], name: &str) -> Result<(&'a str, &'a str)> {
    let mut binaries = Vec::new();
    for package in packages {
        let targets = package.targets.iter().filter(|target| target.is_bin());
        binaries.extend(targets.map(|target| (package.name.as_str(), target.name.as_str())));
    }
    let named = binaries.iter().find(|(_, binary)| *binary == name);
    match (named, &binaries[..]) {
        (Some(&binary), _) | (None, &[binary]) => Ok(binary),
        (None, []) => bail!("its Cargo.toml has no binary"),
        (None, _) => bail!("it has several binaries, and none is named {name}"),
    }
}
