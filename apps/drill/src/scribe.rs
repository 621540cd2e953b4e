//! Writes files whose every byte can be foretold, and checks them.
//!
//! Each round adds a record to `journal`, and then makes that record the whole of `latest`.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use pome::disk::{self, SECTOR_SIZE};
use pome::files::{self, Error, File, Mode, SeekFrom};
use pome::println;

pome::main!(main);

const USAGE: &str = "usage: scribe write [ROUNDS] | check | crowd FILES | sectors";

fn main() -> Result<(), String> {
    let words = Vec::from_iter(pome::args());
    let count = words
        .get(1)
        .map(|count| count.parse())
        .transpose()
        .or(Err(USAGE))?;
    match (words.first().copied(), count) {
        (Some("write"), _) => write(count),
        (Some("check"), None) => check(),
        (Some("crowd"), Some(count)) => crowd(count),
        (Some("sectors"), None) => return sectors().map_err(|error| error.to_string()),
        _ => return Err(USAGE.into()),
    }
    .map_err(|error| error.to_string())
}

/// Some are short enough to wait in the log, and some go straight to the disk.
fn record(round: u32) -> Vec<u8> {
    let length = [700, 5000, 30, 2600, 9000][round as usize % 5] + round % 97;
    let words = (0..length / 4).map(|index| (round << 16 ^ index).wrapping_mul(0x9E37_79B9));
    words.flat_map(u32::to_le_bytes).collect()
}

/// Reads the record of `round`, unless the file has ended.
fn read_record(journal: &mut File, round: u32) -> Result<bool, Error> {
    let expected = record(round);
    let mut seen = vec![0; expected.len()];
    let length = journal.read(&mut seen)?;
    assert!(length == 0 || seen == expected, "record {round} is wrong");
    Ok(length != 0)
}

fn count_records(journal: &mut File) -> Result<u32, Error> {
    let mut round = 0;
    while read_record(journal, round)? {
        round += 1;
    }
    Ok(round)
}

/// With no count, goes on until there is something called `stop`.
fn write(rounds: Option<u32>) -> Result<(), Error> {
    let mut journal = File::with_mode("journal", Mode::WRITE | Mode::CREATE | Mode::APPEND)?;
    let mut reader = File::open("journal")?;
    let mut scratch = File::temporary()?;
    let mut round = count_records(&mut reader)?;
    let end = rounds.map(|rounds| round + rounds);
    while end.map_or_else(|| files::metadata("stop").is_err(), |end| round < end) {
        let (bytes, folder) = (record(round), format!("Round number {round}"));
        journal.write(&bytes)?;
        assert!(read_record(&mut reader, round)?, "record {round} is lost");
        // Each of these would fail if it were carried out twice.
        files::make_folder(&folder)?;
        let draft = format!("{folder}/draft");
        File::with_mode(&draft, Mode::WRITE | Mode::CREATE | Mode::EXCLUSIVE)?.write(&bytes)?;
        files::rename(&draft, "latest")?;
        files::remove_folder(&folder)?;
        scratch.write(&bytes)?;
        assert_eq!(scratch.seek(SeekFrom::Current(-(bytes.len() as i64)))?, 0);
        assert!(read_record(&mut scratch, round)? && scratch.seek(SeekFrom::Start(0))? == 0);
        round += 1;
        if round.is_multiple_of(4) {
            files::sync()?;
        }
    }
    files::sync()?;
    println!("scribe rounds={round}");
    Ok(())
}

fn check() -> Result<(), Error> {
    let rounds = count_records(&mut File::open("journal")?)?;
    let latest = files::load("latest").ok();
    let possible = [1, 2].map(|back| rounds.checked_sub(back).map(record));
    assert!(
        possible.contains(&latest),
        "latest is not one of the last records"
    );
    println!("scribe rounds={rounds}");
    Ok(())
}

/// Makes, finds, lists and removes many files in one folder.
fn crowd(count: u32) -> Result<(), Error> {
    let names = || (0..count).map(|number| format!("crowd/A file of the crowd {number}.txt"));
    files::make_folder("crowd")?;
    names().try_for_each(|name| File::create(&name)?.write(name.as_bytes()))?;
    for name in names() {
        assert_eq!(files::load(&name)?, name.as_bytes());
    }
    println!("scribe files={}", files::entries("crowd")?.len());
    names().try_for_each(|name| files::remove_file(&name))?;
    files::remove_folder("crowd").and_then(|()| files::sync())
}

/// Tries the disk's driver itself, on sectors that a new volume does not use.
fn sectors() -> Result<(), disk::Error> {
    const FIRST: u64 = 12_345;
    let client = disk::connect()?;
    let (medium, buffer) = (client.open()?, client.buffer());
    let read = |first, count| {
        let mut bytes = vec![0; count as usize * SECTOR_SIZE];
        client.read(medium.id, first, count)?;
        Ok::<_, disk::Error>(buffer.read(0, bytes.as_mut_slice()).map(|()| bytes)?)
    };
    let original = read(FIRST, 256)?;
    let mut expected = original.clone();
    for (start, count) in [(0, 256), (3, 1), (7, 16), (40, 17), (100, 155), (255, 1)] {
        let part = &mut expected[start * SECTOR_SIZE..][..count * SECTOR_SIZE];
        (0..)
            .zip(&mut *part)
            .for_each(|(index, byte)| *byte = (index % 251 + start) as u8);
        buffer.write(start * SECTOR_SIZE, part)?;
        client.write(
            medium.id,
            FIRST + start as u64,
            count as u32,
            (start * SECTOR_SIZE) as u32,
        )?;
        client.flush(medium.id)?;
        assert!(
            read(FIRST, 256)? == expected,
            "a write of {count} sectors went wrong"
        );
    }
    buffer.write(0, original.as_slice())?;
    client.write(medium.id, FIRST, 256, 0)?;
    read(medium.sectors - 1, 1)?;
    assert_eq!(read(medium.sectors - 1, 2), Err(disk::Error::PastEnd));
    assert_eq!(client.flush(!medium.id), Err(disk::Error::OtherDisk));
    println!("scribe sectors=ok");
    Ok(())
}
