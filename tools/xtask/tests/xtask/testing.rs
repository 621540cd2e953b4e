//! `test FILE`: what is tested is what the user wrote, and a failure shows as one.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use pome_build::Workspace;

use crate::user::{Process, User, assert_has};

#[test]
fn the_users_settings_for_the_host_stay_out_of_the_guest() {
    let user = User::new();
    user.write("headers/stdio.h", "#error the host's header");
    user.write(
        "quit/main.c",
        "#include <stdio.h>\nint main(void) { return puts(\"fine\") < 0; }",
    );
    user.write("a.scenario", "run quit\nexpect output fine");
    let mut test = user.command("test --app ~/quit ~/a.scenario");
    for variable in ["CPATH", "C_INCLUDE_PATH"] {
        test.env(variable, user.path("headers"));
    }
    // This scenario also stands for those on Windows.
    test.env("POME_COM1_SOCKET", "1");
    test.env("CARGO_PROFILE_RELEASE_STRIP", "true");
    test.env("CARGO_TARGET_X86_64_UNKNOWN_NONE_LINKER", "absent");
    assert_has(&Process::start(&mut test).finish(true), "1 passed");
    let workspace = Workspace::containing(Path::new(".")).unwrap();
    let init = fs::read(workspace.executables().join("init")).unwrap();
    assert!(String::from_utf8_lossy(&init).contains(".symtab"));
}

#[test]
#[ignore = "compiles everything again, in the folder that the other tests use"]
fn the_whole_system_runs_unoptimized() {
    let user = User::new();
    let steps = [
        "timeout 60 s",
        "run tetris --play &",
        "expect log tetris: start",
        "run swap display vbe; monitor; echo kept > note; cat note | wc",
        "expect output 1 1 5",
        "run drivers",
        "expect output display vbe",
        "expect no log restarting",
    ];
    user.write("a.scenario", &steps.join("\n"));
    let mut test = user.command("test ~/a.scenario");
    test.env("CARGO_PROFILE_GUEST_OPT_LEVEL", "0");
    test.env("CARGO_PROFILE_GUEST_DEBUG", "full");
    let text = Process::start(&mut test).finish(true);
    assert_has(&text, "unoptimized");
    assert_has(&text, "1 passed");
}

#[test]
fn a_crash_and_a_hang_are_traced_to_their_lines() {
    let user = User::new();
    user.write(
        "buggy/main.c",
        "#include <stdio.h>
         volatile int flag, *volatile nowhere;
         int main(int count, char **words) {
             puts(\"started\");
             if (count > 1) return *nowhere;
             while (!flag) {}
         }",
    );
    user.write("crash.scenario", "run buggy crash");
    user.write(
        "hang.scenario",
        "start buggy\nexpect output started\ntimeout 0 s\nexpect exit",
    );
    let test = user.start("test --app ~/buggy ~/crash.scenario ~/hang.scenario");
    let text = test.finish(false);
    for part in ["main.c:5", "buggy is still running", "main.c:6", "2 failed"] {
        assert_has(&text, part);
    }
}

#[test]
fn a_run_that_tests_nothing_is_a_failure_in_junit_too() {
    let user = User::new();
    user.write("alice/main.c", "not C");
    for (step, cause) in [
        ("run alice", "cannot compile"),
        ("run snake --play &", "no scenario runs alice"),
        ("rnu alice", "is not a step"),
    ] {
        user.write("a.scenario", step);
        let test = user.start("test --app ~/alice ~/a.scenario --junit ~/a.xml");
        assert_has(&test.finish(false), cause);
        let xml = fs::read_to_string(user.path("a.xml")).unwrap();
        assert_has(&xml, r#"tests="1" failures="1""#);
        assert_has(&xml, cause);
    }
}

#[test]
fn data_past_the_limit_is_refused_before_anything_is_compiled() {
    let user = User::new();
    for name in ["one", "two"] {
        user.write(&format!("{name}/main.c"), "not C");
        user.write(&format!("{name}/data/large"), "");
        let data = File::create(user.path(name).join("data/large")).unwrap();
        data.set_len(700 << 20).unwrap();
    }
    let text = user.start("build --app ~/one --app ~/two").finish(false);
    assert_has(&text, "two/data/large: it takes the image past 1 GiB");
}

#[test]
fn a_rust_program_is_built_anew_after_a_backdated_edit_and_after_damage() {
    let user = User::new();
    user.write(
        "tiny/Cargo.toml",
        "[package]\nname = 'tiny'\nedition = '2024'\n[workspace]",
    );
    let build = |word: &str| {
        user.does("build --app ~/tiny --out ~/a.img");
        let image = fs::read(user.path("a.img")).unwrap();
        assert!(String::from_utf8_lossy(&image).contains(word), "{word}");
    };
    for word in ["word AAA", "word BBB"] {
        let source = format!(
            "#![no_std] #![no_main]
             #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}
             #[unsafe(no_mangle)] extern \"C\" fn _start() -> *const u8 {{ {word:?}.as_ptr() }}"
        );
        user.write("tiny/src/main.rs", &source);
        let file = File::options()
            .write(true)
            .open(user.path("tiny/src/main.rs"));
        file.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        build(word);
    }
    let program = Workspace::containing(&user.path("tiny")).unwrap();
    fs::write(program.executables().join("tiny"), "").unwrap();
    build("word BBB");
}
