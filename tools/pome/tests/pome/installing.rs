//! Both ways to install `pome`, and then a day's work with it.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use pome_build::{Workspace, process};

use crate::user::{User, cargo, checkout};

fn run(command: &mut Command) {
    process::run(command).unwrap();
}

/// Installs from a repository of the files as they are now, and then deletes it and cargo's clone.
fn install_from_git(user: &mut User) {
    let scratch = tempfile::tempdir().unwrap();
    let (repository, cargo_home) = (scratch.path().join("git"), scratch.path().join("cargo"));
    fs::create_dir(&repository).unwrap();
    for line in ["init -q", "add -A", "commit -q --no-verify -m Pome"] {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", ".");
        for setting in [
            "user.name=Pome",
            "user.email=pome@localhost",
            "commit.gpgSign=false",
        ] {
            git.args(["-c", setting]);
        }
        run(git.args(line.split(' ')).current_dir(checkout()));
    }
    let usual = env::var_os("CARGO_HOME").map(PathBuf::from);
    let usual = usual.unwrap_or_else(|| env::home_dir().unwrap().join(".cargo"));
    fs::create_dir(&cargo_home).unwrap();
    for shared in ["config.toml", "registry", ".package-cache"] {
        if usual.join(shared).exists() {
            symlink(usual.join(shared), cargo_home.join(shared)).unwrap();
        }
    }

    let mut install = cargo();
    install.args(["install", "--locked", "--debug", "pome", "--git"]);
    install.arg(format!("file://{}", repository.display()));
    install.arg("--root").arg(user.home());
    install.env("CARGO_HOME", cargo_home);
    install.env("CARGO_PROFILE_DEV_DEBUG", "false");
    run(install.env("CARGO_TARGET_DIR", scratch.path().join("target")));
    user.pome = user.home().join("bin/pome");
}

fn plays_snake(user: &User) {
    let mut terminal = user.starts("run snake --play --auto --turbo --once --size 8x8");
    terminal.shows("snake: end result=won");
    terminal.power_off();
}

fn writes_c(user: &User) {
    user.does("new app pong --lang c", &["pome run --app pong pong"]);
    user.does("new app pang --lang c++", &["pome test pang/"]);
    user.does("test pong/ pang/test.scenario", &["2 passed, 0 failed"]);

    user.replace("pong/main.c", "440", "880");
    user.replace(
        "pong/test.scenario",
        "expect pitch",
        "timeout 1 s\nexpect pitch",
    );
    user.cannot("test pong/", &["expect pitch 440", "0 passed, 1 failed"]);
    user.replace("pong/main.c", "int x = 160", "int x = 160 160");
    user.cannot("build --app pong", &["main.c:", "int x = 160 160"]);

    user.write(
        "late/main.c",
        "#include <stdio.h>\nint main() { puts(\"first\"); }",
    );
    let mut terminal = user.starts("run --app pang");
    terminal.enter("ls");
    terminal.shows("Moves a square");
    for word in ["first", "second"] {
        user.replace("late/main.c", "first", word);
        user.does("push late", &["Pushed"]);
        terminal.enter("late");
        terminal.shows(word);
    }
    user.write("late/data/large", vec![0; 16 << 20]);
    user.cannot("push late", &["16 MiB at most; boot it anew"]);
    terminal.power_off();
}

fn writes_rust(user: &User) {
    user.does("new app ping", &["Created ping/Cargo.toml"]);
    user.does("new driver buzz", &["--app buzz --swap sound=buzz"]);
    user.replace(
        "buzz/src/main.rs",
        "fn start() -> Result<Self, &'static str> {",
        r#"fn start() -> Result<Self, &'static str> { log::info!("buzzing");"#,
    );
    // As after a clone of the user's own repository, to somewhere else.
    fs::remove_dir_all(user.path("ping/.pome")).unwrap();
    fs::create_dir(user.path("moved")).unwrap();
    fs::rename(user.path("ping"), user.path("moved/ping")).unwrap();
    user.does("test moved/ping/ buzz/", &["2 passed, 0 failed"]);

    let mut terminal = user.starts("run --app moved/ping --app buzz --swap sound=buzz");
    terminal.enter("log");
    terminal.shows("INFO buzz] buzzing");
    user.does("push buzz", &["Pushed"]);
    user.write("moved/ping/data/word.txt", "apple");
    let panic = r#"panic!("{:?}", pome::files::read("word.txt").map(str::from_utf8))"#;
    let greeting = r#"pome::println!("Hello from ping")"#;
    user.replace("moved/ping/src/main.rs", greeting, panic);
    user.does("push ping", &["Pushed"]);
    terminal.enter("ping");
    terminal.shows("ping::main");
    terminal.shows("apple");
    terminal.power_off();
}

fn writes_services(user: &User) {
    user.does("new service tally", &["pome run --app tally tally-client"]);
    user.does("new service count --lang c", &["pome test count/"]);
    user.does("test tally/ count/", &["2 passed, 0 failed"]);

    // A folder of the same name elsewhere shares the first one's build, but not its code.
    for file in pome_build::mirror::files_under(&user.path("tally")).unwrap() {
        if !file.starts_with("target") {
            let name = Path::new("tally").join(file);
            let contents = fs::read(user.path(name.to_str().unwrap())).unwrap();
            user.write(Path::new("other").join(name).to_str().unwrap(), contents);
        }
    }
    user.replace(
        "other/tally/src/main.rs",
        "checked_add(amount)",
        "checked_add(0 * amount)",
    );
    user.replace(
        "count/main.c",
        "pome_serve(&(pome_server){.called = called});",
        "",
    );
    for folder in ["other/tally", "count"] {
        user.replace(
            &format!("{folder}/test.scenario"),
            "expect",
            "timeout 2 s\nexpect",
        );
    }
    user.cannot("test other/tally/ count/", &["0 passed, 2 failed"]);
    user.does("test tally/", &["1 passed, 0 failed"]);
}

fn tries_drivers_in_c(user: &mut User) {
    user.does("new driver horn --lang c", &["pome conform horn/"]);
    user.does(
        "new driver panel --lang c --role display",
        &["pome test panel/"],
    );
    user.cannot(
        "new driver tick --lang c --role clock",
        &["C has the sound and display roles"],
    );
    user.does("test horn/ panel/", &["2 passed, 0 failed"]);
    user.does("conform horn", &["3 passed, 0 failed"]);
    user.does("conform panel/", &["2 passed, 0 failed"]);

    let compare = |csv| {
        user.does(
            &format!("compare sound horn ac97 --csv {csv} --plot p.svg"),
            &["2 of 2"],
        )
    };
    ["first.csv", "second.csv"].into_iter().for_each(compare);
    let [first, second, plot] = ["first.csv", "second.csv", "p.svg"]
        .map(|name| fs::read_to_string(user.path(name)).unwrap());
    assert!(
        first.starts_with("figure,unit,horn,ac97\nmedian latency,us,"),
        "{first}"
    );
    assert_eq!(first, second);
    assert!(plot.contains("horn and ac97 in the sound role"));

    user.replace("horn/main.c", ".play = play, ", "");
    user.replace("panel/main.c", ".enter_graphics = enter_graphics,", "");
    user.variables.push(("POME_TIMEOUT", "3".into()));
    user.cannot("test horn/ panel/", &["0 passed, 2 failed"]);
    user.cannot(
        "conform horn",
        &["FAILED  horn plays pitches", "1 passed, 2 failed"],
    );
    user.variables.pop();
    user.cannot("conform snake", &["snake is an app"]);
}

#[test]
#[ignore = "compiles the command and the system from nothing"]
fn an_install_from_git_works_with_the_checkout_gone() {
    let mut user = User::new();
    install_from_git(&mut user);
    plays_snake(&user);
    writes_c(&user);
    writes_rust(&user);
    writes_services(&user);
    tries_drivers_in_c(&mut user);
}

#[test]
#[ignore = "makes a release build"]
fn the_release_archive_works_and_needs_rust_only_for_rust() {
    run(cargo().args(["xtask", "dist"]).current_dir(checkout()));
    let (mut user, workspace) = (User::new(), Workspace::containing(&checkout()).unwrap());
    let host = pome_build::sysroot::host().unwrap();
    let name = format!("pome-{}-{host}", env!("CARGO_PKG_VERSION"));
    let archive = (workspace.target_folder()).join(format!("dist/{name}.tar.gz"));
    let mut tar = Command::new("tar");
    run(tar.arg("-xzf").arg(archive).current_dir(user.home()));
    user.pome = user.home().join(name).join("pome");

    let path = env::var_os("PATH").unwrap();
    let lacks_rust = |folder: &PathBuf| !Path::exists(&folder.join("cargo"));
    let path = env::join_paths(env::split_paths(&path).filter(lacks_rust)).unwrap();
    user.variables.push(("PATH", path));
    user.does("doctor", &["missing  Rust"]);
    plays_snake(&user);
    writes_c(&user);
    tries_drivers_in_c(&mut user);
    user.does("new app early", &[]);
    user.cannot("build --app early", &["comes with Rust"]);
    user.variables.pop();
    writes_rust(&user);
}
