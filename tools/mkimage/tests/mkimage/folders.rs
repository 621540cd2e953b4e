//! What a program's own folder brings: its table, and its data files.

use std::fs;

use pome_abi::layout::FILES;
use pome_abi::{Access, Role, files};
use pome_mkimage::{Addition, Error, System};

use crate::layout::{inspect, program};
use crate::project::{Elf, Project, assert_fails};

fn add(project: &Project, name: &str, description: Option<&str>) -> Result<System, Error> {
    let folder = project.path(&format!("{name} folder"));
    _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    if let Some(text) = description {
        fs::write(folder.join(Addition::DESCRIPTION), text).unwrap();
    }
    project.write(name, Elf::program().to_bytes());
    project.system()?.with_addition(&Addition {
        name,
        folder: &folder,
        has_deep_stack: true,
    })
}

fn assemble(project: &Project, system: Result<System, Error>) -> Vec<u8> {
    pome_mkimage::assemble(&system.unwrap(), project.folder()).unwrap()
}

#[test]
fn a_bare_folder_is_an_app() {
    let project = Project::new();
    inspect(&assemble(&project, add(&project, "pong", None)), |image| {
        let pong = program(image, "pong");
        assert_eq!((pong.serves(), pong.stack_pages), (None, 2048));
        assert!(
            pong.built_in_calls()
                .eq(program(image, "snake").built_in_calls())
        );
    });
}

#[test]
fn a_description_makes_a_driver() {
    let project = Project::new();
    let text = "\u{feff}format = 1\r\n[program]\r\nserves = 'sound'\r\npriority = 11\r\n\
                ports = [0x388]\r\nstack_kib = 4\r\n";
    inspect(
        &assemble(&project, add(&project, "opl", Some(text))),
        |image| {
            let opl = program(image, "opl");
            assert_eq!(
                (opl.serves(), opl.stack_pages),
                (Some(Role::Sound.endpoint()), 1)
            );
            assert!(opl.ports().eq([0x388..=0x388]));
        },
    );
}

#[test]
fn an_app_of_the_same_name_is_replaced_and_keeps_its_table() {
    let project = Project::new();
    let count = project.system().unwrap().programs().count();
    inspect(&assemble(&project, add(&project, "snake", None)), |image| {
        assert_eq!(image.programs.len(), count);
        assert_eq!(program(image, "snake").about.as_str(), "Eat and grow");
    });
}

#[test]
fn a_mistake_names_the_file_and_its_cause() {
    let project = Project::new();
    let stealing = "format = 1\n[program]\nserves = 'sound'\npriority = 11\nports = [0x60]";
    for (name, description, parts) in [
        ("vga", None, ["vga folder", "the name vga is taken"]),
        ("shell", None, ["shell folder", "the name shell is taken"]),
        ("init", None, ["init folder", "init"]),
        ("my game", None, ["my game folder", "letters"]),
        ("a", Some("[program]"), ["pome.toml", "format = 1"]),
        ("a", Some("format = 2"), ["pome.toml:1", "format"]),
        (
            "a",
            Some("format = 1\nabout = ''"),
            ["pome.toml:2", "about"],
        ),
        ("a", Some(stealing), ["pome.toml:5", "which kbd has"]),
    ] {
        assert_fails(add(&project, name, description), &parts);
    }
}

fn with_data(project: &Project) -> Result<System, Error> {
    let find = |name: &str| Some(project.path(&format!("{name}.data")));
    Ok(project.system()?.with_data(find))
}

#[test]
fn data_files_are_stored_in_order_but_for_hidden_ones() {
    let project = Project::new();
    for folder in ["levels", ".git", "empty"] {
        fs::create_dir_all(project.path("snake.data").join(folder)).unwrap();
    }
    let stored = [
        ("a b, é.txt", vec![1; 16]),
        ("levels/1", vec![0; 5000]),
        ("nothing", vec![]),
    ];
    for (name, contents) in stored.iter().rev() {
        project.write(&format!("snake.data/{name}"), contents);
    }
    project.write("snake.data/.git/HEAD", "hidden");
    project.write("snake.data/.DS_Store", "hidden");

    inspect(&assemble(&project, with_data(&project)), |image| {
        let segment = program(image, "snake").segments().last().unwrap();
        assert_eq!((segment.address, segment.access()), (FILES, Access::Read));
        let found = files::parse(image.contents(segment)).map(|(name, it)| (name, it.to_vec()));
        assert_eq!(found.collect::<Vec<_>>(), stored);
        assert_eq!(program(image, "shell").file_pages(), 0);
    });
}

#[cfg(unix)]
#[test]
fn a_data_file_that_cannot_be_read_is_named() {
    let project = Project::new();
    fs::create_dir(project.path("snake.data")).unwrap();
    std::os::unix::fs::symlink("nowhere", project.path("snake.data/lost.wad")).unwrap();
    let image = pome_mkimage::assemble(&with_data(&project).unwrap(), project.folder());
    assert_fails(image, &["lost.wad"]);
}
