//! `doctor`

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use pome_build::c::{self, Compiler, Language};
use pome_build::{TARGET, process, sysroot};
use pome_harness::qemu;
use pome_mkimage::System;

use crate::tool::Tool;
use crate::{desktop, install};

const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

/// Check QEMU, Rust and its target, the C compilers and linker, the display and sound. It installs nothing
#[derive(clap::Args)]
pub struct Arguments {}

/// What is lost without something.
enum Loss {
    Everything,
    Only(&'static str),
}

pub fn execute(_: Arguments, tool: &Tool) -> Result<ExitCode> {
    let mut can_run = true;
    let mut show = |subject: &str, finding: Result<String>, loss| match (finding, loss) {
        (Ok(detail), _) => println!("ok       {subject}: {detail}"),
        (Err(cause), Loss::Only(loss)) => println!("missing  {subject}: {cause:#}. {loss}."),
        (Err(cause), Loss::Everything) => {
            println!("FAILED   {subject}: {cause:#}");
            can_run = false;
        }
    };
    let source = source(tool);
    let rust_programs = || Loss::Only("Rust programs need it");
    let (c, cxx) = (c::compiler(Language::C), c::compiler(Language::Cxx));
    let compilers = Vec::from_iter(c.iter().chain(&cxx).cloned());

    // This fails without Rust, unless Pome came compiled.
    show("Pome's source", source, Loss::Everything);
    show("QEMU", qemu_version(), Loss::Everything);
    show("Rust", rust_version(), rust_programs());
    show("target", target(), rust_programs());
    let c_programs = Loss::Only("Only C programs need it");
    show(
        "C compiler",
        c.map(|compiler| compiler.to_string()),
        c_programs,
    );
    let cxx_programs = Loss::Only("Only C++ programs need it");
    show("C++ compiler", cxx.map(describe_cxx), cxx_programs);
    let linker = c::linker(&compilers).map(|linker| linker.to_string());
    show(
        "linker",
        linker,
        Loss::Only("Only C and C++ programs need it"),
    );
    let window = desktop::installed_window().map(String::from);
    show("display", window, Loss::Only("Pome will run headless"));
    let audio = desktop::audio().map(String::from);
    show("sound", audio, Loss::Only("Pome will be silent"));
    Ok(ExitCode::from(u8::from(!can_run)))
}

fn source(tool: &Tool) -> Result<String> {
    let kit = tool.kit()?;
    System::load(&kit.system_file())?;
    Ok(kit.source().display().to_string())
}

fn describe_cxx(compiler: Compiler) -> String {
    match compiler.has_libstdcxx() {
        true => compiler.to_string(),
        false => format!("{compiler}, without libstdc++ and so without containers or streams"),
    }
}

fn qemu_version() -> Result<String> {
    install::find_qemu()?;
    let report = process::output(Command::new(qemu::program()).arg("--version"))?;
    let version = report.lines().find(|line| line.starts_with("QEMU"));
    let impostor = || format!("{} is not QEMU", qemu::program().display());
    version.map(String::from).with_context(impostor)
}

fn rust_version() -> Result<String> {
    let numbers = |it: &str| Vec::from_iter(it.split('.').map_while(|it| it.parse::<u32>().ok()));
    let release = sysroot::rust_release()?;
    ensure!(
        numbers(&release) >= numbers(OLDEST_RUST),
        "{release} is older than {OLDEST_RUST}; run `rustup update`"
    );
    Ok(release)
}

fn target() -> Result<String> {
    let sysroot = sysroot::find()?.with_context(|| {
        format!("the first build will set up {TARGET}, or run `rustup target add {TARGET}`")
    })?;
    Ok(format!("{TARGET}, in {}", sysroot.display()))
}
