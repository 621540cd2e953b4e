//! `cargo xtask`, from outside.

#[cfg(unix)]
mod disks;
#[cfg(unix)]
mod exec;
mod manual;
#[cfg(unix)]
mod labs;
mod repository;
#[cfg(unix)]
mod running;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(unix)]
mod testing;
#[cfg(unix)]
mod user;
