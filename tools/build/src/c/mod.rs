//! Compiles a folder of C and C++ into a program, and links it with `libpome.a`.

mod advice;
mod allowed;
mod compiler;
mod flags;
mod linker;
mod own_flags;
mod sources;
mod step;
mod symbols;

use std::num::NonZero;
use std::path::{Path, PathBuf, absolute};
use std::sync::Mutex;
use std::{fs, slice, thread};

use anyhow::{Result, ensure};

pub use compiler::{Compiler, Language, compiler};
pub use linker::{Linker, linker};
pub use sources::{has_cxx, has_sources, is_header, is_source};

use crate::process::status;
use crate::{Sandbox, Workspace, cache, guest};
use own_flags::OwnFlags;
use step::{Inputs, Step};
use symbols::Symbols;

/// The package that becomes `libpome.a`.
pub const PACKAGE: &str = "pome-c";
/// Its folder in Pome's source tree.
const FOLDER: &str = "libs/c";
/// The most that a stranger's object files may hold together.
const MOST_OBJECTS_MIB: u64 = 128;

/// What every C program is built against.
#[derive(Clone, Debug)]
pub struct Library {
    /// `libpome.a`
    pub archive: PathBuf,
    /// The root of Pome's source tree. All of `libs/c` but its `src` is read from there.
    pub source: PathBuf,
}

/// A folder of C and C++ to build.
#[derive(Clone, Debug)]
pub struct Program {
    pub name: String,
    pub folder: PathBuf,
    /// Where it is linked.
    pub address: u32,
}

/// Builds `libpome.a`, which takes cargo and no C compiler.
pub fn compile_library(workspace: &Workspace) -> Result<Library> {
    // Cargo names it for its crate, and `pome` is the name of another.
    let folder = workspace.executables();
    let (built, archive) = (folder.join("libpome_c.a"), folder.join("libpome.a"));
    let mut cargo = workspace.guest_cargo("rustc")?;
    cargo.args(["--package", PACKAGE, "--crate-type=staticlib"]);
    guest::build(&mut cargo, workspace, slice::from_ref(&built))?;

    if cache::digest(&archive).ok() != Some(cache::digest(&built)?) {
        let draft = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
        fs::copy(&built, &draft)?;
        draft.persist(&archive)?;
    }
    Ok(Library {
        archive,
        source: workspace.root().to_owned(),
    })
}

/// Builds what is out of date, in `scratch`, which is for this program alone. Returns the ELF file.
///
/// Warnings go to the terminal. The compiler's errors are in the error, as it wrote them.
pub fn build(program: &Program, library: &Library, scratch: &Path) -> Result<PathBuf> {
    build_with(program, library, scratch, compiler)
}

/// As [`build`], with the compilers that `find` gives.
pub fn build_with(
    program: &Program,
    library: &Library,
    scratch: &Path,
    find: impl Fn(Language) -> Result<Compiler>,
) -> Result<PathBuf> {
    let own_flags = OwnFlags::read(&absolute(&program.folder)?)?;
    let mut announcement = Some(format!(
        "{} ({})",
        program.name,
        absolute(&program.folder)?.display()
    ));
    let run = |steps: &[&Step]| {
        let stale = Vec::from_iter(steps.iter().copied().filter(|step| !step.is_fresh()));
        let compiles = |step: &&Step| matches!(step.inputs, Inputs::Depfile(_));
        if let Some(text) = announcement.take_if(|_| stale.iter().any(compiles)) {
            status("Compiling", text);
        }
        run_in_parallel(&stale)
    };
    build_by(program, library, scratch, find, &own_flags, run)
}

/// Builds a stranger's program. The flags that it may not use are left out, and go to `notes`.
pub fn build_in(
    sandbox: &mut Sandbox,
    program: &Program,
    library: &Library,
    notes: &mut Vec<String>,
) -> Result<PathBuf> {
    let mut own_flags = OwnFlags::read(&program.folder)?;
    let refused = own_flags.restrict(sandbox.source(), &program.folder);
    if !refused.is_empty() {
        notes.push(format!(
            "flags that are not allowed were left out: {}",
            refused.join(" ")
        ));
    }
    sandbox.allow(library.source.join(FOLDER));
    sandbox.allow(&library.archive);
    let (scratch, mut size) = (sandbox.scratch().to_owned(), 0);
    let run = |steps: &[&Step]| {
        for step in steps {
            step.run_in(sandbox)?;
            size += fs::metadata(&step.output)?.len();
            ensure!(
                size <= MOST_OBJECTS_MIB << 20,
                "it compiles to more than the limit of {MOST_OBJECTS_MIB} MiB"
            );
        }
        Ok(())
    };
    build_by(program, library, &scratch, compiler, &own_flags, run)
}

/// Hands the steps to `run`, a batch at a time.
fn build_by(
    program: &Program,
    library: &Library,
    scratch: &Path,
    find: impl Fn(Language) -> Result<Compiler>,
    own_flags: &OwnFlags,
    mut run: impl FnMut(&[&Step]) -> Result<()>,
) -> Result<PathBuf> {
    // The compiler runs in the program's folder, where a relative path would lead astray.
    let (folder, scratch) = (absolute(&program.folder)?, absolute(scratch)?);
    let support = absolute(library.source.join(FOLDER))?;
    let sources = sources::find(&folder)?;
    ensure!(
        !sources.is_empty(),
        "{} has no .c or .cpp file",
        folder.display()
    );
    for source in &sources {
        sources::check_encoding(&folder.join(source))?;
    }
    let _lock = cache::lock(&scratch)?;

    let headers = sources::headers(&folder);
    let (mut units, mut streams, mut compilers) = (Vec::new(), Vec::new(), Vec::new());
    for language in [Language::C, Language::Cxx] {
        let is_wanted = |source: &&PathBuf| Language::of(source) == Some(language);
        if !sources.iter().any(|source| is_wanted(&source)) {
            continue;
        }
        let compiler = find(language)?;
        let system_flags = flags::system(&compiler, &support)?;
        let unit = |folder: &Path, flags: &[_], source: &Path, objects| {
            let object = scratch.join(objects).join(source);
            let step = compiler.step(folder, flags, &folder.join(source), &object);
            (source.to_owned(), step)
        };
        let all_flags = [
            system_flags.clone(),
            own_flags.of(language),
            flags::own_headers(&folder, &system_flags),
        ]
        .concat();
        for source in sources.iter().filter(is_wanted) {
            let (source, mut step) = unit(&folder, &all_flags, source, "program.objects");
            // A new header can hide one that the last build read.
            step.context += &cache::key(&headers);
            units.push((source, step));
        }
        if language == Language::Cxx {
            let runtime = support.join("cxx");
            for source in sources::find(&runtime)? {
                let list = if source.starts_with("streams") {
                    &mut streams
                } else {
                    &mut units
                };
                list.push(unit(&runtime, &system_flags, &source, "runtime.objects"));
            }
        }
        compilers.push(compiler);
    }

    let linker = linker(&compilers)?;
    let (mut symbols, mut objects) = (Symbols::default(), Vec::new());
    for batch in [&units, &streams] {
        run(&Vec::from_iter(batch.iter().map(|(_, step)| step)))?;
        for (source, step) in batch {
            symbols.add(source, &step.output)?;
            objects.push(step.output.clone());
        }
        symbols.check()?;
        // Streams take seconds to compile, and most games have none.
        if !symbols.lacks_std() {
            break;
        }
    }
    let executable = scratch.join(&program.name);
    let (archive, script) = (absolute(&library.archive)?, support.join("program.ld"));
    run(&[&linker.step(&objects, &archive, &script, program.address, &executable)])?;
    Ok(executable)
}

/// Starts no more steps once one has failed.
fn run_in_parallel(steps: &[&Step]) -> Result<()> {
    let waiting = Mutex::new(steps.iter());
    let waiting = || waiting.lock().expect("nothing panics with the lock");
    let next = || waiting().next();
    let work = || {
        let result = std::iter::from_fn(next).try_for_each(|step| step.run());
        result.inspect_err(|_| *waiting() = [].iter())
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        let mut workers = workers.into_iter();
        workers.try_for_each(|worker| worker.join().expect("a step does not panic"))
    })
}
