//! `cargo xtask`, from outside.

#[cfg(unix)]
mod disks;
#[cfg(unix)]
mod exec;
#[cfg(target_os = "linux")]
mod grading;
#[cfg(target_os = "linux")]
mod labs;
mod manual;
mod repository;
#[cfg(unix)]
mod running;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(unix)]
mod testing;
#[cfg(unix)]
mod user;
