//! `disk`, with dosfstools and mtools as the other side.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use pome_build::process;
use pome_harness::qemu::{self, Tethered};

use crate::user::User;

fn find(tool: &str) -> Option<PathBuf> {
    let in_sbin = PathBuf::from("/usr/sbin").join(tool);
    process::find(tool).or(in_sbin.exists().then_some(in_sbin))
}

fn has_tools() -> bool {
    let has_all = ["mkfs.vfat", "fsck.vfat", "mcopy"]
        .map(find)
        .iter()
        .all(Option::is_some);
    if !has_all {
        assert!(
            std::env::var_os("POME_REQUIRE_GDB").is_none(),
            "dosfstools or mtools is missing"
        );
        eprintln!("passed over: dosfstools or mtools is not installed");
    }
    has_all
}

#[track_caller]
fn tool(user: &User, line: &str) {
    let (name, arguments) = line.split_once(' ').unwrap();
    let mut command = Command::new(find(name).unwrap());
    command
        .args(arguments.split(' '))
        .current_dir(user.path(""));
    let output = command.env("LC_ALL", "C.UTF-8").output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

fn read(user: &User, name: &str) -> Vec<u8> {
    fs::read(user.path(name)).unwrap()
}

const TREE: [(&str, usize); 4] = [
    ("empty", 0),
    ("A long name.text", 1),
    ("in/ner/Größe und Maß", 70_000),
    ("in/big", 900_000),
];

fn contents(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251) as u8).collect()
}

fn write_tree(user: &User) {
    for (name, length) in TREE {
        user.write(&format!("tree/{name}"), contents(length));
    }
}

#[track_caller]
fn assert_tree(user: &User, folder: &str) {
    for (name, length) in TREE {
        assert!(
            read(user, &format!("{folder}/{name}")) == contents(length),
            "{name}"
        );
    }
}

/// Changes the bytes at `offset` from the last place where `disk` holds `pattern`.
fn patch(user: &User, disk: &str, pattern: &[u8], offset: usize, bytes: &[u8]) {
    let start = read(user, disk)
        .windows(pattern.len())
        .rposition(|window| window == pattern);
    let file = File::options().write(true).open(user.path(disk)).unwrap();
    file.write_all_at(bytes, (start.unwrap() + offset) as u64)
        .unwrap();
}

#[test]
fn other_systems_read_what_is_put() {
    if !has_tools() {
        return;
    }
    let user = User::new();
    write_tree(&user);
    for size in [2, 20, 512] {
        user.does(&format!("disk new {size}.img --size {size}"), &[]);
        user.does(&format!("disk put {size}.img tree"), &[]);
        user.does(&format!("disk check {size}.img"), &["is clean"]);
        tool(&user, &format!("fsck.vfat -n {size}.img"));
        tool(&user, &format!("mcopy -s -i {size}.img ::tree out{size}"));
        assert_tree(&user, &format!("out{size}"));
        user.cannot(&format!("disk rm {size}.img tree"), &["not empty"]);
        user.does(&format!("disk rm -r {size}.img tree"), &[]);
        tool(&user, &format!("fsck.vfat -n {size}.img"));
    }
    assert!(user.path("512.img").metadata().unwrap().blocks() * 512 < 8 << 20);
}

#[test]
fn what_other_systems_wrote_is_read_and_left_unchanged() {
    if !has_tools() {
        return;
    }
    let user = User::new();
    write_tree(&user);
    tool(&user, "mkfs.vfat -C d.img 8192");
    tool(&user, "mcopy -s -i d.img tree ::");
    let before = read(&user, "d.img");
    user.does("disk ls d.img tree", &["A long name.text", "in/"]);
    user.does("disk check d.img", &["is clean"]);
    user.does("disk get d.img /tree out", &[]);
    assert_tree(&user, "out");
    assert!(read(&user, "d.img") == before);
}

#[test]
fn nothing_is_overwritten_unasked_or_half_replaced() {
    let user = User::new();
    user.write("notes", "old");
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    File::open(user.path("notes"))
        .unwrap()
        .set_modified(time)
        .unwrap();
    user.cannot("disk new notes", &["exists already"]);
    user.cannot("disk put notes notes", &["no FAT volume"]);
    user.cannot("disk new d.img --size 0", &["from 1 to 131072 MiB"]);
    user.cannot("disk put d.img notes", &["there is no disk d.img"]);
    user.does("disk new d.img --size 1", &[]);
    user.does("disk put d.img notes a/b/", &[]);
    user.does("disk ls d.img a/b", &["3  2001-09-09 01:46:40  notes"]);

    user.write("notes", contents(2 << 20));
    user.cannot("disk put d.img notes a/b", &["the disk is full"]);
    user.cannot("disk ls d.img a/b/PUT0.TMP", &["no such file"]);
    user.cannot("disk get d.img a/b/notes", &["--force"]);
    user.cannot(
        "disk get d.img a/b/notes d.img --force",
        &["the disk itself"],
    );
    user.does("disk get d.img a/b/notes --force", &[]);
    assert_eq!(read(&user, "notes"), b"old");
    assert_eq!(
        user.path("notes").metadata().unwrap().modified().unwrap(),
        time
    );

    user.write("notes", "new");
    user.does("disk put d.img notes a/b", &[]);
    user.does("disk get d.img a/b/notes copy", &[]);
    assert_eq!(read(&user, "copy"), b"new");
    user.does("disk check d.img", &[]);
}

#[test]
fn damage_is_found_and_leads_no_file_out_of_its_folder() {
    let user = User::new();
    user.write("tree/xxxevil.Name", "text");
    user.does("disk new d.img --size 2", &[]);
    user.does("disk put d.img tree", &[]);
    patch(&user, "d.img", b"x\0x\0x\0e\0", 0, b".\0.\0/\0");
    user.cannot("disk get d.img tree out", &["not a name that FAT allows"]);
    assert!(!user.path("evil.Name").exists());

    patch(
        &user,
        "d.img",
        b"XXXEVI~1NAM",
        28,
        &100_000_u32.to_le_bytes(),
    );
    user.cannot("disk check d.img", &["evil.Name", "d.img is damaged"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_any_qemu_has_is_not_changed() {
    let user = User::new();
    user.write("notes", "text");
    user.does("disk new d.img --size 1", &[]);
    let mut command = Command::new(qemu::program());
    command.args("-S -nic none -display none -qmp stdio -drive file=d.img,format=raw".split(' '));
    command
        .current_dir(user.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut qemu = Tethered::spawn(&mut command).unwrap();
    // It answers a command only once its devices are made.
    let mut input = qemu.child.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, br#"{"execute": "qmp_capabilities"}"#).unwrap();
    let mut answers = BufReader::new(qemu.child.stdout.take().unwrap()).lines();
    answers.nth(1).unwrap().unwrap();

    user.cannot("disk put d.img notes", &["d.img is in use"]);
    user.does("disk ls d.img", &[]);
    drop(qemu);
    user.does("disk put d.img notes", &[]);
}
