//! What the file system runs on: the `disk` role, and this role's saved state.

use core::ops::Deref;

use pome::disk::{self, Client};
use pome::service::Saved;
use pome_fat::{BUFFER_SIZE, Error, Medium, Memory, Result, State};

/// After this many requests to the disk, the watchdog is told that this is no hang.
const REQUESTS_PER_REPORT: u32 = 32;

pub struct Disk {
    client: Client,
    id: u64,
    requests: u32,
}

impl Disk {
    pub fn connect() -> core::result::Result<Self, &'static str> {
        let client = disk::connect().or(Err("it cannot reach the disk role"))?;
        if client.buffer().size() < BUFFER_SIZE {
            return Err("the disk role needs buffer_kib = 128");
        }
        // The driver may still be filling the buffer for the last server. Any call waits for that,
        // even one that names no disk.
        _ = client.flush(0);
        // Reading or writing a sector twice does no harm, so a successor simply does it again.
        Ok(Self {
            client: client.repeatable(),
            id: 0,
            requests: 0,
        })
    }

    #[inline]
    fn call<T>(
        &mut self,
        request: impl FnOnce(Client, u64) -> core::result::Result<T, disk::Error>,
    ) -> Result<T> {
        self.requests = self.requests.wrapping_add(1);
        if self.requests.is_multiple_of(REQUESTS_PER_REPORT) {
            pome::service::still_working();
        }
        request(self.client, self.id).map_err(|error| match error {
            disk::Error::ReadOnly => Error::ReadOnly,
            disk::Error::OutOfMemory => Error::Full,
            disk::Error::PastEnd => Error::Damaged,
            disk::Error::OtherDisk | disk::Error::Pome(pome::Error::NoServer) => Error::NoDisk,
            disk::Error::Io | disk::Error::Pome(_) => Error::Io,
        })
    }
}

impl pome_fat::Disk for Disk {
    fn medium(&mut self) -> Result<Medium> {
        self.call(|disk, _| disk.open())
    }

    fn require_medium(&mut self, id: u64) {
        self.id = id;
    }

    fn buffer(&mut self) -> &mut [u8] {
        let buffer = self.client.buffer();
        // SAFETY: the buffer is this task's for life. The driver writes it only during a call, and
        // none can be made while this borrows the one `Disk`.
        unsafe { core::slice::from_raw_parts_mut(buffer.as_ptr(), BUFFER_SIZE) }
    }

    fn read(&mut self, sector: u64, count: usize) -> Result {
        self.call(|disk, id| disk.read(id, sector, count as u32))
    }

    fn write(&mut self, sector: u64, count: usize, offset: usize) -> Result {
        self.call(|disk, id| disk.write(id, sector, count as u32, offset as u32))
    }

    fn flush(&mut self) -> Result {
        self.call(|disk, id| disk.flush(id))
    }
}

pub struct SavedState(pub Saved<State>);

impl Deref for SavedState {
    type Target = State;

    #[inline(always)]
    fn deref(&self) -> &State {
        &self.0
    }
}

impl Memory for SavedState {
    #[inline(always)]
    fn change<Part>(&mut self, part: impl FnOnce(&mut State) -> &mut Part) -> &mut Part {
        self.0.change(part)
    }

    #[inline(always)]
    fn commit(&mut self) {
        self.0.commit();
    }

    fn undo(&mut self) -> bool {
        self.0.undo()
    }
}
