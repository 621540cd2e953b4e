//! Gives a Rust program outside the checkout Pome's crates, as a copy in its `.pome/`.
//!
//! Its Cargo.toml then holds no path of this computer's, and it is always built with the crates of
//! the system that it will run on.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item};
use walkdir::WalkDir;

pub const FOLDER: &str = ".pome";
/// The crates, and the one part of them that lies elsewhere.
const FOLDERS: [&str; 2] = ["libs", "servers/kbd/src/ps2"];

/// Brings the copy up to date, and tells whether the program uses one.
pub fn refresh(source: &Path, program: &Path) -> Result<bool> {
    // Cargo explains a manifest that cannot be read.
    let manifest = fs::read_to_string(program.join("Cargo.toml")).ok();
    let manifest = manifest.and_then(|text| text.parse::<DocumentMut>().ok());
    let Some(mirror) = manifest.and_then(|manifest| named_in(manifest.as_item())) else {
        return Ok(false);
    };
    let mirror = program.join(mirror);
    // The crates inherit their versions and dependencies from the root's manifest.
    let update = || {
        copy_if_different(&source.join("Cargo.toml"), &mirror.join("Cargo.toml"))?;
        (FOLDERS.iter()).try_for_each(|part| copy_tree(&source.join(part), &mirror.join(part)))
    };
    update().with_context(|| format!("cannot copy Pome's crates to {}", mirror.display()))?;
    Ok(true)
}

/// The copy that a `path` in this part of a manifest leads into. A service's client lies in the
/// service's folder, and uses the copy there.
fn named_in(item: &Item) -> Option<PathBuf> {
    let path = item.get("path").and_then(Item::as_str).unwrap_or_default();
    match path.split_once(&format!("{FOLDER}/libs/")) {
        Some((before, _)) if before.ends_with("../") => Some(Path::new("..").join(FOLDER)),
        Some(_) => Some(FOLDER.into()),
        None => (item.as_table_like()?.iter()).find_map(|(_, inner)| named_in(inner)),
    }
}

/// Makes `to` hold what `from` does. Files that agree keep their dates, so cargo rebuilds nothing.
pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    let wanted = files_under(from)?;
    for file in &wanted {
        copy_if_different(&from.join(file), &to.join(file))?;
    }
    fs::create_dir_all(to)?;
    for stale in files_under(to)?.difference(&wanted) {
        fs::remove_file(to.join(stale))?;
    }
    Ok(())
}

/// Their paths from `folder`.
pub fn files_under(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.path().is_file() {
            files.insert(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

fn copy_if_different(from: &Path, to: &Path) -> Result<()> {
    let contents = fs::read(from)?;
    if fs::read(to).ok().as_ref() != Some(&contents) {
        pome_mkimage::save(to, &contents)?;
        // Cargo may have compiled another folder's copy, and this one must not look newer.
        let copy = fs::File::options().write(true).open(to)?;
        copy.set_modified(fs::metadata(from)?.modified()?)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_copy_follows_its_source_and_touches_only_what_changed() -> Result<()> {
        let (from, to) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let (from, to) = (from.path(), to.path());
        for name in ["same", "src/changed", "src/gone"] {
            pome_mkimage::save(&from.join(name), b"old")?;
        }
        copy_tree(from, to)?;
        let same = fs::File::options().write(true).open(to.join("same"))?;
        same.set_modified(SystemTime::UNIX_EPOCH)?;

        fs::write(from.join("src/changed"), "new")?;
        fs::remove_file(from.join("src/gone"))?;
        copy_tree(from, to)?;
        assert_eq!(files_under(to)?, files_under(from)?);
        assert_eq!(fs::read(to.join("src/changed"))?, b"new");
        let date = fs::metadata(to.join("same"))?.modified()?;
        assert_eq!(date, SystemTime::UNIX_EPOCH);
        Ok(())
    }
}
