//! The first ATA (IDE) disk of the primary channel, by *programmed I/O*: the CPU moves every word
//! through a port, with no DMA.
//!
//! The driver writes a sector's number, a count and a command to the disk's registers. The disk is
//! then busy for a while, and interrupts when it is ready to move data or has finished. The driver
//! sleeps meanwhile.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::time::Duration;

use pome_abi::Notifications;
use pome_driver::disk::{Disk, Error, SECTOR_SIZE, Sector};
use pome_driver::hardware::Port;
use pome_driver::{Driver, kernel_time};
use pome_rt::sys;
use zerocopy::{FromZeros, IntoBytes};

pome_driver::main!(disk, Ata);

const DATA: Port = Port(0x1F0);
/// The count of sectors. The three bytes of the address follow.
const COUNT: Port = Port(0x1F2);
const DRIVE: Port = Port(0x1F6);
const STATUS: Port = Port(0x1F7);
const COMMAND: Port = STATUS;
const CONTROL: Port = Port(0x3F6);

const RESET: u8 = 1 << 2;
/// For `DRIVE`: the master, and the slave, with sectors addressed by number.
const DRIVES: [u8; 2] = [0xE0, 0xF0];

// Bits of the status: BSY, DF, DRQ and ERR in the standard.
const BUSY: u8 = 1 << 7;
const FAULT: u8 = 1 << 5;
const WANTS_DATA: u8 = 1 << 3;
const NO_DATA: u8 = 0;
const FAILED: u8 = 1 << 0;
/// What an empty channel reads as.
const ABSENT: [u8; 2] = [0x00, 0xFF];

// Commands. Those that have two forms are in the one for 48-bit sector numbers.
const READ_MULTIPLE: u8 = 0x29;
const WRITE_MULTIPLE: u8 = 0x39;
const SET_MULTIPLE: u8 = 0xC6;
const FLUSH_CACHE: u8 = 0xEA;
const IDENTIFY: u8 = 0xEC;
/// The index of the size among the 32-bit words that `IDENTIFY` gives.
const IDENTIFY_SECTOR_COUNT: usize = 50;

/// The disk interrupts once for this many sectors.
const BLOCK_SECTORS: usize = 16;
const MOST_SECTORS: usize = 256;
/// A flush may take long on a busy host, which is no hang.
const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(20);

type Words = [u32; SECTOR_SIZE / 4];

struct Ata {
    drive: u8,
    sectors: u64,
}

/// Sleeps until the disk is not busy, and returns its status.
fn wait_until_idle() -> Result<u8, Error> {
    let deadline = kernel_time() + PATIENCE;
    loop {
        let status = STATUS.read();
        if status & BUSY == 0 {
            return Ok(status);
        }
        if kernel_time() > deadline {
            return Err(Error::Io);
        }
        sys::set_alarm(Some(kernel_time() + POLL));
        if sys::wait(Notifications::ANY_IRQ | Notifications::ALARM) == Notifications::ALARM {
            pome::service::still_working();
        }
        sys::set_alarm(None);
    }
}

/// Waits for the disk, and checks that it has no error. `data` is `WANTS_DATA` if it should now
/// have data to move, and `NO_DATA` if it should be done.
fn expect_status(data: u8) -> Result<(), Error> {
    let status = wait_until_idle()?;
    if status & (FAULT | FAILED | WANTS_DATA) != data {
        return Err(Error::Io);
    }
    Ok(())
}

/// Without this, the next data would complete a write that the last driver has left half done.
fn reset() -> Result<(), Error> {
    CONTROL.write(RESET);
    CONTROL.write(0);
    // The end of a reset raises no interrupt.
    let deadline = kernel_time() + Duration::from_millis(5);
    while STATUS.read() & BUSY != 0 && kernel_time() < deadline {}
    wait_until_idle().map(drop)
}

impl Driver for Ata {
    fn start() -> Result<Self, &'static str> {
        for drive in DRIVES {
            DRIVE.write(drive);
            if ABSENT.contains(&STATUS.read()) {
                continue;
            }
            if let Ok(disk) = reset().and_then(|()| Self::identify(drive)) {
                return Ok(disk);
            }
        }
        Err("this machine has no ATA disk")
    }
}

impl Ata {
    fn identify(drive: u8) -> Result<Self, Error> {
        let (mut disk, mut words) = (Self { drive, sectors: 0 }, Words::new_zeroed());
        disk.command(IDENTIFY, 0, 0)?;
        expect_status(WANTS_DATA)?;
        DATA.read_all(&mut words);
        disk.sectors = u64::from(words[IDENTIFY_SECTOR_COUNT])
            | u64::from(words[IDENTIFY_SECTOR_COUNT + 1]) << 32;
        disk.command(SET_MULTIPLE, 0, BLOCK_SECTORS)?;
        expect_status(NO_DATA).map(|()| disk)
    }

    /// Each register takes its high byte first, as the commands with 48-bit addresses expect.
    fn command(&self, command: u8, sector: u64, count: usize) -> Result<(), Error> {
        DRIVE.write(self.drive);
        wait_until_idle()?;
        let ([count_low, count_high, ..], address) = (count.to_le_bytes(), sector.to_le_bytes());
        for (count, address) in [(count_high, &address[3..6]), (count_low, &address[..3])] {
            COUNT.write(count);
            for (offset, &byte) in (1..).zip(address) {
                COUNT.add(offset).write(byte);
            }
        }
        COMMAND.write(command);
        Ok(())
    }
}

impl Disk for Ata {
    fn sectors(&self) -> u64 {
        self.sectors
    }

    fn read(&mut self, first: u64, sectors: &mut [Sector]) -> Result<(), Error> {
        let mut words = Words::new_zeroed();
        for (first, part) in (first..)
            .step_by(MOST_SECTORS)
            .zip(sectors.chunks_mut(MOST_SECTORS))
        {
            self.command(READ_MULTIPLE, first, part.len())?;
            for block in part.chunks_mut(BLOCK_SECTORS) {
                expect_status(WANTS_DATA)?;
                for sector in block {
                    DATA.read_all(&mut words);
                    sector.copy_from_slice(words.as_bytes());
                }
            }
            expect_status(NO_DATA)?;
        }
        Ok(())
    }

    fn write(&mut self, first: u64, sectors: &[Sector]) -> Result<(), Error> {
        for (first, part) in (first..)
            .step_by(MOST_SECTORS)
            .zip(sectors.chunks(MOST_SECTORS))
        {
            self.command(WRITE_MULTIPLE, first, part.len())?;
            for block in part.chunks(BLOCK_SECTORS) {
                expect_status(WANTS_DATA)?;
                for &sector in block {
                    let words: Words = zerocopy::transmute!(sector);
                    DATA.write_all(&words);
                }
            }
            expect_status(NO_DATA)?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.command(FLUSH_CACHE, 0, 0)
            .and_then(|()| expect_status(NO_DATA))
    }
}
