//! Keeps two writers off one disk.
//!
//! Pome's commands lock a small file of their own, since a lock on the disk itself would keep out
//! the QEMU that `run` starts. On Linux, any other QEMU is known by its `fcntl` locks on the disk.

use std::env;
use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use pome_build::cache;

/// The disk is this process's until this is dropped, or the process ends.
pub struct Claim {
    _lock: Option<File>,
}

impl Claim {
    /// For QEMU to open.
    pub fn for_machine(path: &Path) -> Result<Self> {
        Self::for_writing(path).map(|(claim, _)| claim)
    }

    /// No QEMU can start with the disk while the file is open.
    pub fn for_writing(path: &Path) -> Result<(Self, File)> {
        let name = path.display();
        let disk = match File::options().read(true).write(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("there is no disk {name}; `disk new` makes one")
            }
            opened => opened.with_context(|| format!("cannot open {name} to write"))?,
        };
        let lock = format!("pome-disk-{}.lock", cache::key(path.canonicalize()?));
        let lock = env::temp_dir().join(lock);
        // A file system without locks is no reason to refuse.
        let lock = File::create_new(&lock).or_else(|_| File::open(&lock)).ok();
        let is_claimed = |lock: &File| matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        ensure!(
            !lock.as_ref().is_some_and(is_claimed) && lock_against_qemu(&disk),
            "{name} is in use by a running machine, or by another command"
        );
        Ok((Self { _lock: lock }, disk))
    }
}

/// Returns false if a QEMU has the disk.
#[cfg(unix)]
fn lock_against_qemu(disk: &File) -> bool {
    use rustix::fs::{FlockOperation, fcntl_lock};
    use rustix::io::Errno;

    let outcome = fcntl_lock(disk, FlockOperation::NonBlockingLockExclusive);
    !matches!(outcome, Err(Errno::AGAIN | Errno::ACCESS))
}

/// On Windows, a file that QEMU has cannot be opened to write.
#[cfg(not(unix))]
fn lock_against_qemu(_: &File) -> bool {
    true
}
