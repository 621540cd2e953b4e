//! A game, a stream of keys and the console, while `chaos` strikes their drivers.

use pome_tests::{Key, Machine, Result, shipped_machine};

use crate::drills::{self, CURSOR};

const GAME: &str = "snake --play --auto --turbo --once --seed 7 --size 16x10";

/// How a game ended, but for the time that it took.
fn play(pome: &mut Machine) -> Result<[String; 4]> {
    pome.start(GAME)?;
    let end = pome.wait_for_log("snake: end")?.fields();
    pome.wait_for_prompt()?;
    Ok(["result", "score", "length", "moves"].map(|key| end[key].to_owned()))
}

/// Runs `chaos` from the screen's shell, and does `work` again and again until it has ended.
fn under_chaos(pome: &mut Machine, faults: u32, work: impl Fn(&mut Machine) -> Result) -> Result {
    let quiet = pome.log().len();
    pome.type_text(&format!("chaos {faults}\n"))?;
    pome.wait_until("the first fault", |pome| {
        Ok((pome.log().len() > quiet).then_some(()))
    })?;
    for round in 1.. {
        work(pome)?;
        if !drills::is_running(pome, "chaos")? {
            println!("{faults} faults over {round} rounds");
            break;
        }
    }
    Ok(())
}

fn nothing_shows_through(faults: u32) -> Result {
    let mut pome = drills::equipped(shipped_machine()).boot()?;
    let (greeting, _) = drills::wait_for_console(&mut pome, &format!("pome> {CURSOR}"))?;

    let undisturbed = play(&mut pome)?;
    under_chaos(&mut pome, faults, |pome| {
        assert_eq!(play(pome)?, undisturbed);
        Ok(())
    })?;

    let keys = [
        Key::F1,
        Key::ArrowUp,
        Key::LShift,
        Key::RControl,
        Key::PauseBreak,
    ]
    .repeat(20);
    let expected = keys.iter().map(|key| format!("down {key:?}\nup {key:?}\n"));
    let expected = String::from_iter(expected) + "down Escape";
    under_chaos(&mut pome, faults, |pome| {
        pome.start("keys")?;
        pome.wait_for_log("keys: ready")?;
        pome.type_keys(&keys)?;
        pome.press(Key::Escape)?;
        assert_eq!(pome.wait_for_prompt()?, expected);
        Ok(())
    })?;

    let (greeting, _) = greeting.split_once("pome>").expect("it was waited for");
    let report = format!("pome> chaos {faults}\nchaos faults={faults} recovered={faults}\n");
    let console = format!("{greeting}{report}{report}pome> {CURSOR}\n");
    let (screen, _) = drills::wait_for_console(&mut pome, &console)?;
    assert_eq!(screen.trim_end(), console.trim_end());
    // A driver that died of another's death, and not of a strike, would be warned of.
    let warnings = pome.log().iter().filter(|line| line.level != "INFO");
    let mut warnings = warnings.map(|line| &line.text);
    assert_eq!(warnings.find(|text| !text.contains("no PCI device")), None);
    Ok(())
}

#[test]
fn fifty_faults_change_nothing() -> Result {
    nothing_shows_through(50)
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_faults_change_nothing() -> Result {
    nothing_shows_through(1000)
}
