//! Open files.
//!
//! As in Unix, there are two tables. An [`OpenFile`] is one opening of a file, with its own offset,
//! and a client's handle names one. All the openings of one file share a [`Node`], which is what
//! Unix calls an in-memory inode.
//!
//! A node whose file has been removed is an *orphan*. Once nobody has it open, its clusters are
//! freed a few at a time, so removing a file of any size takes only a few blocks of the log.

use hadris_fat_raw::{ATTR_ARCHIVE, ShortEntry};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::log::MAX_NODES;
use crate::paths::{Lookup, describe, is_protected};
use crate::{Disk, Error, Handle, Memory, Metadata, Mode, Result, Volume};

pub const MAX_HANDLES: usize = 256;
/// So that one program cannot take them all.
const MAX_HANDLES_EACH: usize = 64;
/// How many clusters are freed in one step. Each may change two blocks.
const FREED_AT_ONCE: usize = 64;

/// Whoever has opened a file. It is not zero.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub struct Owner(pub u64);

const NOBODY: Owner = Owner(0);

/// What a seek counts from.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Start,
    Current,
    End,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Node {
    /// The position of its entry, or zero for an orphan.
    pub entry_position: u64,
    /// Its first cluster, or zero.
    pub first: u32,
    pub size: u32,
    /// The cluster that was used last, or zero, and its index in the file.
    pub cursor: u32,
    pub cursor_index: u32,
    /// How many times it is open.
    users: u64,
}

impl Node {
    fn is_free(&self) -> bool {
        self.users == 0 && self.first == 0
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct OpenFile {
    owner: Owner,
    pub offset: u32,
    node: u16,
    pub mode: Mode,
    unused: u8,
}

impl OpenFile {
    pub fn node(&self) -> usize {
        self.node.into()
    }
}

impl<D: Disk, M: Memory> Volume<D, M> {
    pub fn open(&mut self, owner: Owner, path: &str, mode: Mode) -> Result<Handle> {
        let open = |volume: &mut Self| volume.open_path(owner, path, mode);
        if mode.intersects(Mode::WRITE | Mode::CREATE | Mode::TRUNCATE) {
            self.modify(open)
        } else {
            self.query(open)
        }
    }

    /// Opens a new file that has no name, and so ends when it is closed.
    pub fn open_temporary(&mut self, owner: Owner) -> Result<Handle> {
        self.modify(|volume| {
            let node = volume.add_node(Node::new_zeroed(), MAX_NODES - 1)?;
            volume.add_opening(owner, node, Mode::READ | Mode::WRITE)
        })
    }

    #[inline]
    fn open_path(&mut self, owner: Owner, path: &str, mode: Mode) -> Result<Handle> {
        let (entry_position, entry) = match self.existing(path) {
            Err(Error::NotFound) if mode.contains(Mode::CREATE) => {
                let Lookup { folder, name, .. } = self.lookup(path, None)?;
                let entry = self.new_entry(ATTR_ARCHIVE, 0);
                (self.add_entry(folder, name, entry)?, entry)
            }
            Ok(_) if mode.contains(Mode::CREATE | Mode::EXCLUSIVE) => return Err(Error::Exists),
            found => found.map(|found| (found.entry_position, found.entry))?,
        };
        if entry.is_dir() {
            return Err(Error::IsFolder);
        }
        if is_protected(&entry) && mode.intersects(Mode::WRITE | Mode::TRUNCATE) {
            return Err(Error::Protected);
        }
        let node = match self.node_at(entry_position) {
            Some(node) => node,
            None => {
                let (first, size) = (entry.first_cluster(self.state.layout.kind()), entry.size());
                let node = Node {
                    entry_position,
                    first,
                    size,
                    ..Node::new_zeroed()
                };
                // The last is kept, so that a file can always be removed.
                self.add_node(node, MAX_NODES - 1)?
            }
        };
        let handle = self.add_opening(owner, node, mode)?;
        if mode.contains(Mode::TRUNCATE) {
            self.shrink(node, 0)?;
        }
        Ok(handle)
    }

    #[inline]
    fn add_opening(&mut self, owner: Owner, node: usize, mode: Mode) -> Result<Handle> {
        let openings = &self.state.openings;
        let index = openings.iter().position(|opening| opening.owner == NOBODY);
        let index = index.ok_or(Error::TooManyOpen)?;
        let held = openings[..index]
            .iter()
            .filter(|opening| opening.owner == owner);
        if held.count() >= MAX_HANDLES_EACH {
            return Err(Error::TooManyOpen);
        }
        self.node_mut(node).users += 1;
        *self.opening_mut(index) = OpenFile {
            owner,
            node: node as u16,
            mode,
            ..OpenFile::new_zeroed()
        };
        Ok(self.handle(index))
    }

    /// A handle has the index of its opening in the low byte, and the epoch above that.
    fn handle(&self, index: usize) -> Handle {
        Handle(self.state.status.epoch.wrapping_mul(MAX_HANDLES as u32) | index as u32)
    }

    /// The index of an opening that is `owner`'s and allows `needed`, and the opening.
    #[inline]
    pub(crate) fn opening(
        &self,
        owner: Owner,
        handle: Handle,
        needed: Mode,
    ) -> Result<(usize, OpenFile)> {
        let index = handle.0 as usize % MAX_HANDLES;
        let opening = self.state.openings[index];
        let is_valid = opening.owner == owner && self.handle(index) == handle;
        (is_valid && opening.mode.contains(needed))
            .then_some((index, opening))
            .ok_or(Error::BadHandle)
    }

    pub(crate) fn opening_mut(&mut self, index: usize) -> &mut OpenFile {
        self.state.change(|state| &mut state.openings[index])
    }

    pub fn close(&mut self, owner: Owner, handle: Handle) -> Result {
        let (index, _) = self.opening(owner, handle, Mode::empty())?;
        self.release(index);
        Ok(())
    }

    /// Closes the files of one owner, or else of all.
    pub fn close_all(&mut self, owner: Option<Owner>) {
        for index in 0..MAX_HANDLES {
            let holder = self.state.openings[index].owner;
            if holder != NOBODY && owner.is_none_or(|owner| owner == holder) {
                self.release(index);
            }
        }
    }

    fn release(&mut self, index: usize) {
        let opening = core::mem::replace(self.opening_mut(index), OpenFile::new_zeroed());
        let node = self.node_mut(opening.node());
        node.users -= 1;
        if node.users == 0 && node.entry_position != 0 {
            node.zero();
        }
        self.lower_node_limit();
    }

    /// Returns the new offset.
    pub fn seek(
        &mut self,
        owner: Owner,
        handle: Handle,
        origin: Origin,
        distance: i64,
    ) -> Result<u32> {
        let (index, opening) = self.opening(owner, handle, Mode::empty())?;
        let origin = match origin {
            Origin::Start => 0,
            Origin::Current => opening.offset,
            Origin::End => self.state.nodes[opening.node()].size,
        };
        let offset = match distance.saturating_add(origin.into()) {
            ..0 => return Err(Error::Invalid),
            offset => u32::try_from(offset).or(Err(Error::TooLarge))?,
        };
        self.opening_mut(index).offset = offset;
        Ok(offset)
    }

    pub fn metadata_of(&mut self, owner: Owner, handle: Handle) -> Result<Metadata> {
        let node = self.state.nodes[self.opening(owner, handle, Mode::empty())?.1.node()];
        let mut entry: ShortEntry = match node.entry_position {
            0 => self.new_entry(0, 0),
            entry_position => self.query(|volume| volume.entry_at(entry_position))?,
        };
        entry.set_size(node.size);
        Ok(describe(&entry))
    }

    fn nodes(&self) -> &[Node] {
        &self.state.nodes[..self.state.status.node_limit.into()]
    }

    pub(crate) fn node_mut(&mut self, index: usize) -> &mut Node {
        self.state.change(|state| &mut state.nodes[index])
    }

    fn node_at(&self, entry_position: u64) -> Option<usize> {
        self.nodes()
            .iter()
            .position(|node| node.entry_position == entry_position)
    }

    fn add_node(&mut self, node: Node, limit: usize) -> Result<usize> {
        let index = self.state.nodes[..limit].iter().position(Node::is_free);
        let index = index.ok_or(Error::TooManyOpen)?;
        *self.node_mut(index) = node;
        let status = self.state.change(|state| &mut state.status);
        status.node_limit = status.node_limit.max(index as u8 + 1);
        Ok(index)
    }

    fn lower_node_limit(&mut self) {
        let last = self.nodes().iter().rposition(|node| !node.is_free());
        let limit = last.map_or(0, |last| last as u8 + 1);
        self.state.change(|state| &mut state.status).node_limit = limit;
    }

    /// Notes that an entry has moved, or with zero that it has gone. Returns whether it is open.
    pub(crate) fn move_node(&mut self, from: u64, to: u64) -> bool {
        let Some(node) = self.node_at(from) else {
            return false;
        };
        self.node_mut(node).entry_position = to;
        true
    }

    /// Makes an orphan of the chain that starts at `first`, so that it is freed later. Zero is no
    /// chain.
    pub(crate) fn discard(&mut self, first: u32) -> Result {
        if first == 0 {
            return Ok(());
        }
        if !self.state.layout.has(first) {
            return Err(Error::Damaged);
        }
        let orphan = Node {
            first,
            ..Node::new_zeroed()
        };
        self.add_node(orphan, MAX_NODES)?;
        Ok(())
    }

    /// The first cluster of each orphan.
    pub(crate) fn orphans(&self) -> impl Iterator<Item = u32> {
        let orphans = self.nodes().iter().filter(|node| node.entry_position == 0);
        orphans.map(|node| node.first).filter(|&first| first != 0)
    }

    /// An orphan that nobody has open, if its clusters can be freed.
    pub(crate) fn dead_node(&self) -> Option<usize> {
        let dead = self
            .nodes()
            .iter()
            .position(|node| node.users == 0 && node.first != 0);
        dead.filter(|_| self.require_writable().is_ok())
    }

    /// Frees the clusters of every orphan that nobody has open.
    pub(crate) fn free_orphans(&mut self) -> Result {
        while let Some(index) = self.dead_node() {
            self.with_room(|volume| {
                let mut next = Some(volume.state.nodes[index].first);
                if next.is_some_and(|first| !volume.state.layout.has(first)) {
                    return Err(Error::Damaged);
                }
                for _ in 0..FREED_AT_ONCE {
                    let Some(cluster) = next else { break };
                    next = volume.free(cluster)?;
                }
                volume.node_mut(index).first = next.unwrap_or(0);
                volume.lower_node_limit();
                Ok(())
            })?;
        }
        Ok(())
    }
}
