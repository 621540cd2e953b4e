//! Numbermaker, played with real pointer and key events.

use pome_cli::disk;
use pome_tests::{Button, Key, Machine, Picture, Result, VideoMode, boot, machine};

type Pixel = (u16, u16);

/// Starts a level, and returns the centres of its ports that have each label, top to bottom.
fn start<const N: usize>(pome: &mut Machine, level: u32, labels: [&str; N]) -> Result<[Pixel; N]> {
    pome.run(&format!(
        "numbermaker --play --once --verbose --level {level} &"
    ))?;
    let started = pome.wait_for_log("numbermaker: start")?;
    assert_eq!(started.fields().number("level"), u64::from(level));

    let mut ports = Vec::new();
    for _ in labels {
        let port = pome.wait_for_log("numbermaker: port")?.fields();
        let centre = (port.number("x") as u16, port.number("y") as u16);
        ports.push((format!("{} {}", &port["node"], &port["dir"]), centre));
    }
    ports.sort_by_key(|&(_, (_, y))| y);
    pome.wait_for_mode(VideoMode::Graphics)?;
    Ok(labels.map(|label| {
        let found = ports.iter().position(|(name, _)| name == label);
        ports
            .remove(found.unwrap_or_else(|| panic!("no {label} port")))
            .1
    }))
}

fn expect_end(pome: &mut Machine, result: &str, level: u64) -> Result {
    let end = pome.wait_for_log("numbermaker: end")?.fields();
    assert_eq!((&end["result"], end.number("level")), (result, level));
    pome.wait_for_mode(VideoMode::Text)
}

fn drag(pome: &mut Machine, from: Pixel, to: Pixel) -> Result {
    pome.point_at(from.0, from.1)?;
    pome.hold_button(Button::Left)?;
    pome.point_at(to.0, to.1)?;
    pome.release_button(Button::Left)
}

/// How many pixels of the cell around `centre` are the yellow of a switch.
fn yellow_around(picture: &Picture, (x, y): Pixel) -> usize {
    let pixels = (y - 10..y + 10).flat_map(|y| (x - 10..x + 10).map(move |x| (x, y)));
    (pixels.map(|(x, y)| picture.pixel(x.into(), y.into())))
        .filter(|&[red, green, blue]| red > 220 && green > 180 && blue < 80)
        .count()
}

#[test]
fn the_absolute_pointer_solves_level_1() -> Result {
    let mut pome = machine().memory_mib(32).boot()?;
    let [from, to] = start(&mut pome, 1, ["producer out", "consumer in"])?;
    drag(&mut pome, from, to)?;
    expect_end(&mut pome, "solved", 1)
}

#[test]
fn a_ps2_mouse_solves_the_adder_level() -> Result {
    let mut pome = machine().machine_option("vmport=off").boot()?;
    let labels = [
        "producer out",
        "convertor in",
        "convertor in",
        "producer out",
        "consumer in",
        "convertor out",
    ];
    let ports = start(&mut pome, 3, labels)?;

    // Three drags, from each port of a pair to the other. Two go against the flow.
    pome.move_pointer(-400, -400)?;
    let mut at = (0, 0);
    for (n, (x, y)) in ports.into_iter().enumerate() {
        let to = (i32::from(x), i32::from(y));
        pome.move_pointer(to.0 - at.0, to.1 - at.1)?;
        at = to;
        match n % 2 {
            0 => pome.hold_button(Button::Left)?,
            _ => pome.release_button(Button::Left)?,
        }
    }
    pome.press(Key::F)?;
    expect_end(&mut pome, "solved", 3)
}

#[test]
fn a_drag_into_empty_space_makes_a_switch() -> Result {
    let mut pome = boot()?;
    let labels = ["producer out", "consumer in", "consumer in"];
    let [source, upper, lower] = start(&mut pome, 5, labels)?;
    let space = (source.0 + 91, source.1);
    assert_eq!(yellow_around(&pome.picture()?, space), 0);

    drag(&mut pome, source, space)?;
    pome.wait_for_picture("a switch", |picture| yellow_around(picture, space) > 30)?;

    // Only a switch can feed both consumers from the one port.
    drag(&mut pome, space, (space.0, upper.1))?;
    drag(&mut pome, (space.0, upper.1), upper)?;
    drag(&mut pome, lower, (space.0, lower.1))?;
    drag(&mut pome, (space.0, lower.1), space)?;
    pome.press(Key::F)?;
    expect_end(&mut pome, "solved", 5)
}

#[test]
fn a_drag_outlasts_a_restart_and_a_swap_of_the_driver() -> Result {
    let mut pome = boot()?;
    let [from, to] = start(&mut pome, 1, ["producer out", "consumer in"])?;
    pome.press(Key::F)?;
    pome.point_at(from.0, from.1)?;
    pome.hold_button(Button::Left)?;
    let lead_to = |pome: &mut Machine, x: u16| {
        pome.point_at(x, from.1)?;
        pome.wait_for_picture("the green pipe to follow the pointer", |picture| {
            let [red, green, _] = picture.pixel(u32::from(x) - 20, u32::from(from.1) - 4);
            green > 180 && red < 180
        })
    };
    lead_to(&mut pome, from.0 + 50)?;
    pome.run("kill kbd")?;
    lead_to(&mut pome, from.0 + 90)?;
    pome.run("swap keyboard kbd-poll")?;
    lead_to(&mut pome, from.0 + 130)?;
    pome.point_at(to.0, to.1)?;
    pome.release_button(Button::Left)?;
    expect_end(&mut pome, "solved", 1)
}

#[test]
fn the_keyboard_goes_from_the_menu_through_level_1_and_quits_in_level_2() -> Result {
    let mut pome = boot()?;
    pome.start("numbermaker")?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.type_keys(&[Key::Return, Key::F, Key::Spacebar])?;
    pome.type_keys(&[Key::ArrowRight; 9])?;
    pome.press(Key::Spacebar)?;
    pome.wait_for_log("numbermaker: end result=solved level=1")?;
    pome.type_keys(&[Key::Return, Key::Escape, Key::Q])?;
    expect_end(&mut pome, "quit", 2)
}

#[test]
fn a_record_and_a_factory_outlast_a_power_off() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("disk.img");
    disk::create(&path, 16)?;
    let options = machine().memory_mib(32).disk(&path);
    // A new factory has the hub in the middle, and a producer of 1 to its left.
    let (producer, hub) = ((40, 82), (140, 82));
    let has_pipe = |picture: &Picture| picture.pixel(70, 78)[2] > 140;

    let mut pome = options.clone().boot()?;
    let [from, to] = start(&mut pome, 1, ["producer out", "consumer in"])?;
    pome.press(Key::F)?;
    drag(&mut pome, from, to)?;
    expect_end(&mut pome, "solved", 1)?;

    pome.run("numbermaker --factory --play &")?;
    assert_eq!(
        pome.wait_for_log("numbermaker: start mode=factory")?
            .fields()
            .number("size"),
        0
    );
    pome.wait_for_mode(VideoMode::Graphics)?;
    pome.press(Key::F)?;
    drag(&mut pome, producer, hub)?;
    pome.wait_for_log("numbermaker: order done=1")?;
    // The game saves before its next frame, and is still running when the power goes.
    pome.press(Key::Escape)?;
    pome.wait_for_picture("the menu", |picture| !has_pipe(picture))?;
    pome.start("poweroff")?;
    assert!(pome.wait_for_exit()?.success());

    let mut pome = options.boot()?;
    pome.run("numbermaker --factory --play &")?;
    assert_eq!(
        pome.wait_for_log("numbermaker: records")?
            .fields()
            .number("best"),
        1
    );
    let factory = pome
        .wait_for_log("numbermaker: start mode=factory")?
        .fields();
    assert_eq!([factory.number("order"), factory.number("size")], [2, 4]);
    pome.wait_for_picture("the pipe", has_pipe)?;
    Ok(())
}

#[test]
fn the_large_factory_runs_and_reports() -> Result {
    let mut pome = machine().memory_mib(32).boot()?;
    pome.start("numbermaker --bench 10 --cells 20000 --zoom 3")?;
    let report = pome.wait_for_log("numbermaker: bench")?.fields();
    let counts = ["pipe_cells", "nodes", "frames"].map(|key| report.number(key));
    assert_eq!(counts, [20_000, 2000, 10]);
    pome.wait_for_mode(VideoMode::Text)
}
