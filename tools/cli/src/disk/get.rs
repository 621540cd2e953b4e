//! Copies from a volume to the host.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use pome_abi::storage::MAX_TRANSFER;
use pome_fat::{Metadata, Mode};

use super::{OWNER, Volume, child, draft_beside, is_same_file, list, printable};

/// Copies `source` to `target`, or into it if that is a folder. A file that is there already is an
/// error, unless it `may_replace`.
pub fn get(disk: &Path, source: &str, target: &Path, may_replace: bool) -> Result<()> {
    super::read(disk, |volume| {
        let metadata = volume
            .metadata(source)
            .with_context(|| format!("cannot get {source}"))?;
        let name = source.rsplit('/').next().unwrap_or_default();
        let target = match target.is_dir() {
            true => target.join(name),
            false => target.to_owned(),
        };
        Getter {
            volume,
            disk,
            may_replace,
        }
        .get(source, metadata, &target)
    })
}

struct Getter<'a> {
    volume: &'a mut Volume,
    disk: &'a Path,
    may_replace: bool,
}

impl Getter<'_> {
    fn get(&mut self, source: &str, metadata: Metadata, target: &Path) -> Result<()> {
        let cannot = || printable(&format!("cannot copy {source} to {}", target.display()));
        if !metadata.is_folder() {
            return self.get_file(source, metadata, target).with_context(cannot);
        }
        fs::create_dir_all(target).with_context(cannot)?;
        for (name, metadata) in list(self.volume, source)? {
            // This refuses any name that could lead out of the target.
            let source = child(source, &name)?;
            self.get(&source, metadata, &target.join(name))?;
        }
        Ok(())
    }

    fn get_file(&mut self, source: &str, metadata: Metadata, target: &Path) -> Result<()> {
        ensure!(!is_same_file(target, self.disk), "that is the disk itself");
        ensure!(
            self.may_replace || target.symlink_metadata().is_err(),
            "it exists already; --force replaces it"
        );
        let mut draft = draft_beside(target)?;
        let handle = self.volume.open(OWNER, source, Mode::READ)?;
        let mut bytes = vec![0; MAX_TRANSFER];
        while let length @ 1.. = self.volume.read(OWNER, handle, None, &mut bytes)? {
            draft.write_all(&bytes[..length])?;
        }
        self.volume.close(OWNER, handle)?;
        let since_1970 = Duration::from_secs(metadata.modified() as u64);
        draft
            .as_file()
            .set_modified(SystemTime::UNIX_EPOCH + since_1970)?;
        let renamed = match self.may_replace {
            true => draft.persist(target),
            false => draft.persist_noclobber(target),
        };
        Ok(renamed.map(drop).map_err(|failure| failure.error)?)
    }
}
