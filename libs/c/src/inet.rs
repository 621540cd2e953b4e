//! `arpa/inet.h`: byte order, and addresses as text. There are no sockets to use them with.

use core::ffi::c_int;
use core::fmt::Write;
use core::net::{Ipv4Addr, Ipv6Addr};

use spin::mutex::SpinMutex;

use crate::errno::{Errno, OrErrno};
use crate::numbers::narrow;
use crate::pointers::{Buffer, Text};

const AF_INET: c_int = 2;
const AF_INET6: c_int = 10;

export!(
    htons,
    ntohs = htons,
    htonl,
    ntohl = htonl,
    inet_pton,
    inet_ntop
);

extern "C" fn htons(number: u16) -> u16 {
    number.to_be()
}

extern "C" fn htonl(number: u32) -> u32 {
    number.to_be()
}

extern "C" fn inet_pton(family: c_int, text: Text, mut address: Buffer) -> c_int {
    let text = str::from_utf8(text.bytes()).unwrap_or_default();
    let stored = match family {
        AF_INET => text.parse().map(|ip: Ipv4Addr| address.push(&ip.octets())),
        AF_INET6 => text.parse().map(|ip: Ipv6Addr| address.push(&ip.octets())),
        _ => return Err(Errno::UnknownFamily).or_errno(-1),
    };
    stored.is_ok().into()
}

unsafe extern "C" fn inet_ntop(
    family: c_int,
    address: *const u8,
    buffer: Buffer,
    size: u32,
) -> Buffer {
    let mut text = heapless::String::<46>::new();
    // SAFETY: the caller passes an address of that family.
    _ = unsafe {
        match family {
            AF_INET => write!(text, "{}", Ipv4Addr::from_octets(*address.cast())),
            AF_INET6 => write!(text, "{}", Ipv6Addr::from_octets(*address.cast())),
            _ => return Err(Errno::UnknownFamily).or_errno(Buffer::NULL),
        }
    };
    if text.len() >= size as usize {
        return Err(Errno::NoSpace).or_errno(Buffer::NULL);
    }
    buffer.finish(text.as_bytes());
    buffer
}

export!(inet_aton, inet_addr, inet_ntoa);

/// The older form: up to four numbers as C writes them, of which the last fills the bytes left.
fn numbers_and_dots(mut text: Text) -> Option<u32> {
    let mut address = 0;
    for bits_left in [32, 24, 16, 8] {
        { text }.next().filter(u8::is_ascii_digit)?;
        let number = narrow::signed(text, Some(&mut text), 0);
        match text.next() {
            None => return (number >> bits_left == 0).then_some(address | number as u32),
            Some(b'.') => address |= u32::from(u8::try_from(number).ok()?) << (bits_left - 8),
            Some(_) => break,
        }
    }
    None
}

extern "C" fn inet_aton(text: Text, place: Option<&mut u32>) -> c_int {
    let Some(address) = numbers_and_dots(text) else {
        return 0;
    };
    if let Some(place) = place {
        *place = address.to_be();
    }
    1
}

extern "C" fn inet_addr(text: Text) -> u32 {
    numbers_and_dots(text).map_or(u32::MAX, u32::to_be)
}

extern "C" fn inet_ntoa(address: u32) -> *const u8 {
    static TEXT: SpinMutex<heapless::String<16>> = SpinMutex::new(heapless::String::new());
    let mut text = TEXT.lock();
    text.clear();
    _ = write!(text, "{}\0", Ipv4Addr::from_bits(u32::from_be(address)));
    text.as_ptr()
}
