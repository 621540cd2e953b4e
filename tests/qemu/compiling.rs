//! The step that compiles a folder of C and C++: what it builds, when, and how it refuses.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use pome_build::c::{self, Compiler, Language, Program};
use tempfile::TempDir;

use crate::c::{LIBRARY, program};

/// Apple's clang has none for the guest, and neither has clang on Windows.
pub fn has_libstdcxx() -> bool {
    let has_it = c::compiler(Language::Cxx).unwrap().has_libstdcxx();
    if !has_it {
        eprintln!("passed over: what needs libstdc++, which this C++ compiler lacks");
    }
    has_it
}

/// A folder of sources that a test edits.
struct Project {
    root: TempDir,
    program: Program,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Result<Self> {
        let root = TempDir::new()?;
        let program = program("game", &root.path().join("my $game #1"));
        let project = Self { root, program };
        files
            .iter()
            .try_for_each(|(path, text)| project.write(path, text))?;
        Ok(project)
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.program.folder.join(path);
        fs::create_dir_all(path.parent().unwrap())?;
        Ok(fs::write(path, text)?)
    }

    fn scratch(&self) -> PathBuf {
        self.root.path().join("scratch folder")
    }

    fn build(&self) -> Result<PathBuf> {
        c::build(&self.program, &LIBRARY, &self.scratch())
    }

    fn error(&self) -> String {
        format!("{:#}", self.build().unwrap_err())
    }

    fn built_has(&self, text: &str) -> Result<bool> {
        Ok(String::from_utf8_lossy(&fs::read(self.build()?)?).contains(text))
    }
}

#[test]
fn only_what_has_changed_is_compiled_again() -> Result<()> {
    let main = "#include <stdio.h>\nconst char *a(void), *b(void);\nint main(void) { puts(a()); puts(b()); }";
    let project = Project::new(&[
        ("main.c", main),
        (
            "one/part.c",
            "#include <word.h>\nconst char *a(void) { return WORD; }",
        ),
        ("two/part.c", "const char *b(void) { return FLAG; }"),
        ("include/word.h", "#define WORD \"first word\""),
        ("compile_flags.txt", "-DFLAG=\"first flag\"\n-std=c++20\n"),
        ("data/broken.c", "not C"),
    ])?;
    let age = |file: &str| fs::metadata(project.scratch().join(file))?.modified();
    let ages = || Ok::<_, anyhow::Error>([age("program.objects/main.c.o")?, age("game")?]);
    assert!(project.built_has("first word")? && project.built_has("first flag")?);
    let before = ages()?;
    project.build()?;
    assert_eq!(ages()?, before);

    project.write("include/word.h", "#define WORD \"second word\"")?;
    assert!(project.built_has("second word")?);
    assert_eq!(ages()?[0], before[0]);
    project.write("compile_flags.txt", "-DFLAG=\"second flag\"")?;
    assert!(project.built_has("second flag")?);

    fs::remove_file(project.program.folder.join("two/part.c"))?;
    assert!(project.error().contains("undefined"));
    Ok(())
}

#[test]
fn no_object_outlives_a_change_that_sizes_and_dates_hide() -> Result<()> {
    let main = "#include <stdio.h>\n#include <word.h>\nint main(void) { puts(WORD); }";
    let project = Project::new(&[("main.c", main)])?;
    for word in ["word AAA", "word BBB"] {
        project.write("include/word.h", &format!("#define WORD \"{word}\""))?;
        let header = project.program.folder.join("include/word.h");
        let header = fs::File::options().write(true).open(header)?;
        header.set_modified(SystemTime::UNIX_EPOCH)?;
        assert!(project.built_has(word)?);
    }
    project.write("word.h", "#define WORD \"word CCC\"")?;
    assert!(project.built_has("word CCC")?);
    for damaged in ["program.objects/main.c.o", "game"] {
        fs::write(project.scratch().join(damaged), "")?;
        assert!(project.built_has("word CCC")?);
    }
    Ok(())
}

#[test]
fn a_folder_builds_as_students_leave_it() -> Result<()> {
    if !has_libstdcxx() {
        return Ok(());
    }
    let project = Project::new(&[
        (
            "MAIN.C",
            "\u{feff}#include <math.h>\r\n#include \"math.h\"\r\n\
             int main(void) { int class = sin(0); return class + OWN + part(); }\r\n",
        ),
        ("math.h", "#define OWN 0\nint part(void);"),
        (
            "my src/Part.C",
            "#include <stack>\n#include \"math.h\"\n\
             extern \"C\" int other() { return std::stack<int>({1}).top() + OWN; }",
        ),
        (
            "my src/glue.c",
            "int other(void);\nint part(void) { return other(); }",
        ),
        ("stack", "\x7fELF, from g++ -o stack"),
        ("build/CMakeCache.txt", ""),
        ("build/CMakeFiles/CMakeCCompilerId.c", "int main(void) {}"),
        ("compile_flags.txt", "\u{feff}-Wall\r\n"),
    ])?;
    project.build()?;
    let runtime = project.scratch().join("runtime.objects");
    assert!(runtime.is_dir() && !runtime.join("streams").exists());

    project.write("week2.c", "int main(void) {}")?;
    assert!(project.error().contains("in MAIN.C and in week2.c"));
    fs::write(project.program.folder.join("week2.c"), b"\xff\xfei\0")?;
    assert!(project.error().contains("week2.c is in UTF-16"));
    Ok(())
}

#[test]
fn what_cannot_be_built_is_explained() -> Result<()> {
    for (file, text, cause) in [
        (
            "a.c",
            "int main(void) {\n  return x;\n}",
            "a.c:2:10: error:",
        ),
        ("a.c", "#include <pthread.h>", "no threads"),
        ("a.c", "int other;", "no source defines `main`"),
        (
            "a.c",
            "__float128 x; int main(void) { return x * x; }",
            "128-bit floats",
        ),
        ("a.cpp", "int main() { throw 1; }", "Pome has no exceptions"),
        (
            "a.c",
            "char a[3L << 30]; int main(int n) { return a[n]++; }",
            "512 MiB",
        ),
        (
            "a.cpp",
            "thread_local int x; int main() { return x++; }",
            "thread-local variable x",
        ),
    ] {
        let error = Project::new(&[(file, text)])?.error();
        assert!(error.contains(cause), "{error}");
    }
    for (flag, cause) in [
        ("-flto", "-flto is not"),
        ("-fsanitize=address", "-fsanitize is not"),
        ("-O0", "-fcommon"),
    ] {
        let main = "int count; int main(int n, char **words) { return **words; }";
        let files = [
            ("a.c", main),
            ("b.c", "int count;"),
            ("compile_flags.txt", flag),
        ];
        let error = Project::new(&files)?.error();
        assert!(error.contains(cause), "{error}");
    }
    let error = Compiler::named(Language::C, "absent-cc")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("absent-cc") && error.contains("install"),
        "{error}"
    );
    Ok(())
}
