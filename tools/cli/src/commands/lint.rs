//! `cargo xtask lint`

use std::process::ExitCode;

use anyhow::{Result, ensure};
use pome_build::process::{self, status};
use pome_build::{Workspace, mirror};

const DENY_WARNINGS: [&str; 2] = ["--", "--deny=warnings"];

/// Check formatting, and run clippy for the host and the guest
#[derive(clap::Args)]
pub struct Arguments {}

pub fn execute(_: Arguments, workspace: &Workspace) -> Result<ExitCode> {
    let mut format = workspace.cargo("fmt");
    format.args(["--all", "--check"]);
    let mut host = workspace.cargo("clippy");
    host.args(["--workspace", "--all-targets", "--keep-going"])
        .args(DENY_WARNINGS);
    let mut guest = workspace.guest_cargo("clippy")?;
    guest.args(workspace.selection(&workspace.test_system()?)?);
    guest.args(["--package", pome_build::c::PACKAGE, "--lib"]);
    guest.arg("--keep-going").args(DENY_WARNINGS);

    // It is a workspace of its own, so that users can copy it.
    let example = workspace.root().join("examples/store");
    mirror::refresh(workspace.root(), &example)?;
    let mut example_format = workspace.cargo("fmt");
    example_format
        .args(["--package=store", "--package=kv", "--check"])
        .current_dir(&example);
    let mut example_clippy = workspace.cargo("clippy");
    example_clippy
        .args(["--workspace", "--target-dir"])
        .arg(workspace.target_folder());
    example_clippy.args(DENY_WARNINGS).current_dir(&example);

    let mut failed = Vec::new();
    for (name, mut check) in [
        ("rustfmt", format),
        ("clippy for the host", host),
        ("clippy for the guest", guest),
        ("rustfmt for the example", example_format),
        ("clippy for the example", example_clippy),
    ] {
        status("Running", name);
        if process::run(&mut check).is_err() {
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "lint failed: {}", failed.join(", "));
    Ok(ExitCode::SUCCESS)
}
