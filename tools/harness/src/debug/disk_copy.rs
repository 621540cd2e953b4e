//! The copy of a disk in a recording: each block that is not all zeros, after its offset.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

const BLOCK_SIZE: usize = 4096;
static ZEROS: [u8; BLOCK_SIZE] = [0; _];

/// Returns the size of the disk.
pub fn pack(disk: &Path, output: &File) -> io::Result<u64> {
    let mut disk = File::open(disk)?;
    let size = disk.seek(SeekFrom::End(0))?;
    disk.rewind()?;
    let (mut disk, mut output) = (
        BufReader::with_capacity(1 << 20, disk),
        BufWriter::new(output),
    );
    let mut block = ZEROS;
    for offset in (0..size).step_by(BLOCK_SIZE) {
        let block = &mut block[..length_at(offset, size)];
        disk.read_exact(block)?;
        if *block != ZEROS[..block.len()] {
            output.write_all(&offset.to_le_bytes())?;
            output.write_all(block)?;
        }
    }
    output.flush().map(|()| size)
}

pub fn unpack(mut packed: impl BufRead, size: u64, mut disk: &File) -> io::Result<()> {
    disk.set_len(size)?;
    let (mut offset, mut block) = ([0; 8], ZEROS);
    while !packed.fill_buf()?.is_empty() {
        packed.read_exact(&mut offset)?;
        let offset = u64::from_le_bytes(offset);
        let block = &mut block[..length_at(offset, size)];
        packed.read_exact(block)?;
        disk.seek(SeekFrom::Start(offset))?;
        disk.write_all(block)?;
    }
    Ok(())
}

fn length_at(offset: u64, size: u64) -> usize {
    size.saturating_sub(offset).min(BLOCK_SIZE as u64) as usize
}
