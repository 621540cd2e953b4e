//! Mounting: finding the volume on a disk, and where its parts are.
//!
//! A volume is the whole disk or one partition of it. Its first sector, the *boot sector*, gives
//! the sizes of what follows: the copies of the FAT, in FAT12 and FAT16 the root folder, and then
//! the clusters.

use core::ops::Range;

use hadris_fat_raw::{
    ENTRY_SIZE, FIRST_DATA_CLUSTER, FSINFO_LEAD_SIG, FatKind, Geometry, MAX_DIR_ENTRIES,
    RootLocation, parse_boot,
};
use pome_abi::storage::SECTOR_SIZE;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::blocks::{Block, Cache, position_of, sector_of};
use crate::{Disk, Error, Medium, Memory, Result, Volume, format};

// A master boot record, the older kind of partition table, is the disk's first sector.
const MBR_SIGNATURE: [u8; 2] = [0x55, 0xAA];
const MBR_ENTRIES: Range<usize> = 446..510;
const MBR_ENTRY_SIZE: usize = 16;
/// The offset in an entry of the partition's type, which is zero if the entry is unused.
const MBR_TYPE: usize = 4;
/// The offset of its first sector.
const MBR_START: usize = 8;

// A GUID partition table has its header in sector 1, and its entries from sector 2 on.
const GPT_SIGNATURE: &[u8] = b"EFI PART";
const GPT_ENTRY_SIZE: usize = 128;
const GPT_START: usize = 32;
/// How many of a GUID partition table's entries are looked at.
const GPT_ENTRIES: usize = 16;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Layout {
    /// The id of the disk.
    pub medium: u64,
    /// The sector of the disk at which the volume starts.
    pub start: u64,
    pub sectors: u32,
    /// Of an entry in the FAT: 12, 16 or 32.
    bits: u32,
    fat_start: u32,
    pub fat_sectors: u32,
    pub fat_copies: u32,
    /// The root folder has either these sectors or, in FAT32, a chain of clusters.
    pub root_start: u32,
    pub root_sectors: u32,
    pub root_cluster: u32,
    data_start: u32,
    /// A cluster has `1 << cluster_shift` bytes.
    pub cluster_shift: u32,
    pub max_cluster: u32,
    /// The sector with FAT32's count of free clusters, or zero.
    pub fs_info: u32,
    pub is_read_only: u32,
    pub is_volatile: u32,
}

impl Layout {
    fn new(start: u64, geometry: &Geometry, medium: Medium) -> Result<Self> {
        let room = (medium.sectors - start).saturating_mul(SECTOR_SIZE as u64);
        // The volume of a RAM disk claims more, since FAT32 cannot be small.
        if geometry.data_end() > room && medium.is_volatile == 0 {
            return Err(Error::Damaged);
        }
        let end = geometry.data_end().min(room);
        let clusters = end.saturating_sub(geometry.data_start()) >> geometry.cluster_shift();
        let sector = |position| sector_of(position).0;
        let (root_start, root_sectors, root_cluster) = match geometry.root() {
            RootLocation::Fixed { start, size } => (sector(start), sector(size), 0),
            RootLocation::Cluster(cluster) => (0, 0, cluster),
        };
        let fs_info = geometry.fs_info_sector().map_or(0, u64::from);
        Ok(Self {
            medium: medium.id,
            start,
            sectors: u32::try_from(end / SECTOR_SIZE as u64).or(Err(Error::Unrecognised))?,
            bits: geometry.kind().entry_bits() as u32,
            fat_start: sector(geometry.fat_copy(geometry.active_fat())),
            fat_sectors: sector(geometry.fat_size()),
            fat_copies: geometry.copies().into(),
            root_start,
            root_sectors,
            root_cluster,
            data_start: sector(geometry.data_start()),
            cluster_shift: geometry.cluster_shift(),
            max_cluster: geometry.max_cluster().min(clusters as u32 + 1),
            fs_info: sector(fs_info * u64::from(geometry.sector_size())),
            is_read_only: medium.is_read_only,
            is_volatile: medium.is_volatile,
        })
    }

    #[inline]
    pub fn kind(&self) -> FatKind {
        match self.bits {
            12 => FatKind::Fat12,
            16 => FatKind::Fat16,
            _ => FatKind::Fat32,
        }
    }

    /// The sectors of the first FAT.
    pub fn fat(&self) -> Range<u32> {
        self.fat_start..self.fat_start + self.fat_sectors
    }

    /// The position of a cluster's entry in the FAT.
    #[inline]
    pub fn link_of(&self, cluster: u32) -> u64 {
        position_of(self.fat_start) + self.kind().entry_offset(cluster.into())
    }

    pub fn has(&self, cluster: u32) -> bool {
        (FIRST_DATA_CLUSTER..=self.max_cluster).contains(&cluster)
    }

    #[inline]
    pub fn position_of(&self, cluster: u32) -> u64 {
        position_of(self.data_start)
            + (u64::from(cluster - FIRST_DATA_CLUSTER) << self.cluster_shift)
    }

    pub fn sectors_of(&self, cluster: u32) -> Range<u32> {
        sector_of(self.position_of(cluster)).0..sector_of(self.position_of(cluster + 1)).0
    }

    pub fn max_folder_clusters(&self) -> u32 {
        (MAX_DIR_ENTRIES * ENTRY_SIZE as u32) >> self.cluster_shift
    }
}

fn read(disk: &mut impl Disk, sector: u64) -> Result<Block> {
    disk.read(sector, 1)?;
    disk.buffer().first_chunk().copied().ok_or(Error::Io)
}

fn number<T: FromBytes + Default>(bytes: &[u8], offset: usize) -> T {
    T::read_from_prefix(&bytes[offset..]).map_or_else(|_| T::default(), |(number, _)| number)
}

/// The first sector of the disk's first FAT volume: the whole disk, or else one of its partitions.
pub fn find_volume(disk: &mut impl Disk) -> Result<(u64, Geometry)> {
    let sectors = disk.medium()?.sectors;
    if sectors < 2 + GPT_ENTRIES as u64 {
        return Err(Error::Unrecognised);
    }
    let first = read(disk, 0)?;
    if let Ok(geometry) = parse_boot(&first) {
        return Ok((0, geometry));
    }
    let mut starts = heapless::Vec::<u64, GPT_ENTRIES>::new();
    if read(disk, 1)?.starts_with(GPT_SIGNATURE) {
        disk.read(2, GPT_ENTRIES * GPT_ENTRY_SIZE / SECTOR_SIZE)?;
        let entries = disk.buffer().chunks(GPT_ENTRY_SIZE).take(GPT_ENTRIES);
        starts.extend(entries.map(|entry| number::<u64>(entry, GPT_START)));
    } else if first.ends_with(&MBR_SIGNATURE) {
        let entries = first[MBR_ENTRIES]
            .chunks(MBR_ENTRY_SIZE)
            .filter(|entry| entry[MBR_TYPE] != 0);
        starts.extend(entries.map(|entry| u64::from(number::<u32>(entry, MBR_START))));
    }
    for start in starts
        .into_iter()
        .filter(|start| (1..sectors).contains(start))
    {
        if let Ok(geometry) = parse_boot(&read(disk, start)?) {
            return Ok((start, geometry));
        }
    }
    Err(Error::Unrecognised)
}

impl<D: Disk, M: Memory> Volume<D, M> {
    pub(crate) fn mount(&mut self) -> Result {
        let medium = self.disk.medium()?;
        self.disk.require_medium(medium.id);
        let (start, geometry) = match find_volume(&mut self.disk) {
            Err(Error::Unrecognised) if medium.is_volatile != 0 => {
                format(&mut self.disk, self.epoch)?;
                find_volume(&mut self.disk)?
            }
            found => found?,
        };
        let mut layout = Layout::new(start, &geometry, medium)?;
        let fs_info = read(&mut self.disk, start + u64::from(layout.fs_info))?;
        if number::<u32>(&fs_info, 0) != FSINFO_LEAD_SIG {
            layout.fs_info = 0;
        }
        *self.state.change(|state| &mut state.layout) = layout;
        self.cache = Cache::new();
        self.recover()?;
        let status = self.state.change(|state| &mut state.status);
        status.epoch = self.epoch;
        status.is_mounted = 1;
        Ok(())
    }
}
