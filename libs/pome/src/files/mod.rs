//! Files on the disk, and those of the app's `data/` folder.
//!
//! ```no_run
//! # fn example() -> Result<(), pome::files::Error> {
//! let best = pome::files::load("best.txt").unwrap_or_default();
//! pome::files::save("best.txt", b"42")?;
//! # Ok(())
//! # }
//! ```
//!
//! A change reaches the disk within two seconds, or at once with [`sync`]. The case of a name on the
//! disk is kept, but does not tell two files apart.

mod data;
mod destinations;
mod file;
mod path;
#[doc(hidden)]
#[allow(missing_docs, unused_parens)]
pub mod protocol;

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use zerocopy::FromZeros;

pub use data::{list, read};
pub use file::{File, SeekFrom};
pub use path::{current_folder, set_current_folder};
pub use pome_abi::storage::{Metadata, Mode, Space};
pub use protocol::Error;
use protocol::{AFTER_PATH, END, Listed, connect};

/// What the C library, the shell and the server are built on.
#[doc(hidden)]
pub mod raw {
    pub use super::data::is_absence;
    pub use super::destinations::{destinations, is_folder};
    pub use super::path::{Absolute, absolute, as_text, enter, follow};
    use super::{Error, File, Mode, Result, String, format};

    /// Leaves the volume whole and up to date, if there is one. Nothing can be changed after that.
    pub fn shut_down() -> Result {
        match super::connect().and_then(super::protocol::Client::shut_down) {
            Err(error) if is_absence(error) => Ok(()),
            outcome => outcome,
        }
    }

    /// A new file beside `path`, to be renamed over it, and its name.
    pub fn draft_of(path: &str) -> Result<(String, File)> {
        for number in 1..=u16::MAX {
            let name = format!("{path}.{number}~");
            match File::with_mode(&name, Mode::WRITE | Mode::CREATE | Mode::EXCLUSIVE) {
                Ok(file) => return Ok((name, file)),
                Err(Error::Exists) => {}
                Err(error) => return Err(error),
            }
        }
        Err(Error::Exists)
    }
}

type Result<T = ()> = core::result::Result<T, Error>;

/// The whole of a file. A name that is not on the disk is looked for in `data/`.
pub fn load(path: &str) -> Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let (mut bytes, size) = (Vec::new(), file.metadata()?.size() as usize);
    bytes
        .try_reserve_exact(size)
        .or(Err(crate::Error::OutOfMemory))?;
    bytes.resize(size, 0);
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    Ok(bytes)
}

/// Replaces a file, and syncs. Whatever happens, it has either its old contents or all of `bytes`.
///
/// They are first written to a file such as `NAME.1~`, which is left behind if the program ends or
/// the power fails just then.
pub fn save(path: &str, bytes: &[u8]) -> Result {
    let (draft, mut file) = raw::draft_of(path)?;
    if let Err(error) = file.write(bytes).and_then(|()| rename(&draft, path)) {
        _ = remove_file(&draft);
        return Err(error);
    }
    sync()
}

/// Describes a file or folder on the disk.
#[inline]
pub fn metadata(path: &str) -> Result<Metadata> {
    let files = connect()?;
    files.describe(path::send(files, 0, path)?)
}

/// The name and description of all that is in a folder on the disk, sorted by name.
pub fn entries(path: &str) -> Result<Vec<(String, Metadata)>> {
    let (files, mut entries, mut position) = (connect()?, Vec::new(), 0);
    let path = path::send(files, 0, path)?;
    while position != END {
        let [count, next_position] = files.list(path, position)?;
        let mut offset = AFTER_PATH;
        for _ in 0..count {
            let mut listed = Listed::new_zeroed();
            files.buffer().read(offset, &mut listed)?;
            let mut name = vec![0; listed.name_length as u16 as usize];
            files
                .buffer()
                .read(offset + size_of::<Listed>(), name.as_mut_slice())?;
            offset += size_of::<Listed>() + name.len();
            entries.push((String::from_utf8_lossy(&name).into(), listed.metadata));
        }
        position = next_position;
    }
    entries.sort_unstable_by(|(one, _): &(String, _), (other, _)| one.cmp(other));
    Ok(entries)
}

/// The folder that is to hold it must exist.
pub fn make_folder(path: &str) -> Result {
    let files = connect()?;
    files.make_folder(path::send(files, 0, path)?)
}

/// A file that is open stays usable until it is closed.
pub fn remove_file(path: &str) -> Result {
    let files = connect()?;
    files.remove(path::send(files, 0, path)?, 0)
}

/// It must be empty.
pub fn remove_folder(path: &str) -> Result {
    let files = connect()?;
    files.remove(path::send(files, 0, path)?, 1)
}

/// Moves a file or folder. It takes the place of a file, or an empty folder, in one step.
pub fn rename(old: &str, new: &str) -> Result {
    let files = connect()?;
    files.rename(
        path::send(files, 0, old)?,
        path::send(files, AFTER_PATH, new)?,
    )
}

/// Sets when it was last written, in seconds since 1970.
pub fn set_modified(path: &str, seconds: i64) -> Result {
    let files = connect()?;
    files.set_modified(path::send(files, 0, path)?, seconds)
}

/// How much room the disk has.
pub fn space() -> Result<Space> {
    connect()?.space()
}

/// Returns once every change so far, by any program, would outlast a power cut.
pub fn sync() -> Result {
    connect()?.sync()
}
