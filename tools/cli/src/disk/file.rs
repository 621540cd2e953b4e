//! A host file as the sectors under a volume.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use pome_abi::storage::SECTOR_SIZE;
use pome_fat::{BUFFER_SIZE, Disk, Error, Medium};

pub struct DiskFile {
    file: File,
    sectors: u64,
    buffer: Vec<u8>,
    /// If the file must not change, the sectors that have been written.
    overlay: Option<BTreeMap<u64, [u8; SECTOR_SIZE]>>,
    /// What the host said, where the volume says only that there was an I/O error.
    failure: Option<io::Error>,
}

impl DiskFile {
    pub fn writable(mut file: File) -> io::Result<Self> {
        Ok(Self {
            sectors: file.seek(SeekFrom::End(0))? / SECTOR_SIZE as u64,
            file,
            buffer: vec![0; BUFFER_SIZE],
            overlay: None,
            failure: None,
        })
    }

    /// It takes writes too, and keeps them in memory.
    pub fn read_only(path: &Path) -> Result<Self> {
        ensure!(
            !path.is_dir(),
            "{} is a folder, and not a disk",
            path.display()
        );
        let disk = File::open(path).and_then(Self::writable);
        let mut disk = disk.with_context(|| format!("cannot open {}", path.display()))?;
        disk.overlay = Some(BTreeMap::new());
        Ok(disk)
    }

    /// Adds the host's reason to a failure.
    pub fn explain<T>(self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| match self.failure {
            Some(cause) => anyhow!("{error:#}: {cause}"),
            None => error,
        })
    }

    fn seek(&mut self, sector: u64, count: usize) -> pome_fat::Result {
        if sector.saturating_add(count as u64) > self.sectors {
            return Err(Error::Damaged);
        }
        let outcome = self.file.seek(SeekFrom::Start(sector * SECTOR_SIZE as u64));
        self.note(outcome.map(drop))
    }

    fn note(&mut self, outcome: io::Result<()>) -> pome_fat::Result {
        outcome.map_err(|error| {
            self.failure = Some(error);
            Error::Io
        })
    }
}

impl Disk for DiskFile {
    fn medium(&mut self) -> pome_fat::Result<Medium> {
        Ok(Medium {
            sectors: self.sectors,
            ..Medium::default()
        })
    }

    fn buffer(&mut self) -> &mut [u8] {
        &mut self.buffer
    }

    fn read(&mut self, sector: u64, count: usize) -> pome_fat::Result {
        self.seek(sector, count)?;
        let outcome = self
            .file
            .read_exact(&mut self.buffer[..count * SECTOR_SIZE]);
        if let Some(overlay) = &self.overlay {
            let (blocks, _) = self.buffer.as_chunks_mut();
            for (written, block) in overlay.range(sector..sector + count as u64) {
                blocks[(written - sector) as usize] = *block;
            }
        }
        self.note(outcome)
    }

    fn write(&mut self, sector: u64, count: usize, offset: usize) -> pome_fat::Result {
        self.seek(sector, count)?;
        let bytes = &self.buffer[offset..][..count * SECTOR_SIZE];
        if let Some(overlay) = &mut self.overlay {
            overlay.extend((sector..).zip(bytes.as_chunks().0.iter().copied()));
            return Ok(());
        }
        let outcome = self.file.write_all(bytes);
        self.note(outcome)
    }

    fn flush(&mut self) -> pome_fat::Result {
        match self.overlay {
            Some(_) => Ok(()),
            None => self.note(self.file.sync_data()),
        }
    }
}
