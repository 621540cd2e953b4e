//! Reading `system.toml`.

use std::fs;
use std::path::Path;

use pome_mkimage::{Swap, System};

use crate::project::{Project, SYSTEM, assert_fails};

/// Each file in `errors/` has one mistake. A comment on that line quotes the error.
#[test]
fn each_mistake_is_named_with_its_file_and_line() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mkimage/errors");
    let mut fixtures = fs::read_dir(folder).unwrap().peekable();
    assert!(fixtures.peek().is_some());
    for fixture in fixtures {
        let path = fixture.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let expectation = text.lines().zip(1..).find_map(|(line, number)| {
            match line.split_once("# ")?.1.split_once(": ")? {
                ("error", cause) => Some((format!("{}:{number}: ", path.display()), cause)),
                ("file error", cause) => Some((format!("{}: ", path.display()), cause)),
                _ => None,
            }
        });
        let (location, cause) = expectation.expect("a fixture quotes its error");
        assert_fails(System::load(&path), &[&location, cause]);
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_image_and_the_same_lines() {
    let on_windows =
        |text: &str| format!("\u{feff}{}", text.lines().collect::<Vec<_>>().join("\r\n"));
    let project = Project::new();
    let plain = project.assemble().unwrap();
    project.write("system.toml", on_windows(SYSTEM));
    assert!(project.assemble().unwrap() == plain);

    project.write(
        "system.toml",
        on_windows("format = 1\n\n[program.a]\nb = 1"),
    );
    assert_fails(project.system(), &["system.toml:4: unknown key `b`"]);
}

#[test]
fn an_unreadable_file_is_named() {
    let project = Project::new();
    project.write("system.toml", b"format = 1\n# caf\xe9\n");
    assert_fails(project.system(), &["system.toml:2: this is not UTF-8"]);
    assert_fails(
        System::load(&project.path("absent.toml")),
        &["absent.toml: cannot read it"],
    );
}

#[test]
fn extra_programs_are_added_under_the_same_rules() {
    let project = Project::new();
    let extend = |text| {
        project.write("extra.toml", text);
        project.system()?.with_programs(&project.path("extra.toml"))
    };
    let system = extend("[program.probe]").unwrap();
    assert!(system.apps().eq(["snake", "probe"]));
    assert_fails(
        extend("[program.snake]"),
        &[
            "extra.toml:1: snake is already declared at",
            "system.toml:11",
        ],
    );
    assert_fails(
        extend("[program.slow]\nserves = 'sound'\npriority = 4"),
        &["system.toml:11: snake (priority 4) calls sound, which slow serves"],
    );
    assert_fails(
        extend("[role.sound]"),
        &["extra.toml:1: the sound role is already declared at"],
    );
}

#[test]
fn a_bad_swap_lists_the_choices() {
    let project = Project::new();
    let swap = |text: &str| project.system()?.with_swaps(&[text.parse::<Swap>()?]);
    assert_fails(swap("clock"), &["expected ROLE=DRIVER"]);
    assert_fails(
        swap("time=rtc"),
        &["`time` is not a role", "serial, keyboard"],
    );
    assert_fails(swap("clock=hpet"), &["unknown driver `hpet`", "timer, rtc"]);
    assert_fails(swap("clock=vga"), &["vga does not serve clock"]);
}
