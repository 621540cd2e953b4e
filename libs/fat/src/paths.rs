//! The requests that name a file or folder. A path starts at the root, and has no `.` or `..`.

use hadris_fat_raw::{ATTR_DIRECTORY, ATTR_READ_ONLY, ENTRY_SIZE, ShortEntry};

use crate::folder::{FolderId, Found};
use crate::recent::Location;
use crate::time::Stamp;
use crate::{Disk, Error, Memory, Metadata, Result, Volume, log};

/// The folder that a path ends in, its last name, and what has that name.
pub struct Lookup<'path> {
    pub folder: FolderId,
    pub name: &'path str,
    pub found: Option<Found>,
}

pub fn describe(entry: &ShortEntry) -> Metadata {
    let (date, time) = entry.modified();
    let size = if entry.is_dir() { 0 } else { entry.size() };
    Metadata::new(
        Stamp { date, time }.seconds(),
        size,
        entry.is_dir(),
        is_protected(entry),
    )
}

pub fn is_protected(entry: &ShortEntry) -> bool {
    !entry.is_dir() && entry.attributes() & ATTR_READ_ONLY != 0
}

fn is_root(path: &str) -> bool {
    path.bytes().all(|byte| byte == b'/')
}

fn is_log(folder: FolderId, name: &str, found: Option<&Found>) -> bool {
    let is_found = found.is_some_and(|found| found.entry.name() == log::SHORT_NAME);
    folder == FolderId::ROOT && (is_found || name.eq_ignore_ascii_case(log::NAME))
}

impl<D: Disk, M: Memory> Volume<D, M> {
    pub fn metadata(&mut self, path: &str) -> Result<Metadata> {
        self.query(|volume| match is_root(path) {
            true => Ok(describe(&ShortEntry::new([b' '; 11], ATTR_DIRECTORY))),
            false => Ok(describe(&volume.existing(path)?.entry)),
        })
    }

    /// Offers `take` what is in a folder, from `position` on, until it returns false. Then returns
    /// the position of the one that was refused. The first position is zero.
    pub fn list(
        &mut self,
        path: &str,
        position: u32,
        mut take: impl FnMut(&str, Metadata) -> bool,
    ) -> Result<Option<u32>> {
        self.query(|volume| {
            let folder = match is_root(path) {
                true => FolderId::ROOT,
                false => volume
                    .existing(path)
                    .and_then(|found| volume.enter(&found))?,
            };
            let mut slot = position as usize;
            while let Some((found, name)) = volume.entry_from(folder, slot)? {
                if !is_log(folder, &name, Some(&found)) && !take(&name, describe(&found.entry)) {
                    return Ok(Some(slot as u32));
                }
                slot = usize::from(found.span.last) + 1;
            }
            Ok(None)
        })
    }

    pub fn make_folder(&mut self, path: &str) -> Result {
        match self.metadata(path) {
            Err(Error::NotFound) => {}
            Err(error) => return Err(error),
            Ok(_) => return Err(Error::Exists),
        }
        self.modify(|volume| {
            let Lookup { folder, name, .. } = volume.lookup(path, None)?;
            let cluster = volume.allocate_slots(None)?;
            let start = volume.state.layout.position_of(cluster);
            let dots = [(*b".          ", cluster), (*b"..         ", folder.0)];
            for ((dots, first), offset) in dots.into_iter().zip([0, ENTRY_SIZE as u64]) {
                let mut entry = volume.new_entry(ATTR_DIRECTORY, first);
                entry.set_name(dots);
                volume.write_bytes(start + offset, &entry.encode())?;
            }
            let entry = volume.new_entry(ATTR_DIRECTORY, cluster);
            volume.add_entry(folder, name, entry).map(drop)
        })
    }

    /// Removes a file, or else a folder that is empty. A file that is open lasts until it is closed.
    pub fn remove(&mut self, path: &str, is_folder: bool) -> Result {
        self.query(|volume| volume.existing(path))?;
        self.modify(|volume| {
            let found = volume.existing(path)?;
            volume.unlink(&found, is_folder)
        })
    }

    /// Takes the place of whatever has the new name, in one step.
    pub fn rename(&mut self, old: &str, new: &str) -> Result {
        self.query(|volume| volume.existing(old))?;
        self.modify(|volume| {
            let source = volume.existing(old)?;
            let moved = source
                .entry
                .is_dir()
                .then(|| volume.enter(&source))
                .transpose()?;
            let Lookup {
                folder,
                name,
                found,
            } = volume.lookup(new, moved)?;
            if let Some(target) =
                found.filter(|target| target.entry_position != source.entry_position)
            {
                volume.unlink(&target, moved.is_some())?;
            }
            volume.remove_entry(&source)?;
            let entry_position = volume.add_entry(folder, name, source.entry)?;
            volume.move_node(source.entry_position, entry_position);
            // A folder's second entry is `..`, which must now lead to its new parent.
            if let Some(moved) = moved {
                let entry_position = volume.state.layout.position_of(moved.0) + ENTRY_SIZE as u64;
                let parent = Some(volume.entry_at(entry_position)?).filter(ShortEntry::is_dot_dot);
                let mut parent = parent.ok_or(Error::Damaged)?;
                parent.set_first_cluster(volume.state.layout.kind(), folder.0);
                volume.write_bytes(entry_position, &parent.encode())?;
            }
            Ok(())
        })
    }

    /// Sets when it was last written, in seconds since 1970.
    pub fn set_modified(&mut self, path: &str, seconds: i64) -> Result {
        self.modify(|volume| {
            let (mut found, stamp) = (volume.existing(path)?, Stamp::of(seconds));
            found.entry.set_modified(stamp.date, stamp.time);
            volume.write_bytes(found.entry_position, &found.entry.encode())
        })
    }

    fn unlink(&mut self, found: &Found, is_folder: bool) -> Result {
        match (found.entry.is_dir(), is_folder) {
            (true, false) => return Err(Error::IsFolder),
            (false, true) => return Err(Error::NotFolder),
            (false, false) if is_protected(&found.entry) => return Err(Error::Protected),
            (false, false) => {}
            (true, true) => {
                let folder = self.enter(found)?;
                if !self.is_empty(folder)? {
                    return Err(Error::NotEmpty);
                }
                self.drop_index(folder);
            }
        }
        self.remove_entry(found)?;
        // A file that is open has just become an orphan, and keeps its clusters until it is closed.
        let is_open = self.move_node(found.entry_position, 0);
        if !is_open {
            self.discard(found.entry.first_cluster(self.state.layout.kind()))?;
        }
        Ok(())
    }

    /// The folder that `found` is, or an error if it is a file.
    fn enter(&self, found: &Found) -> Result<FolderId> {
        match found.entry.first_cluster(self.state.layout.kind()) {
            _ if !found.entry.is_dir() => Err(Error::NotFolder),
            first if self.state.layout.has(first) => Ok(FolderId(first)),
            _ => Err(Error::Damaged),
        }
    }

    /// Finds what `path` names, which must exist.
    #[inline(always)]
    pub(crate) fn existing(&mut self, path: &str) -> Result<Found> {
        let Location {
            folder,
            span,
            entry_position,
        } = match self.recent.get(path) {
            Some(location) => location,
            None => self.follow_path(path)?,
        };
        let entry = self.entry_at(entry_position)?;
        Ok(Found {
            folder,
            span,
            entry_position,
            entry,
        })
    }

    #[cold]
    fn follow_path(&mut self, path: &str) -> Result<Location> {
        let found = self.lookup(path, None)?.found.ok_or(Error::NotFound)?;
        let Found {
            folder,
            span,
            entry_position,
            ..
        } = found;
        let location = Location {
            folder,
            span,
            entry_position,
        };
        self.recent.insert(path, location);
        Ok(location)
    }

    /// Follows a path that is not the root's. It fails if the path leads through `forbidden`, which
    /// is how `rename` refuses to move a folder into itself.
    #[inline]
    pub(crate) fn lookup<'path>(
        &mut self,
        path: &'path str,
        forbidden: Option<FolderId>,
    ) -> Result<Lookup<'path>> {
        let (mut folder, mut rest) = (FolderId::ROOT, path.trim_matches('/'));
        while let Some(slash) = rest.bytes().position(|byte| byte == b'/') {
            let found = self.find(folder, &rest[..slash])?.ok_or(Error::NotFound)?;
            (folder, rest) = (self.enter(&found)?, &rest[slash + 1..]);
            if Some(folder) == forbidden {
                return Err(Error::Invalid);
            }
        }
        if rest.is_empty() {
            return Err(Error::IsFolder);
        }
        let (name, found) = (rest, self.find(folder, rest)?);
        match is_log(folder, name, found.as_ref()) {
            true => Err(Error::Protected),
            false => Ok(Lookup {
                folder,
                name,
                found,
            }),
        }
    }
}
