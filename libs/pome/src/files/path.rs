//! Paths, and the current folder.

use alloc::string::String;

use pome_abi::storage::MAX_PATH;
use pome_rt::TaskPage;

use super::protocol::Client;
use super::{Error, Result};

/// From the root, which is the empty one: no `.`, no `..`, and no needless slash.
pub type Absolute = heapless::Vec<u8, MAX_PATH>;

/// `resolved` starts as a folder, and ends as what `path` names when it is followed from there.
#[inline]
pub fn follow(resolved: &mut Absolute, path: &[u8]) -> Result {
    for part in path.split(|&byte| byte == b'/') {
        match part {
            b"" | b"." => {}
            b".." => {
                resolved.truncate(resolved.iter().rposition(|&byte| byte == b'/').unwrap_or(0))
            }
            _ => {
                let has_room = resolved.is_empty() || resolved.push(b'/').is_ok();
                if !has_room || resolved.extend_from_slice(part).is_err() {
                    return Err(Error::NameTooLong);
                }
            }
        }
    }
    Ok(())
}

#[inline]
fn resolve(resolved: &mut Absolute, path: &[u8]) -> Result {
    match path {
        [] => return Err(Error::NotFound),
        [b'/', ..] => {}
        _ => _ = resolved.extend_from_slice(&TaskPage::own().folder()),
    }
    follow(resolved, path)
}

/// Puts `path` in the buffer as the server expects it, and returns its length.
#[inline]
pub(super) fn send(files: Client, offset: usize, path: &str) -> Result<u32> {
    let mut absolute = Absolute::new();
    resolve(&mut absolute, path.as_bytes())?;
    files.buffer().write(offset, absolute.as_slice())?;
    Ok(absolute.len() as u32)
}

/// `path` as it is written from the root.
pub fn absolute(path: &str) -> Result<String> {
    let mut absolute = Absolute::new();
    resolve(&mut absolute, path.as_bytes())?;
    Ok(String::from("/") + &String::from_utf8_lossy(&absolute))
}

/// Where a path that does not start with `/` starts. At first, it is that of the program's shell.
pub fn current_folder() -> String {
    String::from("/") + &String::from_utf8_lossy(&TaskPage::own().folder())
}

/// Changes the [current folder](current_folder), whose path can have 480 bytes.
pub fn set_current_folder(path: &str) -> Result {
    match super::metadata(path)?.is_folder() {
        true => enter(path.as_bytes()),
        false => Err(Error::NotFolder),
    }
}

/// Makes `path` the current folder, whether or not it is on the disk.
pub fn enter(path: &[u8]) -> Result {
    let mut absolute = Absolute::new();
    resolve(&mut absolute, path)?;
    TaskPage::own()
        .set_folder(&absolute)
        .then_some(())
        .ok_or(Error::NameTooLong)
}

/// `path` as text, if it is UTF-8. Most are ASCII, which is much quicker to check.
#[inline]
pub fn as_text(path: &[u8]) -> Option<&str> {
    match path.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        true => Some(unsafe { str::from_utf8_unchecked(path) }),
        false => str::from_utf8(path).ok(),
    }
}
