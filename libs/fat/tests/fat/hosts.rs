//! Volumes that other systems make, read and change.

use pome_fat::{Error, Mode};

use crate::disk::{Event, Image, TestVolume};
use crate::model::{OWNER, pattern, tree_of};
use crate::tools::{self, fsck, load, mkfs, run, save};

pub fn put(volume: &mut TestVolume, path: &str, bytes: &[u8]) -> pome_fat::Result {
    let handle = volume.open(OWNER, path, Mode::WRITE | Mode::CREATE | Mode::TRUNCATE)?;
    let written = bytes
        .chunks(60_000)
        .try_for_each(|part| volume.write(OWNER, handle, None, part));
    volume.close(OWNER, handle).and(written)
}

/// Copies a file in with mtools. `drive` is as for its `-i`.
fn copy_in(disk: &tempfile::NamedTempFile, drive: &str, name: &str, bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    run(
        disk,
        &[
            "mcopy",
            "-i",
            drive,
            file.path().to_str().unwrap(),
            &format!("::{name}"),
        ],
    );
}

fn trade_files(image: &Image, drive: &str) -> Image {
    let (theirs, ours, disk) = (pattern(70_001, 1), pattern(150_003, 2), save(image));
    copy_in(&disk, drive, "From the host, naïvely.txt", &theirs);
    copy_in(&disk, drive, "größe.txt", b"");
    let (mut volume, platter) = load(&disk).mount();
    let tree = tree_of(&mut volume);
    assert!(tree.contains_key("/größe.txt"));
    assert!(tree["/From the host, naïvely.txt"].as_deref() == Some(&theirs));
    volume.set_time(1_798_000_000);
    volume.make_folder("/Папка").unwrap();
    put(&mut volume, "/папка/From Pome.text", &ours).unwrap();
    assert_eq!(
        volume.metadata("/ПАПКА/from pome.TEXT").unwrap().modified(),
        1_798_000_000
    );
    volume.shut_down().unwrap();
    let disk = save(&platter.borrow().image);
    assert!(run(&disk, &["mtype", "-i", drive, "::Папка/From Pome.text"]) == ours);
    let listing = String::from_utf8(run(&disk, &["mdir", "-i", drive, "::Папка"])).unwrap();
    assert!(listing.contains("2026-12-23"), "{listing}");
    platter.take().image
}

#[test]
fn every_kind_of_volume_from_mkfs_works_both_ways() {
    let kinds: [(u64, &[&str]); 6] = [
        (1440, &[]),
        (20_000, &["-n", "LABEL"]),
        (20_000, &["-s", "128", "-f", "1"]),
        (20_000, &["-S", "4096"]),
        (40_000, &["-F", "32"]),
        (40_000, &["-F", "32", "--mbr=y"]),
    ];
    for (kib, options) in kinds.into_iter().filter(|_| tools::are_installed()) {
        fsck(&trade_files(&mkfs(kib, options), "DISK"));
    }
}

#[test]
fn a_volume_is_found_in_a_partition() {
    for is_gpt in [false, true].into_iter().filter(|_| tools::are_installed()) {
        let mut image = mkfs(9000, &["--offset", "2048"]);
        image.sectors += 2048;
        image.patch(510, &[0x55, 0xAA]);
        if is_gpt {
            image.patch(512, b"EFI PART");
            image.patch(1024 + 128 + 32, &2048_u64.to_le_bytes());
        } else {
            image.patch(446 + 16, &[0, 0, 0, 0, 0x0E, 0, 0, 0, 0, 8, 0, 0]);
        }
        let mut after = trade_files(&image, "DISK@@1M");
        let inside = after.contents.split_off(&2048).into_iter();
        assert!(after.contents.iter().eq(image.contents.range(..2048)));
        after.contents = inside
            .map(|(sector, bytes)| (sector - 2048, bytes))
            .collect();
        fsck(&after);
    }
}

/// Each disk that a power cut can leave while `events` are done to `image`, in order.
fn each_cut(mut image: Image, events: &[Event], mut check: impl FnMut(&Image)) {
    for event in events {
        if let Event::Write(sector, bytes) = event {
            image.contents.insert(*sector, bytes.clone());
            check(&image);
        }
    }
}

#[test]
fn the_log_is_not_replayed_over_what_another_system_has_done() {
    if !tools::are_installed() {
        return;
    }
    let (mut volume, platter) = Image::new(3).mount();
    put(&mut volume, "/old", b"old")
        .and_then(|()| volume.sync())
        .unwrap();
    let before = platter.borrow().image.clone();
    platter.borrow_mut().events.clear();
    put(&mut volume, "/new", &pattern(3000, 1))
        .and_then(|()| volume.sync())
        .unwrap();
    // This is the moment of the commit: the log is whole, and no home has been written.
    let (mut image, mut flushes) = (before, 0);
    for event in &platter.borrow().events {
        match event {
            Event::Write(sector, bytes) if flushes < 2 => {
                _ = image.contents.insert(*sector, bytes.clone())
            }
            _ => flushes += 1,
        }
    }
    assert!(tree_of(&mut image.clone().mount().0).contains_key("/new"));

    let disk = save(&image);
    copy_in(&disk, "DISK", "theirs", &pattern(9000, 2));
    let (mut volume, platter) = load(&disk).mount();
    put(&mut volume, "/later", b"later")
        .and_then(|()| volume.shut_down())
        .unwrap();
    let tree = tree_of(&mut volume);
    assert_eq!(Vec::from_iter(tree.keys()), ["/later", "/old", "/theirs"]);
    assert!(tree["/theirs"].as_deref() == Some(&pattern(9000, 2)));
    fsck(&platter.borrow().image);
}

#[test]
fn a_log_can_be_made_in_a_root_that_must_grow_for_it() {
    if !tools::are_installed() {
        return;
    }
    let disk = save(&Image::new(40));
    for number in 0..16 {
        copy_in(&disk, "DISK", &format!("F{number}"), &pattern(9000, number));
    }
    let (mut volume, platter) = load(&disk).mount();
    volume
        .make_folder("/first")
        .and_then(|()| volume.sync())
        .unwrap();
    each_cut(load(&disk), &platter.borrow().events, |image| {
        let (mut volume, platter) = image.clone().mount();
        volume.sync().unwrap();
        fsck(&platter.borrow().image);
    });
}

#[test]
fn a_log_of_another_version_is_left_alone() {
    let (mut volume, platter) = Image::new(3).mount();
    put(&mut volume, "/file", b"text")
        .and_then(|()| volume.shut_down())
        .unwrap();
    let mut image = platter.take().image;
    let log = image
        .contents
        .iter()
        .find(|(_, bytes)| bytes.starts_with(b"Pome log"));
    let (&start, record) = log.unwrap();
    assert_eq!(record[16..20], [1, 0, 0, 0]);
    image.patch(start * 512 + 16, &[2]);
    let (mut volume, platter) = image.mount();
    assert_eq!(put(&mut volume, "/file", b""), Err(Error::NewerLog));
    assert!(platter.borrow().events.is_empty());
}
