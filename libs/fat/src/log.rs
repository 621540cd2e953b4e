//! The log, by which blocks reach the disk all together or not at all.
//!
//! It is a hidden file in one piece. Its first sector is the [`Record`] of a checkpoint that was
//! finished. Then comes the latest transaction: its record, its entries and its blocks.

use alloc::vec::Vec;

use hadris_fat_raw::{ATTR_HIDDEN, ATTR_SYSTEM, ShortEntry, Slot};
use pome_abi::storage::SECTOR_SIZE;
use xxhash_rust::xxh64::xxh64;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::blocks::{Block, sector_of};
use crate::folder::FolderId;
use crate::{BUFFER_SIZE, Disk, Error, Memory, Result, Volume};

pub const NAME: &str = "POMELOG.SYS";
pub const SHORT_NAME: [u8; 11] = *b"POMELOG SYS";
const SIZE: u32 = BUFFER_SIZE as u32;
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

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Record {
    magic: [u8; 8],
    checksum: u64,
    version: u32,
    /// Of the blocks that follow.
    count: u32,
    sequence: u64,
    /// The sum of the hashes of the FAT's sectors. Almost any change by another system alters it.
    fat_sum: u64,
    /// The same for the root folder, if there are orphans. That is where `fsck` would put them.
    root_sum: u64,
    /// The first cluster of each chain that has lost its name and is yet to be freed.
    orphans: [u32; MAX_NODES],
}

const _: () = assert!(size_of::<Record>() == SECTOR_SIZE);

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Entry {
    pub sector: u32,
    unused: u32,
    /// Of what the sector held before.
    old_hash: u64,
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
    is_sealed: u32,
    /// While the log is being created: the sectors by which it is found.
    anchors: [u32; 2],
    /// Not zero if the log's first sector is older than the last checkpoint.
    pub is_unretired: u32,
    unused: u32,
}

pub fn hash(sector: u32, block: &Block) -> u64 {
    xxh64(block, sector.into())
}

/// Where the blocks start in a transaction of `count`, in bytes.
fn blocks_offset(count: usize) -> usize {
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
    fn read_from(bytes: &[u8]) -> Result<Option<Self>> {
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
        for (&sector, &index) in self.changed.range(layout.fat()) {
            let (new, old) = (
                &self.state.blocks[index],
                self.state.entries[index].old_hash,
            );
            record.fat_sum = (record.fat_sum.wrapping_sub(old)).wrapping_add(hash(sector, new));
        }
        for (place, first) in record.orphans.iter_mut().zip(self.orphans()) {
            *place = first;
        }
        if record.orphans[0] != 0 {
            record.root_sum = self.root_sum()?;
        }
        *self.state.change(|state| &mut state.record) = record;
        let log = self.state.change(|state| &mut state.log);
        (log.is_due, log.is_sealed) = (1, 1);
        Ok(())
    }

    fn write_out(&mut self) -> Result {
        let (log, record) = (self.state.log, self.state.record);
        // The data that the blocks refer to must be there before they are.
        self.disk.flush()?;
        let length = self.compose();
        self.store(log.start + 1, length / SECTOR_SIZE, 0)?;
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
        match record.orphans[0] {
            0 => Ok(()),
            _ => self.retire().and_then(|()| self.disk.flush()),
        }
    }

    /// Notes in the log's first sector that the latest transaction need not be replayed. To replay
    /// it would do no harm, so `fsync` does not wait for this.
    pub(crate) fn retire(&mut self) -> Result {
        let (log, record) = (self.state.log, self.state.record);
        if log.is_unretired != 0 && log.is_sealed == 0 {
            Record { count: 0, ..record }.write_to(&mut self.disk.buffer()[..SECTOR_SIZE]);
            self.store(log.start, 1, 0)?;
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
        let places = entries.zip(blocks.chunks_mut(SECTOR_SIZE));
        for ((entry, block), &index) in places.zip(self.changed.values()) {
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
                self.store(anchor, 1, offset + index * SECTOR_SIZE)?;
                self.disk.flush()?;
            }
        }
        let is_fat = |sector: &u32| layout.fat().contains(sector);
        for run in sectors.chunk_by(|last, next| last + 1 == *next && is_fat(last) == is_fat(next))
        {
            let copies = if is_fat(&run[0]) {
                layout.fat_copies
            } else {
                1
            };
            for copy in 0..copies {
                self.store(run[0] + copy * layout.fat_sectors, run.len(), offset)?;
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
        let place = self.add_entry(FolderId::ROOT, NAME, entry)?;
        let start = sector_of(layout.position_of(first)).0;
        self.write_unused(start, 1, &[])?;
        // The root may have had to grow, and then its link to the new cluster is needed too.
        let link = last_of_root.map_or(0, |last| sector_of(layout.link_of(last)).0);
        let log = self.state.change(|state| &mut state.log);
        (log.start, log.is_due, log.anchors) = (start, 1, [sector_of(place).0, link]);
        Ok(())
    }

    /// Finds the log, and takes over what a power cut has left unfinished in it. That is done only
    /// in the state, so it works on a read-only disk too.
    pub(crate) fn recover(&mut self) -> Result {
        let Some(first) = self.find_log()? else {
            return self.survey().map(|sum| self.start_from(0, sum));
        };
        let start = sector_of(self.state.layout.position_of(first)).0;
        let bytes = self.fetch(start, BUFFER_SIZE / SECTOR_SIZE)?.to_vec();
        let (finished, latest) = bytes.split_at(SECTOR_SIZE);
        let finished = Record::read_from(finished)?.unwrap_or_else(Record::new_zeroed);
        let unfinished = Record::read_from(latest)?.filter(|it| it.sequence > finished.sequence);
        let record = unfinished.unwrap_or(finished);

        let mut is_ours = self.load(record.count as usize, latest)?;
        let mut sum = self.survey()?;
        is_ours &= sum == record.fat_sum;
        if is_ours {
            *self.state.change(|state| &mut state.record) = record;
            let log = self.state.change(|state| &mut state.log);
            (log.is_due, log.is_sealed) = (log.count, log.count);
            if record.orphans[0] != 0 && self.root_sum()? == record.root_sum {
                let mut orphans = record.orphans.into_iter().filter(|&first| first != 0);
                orphans.try_for_each(|first| self.discard(first))?;
            }
        } else {
            // Another system has changed the volume since, so the log is out of date.
            if self.state.log.count != 0 {
                self.state.change(|state| &mut state.log).count = 0;
                self.forget();
                sum = self.survey()?;
            }
            self.start_from(record.sequence, sum);
        }

        let count = SIZE.div_ceil(1 << self.state.layout.cluster_shift);
        if self
            .chain_so_far(first, count)?
            .into_iter()
            .eq(first..first + count)
        {
            self.state.change(|state| &mut state.log).start = start;
        }
        Ok(())
    }

    fn start_from(&mut self, sequence: u64, fat_sum: u64) {
        let record = self.state.change(|state| &mut state.record);
        (record.sequence, record.fat_sum) = (sequence, fat_sum);
    }

    /// Makes the blocks of a transaction the changed ones. Returns whether each home holds either
    /// its old contents or its new ones.
    fn load(&mut self, count: usize, transaction: &[u8]) -> Result<bool> {
        let entries = transaction[SECTOR_SIZE..].chunks(size_of::<Entry>());
        let (blocks, _) = transaction[blocks_offset(count)..].as_chunks();
        for (entry, block) in entries.zip(blocks).take(count) {
            let entry = Entry::read_from_bytes(entry).or(Err(Error::Io))?;
            let sector = entry.sector;
            if !(1..self.state.layout.sectors).contains(&sector)
                || self.changed.contains_key(&sector)
            {
                return Ok(false);
            }
            let home = &self.stored(sector)?[0];
            if home != block && ![ANYTHING, hash(sector, home)].contains(&entry.old_hash) {
                return Ok(false);
            }
            // The checkpoint was sealed, so this may be the block that is kept for last.
            let index = self.changed.len();
            self.changed.insert(sector, index);
            self.state.change(|state| &mut state.log).count += 1;
            *self.state.change(|state| &mut state.entries[index]) = entry;
            *self.state.change(|state| &mut state.blocks[index]) = *block;
        }
        Ok(true)
    }

    /// Its first cluster. The FAT may be half written, so this trusts it as little as it can.
    fn find_log(&mut self) -> Result<Option<u32>> {
        let layout = self.state.layout;
        let is_log = |entry: &ShortEntry| {
            let first = entry.first_cluster(layout.kind());
            let end = first.saturating_add(SIZE.div_ceil(1 << layout.cluster_shift) - 1);
            entry.name() == SHORT_NAME
                && entry.size() == SIZE
                && first >= 2
                && end <= layout.max_cluster
        };
        for sector in self.root_sectors()? {
            for slot in self.block(sector)?.as_chunks().0 {
                match Slot::parse(slot) {
                    Slot::End => return Ok(None),
                    Slot::Short(entry) if is_log(&entry) => {
                        return Ok(Some(entry.first_cluster(layout.kind())));
                    }
                    _ => {}
                }
            }
        }
        Ok(None)
    }

    /// A chain up to any damage in it.
    fn chain_so_far(&mut self, first: u32, limit: u32) -> Result<Vec<u32>> {
        match self.chain(first, limit) {
            (clusters, Ok(()) | Err(Error::Damaged)) => Ok(clusters),
            (_, Err(error)) => Err(error),
        }
    }

    /// Those of FAT32's root.
    fn root_clusters(&mut self) -> Result<Vec<u32>> {
        let layout = self.state.layout;
        self.chain_so_far(layout.root_cluster, layout.max_folder_clusters())
    }

    fn root_sectors(&mut self) -> Result<Vec<u32>> {
        let layout = self.state.layout;
        let clusters = self.root_clusters()?.into_iter();
        let fixed = layout.root_start..layout.root_start + layout.root_sectors;
        Ok(fixed
            .chain(clusters.flat_map(|cluster| layout.sectors_of(cluster)))
            .collect())
    }

    fn root_sum(&mut self) -> Result<u64> {
        let mut sum = 0_u64;
        for sector in self.root_sectors()? {
            sum = sum.wrapping_add(hash(sector, self.block(sector)?));
        }
        Ok(sum)
    }
}
