//! The host's side of debugging. `docs/debugging.md` is the guide.

pub mod backtrace;
pub mod cpu;
mod disk_copy;
pub mod gdb;
pub mod replay;

use std::path::Path;

/// The root of the source tree whose `target/` holds `path`.
fn source_around(path: &Path) -> Option<&Path> {
    path.ancestors().find(|it| it.join("Cargo.toml").is_file())
}
