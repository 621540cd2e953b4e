//! Finding a window system and an audio system that QEMU can use on this computer.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, anyhow, ensure};
use pome_harness::Qmp;
use pome_harness::qemu::{self, Tethered};
use pome_harness::wire::Listener;
use serde_json::json;

use crate::install;

/// QEMU's `-display` choices, best first.
const WINDOWS: [&str; 3] = ["cocoa", "gtk", "sdl"];
/// QEMU's `-audiodev` choices, best first.
const AUDIO: [&str; 7] = [
    "coreaudio",
    "dsound",
    "pipewire",
    "pa",
    "alsa",
    "sndio",
    "oss",
];
/// A sound server that takes longer than this to answer is not worth waiting for.
const AUDIO_PATIENCE: Duration = Duration::from_secs(3);

/// The `-display` that opens a window, installed if need be. The error says why there is none.
pub fn window() -> Result<&'static str> {
    require_display()?;
    installed_window().or_else(|_| {
        install::qemu_window().context("this QEMU cannot open a window")?;
        installed_window().map_err(|_| anyhow!("this QEMU cannot open a window"))
    })
}

pub fn installed_window() -> Result<&'static str> {
    require_display()?;
    let best = listed(&help("-display"), &WINDOWS).first().copied();
    best.context("this QEMU has no GTK or SDL window, which `run` offers to install")
}

fn require_display() -> Result<()> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    ensure!(
        cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"),
        "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set"
    );
    Ok(())
}

/// Whether QEMU says that the display is out of reach.
pub fn is_window_failure(complaints: &str) -> bool {
    complaints.contains("gtk initialization failed")
        || complaints.contains("Could not initialize SDL")
}

/// The best `-audiodev` that works.
pub fn audio() -> Result<&'static str> {
    let mut backends = audio_to_try(&help("-audiodev")).into_iter();
    let best = backends.find(|backend| plays_through(backend).unwrap_or(false));
    best.context("QEMU can open none of this computer's audio systems")
}

/// Before 7.2, QEMU does not list its backends, not even `none`.
fn audio_to_try(help: &str) -> Vec<&'static str> {
    match listed(help, &["none"])[..] {
        [] => AUDIO.to_vec(),
        _ => listed(help, &AUDIO),
    }
}

/// What `qemu OPTION help` prints.
fn help(option: &str) -> String {
    let help = Command::new(qemu::program())
        .args([option, "help"])
        .output();
    String::from_utf8_lossy(&help.map(|output| output.stdout).unwrap_or_default()).into()
}

fn listed(help: &str, choices: &[&'static str]) -> Vec<&'static str> {
    let is_listed = |choice: &&str| help.lines().any(|line| line.trim() == *choice);
    choices.iter().copied().filter(is_listed).collect()
}

/// Being built in does not mean that a backend has a server or a device. Only trying tells, so
/// this starts a paused machine and listens for complaints.
fn plays_through(backend: &str) -> Result<bool> {
    let mut command = Command::new(qemu::program());
    command.args(["-audiodev", &format!("{backend},id=audio")]);
    command.args(["-machine", "pcspk-audiodev=audio", "-nic", "none"]);
    let listener = Listener::new()?;
    command.args(["-S", "-display", "none", "-qmp", &listener.backend()?]);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let mut qemu = Tethered::spawn(&mut command)?;
    let stream = listener.accept(&mut qemu)?.context("QEMU has refused it")?;
    // QEMU may be gone before it answers.
    _ = Qmp::new(stream, AUDIO_PATIENCE)?.execute("quit", json!({}));

    let mut stderr = qemu.child.stderr.take().expect("stderr is piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut complaints = String::new();
        sender.send(stderr.read_to_string(&mut complaints).map(|_| complaints))
    });
    let complaints = receiver.recv_timeout(AUDIO_PATIENCE)??;
    Ok(qemu.wait()?.success() && !complaints.contains("audio:"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_qemu_that_lists_no_audio_backends_has_them_all_tried() {
        assert_eq!(audio_to_try(""), AUDIO);
        assert_eq!(
            audio_to_try("Available audio drivers:\nnone\noss\npa\n"),
            ["pa", "oss"]
        );
        assert!(audio_to_try("Available audio drivers:\r\nnone\r\nwav\r\n").is_empty());
    }
}
