//! dosfstools and mtools, as the other side.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::process::Command;
use std::rc::Rc;

use tempfile::NamedTempFile;

use crate::disk::Image;

/// Tests that need the tools pass over them where they are missing, but not in CI.
pub fn are_installed() -> bool {
    let has = |tool| Command::new(tool).arg("--help").output().is_ok();
    let has_all = ["fsck.vfat", "mkfs.vfat", "mcopy"].into_iter().all(has);
    assert!(has_all || std::env::var_os("POME_REQUIRE_GDB").is_none());
    has_all
}

pub fn save(image: &Image) -> NamedTempFile {
    let named = NamedTempFile::new().unwrap();
    let mut file: &File = named.as_file();
    file.set_len(image.sectors * 512).unwrap();
    for (sector, bytes) in &image.contents {
        file.seek(SeekFrom::Start(sector * 512)).unwrap();
        file.write_all(&**bytes).unwrap();
    }
    named
}

pub fn load(file: &NamedTempFile) -> Image {
    let bytes = fs::read(file).unwrap();
    let sectors = (0..)
        .zip(bytes.as_chunks().0)
        .filter(|(_, bytes)| **bytes != [0; 512]);
    Image {
        sectors: bytes.len() as u64 / 512,
        contents: sectors
            .map(|(sector, bytes)| (sector, Rc::new(*bytes)))
            .collect(),
    }
}

/// Runs a tool, with `DISK` standing for the file, and returns its output.
#[track_caller]
pub fn run(file: &NamedTempFile, words: &[&str]) -> Vec<u8> {
    let path = file.path().to_str().unwrap();
    let mut command = Command::new(words[0]);
    command.args(words[1..].iter().map(|word| word.replace("DISK", path)));
    let output = command.env("LC_ALL", "C.UTF-8").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{words:?}: {text}");
    output.stdout
}

pub fn mkfs(kib: u64, options: &[&str]) -> Image {
    let file = save(&Image {
        sectors: kib * 2,
        ..Image::default()
    });
    run(&file, &[&["mkfs.vfat"], options, &["DISK"]].concat());
    load(&file)
}

/// It must have nothing to say but its name and the totals.
#[track_caller]
pub fn fsck(image: &Image) {
    let report = String::from_utf8(run(&save(image), &["fsck.vfat", "-n", "DISK"])).unwrap();
    assert_eq!(report.lines().count(), 2, "{report}");
}
