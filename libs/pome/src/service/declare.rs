//! `protocol!`, and how a result travels in a reply.

use pome_abi::Message;
use pome_abi::protocol::FAILED;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::Error;

/// The `Error` that `protocol!` makes.
pub trait ProtocolError: Copy + PartialEq + From<Error> + 'static {
    /// The protocol's own errors. Their labels count from 1.
    const OWN: &[Self];

    fn as_pome(self) -> Option<Error>;
}

#[inline(always)]
pub fn encode<T: IntoBytes + Immutable, E: ProtocolError>(result: Result<T, E>) -> Message {
    match result {
        Ok(value) => Message::new(0, &value),
        Err(error) => Message::new(label_of(error), &()),
    }
}

#[inline(always)]
pub fn decode<T: FromBytes, E: ProtocolError>(reply: Message) -> Result<T, E> {
    match reply.label {
        0 => Ok(reply.payload()),
        label => Err(error_of(label)),
    }
}

#[cold]
fn label_of<E: ProtocolError>(error: E) -> u64 {
    match error.as_pome() {
        Some(error) => FAILED | error as u64,
        None => 1 + E::OWN.iter().take_while(|&&own| own != error).count() as u64,
    }
}

#[cold]
fn error_of<E: ProtocolError>(label: u64) -> E {
    let known = match label & FAILED {
        0 => E::OWN.get(label as usize - 1).copied(),
        _ => Error::from_number(label - FAILED).map(E::from),
    };
    known.unwrap_or(Error::BadReply.into())
}

/// Declares a service's protocol, for both its server and its clients. Give it a module of its own.
///
/// ```no_run
/// mod counter {
///     pome::protocol! {
///         role: "counter";
///         errors {
///             Overflow = "the count would be too large",
///         }
///
///         /// Returns the new count.
///         fn add(amount: u64) -> u64;
///     }
/// }
///
/// fn client() -> Result<u64, counter::Error> {
///     counter::connect()?.add(1)
/// }
///
/// // The server's type is its saved state, which is all zeros at boot.
/// #[derive(zerocopy::FromBytes, zerocopy::IntoBytes)]
/// #[repr(C)]
/// struct Count(u64);
///
/// impl counter::Server for Count {
///     fn add(&mut self, _: pome::service::ClientId, amount: u64) -> Result<u64, counter::Error> {
///         self.0 = self.0.checked_add(amount).ok_or(counter::Error::Overflow)?;
///         Ok(self.0)
///     }
/// }
///
/// fn server() {
///     counter::serve::<Count>()
/// }
/// ```
///
/// An operation's arguments have 64 bytes in all, and so has its result. Their types are integers,
/// arrays, or anything else with zerocopy's `FromBytes`, `IntoBytes` and `Immutable`. The `errors`
/// may be left out. No operation can be called `buffer`, `without_waiting`, `repeatable`,
/// `client_ended` or `interrupted`.
#[macro_export]
macro_rules! protocol {
    (
        role: $role:literal;
        $(errors { $($(#[$error_doc:meta])* $error:ident = $text:literal),* $(,)? })?
        $(
            $(#[$doc:meta])*
            fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $reply:ty)?;
        )*
    ) => {
        $crate::macro_support::operations!(
            $role,
            concat!($($(stringify!($error), " "),*)?),
            $(fn $name($($type),*) -> ($($reply)?);)*
        );

        /// Why a request failed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(dead_code)]
        pub enum Error {
            $($(#[doc = $text] $(#[$error_doc])* $error,)*)?
            /// One of the errors that any request can meet.
            Pome($crate::Error),
        }

        #[allow(dead_code)]
        impl Error {
            /// From a server: the client is to sleep until it is woken, and then ask again.
            pub const NOT_YET: Self = Self::Pome($crate::Error::NotYet);
        }

        impl From<$crate::Error> for Error {
            fn from(error: $crate::Error) -> Self {
                Self::Pome(error)
            }
        }

        impl $crate::service::raw::ProtocolError for Error {
            const OWN: &[Self] = &[$($(Self::$error),*)?];

            fn as_pome(self) -> Option<$crate::Error> {
                match self {
                    $($(Self::$error => None,)*)?
                    Self::Pome(error) => Some(error),
                }
            }
        }

        impl ::core::fmt::Display for Error {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter) -> ::core::fmt::Result {
                match self {
                    $($(Self::$error => formatter.write_str($text),)*)?
                    Self::Pome(error) => write!(formatter, "{}: {error}", $role),
                }
            }
        }

        impl ::core::error::Error for Error {}

        /// Calls whichever task serves the role.
        #[derive(Clone, Copy, Debug)]
        pub struct Client($crate::service::raw::Connection);

        /// Makes this program a client. It is cheap to call again, and gives the same one.
        #[allow(dead_code)]
        #[inline]
        pub fn connect() -> ::core::result::Result<Client, Error> {
            use $crate::service::raw::LazyConnection;
            static CONNECTION: LazyConnection = LazyConnection::new();
            Ok(Client(CONNECTION.get($role)?))
        }

        #[allow(dead_code)]
        impl Client {
            /// What this program shares with the service.
            pub fn buffer(self) -> $crate::service::Buffer {
                self.0.buffer()
            }

            /// The same client, whose calls return [`Error::NOT_YET`] where they would sleep.
            pub fn without_waiting(self) -> Self {
                Self(self.0.waiting(false))
            }

            /// The same client, for a server whose calls do no harm if they are made twice. Its
            /// successor makes them anew, so they can share one part of the buffer.
            pub fn repeatable(self) -> Self {
                Self(self.0.repeatable())
            }

            $(
                $(#[$doc])*
                #[inline(always)]
                pub fn $name(
                    self,
                    $($argument: $type),*
                ) -> ::core::result::Result<($($reply)?), Error> {
                    let request = $crate::macro_support::request!($name($($argument),*));
                    $crate::service::raw::decode(self.0.call(|| request))
                }
            )*
        }

        /// What it takes to serve the role. `Self` is the saved state, and each method's changes to
        /// it count once or not at all.
        #[allow(dead_code)]
        pub trait Server {
            /// Raise it when the state's layout changes. State of another version is discarded.
            const VERSION: u64 = 0;

            $(
                $(#[$doc])*
                fn $name(
                    &mut self,
                    client: $crate::service::ClientId,
                    $($argument: $type),*
                ) -> ::core::result::Result<($($reply)?), Error>;
            )*

            /// A client has ended, in whatever way.
            fn client_ended(&mut self, _client: $crate::service::ClientId) {}

            /// One of the program's IRQs may have been raised, or its alarm has rung.
            fn interrupted(&mut self) {}
        }

        /// Serves the role for ever.
        #[allow(dead_code)]
        pub fn serve<State>() -> !
        where
            State: Server + $crate::macro_support::FromBytes + $crate::macro_support::IntoBytes,
        {
            $crate::service::raw::serve_state::<Dispatcher<State>>($role, State::VERSION)
        }

        /// Serves the role for ever, with the server that `start` makes. That may hold what is not
        /// saved, such as a device or a cache, beside the saved state that it is given.
        #[allow(dead_code)]
        pub fn serve_with<State, S: Server>(
            start: impl FnOnce(
                $crate::service::Saved<State>,
            ) -> ::core::result::Result<S, &'static str>,
        ) -> !
        where
            State: $crate::macro_support::FromBytes + $crate::macro_support::IntoBytes,
        {
            $crate::service::raw::serve_with::<Dispatcher<S>, _>($role, S::VERSION, start)
        }

        #[allow(dead_code)]
        struct Dispatcher<State>(::core::marker::PhantomData<State>);

        impl<State: Server> $crate::service::raw::Dispatch for Dispatcher<State> {
            type State = State;

            #[inline(always)]
            fn called(
                state: &mut State,
                client: $crate::service::ClientId,
                request: $crate::macro_support::Message,
            ) -> $crate::macro_support::Message {
                #[allow(unused_mut, unused_variables)]
                let mut arguments = $crate::macro_support::Packer::new(request);
                $(
                    if request.operation() == Operation::$name as u16 {
                        let result = state.$name(client, $(arguments.take::<$type>()),*);
                        return $crate::service::raw::encode(result);
                    }
                )*
                $crate::service::raw::failure($crate::Error::UnknownOperation)
            }

            fn client_ended(state: &mut State, client: $crate::service::ClientId) {
                state.client_ended(client);
            }

            fn interrupted(state: &mut State) {
                state.interrupted();
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::{FAILED, Message, decode, encode};

    crate::protocol! {
        role: "test";
        errors {
            First = "the first",
            Second = "the second",
        }

        fn ask();
    }

    #[test]
    fn a_result_comes_through_a_reply_and_a_wrong_one_is_named() {
        let errors = [Error::First, Error::Second, Error::NOT_YET];
        for (error, label) in errors.into_iter().zip([1, 2, FAILED | 15]) {
            assert_eq!(encode::<u8, _>(Err(error)).label, label);
            assert_eq!(decode::<u8, _>(Message::new(label, &())), Err(error));
        }
        assert_eq!(decode::<u16, Error>(encode::<_, Error>(Ok(7_u16))), Ok(7));
        for label in [3, FAILED, FAILED | 999, 1 << 40, u64::MAX] {
            let bad = Error::Pome(crate::Error::BadReply);
            assert_eq!(decode::<(), _>(Message::new(label, &())), Err(bad));
        }
    }
}
