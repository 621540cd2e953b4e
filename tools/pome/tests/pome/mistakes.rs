//! All that answers before anything is compiled.

use std::fs;

use crate::user::User;

#[test]
fn help_and_version_need_no_cache() {
    let mut user = User::new();
    user.variables = vec![("XDG_CACHE_HOME", "/dev/null/cache".into())];
    user.does("--version", &["pome ", env!("CARGO_PKG_VERSION")]);
    user.does("--help", &["Examples:", "pome run snake", "doctor"]);
    user.does("test --help", &["Usage: pome test", "--junit"]);
    user.cannot("build", &["cannot write to /dev/null/cache", "XDG_CACHE"]);
}

#[test]
fn the_doctor_names_what_is_missing_and_fails_only_if_nothing_can_run() {
    let mut user = User::new();
    user.variables.push(("POME_CXX", "no-such-compiler".into()));
    let findings = [
        "ok       QEMU: QEMU emulator version",
        "ok       Rust: 1.",
        "target: ",
        "C compiler: ",
        "missing  C++ compiler: POME_CXX is set to `no-such-compiler`",
        "ok       linker: ",
        "missing  display: there is no display",
        "sound: ",
    ];
    user.does("doctor", &findings);
    let cache = fs::read_dir(user.home().join("cache/pome")).unwrap();
    let mut systems = cache.map(|entry| entry.unwrap().path().join("system.toml"));
    let system = systems.find(|file| file.exists()).unwrap();
    fs::remove_file(&system).unwrap();
    user.does("doctor", &["Restoring the cache", "ok       Pome's source"]);
    assert!(system.exists());
    user.variables.push(("POME_QEMU", "no-such-qemu".into()));
    user.cannot("doctor", &["FAILED   QEMU: POME_QEMU names no-such-qemu"]);
}

#[test]
fn a_bad_folder_is_named_with_the_cause() {
    let user = User::new();
    for file in [
        "a/x/main.c",
        "b/x/main.c",
        "vga/a.c",
        "2048/a.c",
        "notes/a.txt",
    ] {
        user.write(file, "");
    }
    user.write("typo/main.cpp", "");
    user.write("typo/pome.toml", "format = 1\n[program]\nabuot = ''");
    for (options, cause) in [
        ("--app nowhere", "cannot open nowhere"),
        ("--app notes", "notes holds no program"),
        ("--app vga/a.c", "vga/a.c is a file"),
        ("--app a/x --app b/x", "have the same name"),
        ("--app vga", "the name vga is taken"),
        ("--app 2048", "starting with a letter"),
        ("--app typo", "pome.toml:3: unknown"),
        ("--app a/x --swap sound=x", "x does not serve sound"),
    ] {
        user.cannot(&format!("build {options}"), &["error: ", cause]);
    }
    user.cannot("run typo", &["add `--app typo`"]);
    user.cannot("push typo", &["start one with `pome run`"]);
    assert!(!user.path("pome.img").exists());
}

#[test]
fn new_overwrites_nothing_and_leaves_nothing_after_a_refusal() {
    let user = User::new();
    user.write("mine/main.c", "precious");
    for (line, cause) in [
        ("app mine --lang c", "mine exists already"),
        ("pong", "pome new <app|service|driver>"),
        ("app snake", "`snake` is taken"),
        ("app pome", "`pome` is taken"),
        ("service sound", "Pome has a role of that name"),
        (
            "service abcdefghijklmnopqrst",
            "its client needs a name too",
        ),
        ("driver ../up", "cannot name a program"),
        ("app pong --lang go", "rust, c, c++"),
    ] {
        user.cannot(&format!("new {line}"), &[cause]);
    }
    assert_eq!(fs::read(user.path("mine/main.c")).unwrap(), b"precious");
    assert_eq!(fs::read_dir(user.path("")).unwrap().count(), 1);
}
