use pome_harness::{Key, Machine, Result};

use super::{Check, Subject, drills};

pub const CHECKS: [Check; 2] = [
    Check::new("shows the console", console),
    Check::new("shows pictures", pictures),
];

fn console(pome: &mut Machine, subject: &Subject) -> Result {
    drills::wait_for_console(pome, "pome> ▁")?;
    pome.type_text("echo ab\x08c\n")?;
    drills::wait_for_console(pome, "pome> echo ac\nac\npome> ▁\n\n")?;
    pome.run("drill console")?;
    drills::wait_for_drill_console(pome)?;
    subject.survives(pome, drills::wait_for_drill_console)?;

    pome.press(Key::PageUp)?;
    // The whole screen, from which the cursor has scrolled away.
    let lines = String::from_iter((0..22).map(|line| format!("line {line}\n")));
    drills::wait_for_console(pome, &format!("pome> echo ac\nac\npome>\n{lines}")).map(drop)
}

fn pictures(pome: &mut Machine, subject: &Subject) -> Result {
    pome.run("drill console")?;
    pome.run("drill pictures &")?;
    drills::wait_for_drill_picture(pome, 0)?;
    for n in [1, 2] {
        pome.press(Key::Spacebar)?;
        drills::wait_for_drill_picture(pome, n)?;
    }
    subject.survives(pome, |pome| {
        drills::wait_for_drill_picture(pome, 2).map(drop)
    })?;
    pome.press(Key::Escape)?;
    drills::wait_for_drill_console(pome)
}
