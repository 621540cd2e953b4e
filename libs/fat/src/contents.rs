//! Reading, writing and resizing an open file.
//!
//! Bytes that replace others go by way of the log. Those past the file's end go straight to the
//! disk, where nothing refers to them until the next checkpoint.

use core::ops::Range;

use hadris_fat_raw::ATTR_ARCHIVE;
use pome_abi::storage::{MAX_TRANSFER, SECTOR_SIZE};

use crate::blocks::sector_of;
use crate::{Disk, Error, Handle, Memory, Mode, Owner, Result, Volume};

/// Fewer new bytes than this wait in the log, where more may join them.
const LEAST_DIRECT: usize = 2048;

impl<D: Disk, M: Memory> Volume<D, M> {
    /// Reads up to [`MAX_TRANSFER`] bytes, and returns how many. Unless `at` gives an offset, it
    /// uses and moves that of the handle.
    pub fn read(
        &mut self,
        owner: Owner,
        handle: Handle,
        at: Option<u32>,
        bytes: &mut [u8],
    ) -> Result<usize> {
        let (index, opening) = self.opening(owner, handle, Mode::READ)?;
        let (node, offset) = (opening.node(), at.unwrap_or(opening.offset));
        let left = self.state.nodes[node].size.saturating_sub(offset);
        let length = bytes.len().min(MAX_TRANSFER).min(left as usize);
        self.query(|volume| {
            volume.each_extent(node, offset, length, false, |volume, position, part| {
                volume.read_bytes(position, &mut bytes[part])
            })?;
            if at.is_none() {
                volume.opening_mut(index).offset += length as u32;
            }
            Ok(length)
        })
    }

    /// Writes all of up to [`MAX_TRANSFER`] bytes, or none. `at` is as for [`Self::read`].
    pub fn write(&mut self, owner: Owner, handle: Handle, at: Option<u32>, bytes: &[u8]) -> Result {
        let (index, opening) = self.opening(owner, handle, Mode::WRITE)?;
        let (node, appends) = (opening.node(), opening.mode.contains(Mode::APPEND));
        let offset = at.unwrap_or(if appends {
            self.state.nodes[node].size
        } else {
            opening.offset
        });
        let end = offset
            .checked_add(bytes.len() as u32)
            .ok_or(Error::TooLarge)?;
        match bytes.len() {
            0 => return Ok(()),
            1..=MAX_TRANSFER => self.fill(node, offset, end)?,
            _ => return Err(Error::Invalid),
        }
        self.modify(|volume| {
            if at.is_none() {
                volume.opening_mut(index).offset = end;
            }
            volume.put(node, offset, bytes)
        })
    }

    /// Cuts the file short, or adds zeros.
    pub fn set_size(&mut self, owner: Owner, handle: Handle, size: u32) -> Result {
        let node = self.opening(owner, handle, Mode::WRITE)?.1.node();
        self.fill(node, size, size)?;
        self.modify(|volume| volume.shrink(node, size))
    }

    /// Adds zeros up to `size`, in steps that can be repeated, if the disk has room up to `end`.
    fn fill(&mut self, node: usize, size: u32, end: u32) -> Result {
        let old = self.state.nodes[node].size;
        if old >= size {
            return Ok(());
        }
        self.modify(|volume| {
            let clusters = |bytes: u32| bytes.div_ceil(1 << volume.state.layout.cluster_shift);
            let fits = clusters(end) - clusters(old) <= volume.state.clusters.free;
            fits.then_some(()).ok_or(Error::Full)
        })?;
        let zeros = alloc::vec![0; MAX_TRANSFER.min((size - old) as usize)];
        for offset in (old..size).step_by(zeros.len()) {
            let zeros = &zeros[..zeros.len().min((size - offset) as usize)];
            self.modify(|volume| volume.put(node, offset, zeros))?;
        }
        Ok(())
    }

    /// Writes at an offset that is not past the end.
    fn put(&mut self, node: usize, offset: u32, bytes: &[u8]) -> Result {
        let size = self.state.nodes[node].size;
        // This many of the bytes go to sectors that are in use.
        let in_use = (size as usize).next_multiple_of(SECTOR_SIZE) - offset as usize;
        // A RAM disk can run out of memory, which must fail this request and not a checkpoint.
        let is_direct = bytes.len() >= in_use + LEAST_DIRECT || self.state.layout.is_volatile != 0;
        self.each_extent(node, offset, bytes.len(), true, |volume, position, part| {
            let (old, new) =
                bytes[part.clone()].split_at(in_use.clamp(part.start, part.end) - part.start);
            volume.write_bytes(position, old)?;
            let (first, _) = sector_of(position + old.len() as u64);
            if is_direct && !new.is_empty() {
                return volume.write_unused(first, new.len().div_ceil(SECTOR_SIZE), new);
            }
            for (sector, new) in (first..).zip(new.chunks(SECTOR_SIZE)) {
                volume.blank_block(sector)?[..new.len()].copy_from_slice(new);
            }
            Ok(())
        })?;
        self.node_mut(node).size = size.max(offset + bytes.len() as u32);
        self.save_node(node)
    }

    /// Cuts a file down to `size`, which is not more than it has.
    pub(crate) fn shrink(&mut self, index: usize, size: u32) -> Result {
        let (old, cluster_size) = (
            self.state.nodes[index],
            1 << self.state.layout.cluster_shift,
        );
        if size == 0 {
            self.node_mut(index).first = 0;
            self.discard(old.first)?;
        } else {
            let last = self.cluster_at(index, (size - 1) / cluster_size, false)?;
            if let Some(rest) = self.next(last)? {
                self.end_chain(last)?;
                self.discard(rest)?;
            }
        }
        let node = self.node_mut(index);
        (node.size, node.cursor) = (size, 0);
        self.save_node(index)?;
        // Until a checkpoint, the disk's copy of the file still has the rest of that cluster. `put`
        // would take it for unused and write straight over it, so the checkpoint must come first.
        if size < old.size && !size.is_multiple_of(cluster_size) && !self.changed.is_empty() {
            self.state.change(|state| &mut state.log).is_due = 1;
        }
        Ok(())
    }

    /// Brings the file's entry up to date.
    fn save_node(&mut self, index: usize) -> Result {
        let node = self.state.nodes[index];
        if node.entry_position == 0 {
            return Ok(());
        }
        let mut entry = self.entry_at(node.entry_position)?;
        entry.set_first_cluster(self.state.layout.kind(), node.first);
        entry.set_size(node.size);
        entry.set_modified(self.now.date, self.now.time);
        entry.set_attributes(entry.attributes() | ATTR_ARCHIVE);
        self.write_bytes(node.entry_position, &entry.encode())
    }

    /// Splits `length` bytes of a file into *extents*, which are pieces that are contiguous on the
    /// disk. Calls `visit` with the position of each, and with which of the bytes it holds.
    #[inline]
    fn each_extent(
        &mut self,
        node: usize,
        offset: u32,
        length: usize,
        may_grow: bool,
        mut visit: impl FnMut(&mut Self, u64, Range<usize>) -> Result,
    ) -> Result {
        if length == 0 {
            return Ok(());
        }
        let shift = self.state.layout.cluster_shift;
        let (mut index, within) = (offset >> shift, offset & ((1 << shift) - 1));
        let mut cluster = self.cluster_at(node, index, may_grow)?;
        let mut position = self.state.layout.position_of(cluster) + u64::from(within);
        let mut part = 0..(1 << shift) - within as usize;
        while part.end < length {
            let next = self.follow(cluster, may_grow)?;
            if next != cluster + 1 {
                visit(self, position, part.clone())?;
                (position, part.start) = (self.state.layout.position_of(next), part.end);
            }
            (cluster, index, part.end) = (next, index + 1, part.end + (1 << shift));
        }
        let node = self.node_mut(node);
        (node.cursor, node.cursor_index) = (cluster, index);
        visit(self, position, part.start..length)
    }

    /// The file's cluster number `wanted`. It follows the chain from the cluster that was used last
    /// if it can, so that reading a file in order does not start from the beginning each time.
    #[inline]
    fn cluster_at(&mut self, index: usize, wanted: u32, may_grow: bool) -> Result<u32> {
        let node = self.state.nodes[index];
        let (mut cluster, start) = if node.cursor != 0 && node.cursor_index <= wanted {
            (node.cursor, node.cursor_index)
        } else if node.first == 0 && node.size == 0 && may_grow {
            let first = self.allocate(None)?;
            self.node_mut(index).first = first;
            (first, 0)
        } else if self.state.layout.has(node.first) {
            (node.first, 0)
        } else {
            return Err(Error::Damaged);
        };
        for reached in start + 1..=wanted {
            let is_past_end =
                u64::from(reached) << self.state.layout.cluster_shift >= node.size.into();
            cluster = self.follow(cluster, may_grow && is_past_end)?;
        }
        Ok(cluster)
    }

    /// The cluster after this one. At the chain's end, one is added if it `may_grow`.
    #[inline]
    fn follow(&mut self, cluster: u32, may_grow: bool) -> Result<u32> {
        match self.next(cluster)? {
            Some(next) => Ok(next),
            None if may_grow => self.allocate(Some(cluster)),
            None => Err(Error::Damaged),
        }
    }
}
