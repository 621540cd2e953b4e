//! The errors that any request can meet.

use core::fmt;

use pome_abi::{Role, Slot};

pome_abi::numbered_enum! {
    /// Why a request failed.
    #[non_exhaustive]
    pub enum Error {
        /// The role has no such operation.
        UnknownOperation = 1,
        /// An argument is outside its stated range.
        OutOfRange = 2,
        /// `system.toml` does not let this program do that.
        NotPermitted = 3,
        /// Another app holds the screen, keys and sound.
        NoFocus = 4,
        /// The server has no room just now.
        Busy = 5,
        /// The server died of this request, again and again.
        DriverFailed = 6,
        /// An address is not a multiple of 4096.
        Misaligned = 7,
        /// An address is the kernel's, or too near to null.
        NotUserAddress = 8,
        /// Something is mapped at an address already.
        Occupied = 9,
        OutOfMemory = 10,
        /// The screen is in graphics mode already.
        ScreenOpen = 11,
        /// `init` refused, and wrote the reason in the caller's task page.
        Refused = 12,
        /// The system has no such role, or nothing serves it now.
        NoServer = 13,
        /// The program was built with another version of the role's protocol than its server.
        WrongProtocol = 14,
        /// The server cannot answer yet, and will wake the client when it is worth asking again.
        NotYet = 15,
        /// A server has made as many calls for one request as it can repeat safely.
        TooManyCalls = 16,
        /// The server answered with an error that its protocol does not have.
        BadReply = 17,
        /// The role's present driver cannot do that.
        Unsupported = 18,
    }
}

impl Error {
    pub(crate) fn label(self) -> u64 {
        self as u64
    }

    #[cold]
    pub(crate) fn from_reply(slot: Slot, label: u64) -> Self {
        let is_driver = Role::DRIVEN.iter().any(|role| role.slot() == slot);
        match Self::from_number(label) {
            Some(error) if is_driver && !error.is_refusal() => Self::BadReply,
            known => known.unwrap_or(Self::UnknownOperation),
        }
    }

    /// Whether a device's driver may answer with this error. The others come only from the kernel.
    #[doc(hidden)]
    pub fn is_refusal(self) -> bool {
        !matches!(
            self,
            Self::NotPermitted | Self::DriverFailed | Self::NoServer
        )
    }
}

impl From<pome_abi::Error> for Error {
    #[cold]
    fn from(error: pome_abi::Error) -> Self {
        use pome_abi::Error as Kernel;
        match error {
            Kernel::NoCapability | Kernel::CallDownward => Self::NotPermitted,
            Kernel::ServerFailed => Self::DriverFailed,
            Kernel::NoServer => Self::NoServer,
            Kernel::Misaligned => Self::Misaligned,
            Kernel::NotUserAddress => Self::NotUserAddress,
            Kernel::Occupied => Self::Occupied,
            Kernel::OutOfMemory => Self::OutOfMemory,
            _ => Self::OutOfRange,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::UnknownOperation => "the server has no such operation",
            Self::OutOfRange => "a value is out of range",
            Self::NotPermitted => "system.toml does not permit this program to do that",
            Self::NoFocus => "another app holds the screen, keys and sound",
            Self::Busy => "the server is busy",
            Self::DriverFailed => "the driver dies of this request",
            Self::Misaligned => "the address is not a multiple of 4096",
            Self::NotUserAddress => "the address is outside user space",
            Self::Occupied => "the address is already in use",
            Self::OutOfMemory => "out of memory",
            Self::ScreenOpen => "the screen is already open",
            Self::Refused => "init refused",
            Self::NoServer => "the role is not in this system, or has no server",
            Self::WrongProtocol => "the server was built with another version of the protocol",
            Self::NotYet => "the server cannot answer yet",
            Self::TooManyCalls => "a server can make 1,024 calls for one request at most",
            Self::Unsupported => "this driver cannot do that",
            Self::BadReply => "the server's answer is not in its protocol",
        })
    }
}

impl core::error::Error for Error {}
