//! What a program says of the protocols that it was compiled with.
//!
//! `protocol!` and C's `POME_OPERATIONS` leave a declaration in the ELF file. mkimage takes the
//! names for the trace from there, and finds programs that disagree on a protocol.
//!
//! A declaration is five lines of text: the role, `FILE:LINE`, the operations, the errors, and a
//! hash of the types in hexadecimal. Operations are numbered from 0, and errors from 1.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// The ELF section that holds the declarations, with zeros between them.
pub const SECTION: &str = ".pome.protocols";

/// Set in a reply's label when Pome, and not the server's own code, has failed the request. The
/// rest of the label is then the number of a `pome::Error`.
pub const FAILED: u64 = 1 << 16;

/// Tells one edition of a protocol from another. Zero in a field means that it is not known.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Version {
    /// A hash of the operations' names.
    pub names: u32,
    /// A hash of their types and errors, which C does not have.
    pub types: u32,
}

impl Version {
    pub fn agrees_with(self, other: Self) -> bool {
        let agree = |ours, theirs| ours == theirs || ours == 0 || theirs == 0;
        agree(self.names, other.names) && agree(self.types, other.types)
    }
}

/// The hash of no bytes.
pub const HASH_START: u32 = 0x811C_9DC5;

/// Adds `bytes` to an FNV-1a hash. It is written out because `protocol!` needs it as a constant.
pub const fn hash(mut hash: u32, mut bytes: &[u8]) -> u32 {
    const FNV_PRIME: u32 = 0x0100_0193;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u32).wrapping_mul(FNV_PRIME);
        bytes = rest;
    }
    hash
}

/// The names that go with a role's labels, as one line: `ROLE;OPERATIONS;ERRORS`.
#[derive(Clone, Copy, Debug)]
pub struct Names<'text>(pub &'text str);

impl<'text> Names<'text> {
    fn word(self, list: usize, index: usize) -> Option<&'text str> {
        self.0.split(';').nth(list)?.split_whitespace().nth(index)
    }

    pub fn role(self) -> Option<&'text str> {
        self.word(0, 0)
    }

    pub fn operation(self, label: u16) -> Option<&'text str> {
        self.word(1, label.into())
    }

    pub fn error(self, label: u16) -> Option<&'text str> {
        self.word(2, usize::from(label).checked_sub(1)?)
    }
}
