//! `dirent.h`. Entries come in the order of their names, without `.` and `..`.

use alloc::boxed::Box;
use alloc::vec::{IntoIter, Vec};
use core::ffi::c_int;

use super::FILES;
use crate::errno::OrErrno;
use crate::heap::linked;
use crate::pointers::Text;
use crate::stdlib::{Compare, qsort};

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

export!(opendir, readdir, rewinddir, closedir, scandir, alphasort);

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

extern "C" fn scandir(
    path: Text,
    place: &mut *mut *mut Listed,
    is_wanted: Option<extern "C" fn(&Listed) -> c_int>,
    compare: Option<Compare>,
) -> c_int {
    let Some(mut listing) = opendir(path) else {
        return -1;
    };
    let list = linked::malloc(size_of::<usize>() * (listing.rest.len() + 1)).cast::<*mut Listed>();
    let mut count = 0;
    if list.is_null() {
        return -1;
    }
    // SAFETY: the list has room for every entry, and each copy for one.
    unsafe {
        while let Some(entry) = readdir(&mut listing) {
            if is_wanted.is_some_and(|is_wanted| is_wanted(entry) == 0) {
                continue;
            }
            let copy = linked::malloc(size_of::<Listed>()).cast::<Listed>();
            if copy.is_null() {
                (0..count).for_each(|index| linked::free(list.add(index).read().cast()));
                linked::free(list.cast());
                return -1;
            }
            copy.copy_from(entry, 1);
            list.add(count).write(copy);
            count += 1;
        }
        if let Some(compare) = compare {
            qsort(list.cast(), count, size_of::<usize>(), compare);
        }
    }
    *place = list;
    count as c_int
}

extern "C" fn alphasort(&one: &&Listed, &other: &&Listed) -> c_int {
    let [one, other] = [one, other].map(|entry| entry.name.iter().take_while(|&&byte| byte != 0));
    one.cmp(other) as c_int
}
