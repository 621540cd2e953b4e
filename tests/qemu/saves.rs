//! What the games keep on the disk, through a power-off, a power cut and bad disks.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use pome_cli::disk;
use pome_tests::{Key, Machine, machine};
use tempfile::TempDir;

/// The autopilot fills this field with a score of 13.
const SNAKE: &str = "snake --play --auto --turbo --size 4x4 --obstacles 0";

fn new_disk() -> Result<(PathBuf, TempDir)> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("disk.img");
    disk::create(&path, 8).map(|()| (path, folder))
}

/// Starts a game, and returns the record that it logs.
fn best(pome: &mut Machine, command: &str) -> Result<u64> {
    pome.start(command)?;
    Ok(pome.wait_for_log("records best=")?.fields().number("best"))
}

fn quit(pome: &mut Machine) -> Result<()> {
    pome.type_keys(&[Key::Escape, Key::Q])?;
    pome.wait_for_prompt()?;
    Ok(())
}

fn win_snake(pome: &mut Machine) -> Result<u64> {
    let before = best(pome, SNAKE)?;
    pome.wait_for_log("snake: end result=won score=13")?;
    quit(pome).map(|()| before)
}

fn count_logged(pome: &mut Machine, text: &str) -> usize {
    pome.log()
        .iter()
        .filter(|line| line.text.contains(text))
        .count()
}

#[test]
fn records_and_settings_outlast_a_power_off() -> Result<()> {
    let (path, _folder) = new_disk()?;
    let mut pome = machine().disk(&path).boot()?;
    assert_eq!(win_snake(&mut pome)?, 0);
    // One more apple in the menu.
    best(&mut pome, "snake")?;
    pome.type_keys(&[Key::S, Key::S, Key::S, Key::D])?;
    quit(&mut pome)?;
    assert_eq!(best(&mut pome, "tetris --play")?, 0);
    pome.type_keys(&[Key::Spacebar; 3])?;
    quit(&mut pome)?;
    let score = pome.wait_for_log("tetris: end")?.fields().number("score");
    assert!(score > 0);
    pome.start("poweroff")?;
    assert!(pome.wait_for_exit()?.success());

    let mut pome = machine().disk(&path).boot()?;
    assert_eq!(best(&mut pome, "snake --play")?, 13);
    assert_eq!(
        pome.wait_for_log("snake: start")?.fields().number("apples"),
        6
    );
    quit(&mut pome)?;
    assert_eq!(best(&mut pome, "tetris")?, score);
    assert_eq!(count_logged(&mut pome, "No disk"), 0);
    Ok(())
}

#[test]
fn a_game_under_way_outlasts_a_power_cut() -> Result<()> {
    let (path, _folder) = new_disk()?;
    let mut pome = machine().disk(&path).boot()?;
    best(&mut pome, "tetris --play --mode marathon --seed 2")?;
    pome.type_keys(&[Key::Spacebar, Key::Spacebar, Key::Escape])?;
    pome.wait_until("the game to reach the disk by itself", |_| {
        let files = disk::read(&path, |volume| disk::list(volume, "saves/tetris"));
        Ok(files
            .unwrap_or_default()
            .into_iter()
            .find(|(name, _)| name == "headline.sav"))
    })?;
    pome.quit()?;

    let mut pome = machine().disk(&path).boot()?;
    assert!(best(&mut pome, "tetris")? > 0);
    pome.type_keys(&[Key::ArrowDown, Key::Return, Key::Return])?;
    let start = pome.wait_for_log("tetris: start seed=2")?.fields();
    assert_eq!(&start["mode"], "marathon");
    // On a slow host, a save may fall between the two drops.
    assert!((1..=2).contains(&start.number("pieces")));
    Ok(())
}

#[test]
fn a_damaged_file_is_set_aside_or_on_a_read_only_disk_left_alone() -> Result<()> {
    let (path, folder) = new_disk()?;
    let junk = folder.path().join("records.sav");
    fs::write(&junk, "not a record")?;
    disk::put(&path, &junk, "/saves/snake/")?;

    let drive = format!("format=raw,file={},readonly=on,if=virtio", path.display());
    let mut pome = machine().arguments(["-drive", &drive]).boot()?;
    win_snake(&mut pome)?;
    assert_eq!(count_logged(&mut pome, "is damaged. It is left alone"), 1);
    assert_eq!(
        count_logged(&mut pome, "Cannot save: the disk is read-only"),
        1
    );
    pome.quit()?;

    let mut pome = machine().disk(&path).boot()?;
    assert_eq!([win_snake(&mut pome)?, win_snake(&mut pome)?], [0, 13]);
    assert_eq!(count_logged(&mut pome, "set aside as records.damaged-1"), 1);
    assert_eq!(
        pome.run("cat /saves/snake/records.damaged-1")?,
        "not a record"
    );
    Ok(())
}

#[test]
fn with_no_disk_a_game_says_so_once_and_keeps_records_until_power_off() -> Result<()> {
    let mut pome = machine().memory_mib(32).boot()?;
    assert_eq!(win_snake(&mut pome)?, 0);
    assert_eq!(count_logged(&mut pome, "snake: No disk"), 1);
    assert_eq!(win_snake(&mut pome)?, 13);
    Ok(())
}
