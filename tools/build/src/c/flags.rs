//! What the compiler is told.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Compiler, Language};

#[rustfmt::skip]
const COMMON: &[&str] = &[
    "-O2", "-g", "-ffunction-sections", "-fdata-sections",
    // Backtraces follow frame pointers.
    "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-fno-asynchronous-unwind-tables",
    // Distributions turn these on, and each needs something of Linux or of a newer processor.
    "-fno-pic", "-fno-pie", "-fno-stack-protector", "-fcf-protection=none", "-U_FORTIFY_SOURCE",
    "-march=x86-64",
    // Portable code must not take this for the host.
    "-nostdinc", "-D__pome__=1", "-U__linux__", "-U__linux", "-Ulinux", "-U__gnu_linux__",
    "-U__unix__", "-U__unix", "-Uunix",
    // There is one thread, so its variables are plain ones.
    "-D__thread=", "-D_Thread_local=",
];
const C: &[&str] = &["-std=gnu17"];
const CXX: &[&str] = &["-std=gnu++17", "-fno-exceptions", "-fno-threadsafe-statics"];

/// The flags that make code for Pome. `library` is the folder `libs/c`.
pub fn system(compiler: &Compiler, library: &Path) -> Result<Vec<OsString>> {
    let (own, mut headers) = match compiler.language {
        Language::C => (C, vec![]),
        Language::Cxx => (CXX, cxx_headers(compiler, &library.join("cxx"))?),
    };
    headers.push(library.join("include"));
    // For stddef.h, stdarg.h and the like, which belong to the compiler.
    headers.push(compiler.ask("-print-file-name=include")?.into());

    let headers = headers
        .into_iter()
        .flat_map(|it| ["-isystem".into(), it.into()]);
    Ok(COMMON
        .iter()
        .chain(own)
        .map(Into::into)
        .chain(headers)
        .collect())
}

/// Programs had headers of their own with these names before the library had, so theirs come first.
#[rustfmt::skip]
const YIELDING_HEADERS: &[&str] = &[
    "complex.h", "err.h", "fenv.h", "fnmatch.h", "iconv.h", "langinfo.h", "libgen.h",
    "poll.h", "search.h", "spawn.h", "termios.h", "tgmath.h", "uchar.h", "utime.h",
    "wctype.h",
];

/// The flags that put a program's `folder` and its `include/` on the include path.
///
/// If it holds a `math.h`, or an executable called `stack`, `<...>` must still find the library's.
pub fn own_headers(folder: &Path, system: &[OsString]) -> Vec<OsString> {
    let libraries = system.windows(2).filter(|pair| pair[0] == "-isystem");
    let is_taken = |name: OsString| {
        let mut twins = libraries
            .clone()
            .map(|pair| Path::new(&pair[1]).join(&name));
        twins.any(|twin| twin.is_file()) && !YIELDING_HEADERS.iter().any(|it| name == *it)
    };
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let hides_a_header = entries.any(|it| it.path().is_file() && is_taken(it.file_name()));
    let top = if hides_a_header { "-iquote." } else { "-I." };
    vec![top.into(), "-Iinclude".into()]
}

fn cxx_headers(compiler: &Compiler, runtime: &Path) -> Result<Vec<PathBuf>> {
    let libstdcxx = compiler.libstdcxx_headers()?;
    let own = if libstdcxx.is_empty() {
        "bare"
    } else {
        "libstdc++"
    };
    Ok([vec![runtime.join(own)], libstdcxx].concat())
}
