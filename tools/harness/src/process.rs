//! A child process and a folder that cannot outlive this process.

use std::ffi::OsStr;
use std::io;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};

use tempfile::TempDir;

/// A shell that tidies up if this process dies, however it dies. Dropping it calls that off.
struct Watchdog(Child);

impl Watchdog {
    /// `argument` is `$1` in `script`. `None` on Windows, which has no such shell.
    fn start(script: &str, argument: impl AsRef<OsStr>) -> io::Result<Option<Self>> {
        if !cfg!(unix) {
            return Ok(None);
        }
        // When this process ends, its end of the pipe closes and `read` returns.
        let script = format!("trap '' INT HUP TERM; read line; {script}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, "sh"]).arg(argument);
        // In a group of its own, it survives a SIGKILL for all of ours.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.stdin(Stdio::piped());
        let shell = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Some(Self(shell)))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Holds all of this process's temporary files, so that they go even after a signal.
pub struct TemporaryFolder {
    _folder: TempDir,
    _watchdog: Option<Watchdog>,
}

impl TemporaryFolder {
    /// Call it once, and keep the result until the end of `main`.
    pub fn for_this_process() -> io::Result<Self> {
        let folder = TempDir::with_prefix("pome-")?;
        let watchdog = Watchdog::start(r#"rm -rf -- "$1""#, folder.path())?;
        _ = tempfile::env::override_temp_dir(folder.path());
        Ok(Self {
            _folder: folder,
            _watchdog: watchdog,
        })
    }
}

/// Killed when dropped, and also when this process dies with no chance to drop it.
pub struct Tethered {
    pub child: Child,
    /// On Windows, cargo's job object ends whatever a test leaves running.
    watchdog: Option<Watchdog>,
}

impl Tethered {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut tethered = Self {
            child: command.spawn()?,
            watchdog: None,
        };
        tethered.watchdog = Watchdog::start(r#"kill "$1""#, tethered.child.id().to_string())?;
        Ok(tethered)
    }

    /// On Unix, dropping what this returns asks the child to end in good order.
    pub fn take_tether(&mut self) -> Option<ChildStdin> {
        self.watchdog.as_mut()?.0.stdin.take()
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().ok()??;
        // The child's id is now free for another process to take.
        self.watchdog = None;
        Some(status)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait()?;
        self.watchdog = None;
        Ok(status)
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.watchdog = None;
        let _ = self.child.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn the_child_dies_when_the_pipe_to_the_watchdog_closes() {
        let mut tethered = Tethered::spawn(Command::new("sleep").arg("600")).unwrap();
        drop(tethered.take_tether());
        assert_eq!(tethered.wait().unwrap().signal(), Some(15));
    }
}
