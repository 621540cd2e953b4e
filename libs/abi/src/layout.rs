//! Where things are in a task's address space.
//!
//! A program is linked in the low 2 GiB. Its data and all that the system adds lie above
//! [`FILES`], which leaves the addresses between free for the program to choose from.

/// The size of a page, in bytes.
pub const PAGE_SIZE: u64 = 4096;

/// The lowest address that a task can map, so that null pointers fault.
pub const USER_START: u64 = 0x1_0000;
/// The lowest address for code. It is the end of what a 16-bit segment and offset can reach, so a
/// task that gets into virtual-8086 mode finds nothing to run.
pub const LOWEST_CODE: u64 = 0x11_0000;
/// The end of what a task can map. The last page of the lower half stays out of reach: a
/// `syscall` at its very end would have the kernel return to a non-canonical address.
pub const USER_END: u64 = (1 << 47) - PAGE_SIZE;

/// The program's [data files](crate::files), if it has any: a read-only segment.
pub const FILES: u64 = 0x7C00_0000_0000;
/// The start of the addresses that the runtime and `init` hand out.
pub const SYSTEM_AREA: u64 = 0x7D00_0000_0000;
/// In `init`: the image, read-only.
pub const IMAGE: u64 = SYSTEM_AREA;
/// In `init`: a page with the kernel's command line, padded with zeros.
pub const COMMAND_LINE: u64 = HEAP - PAGE_SIZE;
/// The heap grows up from here.
pub const HEAP: u64 = 0x7E00_0000_0000;
/// The stack grows down from here, with nothing mapped beneath it.
pub const STACK_TOP: u64 = 0x7F00_00FF_0000;
/// The largest stack, in bytes.
pub const MAX_STACK_SIZE: u64 = 8 << 20;
/// In the app that has the focus, and read-only in its drivers: the app's own record of what it has
/// asked them for.
pub const SHADOW: u64 = 0x7F00_00FF_A000;
/// The page that a task shares with `init` and the log.
pub const TASK_PAGE: u64 = 0x7F00_00FF_F000;
/// Where an app's framebuffer goes when it does not choose.
pub const FRAMEBUFFER: u64 = 0x7F00_0200_0000;
/// In an app that streams sound: its samples.
pub const SAMPLES: u64 = 0x7F00_0300_0000;
/// In the monitor, and read-only in the display's driver: the picture that lies over the screen.
pub const OVERLAY: u64 = 0x7F00_0380_0000;
/// In the task that receives a pushed program: its image.
pub const UPLOAD: u64 = 0x7F00_0400_0000;
/// In a client: a buffer of up to [`MAX_BUFFER_SIZE`] for each of its slots.
pub const BUFFERS: u64 = 0x7F00_1000_0000;
/// In a server: the pages that outlive it. They start with what `init` tells it, read-only.
pub const ROLE_PAGES: u64 = 0x7F00_4000_0000;
/// In the server of a service: what it remembers so as to carry out each request once.
pub const ROLE_RECORDS: u64 = ROLE_PAGES + PAGE_SIZE;
/// In a server: its role's saved state. That of a service is followed by a second copy, and then
/// by its clients' buffers.
pub const ROLE_STATE: u64 = ROLE_RECORDS + 26 * PAGE_SIZE;
/// In a driver of a built-in role: the pages that it shares with clients.
pub const ROLE_WINDOW: u64 = ROLE_PAGES + (1 << 20);
/// In a server: memory that it asks for as it goes, and that lasts until power-off.
pub const ROLE_POOL: u64 = ROLE_PAGES + (768 << 20);
/// The most of that, in bytes.
pub const MAX_POOL_SIZE: u64 = 256 << 20;
/// The most saved state that a role can have, in bytes.
pub const MAX_STATE_SIZE: u64 = 16 << 20;
/// The saved state of a shell, in bytes.
pub const SHELL_STATE_SIZE: u64 = 36 << 10;
/// The largest buffer that a role can share with each client, in bytes.
pub const MAX_BUFFER_SIZE: u64 = 4 << 20;
/// The most memory for DMA that a role can have, in bytes.
pub const MAX_DMA_SIZE: u64 = MAX_PAGES_PER_CALL * PAGE_SIZE;
/// In a driver: granted device memory, at this address plus its physical one.
pub const DEVICES: u64 = 0x7F01_0000_0000;

/// The most pages that one system call maps or unmaps, which bounds the time with interrupts off.
pub const MAX_PAGES_PER_CALL: u64 = 256;

/// How many pages it takes to hold `bytes`.
pub const fn pages_for(bytes: u64) -> u64 {
    bytes.div_ceil(PAGE_SIZE)
}
