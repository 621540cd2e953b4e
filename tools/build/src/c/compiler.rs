//! Finding a compiler that makes x86_64 ELF objects.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::step::{Inputs, Step};
use crate::process;

/// Clang is told this target where its own is another. Nothing of Linux is used but its ABI.
const CLANG_TARGET: &str = "--target=x86_64-linux-gnu";

/// With these, gcc, clang and the linkers take headers, libraries and flags that are for the host.
const HOST_VARIABLES: [&str; 13] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "DEPENDENCIES_OUTPUT",
    "SUNPRO_DEPENDENCIES",
    "CCC_OVERRIDE_OPTIONS",
    "NIX_CFLAGS_COMPILE",
    "NIX_HARDENING_ENABLE",
    "NIX_LDFLAGS",
    "GNUTARGET",
    "LDEMULATION",
    "LD_RUN_PATH",
];

/// Starts a compiler or a linker without [`HOST_VARIABLES`].
pub(super) fn cross_tool(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for variable in HOST_VARIABLES {
        command.env_remove(variable);
    }
    command.stdin(Stdio::null());
    command
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

impl Language {
    pub(super) fn of(source: &Path) -> Option<Self> {
        let extension = source.extension()?.to_str()?;
        let name = source.file_name()?.as_encoded_bytes();
        match extension.to_ascii_lowercase().as_str() {
            // `Game.C` is C++, as on Unix, and `GAME.C` is C, as on DOS.
            "c" if extension == "C" && name.iter().any(u8::is_ascii_lowercase) => Some(Self::Cxx),
            "c" => Some(Self::C),
            "cpp" | "cc" | "cxx" | "c++" => Some(Self::Cxx),
            _ => None,
        }
    }

    fn variables(self) -> [&'static str; 2] {
        match self {
            Self::C => ["POME_CC", "CC"],
            Self::Cxx => ["POME_CXX", "CXX"],
        }
    }

    fn usual_commands(self) -> [&'static str; 5] {
        match self {
            Self::C => [
                "gcc",
                "clang",
                "cc",
                "x86_64-linux-gnu-gcc",
                "x86_64-elf-gcc",
            ],
            Self::Cxx => [
                "g++",
                "clang++",
                "c++",
                "x86_64-linux-gnu-g++",
                "x86_64-elf-g++",
            ],
        }
    }

    fn advice(self) -> String {
        let (apt, dnf) = match self {
            Self::C => ("gcc", "gcc"),
            Self::Cxx => ("g++", "gcc-c++"),
        };
        if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            format!(
                "install {apt} or clang (`apt install {apt}`, `dnf install {dnf}`, `pacman -S gcc`)"
            )
        } else {
            "install clang and lld (`apt install clang lld`, `brew install llvm lld`, `winget install LLVM.LLVM`)".into()
        }
    }
}

impl Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::C => "C",
            Self::Cxx => "C++",
        })
    }
}

/// gcc or clang. It displays as the first line of its `--version`.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub(super) language: Language,
    program: PathBuf,
    arguments: Vec<String>,
    version: String,
}

/// The compiler that `POME_CC` or `CC` names (for C++, `POME_CXX` or `CXX`), or else the first
/// on the path that will do.
pub fn compiler(language: Language) -> Result<Compiler> {
    let variables = language.variables();
    for variable in variables {
        if let Some(command) = env::var(variable).ok().filter(|it| !it.trim().is_empty()) {
            return Compiler::named(language, &command)
                .with_context(|| format!("{variable} is set to `{command}`"));
        }
    }
    let mut commands = language.usual_commands().into_iter();
    let found = commands.find_map(|command| Compiler::named(language, command).ok());
    found.with_context(|| {
        let (advice, variable) = (language.advice(), variables[0]);
        format!("there is no {language} compiler for x86_64: {advice}, or set {variable}")
    })
}

impl Compiler {
    /// The compiler that `command` starts: a path, or words such as `ccache gcc`.
    pub fn named(language: Language, command: &str) -> Result<Self> {
        let mut words: Vec<_> = command.split_whitespace().map(String::from).collect();
        if words.is_empty() || Path::new(command).is_file() {
            words = vec![command.into()];
        }
        let name = words.remove(0);
        let Some(program) = process::find(&name) else {
            bail!(
                "there is no {language} compiler called {name}: {}",
                language.advice()
            );
        };
        let mut compiler = Self {
            language,
            program: absolute(program)?,
            arguments: words,
            version: String::new(),
        };
        compiler.version = compiler.ask("--version")?;
        let machine = compiler.ask("-dumpmachine")?;
        let is_elf = ["linux", "elf", "bsd"]
            .iter()
            .any(|it| machine.contains(it));
        if !(machine.starts_with("x86_64") && is_elf) {
            ensure!(
                compiler.version.contains("clang"),
                "{name} compiles for {machine}, and Pome needs x86_64 ELF: {}",
                language.advice()
            );
            compiler.arguments.push(CLANG_TARGET.into());
        }
        Ok(compiler)
    }

    fn command(&self) -> Command {
        let mut command = cross_tool(&self.program);
        command.args(&self.arguments);
        command
    }

    /// The first line that it prints when given `option`.
    pub(super) fn ask(&self, option: &str) -> Result<String> {
        let answer = process::probe(self.command().arg(option))?;
        let answer = String::from_utf8_lossy(&answer.stdout);
        Ok(answer.lines().next().unwrap_or_default().into())
    }

    /// Whether C++ programs get the containers, strings and streams.
    pub fn has_libstdcxx(&self) -> bool {
        (self.libstdcxx_headers()).is_ok_and(|folders| !folders.is_empty())
    }

    /// The folders of libstdc++'s headers, or none if the compiler does not use that library.
    pub(super) fn libstdcxx_headers(&self) -> Result<Vec<PathBuf>> {
        let report = process::probe(self.command().args(["-xc++", "-E", "-v", "-"]))?;
        let report = String::from_utf8_lossy(&report.stderr);
        // The search path is printed a folder to a line, each after a space.
        let folders = report.lines().filter_map(|line| line.strip_prefix(' '));
        let is_cxx = |folder: &PathBuf| {
            folder
                .iter()
                .any(|part| part == "c++" || part.to_string_lossy().starts_with("g++-v"))
        };
        let mut folders: Vec<_> = folders
            .map(PathBuf::from)
            .filter(|it| is_cxx(it) && it.is_dir())
            .collect();
        if !folders
            .iter()
            .any(|it| it.join("bits/c++config.h").is_file())
        {
            folders.clear();
        }
        Ok(folders)
    }

    /// The step that compiles `source` in `folder`, to `stem` with `.o` added.
    pub(super) fn step(
        &self,
        folder: &Path,
        flags: &[OsString],
        source: &Path,
        stem: &Path,
    ) -> Step {
        let (output, depfile) = (
            stem.with_added_extension("o"),
            stem.with_added_extension("d"),
        );
        let mut command = self.command();
        command.current_dir(folder).args(flags);
        command.args(["-MD", "-MT", "object", "-MF"]).arg(&depfile);
        command.arg(match self.language {
            Language::C => "-xc",
            Language::Cxx => "-xc++",
        });
        command.arg("-c").arg(source).arg("-o").arg(&output);
        Step {
            purpose: format!("compile {}", source.display()),
            context: self.version.clone(),
            command,
            inputs: Inputs::Depfile(depfile),
            output,
        }
    }
}

impl Display for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.version)
    }
}
