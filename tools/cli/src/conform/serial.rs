use pome_harness::{Machine, Result};

use super::{Check, Subject};

pub const CHECKS: [Check; 1] = [Check::new("carries text both ways", text)];

fn text(pome: &mut Machine, subject: &Subject) -> Result {
    let echoes = |pome: &mut Machine| {
        // More than any FIFO holds, sent at once.
        let line = |number| format!("{number} é {}", "x".repeat(60));
        pome.send(String::from_iter(
            (0..40).map(|number| format!("echo {}\r", line(number))),
        ))?;
        for number in 0..40 {
            let output = pome.wait_for_prompt()?;
            require_equal!(
                "the echo",
                output.lines().last().unwrap_or_default(),
                line(number)
            );
        }
        Ok(())
    };
    echoes(pome)?;
    subject.survives(pome, echoes)?;
    pome.wait_for_log("was killed").map(drop)
}
