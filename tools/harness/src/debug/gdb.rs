//! QEMU's gdb server, and a script that connects to it with every symbol loaded.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result};
use pome_mkimage::{KERNEL, System};

/// Writes the `script` for `gdb -x`. Returns the arguments that make QEMU wait for it.
pub fn prepare(script: &Path, system: &System, executables: &Path) -> Result<[String; 3]> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .and_then(|free| free.local_addr())
        .context("cannot find a port for gdb")?;
    let programs = system.programs().map(|(name, _)| name);
    fs::write(script, commands(address, programs, executables))
        .with_context(|| format!("cannot write {}", script.display()))?;
    Ok(["-S".into(), "-gdb".into(), format!("tcp:{address}")])
}

fn commands<'name>(
    address: SocketAddr,
    programs: impl Iterator<Item = &'name str>,
    executables: &Path,
) -> String {
    let quoted = |path: &Path| {
        let path = path.display().to_string();
        format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""))
    };
    let file = |name: &str| quoted(&executables.join(name));
    let source = quoted(super::source_around(executables).unwrap_or(executables));
    let add = |name| format!("add-symbol-file {}\n", file(name));
    let (kernel, programs) = (file(KERNEL), String::from_iter(programs.map(add)));
    format!(
        "\
set confirm off
set print symbol-loading off
file {kernel}
{programs}\
# A release was compiled elsewhere.
directory {source}
# A program's code is mapped only while it runs, so read that from the files.
set trust-readonly-sections on
target remote {address}
# Leave the firmware behind: it runs at addresses that programs have too.
thbreak kernel_start
continue
"
    )
}
