//! The `scanf` and `wscanf` families.

use core::ffi::c_int;
use core::ptr::null_mut;

use crate::errno::{Errno, OrErrno};
use crate::files::{self, EOF, File, Stream, WideStream};
use crate::floats::Format;
use crate::heap;
use crate::numbers::{Input, Reader};
use crate::pointers::{Text, Wide};
use crate::text::{self, Encoding, State};
use crate::varargs::{Size, VaList, is_float, take, take_number, take_position};

impl Input for Stream<'_> {
    fn peek(&mut self) -> Option<Wide> {
        self.peek_byte().or_errno(None).map(Wide::from)
    }

    fn advance(&mut self) {
        self.consume(1);
    }
}

impl Input for WideStream<'_, '_> {
    fn peek(&mut self) -> Option<Wide> {
        self.read().or_errno(None).filter(|&wide| self.unread(wide))
    }

    fn advance(&mut self) {
        _ = self.read();
    }

    fn is_space(&self, unit: Wide) -> bool {
        text::iswspace(unit) != 0
    }
}

enum Failure {
    Mismatch,
    EndOfInput,
}

impl From<Errno> for Failure {
    fn from(error: Errno) -> Self {
        error.set();
        Self::EndOfInput
    }
}

/// Where `%c`, `%s` or `%[` puts what it reads.
struct Target {
    /// Null if nothing is to be kept, or nothing has been allocated yet.
    start: *mut u8,
    length: usize,
    /// How much has been allocated, for a conversion with `m`.
    allocated: Option<usize>,
}

impl Target {
    fn push(&mut self, bytes: &[u8]) -> Result<(), Errno> {
        let end = self.length + bytes.len();
        // SAFETY: the format says that it has room, or else it is from `malloc`.
        unsafe {
            if let Some(size) = &mut self.allocated {
                heap::reserve(&mut self.start, size, end)?;
            }
            if !self.start.is_null() {
                self.start
                    .add(self.length)
                    .copy_from(bytes.as_ptr(), bytes.len());
            }
        }
        self.length = end;
        Ok(())
    }
}

/// What stands between a `%` and its letter, and that letter.
#[derive(Clone, Copy)]
struct Conversion {
    allocates: bool,
    width: usize,
    size: Size,
    letter: u8,
}

struct Scanner<'call> {
    input: &'call mut dyn Input,
    /// If so, the input is wide characters and the format UTF-8.
    is_wide: bool,
    arguments: &'call mut VaList,
    taken: usize,
    assigned: c_int,
}

impl Scanner<'_> {
    fn unit(&mut self, is_wanted: &dyn Fn(&dyn Input, Wide) -> bool) -> Result<Wide, Failure> {
        let unit = self.input.peek().ok_or(Failure::EndOfInput)?;
        if !is_wanted(self.input, unit) {
            return Err(Failure::Mismatch);
        }
        self.input.advance();
        self.taken += 1;
        Ok(unit)
    }

    fn skip_spaces(&mut self) {
        while self.unit(&|input, unit| input.is_space(unit)).is_ok() {}
    }

    /// Copies from one to `width` characters, or for `%c` exactly that many.
    fn copy(
        &mut self,
        target: &mut Target,
        Conversion {
            width,
            size,
            letter,
            ..
        }: Conversion,
        is_wanted: &dyn Fn(&dyn Input, Wide) -> bool,
    ) -> Result<(), Failure> {
        let (mut count, mut state) = (0, State::default());
        while count < width {
            let unit = match self.unit(is_wanted) {
                Ok(unit) => unit,
                Err(failure) if count == 0 => return Err(failure),
                Err(_) if letter == b'c' => return Err(Failure::Mismatch),
                Err(_) => break,
            };
            match (self.is_wide, size == Size::Long) {
                (false, false) => target.push(&[unit as u8])?,
                (true, false) => target.push(&Encoding::current().encode(unit)?)?,
                (true, true) => target.push(&unit.to_le_bytes())?,
                (false, true) => match Encoding::current().decode(&mut state, unit as u8)? {
                    Some(wide) => target.push(&wide.to_le_bytes())?,
                    None => continue,
                },
            }
            count += 1;
        }
        if letter != b'c' {
            target.push(if size == Size::Long {
                &[0; size_of::<Wide>()]
            } else {
                &[0]
            })?;
        }
        Ok(())
    }

    fn text(
        &mut self,
        format: &mut &[u8],
        conversion: Conversion,
        place: *mut u8,
    ) -> Result<(), Failure> {
        let allocates = conversion.allocates && !place.is_null();
        let mut target = Target {
            start: if allocates { null_mut() } else { place },
            length: 0,
            allocated: allocates.then_some(0),
        };
        let outcome = match conversion.letter {
            b'c' => self.copy(&mut target, conversion, &|_, _| true),
            b's' => self.copy(&mut target, conversion, &|input, unit| {
                !input.is_space(unit)
            }),
            _ => {
                let (set, is_wide) = (Set::take(format)?, self.is_wide);
                self.copy(&mut target, conversion, &|_, unit| {
                    set.contains(unit, is_wide)
                })
            }
        };
        // SAFETY: the block is from `malloc`, and the format says that `place` is for a pointer.
        unsafe {
            match outcome {
                Ok(()) if allocates => place.cast::<*mut u8>().write(target.start),
                Err(_) if allocates => heap::linked::free(target.start),
                _ => {}
            }
        }
        outcome
    }

    /// The bits of a number, and how many bytes it has.
    fn number(
        &mut self,
        Conversion {
            width,
            size,
            letter,
            ..
        }: Conversion,
    ) -> Result<(u128, usize), Failure> {
        let first = self.input.peek().ok_or(Failure::EndOfInput)?;
        let mut reader = Reader::new(self.input, width);
        let number = match letter {
            b'd' => (reader.integer(10).signed() as u128, size.bytes()),
            b'i' => (reader.integer(0).signed() as u128, size.bytes()),
            b'u' => (reader.integer(10).unsigned().into(), size.bytes()),
            b'o' => (reader.integer(8).unsigned().into(), size.bytes()),
            b'x' | b'X' => (reader.integer(16).unsigned().into(), size.bytes()),
            b'p' if first == b'('.into() => {
                reader.word("(nil)");
                (0, size_of::<usize>())
            }
            b'p' => (reader.integer(16).unsigned().into(), size_of::<usize>()),
            _ if is_float(letter) => {
                let format = match size {
                    Size::LongDouble => Format::EXTENDED,
                    Size::Long => Format::DOUBLE,
                    _ => Format::SINGLE,
                };
                (reader.float(format), format.size())
            }
            _ => return Err(Failure::Mismatch),
        };
        self.taken += reader.taken;
        reader.is_whole().then_some(number).ok_or(Failure::Mismatch)
    }

    fn convert(&mut self, format: &mut &[u8]) -> Result<(), Failure> {
        let position = take_position(format);
        let (assigns, width) = (!take(format, b'*'), take_number(format));
        let (allocates, size) = (take(format, b'm'), Size::parse(format));
        let (size, letter) = size.with_letter(*format.split_off_first().ok_or(Failure::Mismatch)?);
        let width = match (width, letter) {
            (0, b'c') => 1,
            (0, _) => usize::MAX,
            _ => width,
        };
        if !b"c[n".contains(&letter) {
            self.skip_spaces();
        }
        let place: *mut u8 = match position {
            _ if letter == b'%' => return self.unit(&|_, unit| unit == b'%'.into()).map(drop),
            _ if !assigns => null_mut(),
            None => self.arguments.pointer(),
            Some(position) => {
                let mut arguments = self.arguments.clone();
                (0..position).fold(null_mut(), |_, _| arguments.pointer())
            }
        };
        let conversion = Conversion {
            allocates,
            width,
            size,
            letter,
        };
        if b"cs[".contains(&letter) {
            self.text(format, conversion, place)?;
        } else {
            let (bits, length) = match letter {
                b'n' => (self.taken as u128, size.bytes()),
                _ => self.number(conversion)?,
            };
            if assigns {
                // SAFETY: the format says that it points at a number of that size.
                unsafe { place.copy_from(bits.to_le_bytes().as_ptr(), length) };
            }
        }
        self.assigned += c_int::from(assigns && letter != b'n');
        Ok(())
    }

    fn run(&mut self, mut format: &[u8]) -> Result<(), Failure> {
        while let Some(wanted) = take_unit(&mut format, self.is_wide) {
            if wanted == b'%'.into() {
                self.convert(&mut format)?;
            } else if self.input.is_space(wanted) {
                self.skip_spaces();
            } else {
                self.unit(&|_, unit| unit == wanted)?;
            }
        }
        Ok(())
    }
}

/// Takes what one unit of the input is compared with.
fn take_unit(format: &mut &[u8], is_wide: bool) -> Option<Wide> {
    match is_wide {
        true => Encoding::Utf8.take(format),
        false => format.split_off_first().map(|&byte| byte.into()),
    }
}

/// What a `%[` lists.
struct Set<'format> {
    members: &'format [u8],
    is_inverted: bool,
}

impl<'format> Set<'format> {
    fn take(format: &mut &'format [u8]) -> Result<Self, Failure> {
        let is_inverted = take(format, b'^');
        // A bracket that comes first is a member.
        let end = format.iter().skip(1).position(|&byte| byte == b']');
        let (members, rest) = format.split_at(end.ok_or(Failure::Mismatch)? + 1);
        *format = &rest[1..];
        Ok(Self {
            members,
            is_inverted,
        })
    }

    fn contains(&self, unit: Wide, is_wide: bool) -> bool {
        let mut members = self.members;
        while let Some(first) = take_unit(&mut members, is_wide) {
            let (mut ahead, mut last) = (members, first);
            if take(&mut ahead, b'-')
                && let Some(end) = take_unit(&mut ahead, is_wide).filter(|&end| end >= first)
            {
                (members, last) = (ahead, end);
            }
            if (first..=last).contains(&unit) {
                return !self.is_inverted;
            }
        }
        self.is_inverted
    }
}

fn scan(input: &mut dyn Input, is_wide: bool, format: &[u8], arguments: &mut VaList) -> c_int {
    let mut scanner = Scanner {
        input,
        is_wide,
        arguments,
        taken: 0,
        assigned: 0,
    };
    match (scanner.run(format), scanner.assigned) {
        (Err(Failure::EndOfInput), 0) => EOF,
        (_, assigned) => assigned,
    }
}

export!(vscanf, vfscanf, vsscanf, vwscanf, vfwscanf, vswscanf);
export_variadic!(scanf, 1, vscanf);
export_variadic!(fscanf, 2, vfscanf);
export_variadic!(sscanf, 2, vsscanf);
export_variadic!(wscanf, 1, vwscanf);
export_variadic!(fwscanf, 2, vfwscanf);
export_variadic!(swscanf, 2, vswscanf);

extern "C" fn vscanf(format: Text, arguments: &mut VaList) -> c_int {
    vfscanf(File::STDIN, format, arguments)
}

extern "C" fn vfscanf(file: File, format: Text, arguments: &mut VaList) -> c_int {
    files::with(file, |stream| {
        Ok(scan(stream, false, format.bytes(), arguments))
    })
    .or_errno(EOF)
}

extern "C" fn vsscanf(mut text: Text, format: Text, arguments: &mut VaList) -> c_int {
    scan(&mut text, false, format.bytes(), arguments)
}

fn scan_wide(input: &mut dyn Input, format: Text<Wide>, arguments: &mut VaList) -> c_int {
    let format = text::to_utf8(format);
    format
        .map(|format| scan(input, true, &format, arguments))
        .or_errno(EOF)
}

extern "C" fn vwscanf(format: Text<Wide>, arguments: &mut VaList) -> c_int {
    vfwscanf(File::STDIN, format, arguments)
}

extern "C" fn vfwscanf(file: File, format: Text<Wide>, arguments: &mut VaList) -> c_int {
    files::with(file, |stream| {
        Ok(scan_wide(&mut stream.wide(), format, arguments))
    })
    .or_errno(EOF)
}

extern "C" fn vswscanf(mut text: Text<Wide>, format: Text<Wide>, arguments: &mut VaList) -> c_int {
    scan_wide(&mut text, format, arguments)
}
