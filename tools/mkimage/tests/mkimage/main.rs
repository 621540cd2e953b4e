//! mkimage from outside, on made-up ELF files.

mod command;
mod description;
mod executables;
mod folders;
mod layout;
mod project;
mod services;
