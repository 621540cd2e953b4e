//! Files, through dead servers, power cuts and bad disks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use pome_cli::disk;
use pome_tests::{Fields, Machine, Options, converse, machine_with_drills, qemu};
use tempfile::TempDir;

const SECTOR: usize = 512;

fn machine() -> Options {
    machine_with_drills(&["tests/programs/c/files", "tests/programs/bench/filebench"])
}

pub fn new_disk(mib: u64) -> Result<(PathBuf, TempDir)> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("disk.img");
    disk::create(&path, mib).map(|()| (path, folder))
}

pub fn power_off(mut pome: Machine) -> Result<()> {
    pome.start("poweroff")?;
    assert!(pome.wait_for_exit()?.success());
    Ok(())
}

/// Where `fsck.vfat` is missing, only Pome's own check is made. CI has it.
fn assert_consistent(path: &Path) -> Result<()> {
    assert_eq!(disk::check(path)?, [""; 0]);
    if let Ok(fsck) = Command::new("fsck.vfat").arg("-n").arg(path).output() {
        let report = String::from_utf8(fsck.stdout)?;
        assert!(
            fsck.status.success() && report.lines().count() == 2,
            "{report}"
        );
    }
    Ok(())
}

#[track_caller]
fn rounds(output: &str) -> u64 {
    assert!(output.starts_with("scribe rounds="), "{output}");
    Fields::of(output).number("rounds")
}

#[test]
fn c_and_the_shell_keep_files_on_each_kind_of_disk() -> Result<()> {
    for driver in ["virtio-blk", "ata", "ramdisk"] {
        let (path, _folder) = new_disk(64)?;
        let options = match driver {
            "virtio-blk" => machine().disk(&path),
            "ata" => machine().ata_disk(&path),
            _ => machine().memory_mib(32),
        };
        let mut pome = options.clone().boot()?;
        assert!(pome.run("drivers")?.contains(&format!("disk {driver} ")));
        let before_the_kills = [
            ("mkdir -p home/work", ""),
            ("cd home/./work/../Work", ""),
            ("files", "files is fine in /home/Work"),
        ];
        converse(&mut pome, &before_the_kills)?;
        for role in ["files", "disk"] {
            assert!(
                pome.run(&format!("kill {role}"))?
                    .contains("killed, back in")
            );
        }
        let dialogue = [
            ("ls .", "levels/\nnew/\nrenamed/"),
            ("ls -l renamed", "        16 2001-09-09 01:46:40 moved"),
            ("cp -r renamed /copy", ""),
            (
                "cp -r /home /home/work",
                "error: cannot copy /home onto or into itself",
            ),
            ("mv /copy/moved \"/Long name, with ü\"", ""),
            ("cp renamed/moved a.1~", ""),
            ("cp a.1~ a", ""),
            ("mv a none/", "error: none/: it is not a folder"),
            ("cat a a.1~", "hello, World\nab\nhello, World\nab"),
            ("rm /home", "error: /home: the folder is not empty"),
            ("rm -r renamed /copy", ""),
            ("cat none", "error: none: no such file or folder"),
            ("reset disk", ""),
            ("mkdir unsynced", ""),
            ("reset files", ""),
            ("rm -r unsynced", ""),
            ("sync", ""),
        ];
        converse(&mut pome, &dialogue)?;
        assert!(pome.log().iter().all(|line| line.level == "INFO"));
        if driver != "ramdisk" {
            power_off(pome)?;
            assert_consistent(&path)?;
            pome = options.boot()?;
        }
        let dialogue = [
            ("ls /", "Long name, with ü\nhome/"),
            ("cat \"/long NAME, with Ü\"", "hello, World\nab"),
            ("cd /home/work", ""),
            ("files again", "again is fine in /home/work"),
        ];
        converse(&mut pome, &dialogue)?;
    }
    Ok(())
}

fn write_under_chaos(attach: fn(Options, PathBuf) -> Options, faults: u32) -> Result<()> {
    let (path, _folder) = new_disk(512)?;
    let mut pome = attach(machine(), path.clone()).boot()?;
    pome.run("scribe write &")?;
    // On a busy host the faults can come faster than a round is written, so it is given time.
    let mut size = 0;
    for _ in 0..faults / 25 {
        let report = pome.run("chaos 25 files disk")?;
        assert_eq!(report, "chaos faults=25 recovered=25");
        size = pome.wait_until("the journal to grow", |pome| {
            let now = pome.run("cat journal | wc -c")?.parse().ok();
            Ok(now.filter(|&now: &u64| now > size + 10_000))
        })?;
    }
    pome.start("mkdir stop")?;
    pome.wait_for("scribe rounds=")?;
    let written: u64 = pome.read_line()?.parse()?;
    println!("{written} rounds through {faults} faults");
    assert!(written > 4);
    let warning = pome.log().iter().find(|line| line.level != "INFO");
    assert_eq!(warning.map(|line| &line.text), None);
    pome.send("poweroff\n")?;
    pome.wait_for_exit()?;
    assert_consistent(&path)?;
    let mut pome = attach(machine(), path).boot()?;
    assert_eq!(rounds(&pome.run("scribe check")?), written);
    Ok(())
}

#[test]
fn a_writer_sees_nothing_of_faults_in_either_server() -> Result<()> {
    write_under_chaos(Options::disk, 100)?;
    write_under_chaos(Options::ata_disk, 50)
}

#[test]
#[ignore = "takes minutes"]
fn a_writer_sees_nothing_of_a_thousand_faults() -> Result<()> {
    write_under_chaos(Options::disk, 1000)?;
    write_under_chaos(Options::ata_disk, 1000)
}

#[test]
fn a_write_reaches_the_disk_by_itself() -> Result<()> {
    let (path, _folder) = new_disk(8)?;
    let mut pome = machine().disk(&path).boot()?;
    // The log is made by the first change, and at once.
    converse(
        &mut pome,
        &[("mkdir first", ""), ("sync", ""), ("mkdir second", "")],
    )?;
    pome.run("sleep 1500")?;
    // A request waits for any checkpoint that the host is slow with.
    pome.run("ls /")?;
    pome.quit()?;
    assert_eq!(
        disk::read(&path, |volume| disk::list(volume, "/"))?.len(),
        2
    );
    Ok(())
}

#[test]
fn a_fallback_that_is_swapped_in_is_tried_only_once() -> Result<()> {
    let mut pome = pome_tests::machine_with_swaps(&["disk=ata"]).boot()?;
    assert_eq!(rounds(&pome.run("scribe write 3")?), 3);
    assert!(pome.run("drivers")?.contains("disk ramdisk"));
    Ok(())
}

#[test]
fn a_full_ram_disk_says_so_and_leaves_the_machine_working() -> Result<()> {
    let mut pome = machine().memory_mib(32).boot()?;
    assert_eq!(rounds(&pome.run("scribe write 3")?), 3);
    assert!(
        pome.run("filebench write 30")?
            .starts_with("write: No space left on device")
    );
    converse(
        &mut pome,
        &[
            ("rm large-file.dat", ""),
            ("scribe write 3", "scribe rounds=6"),
        ],
    )?;
    assert_eq!(pome.run("filebench write 5")?, "filebench work=write n=5");
    Ok(())
}

fn drive(options: &str) -> Options {
    machine().arguments(["-drive", &format!("if=virtio,werror=report,{options}")])
}

#[test]
fn a_bad_disk_gives_a_clear_error_and_is_left_as_it_was() -> Result<()> {
    let (path, folder) = new_disk(8)?;
    let mut pome = machine().disk(&path).boot()?;
    assert_eq!(rounds(&pome.run("scribe write 5")?), 5);
    let refusal = pome.run("swap disk ramdisk")?;
    assert!(refusal.contains("another disk is in use"), "{refusal}");
    power_off(pome)?;

    let (file, before) = (qemu::escape(&path), fs::read(&path)?);
    let faulty = format!(
        "driver=raw,file.driver=blkdebug,file.image.filename={file},\
         file.inject-error.0.event=write_aio,file.inject-error.0.iotype=write"
    );
    let read_only = format!("format=raw,file={file},readonly=on");
    for (options, error) in [
        (read_only, "is read-only"),
        (faulty, "reports an I/O error"),
    ] {
        let mut pome = drive(&options).boot()?;
        assert_eq!(
            pome.run("scribe write 1")?,
            format!("error: the disk {error}")
        );
        // The journal's next record may be waiting in memory.
        assert!((5..=6).contains(&rounds(&pome.run("scribe check")?)));
        power_off(pome)?;
        assert!(fs::read(&path)? == before);
    }

    let (foreign, noise) = (
        folder.path().join("foreign"),
        b"no FAT".repeat(SECTOR * 100),
    );
    fs::write(&foreign, &noise)?;
    let mut pome = machine().disk(&foreign).boot()?;
    let refusal = "error: new: the disk holds no FAT volume, and is left as it is";
    assert_eq!(pome.run("mkdir new")?, refusal);
    power_off(pome)?;
    assert!(fs::read(&foreign)? == noise);
    Ok(())
}

/// The requests that `blklogwrites` has logged up to its last flush. A flush has no sectors.
fn logged_requests(log: &[u8]) -> Vec<Vec<(usize, &[u8])>> {
    let number = |at: usize| u64::from_le_bytes(*log[at..].first_chunk().unwrap()) as usize;
    let mut at = SECTOR;
    let request = |_| {
        let (first, count) = (number(at), number(at + 8));
        let data = &log[at + SECTOR..][..count * SECTOR];
        at += SECTOR + data.len();
        (first..).zip(data.chunks(SECTOR)).collect()
    };
    (0..number(16)).map(request).collect()
}

/// Replays the log of `image`, checks the volume, and returns how long the journal is.
fn recover(path: &Path, image: &[u8], journal: &[u8]) -> Result<usize> {
    fs::write(path, image)?;
    disk::write(path, |volume| Ok(volume.sync()?))?;
    assert_consistent(path)?;
    let recovered = fetch(path, "/journal")?;
    assert!(journal.starts_with(&recovered));
    Ok(recovered.len())
}

fn fetch(path: &Path, name: &str) -> Result<Vec<u8>> {
    let copy = path.with_extension("copy");
    Ok(disk::get(path, name, &copy, true).map_or(Ok(Vec::new()), |()| fs::read(copy))?)
}

#[test]
fn every_power_cut_that_the_write_log_allows_is_recovered_from() -> Result<()> {
    let (path, folder) = new_disk(2)?;
    let (log, mut image) = (folder.path().join("log"), fs::read(&path)?);
    fs::write(&log, [])?;
    let mut pome = drive(&format!(
        "driver=blklogwrites,file.driver=file,file.filename={},log.driver=file,log.filename={}",
        qemu::escape(&path),
        qemu::escape(&log)
    ))
    .boot()?;
    // After so many requests, so much of the journal had been acknowledged.
    let mut promises = Vec::new();
    for _ in 0..3 {
        rounds(&pome.run("scribe write 2")?);
        let size = pome
            .run("ls -l journal")?
            .split_whitespace()
            .next()
            .unwrap()
            .parse()?;
        promises.push((logged_requests(&fs::read(&log)?).len(), size));
    }
    power_off(pome)?;

    let (log, journal) = (fs::read(log)?, fetch(&path, "/journal")?);
    let (scratch, mut done, mut states) = (folder.path().join("crashed.img"), 0, Vec::new());
    for epoch in logged_requests(&log).split(Vec::is_empty) {
        let promised = promises
            .iter()
            .filter(|(after, _)| *after <= done)
            .map(|it| it.1)
            .max();
        // Between two flushes, any one request may be the only one lost, or the only one done.
        for (chosen, is_kept) in (0..epoch.len()).flat_map(|it| [(it, false), (it, true)]) {
            let mut crashed = image.clone();
            let kept = epoch
                .iter()
                .enumerate()
                .filter(|&(it, _)| (it == chosen) == is_kept);
            for (sector, bytes) in kept.flat_map(|(_, request)| request) {
                crashed[sector * SECTOR..][..SECTOR].copy_from_slice(bytes);
            }
            let length = recover(&scratch, &crashed, &journal)?;
            assert!(length >= promised.unwrap_or(0), "after {done} requests");
            states.push((length, crashed));
        }
        for (sector, bytes) in epoch.iter().flatten() {
            image[sector * SECTOR..][..SECTOR].copy_from_slice(bytes);
        }
        done += epoch.len() + 1;
    }
    println!("{} states", states.len());
    assert!(states.len() > 50 && journal.len() == promises[2].1);

    // In the first state with all of the journal, that is only in the log.
    let (_, crashed) = states
        .iter()
        .find(|(length, _)| *length == journal.len())
        .unwrap();
    fs::write(&scratch, crashed)?;
    let mut pome = machine().disk(&scratch).boot()?;
    assert_eq!(rounds(&pome.run("scribe check")?), 6);
    power_off(pome)?;
    assert_consistent(&scratch)
}
