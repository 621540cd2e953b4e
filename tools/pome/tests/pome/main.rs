//! The `pome` command, as a user meets it: in a folder far from any checkout.

#![cfg(unix)]

mod disks;
mod installing;
mod mistakes;
mod user;
