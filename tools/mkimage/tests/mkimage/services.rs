//! Roles that a user declares: their numbers, slots and priorities.

use std::fs;

use pome_abi::image::{Image, RoleKind};
use pome_abi::{Role, Slot};
use pome_mkimage::{Addition, Error, System};

use crate::layout::{inspect, program};
use crate::project::{Elf, Project, SYSTEM, assert_fails};

/// The system with a folder for each name and the rest of its pome.toml.
fn load(
    project: &Project,
    folders: &[(impl AsRef<str>, impl AsRef<str>)],
) -> Result<System, Error> {
    let mut paths = Vec::new();
    for (name, text) in folders {
        let folder = project.path(&format!("{} folder", name.as_ref()));
        fs::create_dir_all(&folder).unwrap();
        fs::write(
            folder.join("pome.toml"),
            format!("format = 1\n{}", text.as_ref()),
        )
        .unwrap();
        project.write(name.as_ref(), Elf::program().to_bytes());
        paths.push((name.as_ref(), folder));
    }
    let additions = paths.iter().map(|(name, folder)| Addition {
        name,
        folder,
        has_deep_stack: false,
    });
    System::load_with(&project.path("system.toml"), &Vec::from_iter(additions))
}

fn check(
    project: &Project,
    folders: &[(impl AsRef<str>, impl AsRef<str>)],
    check: impl FnOnce(Image),
) {
    let system = load(project, folders).unwrap();
    inspect(
        &pome_mkimage::assemble(&system, project.folder()).unwrap(),
        check,
    );
}

fn service(role: &str, rest: &str) -> String {
    format!("[role.{role}]\n[program]\nserves = '{role}'\n{rest}")
}

#[test]
fn priorities_follow_the_calls_whatever_the_order_of_the_folders() {
    let mut folders = [
        ("client", "[program]\ncalls = ['a']".to_owned()),
        ("front", service("a", "calls = ['b', 'c']")),
        ("middle", service("b", "calls = ['c', 'clock']")),
        ("back", service("c", "")),
        ("lonely", service("d", "")),
    ];
    for _ in 0..folders.len() {
        folders.rotate_left(1);
        check(&Project::new(), &folders, |image| {
            let programs =
                ["client", "front", "middle", "back", "lonely"].map(|it| program(image, it));
            assert_eq!(programs.map(|it| it.priority.0), [4, 5, 6, 7, 5]);
            assert_eq!(programs[3].serves().unwrap().index(), 12);
            let slots = programs[2].calls().map(|call| call.slot());
            assert!(slots.eq([Slot(Slot::SERVICES.start), Role::Clock.slot()]));
        });
    }
}

#[test]
fn only_what_the_shell_needs_and_watched_drivers_outrank_it() {
    let folders = [
        ("app", "[program]\npriority = 9".to_owned()),
        ("plain", service("a", "priority = 14")),
        ("driver", service("b", "priority = 9\nports = [0x388]")),
        (
            "unwatched",
            service("c", "priority = 9\nports = [0x389]\nwatchdog_ms = 0"),
        ),
        (
            "dependent",
            service("d", "priority = 9\nports = [0x38a]\ncalls = ['a']"),
        ),
    ];
    check(&Project::new(), &folders, |image| {
        let shell = program(image, "shell").priority;
        let above = image.programs.iter().filter(|it| it.priority > shell);
        let above = Vec::from_iter(above.map(|it| it.name.as_str()));
        assert_eq!(
            above,
            ["init", "timer", "rtc", "serial", "kbd", "vga", "driver"]
        );
        assert_eq!(program(image, "driver").priority.nominal(), 9);
    });
}

#[test]
fn a_role_that_is_left_out_gives_up_its_drivers_and_their_hardware() {
    let project = Project::new();
    let own = service("keys", "ports = [0x60]\nirqs = [1]");
    assert_fails(
        load(&project, &[("mine", &own)]),
        &["pome.toml:5", "which kbd has"],
    );
    let is_left_out = |image: Image| {
        assert_eq!(
            image.roles[Role::Keyboard as usize].kind(),
            RoleKind::Absent
        );
        assert!(image.programs.iter().all(|it| it.name.as_str() != "kbd"));
    };
    check(
        &project,
        &[("mine", format!("leave_out = ['keyboard']\n{own}"))],
        is_left_out,
    );

    project.write(
        "system.toml",
        SYSTEM.replace("keyboard = {", "# keyboard = {"),
    );
    check(&project, &[("mine", &own)], is_left_out);
    assert_fails(
        load(&project, &[("late", "[program]\nserves = 'keyboard'")]),
        &["pome.toml:3: this system leaves out the keyboard role"],
    );
}

#[test]
fn a_mistake_in_a_folder_is_named_with_its_line() {
    let project = Project::new();
    let first = ("first", service("a", ""));
    for (text, parts) in [
        (
            service("a", ""),
            [
                "second folder/pome.toml:2: the a role is already declared",
                "first folder",
            ],
        ),
        (
            "[role.b]".into(),
            ["pome.toml:2: the b role has no driver", "serves = \"b\""],
        ),
        (
            "[program]\ncalls = ['b']".into(),
            ["pome.toml:3: unknown role `b`", "push, a."],
        ),
        (
            "leave_out = ['a']".into(),
            ["pome.toml:2: `a` cannot be left out", "serial, "],
        ),
    ] {
        assert_fails(load(&project, &[first.clone(), ("second", text)]), &parts);
    }
}

#[test]
fn the_limits_on_roles_and_calls_hold_to_the_last() {
    let project = Project::new();
    let system = |roles: usize, calls: usize| {
        let names = Vec::from_iter((0..roles).map(|number| format!("r{number}")));
        let mut folders =
            Vec::from_iter(names.iter().map(|name| (name.clone(), service(name, ""))));
        folders.push((
            "client".into(),
            format!("[program]\ncalls = {:?}", &names[..calls]),
        ));
        load(&project, &folders)
    };
    assert!(system(118, 14).is_ok());
    assert_fails(
        system(119, 14),
        &["r118 folder/pome.toml:2: a system can have 118 roles"],
    );
    assert_fails(
        system(118, 15),
        &["pome.toml:3: a program can call 14 roles"],
    );
}
