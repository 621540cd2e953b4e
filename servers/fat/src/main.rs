//! The `files` role: an ordinary service, which hands each request to the file system in
//! `pome-fat`.
//!
//! This file checks what the client has sent, and decides when to write to the disk. A change is
//! not written at once: an alarm is set, and all the changes of the next second go in one
//! checkpoint.

#![no_std]
#![no_main]

mod disk;

use core::time::Duration;

use chrono::NaiveDate;
use pome::files::protocol::{
    self, AFTER_PATH, CURRENT, END, Error, Listed, SEEK_CUR, SEEK_END, SEEK_SET,
};
use pome::service::{self, ClientId};
use pome_abi::storage::{MAX_PATH, MAX_TRANSFER};
use pome_fat::{Handle, Metadata, Mode, Origin, Owner, Space, Volume};
use pome_protocols::clock;
use pome_rt::sys::{self, KernelTime};
use zerocopy::IntoBytes;

use disk::{Disk, SavedState};

pome::main!(main);

/// How long a change waits for others to join it on its way to the disk.
const DELAY: Duration = Duration::from_secs(1);

type Result<T = ()> = core::result::Result<T, Error>;

struct Files {
    volume: Volume<Disk, SavedState>,
    /// When to ask the clock again.
    date_expires: KernelTime,
    has_alarm: bool,
    /// So that a disk that stays broken is reported once.
    last_failure: Option<pome_fat::Error>,
}

fn main() {
    protocol::serve_with(|state| {
        let epoch = sys::now().as_micros() as u32;
        let volume = Volume::new(Disk::connect()?, SavedState(state), epoch);
        let mut files = Files {
            volume,
            date_expires: KernelTime::ZERO,
            has_alarm: false,
            last_failure: None,
        };
        // The last server may have left changes, and its alarm died with it.
        files.write_back_after(Duration::ZERO);
        Ok(files)
    })
}

fn owner(client: ClientId) -> Owner {
    Owner(zerocopy::transmute!(client))
}

/// The client's buffer, for the length of one request.
#[inline]
fn buffer<'request>(client: ClientId) -> Result<&'request mut [u8; MAX_TRANSFER]> {
    let buffer = client.buffer();
    if buffer.size() < MAX_TRANSFER {
        return Err(pome::Error::OutOfRange.into());
    }
    // SAFETY: it lasts until this server has heard of the client's end, and the client is blocked
    // in its call. Each request takes it once.
    Ok(unsafe { &mut *buffer.as_ptr().cast() })
}

#[inline]
fn text(bytes: &[u8], length: u32) -> Result<&str> {
    let path = bytes[..MAX_PATH]
        .get(..length as usize)
        .ok_or(Error::NameTooLong)?;
    pome::files::raw::as_text(path).ok_or(Error::BadName)
}

#[inline]
fn path<'request>(client: ClientId, length: u32) -> Result<&'request str> {
    text(buffer(client)?, length)
}

fn offset_of(offset: u64) -> Option<u32> {
    (offset != CURRENT).then(|| offset.try_into().unwrap_or(u32::MAX))
}

fn date() -> Option<i64> {
    let now = clock::CLIENT.date().ok()?;
    let day = NaiveDate::from_ymd_opt(now.year.into(), now.month.into(), now.day.into())?;
    let time = day.and_hms_opt(now.hour.into(), now.minute.into(), now.second.into())?;
    Some(time.and_utc().timestamp())
}

impl Files {
    /// Runs a request that may change the volume.
    fn change<T>(
        &mut self,
        request: impl FnOnce(&mut Volume<Disk, SavedState>) -> pome_fat::Result<T>,
    ) -> Result<T> {
        let now = sys::now();
        if now >= self.date_expires {
            self.volume.set_time(date().unwrap_or(0));
            self.date_expires = now + Duration::from_millis(500);
        }
        let outcome = request(&mut self.volume);
        self.write_back_after(DELAY);
        Ok(outcome?)
    }

    #[inline]
    fn write_back_after(&mut self, delay: Duration) {
        if !self.has_alarm && self.volume.is_behind() {
            self.has_alarm = true;
            service::set_alarm(delay);
        }
    }
}

impl protocol::Server for Files {
    fn open(&mut self, client: ClientId, length: u32, mode: Mode) -> Result<Handle> {
        let path = path(client, length)?;
        match mode {
            Mode::READ => Ok(self.volume.open(owner(client), path, mode)?),
            _ => self.change(|volume| volume.open(owner(client), path, mode)),
        }
    }

    fn open_temporary(&mut self, client: ClientId) -> Result<Handle> {
        self.change(|volume| volume.open_temporary(owner(client)))
    }

    fn close(&mut self, client: ClientId, file: Handle) -> Result {
        self.volume.close(owner(client), file)?;
        self.write_back_after(DELAY);
        Ok(())
    }

    fn read(&mut self, client: ClientId, file: Handle, offset: u64, length: u32) -> Result<u32> {
        let bytes = buffer(client)?
            .get_mut(..length as usize)
            .ok_or(Error::Invalid)?;
        Ok(self
            .volume
            .read(owner(client), file, offset_of(offset), bytes)? as u32)
    }

    fn write(&mut self, client: ClientId, file: Handle, offset: u64, length: u32) -> Result {
        let bytes = buffer(client)?
            .get(..length as usize)
            .ok_or(Error::Invalid)?;
        self.change(|volume| volume.write(owner(client), file, offset_of(offset), bytes))
    }

    fn seek(&mut self, client: ClientId, file: Handle, origin: u8, distance: i64) -> Result<u64> {
        let origin = match origin {
            SEEK_SET => Origin::Start,
            SEEK_CUR => Origin::Current,
            SEEK_END => Origin::End,
            _ => return Err(Error::Invalid),
        };
        Ok(self
            .volume
            .seek(owner(client), file, origin, distance)?
            .into())
    }

    fn set_size(&mut self, client: ClientId, file: Handle, size: u64) -> Result {
        let size = size.try_into().or(Err(Error::TooLarge))?;
        self.change(|volume| volume.set_size(owner(client), file, size))
    }

    fn describe_open(&mut self, client: ClientId, file: Handle) -> Result<Metadata> {
        Ok(self.volume.metadata_of(owner(client), file)?)
    }

    fn describe(&mut self, client: ClientId, length: u32) -> Result<Metadata> {
        Ok(self.volume.metadata(path(client, length)?)?)
    }

    fn list(&mut self, client: ClientId, length: u32, position: u32) -> Result<[u32; 2]> {
        let (path, mut room) = buffer(client)?.split_at_mut(AFTER_PATH);
        let mut count = 0;
        let next = self
            .volume
            .list(text(path, length)?, position, |name, metadata| {
                let listed = Listed {
                    metadata,
                    name_length: name.len() as u64,
                };
                let Some(entry) = room.split_off_mut(..size_of::<Listed>() + name.len()) else {
                    return false;
                };
                entry[..size_of::<Listed>()].copy_from_slice(listed.as_bytes());
                entry[size_of::<Listed>()..].copy_from_slice(name.as_bytes());
                count += 1;
                true
            })?;
        Ok([count, next.unwrap_or(END)])
    }

    fn make_folder(&mut self, client: ClientId, length: u32) -> Result {
        let path = path(client, length)?;
        self.change(|volume| volume.make_folder(path))
    }

    fn remove(&mut self, client: ClientId, length: u32, is_folder: u8) -> Result {
        let path = path(client, length)?;
        self.change(|volume| volume.remove(path, is_folder != 0))
    }

    fn rename(&mut self, client: ClientId, old: u32, new: u32) -> Result {
        let (first, second) = buffer(client)?.split_at(AFTER_PATH);
        let (old, new) = (text(first, old)?, text(second, new)?);
        self.change(|volume| volume.rename(old, new))
    }

    fn set_modified(&mut self, client: ClientId, length: u32, seconds: i64) -> Result {
        let path = path(client, length)?;
        self.change(|volume| volume.set_modified(path, seconds))
    }

    fn space(&mut self, _: ClientId) -> Result<Space> {
        self.change(Volume::space)
    }

    fn sync(&mut self, _: ClientId) -> Result {
        let outcome = self.volume.sync();
        self.write_back_after(DELAY);
        Ok(outcome?)
    }

    fn shut_down(&mut self, _: ClientId) -> Result {
        Ok(self.volume.shut_down()?)
    }

    fn client_ended(&mut self, client: ClientId) {
        self.volume.close_all(Some(owner(client)));
        self.write_back_after(DELAY);
    }

    /// The alarm has rung.
    fn interrupted(&mut self) {
        let failure = self.volume.write_back().err();
        if let Some(error) = failure.filter(|_| failure != self.last_failure) {
            log::error!("cannot write to the disk, and will keep trying: {error}");
        }
        self.last_failure = failure;
        self.has_alarm = false;
        self.write_back_after(DELAY);
    }
}
