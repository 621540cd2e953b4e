//! QEMU's gdb server, and a script that connects to it with every symbol loaded.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result};
use pome_mkimage::{KERNEL, System};

/// Among the ELF files: the commands that load their symbols.
const SYMBOLS: &str = "symbols.gdb";

/// Writes the `script` for `gdb -x`. Returns the arguments that make QEMU wait for it.
pub fn prepare(script: &Path, system: &System, executables: &Path) -> Result<[String; 3]> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .and_then(|free| free.local_addr())
        .context("cannot find a port for gdb")?;
    let programs = system
        .programs()
        .map(|(name, _)| add_symbols(executables, name));
    let kernel = quoted(&executables.join(KERNEL));
    // The first line forgets all symbols and files.
    let symbols = format!("file\nfile {kernel}\n{}", String::from_iter(programs));
    pome_mkimage::save(&executables.join(SYMBOLS), symbols.as_bytes())?;
    fs::write(script, commands(address, executables))
        .with_context(|| format!("cannot write {}", script.display()))?;
    Ok(["-S".into(), "-gdb".into(), format!("tcp:{address}")])
}

/// Has gdb's `reload` include a program that may be new since boot.
pub fn add_program(executables: &Path, name: &str) -> Result<()> {
    let (path, line) = (executables.join(SYMBOLS), add_symbols(executables, name));
    let symbols = fs::read_to_string(&path)?.replace(&line, "") + &line;
    Ok(pome_mkimage::save(&path, symbols.as_bytes())?)
}

fn add_symbols(executables: &Path, name: &str) -> String {
    format!("add-symbol-file {}\n", quoted(&executables.join(name)))
}

fn quoted(path: &Path) -> String {
    let path = path.display().to_string();
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""))
}

fn commands(address: SocketAddr, executables: &Path) -> String {
    let source = quoted(super::source_around(executables).unwrap_or(executables));
    let symbols = executables.join(SYMBOLS).display().to_string();
    format!(
        "\
set confirm off
set print symbol-loading off
define reload
source {symbols}
end
document reload
Read the symbols of Pome's programs again, as after a push.
end
reload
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
