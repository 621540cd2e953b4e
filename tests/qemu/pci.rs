//! PCI devices: their grants, shared interrupts and DMA.

use std::path::Path;
use std::sync::LazyLock;

use pome_cli::conform::sound::{hears_the_glide, recording_exactly};
use pome_cli::lab::{Lab, Version};
use pome_tests::{
    Fields, Key, Machine, Options, Result, machine, machine_for, machine_with_drills,
};
use serde_json::json;

use crate::drills::{self, status, strike, swap};
use crate::folders::passes_the_driver_scenario;

const MEDDLER: &str = "tests/programs/meddler";

/// A machine with the solution of the `pci` lab, but without its card.
fn with_edu_driver() -> Options {
    static MACHINE: LazyLock<Options> = LazyLock::new(|| {
        let lab = Lab::find(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), "pci").unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pci-lab");
        for (path, text) in lab.files(Version::Solution, None).unwrap() {
            pome_mkimage::save(&folder.join(path), text.as_bytes()).unwrap();
        }
        machine_with_drills(&[folder.join("edu")])
    });
    MACHINE.clone()
}

/// The line of `lspci` for a device.
fn listed(pome: &mut Machine, id: &str) -> Result<Fields> {
    let list = pome.run("lspci")?;
    Ok(Fields::of(
        list.lines().find(|line| line.contains(id)).expect(&list),
    ))
}

fn on_one_line(machine: Options) -> Result<Machine> {
    let mut pome = machine.devices(["AC97", "edu"]).boot()?;
    swap(&mut pome, "sound", "ac97")?;
    let lines = [
        listed(&mut pome, "8086:2415")?,
        listed(&mut pome, "1234:11e8")?,
    ];
    assert_eq!(lines[0]["irq"], lines[1]["irq"]);
    Ok(pome)
}

#[test]
fn a_driver_works_wherever_its_device_is() -> Result {
    let behind_a_bridge = ["pci-bridge,id=b,chassis_nr=1", "edu,bus=b,addr=5"];
    let q35 = with_edu_driver().machine_option("q35,sata=off");
    for machine in [
        with_edu_driver().devices(["edu"]),
        with_edu_driver().devices(behind_a_bridge),
        q35.devices(["pci-testdev", "edu"]),
    ] {
        let mut pome = machine.boot()?;
        assert_eq!(&listed(&mut pome, "1234:11e8")?["driver"], "edu");
        assert_eq!(pome.run("edu-client factorial 10")?, "factorial=3628800");
        // A copy takes 200 ms, so the kill falls in the middle of a transfer.
        pome.run("edu-client copy apple 3 &")?;
        pome.wait_for("copied apple 1")?;
        pome.start("kill edu")?;
        pome.wait_for("copied apple 3")?;
    }
    Ok(())
}

#[test]
fn lspci_and_rights_show_the_devices() -> Result {
    let mut pome = on_one_line(machine())?;
    let list = pome.run("lspci")?;
    assert!(
        list.contains("\n00:03.0 8086:2415 class=0401 irq=11 driver=ac97\n"),
        "{list}"
    );
    assert!(
        list.ends_with("\n00:04.0 1234:11e8 class=00ff irq=11"),
        "{list}"
    );
    assert!(
        pome.run("rights ac97")?
            .contains("\npci      8086:2415, 36 KiB for DMA\n")
    );
    Ok(())
}

#[test]
fn an_absent_device_is_named() -> Result {
    let mut pome = with_edu_driver().boot()?;
    pome.wait_for_log("edu gave up: this machine has no PCI device 1234:11e8")?;
    assert!(
        pome.run("edu-client factorial 3")?
            .contains("or has no server")
    );
    assert_eq!(
        pome.run("swap sound ac97")?,
        "error: ac97 gave up: this machine has no PCI device 8086:2415; sound goes back to pcspk"
    );
    Ok(())
}

#[test]
fn two_devices_work_on_one_line_while_each_driver_is_killed_and_hung_in_turn() -> Result {
    let mut pome = on_one_line(with_edu_driver().record_sound())?;
    pome.run("drill tune &")?;
    for (how, role) in [
        ("kill", "sound"),
        ("kill", "edu"),
        ("hang", "sound"),
        ("hang", "edu"),
    ] {
        pome.run(&format!("edu-client copy {how}-{role} 3 &"))?;
        pome.wait_for(&format!("copied {how}-{role} 1"))?;
        pome.start(&format!("{how} {role}"))?;
        pome.wait_for(&format!("copied {how}-{role} 3"))?;
        drills::wait_for_the_tune(&mut pome)?;
    }
    for role in ["sound", "edu"] {
        assert_eq!(status(&mut pome, role)?.number("restarts"), 2);
    }
    Ok(())
}

#[test]
fn a_deaf_driver_or_a_device_without_one_does_not_silence_its_neighbour() -> Result {
    let mut pome = on_one_line(recording_exactly(machine_with_drills(&[MEDDLER])))?;
    pome.run("meddle r")?;
    pome.wait_for_log("meddler does not clear the interrupt of 1234:11e8")?;
    hears_the_glide(&mut pome, "", 5.0)?;
    // This outlasts the ring, and so needs the card's interrupts.
    pome.run("beep 700 1500")?;
    let sound = pome.wait_for_pitches(&[700])?;
    assert!(
        sound.tones().last().unwrap().duration().as_millis() > 1400,
        "{sound:?}"
    );
    Ok(())
}

#[test]
fn a_dead_driver_s_device_writes_nowhere() -> Result {
    let mut pome = drills::slow_and_exact(machine_with_drills(&[MEDDLER]))
        .devices(["edu"])
        .boot()?;
    assert_eq!(pome.run("meddle d.l")?, "0");
    assert_eq!(pome.run("meddle dx.l")?, "1");
    Ok(())
}

#[test]
fn virtio_takes_over_on_a_machine_without_an_8042() -> Result {
    let mut pome = machine_for("virtio-input")
        .machine_option("i8042=off")
        .boot()?;
    pome.wait_for_log("kbd gave up: this machine has no PS/2 controller; trying virtio-input")?;
    pome.wait_until("the driver", |pome| {
        Ok((status(pome, "keyboard")?.number("pid") > 0).then_some(()))
    })?;
    pome.type_text("echo Hello, {virtio}\n")?;
    pome.wait_for_screen_text("\nHello, {virtio}")?;
    pome.start("pointer")?;
    pome.wait_for_log("pointer: ready")?;
    pome.point_at(30, 40)?;
    pome.turn_wheel(1)?;
    pome.wait_for("pointer x=30 y=40 buttons=0 wheel=-1")?;
    pome.chord(Key::LControl, Key::C)?;
    pome.wait_for_prompt()?;
    strike(&mut pome, "kill", "keyboard")
}

#[test]
fn virtio_names_every_key_as_ps2_does() -> Result {
    let mut pome = machine_for("virtio-input").boot()?;
    let mut names = |driver| {
        swap(&mut pome, "keyboard", driver)?;
        pome.run("keys &")?;
        pome.wait_for_log("keys: ready")?;
        // QEMU's virtio keyboard has no keys beyond those of the US and Europe.
        let is_foreign = |key: &Key| (Key::Oem9..=Key::Oem13).contains(key) || *key == Key::SysRq;
        let keys = pome_tests::all_keys().filter(|key| *key != Key::Escape && !is_foreign(key));
        pome.type_keys(&Vec::from_iter(keys.chain([Key::Escape])))?;
        let text = pome.wait_for("down Escape")?;
        let downs = text
            .lines()
            .filter_map(|line| line.strip_prefix("down ")?.split(' ').next());
        Result::<_>::Ok(Vec::from_iter(downs.map(String::from)))
    };
    let expected = names("kbd")?;
    assert!(expected.len() > 100);
    assert_eq!(names("virtio-input")?, expected);
    Ok(())
}

#[test]
fn keys_that_come_while_the_virtio_driver_hangs_are_kept() -> Result {
    let mut pome = machine_for("virtio-input")
        .machine_option("i8042=off")
        .boot()?;
    pome.run("keys &")?;
    pome.wait_for_log("keys: ready")?;
    let spinning_at = |pome: &mut Machine| {
        let registers = pome.monitor("info registers")?;
        let line = registers.lines().find(|line| line.contains("CPL=3"));
        Result::<_>::Ok(
            line.and_then(|line| line.split(' ').next())
                .map(String::from),
        )
    };
    // The harness's own `press` would wait for the driver to read each.
    let taps = [("f1", true), ("f1", false), ("f2", true), ("f2", false)].map(|(key, down)| {
        json!({ "type": "key", "data": { "down": down, "key": { "type": "qcode", "data": key } } })
    });
    // On a slow host the keys can miss the hang, and then prove nothing.
    pome.wait_until("both keys to come during one hang", |pome| {
        pome.send("hang keyboard\n")?;
        std::thread::sleep(std::time::Duration::from_millis(20));
        let before = spinning_at(pome)?;
        if before.is_some() {
            pome.qmp("input-send-event", json!({ "events": taps }))?;
        }
        let has_lasted = before.is_some() && before == spinning_at(pome)?;
        pome.wait_for_log("restarting it")?;
        Ok(has_lasted.then_some(()))
    })?;
    pome.wait_for("down F1\nup F1\ndown F2\nup F2\n").map(drop)
}

#[test]
fn a_key_that_strays_to_ps2_does_not_stop_the_typing() -> Result {
    let mut pome = machine_for("virtio-input").boot()?;
    swap(&mut pome, "keyboard", "virtio-input")?;
    // This has the controller hold a byte, as if the keyboard had sent it.
    for write in ["o /b 0x64 0xd2", "o /b 0x60 0x9e"] {
        pome.qmp(
            "human-monitor-command",
            serde_json::json!({ "command-line": write }),
        )?;
    }
    pome.type_text("stray\n")?;
    pome.wait_for_screen_text("command 'stray'")?;
    Ok(())
}

#[test]
fn each_role_s_first_scenario_passes() {
    for (role, driver) in [
        ("clock", "rtc-timer"),
        ("display", "vbe"),
        ("keyboard", "virtio-input"),
        ("serial", "serial"),
        ("sound", "ac97"),
    ] {
        passes_the_driver_scenario(role, driver);
    }
}
