//! Linking, with the compiler's own linker where that can, so that Rust need not be installed.

use std::env;
use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Compiler;
use super::compiler::cross_tool;
use super::step::{Inputs, Step};
use crate::process;

/// Where the system looks for a program's shared libraries.
const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// GNU ld or lld. It displays as the first line of its version.
#[derive(Default)]
pub struct Linker {
    program: PathBuf,
    /// What comes before all other arguments.
    flavor: &'static [&'static str],
    library_path: Option<OsString>,
    version: String,
}

/// The first linker that makes x86_64 ELF, starting with those of `compilers`.
pub fn linker(compilers: &[Compiler]) -> Result<Linker> {
    let own = (compilers.iter()).filter_map(|compiler| compiler.ask("-print-prog-name=ld").ok());
    let others = ["ld.lld", "x86_64-linux-gnu-ld", "x86_64-elf-ld"].map(String::from);
    let named = |program: String| Linker {
        program: program.into(),
        ..Linker::default()
    };
    let found = own.chain(others).map(named).find_map(Linker::probe);
    (found.or_else(|| rust_lld()?.probe()))
        .context("there is no linker for x86_64 ELF: install binutils or lld")
}

/// It needs the toolchain's libLLVM, which it finds by itself only when rustc starts it.
fn rust_lld() -> Option<Linker> {
    let print = |what| {
        let path = answer(Command::new("rustc").args(["--print", what]))?;
        Some(PathBuf::from(path.trim()))
    };
    let libraries = print("sysroot")?.join(if cfg!(windows) { "bin" } else { "lib" });
    let usual = env::var_os(LIBRARY_PATH);
    let folders = usual.iter().flat_map(env::split_paths).chain([libraries]);
    Some(Linker {
        program: print("target-libdir")?
            .with_file_name("bin")
            .join("rust-lld"),
        flavor: &["-flavor", "gnu"],
        library_path: env::join_paths(folders).ok(),
        version: String::new(),
    })
}

fn answer(command: &mut Command) -> Option<String> {
    String::from_utf8(process::probe(command).ok()?.stdout).ok()
}

impl Display for Linker {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.version.lines().next().unwrap_or_default())
    }
}

impl Linker {
    fn command(&self) -> Command {
        let mut command = cross_tool(&self.program);
        command.envs(self.library_path.iter().map(|path| (LIBRARY_PATH, path)));
        command.args(self.flavor);
        command
    }

    fn probe(self) -> Option<Self> {
        // GNU ld lists its targets here. lld has them all.
        let version = answer(self.command().arg("-V"))?;
        (version.contains("elf_x86_64") || version.contains("LLD"))
            .then_some(Self { version, ..self })
    }

    pub(super) fn step(
        &self,
        objects: &[PathBuf],
        archive: &Path,
        script: &Path,
        address: u32,
        executable: &Path,
    ) -> Step {
        let mut command = self.command();
        command.args(["-m", "elf_x86_64", "-static", "--gc-sections"]);
        command.args([
            "-z",
            "norelro",
            "-z",
            "noexecstack",
            "-z",
            "max-page-size=4096",
        ]);
        command.arg(format!("--defsym=POME_C_ADDRESS={address:#x}"));
        command.arg("-T").arg(script).args(objects).arg(archive);
        command.arg("-o").arg(executable);
        Step {
            purpose: format!(
                "link {}",
                executable.file_name().unwrap_or_default().display()
            ),
            context: self.version.clone(),
            command,
            inputs: Inputs::Known([objects, &[archive.into(), script.into()]].concat()),
            output: executable.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rusts_own_linker_starts_without_rustc() {
        let linker = rust_lld().and_then(Linker::probe).unwrap();
        assert!(linker.to_string().contains("LLD"), "{linker}");
    }
}
