//! Random requests to the `disk` role. The only writes are those that it must refuse.

use alloc::format;

use pome::disk::{self, Client, Error, Medium, Operation, SECTOR_SIZE};

use crate::tally::Row;
use crate::{Fuzzer, expect};

pub struct Disk {
    client: Client,
    medium: Medium,
}

impl Disk {
    pub fn open() -> Result<Self, Error> {
        let client = disk::connect()?;
        let medium = client.open()?;
        Ok(Self { client, medium })
    }
}

impl Fuzzer {
    /// Returns `None` for a request that is not to be made this time.
    pub(crate) fn use_disk(&mut self, &Disk { client, medium }: &Disk) -> Option<()> {
        let (operation, room) = (
            self.dice.pick(Operation::ALL),
            client.buffer().size() as u64,
        );
        let id = self.dice.mostly(medium.id);
        let count = self.dice.mostly_below(16) as u32;
        let near_end = medium.sectors.saturating_sub(self.dice.below(16));
        let anywhere = self.dice.mostly_below(medium.sectors.max(1));
        let sector = self.dice.pick(&[near_end, anywhere]);
        let offset = self.dice.mostly_below(room) as u32;

        let is_on_disk = id == medium.id && sector.saturating_add(count.into()) <= medium.sectors;
        let bytes = u64::from(count) * SECTOR_SIZE as u64;
        let fits_at = |offset: u32| count > 0 && u64::from(offset) + bytes <= room;
        let (result, is_valid) = match operation {
            Operation::open => (client.open().map(drop), true),
            Operation::read => (client.read(id, sector, count), is_on_disk && fits_at(0)),
            Operation::write if is_on_disk && fits_at(offset) => return None,
            Operation::write => (client.write(id, sector, count, offset), false),
            // A flush waits for the host's disk.
            Operation::flush if id == medium.id && !self.dice.one_in(50) => return None,
            Operation::flush => (client.flush(id), id == medium.id),
        };
        let has_failed = matches!(
            result,
            Err(Error::Io | Error::Pome(pome::Error::DriverFailed))
        );
        expect(result.is_ok() == is_valid && !has_failed, || {
            format!("{operation:?} of {count} sectors at {sector} gave {result:?}")
        });
        (self.tally).record(Row::Disk, Some(operation as u64), result.is_ok());
        Some(())
    }
}
