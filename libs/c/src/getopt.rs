//! `getopt` and `getopt_long`, in GNU's manner: options may come after other arguments.

use core::ffi::c_int;
use core::fmt::Arguments;
use core::ptr::{null, null_mut};
use core::slice;
use core::sync::atomic::{AtomicI32, AtomicPtr, AtomicUsize, Ordering::Relaxed};

use crate::files::console;
use crate::pointers::{Lossy, Text};

export_variable!(optarg, ".quad 0");
export_variable!(optind, ".long 1");
export_variable!(opterr, ".long 1");
export_variable!(optopt, ".long 0");

unsafe extern "C" {
    safe static optarg: AtomicPtr<u8>;
    safe static optind: AtomicI32;
    safe static opterr: AtomicI32;
    safe static optopt: AtomicI32;
}

/// How many letters of a word such as `-abc` have been returned.
static LETTERS_DONE: AtomicUsize = AtomicUsize::new(0);

const END: c_int = -1;
/// What an argument that is no option is returned as, if the letters start with `-`.
const OPERAND: c_int = 1;
const NO_ARGUMENT: c_int = 0;
const REQUIRED_ARGUMENT: c_int = 1;

/// A `struct option`.
#[repr(C)]
struct LongOption {
    name: Text,
    argument: c_int,
    flag: *mut c_int,
    value: c_int,
}

struct Parser<'call> {
    program: Text,
    letters: &'call [u8],
    /// From the option onwards.
    words: &'call [Text],
    /// How many of those are done with.
    taken: usize,
}

fn set_argument(text: Text) {
    optarg.store(text.pointer().cast_mut(), Relaxed);
}

impl Parser<'_> {
    fn is_quiet(&self) -> bool {
        self.letters.starts_with(b":")
    }

    fn refuse(&self, option: c_int, reason: Arguments) -> c_int {
        optopt.store(option, Relaxed);
        if opterr.load(Relaxed) != 0 && !self.is_quiet() {
            console::flush();
            crate::files::complain(format_args!("{}: {reason}", self.program));
        }
        b'?'.into()
    }

    /// Takes the next word as the argument. The error is what to return.
    fn take_argument(&mut self, option: c_int, reason: Arguments) -> Result<(), c_int> {
        let Some(&word) = self.words.get(1) else {
            let refusal = self.refuse(option, reason);
            return Err(if self.is_quiet() {
                b':'.into()
            } else {
                refusal
            });
        };
        set_argument(word);
        self.taken = 2;
        Ok(())
    }

    fn short(&mut self) -> Result<c_int, c_int> {
        let done = LETTERS_DONE.swap(0, Relaxed);
        let mut rest = self.words[0].after(1 + done);
        let letter = rest.next().ok_or(END)?;
        let (option, shown) = (c_int::from(letter), Lossy(&[letter]));
        let is_last = { rest }.next().is_none();
        let place = self.letters.iter().position(|&it| it == letter);
        let marks = place
            .filter(|_| letter != b':')
            .map(|it| &self.letters[it + 1..]);
        match marks {
            Some([b':', ..]) if !is_last => set_argument(rest),
            Some([b':', b':', ..]) => {}
            Some([b':', ..]) => {
                self.take_argument(
                    option,
                    format_args!("option requires an argument -- '{shown}'"),
                )?;
            }
            _ if is_last => {}
            _ => {
                LETTERS_DONE.store(done + 1, Relaxed);
                self.taken = 0;
            }
        }
        marks.ok_or_else(|| self.refuse(option, format_args!("invalid option -- '{shown}'")))?;
        Ok(option)
    }

    /// Returns the option's index. The start of a name will do, if it has one meaning.
    fn long(&mut self, options: &[LongOption]) -> Result<usize, c_int> {
        let (word, text) = (self.words[0], self.words[0].after(2));
        let equals = { text }.position(|byte| byte == b'=');
        let name = text.prefix(equals.unwrap_or(usize::MAX));
        let meaning = |it: &LongOption| (it.argument, it.flag, it.value);
        let mut similar =
            (0..options.len()).filter(|&it| options[it].name.bytes().starts_with(name));
        let exact = similar.clone().find(|&it| options[it].name.bytes() == name);
        let Some(index) = exact.or_else(|| similar.next()) else {
            return Err(self.refuse(0, format_args!("unrecognized option '{word}'")));
        };
        let option @ &LongOption { name, value, .. } = &options[index];
        if exact.is_none() && similar.any(|it| meaning(&options[it]) != meaning(option)) {
            return Err(self.refuse(0, format_args!("option '{word}' is ambiguous")));
        }
        match (equals, option.argument) {
            (Some(_), NO_ARGUMENT) => {
                let reason = format_args!("option '--{name}' doesn't allow an argument");
                return Err(self.refuse(value, reason));
            }
            (Some(equals), _) => set_argument(text.after(equals + 1)),
            (None, REQUIRED_ARGUMENT) => {
                self.take_argument(
                    value,
                    format_args!("option '--{name}' requires an argument"),
                )?;
            }
            (None, _) => {}
        }
        Ok(index)
    }
}

export!(getopt, getopt_long);

unsafe extern "C" fn getopt(count: c_int, words: *mut Text, letters: Text) -> c_int {
    // SAFETY: the same contract.
    unsafe { getopt_long(count, words, letters, null(), null_mut()) }
}

unsafe extern "C" fn getopt_long(
    count: c_int,
    words: *mut Text,
    letters: Text,
    options: *const LongOption,
    found: *mut c_int,
) -> c_int {
    set_argument(Text::NULL);
    // Zero asks for a fresh start.
    if optind.load(Relaxed) <= 0 {
        optind.store(1, Relaxed);
        LETTERS_DONE.store(0, Relaxed);
    }
    let start = optind.load(Relaxed);
    if start >= count {
        return END;
    }
    // SAFETY: the caller passes that many words.
    let all = unsafe { slice::from_raw_parts(words, count as usize) };
    let (start, (order, letters)) = match letters.bytes() {
        [order @ (b'+' | b'-'), letters @ ..] => (start as usize, (Some(order), letters)),
        letters => (start as usize, (None, letters)),
    };
    let is_option = |word: &Text| matches!(word.prefix(2), [b'-', _]);
    let skipped = match (all[start..].iter().position(is_option), order) {
        (Some(skipped @ 0), _) | (Some(skipped), None) => skipped,
        (_, Some(b'-')) => {
            set_argument(all[start]);
            optind.fetch_add(1, Relaxed);
            return OPERAND;
        }
        _ => return END,
    };
    let mut parser = Parser {
        program: all[0],
        letters,
        words: &all[start + skipped..],
        taken: 1,
    };
    let result = match parser.words[0].bytes() {
        b"--" => Ok(END),
        // SAFETY: the caller's options end with one that has no name. `found` and each flag is
        // null or an `int`.
        [_, b'-', ..] if !options.is_null() => unsafe {
            let count = (0..).take_while(|&it| !(*options.add(it)).name.is_null());
            let options = slice::from_raw_parts(options, count.count());
            parser.long(options).map(|index| {
                let LongOption { flag, value, .. } = options[index];
                if !found.is_null() {
                    found.write(index as c_int);
                }
                if flag.is_null() {
                    return value;
                }
                flag.write(value);
                0
            })
        },
        _ => parser.short(),
    };
    let taken = parser.taken;
    if skipped > 0 {
        // SAFETY: these are among the words, which GNU's `getopt` may reorder.
        unsafe { slice::from_raw_parts_mut(words.add(start), skipped + taken) }.rotate_right(taken);
    }
    optind.fetch_add(taken as c_int, Relaxed);
    result.unwrap_or_else(|refusal| refusal)
}
