//! Recovery from a power cut, which is done each time that the volume is mounted.
//!
//! If the log holds a whole transaction that may not have reached its homes, its blocks become the
//! changed blocks again. Requests see them at once, and the next checkpoint writes them home. To
//! write a block twice does no harm, so it does not matter how far the last try got.

use hadris_fat_raw::{FIRST_DATA_CLUSTER, ShortEntry, Slot};
use pome_abi::storage::SECTOR_SIZE;
use zerocopy::{FromBytes, FromZeros};

use crate::blocks::sector_of;
use crate::log::{ANYTHING, Entry, Record, SHORT_NAME, SIZE, blocks_offset, hash};
use crate::{BUFFER_SIZE, Disk, Error, Memory, Result, Volume};

impl<D: Disk, M: Memory> Volume<D, M> {
    /// Finds the log, and takes over what a power cut has left unfinished in it. That is done only
    /// in the state, so it works on a read-only disk too.
    pub(crate) fn recover(&mut self) -> Result {
        let Some(first) = self.find_log()? else {
            let sum = self.scan_fat()?;
            self.start_from(0, sum);
            return Ok(());
        };
        let start = sector_of(self.state.layout.position_of(first)).0;
        let bytes = self
            .read_from_disk(start, BUFFER_SIZE / SECTOR_SIZE)?
            .to_vec();
        let (finished, latest) = bytes.split_at(SECTOR_SIZE);
        let finished = Record::read_from(finished)?.unwrap_or_else(Record::new_zeroed);
        let unfinished =
            Record::read_from(latest)?.filter(|latest| latest.sequence > finished.sequence);
        let record = unfinished.unwrap_or(finished);

        let mut is_up_to_date = self.load(record.count as usize, latest)?;
        let mut sum = self.scan_fat()?;
        is_up_to_date &= sum == record.fat_sum;
        if is_up_to_date {
            *self.state.change(|state| &mut state.record) = record;
            let log = self.state.change(|state| &mut state.log);
            // If there are blocks, they are a sealed transaction that is waiting to be written out.
            log.is_due = log.count;
            log.is_sealed = log.count;
            if record.orphans[0] != 0 && self.root_sum()? == record.root_sum {
                let mut orphans = record.orphans.into_iter().filter(|&first| first != 0);
                orphans.try_for_each(|first| self.discard(first))?;
            }
        } else {
            // Another system has changed the volume since, so the log is out of date.
            if self.state.log.count != 0 {
                self.state.change(|state| &mut state.log).count = 0;
                self.rebuild_caches();
                sum = self.scan_fat()?;
            }
            self.start_from(record.sequence, sum);
        }

        let count = SIZE.div_ceil(1 << self.state.layout.cluster_shift);
        // The log can be written only if it is still in one piece.
        let clusters = self.chain_so_far(first, count)?;
        if clusters.into_iter().eq(first..first + count) {
            self.state.change(|state| &mut state.log).start = start;
        }
        Ok(())
    }

    fn start_from(&mut self, sequence: u64, fat_sum: u64) {
        let record = self.state.change(|state| &mut state.record);
        record.sequence = sequence;
        record.fat_sum = fat_sum;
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

    /// The log's first cluster. The FAT may be half written, so this trusts it as little as it can.
    fn find_log(&mut self) -> Result<Option<u32>> {
        let layout = self.state.layout;
        let is_log = |entry: &ShortEntry| {
            let first = entry.first_cluster(layout.kind());
            let end = first.saturating_add(SIZE.div_ceil(1 << layout.cluster_shift) - 1);
            entry.name() == SHORT_NAME
                && entry.size() == SIZE
                && first >= FIRST_DATA_CLUSTER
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
}
