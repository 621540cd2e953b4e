//! The file allocation table, which gives FAT its name.
//!
//! The disk is divided into *clusters*, and the table has an entry for each. The entry holds the
//! number of the file's next cluster, or says that this is its last, or that it is free. So a file
//! is a linked list, called a *chain*.

use alloc::vec::Vec;

use hadris_fat_raw::{FIRST_DATA_CLUSTER, FatKind};
use pome_abi::storage::SECTOR_SIZE;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::blocks::{position_of, sector_of};
use crate::{Disk, Error, Memory, Result, Volume, log};

const FREE: u32 = 0;
/// How much of the FAT is read at a time when it is scanned. It is a whole number of entries.
const SCAN_SECTORS: u32 = 96;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Clusters {
    pub free: u32,
    /// Where the search for a free one starts.
    next: u32,
    /// All that were freed since the last checkpoint are in this range. The disk still has them in
    /// their old files, so none in it is used again until then.
    freed_start: u32,
    freed_end: u32,
}

impl<D: Disk, M: Memory> Volume<D, M> {
    /// The cluster's entry in the table.
    #[inline]
    fn link(&mut self, cluster: u32) -> Result<u32> {
        let (kind, position) = (self.state.layout.kind(), self.state.layout.link_of(cluster));
        let (sector, offset) = sector_of(position);
        // Only in FAT12 can an entry lie across two sectors.
        if offset == SECTOR_SIZE - 1 {
            let bytes = [self.block(sector)?[offset], self.block(sector + 1)?[0]];
            return Ok(kind.decode(cluster.into(), &bytes));
        }
        Ok(kind.decode(cluster.into(), &self.block(sector)?[offset..]) & kind.mask())
    }

    pub(crate) fn set_link(&mut self, cluster: u32, value: u32) -> Result {
        let (kind, position) = (self.state.layout.kind(), self.state.layout.link_of(cluster));
        let (sector, offset) = sector_of(position);
        if offset == SECTOR_SIZE - 1 {
            let mut bytes = [self.block(sector)?[offset], self.block(sector + 1)?[0]];
            kind.encode(cluster.into(), value, &mut bytes);
            return self.write_bytes(position, &bytes);
        }
        kind.encode(
            cluster.into(),
            value,
            &mut self.block_mut(sector)?[offset..],
        );
        Ok(())
    }

    /// The cluster after this one, unless it is the last.
    #[inline]
    pub(crate) fn next(&mut self, cluster: u32) -> Result<Option<u32>> {
        let (link, layout) = (self.link(cluster)?, &self.state.layout);
        layout
            .kind()
            .next(link, layout.max_cluster)
            .or(Err(Error::Damaged))
    }

    pub(crate) fn end_chain(&mut self, cluster: u32) -> Result {
        self.set_link(cluster, self.state.layout.kind().end_of_chain())
    }

    /// As much of a chain as can be followed, and whether it ends within `limit` clusters.
    pub(crate) fn chain(&mut self, first: u32, limit: u32) -> (Vec<u32>, Result) {
        let (mut clusters, mut next) = (Vec::new(), Ok(Some(first)));
        while let Ok(Some(cluster)) = next {
            if !self.state.layout.has(cluster) || clusters.len() == limit as usize {
                return (clusters, Err(Error::Damaged));
            }
            clusters.push(cluster);
            next = self.next(cluster);
        }
        (clusters, next.map(drop))
    }

    /// Adds a cluster to the chain that ends with `last`, or starts a chain.
    pub(crate) fn allocate(&mut self, last: Option<u32>) -> Result<u32> {
        let (clusters, max) = (self.state.clusters, self.state.layout.max_cluster);
        if clusters.free == 0 {
            return Err(Error::Full);
        }
        for cluster in (clusters.next..max + 1).chain(FIRST_DATA_CLUSTER..clusters.next) {
            let is_just_freed = (clusters.freed_start..clusters.freed_end).contains(&cluster);
            if !is_just_freed && self.link(cluster)? == FREE {
                return self.take(cluster, last).map(|()| cluster);
            }
        }
        // The only free clusters are those that must wait for a checkpoint.
        self.wants_checkpoint = true;
        Err(Error::Full)
    }

    /// Makes a free cluster the end of the chain that ended with `last`.
    fn take(&mut self, cluster: u32, last: Option<u32>) -> Result {
        let clusters = self.state.change(|state| &mut state.clusters);
        clusters.free -= 1;
        clusters.next = cluster + 1;
        self.end_chain(cluster)?;
        last.map_or(Ok(()), |last| self.set_link(last, cluster))
    }

    /// Makes a chain of `count` clusters in one piece, for the log, and returns the first.
    pub(crate) fn allocate_run(&mut self, count: u32) -> Result<u32> {
        let mut first = FIRST_DATA_CLUSTER;
        for cluster in FIRST_DATA_CLUSTER..=self.state.layout.max_cluster {
            if self.link(cluster)? != FREE {
                first = cluster + 1;
            } else if cluster + 1 - first == count {
                for taken in first..=cluster {
                    self.take(taken, (taken > first).then(|| taken - 1))?;
                }
                return Ok(first);
            }
        }
        Err(Error::NoLog)
    }

    /// Frees the first cluster of a chain, and returns the next.
    pub(crate) fn free(&mut self, cluster: u32) -> Result<Option<u32>> {
        let next = self.next(cluster)?;
        self.set_link(cluster, FREE)?;
        let clusters = self.state.change(|state| &mut state.clusters);
        if clusters.freed_end == 0 || cluster < clusters.freed_start {
            clusters.freed_start = cluster;
        }
        clusters.freed_end = clusters.freed_end.max(cluster + 1);
        clusters.free += 1;
        Ok(next)
    }

    /// Called when a checkpoint has finished.
    pub(crate) fn release_freed(&mut self) {
        let is_volatile = self.state.layout.is_volatile != 0;
        let clusters = self.state.change(|state| &mut state.clusters);
        // A RAM disk takes memory up to the last sector that was ever written.
        if is_volatile && clusters.freed_end != 0 {
            clusters.next = clusters.next.min(clusters.freed_start);
        }
        (clusters.freed_start, clusters.freed_end) = (0, 0);
    }

    /// Reads the whole FAT to count the free clusters, and returns the sum of its sectors' hashes.
    pub(crate) fn scan_fat(&mut self) -> Result<u64> {
        let (layout, mut sum) = (self.state.layout, 0_u64);
        let (mut free, mut first_free, mut cluster) = (0, None, 0);
        let mut buffer = alloc::vec![0; SCAN_SECTORS as usize * SECTOR_SIZE];
        for start in layout.fat().step_by(SCAN_SECTORS as usize) {
            let count = SCAN_SECTORS.min(layout.fat().end - start);
            let bytes = &mut buffer[..count as usize * SECTOR_SIZE];
            self.read_bytes(position_of(start), bytes)?;
            for (sector, block) in (start..).zip(bytes.as_chunks().0) {
                sum = sum.wrapping_add(log::hash(sector, block));
            }
            let entries = (bytes.len() as u64 * 8 / layout.kind().entry_bits()) as u32;
            let entries = entries.min((layout.max_cluster + 1).saturating_sub(cluster));
            let (count, first) = count_free(layout.kind(), bytes, entries);
            free += count;
            first_free = first_free.or(first.map(|index| cluster + index));
            cluster += entries;
        }
        *self.state.change(|state| &mut state.clusters) = Clusters {
            free,
            next: first_free.unwrap_or(0).max(FIRST_DATA_CLUSTER),
            freed_start: 0,
            freed_end: 0,
        };
        // The first two entries are no clusters, and are never zero in a FAT.
        match first_free {
            Some(..FIRST_DATA_CLUSTER) => Err(Error::Damaged),
            _ => Ok(sum),
        }
    }
}

/// How many of the first `entries` in a part of the FAT are free, and the index of the first such.
fn count_free(kind: FatKind, bytes: &[u8], entries: u32) -> (u32, Option<u32>) {
    let is_free = |&index: &u32| {
        let entry = &bytes[kind.entry_offset(index.into()) as usize..];
        kind.decode(index.into(), entry) & kind.mask() == FREE
    };
    let count = (0..entries).filter(is_free).count();
    (count as u32, (0..entries).find(is_free))
}
