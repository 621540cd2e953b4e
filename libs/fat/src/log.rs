//! The write-ahead log, by which changed blocks reach the disk all together or not at all.
//!
//! One request may change several sectors, and the power can fail between any two writes. So a
//! checkpoint first writes all the changed blocks to the log, with a checksum. That is one
//! *transaction*. Only when the disk has stored it is each block written to its home. After a power
//! cut, a transaction whose checksum is right is written home again, and any other is ignored,
//! since no home has changed yet. `replay.rs` does that.
//!
//! The log is a hidden file in one piece:
//!
//! ```text
//! sector 0    the Record of a transaction that is known to be home ("retired")
//! sector 1    the Record of the latest transaction
//! then        an Entry for each of its blocks, which names the block's home
//! then        the blocks
//! ```
//!
//! Another system may use the disk after the power cut, and know nothing of the log. So a
//! transaction also has hashes of what it expects to find, and is ignored if the volume has
//! changed.

use alloc::vec::Vec;

use hadris_fat_raw::{ATTR_HIDDEN, ATTR_SYSTEM};
use pome_abi::storage::SECTOR_SIZE;
use xxhash_rust::xxh64::xxh64;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::blocks::{Block, sector_of};
use crate::folder::FolderId;
use crate::{BUFFER_SIZE, Disk, Error, Memory, Result, Volume};

pub const NAME: &str = "POMELOG.SYS";
pub const SHORT_NAME: [u8; 11] = *b"POMELOG SYS";
pub const SIZE: u32 = BUFFER_SIZE as u32;
const MAGIC: [u8; 8] = *b"Pome log";
const VERSION: u32 = 1;
/// A record's checksum covers what follows this many of its bytes.
const UNCHECKED: usize = 16;

/// The most blocks in a transaction.
pub const CAPACITY: usize = 240;
/// As many as a record can list.
pub const MAX_NODES: usize = 116;
/// In place of the hash of a sector that was not in use.
pub const ANYTHING: u64 = 0;
/// The offset of the count of free clusters, in FAT32's FSInfo sector.
const FREE_COUNT: usize = 488;

/// The header of a transaction.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Record {
    magic: [u8; 8],
    checksum: u64,
    version: u32,
    /// How many blocks follow.
    pub count: u32,
    /// Goes up by one with each transaction.
    pub sequence: u64,
    /// The sum of the hashes of the FAT's sectors. Almost any change by another system alters it.
    pub fat_sum: u64,
    /// The same for the root folder, if there are orphans. That is where `fsck` would put them.
    pub root_sum: u64,
    /// The first cluster of each chain that has lost its name and is yet to be freed.
    pub orphans: [u32; MAX_NODES],
}

const _: () = assert!(size_of::<Record>() == SECTOR_SIZE);

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Entry {
    pub sector: u32,
    unused: u32,
    /// The hash of what the sector held before.
    pub old_hash: u64,
}

impl Entry {
    pub fn new(sector: u32, old_hash: u64) -> Self {
        Self {
            sector,
            unused: 0,
            old_hash,
        }
    }
}

/// How the log stands. This is in the saved state, so a new server can finish a checkpoint.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Log {
    /// Its first sector, or zero if the volume has none yet.
    pub start: u32,
    /// How many blocks have changed.
    pub count: u32,
    /// Not zero if no more blocks may change until a checkpoint has finished.
    pub is_due: u32,
    /// Not zero once that checkpoint has its record. Each try then writes the very same bytes, so
    /// it cannot spoil what an earlier one has left in the log.
    pub is_sealed: u32,
    /// While the log is being created: the sectors by which it is found, which must be written
    /// first.
    anchors: [u32; 2],
    /// Not zero if the log's first sector is older than the last checkpoint.
    pub is_unretired: u32,
    unused: u32,
}

pub fn hash(sector: u32, block: &Block) -> u64 {
    xxh64(block, sector.into())
}

/// Where the blocks start in a transaction of `count`, in bytes.
pub fn blocks_offset(count: usize) -> usize {
    SECTOR_SIZE + (count * size_of::<Entry>()).next_multiple_of(SECTOR_SIZE)
}

fn length_of(count: usize) -> usize {
    blocks_offset(count) + count * SECTOR_SIZE
}

impl Record {
    /// Puts it at the start of `bytes`, with a checksum of them all.
    fn write_to(mut self, bytes: &mut [u8]) {
        bytes[..SECTOR_SIZE].copy_from_slice(self.as_bytes());
        self.checksum = xxh64(&bytes[UNCHECKED..], 0);
        bytes[..UNCHECKED].copy_from_slice(&self.as_bytes()[..UNCHECKED]);
    }

    /// The record at the start of `bytes`, if it and all that belongs to it are whole.
    pub fn read_from(bytes: &[u8]) -> Result<Option<Self>> {
        let (record, _) = Self::read_from_prefix(bytes).or(Err(Error::Io))?;
        if record.magic == MAGIC && record.version > VERSION {
            return Err(Error::NewerLog);
        }
        let count = record.count as usize;
        let all = bytes.get(UNCHECKED..length_of(count));
        let is_whole = all.is_some_and(|all| xxh64(all, 0) == record.checksum);
        Ok((record.magic == MAGIC && count <= CAPACITY && is_whole).then_some(record))
    }
}

impl<D: Disk, M: Memory> Volume<D, M> {
    /// Takes the changed blocks to the log, and then to their homes.
    pub(crate) fn checkpoint(&mut self) -> Result {
        if self.changed.is_empty() {
            return Ok(());
        }
        if self.state.log.start == 0 {
            return Err(Error::NoLog);
        }
        if self.state.log.is_sealed == 0 {
            self.attempt(Self::seal)?;
        }
        self.attempt(Self::write_out)
    }

    /// Makes the transaction's record. From here on, its blocks cannot change.
    fn seal(&mut self) -> Result {
        let (layout, free) = (self.state.layout, self.state.clusters.free.to_le_bytes());
        if layout.fs_info != 0 && self.block(layout.fs_info)?[FREE_COUNT..][..4] != free {
            self.block_mut(layout.fs_info)?[FREE_COUNT..][..4].copy_from_slice(&free);
        }
        let mut record = Record {
            magic: MAGIC,
            version: VERSION,
            count: self.state.log.count,
            sequence: self.state.record.sequence + 1,
            fat_sum: self.state.record.fat_sum,
            ..Record::new_zeroed()
        };
        // Update the sum for the sectors that have changed, which saves reading the whole FAT.
        for (&sector, &index) in self.changed.range(layout.fat()) {
            let (new, old) = (
                &self.state.blocks[index],
                self.state.entries[index].old_hash,
            );
            record.fat_sum = (record.fat_sum.wrapping_sub(old)).wrapping_add(hash(sector, new));
        }
        for (slot, first) in record.orphans.iter_mut().zip(self.orphans()) {
            *slot = first;
        }
        if record.orphans[0] != 0 {
            record.root_sum = self.root_sum()?;
        }
        *self.state.change(|state| &mut state.record) = record;
        let log = self.state.change(|state| &mut state.log);
        log.is_due = 1;
        log.is_sealed = 1;
        Ok(())
    }

    /// Writes the sealed transaction to the log, and then its blocks to their homes. A disk may
    /// reorder writes, so a flush stands between each step and the next.
    fn write_out(&mut self) -> Result {
        let (log, record) = (self.state.log, self.state.record);
        // The data that the blocks refer to must be there before they are.
        self.disk.flush()?;
        let length = self.compose();
        self.write_to_disk(log.start + 1, length / SECTOR_SIZE, 0)?;
        // This commits them. No home may change before.
        self.disk.flush()?;
        self.write_homes()?;
        // The log may be reused only when nothing depends on it.
        self.disk.flush()?;

        for (sector, index) in core::mem::take(&mut self.changed) {
            self.cache.update(sector, &self.state.blocks[index]);
        }
        *self.state.change(|state| &mut state.log) = Log {
            start: log.start,
            is_unretired: 1,
            ..Log::new_zeroed()
        };
        self.release_freed();
        // Orphans must be in the first sector before anything else is written, since that may
        // spoil this transaction, or make it look out of date.
        if record.orphans[0] != 0 {
            self.retire()?;
            self.disk.flush()?;
        }
        Ok(())
    }

    /// Notes in the log's first sector that the latest transaction need not be replayed. To replay
    /// it would do no harm, so `fsync` does not wait for this.
    pub(crate) fn retire(&mut self) -> Result {
        let (log, record) = (self.state.log, self.state.record);
        if log.is_unretired != 0 && log.is_sealed == 0 {
            Record { count: 0, ..record }.write_to(&mut self.disk.buffer()[..SECTOR_SIZE]);
            self.write_to_disk(log.start, 1, 0)?;
            self.state.change(|state| &mut state.log).is_unretired = 0;
        }
        Ok(())
    }

    /// Puts the transaction in the disk's buffer, in the order of its sectors. Returns its length.
    fn compose(&mut self) -> usize {
        let count = self.changed.len();
        let bytes = &mut self.disk.buffer()[..length_of(count)];
        let (head, blocks) = bytes.split_at_mut(blocks_offset(count));
        head[SECTOR_SIZE..].fill(0);
        let entries = head[SECTOR_SIZE..].chunks_mut(size_of::<Entry>());
        let slots = entries.zip(blocks.chunks_mut(SECTOR_SIZE));
        for ((entry, block), &index) in slots.zip(self.changed.values()) {
            entry.copy_from_slice(self.state.entries[index].as_bytes());
            block.copy_from_slice(&self.state.blocks[index]);
        }
        self.state.record.write_to(bytes);
        bytes.len()
    }

    /// Writes the blocks from where [`Self::compose`] has put them.
    fn write_homes(&mut self) -> Result {
        let (layout, sectors) = (
            self.state.layout,
            Vec::from_iter(self.changed.keys().copied()),
        );
        let mut offset = blocks_offset(sectors.len());
        for anchor in self.state.log.anchors {
            if let Ok(index) = sectors.binary_search(&anchor) {
                self.write_to_disk(anchor, 1, offset + index * SECTOR_SIZE)?;
                self.disk.flush()?;
            }
        }
        let is_fat = |sector: &u32| layout.fat().contains(sector);
        // Neighbouring sectors go in one request. Those of the FAT go to each of its copies.
        for run in sectors.chunk_by(|last, next| last + 1 == *next && is_fat(last) == is_fat(next))
        {
            let copies = if is_fat(&run[0]) {
                layout.fat_copies
            } else {
                1
            };
            for copy in 0..copies {
                self.write_to_disk(run[0] + copy * layout.fat_sectors, run.len(), offset)?;
            }
            offset += run.len() * SECTOR_SIZE;
        }
        Ok(())
    }

    /// Gives the volume a log, in that log's own first transaction.
    pub(crate) fn create_log(&mut self) -> Result {
        if self.find(FolderId::ROOT, NAME)?.is_some() {
            return Err(Error::NoLog);
        }
        let layout = self.state.layout;
        let first = self.allocate_run(SIZE.div_ceil(1 << layout.cluster_shift))?;
        let last_of_root = self.root_clusters()?.last().copied();
        let mut entry = self.new_entry(ATTR_HIDDEN | ATTR_SYSTEM, first);
        entry.set_size(SIZE);
        let entry_position = self.add_entry(FolderId::ROOT, NAME, entry)?;
        let start = sector_of(layout.position_of(first)).0;
        self.write_unused(start, 1, &[])?;
        // The root may have had to grow, and then its link to the new cluster is needed too.
        let link = last_of_root.map_or(0, |last| sector_of(layout.link_of(last)).0);
        let log = self.state.change(|state| &mut state.log);
        log.start = start;
        log.is_due = 1;
        log.anchors = [sector_of(entry_position).0, link];
        Ok(())
    }

    /// A chain up to any damage in it.
    pub(crate) fn chain_so_far(&mut self, first: u32, limit: u32) -> Result<Vec<u32>> {
        match self.chain(first, limit) {
            (clusters, Ok(()) | Err(Error::Damaged)) => Ok(clusters),
            (_, Err(error)) => Err(error),
        }
    }

    /// The clusters of FAT32's root folder.
    fn root_clusters(&mut self) -> Result<Vec<u32>> {
        let layout = self.state.layout;
        self.chain_so_far(layout.root_cluster, layout.max_folder_clusters())
    }

    pub(crate) fn root_sectors(&mut self) -> Result<Vec<u32>> {
        let layout = self.state.layout;
        let clusters = self.root_clusters()?.into_iter();
        let fixed = layout.root_start..layout.root_start + layout.root_sectors;
        Ok(fixed
            .chain(clusters.flat_map(|cluster| layout.sectors_of(cluster)))
            .collect())
    }

    /// The sum of the hashes of the root folder's sectors.
    pub(crate) fn root_sum(&mut self) -> Result<u64> {
        let mut sum = 0_u64;
        for sector in self.root_sectors()? {
            sum = sum.wrapping_add(hash(sector, self.block(sector)?));
        }
        Ok(sum)
    }
}
