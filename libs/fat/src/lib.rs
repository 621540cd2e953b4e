//! A FAT file system with long names, made safe against crashes by a write-ahead log.
//! `docs/files.md` gives the format and the guarantees.
//!
//! A request never writes a sector of the disk that is in use. It changes a copy, called a *block*,
//! in the saved [`State`]. Those changes count wholly or not at all, so a dead server loses
//! nothing. Now and then a *checkpoint* writes the changed blocks to the log, and then each to its
//! *home*, the sector where it belongs. So a power cut leaves the volume as it was after some whole
//! request.
//!
//! The layers, from the top:
//!
//! | File | Deals in |
//! |---|---|
//! | `paths.rs`, `handles.rs` | Paths, and open files |
//! | `folder.rs`, `contents.rs` | What is in a folder, and in a file |
//! | `table.rs` | Chains of clusters |
//! | `blocks.rs` | Sectors: the changed blocks, and a cache |
//! | `log.rs`, `replay.rs` | Checkpoints, and recovery from a power cut |
//!
//! The `hadris-fat-raw` crate encodes and decodes FAT's structures.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod blocks;
mod contents;
mod folder;
mod format;
mod handles;
mod log;
mod mount;
mod paths;
mod recent;
mod replay;
mod state;
mod table;
mod time;

use alloc::collections::BTreeMap;

pub use format::format;
pub use handles::{Origin, Owner};
pub use mount::find_volume;
pub use pome_abi::storage::{FileError as Error, Handle, Medium, Metadata, Mode, Space};
pub use state::{InHeap, Memory, State};

pub type Result<T = ()> = core::result::Result<T, Error>;

/// The size of [`Disk::buffer`].
pub const BUFFER_SIZE: usize = 128 << 10;

/// Sectors, which are read and written through one buffer.
pub trait Disk {
    fn medium(&mut self) -> Result<Medium>;
    /// Has it refuse to read or write any medium but the one with this id.
    fn require_medium(&mut self, _id: u64) {}
    fn buffer(&mut self) -> &mut [u8];
    /// To the start of the buffer.
    fn read(&mut self, sector: u64, count: usize) -> Result;
    /// From `offset` in the buffer.
    fn write(&mut self, sector: u64, count: usize, offset: usize) -> Result;
    /// Returns once every finished write would outlast a power cut.
    fn flush(&mut self) -> Result;
}

/// A volume, which is mounted on first use. All but `state` can be lost at any moment.
pub struct Volume<D, M> {
    disk: D,
    state: M,
    cache: blocks::Cache,
    /// For each sector that has changed since the last checkpoint, its index in the state.
    changed: BTreeMap<u32, usize>,
    folders: folder::Indexes,
    recent: recent::Recent,
    now: time::Stamp,
    /// Set by a step that has failed, and could succeed after a checkpoint.
    wants_checkpoint: bool,
    /// Goes into every handle, so that one from before the state was discarded is refused.
    epoch: u32,
}

impl<D: Disk, M: Memory> Volume<D, M> {
    /// Goes on from `state`. Give a new `epoch` each time, such as the time since boot.
    pub fn new(disk: D, state: M, epoch: u32) -> Self {
        let mut volume = Self {
            disk,
            state,
            cache: blocks::Cache::new(),
            changed: BTreeMap::new(),
            folders: folder::Indexes::default(),
            recent: recent::Recent::default(),
            now: time::Stamp::of(0),
            wants_checkpoint: false,
            epoch,
        };
        volume.rebuild_caches();
        volume.disk.require_medium(volume.state.layout.medium);
        volume
    }

    pub fn into_parts(self) -> (D, M) {
        (self.disk, self.state)
    }

    /// The time that changes get from now on, in seconds since 1970.
    pub fn set_time(&mut self, seconds: i64) {
        self.now = time::Stamp::of(seconds);
    }

    /// Whether [`Self::write_back`] has anything to do.
    pub fn is_behind(&self) -> bool {
        let has_work = !self.changed.is_empty() || self.dead_node().is_some();
        (has_work || self.state.log.is_unretired != 0) && self.state.layout.is_read_only == 0
    }

    /// Makes all that has been done outlast a power cut.
    pub fn sync(&mut self) -> Result {
        self.ensure_mounted()?;
        if self.state.layout.is_read_only != 0 {
            return Ok(());
        }
        // Damage must not keep back what was done before it was found.
        let freed = self.free_orphans();
        self.checkpoint().and(freed)
    }

    /// Syncs, and leaves nothing in the log to be replayed.
    pub fn write_back(&mut self) -> Result {
        self.sync().and_then(|()| self.retire())
    }

    /// Closes every file and syncs. Nothing can be changed after that.
    pub fn shut_down(&mut self) -> Result {
        self.query(|volume| {
            volume.close_all(None);
            Ok(())
        })?;
        self.write_back()?;
        if self.state.log.start != 0 && self.state.layout.is_read_only == 0 {
            self.disk.flush()?;
        }
        self.state.change(|state| &mut state.status).is_shut_down = 1;
        Ok(())
    }

    pub fn medium(&mut self) -> Result<Medium> {
        self.disk.medium()
    }

    pub fn space(&mut self) -> Result<Space> {
        self.ensure_mounted()?;
        // A failure leaves the space of removed files counted as used.
        _ = self.free_orphans();
        let (layout, free) = (&self.state.layout, self.state.clusters.free);
        let bytes = |clusters: u32| u64::from(clusters) << layout.cluster_shift;
        Ok(Space {
            total: bytes(layout.max_cluster - 1),
            free: bytes(free),
        })
    }

    fn ensure_mounted(&mut self) -> Result {
        self.query(|_| Ok(()))
    }

    /// Runs a request that changes no block. It mounts the volume first, if need be.
    #[inline]
    fn query<T>(&mut self, request: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.state.status.is_mounted == 0 {
            self.attempt(Self::mount)?;
        }
        self.attempt(request)
    }

    /// Runs a request that changes blocks.
    ///
    /// The preparations are committed as they go, and may be done any number of times. The request
    /// itself is not committed here: that happens when the server saves its reply.
    fn modify<T>(&mut self, request: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        self.query(|volume| volume.require_writable())?;
        if self.state.log.start == 0 {
            self.attempt(Self::create_log)?;
        }
        self.free_orphans()?;
        self.with_room(request)
    }

    /// Runs `step`, after a checkpoint if one is due. If it finds no room, it is run once more
    /// after another.
    fn with_room<T>(&mut self, step: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        // Checkpoint early, since undoing a step that has run out of blocks drops the folders'
        // indexes.
        if self.state.log.is_due != 0 || self.changed.len() > log::CAPACITY / 2 {
            self.checkpoint()?;
        }
        self.wants_checkpoint = false;
        match self.attempt(&step) {
            Err(_) if self.wants_checkpoint => self.checkpoint().and_then(|()| self.attempt(step)),
            outcome => outcome,
        }
    }

    fn require_writable(&self) -> Result {
        if self.state.layout.is_read_only != 0 {
            Err(Error::ReadOnly)
        } else if self.state.status.is_damaged != 0 {
            Err(Error::Damaged)
        } else if self.state.status.is_shut_down != 0 {
            Err(Error::ShutDown)
        } else {
            Ok(())
        }
    }

    /// Commits all that came before `step`, and undoes the step if it fails.
    #[inline]
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.state.commit();
        step(self).inspect_err(|&error| self.undo_failed_step(error))
    }

    #[cold]
    fn undo_failed_step(&mut self, error: Error) {
        if self.state.undo() {
            self.rebuild_caches();
        }
        // To go on writing could spread the damage.
        if error == Error::Damaged && self.state.status.is_mounted != 0 {
            self.state.change(|state| &mut state.status).is_damaged = 1;
        }
    }

    /// Makes anew what is worked out from the state, after that has been replaced or undone.
    fn rebuild_caches(&mut self) {
        let entries = self
            .state
            .entries
            .iter()
            .take(self.state.log.count as usize);
        self.changed = entries.map(|entry| entry.sector).zip(0..).collect();
        self.folders = folder::Indexes::default();
        self.recent.clear();
    }
}
