//! Looks for damage, with a checker that shares no logic with Pome's file system.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use hadris_io::{ErrorKind, ErrorType};
use hadris_storage::sync::BlockDevice;
use hadris_storage::{BlockIndex, BlockSize};
use pome_abi::storage::SECTOR_SIZE;
use pome_fat::{BUFFER_SIZE, Disk, InHeap, find_volume};

use super::{DiskFile, Volume};

/// With a bit for each cluster, one pass covers eight million of them.
const SCRATCH_SIZE: usize = 1 << 20;

/// What is wrong with the volume once its log has been replayed. The file is never written.
pub fn check(path: &Path) -> Result<Vec<String>> {
    let cannot = || format!("cannot check {}", path.display());
    let mut disk = DiskFile::read_only(path)?;
    let (start, _) = find_volume(&mut disk).with_context(cannot)?;
    let mut volume = Volume::new(disk, InHeap::default(), 0);
    let mut findings = Vec::from_iter(volume.shut_down().err().map(|error| error.to_string()));

    let mut disk = volume.into_parts().0;
    let sectors = disk.medium()?.sectors - start;
    let mut partition = Partition {
        disk,
        start,
        sectors,
    };
    let outcome =
        hadris_fat_raw::io::sync::check(&mut partition, &mut vec![0; SCRATCH_SIZE], |finding| {
            findings.push(finding.to_string())
        });
    match outcome {
        Err(error) if findings.is_empty() => partition
            .disk
            .explain(Err(anyhow!("{error}")))
            .with_context(cannot)?,
        Err(error) => findings.push(format!("the check could not go on: {error}")),
        Ok(_) => {}
    }
    Ok(findings)
}

struct Partition {
    disk: DiskFile,
    start: u64,
    sectors: u64,
}

impl ErrorType for Partition {
    type Error = std::convert::Infallible;
}

impl BlockDevice for Partition {
    fn block_size(&self) -> BlockSize {
        BlockSize::new(SECTOR_SIZE as u32).expect("it is not zero")
    }

    fn block_count(&self) -> u64 {
        self.sectors
    }

    fn read_blocks(
        &mut self,
        first: BlockIndex,
        bytes: &mut [u8],
    ) -> Result<(), hadris_io::Error<Self::Error>> {
        let mut sector = self.start + first.get();
        for part in bytes.chunks_mut(BUFFER_SIZE) {
            let count = part.len() / SECTOR_SIZE;
            let outcome = self.disk.read(sector, count);
            outcome.map_err(|_| hadris_io::Error::new(ErrorKind::Io, "a sector cannot be read"))?;
            part.copy_from_slice(&self.disk.buffer()[..part.len()]);
            sector += count as u64;
        }
        Ok(())
    }
}
