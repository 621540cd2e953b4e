//! What all disk drivers share: the `disk` role's protocol, and the checks on each request.
//!
//! It is an ordinary service. To read or write a sector twice does no harm, so a retry needs no
//! care. The one danger is a new driver with another disk, to which the file system would go on
//! writing. So the saved state says which disk is in use, and any other is refused.

pub use pome::disk::{Error, SECTOR_SIZE};
use pome::disk::{Medium, Server};
use pome::service::{ClientId, Saved};
use pome_abi::StartReason;
use xxhash_rust::xxh64::xxh64;
use zerocopy::{FromBytes, IntoBytes};

use crate::Driver;

pub type Sector = [u8; SECTOR_SIZE];

/// Each method returns when the device has finished. Its sectors have been checked against the size.
pub trait Disk: Driver {
    /// Whether it starts blank, and is lost at power-off.
    const IS_VOLATILE: bool = false;

    fn sectors(&self) -> u64;
    fn is_read_only(&self) -> bool {
        false
    }
    fn read(&mut self, first: u64, sectors: &mut [Sector]) -> Result<(), Error>;
    fn write(&mut self, first: u64, sectors: &[Sector]) -> Result<(), Error>;
    /// Makes every finished write outlast a power cut.
    fn flush(&mut self) -> Result<(), Error>;
    /// An interrupt has come between two requests.
    fn interrupted(&mut self) {}
}

/// The disk that clients are using, or zeros if there is none yet.
#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct InUse {
    disk: u64,
    /// A hash of the name of the driver that has it.
    driver: u64,
}

struct Role<D> {
    disk: D,
    in_use: Saved<InUse>,
}

#[doc(hidden)]
pub fn run<D: Disk>(reason: StartReason) {
    if reason == StartReason::Park {
        return D::park();
    }
    pome::disk::serve_with(|in_use| {
        let mut role = Role {
            disk: D::start()?,
            in_use,
        };
        let InUse { disk, driver } = *role.in_use;
        let is_same_disk = disk == 0 || driver == own_name() || role.identify() == Ok(disk);
        if !is_same_disk {
            return Err("another disk is in use");
        }
        Ok(role)
    })
}

fn own_name() -> u64 {
    xxh64(pome_rt::name().as_bytes(), 0)
}

impl<D: Disk> Role<D> {
    /// A disk is known by its size and its first sector, which holds a serial number.
    fn identify(&mut self) -> Result<u64, Error> {
        let mut first = [[0; _]];
        if !D::IS_VOLATILE && self.disk.sectors() > 0 {
            self.disk.read(0, &mut first)?;
        }
        // The low bit is set so that no id is zero.
        Ok(xxh64(&first[0], self.disk.sectors()) | 1)
    }

    /// Takes the disk into use, and returns its id. With `expected`, only if it has that id.
    #[cold]
    fn take_into_use(&mut self, expected: Option<u64>) -> Result<u64, Error> {
        if self.in_use.disk == 0 {
            let (disk, driver) = (self.identify()?, own_name());
            if expected.is_none_or(|expected| expected == disk) {
                *self.in_use.change(|in_use| in_use) = InUse { disk, driver };
            }
        }
        Ok(self.in_use.disk)
    }

    /// Checks that `disk` is the one in use, and has these sectors.
    #[inline]
    fn check(&mut self, disk: u64, first: u64, count: u32) -> Result<(), Error> {
        match first.checked_add(count.into()) {
            _ if disk == 0 => Err(Error::OtherDisk),
            _ if disk != self.in_use.disk && disk != self.take_into_use(Some(disk))? => {
                Err(Error::OtherDisk)
            }
            Some(end) if end <= self.disk.sectors() => Ok(()),
            _ => Err(Error::PastEnd),
        }
    }
}

/// Lends `work` some sectors of a client's buffer.
#[inline]
fn with_sectors(
    client: ClientId,
    offset: u32,
    count: u32,
    work: impl FnOnce(&mut [Sector]) -> Result<(), Error>,
) -> Result<(), Error> {
    let (buffer, offset, count) = (client.buffer(), offset as usize, count as usize);
    if count == 0 || offset + count * SECTOR_SIZE > buffer.size() {
        return Err(pome::Error::OutOfRange.into());
    }
    // SAFETY: they are in the buffer, which lasts until this server has heard of the client's end.
    // The client is blocked in its call.
    work(unsafe { core::slice::from_raw_parts_mut(buffer.as_ptr().add(offset).cast(), count) })
}

impl<D: Disk> Server for Role<D> {
    fn open(&mut self, _: ClientId) -> Result<Medium, Error> {
        Ok(Medium {
            id: self.take_into_use(None)?,
            sectors: self.disk.sectors(),
            is_read_only: self.disk.is_read_only().into(),
            is_volatile: D::IS_VOLATILE.into(),
        })
    }

    fn read(&mut self, client: ClientId, disk: u64, first: u64, count: u32) -> Result<(), Error> {
        self.check(disk, first, count)?;
        with_sectors(client, 0, count, |sectors| self.disk.read(first, sectors))
    }

    fn write(
        &mut self,
        client: ClientId,
        disk: u64,
        first: u64,
        count: u32,
        offset: u32,
    ) -> Result<(), Error> {
        self.check(disk, first, count)?;
        if self.disk.is_read_only() {
            return Err(Error::ReadOnly);
        }
        with_sectors(client, offset, count, |sectors| {
            self.disk.write(first, sectors)
        })
    }

    fn flush(&mut self, _: ClientId, disk: u64) -> Result<(), Error> {
        self.check(disk, 0, 0).and_then(|()| self.disk.flush())
    }

    fn interrupted(&mut self) {
        self.disk.interrupted();
    }
}
