//! The volume's sectors as requests see them.
//!
//! A read looks first among the blocks that have changed since the last checkpoint, then in a
//! cache, and only then on the disk. A write changes a block, which reaches the disk at the next
//! checkpoint. The one exception is [`Volume::write_unused`], for sectors that nothing refers to
//! yet.
//!
//! Sectors, and *positions* in bytes, count from the start of the volume.

use alloc::boxed::Box;
use core::ops::Range;

use pome_abi::storage::SECTOR_SIZE;
use zerocopy::{FromZeros, IntoBytes};

use crate::log::{self, CAPACITY};
use crate::{Disk, Error, Memory, Result, Volume};

pub type Block = [u8; SECTOR_SIZE];

/// The disk is read this many sectors at a time.
const LINE_SECTORS: u32 = 8;
const LINES: usize = 64;
const NO_LINE: u32 = u32::MAX;
/// A longer read goes past the cache, which it would only empty.
const LONGEST_CACHED: usize = 16 << 10;

#[derive(FromZeros)]
struct Line {
    number: u32,
    blocks: [Block; LINE_SECTORS as usize],
}

/// A direct-mapped cache of what the disk holds: each line has one slot that it can be in.
pub struct Cache([Option<Box<Line>>; LINES]);

impl Cache {
    pub fn new() -> Self {
        Self([const { None }; _])
    }

    fn line_of(&mut self, sector: u32) -> Option<&mut Line> {
        let number = sector / LINE_SECTORS;
        let line = self.0[number as usize % LINES].as_deref_mut();
        line.filter(|line| line.number == number)
    }

    /// Notes that `block` has been written to the disk.
    pub fn update(&mut self, sector: u32, block: &Block) {
        if let Some(line) = self.line_of(sector) {
            line.blocks[(sector % LINE_SECTORS) as usize] = *block;
        }
    }

    fn evict(&mut self, sectors: Range<u32>) {
        let first = sectors.start - sectors.start % LINE_SECTORS;
        for sector in (first..sectors.end).step_by(LINE_SECTORS as usize) {
            if let Some(line) = self.line_of(sector) {
                line.number = NO_LINE;
            }
        }
    }
}

pub fn position_of(sector: u32) -> u64 {
    u64::from(sector) * SECTOR_SIZE as u64
}

/// The sector that holds `position`, and the offset in it.
pub fn sector_of(position: u64) -> (u32, usize) {
    let size = SECTOR_SIZE as u64;
    ((position / size) as u32, (position % size) as usize)
}

impl<D: Disk, M: Memory> Volume<D, M> {
    /// Reads from the disk itself.
    pub(crate) fn read_from_disk(&mut self, sector: u32, count: usize) -> Result<&mut [u8]> {
        let start = self.state.layout.start + u64::from(sector);
        self.disk.read(start, count)?;
        Ok(&mut self.disk.buffer()[..count * SECTOR_SIZE])
    }

    /// Writes to the disk itself, from `offset` in its buffer.
    pub(crate) fn write_to_disk(&mut self, sector: u32, count: usize, offset: usize) -> Result {
        let start = self.state.layout.start + u64::from(sector);
        self.disk.write(start, count, offset)
    }

    /// What the disk holds from `sector` to the end of its line.
    #[inline]
    pub(crate) fn stored(&mut self, sector: u32) -> Result<&[Block]> {
        if self.cache.line_of(sector).is_none() {
            self.load_line(sector / LINE_SECTORS)?;
        }
        let line = self.cache.line_of(sector).ok_or(Error::Io)?;
        Ok(&line.blocks[(sector % LINE_SECTORS) as usize..])
    }

    #[cold]
    fn load_line(&mut self, number: u32) -> Result {
        let first = number * LINE_SECTORS;
        let left = self.state.layout.sectors.checked_sub(first);
        let count = left.ok_or(Error::Damaged)?.min(LINE_SECTORS) as usize;
        self.read_from_disk(first, count)?;
        let line = self.cache.0[number as usize % LINES]
            .get_or_insert_with(|| Box::new(Line::new_zeroed()));
        let bytes = line.blocks[..count].as_mut_bytes();
        bytes.copy_from_slice(&self.disk.buffer()[..bytes.len()]);
        line.number = number;
        Ok(())
    }

    /// The sector's present contents.
    #[inline]
    pub(crate) fn block(&mut self, sector: u32) -> Result<&Block> {
        match self.changed.get(&sector) {
            Some(&index) => Ok(&self.state.blocks[index]),
            None => Ok(&self.stored(sector)?[0]),
        }
    }

    /// The same, to be changed.
    pub(crate) fn block_mut(&mut self, sector: u32) -> Result<&mut Block> {
        if let Some(&index) = self.changed.get(&sector) {
            return Ok(self.state.change(|state| &mut state.blocks[index]));
        }
        let old = self.stored(sector)?[0];
        let block = self.add_block(sector, log::hash(sector, &old))?;
        *block = old;
        Ok(block)
    }

    /// A block of zeros, for a sector that holds nothing of use.
    pub(crate) fn blank_block(&mut self, sector: u32) -> Result<&mut Block> {
        let block = match self.changed.get(&sector) {
            Some(&index) => self.state.change(|state| &mut state.blocks[index]),
            None => self.add_block(sector, log::ANYTHING)?,
        };
        block.fill(0);
        Ok(block)
    }

    /// Adds the sector to the changed blocks. `old_hash` is that of what the disk has there.
    pub(crate) fn add_block(&mut self, sector: u32, old_hash: u64) -> Result<&mut Block> {
        let index = self.changed.len();
        // The last is kept for FAT32's count of free clusters.
        if index + usize::from(sector != self.state.layout.fs_info) >= CAPACITY {
            self.wants_checkpoint = true;
            return Err(Error::Full);
        }
        self.state.change(|state| &mut state.log).count += 1;
        *self.state.change(|state| &mut state.entries[index]) = log::Entry::new(sector, old_hash);
        self.changed.insert(sector, index);
        Ok(self.state.change(|state| &mut state.blocks[index]))
    }

    pub(crate) fn read_bytes(&mut self, position: u64, bytes: &mut [u8]) -> Result {
        let (first, offset) = sector_of(position);
        let count = (offset + bytes.len()).div_ceil(SECTOR_SIZE);
        if bytes.len() > LONGEST_CACHED {
            bytes.copy_from_slice(&self.read_from_disk(first, count)?[offset..][..bytes.len()]);
        } else {
            let mut done = 0;
            while done < bytes.len() {
                let (sector, offset) = sector_of(position + done as u64);
                let stored = &self.stored(sector)?.as_flattened()[offset..];
                let length = stored.len().min(bytes.len() - done);
                bytes[done..][..length].copy_from_slice(&stored[..length]);
                done += length;
            }
        }
        // That was the disk's version. Now copy any changed blocks over it.
        if self.changed.is_empty() {
            return Ok(());
        }
        for (&sector, &index) in self.changed.range(first..first + count as u32) {
            let start = position_of(sector).max(position);
            let newer = &self.state.blocks[index][sector_of(start).1..];
            let rest = &mut bytes[(start - position) as usize..];
            let length = newer.len().min(rest.len());
            rest[..length].copy_from_slice(&newer[..length]);
        }
        Ok(())
    }

    /// Writes by way of the log.
    pub(crate) fn write_bytes(&mut self, mut position: u64, mut bytes: &[u8]) -> Result {
        while !bytes.is_empty() {
            let (sector, offset) = sector_of(position);
            let (part, rest) = bytes.split_at(bytes.len().min(SECTOR_SIZE - offset));
            self.block_mut(sector)?[offset..][..part.len()].copy_from_slice(part);
            (position, bytes) = (position + part.len() as u64, rest);
        }
        Ok(())
    }

    /// Writes `bytes`, and then zeros, straight to `count` sectors. Nothing on the disk may refer to
    /// those yet, so it does no harm if the request is undone or the power fails.
    pub(crate) fn write_unused(&mut self, sector: u32, count: usize, bytes: &[u8]) -> Result {
        let (start, rest) = self.disk.buffer()[..count * SECTOR_SIZE].split_at_mut(bytes.len());
        start.copy_from_slice(bytes);
        rest.fill(0);
        self.cache.evict(sector..sector + count as u32);
        self.write_to_disk(sector, count, 0)
    }
}
