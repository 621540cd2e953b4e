//! The disks that `run`, `test`, `conform` and `compare` give their machines.

use std::fs;

use pome_harness::PROMPT;

use crate::user::{User, assert_has};

#[test]
fn run_keeps_one_disk_which_one_machine_has_at_a_time() {
    let user = User::new();
    user.boot("--no-disk").enter(&[]);
    assert!(!user.path("pome").exists());

    let first = user.boot("");
    assert_has(&user.boot("").enter(&[]), "no disk");
    for line in [
        "disk rm ~/pome/disk.img x",
        "run --headless --disk ~/pome/disk.img",
    ] {
        assert_has(&user.start(line).finish(false), "disk.img is in use");
    }
    assert_has(&first.enter(&["mkdir kept"]), "pome/disk.img");
    assert_has(&user.boot("--swap disk=ata").enter(&["ls /"]), "kept");
    user.does("disk check ~/pome/disk.img");
}

#[test]
fn scenarios_share_a_disk_only_if_it_is_named() {
    let user = User::new();
    fs::write(user.path("a.scenario"), "run mkdir made\nrun sync").unwrap();
    fs::write(user.path("b.scenario"), "run mkdir made").unwrap();
    user.does("test ~ --jobs 1");
    assert!(!user.path("pome").exists());

    let line = "test ~ --disk ~/d.img";
    assert_has(&user.start(line).finish(false), "there is no disk");
    user.does("disk new ~/d.img");
    assert_has(&user.start(line).finish(false), "1 passed, 1 failed");
    assert_has(&user.does("disk ls ~/d.img"), "made/");
}

#[test]
fn a_replay_has_the_disk_as_it_was_recorded() {
    for driver in ["virtio-blk", "ata"] {
        let user = User::new();
        fs::write(user.path("note"), "as it was\n").unwrap();
        user.does("disk new ~/d.img --size 8");
        user.does("disk put ~/d.img ~/note");
        let before = fs::read(user.path("d.img")).unwrap();

        let machine = user.boot(&format!(
            "--swap disk={driver} --disk ~/d.img --record ~/a.rec"
        ));
        let recorded = machine.enter(&["cp note b", "sync", "cat b", "uptime"]);
        assert_has(&recorded, "as it was");
        assert!(fs::read(user.path("d.img")).unwrap() == before);

        user.does("disk rm ~/d.img note");
        let replayed = user.does(&format!(
            "run --headless --swap disk={driver} --replay ~/a.rec"
        ));
        let session = &recorded[recorded.find(PROMPT).unwrap()..recorded.rfind(PROMPT).unwrap()];
        assert_has(&replayed, session);
    }
}

#[test]
fn each_disk_driver_conforms() {
    for driver in ["virtio-blk", "ata", "ramdisk"] {
        User::new().does(&format!("conform {driver}"));
    }
}

#[test]
fn two_disk_drivers_are_compared() {
    assert_has(
        &User::new().does("compare disk virtio-blk ata"),
        "median latency",
    );
}
