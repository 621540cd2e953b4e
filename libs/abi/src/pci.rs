//! How a program names the PCI devices that it drives.

use core::fmt;
use core::ops::RangeInclusive;
use core::str::FromStr;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// The address and data ports of PCI's configuration space. Each access takes both in turn, so two
/// users would disturb each other. They have one owner, which is `init`.
pub const CONFIGURATION_PORTS: RangeInclusive<u16> = 0xCF8..=0xCFF;

/// A kind of device: its vendor in the high half, and the vendor's number for it in the low. It is
/// written as `1234:11e8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct PciId(pub u32);

impl PciId {
    pub const fn new(vendor: u16, device: u16) -> Self {
        Self((vendor as u32) << 16 | device as u32)
    }
}

impl fmt::Display for PciId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:04x}:{:04x}", self.0 >> 16, self.0 & 0xFFFF)
    }
}

impl FromStr for PciId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let half = |digits: &str| {
            let is_hex = digits.len() == 4 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
            u16::from_str_radix(digits, 16).ok().filter(|_| is_hex)
        };
        let (vendor, device) = text.split_once(':').ok_or(())?;
        match (half(vendor), half(device)) {
            // These two are what an empty slot reads as.
            (Some(0 | 0xFFFF), _) => Err(()),
            (Some(vendor), Some(device)) => Ok(Self::new(vendor, device)),
            _ => Err(()),
        }
    }
}
