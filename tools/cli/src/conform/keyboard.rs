use pome_harness::{Button, Key, Machine, Result};

use super::{Check, Subject, drills};

pub const CHECKS: [Check; 2] = [
    Check::new("reports keys", keys),
    Check::new("reports the pointer", pointer),
];

fn keys(pome: &mut Machine, subject: &Subject) -> Result {
    pome.start("keys")?;
    pome.wait_for_log("keys: ready")?;
    pome.chord(Key::LShift, Key::A)?;
    pome.type_keys(&[Key::ArrowUp, Key::PauseBreak, Key::Escape])?;
    let expected = "down LShift\ndown A char=A\nup A\nup LShift\ndown ArrowUp\nup ArrowUp\n\
                    down PauseBreak\nup PauseBreak\ndown Escape";
    require_equal!("what `keys` prints", pome.wait_for_prompt()?, expected);
    drills::keys_survive(pome, |pome| subject.survives(pome, |_| Ok(())))
}

fn pointer(pome: &mut Machine, subject: &Subject) -> Result {
    pome.run("pointer &")?;
    pome.wait_for_log("pointer: ready")?;
    let drag = |pome: &mut Machine| {
        pome.point_at(319, 0)?;
        pome.wait_for("pointer x=319 y=0 buttons=0")?;
        pome.hold_button(Button::Left)?;
        pome.point_at(7, 199)?;
        pome.wait_for("pointer x=7 y=199 buttons=1")?;
        pome.release_button(Button::Left)?;
        pome.wait_for("pointer x=7 y=199 buttons=0").map(drop)
    };
    drag(pome)?;
    subject.survives(pome, drag)
}
