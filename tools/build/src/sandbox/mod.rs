//! Running a compiler on a stranger's code.
//!
//! Source code can name any file, in `#include`, `.incbin`, `include_str!`, `#line` and more, and
//! the file then shows in a message or in the program. No scan of the source finds them all. So the
//! operating system is told what the compiler may open.

#[cfg(target_os = "linux")]
mod linux;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};

/// For all the commands of one sandbox together.
const CPU_TIME: Duration = Duration::from_secs(30);
/// The same by the clock, for a command that waits, and where CPU time cannot be limited.
const REAL_TIME: Duration = Duration::from_secs(600);
/// For each process.
const MEMORY_MIB: u64 = 1024;
const FILE_SIZE_MIB: u64 = 64;
const MESSAGES_KIB: u64 = 16;

/// What a tool reads of the folder that it is installed in, such as `/usr`.
const INSTALLED: [&str; 8] = [
    "bin",
    "include",
    "lib",
    "lib64",
    "libexec",
    "x86_64-elf",
    "x86_64-linux-gnu",
    "x86_64-conda-linux-gnu",
];
const SYSTEM_FILES: [&str; 4] = [
    "/etc/ld.so.cache",
    "/dev/urandom",
    "/nix/store",
    "/gnu/store",
];
/// The only variables that a confined tool sees, since Rust's `env!` reads any.
const KEPT_VARIABLES: [&str; 2] = ["PATH", "LD_LIBRARY_PATH"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// A tool can open only what it is given, and its own files.
    Required,
    /// Only its time, memory and output are limited.
    Off,
}

impl Confinement {
    /// Fails if this computer cannot do it.
    pub fn check(self) -> Result<()> {
        self.apply(&[], &[], || ())
    }

    /// Calls `start`. The processes that it starts can open only these files and folders.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn apply<T: Send>(
        self,
        readable: &[PathBuf],
        writable: &[PathBuf],
        start: impl FnOnce() -> T + Send,
    ) -> Result<T> {
        match self {
            Self::Off => Ok(start()),
            #[cfg(target_os = "linux")]
            Self::Required => linux::confined(readable, writable, start),
            #[cfg(not(target_os = "linux"))]
            Self::Required => bail!("only Linux can keep a compiler away from your files"),
        }
    }
}

/// Where one program of a stranger's is built.
pub struct Sandbox {
    confinement: Confinement,
    source: PathBuf,
    scratch: PathBuf,
    readable: Vec<PathBuf>,
    cpu_time_left: Duration,
    deadline: Instant,
    /// What the commands that succeeded have printed.
    pub warnings: String,
}

impl Sandbox {
    /// Tools may read `source`, and write in `scratch`. Both paths are absolute.
    pub fn new(confinement: Confinement, source: &Path, scratch: &Path) -> Self {
        Self {
            confinement,
            source: source.into(),
            scratch: scratch.into(),
            readable: Vec::from_iter(SYSTEM_FILES.map(PathBuf::from)),
            cpu_time_left: CPU_TIME,
            deadline: Instant::now() + REAL_TIME,
            warnings: String::new(),
        }
    }

    pub fn source(&self) -> &Path {
        &self.source
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Lets tools read this file or folder too.
    pub fn allow(&mut self, path: impl Into<PathBuf>) {
        self.readable.push(path.into());
    }

    /// Runs `command`. If it fails, the error has what it printed.
    pub fn run(&mut self, command: &Command) -> Result<()> {
        fs::create_dir_all(&self.scratch)?;
        // A tool that reads `/dev/stderr` would wait for ever on a pipe.
        let [messages, times] = [".messages", ".times"].map(|name| self.scratch.join(name));
        let mut limited = self.limited(command);
        limited.stdin(Stdio::null());
        limited.stdout(File::create(&times)?);
        limited.stderr(File::create(&messages)?);

        let readable = [
            &self.readable[..],
            &installation_of(command),
            std::slice::from_ref(&self.source),
        ];
        let writable = [self.scratch.clone(), "/dev/null".into()];
        let child = (self.confinement).apply(&readable.concat(), &writable, || limited.spawn())?;
        let program = command.get_program().display();
        let status = self.wait(child.with_context(|| format!("cannot start {program}"))?)?;

        let used = children_time(&fs::read_to_string(times)?).unwrap_or_default();
        self.cpu_time_left = self.cpu_time_left.saturating_sub(used);
        ensure!(
            self.cpu_time_left > Duration::from_secs(1),
            "the compiler needs more than the limit of {CPU_TIME:?} of CPU time"
        );
        let messages = start_of(&messages)?;
        ensure!(status.success(), "{}", messages.trim_end());
        if (self.warnings.len() as u64) < MESSAGES_KIB << 10 {
            self.warnings += &messages;
        }
        Ok(())
    }

    /// The same command, under a shell that sets its limits and then prints its CPU time.
    fn limited(&self, command: &Command) -> Command {
        let mut limited = Command::new(command.get_program());
        if cfg!(unix) {
            let (seconds, kib) = (self.cpu_time_left.as_secs() + 1, MEMORY_MIB << 10);
            let blocks = (FILE_SIZE_MIB << 20) / 512;
            let script = format!(
                "{{ ulimit -c 0; ulimit -t {seconds}; ulimit -d {kib}; ulimit -f {blocks}; }} \
                 2>/dev/null; \"$@\" >&2; status=$?; times; exit $status"
            );
            limited = Command::new("sh");
            limited.args(["-c", &script, "sh"]);
            limited.arg(command.get_program());
        }
        limited.args(command.get_args());
        limited.current_dir(command.get_current_dir().unwrap_or(&self.scratch));
        if self.confinement == Confinement::Required {
            let kept =
                env::vars_os().filter(|(name, _)| KEPT_VARIABLES.iter().any(|it| name == it));
            limited.env_clear().envs(kept);
        }
        limited.env("TMPDIR", &self.scratch);
        limited.envs([("LC_ALL", "C"), ("CCACHE_DISABLE", "1")]);
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => limited.env(name, value),
                None => limited.env_remove(name),
            };
        }
        limited
    }

    fn wait(&self, mut child: Child) -> Result<ExitStatus> {
        while Instant::now() < self.deadline {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            thread::sleep(Duration::from_millis(5));
        }
        child.kill()?;
        child.wait()?;
        bail!("the compiler has not finished within the limit of {REAL_TIME:?}")
    }
}

/// The folders of the system's libraries and programs, and those that came with `command`.
fn installation_of(command: &Command) -> Vec<PathBuf> {
    let program = crate::process::find(command.get_program());
    let program = program.and_then(|path| path.canonicalize().ok());
    let own = program.as_deref().and_then(|path| path.ancestors().nth(2));
    let prefixes = ["/", "/usr", "/usr/local"].map(Path::new).into_iter();
    let folders = (prefixes.chain(own)).flat_map(|prefix| INSTALLED.map(|name| prefix.join(name)));
    folders.chain(program.clone()).collect()
}

/// From the output of the shell's `times`, whose last line is like `0m1.5s 0m0.25s`.
fn children_time(report: &str) -> Option<Duration> {
    let parse = |word: &str| {
        let (minutes, seconds) = word.strip_suffix('s')?.split_once('m')?;
        let seconds = minutes.parse::<f64>().ok()? * 60.0 + seconds.parse::<f64>().ok()?;
        Duration::try_from_secs_f64(seconds).ok()
    };
    let last_line = report.lines().next_back()?;
    last_line.split_whitespace().map(parse).sum()
}

fn start_of(messages: &Path) -> Result<String> {
    let (file, mut bytes) = (File::open(messages)?, Vec::new());
    let is_cut = file.metadata()?.len() > MESSAGES_KIB << 10;
    file.take(MESSAGES_KIB << 10).read_to_end(&mut bytes)?;
    let rest = if is_cut { "\n(and more)\n" } else { "" };
    Ok(format!("{}{rest}", String::from_utf8_lossy(&bytes)))
}

/// Where `path` leads from `folder`, unless it leaves `root` on the way. No link is followed.
pub fn within(root: &Path, folder: &Path, path: &Path) -> Option<PathBuf> {
    let mut place = folder.to_owned();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::Normal(name) => place.push(name),
            Component::ParentDir if place != root => _ = place.pop(),
            _ => return None,
        }
    }
    Some(place)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn run(script: &str, prepare: impl FnOnce(&mut Sandbox)) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let [source, scratch] = ["source", "scratch"].map(|name| folder.path().join(name));
        pome_mkimage::save(&source.join("own"), b"mine")?;
        pome_mkimage::save(&folder.path().join("other"), b"theirs")?;
        let mut sandbox = Sandbox::new(Confinement::Required, &source, &scratch);
        prepare(&mut sandbox);
        sandbox.run(Command::new("sh").args(["-c", script]))?;
        Ok(sandbox.warnings)
    }

    #[test]
    fn a_tool_reads_its_source_and_writes_its_scratch_and_no_more() {
        let allowed = "cat ../source/own > copy; cat copy; echo $HOME$CARGO";
        assert_eq!(run(allowed, |_| {}).unwrap(), "mine\n");
        for script in ["cat ../other", "ls ..", "echo > ../source/own", "> ../new"] {
            let error = run(script, |_| {}).unwrap_err().to_string();
            assert!(error.contains("Permission denied"), "{script}: {error}");
        }
    }

    #[test]
    fn time_memory_and_output_are_limited() {
        let hurry = |sandbox: &mut Sandbox| sandbox.cpu_time_left = Duration::from_millis(10);
        let error = run("while :; do :; done", hurry).unwrap_err();
        assert!(error.to_string().contains("of CPU time"), "{error}");
        let error = run("sleep 2", |sandbox| sandbox.deadline = Instant::now()).unwrap_err();
        assert!(error.to_string().contains("has not finished"), "{error}");
        let error = run("dd if=../source/own of=/dev/null bs=2G", |_| {}).unwrap_err();
        assert!(error.to_string().contains("memory exhausted"), "{error}");
        let flood = run("yes", |_| {}).unwrap_err().to_string();
        assert!(flood.len() < 20_000 && flood.ends_with("(and more)"));
    }
}
