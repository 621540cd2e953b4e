//! The macros that turn a list of operations into stubs.
//!
//! A request's label is its operation's position in the list, and its payload is the arguments,
//! packed. A reply's label is zero or an error. Arguments and results are `FromBytes`, so no
//! message is malformed: at worst a value is out of range, which is for the server to say.
//!
//! [`protocol!`] is for the built-in roles, whose drivers take care of retries themselves. The one
//! that the `pome` crate offers to everybody else shares [`operations!`](crate::operations) with it.

use pome_abi::{Message, Slot};
use pome_rt::sys;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::Error;

/// Puts arguments into a message, or takes them out, one after the other. This is *marshalling*.
pub struct Packer {
    pub message: Message,
    offset: usize,
}

impl Packer {
    #[inline(always)]
    pub fn new(message: Message) -> Self {
        Self { message, offset: 0 }
    }

    #[inline(always)]
    fn next_bytes(&mut self, size: usize) -> &mut [u8] {
        self.offset += size;
        &mut self.message.words.as_mut_bytes()[self.offset - size..self.offset]
    }

    #[inline(always)]
    pub fn put<T: IntoBytes + Immutable>(&mut self, value: T) {
        self.next_bytes(size_of::<T>())
            .copy_from_slice(value.as_bytes());
    }

    #[inline(always)]
    pub fn take<T: FromBytes>(&mut self) -> T {
        match T::read_from_bytes(self.next_bytes(size_of::<T>())) {
            Ok(value) => value,
            Err(_) => unreachable!("the size is the type's"),
        }
    }
}

/// The size of what [`declaration`] makes of these lines.
pub const fn declaration_size(lines: [&str; 4]) -> usize {
    let [role, source, operations, errors] = lines;
    role.len() + source.len() + operations.len() + errors.len() + "\n\n\n\n12345678\0".len()
}

/// The text of a [declaration](pome_abi::protocol). It is made while compiling,
/// where there is no `format!` and no `for`.
pub const fn declaration<const SIZE: usize>(lines: [&str; 4], types: u32) -> [u8; SIZE] {
    let mut text = [0; SIZE];
    let (mut lines, mut rest) = (lines.as_slice(), text.as_mut_slice());
    while let [line, others @ ..] = lines {
        let (place, after) = rest.split_at_mut(line.len());
        place.copy_from_slice(line.as_bytes());
        after[0] = b'\n';
        (lines, rest) = (others, after.split_at_mut(1).1);
    }
    let mut digit = 0;
    while digit < 8 {
        rest[digit] = b"0123456789abcdef"[(types >> (28 - 4 * digit)) as usize % 16];
        digit += 1;
    }
    text
}

/// Numbers the operations, and leaves their names and types in the ELF file for mkimage.
#[doc(hidden)]
#[macro_export]
macro_rules! operations {
    ($role:expr, $errors:expr, $(fn $name:ident($($type:ty),*) -> $reply:ty;)*) => {
        /// The operations, numbered by their labels.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(non_camel_case_types, dead_code, missing_docs)]
        pub enum Operation { $($name,)* }

        #[allow(dead_code, missing_docs)]
        impl Operation {
            pub const ALL: &[Self] = &[$(Self::$name),*];
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];
        }

        $(const _: () = {
            let capacity = $crate::macro_support::Message::CAPACITY;
            let arguments = 0 $(+ size_of::<$type>())*;
            assert!(
                arguments <= capacity && size_of::<$reply>() <= capacity,
                concat!(
                    "the arguments or the result of `", stringify!($name),
                    "` take more than a message's 64 bytes; use the role's buffer"
                ),
            );
        };)*

        #[cfg(target_os = "none")]
        const _: () = {
            use $crate::macro_support::{HASH_START, declaration, declaration_size, hash};

            const LINES: [&str; 4] = [
                $role,
                concat!(file!(), ":", line!()),
                concat!($(stringify!($name), " "),*),
                $errors,
            ];
            const TYPES: u32 = {
                let mut types = hash(HASH_START, $errors.as_bytes());
                $(
                    types = hash(types, stringify!(($($type),*) $reply).as_bytes());
                    types = hash(types, &[$(size_of::<$type>() as u8,)* size_of::<$reply>() as u8]);
                )*
                types
            };
            #[used]
            #[unsafe(link_section = ".pome.protocols")]
            static DECLARATION: [u8; declaration_size(LINES)] = declaration(LINES, TYPES);
        };
    };
}

/// The message that asks for operation `$name`.
#[doc(hidden)]
#[macro_export]
macro_rules! request {
    ($name:ident($($argument:ident),*)) => {{
        let empty = $crate::macro_support::Message::new(Operation::$name as u64, &());
        #[allow(unused_mut)]
        let mut packer = $crate::macro_support::Packer::new(empty);
        $(packer.put($argument);)*
        packer.message
    }};
}

#[inline(always)]
pub(crate) fn call<Reply: FromBytes>(slot: Slot, request: Message) -> Result<Reply, Error> {
    let reply = sys::call(slot, request)?;
    match reply.label {
        0 => Ok(reply.payload()),
        label => Err(Error::from_reply(slot, label)),
    }
}

#[inline(always)]
pub(crate) fn reply<Reply: IntoBytes + Immutable>(result: Result<Reply, Error>) -> Message {
    match result {
        Ok(reply) => Message::new(0, &reply),
        Err(error) => Message::new(error.label(), &()),
    }
}

/// From a role and its operations, writes the `Client` with a stub for each, the `Server` trait
/// with a method for each, and `dispatch`, which calls the method that a message asks for.
macro_rules! protocol {
    (
        role: $role:expr;
        $($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $reply:ty;)*
    ) => {
        $crate::operations!(
            $role.name(), $crate::Error::NAMES, $(fn $name($($type),*) -> $reply;)*
        );

        /// Calls whichever task fills the role.
        #[derive(Clone, Copy, Debug)]
        pub struct Client(pub pome_abi::Slot);

        /// The client that uses the role's usual slot.
        pub const CLIENT: Client = Client($role.slot());
        /// How the role's server wakes a client.
        pub const NEWS: pome_abi::Notifications = pome_abi::Notifications::wake($role.slot());

        impl Client {
            $(
                $(#[$doc])*
                #[inline(always)]
                pub fn $name(self, $($argument: $type),*) -> Result<$reply, $crate::Error> {
                    $crate::declare::call(self.0, $crate::request!($name($($argument),*)))
                }
            )*
        }

        /// What it takes to fill the role. Each method has a default, so that a server which was
        /// written before an operation was added still builds.
        pub trait Server {
            $(
                $(#[$doc])*
                fn $name(
                    &mut self,
                    caller: pome_abi::TaskId,
                    $($argument: $type),*
                ) -> Result<$reply, $crate::Error> {
                    _ = (caller, $($argument),*);
                    Err($crate::Error::UnknownOperation)
                }
            )*
        }

        /// Carries out one request, and makes its reply.
        #[inline(always)]
        pub fn dispatch(
            server: &mut impl Server,
            caller: pome_abi::TaskId,
            message: pome_abi::Message,
        ) -> pome_abi::Message {
            #[allow(unused_mut, unused_variables)]
            let mut arguments = $crate::declare::Packer::new(message);
            $(
                if message.label == Operation::$name as u64 {
                    let result = server.$name(caller, $(arguments.take::<$type>()),*);
                    return $crate::declare::reply(result);
                }
            )*
            $crate::declare::reply::<()>(Err($crate::Error::UnknownOperation))
        }
    };
}

pub(crate) use protocol;
