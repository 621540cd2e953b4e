//! Saved state that is too large to copy for each request.
//!
//! The server says which part it is about to change, and that goes on a list. A commit copies only
//! those parts to the backup, and an undo copies them back.

use core::marker::PhantomData;
use core::ops::Deref;
use core::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use pome_abi::layout::ROLE_STATE;
use pome_rt::memory;

use super::transaction::Store;
use super::{journal, server};

const CAPACITY: usize = 256;
/// A change is not noted again if it is among this many of the latest.
const RECENT: usize = 6;
/// A part of up to this many bytes is quicker to copy twice than to look for in the list.
const SMALL: usize = 64;

/// The parts of the state that differ from its backup. Each has its offset in the low 32 bits and
/// its length in the high, both in words of 8 bytes. A successor copies the whole state, so this
/// list need not be saved.
static CHANGES: [AtomicU64; CAPACITY] = [const { AtomicU64::new(0) }; _];
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// The saved state of a server that was started with `serve_with`. It reads as a `State`.
///
/// As in any service, a request's changes count once or not at all. Here only the parts that it
/// changes are copied, so the state can be large.
pub struct Saved<State>(pub(super) PhantomData<State>);

impl<State> Deref for Saved<State> {
    type Target = State;

    #[inline(always)]
    fn deref(&self) -> &State {
        // SAFETY: `serve_with` has checked that it fits and that any bytes are valid for it. It
        // changes only through a mutable borrow of the one `Saved`.
        unsafe { &*(ROLE_STATE as *const State) }
    }
}

impl<State> Saved<State> {
    /// Lends one part, to be changed: `saved.change(|state| &mut state.rows[7])`. The closure
    /// should do nothing but pick it.
    #[inline(always)]
    pub fn change<Part>(&mut self, part: impl FnOnce(&mut State) -> &mut Part) -> &mut Part {
        // SAFETY: as in `deref`.
        let part = part(unsafe { &mut *(ROLE_STATE as *mut State) });
        let start = (&raw const *part as u64).wrapping_sub(ROLE_STATE);
        let size = size_of::<State>() as u64;
        assert!(start < size, "that is no part of the saved state");
        let words = (start + size_of::<Part>() as u64).div_ceil(8) - start / 8;
        let change = (start / 8) | words << 32;
        if size_of::<Part>() <= SMALL || !is_recent(change) {
            note(change, size);
        }
        part
    }

    /// Makes the changes so far count, even if this request is then run again from its start.
    #[inline]
    pub fn commit(&mut self) {
        if COUNT.load(Relaxed) != 0 && journal::is_open() {
            Store::commit_early(back_up);
        }
    }

    /// Takes back the changes since the request began or last committed. Returns whether there
    /// were any.
    pub fn undo(&mut self) -> bool {
        let has_changed = COUNT.load(Relaxed) != 0;
        copy_changes(server::backup_address(), ROLE_STATE);
        has_changed
    }
}

#[inline]
fn is_recent(change: u64) -> bool {
    let mut recent = CHANGES[..COUNT.load(Relaxed)].iter().rev().take(RECENT);
    recent.any(|earlier| earlier.load(Relaxed) == change)
}

/// When the list is full, the whole state of `size` bytes takes the place of all its parts.
#[inline(always)]
fn note(change: u64, size: u64) {
    let (index, change) = match COUNT.load(Relaxed) {
        CAPACITY.. => (0, size.div_ceil(8) << 32),
        count => (count, change),
    };
    CHANGES[index].store(change, Relaxed);
    COUNT.store(index + 1, Relaxed);
}

/// Copies each changed part from one copy of the state to the other, and empties the list.
#[inline]
fn copy_changes(from: u64, to: u64) {
    for change in &CHANGES[..COUNT.swap(0, Relaxed)] {
        let change = change.load(Relaxed);
        let (offset, words) = (u64::from(change as u32) * 8, (change >> 32) as usize);
        // SAFETY: the part is in both copies, and nothing that `change` has lent is still in use.
        unsafe { memory::copy_words((from + offset) as _, (to + offset) as _, words) };
    }
}

/// Brings the backup up to date, after a commit.
#[inline]
pub(super) fn back_up() {
    copy_changes(ROLE_STATE, server::backup_address());
}
