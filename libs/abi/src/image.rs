//! The format of the programs in a bootable file.
//!
//! The file is the kernel's memory image, padded to a whole page, and then an image: a
//! [`Header`], a table of [`Program`]s, a table of roles, a line of [`Names`] for each role, and
//! the programs' segments, each padded to whole pages. Program 0 is `init`. Its segments are stored
//! at their full size, so the kernel maps them where they lie.

use core::{fmt, ops::RangeInclusive};

use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

use crate::layout::{
    FILES, MAX_DMA_SIZE, MAX_STACK_SIZE, PAGE_SIZE, STACK_TOP, SYSTEM_AREA, USER_START,
};
use crate::pci::PciId;
use crate::protocol::{Names, Version};
use crate::{Access, Endpoint, Irq, Priority, Role, Slot};

/// The most bytes in the image of a program that is pushed into a running machine.
pub const MAX_PUSHED_SIZE: usize = 16 << 20;

pub const MAGIC: [u8; 8] = *b"POME IMG";
pub const VERSION: u32 = 4;

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    pub version: u32,
    /// In bytes, this header included.
    pub size: u32,
    pub program_count: u64,
    pub role_count: u32,
    /// In bytes.
    pub names_size: u32,
}

/// One role. Its index in the table is its [`Endpoint`].
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct RoleEntry {
    pub name: Name,
    /// The driver to start at boot. This and the next two are empty where there is none.
    pub first: Name,
    /// Takes over from a driver that keeps dying.
    pub default: Name,
    /// Tried in turn when the default finds no hardware.
    pub fallbacks: [Name; 3],
    /// The size of its saved state, in bytes.
    pub state_size: u32,
    /// The size of what it shares with each client, in bytes.
    pub buffer_size: u32,
    /// A [`RoleKind`].
    pub kind: u8,
    /// The role that its server prints to.
    pub terminal: Endpoint,
    /// Not zero if a machine may lack its hardware, which is then not worth a warning.
    pub is_optional: u8,
    pub unused: [u8; 5],
}

crate::numbered_enum! {
    /// Who fills a role.
    pub enum RoleKind {
        /// Nobody: it is built in, and this system leaves it out.
        Absent = 0,
        /// `init` itself.
        System = 1,
        /// A driver or service, which `init` starts and restarts.
        Driver = 2,
        /// A shell, which `init` starts and restarts. Its commands call it for what is typed.
        Shell = 3,
        /// An app, for as long as that runs.
        App = 4,
    }
}

impl RoleEntry {
    pub fn kind(&self) -> RoleKind {
        RoleKind::from_number(self.kind.into()).unwrap_or(RoleKind::Absent)
    }
}

/// A role that a program may call.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Call {
    /// Of the role's protocol, as the program was compiled with it.
    pub version: Version,
    pub role: Endpoint,
    pub slot: u8,
    pub unused: [u8; 2],
}

impl Call {
    pub fn slot(&self) -> Slot {
        Slot(self.slot.into())
    }
}

/// One program, and all that a task running it may touch.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Program {
    pub name: Name,
    /// One line for `ls`.
    pub about: Text<64>,
    pub entry: u64,
    pub stack_pages: u32,
    pub priority: Priority,
    /// A role's endpoint, or [`Program::SERVES_NOTHING`].
    pub serves: u8,
    /// How many of `calls` are in use.
    pub call_count: u16,
    /// A bit per line.
    pub irqs: u16,
    /// The bits of [`ProgramFlags`].
    pub flags: u16,
    /// How long it may work on one request. Zero is for ever.
    pub watchdog_milliseconds: u32,
    /// Of the protocol that it serves.
    pub version: Version,
    /// Beside the system and serial roles, which every task has.
    pub calls: [Call; Program::MAX_CALLS],
    /// Those that are zero are unused.
    pub pci: [PciId; 4],
    pub dma_pages: u64,
    /// How many pages are kept free for an app to grow into.
    pub reserved_pages: u32,
    /// The most pages that it may have, or zero for no limit.
    pub max_pages: u32,
    /// In `ports`, `memory` and `segments`, an entry whose size is zero is unused.
    pub ports: [PortRange; 12],
    pub memory: [DeviceMemory; 2],
    pub segments: [Segment; 6],
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ProgramFlags: u16 {
        /// May end any task, swap drivers and turn the machine off.
        const MANAGES = 1;
        /// Does not start unless it can have all of its reserved pages.
        const NEEDS_RESERVE = 2;
    }
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct PortRange {
    pub first: u16,
    pub count: u16,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct DeviceMemory {
    /// Physical, and page-aligned.
    pub address: u32,
    pub pages: u32,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Segment {
    /// Page-aligned.
    pub address: u64,
    pub pages: u32,
    /// How many of the pages the image holds. The rest start as zeros. Only a writable segment
    /// may have such a rest.
    pub stored_pages: u32,
    /// From the start of the header, and page-aligned.
    pub offset: u32,
    /// An [`Access`].
    pub access: u32,
}

/// UTF-8 in a fixed space, padded with zeros.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Text<const CAPACITY: usize>([u8; CAPACITY]);

/// The name of a program.
pub type Name = Text<24>;

impl<const CAPACITY: usize> Text<CAPACITY> {
    pub const CAPACITY: usize = CAPACITY;

    /// `None` if `text` does not fit, or holds a zero.
    pub fn new(text: &str) -> Option<Self> {
        let mut padded = Self::new_zeroed();
        padded
            .0
            .get_mut(..text.len())?
            .copy_from_slice(text.as_bytes());
        (!text.contains('\0')).then_some(padded)
    }

    /// The text up to the padding, or up to the first byte that is not UTF-8.
    pub fn as_str(&self) -> &str {
        let length = self
            .0
            .iter()
            .position(|&byte| byte == 0)
            .unwrap_or(CAPACITY);
        self.0[..length]
            .utf8_chunks()
            .next()
            .map_or("", |chunk| chunk.valid())
    }
}

impl<const CAPACITY: usize> fmt::Display for Text<CAPACITY> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl<const CAPACITY: usize> fmt::Debug for Text<CAPACITY> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}

impl Program {
    pub const SERVES_NOTHING: u8 = u8::MAX;

    /// How many services a program can call, beside the built-in roles.
    pub const MAX_SERVICES: usize = (Slot::SERVICES.end - Slot::SERVICES.start) as usize;
    const MAX_CALLS: usize = Role::ALL.len() + Self::MAX_SERVICES;

    pub fn serves(&self) -> Option<Endpoint> {
        Endpoint::new(self.serves.into())
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().take(self.call_count.into())
    }

    pub fn call_to(&self, role: Endpoint) -> Option<&Call> {
        self.calls().find(|call| call.role == role)
    }

    /// The built-in roles that it may call. Every task must be able to exit and to log.
    pub fn built_in_calls(&self) -> impl Iterator<Item = Role> {
        let may_call = |role: &Role| {
            matches!(role, Role::System | Role::Serial) || self.call_to(role.endpoint()).is_some()
        };
        Role::ALL.iter().copied().filter(may_call)
    }

    /// The lowest address of its stack.
    pub fn stack_bottom(&self) -> u64 {
        STACK_TOP - u64::from(self.stack_pages) * PAGE_SIZE
    }

    /// How much of its stack is there from the start. The rest is mapped as it is touched.
    pub fn first_stack_pages(&self) -> u64 {
        const ENOUGH_FOR_MOST: u32 = 64;
        self.stack_pages.min(ENOUGH_FOR_MOST).into()
    }

    /// About how many free pages it takes to start as an app.
    pub fn pages_needed(&self) -> u64 {
        const FIRST_TABLES: u64 = 12;
        const PAGES_PER_TABLE: u64 = 512;
        let stack = self.first_stack_pages();
        let (mut copied, mut mapped) = (stack, stack);
        for segment in self.segments() {
            mapped += u64::from(segment.pages);
            if segment.access() == Access::Write {
                copied += u64::from(segment.pages);
            }
        }
        copied + FIRST_TABLES + mapped / PAGES_PER_TABLE
    }

    /// Every role that it serves or calls, and the version of the protocol that it has for each.
    pub fn protocols(&self) -> impl Iterator<Item = (Endpoint, Version)> {
        let served = self.serves().map(|role| (role, self.version));
        (self.calls().map(|call| (call.role, call.version))).chain(served)
    }

    pub fn irqs(&self) -> impl Iterator<Item = Irq> {
        (0..)
            .map_while(Irq::new)
            .filter(|irq| self.irqs & 1 << irq.line() != 0)
    }

    pub fn flags(&self) -> ProgramFlags {
        ProgramFlags::from_bits_truncate(self.flags)
    }

    pub fn ports(&self) -> impl Iterator<Item = RangeInclusive<u16>> {
        let used = self.ports.iter().filter(|range| range.count != 0);
        used.map(|range| range.first..=range.first.saturating_add(range.count - 1))
    }

    pub fn memory(&self) -> impl Iterator<Item = &DeviceMemory> {
        self.memory.iter().filter(|memory| memory.pages != 0)
    }

    pub fn pci(&self) -> impl Iterator<Item = PciId> {
        self.pci.into_iter().filter(|id| id.0 != 0)
    }

    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(|segment| segment.pages != 0)
    }

    /// How many pages its data files take.
    pub fn file_pages(&self) -> u32 {
        let files = self.segments().find(|segment| segment.address == FILES);
        files.map_or(0, |segment| segment.pages)
    }

    fn is_valid(&self, image_size: u64, role_count: usize) -> bool {
        let has_right_slot = |call: &Call| match Role::at(call.role) {
            Some(role) => call.slot() == role.slot(),
            None => Slot::SERVICES.contains(&call.slot().0),
        };
        let starts_in =
            |segment: &Segment| segment.access() == Access::Execute && segment.contains(self.entry);
        self.segments().all(|segment| segment.is_valid(image_size))
            && self.segments().any(starts_in)
            && self.calls().all(has_right_slot)
            && self.protocols().all(|(role, _)| role.index() < role_count)
            && (Priority::LOWEST..=Priority::HIGHEST).contains(&self.priority)
            && self.dma_pages <= MAX_DMA_SIZE / PAGE_SIZE
            && (1..=MAX_STACK_SIZE / PAGE_SIZE).contains(&self.stack_pages.into())
    }
}

impl Segment {
    pub fn access(&self) -> Access {
        Access::from_number(self.access.into()).unwrap_or(Access::Read)
    }

    /// Not variables, and not data files.
    pub fn is_code_or_constants(&self) -> bool {
        self.access() != Access::Write && self.address != FILES
    }

    pub fn contains(&self, address: u64) -> bool {
        address
            .checked_sub(self.address)
            .is_some_and(|offset| offset < u64::from(self.pages) * PAGE_SIZE)
    }

    fn stored_size(&self) -> u64 {
        u64::from(self.stored_pages) * PAGE_SIZE
    }

    fn is_valid(&self, image_size: u64) -> bool {
        let end = self
            .address
            .saturating_add(u64::from(self.pages) * PAGE_SIZE);
        (self.address | u64::from(self.offset)).is_multiple_of(PAGE_SIZE)
            && self.address >= USER_START
            && end <= SYSTEM_AREA
            && u64::from(self.offset) + self.stored_size() <= image_size
            && (self.stored_pages == self.pages
                || self.stored_pages < self.pages && self.access() == Access::Write)
    }
}

/// An image whose header and tables have been checked.
#[derive(Clone, Copy)]
pub struct Image<'bytes> {
    pub header: &'bytes Header,
    pub programs: &'bytes [Program],
    pub roles: &'bytes [RoleEntry],
    names: &'bytes [u8],
    /// The whole image.
    pub bytes: &'bytes [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageError {
    NotAnImage,
    OtherVersion(u32),
    Truncated,
    BadProgram(Name),
}

impl fmt::Display for ImageError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotAnImage => write!(formatter, "it is not a Pome image"),
            Self::OtherVersion(version) => {
                write!(formatter, "its format is {version}, and this is {VERSION}")
            }
            Self::Truncated => write!(formatter, "it is cut short"),
            Self::BadProgram(name) => write!(formatter, "its program {name} is damaged"),
        }
    }
}

impl<'bytes> Image<'bytes> {
    /// Checks the image at the start of `bytes`, which must be aligned to 8.
    pub fn parse(bytes: &'bytes [u8]) -> Result<Self, ImageError> {
        if !bytes.starts_with(&MAGIC) {
            return Err(ImageError::NotAnImage);
        }
        let (header, _) = Header::ref_from_prefix(bytes).map_err(|_| ImageError::Truncated)?;
        if header.version != VERSION {
            return Err(ImageError::OtherVersion(header.version));
        }
        let bytes = bytes
            .get(..header.size as usize)
            .ok_or(ImageError::Truncated)?;
        let table = bytes
            .get(size_of::<Header>()..)
            .ok_or(ImageError::Truncated)?;
        let (programs, rest) =
            <[Program]>::ref_from_prefix_with_elems(table, header.program_count as usize)
                .map_err(|_| ImageError::Truncated)?;
        let (roles, rest) =
            <[RoleEntry]>::ref_from_prefix_with_elems(rest, header.role_count as usize)
                .map_err(|_| ImageError::Truncated)?;
        let names = rest
            .get(..header.names_size as usize)
            .ok_or(ImageError::Truncated)?;
        match programs
            .iter()
            .find(|program| !program.is_valid(header.size.into(), roles.len()))
        {
            Some(program) => Err(ImageError::BadProgram(program.name)),
            None => Ok(Self {
                header,
                programs,
                roles,
                names,
                bytes,
            }),
        }
    }

    /// Those of each role, in the order of the table.
    pub fn names(&self) -> impl Iterator<Item = Names<'bytes>> + use<'bytes> {
        str::from_utf8(self.names)
            .unwrap_or_default()
            .lines()
            .map(Names)
    }

    /// The stored pages of a segment of one of this image's programs.
    pub fn contents(&self, segment: &Segment) -> &'bytes [u8] {
        &self.bytes[segment.offset as usize..][..segment.stored_size() as usize]
    }
}
