//! Full, read-only, foreign and damaged disks, and input past the limits.

use pome_fat::{Error, Mode, Origin, Owner};
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::disk::Image;
use crate::hosts::put;
use crate::model::{OWNER, pattern, tree_of};
use crate::tools;

#[test]
fn a_full_disk_keeps_what_it_has_and_can_be_emptied() {
    let (mut volume, platter) = Image::new(3).mount();
    put(&mut volume, "/kept", b"kept").unwrap();
    let free = volume.space().unwrap().free as usize;
    for round in 0..3 {
        assert_eq!(
            put(&mut volume, "/large", &pattern(free + 1, 1)),
            Err(Error::Full)
        );
        // This needs the clusters that it has itself just freed.
        put(&mut volume, "/large", &pattern(free, round)).unwrap();
        assert_eq!(volume.make_folder("/more"), Err(Error::Full));
    }
    let handle = volume.open(OWNER, "/kept", Mode::WRITE).unwrap();
    assert_eq!(volume.set_size(OWNER, handle, u32::MAX), Err(Error::Full));
    assert_eq!(volume.metadata("/kept").unwrap().size(), 4);
    assert!(tree_of(&mut volume)["/large"].as_deref() == Some(&pattern(free, 2)));
    volume
        .remove("/large", false)
        .and_then(|()| volume.shut_down())
        .unwrap();
    assert_eq!(volume.space().unwrap().free as usize, free);
    if tools::are_installed() {
        tools::fsck(&platter.borrow().image);
    }
}

#[test]
fn a_read_only_or_foreign_disk_is_never_written() {
    let (mut volume, platter) = Image::new(3).mount();
    put(&mut volume, "/file", b"text")
        .and_then(|()| volume.shut_down())
        .unwrap();
    let (mut volume, platter) = platter.take().image.mount();
    platter.borrow_mut().is_read_only = true;
    assert_eq!(tree_of(&mut volume).len(), 1);
    assert_eq!(volume.remove("/file", false), Err(Error::ReadOnly));
    assert_eq!(volume.shut_down(), Ok(()));

    let blank = Image {
        sectors: 5000,
        ..Image::default()
    };
    let (mut other, mut cut_short) = (blank.clone(), Image::new(3));
    other.patch(3, b"NTFS    ");
    other.patch(510, &[0x55, 0xAA]);
    cut_short.sectors /= 2;
    let unknown = [Image::default(), blank, other].map(|image| (image, Error::Unrecognised));
    for (image, error) in unknown.into_iter().chain([(cut_short, Error::Damaged)]) {
        let (mut volume, platter) = image.mount();
        assert_eq!(volume.make_folder("/new"), Err(error));
        assert_eq!(volume.shut_down(), Err(error));
        assert!(platter.borrow().events.is_empty());
    }
}

#[test]
fn damage_gives_errors_and_no_panic_or_hang() {
    let mut random = Pcg32::seed_from_u64(1);
    let paths = ["/top level", "/folder/inner file", "/folder/deeper/last"];
    let mut noticed = 0;
    for mib in [3, 17, 40] {
        let (mut volume, platter) = Image::new(mib).mount();
        volume
            .make_folder("/folder")
            .and_then(|()| volume.make_folder("/folder/deeper"))
            .unwrap();
        paths
            .iter()
            .for_each(|path| put(&mut volume, path, &[0; 9000]).unwrap());
        volume.shut_down().unwrap();
        let mut whole = platter.take().image;
        whole.contents.retain(|_, bytes| **bytes != [0; 512]);
        for _ in 0..400 {
            let mut image = whole.clone();
            for _ in 0..6 {
                let (sector, bytes) = whole.contents.iter().choose(&mut random).unwrap();
                let used = bytes.iter().rposition(|&byte| byte != 0).unwrap().min(200);
                let position = sector * 512 + random.random_range(0..=used as u64);
                image.patch(
                    position,
                    &[random.random::<u8>() >> random.random_range(0..8)],
                );
            }
            let (mut volume, _) = image.mount();
            let mut outcomes = vec![volume.list("/folder", 0, |_, _| true).map(drop)];
            for path in paths {
                outcomes.push(volume.open(OWNER, path, Mode::READ | Mode::WRITE).and_then(
                    |file| {
                        volume.read(OWNER, file, None, &mut [0; 9000])?;
                        volume.write(OWNER, file, None, &[1; 3000])?;
                        volume.set_size(OWNER, file, 700)
                    },
                ));
            }
            outcomes.push(volume.rename("/folder/deeper", "/moved"));
            outcomes.push(
                volume
                    .remove(paths[0], false)
                    .and_then(|()| volume.shut_down()),
            );
            noticed += usize::from(outcomes.contains(&Err(Error::Damaged)));
        }
    }
    assert!(noticed > 100, "{noticed}");
}

#[test]
fn names_and_handles_past_the_limits_are_refused() {
    let (mut volume, _) = Image::new(3).mount();
    for name in ["a:b", "a?", "dot.", "space ", "tab\t", "..", "back\\slash"] {
        assert_eq!(put(&mut volume, name, b""), Err(Error::BadName), "{name}");
    }
    for letter in ["x", "я"] {
        assert_eq!(put(&mut volume, &letter.repeat(255), b""), Ok(()));
        assert_eq!(
            put(&mut volume, &letter.repeat(256), b""),
            Err(Error::NameTooLong)
        );
    }
    assert_eq!(volume.remove("pomelog.sys", false), Err(Error::Protected));

    let handles = Vec::from_iter(std::iter::from_fn(|| volume.open_temporary(OWNER).ok()));
    assert_eq!(handles.len(), 64);
    let (other, handle) = (Owner(2), handles[0]);
    assert_eq!(volume.close(other, handle), Err(Error::BadHandle));
    assert_eq!(
        std::iter::from_fn(|| volume.open_temporary(other).ok()).count(),
        115 - 64
    );
    assert_eq!(
        volume.seek(OWNER, handle, Origin::End, 1 << 32),
        Err(Error::TooLarge)
    );
    assert_eq!(
        volume.write(OWNER, handle, Some(u32::MAX), b"x"),
        Err(Error::TooLarge)
    );
    volume.close_all(None);
    let made = (0..).take_while(|number| put(&mut volume, &format!("F{number}"), b"").is_ok());
    assert_eq!(made.count(), 2048 - 1 - 2 * 21);
    assert_eq!(put(&mut volume, "more", b""), Err(Error::FolderFull));
}
