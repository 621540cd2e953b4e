//! Pome's source as the `pome` command carries it, and its copy in the user's cache.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;

use crate::process::status;
use crate::{cache, kit};

/// In the copy: the path and digest of each file.
const CONTENTS: &str = ".contents.json";
/// How many versions keep their copies and builds.
const VERSIONS_KEPT: usize = 3;
/// What an image is made of, unlike the manual, the tests and the host's tools.
const SYSTEM: [&str; 5] = ["apps", "libs", "microkernel", "servers", "system.toml"];

type Contents = BTreeMap<PathBuf, u64>;

pub struct Bundle {
    /// Starts with `pome-`, and differs whenever the archive does.
    pub name: &'static str,
    /// A `.tar.gz`.
    pub archive: &'static [u8],
}

impl Bundle {
    /// Makes sure that the user's cache has a whole copy, and returns its folder.
    pub fn unpack(&self) -> Result<PathBuf> {
        let cache = cache::folder()?;
        let folder = cache.join(self.name);
        cache::claim(&folder, "pome-", VERSIONS_KEPT)
            .and_then(|()| restore(&folder, self.archive))
            .with_context(|| format!("cannot write to {}; set XDG_CACHE_HOME", cache.display()))?;
        Ok(folder)
    }

    /// If `place` is in a checkout of Pome whose system is not that of the `unpacked` copy, one of
    /// the files that differ.
    pub fn edited_checkout(unpacked: &Path, place: &Path) -> Option<PathBuf> {
        let is_checkout = |folder: &&Path| {
            folder.join("microkernel").is_dir() && folder.join(kit::DRILLS).is_file()
        };
        let checkout = place.ancestors().find(is_checkout)?;
        let mut contents = read_contents(unpacked)?;
        contents.retain(|file, _| SYSTEM.iter().any(|part| file.starts_with(part)));
        first_difference(checkout, &contents).map(|file| checkout.join(file))
    }
}

fn read_contents(folder: &Path) -> Option<Contents> {
    serde_json::from_slice(&fs::read(folder.join(CONTENTS)).ok()?).ok()
}

fn first_difference<'a>(folder: &Path, contents: &'a Contents) -> Option<&'a Path> {
    let mut files = contents.iter();
    let found =
        files.find(|&(file, &digest)| cache::digest(&folder.join(file)).ok() != Some(digest));
    found.map(|(file, _)| file.as_path())
}

/// Writes the files that are missing or changed. The others keep their dates, and so their builds.
fn restore(folder: &Path, archive: &[u8]) -> Result<()> {
    let _lock = cache::lock(folder)?;
    if let Some(contents) = read_contents(folder) {
        let Some(damaged) = first_difference(folder, &contents) else {
            return Ok(());
        };
        let damaged = folder.join(damaged);
        let why = format!("the cache, as {} was lost or changed", damaged.display());
        status("Restoring", why);
    }
    let mut contents = Contents::new();
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let (mut entry, mut bytes) = (entry?, Vec::new());
        entry.read_to_end(&mut bytes)?;
        let name = entry.path()?.into_owned();
        let path = folder.join(&name);
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            pome_mkimage::save(&path, &bytes)?;
        }
        contents.insert(name, cache::digest(&path)?);
    }
    let contents = serde_json::to_vec(&contents)?;
    Ok(pome_mkimage::save(&folder.join(CONTENTS), &contents)?)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    const FILES: [&str; 4] = ["README.md", "microkernel/a.rs", "system.toml", kit::DRILLS];

    /// Each file holds its own name.
    fn archive() -> Result<Vec<u8>> {
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for name in FILES {
            let mut header = tar::Header::new_gnu();
            header.set_size(name.len() as u64);
            tar.append_data(&mut header, name, name.as_bytes())?;
        }
        Ok(tar.into_inner()?.finish()?)
    }

    #[test]
    fn a_damaged_copy_heals_and_its_sound_files_are_left_alone() -> Result<()> {
        let (folder, archive) = (tempfile::tempdir()?, archive()?);
        let path = |name| folder.path().join(name);
        restore(folder.path(), &archive)?;
        let date = fs::metadata(path("README.md"))?.modified()?;
        for lost in ["system.toml", CONTENTS] {
            fs::remove_file(path(lost))?;
            fs::write(path("microkernel/a.rs"), "microkernel/b.rs")?;
            restore(folder.path(), &archive)?;
            for name in FILES {
                assert_eq!(fs::read_to_string(path(name))?, name);
            }
        }
        assert_eq!(fs::metadata(path("README.md"))?.modified()?, date);
        Ok(())
    }

    #[test]
    fn only_an_edit_to_a_checkouts_system_is_pointed_out() -> Result<()> {
        let (unpacked, checkout) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let (unpacked, checkout) = (unpacked.path(), checkout.path());
        let edited = || Bundle::edited_checkout(unpacked, &checkout.join("apps"));
        restore(unpacked, &archive()?)?;
        assert_eq!(edited(), None);
        restore(checkout, &archive()?)?;
        fs::write(checkout.join("README.md"), "edited")?;
        assert_eq!(edited(), None);
        fs::write(checkout.join("microkernel/a.rs"), "edited")?;
        assert_eq!(edited(), Some(checkout.join("microkernel/a.rs")));
        Ok(())
    }
}
