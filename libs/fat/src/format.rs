//! Making a volume.

use hadris_fat_raw::layout::{self, BACKUP_BOOT_SECTOR, BootFields, FS_INFO_SECTOR, Request};
use hadris_fat_raw::{FAT16_MAX_CLUSTERS, FatKind};
use pome_abi::storage::SECTOR_SIZE;

use crate::blocks::sector_of;
use crate::{Disk, Error, Medium, Result};

/// From this size on, a volume can be FAT32, whose root folder has no fixed size.
const LEAST_FAT32_SECTORS: u64 = (40 << 20) / SECTOR_SIZE as u64;
const SMALL_ROOT_ENTRIES: u16 = 2048;
const VOLATILE_CLUSTER_SIZE: u32 = 2048;

fn request(medium: Medium) -> Request {
    let of = |sectors| Request::new(SECTOR_SIZE as u32, sectors);
    if medium.is_volatile != 0 {
        // It claims as many clusters as FAT32 needs, and `mount` uses those that exist.
        let least = u64::from((FAT16_MAX_CLUSTERS + 1024) * VOLATILE_CLUSTER_SIZE);
        let request = of(medium.sectors.max(least / SECTOR_SIZE as u64)).with_fat_count(1);
        request
            .with_kind(FatKind::Fat32)
            .with_cluster_size(VOLATILE_CLUSTER_SIZE)
    } else if medium.sectors >= LEAST_FAT32_SECTORS {
        of(medium.sectors).with_kind(FatKind::Fat32)
    } else {
        of(medium.sectors).with_root_entries(SMALL_ROOT_ENTRIES)
    }
}

/// Makes an empty volume on a disk that is all zeros. `serial` is its serial number.
pub fn format(disk: &mut impl Disk, serial: u32) -> Result {
    let plan = layout::plan(&request(disk.medium()?)).or(Err(Error::Invalid))?;
    let fields = BootFields::new().with_volume_id(serial);
    let boot = layout::encode_boot_sector(&plan, &fields);
    let mut write = |sector: u32, bytes: &[u8]| {
        disk.buffer()[..SECTOR_SIZE].fill(0);
        disk.buffer()[..bytes.len()].copy_from_slice(bytes);
        disk.write(sector.into(), 1, 0)
    };
    let (reserved, length) = layout::reserved_fat_entries(plan.kind(), fields.media());
    for copy in 0..u32::from(plan.fat_count()) {
        let start = sector_of(plan.fat_start()).0 + copy * plan.fat_sectors();
        write(start, &reserved[..length])?;
    }
    if plan.kind() == FatKind::Fat32 {
        let fs_info = layout::encode_fs_info(plan.clusters() - 1, layout::ROOT_CLUSTER + 1);
        write(FS_INFO_SECTOR.into(), &fs_info)?;
        write((BACKUP_BOOT_SECTOR + FS_INFO_SECTOR).into(), &fs_info)?;
        write(BACKUP_BOOT_SECTOR.into(), &boot)?;
    }
    // Until this, there is no volume.
    write(0, &boot)?;
    disk.flush()
}
