//! The pages that `init` keeps for a role, and lends to whichever driver fills it.

use core::cell::Cell;
use core::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use pome_abi::image::Name;
use pome_abi::layout::{BUFFERS, MAX_BUFFER_SIZE, PAGE_SIZE, ROLE_STATE, pages_for};
use pome_abi::{Endpoint, Role, Slot, TaskId};
use zerocopy::FromBytes;

use crate::Error;
use crate::display::Framebuffer;
use crate::shadow::Shadow;
use crate::sound::Samples;

/// The first of a role's pages, which only `init` can write. It cannot call a server, since calls
/// go only to a higher priority, so it writes here and sends a signal.
#[derive(FromBytes)]
#[repr(C)]
pub struct Directory {
    pub header: RoleHeader,
    pub name: Cell<Name>,
    /// In bytes.
    pub state_size: Cell<u32>,
    /// In bytes.
    pub buffer_size: Cell<u32>,
    /// How much is mapped at `ROLE_POOL`.
    pub pool_pages: Cell<u32>,
    /// Not zero from when a server dies by its own fault until its successor is ready.
    pub has_crashed: Cell<u8>,
    /// For each task that is connected, by its [index](TaskId::index), where it is in `clients`.
    pub index_of: [Cell<u8>; TaskId::TABLE_SIZE],
    pub clients: [ClientEntry; MAX_CLIENTS],
}

const _: () = assert!(size_of::<Directory>() as u64 <= PAGE_SIZE);

/// How many clients a service can have at once.
pub const MAX_CLIENTS: usize = 128;

/// One client of a service, from its `connect` until the server has heard of its end.
#[derive(FromBytes)]
#[repr(C)]
pub struct ClientEntry {
    /// Zero while the entry is free. No id is used twice, and the low byte is the entry's index.
    pub id: Cell<u64>,
    pub task: Cell<TaskId>,
    /// Where the task holds the service, or zero until it does.
    pub slot: Cell<u8>,
    /// A client that is itself a supervised server is known by its role, and so stays the same
    /// client when it is restarted. Any other has the system's role here.
    pub role: Cell<Endpoint>,
    pub has_ended: Cell<u8>,
}

impl ClientEntry {
    pub fn is_connected(&self) -> bool {
        self.id.get() != 0 && self.has_ended.get() == 0
    }

    pub fn slot(&self) -> Slot {
        Slot(self.slot.get().into())
    }
}

impl Directory {
    pub fn state_pages(&self) -> u64 {
        pages_for(self.state_size.get().into())
    }

    pub fn buffer_pages(&self) -> u64 {
        pages_for(self.buffer_size.get().into())
    }

    /// Where the server finds the copy of its state that a request is undone from.
    pub fn backup_address(&self) -> u64 {
        ROLE_STATE + self.state_pages() * PAGE_SIZE
    }

    /// Where the server finds the buffer of the client at `index`.
    pub fn buffer_address(&self, index: usize) -> u64 {
        let pages = self.state_pages() + index as u64 * self.buffer_pages();
        self.backup_address() + pages * PAGE_SIZE
    }
}

/// Where a client finds the buffer of the service in `slot`.
pub const fn client_buffer_address(slot: Slot) -> u64 {
    BUFFERS + (slot.0 - Slot::SERVICES.start) * MAX_BUFFER_SIZE
}

/// What `init` tells the driver of a built-in role.
#[derive(FromBytes)]
#[repr(C, align(64))]
pub struct RoleHeader {
    focus: AtomicU64,
    overlay_owner: AtomicU64,
    is_overlay_shown: AtomicU8,
}

impl RoleHeader {
    /// The one client that may read input, draw or sound.
    #[inline]
    pub fn focus(&self) -> TaskId {
        TaskId(self.focus.load(Relaxed))
    }

    #[inline]
    pub fn require_focus(&self, caller: TaskId) -> Result<(), Error> {
        (self.focus() == caller).then_some(()).ok_or(Error::NoFocus)
    }

    /// `init` follows this with a signal to the driver.
    pub fn set_focus(&self, task: TaskId) {
        self.focus.store(task.0, Relaxed);
    }

    /// The task that draws the [overlay](crate::overlay), if there is one.
    pub fn overlay_owner(&self) -> TaskId {
        TaskId(self.overlay_owner.load(Relaxed))
    }

    #[inline]
    pub fn is_overlay_shown(&self) -> bool {
        self.is_overlay_shown.load(Relaxed) != 0
    }

    /// `init` follows this with a signal too.
    pub fn set_overlay(&self, owner: TaskId, is_shown: bool) {
        self.overlay_owner.store(owner.0, Relaxed);
        self.is_overlay_shown.store(is_shown.into(), Relaxed);
    }
}

/// The size of a built-in role's saved state. All zeros is the state at boot.
pub const fn state_pages(role: Role) -> u64 {
    role.state_pages()
}

/// The size of a role's *window*: pages that its driver shares with others, and that are kept even
/// when its state is discarded. They hold the framebuffer, the samples, every task's page, the
/// shadow, or how far the clock is from the kernel's.
pub const fn window_pages(role: Role) -> u64 {
    match role {
        Role::Display => pages_for(size_of::<Framebuffer>() as u64),
        Role::Sound => pages_for(size_of::<Samples>() as u64),
        Role::System => pages_for(size_of::<Shadow>() as u64),
        Role::Clock => 1,
        Role::Serial => TaskId::TABLE_SIZE as u64,
        _ => 0,
    }
}
