//! Installing QEMU with the system's package manager.

mod apt;

use std::env;
use std::io::{self, IsTerminal};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use pome_build::process::{self, status};
use pome_harness::qemu::{self, PROGRAM_VARIABLE};

struct PackageManager {
    program: &'static str,
    /// The arguments that fetch the package lists, if installing does not.
    refresh: Option<&'static str>,
    install: &'static str,
    needs_root: bool,
    /// The packages that are enough to run headless.
    emulator: &'static str,
    /// The packages that add a window and sound.
    window: &'static str,
}

const PACKAGE_MANAGERS: [PackageManager; 7] = [
    PackageManager {
        program: apt::PROGRAM,
        refresh: Some("update"),
        install: "install --yes --no-install-recommends --no-remove",
        needs_root: true,
        emulator: "qemu-system-x86",
        window: "qemu-system-gui",
    },
    PackageManager {
        program: "dnf",
        refresh: None,
        install: "install --assumeyes",
        needs_root: true,
        emulator: "qemu-system-x86-core",
        window: "qemu-ui-gtk qemu-audio-pa",
    },
    PackageManager {
        program: "pacman",
        refresh: None,
        install: "--sync --needed --noconfirm",
        needs_root: true,
        emulator: "qemu-system-x86",
        window: "qemu-ui-gtk qemu-audio-pa",
    },
    PackageManager {
        program: "zypper",
        refresh: None,
        install: "--non-interactive install",
        needs_root: true,
        emulator: "qemu-x86",
        window: "qemu-ui-gtk qemu-audio-pa",
    },
    PackageManager {
        program: "apk",
        refresh: Some("update"),
        install: "add",
        needs_root: true,
        emulator: "qemu-system-x86_64",
        window: "qemu-ui-gtk qemu-audio-pa",
    },
    PackageManager {
        program: "brew",
        refresh: None,
        install: "install",
        needs_root: false,
        emulator: "qemu",
        window: "qemu",
    },
    PackageManager {
        program: "winget",
        refresh: None,
        install: "install --exact --id",
        needs_root: false,
        emulator: "SoftwareFreedomConservancy.QEMU",
        window: "SoftwareFreedomConservancy.QEMU",
    },
];

/// Installs QEMU unless it is there.
pub fn ensure_qemu() -> Result<()> {
    if has_qemu() || user_chose_qemu() {
        return find_qemu();
    }
    install(|manager| manager.emulator).context("QEMU is not installed")?;
    ensure!(
        has_qemu(),
        "QEMU is installed, but {} is not on the path; add its folder, or set {PROGRAM_VARIABLE}",
        qemu::program().display()
    );
    Ok(())
}

/// Fails, with advice, unless QEMU is there.
pub fn find_qemu() -> Result<()> {
    if has_qemu() {
        return Ok(());
    }
    let name = qemu::program().display().to_string();
    ensure!(
        !user_chose_qemu(),
        "{PROGRAM_VARIABLE} names {name}, and there is no such program"
    );
    let manager = package_manager().with_context(|| format!("{name} is not on the path"))?;
    bail!(
        "{name} is not on the path; `run` offers to install {}, with {}",
        manager.emulator,
        manager.program
    )
}

fn has_qemu() -> bool {
    if process::find(qemu::program()).is_none()
        && let Some(launcher) = apt::unpacked_qemu()
    {
        qemu::set_default_program(launcher);
    }
    process::find(qemu::program()).is_some()
}

/// Installs what QEMU needs for a window and sound.
pub fn qemu_window() -> Result<()> {
    ensure!(
        !user_chose_qemu(),
        "{PROGRAM_VARIABLE} names one without GTK or SDL"
    );
    install(|manager| manager.window)
}

fn user_chose_qemu() -> bool {
    env::var_os(PROGRAM_VARIABLE).is_some_and(|name| !name.is_empty())
}

fn package_manager() -> Result<&'static PackageManager> {
    (PACKAGE_MANAGERS.iter())
        .find(|manager| process::find(manager.program).is_some())
        .context("no known package manager is here; see https://www.qemu.org/download/")
}

fn install(packages: fn(&PackageManager) -> &str) -> Result<()> {
    let manager = package_manager()?;
    let is_root = is_root();
    let sudo = if manager.needs_root && !is_root {
        "sudo "
    } else {
        ""
    };
    let line = |arguments: &str| format!("{sudo}{} {arguments}", manager.program);
    let refresh = manager.refresh.map(line);
    let install = line(&format!("{} {}", manager.install, packages(manager)));
    let script = match &refresh {
        Some(refresh) => format!("{refresh} && {install}"),
        None => install.clone(),
    };

    let advice = format!("run `{script}`");
    ensure!(is_root || user_agrees(&script)?, advice);
    // One dead repository fails a refresh, and need not stop the installation.
    if let Some(Err(error)) = refresh.as_deref().map(run) {
        eprintln!("warning: {error:#}");
    }
    if manager.program == apt::PROGRAM {
        let plan = apt::Plan::of(packages(manager)).with_context(|| advice.clone())?;
        if !plan.removes.is_empty() {
            let reason = format!(
                "to install it, apt would remove {}",
                plan.removes.join(", ")
            );
            ensure!(packages(manager) == manager.emulator, reason);
            status("Unpacking", format!("QEMU in Pome's cache, as {reason}"));
            return plan.unpack_qemu().context(reason);
        }
    }
    run(&install).context(advice)
}

fn run(line: &str) -> Result<()> {
    status("Running", line);
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    process::run(command.args(words).env("DEBIAN_FRONTEND", "noninteractive"))
}

fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}

fn user_agrees(script: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    eprint!("Pome needs part of QEMU that is missing. Run `{script}`? [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
