//! `libpome.a`: what `include/pome.h` and the C headers beside it declare.
//!
//! A function with a C name does what the C standard or POSIX says of it, and if it is `unsafe`,
//! it asks of its caller what they ask. `docs/c.md` lists the departures.

#![no_std]

extern crate alloc;

#[macro_use]
mod export;

mod ctype;
mod devices;
mod environment;
mod errno;
mod files;
mod floats;
mod fnmatch;
mod getopt;
mod heap;
mod inet;
mod libgen;
mod math;
mod numbers;
mod pointers;
mod print;
mod process;
mod random;
mod scan;
mod search;
mod setjmp;
mod signal;
mod spawn;
mod stdlib;
mod string;
mod text;
mod time;
mod varargs;
