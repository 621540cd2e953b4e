//! C and C++ programs: the library and `pome.h`. The programs are in `programs/c`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use pome_build::c::{self, Compiler, Language, Library, Program};
use pome_build::{Workspace, mirror, process};
use pome_mkimage::{Addition, KERNEL, System};
use pome_tests::{Button, Key, Machine, Options, VideoMode, free_memory, machine_with_apps};
use tempfile::TempDir;

pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let workspace = Workspace::containing(Path::new(env!("CARGO_MANIFEST_DIR")));
    c::compile_library(&workspace.unwrap()).unwrap()
});

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("programs/c")
        .join(name)
}

pub fn drive() -> Options {
    static OPTIONS: LazyLock<Options> = LazyLock::new(|| machine_with_apps(&[folder("drive")]));
    OPTIONS.clone()
}

pub fn program(name: &str, folder: &Path) -> Program {
    Program {
        name: name.into(),
        folder: folder.into(),
        address: 0x4000_0000,
    }
}

/// Boots with one program, from a compiler of the test's choice.
fn boot_with(
    program: &Program,
    scratch: &Path,
    find: impl Fn(Language) -> Result<Compiler>,
) -> Result<Machine> {
    let Program { name, folder, .. } = program;
    let executables = TempDir::new()?;
    let system = System::load(&LIBRARY.source.join("system.toml"))?;
    for own in system.programs().map(|(own, _)| own).chain([KERNEL]) {
        fs::copy(
            pome_tests::system()?.1.join(own),
            executables.path().join(own),
        )?;
    }
    fs::copy(
        c::build_with(program, &LIBRARY, scratch, find)?,
        executables.path().join(name),
    )?;
    let system = system.with_addition(&Addition {
        name,
        folder,
        has_deep_stack: true,
    })?;
    let system = system.with_data(|it| (it == name).then(|| folder.join("data")));
    let image = scratch.join("pome.img");
    pome_mkimage::save(
        &image,
        &pome_mkimage::assemble(&system, executables.path())?,
    )?;
    Ok(Options::new(image).boot()?)
}

/// What the program prints when it is built for the host, and run on a copy of its data.
fn on_the_host(name: &str, compiler: &str, arguments: &[&str]) -> Result<String> {
    let (scratch, folder) = (TempDir::new()?, folder(name));
    mirror::copy_tree(&folder, scratch.path())?;
    let command = format!("{compiler} -w -fno-builtin *.c* -lm -o host && ./host \"$@\"");
    let mut shell = Command::new("sh");
    shell.args(["-c", &command, "host"]).args(arguments);
    process::output(shell.current_dir(&scratch))
}

fn assert_same_lines(pome: &str, host: &str) {
    let different: Vec<_> = pome
        .lines()
        .zip(host.lines())
        .filter(|(a, b)| a != b)
        .take(20)
        .collect();
    assert!(different.is_empty(), "Pome, then the host: {different:#?}");
    assert_eq!(pome.lines().count(), host.lines().count());
    assert!(host.lines().count() > 10);
}

/// Both compilers, or the one that is installed.
fn compilers(language: Language) -> Vec<Compiler> {
    let names = match language {
        Language::C => ["gcc", "clang"],
        Language::Cxx => ["g++", "clang++"],
    };
    let found = Vec::from_iter(
        names
            .iter()
            .filter_map(|it| Compiler::named(language, it).ok()),
    );
    assert!(!found.is_empty(), "install one of {names:?}");
    found
}

/// Objects stay from one run of the tests to the next.
fn lasting_scratch(name: &str, index: usize) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("c-{name}-{index}"))
}

/// With each compiler, the program prints on Pome what it does with glibc.
fn agrees_with_the_host(name: &str, host_compiler: &str, arguments: &[&str]) -> Result<()> {
    let expected = on_the_host(name, host_compiler, arguments)?;
    let program = program(name, &folder(name));
    for (index, compiler) in compilers(Language::C).into_iter().enumerate() {
        let mut pome = boot_with(&program, &lasting_scratch(name, index), |_| {
            Ok(compiler.clone())
        })?;
        let command = [&[name], arguments].concat().join(" ");
        assert_same_lines(&pome.run(&command)?, &expected);
    }
    Ok(())
}

#[test]
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64")),
    ignore = "compares with glibc"
)]
fn the_c_library_prints_what_the_hosts_does() -> Result<()> {
    agrees_with_the_host("standard", "cc -D_GNU_SOURCE", &["one", "2"])
}

#[test]
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64")),
    ignore = "compares with glibc"
)]
fn a_program_keeps_the_names_that_glibc_leaves_it() -> Result<()> {
    agrees_with_the_host("own-names", "cc", &[])
}

#[test]
fn the_build_says_why_there_is_no_fork_and_no_thread() -> Result<()> {
    for compiler in compilers(Language::C) {
        for (source, reason) in [
            (
                "int fork(void); int main() { return fork(); }",
                "copy an address space",
            ),
            ("int main() { return fork(); }", "copy an address space"),
            (
                "int execv(); int main() { return execv(); }",
                "`posix_spawn`",
            ),
            ("#include <threads.h>", "exactly one task"),
        ] {
            let (folder, scratch) = (TempDir::new()?, TempDir::new()?);
            fs::write(folder.path().join("a.c"), source)?;
            let program = program("a", folder.path());
            let built = c::build_with(&program, &LIBRARY, scratch.path(), |_| Ok(compiler.clone()));
            let error = format!("{:#}", built.unwrap_err());
            assert!(error.contains(reason), "{error}");
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64")),
    ignore = "needs libstdc++"
)]
fn the_cxx_library_prints_what_the_hosts_does() -> Result<()> {
    let expected = on_the_host("standard-cxx", "c++ -std=gnu++17", &[])?;
    let mut pome = machine_with_apps(&[folder("standard-cxx")]).boot()?;
    assert_same_lines(&pome.run("standard-cxx")?, &expected);
    assert!(
        pome.run("standard-cxx overrun")?
            .contains("std::out_of_range: array::at")
    );
    pome.start("standard-cxx ask me")?;
    pome.wait_for("who? ")?;
    pome.send("Ann Lee\r1 2\r39\r\x04")?;
    pome.wait_for("Ann Lee has 42\n")?;
    Ok(())
}

#[test]
fn cxx_works_without_libstdcxx_and_a_programs_own_functions_win() -> Result<()> {
    let find = |language| match language {
        Language::C => c::compiler(language),
        Language::Cxx => Compiler::named(language, "c++ -nostdinc++"),
    };
    let mut pome = boot_with(
        &program("bare", &folder("bare")),
        &lasting_scratch("bare", 0),
        find,
    )?;
    assert_eq!(
        pome.run("bare")?.trim_end(),
        "+global +once 40.5 41 +page at 0 -page +element +element -element -element \
         +placed -placed (nil) -once -global"
    );
    Ok(())
}

#[test]
fn keys_and_the_pointer_arrive_as_events_and_stdin_as_lines() -> Result<()> {
    let mut pome = drive().boot()?;
    pome.start("drive events")?;
    pome.wait_for("ready\n")?;
    pome.hold(Key::LShift)?;
    pome.press(Key::Q)?;
    pome.wait_for("typed Q shift=1\nup q=1\n")?;
    pome.release(Key::LShift)?;
    pome.point_at(300, 20)?;
    pome.wait_for("up q=0\npointer 300 20 left=0 wheel=0\n")?;
    pome.click(Button::Left)?;
    pome.wait_for("pointer 300 20 left=1 wheel=0\n")?;
    pome.turn_wheel(1)?;
    pome.wait_for("wheel=-1\n")?;
    pome.press(Key::Escape)?;
    pome.wait_for_prompt()?;

    pome.type_text("drive lines\n")?;
    pome.wait_for_screen_text("who?")?;
    pome.type_text("annex")?;
    pome.type_keys(&[Key::Backspace, Key::Backspace])?;
    pome.type_text("\n31\n")?;
    pome.chord(Key::LControl, Key::D)?;
    pome.wait_for_screen_text("who? ann\n31\nann is 31\nend=1")?;

    pome.start("drive tabs")?;
    pome.wait_for("cells? ")?;
    pome.type_keys(&[Key::A, Key::Tab, Key::B, Key::Return, Key::Return])?;
    pome.chord(Key::LControl, Key::D)?;
    pome.wait_for("1 of 3\n\n0 of 0\ncut short \u{fffd}")?;
    Ok(())
}

#[test]
fn stdin_reads_the_serial_shell_too_and_leaves_it_the_rest() -> Result<()> {
    let mut pome = drive().boot()?;
    pome.start("drive lines")?;
    pome.wait_for("who? ")?;
    pome.type_text("bo 7\n")?;
    pome.wait_for("bo is 7\n")?;
    pome.send("wrong\x15Zoëé\x7f\x1b[3~ 31\r\n\x04echo left over\r")?;
    pome.wait_for("Zoë is 31\nend=1")?;
    pome.wait_for("\nleft over\n")?;
    pome.wait_for_prompt()?;

    // Pasted in one piece, with a long line, while a game has the keyboard.
    pome.run("snake --play --auto &")?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.send(format!("drive lines\ral{}5\r", " ".repeat(1100)))?;
    pome.wait_for("al is 5\n")?;
    pome.send("\x03")?;
    pome.wait_for_prompt()?;
    assert_eq!(pome.run("echo whole")?, "whole");
    Ok(())
}

#[test]
fn picture_and_music_outlive_their_drivers() -> Result<()> {
    let mut pome = drive().record_sound().boot()?;
    let wait_for_color = |pome: &mut Machine, channel: usize| {
        let is_pure = |color: &[u8; 3]| {
            color[channel] > 240 && color.iter().filter(|&&it| it > 0).count() == 1
        };
        pome.wait_for_picture("one colour", |it| it.pixels().iter().all(is_pure))
    };
    pome.run("drive show &")?;
    wait_for_color(&mut pome, 0)?;
    for driver in ["vga", "kbd", "pcspk", "timer"] {
        pome.run(&format!("kill {driver}"))?;
    }
    pome.forget_sound();
    pome.wait_for_pitches(&[440, 660, 440])?;
    pome.press(Key::Spacebar)?;
    wait_for_color(&mut pome, 2)?;
    pome.press(Key::Spacebar)?;
    pome.wait_for_mode(VideoMode::Text)?;
    assert!(pome.run("ps")?.contains("drive"));
    let printed = String::from_utf8_lossy(pome.serial_bytes());
    assert!(
        printed.contains("the screen is not open") && printed.contains("not a multiple of 4096")
    );
    Ok(())
}

#[test]
fn a_program_shows_its_own_array_with_text_in_it() -> Result<()> {
    let mut pome = drive().boot()?;
    pome.start("drive own-array")?;
    let is_green = |[red, green, blue]: [u8; 3]| red == 0 && green > 240 && blue == 0;
    // Three Ts of 11 dots, each 3 by 3, and the text in the last corner, which is drawn with them.
    let picture = pome.wait_for_picture("the text", |picture| {
        let green = picture.pixels().iter().filter(|&&color| is_green(color));
        green.count() == 3 * 11 * 9
            && picture.pixels()[195 * 320..]
                .iter()
                .any(|&color| color != [0; 3])
    })?;
    for (left, top) in [(100, 50), (100, 80), (118, 80)] {
        let dot = |x: u32, y: u32| is_green(picture.pixel(left + 3 * x, top + 3 * y));
        assert!((0..5).all(|x| dot(x, 0)) && (0..7).all(|y| dot(2, y)));
    }
    Ok(())
}

#[test]
fn the_shell_shows_how_a_program_ended() -> Result<()> {
    let mut pome = drive().boot()?;
    assert_eq!(pome.run("drive status 0")?, "");
    assert_eq!(
        pome.run("drive status 3")?,
        "error: drive exited with status 3"
    );
    assert_eq!(
        pome.run("drive quick")?,
        "quick\nerror: drive exited with status 4"
    );
    assert_eq!(
        pome.run("drive err absent")?,
        "drive: 1\ndrive: absent: No such file or directory\nerror: drive exited with status 2"
    );
    for (mistake, cause, function) in [
        ("assert", "assertion failed: count == 99", "insist"),
        ("free-twice", "has been freed", "free_twice"),
        ("null-file", "a FILE pointer is null", "main"),
    ] {
        let output = pome.run(&format!("drive {mistake}"))?;
        assert!(
            output.contains("error:") && output.contains(cause),
            "{output}"
        );
        pome.wait_for_log("backtrace drive")?;
        let backtrace = pome.backtrace().unwrap();
        assert!(
            backtrace.contains(function) && backtrace.contains("drive/main.c:"),
            "{backtrace}"
        );
    }
    assert!(pome.run("drive assert")?.contains("), in insist"));
    Ok(())
}

#[test]
fn memory_runs_out_gracefully_and_written_files_outlast_the_program() -> Result<()> {
    let mut pome = drive().date("2031-03-04T12:00:30").boot()?;
    assert_eq!(pome.run("drive date")?, "2031-03-04 12");
    for contents in ["hello\n", "changed\n"] {
        let expected = contents.repeat(4) + "changed\nfopen: Too many open files";
        assert_eq!(pome.run("drive paths")?, expected);
    }
    let free = free_memory(&mut pome)?;
    assert_eq!(
        pome.run("drive memory")?,
        "malloc: Cannot allocate memory\n1.5"
    );
    assert_eq!(pome.run("free")?, free);
    Ok(())
}

#[test]
fn floats_survive_task_switches() -> Result<()> {
    let mut pome = drive().boot()?;
    pome.run("drive floats 0.25 &")?;
    pome.start("drive floats 3")?;
    pome.wait_until("both sums", |pome| {
        let printed = String::from_utf8_lossy(pome.serial_bytes());
        Ok((printed.contains("kept 0.25") && printed.contains("kept 3")).then_some(()))
    })?;
    Ok(())
}
