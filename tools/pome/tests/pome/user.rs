//! Somebody with a `pome`, an empty folder and an empty cache.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, thread};

use tempfile::TempDir;

/// A first run compiles the whole system.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct User {
    home: TempDir,
    pub pome: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
}

impl User {
    pub fn new() -> Self {
        let home = TempDir::with_prefix("Zoë's pome, 2 ").unwrap();
        let cache = home.path().join("cache");
        fs::create_dir_all(cache.join("pome")).unwrap();
        fs::create_dir(home.path().join("work")).unwrap();
        // A target that was compiled from source is borrowed, as compiling it takes a minute.
        if let Ok(Some(sysroot)) = pome_build::sysroot::find() {
            let link = cache.join("pome").join(sysroot.file_name().unwrap());
            std::os::unix::fs::symlink(sysroot, link).unwrap();
        }
        Self {
            home,
            pome: env!("CARGO_BIN_EXE_pome").into(),
            variables: vec![("XDG_CACHE_HOME", cache.into())],
        }
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// In the folder where commands run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).with_file_name("")).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn replace(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} has no `{from}`");
        self.write(name, text.replace(from, to));
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.pome);
        command.args(line.split(' ')).current_dir(self.path(""));
        // `cargo test` sets the first. The others would lead into this checkout, or to a window.
        for name in ["CARGO", "CARGO_TARGET_DIR", "DISPLAY", "WAYLAND_DISPLAY"] {
            command.env_remove(name);
        }
        command.env("XDG_DATA_HOME", self.home().join("data"));
        command.envs(self.variables.clone());
        command
    }

    /// Runs `pome LINE`, and checks its success and that it printed each of `parts`.
    #[track_caller]
    pub fn check(&self, line: &str, succeeds: bool, parts: &[&str]) {
        let output = self.command(line).output().unwrap();
        let text = [output.stdout, output.stderr].concat();
        let text = String::from_utf8_lossy(&text);
        assert_eq!(output.status.success(), succeeds, "pome {line}:\n{text}");
        for part in parts {
            assert!(text.contains(part), "pome {line}: no `{part}` in:\n{text}");
        }
    }

    #[track_caller]
    pub fn does(&self, line: &str, parts: &[&str]) {
        self.check(line, true, parts);
    }

    #[track_caller]
    pub fn cannot(&self, line: &str, parts: &[&str]) {
        self.check(line, false, parts);
    }

    /// Starts `pome LINE`, to type at.
    pub fn starts(&self, line: &str) -> Terminal {
        let mut command = self.command(line);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(child.stdout.take().unwrap());
        thread::spawn(move || {
            let mut lines = output.lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Terminal { child, lines }
    }
}

pub struct Terminal {
    child: Child,
    lines: Receiver<String>,
}

impl Terminal {
    pub fn enter(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) {
        let mut seen = String::new();
        while !seen.contains(text) {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("no `{text}` in:\n{seen}");
            };
            seen += &(line + "\n");
        }
    }

    #[track_caller]
    pub fn power_off(mut self) {
        self.enter("poweroff");
        while self.lines.recv_timeout(PATIENCE).is_ok() {}
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The root of this checkout.
pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap())
}
