//! Linking, with the compiler's own linker where that can, so that Rust need not be installed.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Compiler;
use super::step::{Inputs, Step};
use crate::process;

pub const MISSING: &str = "there is no linker for x86_64 ELF: install binutils or lld";

pub struct Linker {
    program: PathBuf,
    /// What comes before all other arguments.
    flavor: &'static [&'static str],
    version: String,
}

pub fn find(compiler: &Compiler) -> Option<Linker> {
    let own = compiler.ask("-print-prog-name=ld").ok();
    let others = ["ld.lld", "x86_64-linux-gnu-ld", "x86_64-elf-ld"].map(String::from);
    let mut programs = own.into_iter().chain(others);
    let found = programs.find_map(|program| Linker::probe(program.into(), &[]));
    found.or_else(|| Linker::probe(rust_lld()?, &["-flavor", "gnu"]))
}

fn rust_lld() -> Option<PathBuf> {
    let libraries = answer(Command::new("rustc").args(["--print", "target-libdir"]))?;
    Some(
        Path::new(libraries.trim())
            .with_file_name("bin")
            .join("rust-lld"),
    )
}

fn answer(command: &mut Command) -> Option<String> {
    String::from_utf8(process::probe(command).ok()?.stdout).ok()
}

impl Linker {
    fn probe(program: PathBuf, flavor: &'static [&'static str]) -> Option<Self> {
        // GNU ld lists its targets here. lld has them all.
        let version = answer(Command::new(&program).args(flavor).arg("-V"))?;
        (version.contains("elf_x86_64") || version.contains("LLD")).then_some(Self {
            program,
            flavor,
            version,
        })
    }

    pub fn link(
        &self,
        objects: &[PathBuf],
        archive: &Path,
        script: &Path,
        address: u32,
        executable: &Path,
    ) -> Result<()> {
        let mut command = Command::new(&self.program);
        command
            .args(self.flavor)
            .args(["-m", "elf_x86_64", "-static", "--gc-sections"]);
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
        let step = Step {
            purpose: format!(
                "link {}",
                executable.file_name().unwrap_or_default().display()
            ),
            tool_version: self.version.clone(),
            command,
            inputs: Inputs::Known([objects, &[archive.into(), script.into()]].concat()),
            output: executable.into(),
        };
        if !step.is_fresh() {
            step.run()?;
        }
        Ok(())
    }
}
