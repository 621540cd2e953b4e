//! `dirent.h`. Entries come in the order of their names, without `.` and `..`.

use alloc::boxed::Box;
use alloc::vec::{IntoIter, Vec};
use core::ffi::c_int;

use super::FILES;
use crate::errno::OrErrno;
use crate::pointers::Text;

const DT_DIR: u8 = 4;
const DT_REG: u8 = 8;

/// A `struct dirent`.
#[repr(C)]
struct Listed {
    kind: u8,
    /// FAT's longest name, in UTF-8.
    name: [u8; 768],
}

/// A `DIR`. It lists the folder as it was when it was opened or rewound.
struct Listing {
    path: Vec<u8>,
    rest: IntoIter<(Vec<u8>, bool)>,
    last: Listed,
}

export!(opendir, readdir, rewinddir, closedir);

extern "C" fn opendir(path: Text) -> Option<Box<Listing>> {
    let names = FILES.lock().store.list(path.bytes());
    let listing = |names: Vec<_>| Listing {
        path: path.bytes().into(),
        rest: names.into_iter(),
        last: Listed {
            kind: 0,
            name: [0; _],
        },
    };
    names
        .map(|names| Some(Box::new(listing(names))))
        .or_errno(None)
}

extern "C" fn readdir(listing: &mut Listing) -> Option<&mut Listed> {
    let Listing { rest, last, .. } = listing;
    let (name, is_folder) = rest.find(|(name, _)| name.len() < last.name.len())?;
    last.kind = if is_folder { DT_DIR } else { DT_REG };
    last.name[..name.len()].copy_from_slice(&name);
    last.name[name.len()] = 0;
    Some(last)
}

extern "C" fn rewinddir(listing: &mut Listing) {
    listing.rest = FILES
        .lock()
        .store
        .list(&listing.path)
        .unwrap_or_default()
        .into_iter();
}

extern "C" fn closedir(_listing: Option<Box<Listing>>) -> c_int {
    0
}
