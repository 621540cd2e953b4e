//! One line under the board that explains whatever matters most just now.

use alloc::format;
use alloc::string::{String, ToString};

use gamekit::{Canvas, Pen, Ramp};
use numbermaker_board::{Occupant, Part, PipeBuilder, Reason};
use numbermaker_core::{Calculation, Convertor, Machine, Operation, Rule};

use super::machines::is_in_trouble;
use super::{REMARK, art};
use crate::play::Play;
use crate::toolbar;
use crate::tools::{Grip, Tool};

enum Remark {
    Trouble(String),
    Note(String),
}

use Remark::{Note, Trouble};

pub fn draw(canvas: &mut Canvas, play: &Play) {
    let (text, face) = match choose(play) {
        Some(Trouble(text)) => (text, Ramp::Red.shade(2)),
        Some(Note(text)) => (text, Ramp::Teal.shade(1)),
        None => return,
    };
    canvas.fill(REMARK, face);
    let pen = Pen::new(face.lighter(5)).centered();
    canvas.text(REMARK.center().offset(0, -4), text, pen);
}

fn choose(play: &Play) -> Option<Remark> {
    if let Some((complaint, _)) = &play.complaint {
        return Some(Trouble(complaint.text.clone()));
    }
    if let Some(pipe) = play.pipe() {
        return Some(about_drag(play, pipe));
    }
    let is_carrying = matches!(play.tool, Tool::Carry(_));
    if let Some(button) = play
        .pointer
        .and_then(|at| toolbar::button_at(play, at))
        .filter(|_| !is_carrying)
    {
        return Some(Note(button.about.into()));
    }
    let advice = match play.tool {
        Tool::Place(Part::Convertor(_)) => "Click or Space places it. R turns it. X cancels.",
        Tool::Place(_) => "Type its number, then click or press Space. X cancels.",
        Tool::Delete => "Click what you want to delete. 1 goes back to pipes.",
        Tool::Select if play.marked().is_some() => {
            "Go to the opposite corner, and let go or press Space."
        }
        Tool::Select => "Drag over an area, or press Space at two corners.",
        Tool::Carry(load) if load.source.is_some() => {
            "Click or Space puts it down. R turns it. X cancels."
        }
        Tool::Carry(_) => "Click or Space pastes a copy. R turns it. X ends.",
        Tool::Pipe if play.shows_solution() => "This is a solution. Z goes back to your own board.",
        Tool::Pipe => return about_board(play),
    };
    Some(Note(advice.into()))
}

/// What is under the cursor, or else what needs attention.
fn about_board(play: &Play) -> Option<Remark> {
    let board = play.board();
    let under_cursor = match board.occupant(play.cursor) {
        Some(Occupant::Node(node)) => about_machine(board.factory().machine(node)),
        Some(Occupant::Pipe(strand)) if play.hub().is_some() => {
            let number = board
                .factory()
                .pipe(strand.pipe)
                .slots()
                .iter()
                .flatten()
                .next_back();
            number.map(|number| {
                Note(format!(
                    "This carries {number}. Drag from its side to branch."
                ))
            })
        }
        _ => None,
    };
    let paused = || {
        play.paused
            .then(|| Note("Paused. P starts the numbers again.".into()))
    };
    let trouble = || {
        let mut machines = board.factory().machines().map(|(_, machine)| machine);
        machines
            .find(|machine| is_in_trouble(machine))
            .and_then(about_machine)
    };
    let reward = || match play.hub()?.order().unlocks {
        _ if play.can_upgrade() => Some(Note("The hub has enough for an upgrade. Press H.".into())),
        Some(operation) => Some(Note(format!(
            "This order unlocks the {}.",
            art::name(operation)
        ))),
        None => None,
    };
    under_cursor
        .or_else(paused)
        .or_else(trouble)
        .or_else(reward)
}

fn about_drag(play: &Play, pipe: &PipeBuilder) -> Remark {
    let is_by_key = matches!(play.grip, Grip::KeyPipe(_));
    let end = if is_by_key { "Press Space" } else { "Let go" };
    Note(match pipe.plan(play.board()) {
        Ok(plan) if plan.makes_switch => format!("{end} here for a switch, or go on to an arrow."),
        Ok(_) if play.board().node_at(pipe.head()).is_none() => {
            format!("{end} to join this pipe, or go straight on to cross.")
        }
        Ok(_) => format!("{end} to connect."),
        Err(refusal) if refusal.reason != Reason::NotDragged => {
            return Trouble(refusal.reason.to_string());
        }
        Err(_) if is_by_key => "Lead the pipe with the arrow keys. X cancels.".into(),
        Err(_) => "Keep the button down, and lead the pipe out.".into(),
    })
}

fn about_machine(machine: &Machine) -> Option<Remark> {
    let text = match machine {
        Machine::Intake => return None,
        Machine::Producer(producer) => match producer.remaining() {
            None => format!("This produces {}.", producer.number),
            Some(left) => format!(
                "This produces the number {}. Left in stock: {left}.",
                producer.number
            ),
        },
        Machine::Consumer(consumer) => match consumer.last {
            Some(wrong) if wrong != consumer.target => {
                format!("Rejected {wrong}: it wants {}.", consumer.target)
            }
            _ => format!(
                "This wants the number {}. Deliveries so far: {}.",
                consumer.target, consumer.delivered
            ),
        },
        Machine::Convertor(convertor) => about_convertor(convertor),
        Machine::Switch(switch) => match switch.rule {
            Rule::RoundRobin => "Round robin. To change it, click or press Space twice.".into(),
            Rule::Priority(_) => "Priority for ★. To change it, click or press Space twice.".into(),
        },
    };
    Some(if is_in_trouble(machine) {
        Trouble(text)
    } else {
        Note(text)
    })
}

fn about_convertor(convertor: &Convertor) -> String {
    let sign = match convertor.operation {
        Operation::Multiply => '×',
        Operation::Divide => '÷',
        operation => operation.symbol(),
    };
    let Some(Calculation { a, b, answer }) = convertor.last else {
        return format!("This works out a {sign} b, once it has both.");
    };
    match answer.map(|answer| (answer.result, answer.remainder)) {
        Ok((result, None)) => format!("{a} {sign} {b} = {result}"),
        Ok((result, Some(remainder))) => format!("{a} {sign} {b} = {result} r {remainder}"),
        Err(fault) => format!("{a} {sign} {b}: {fault}!"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_never_worded_like_a_value() {
        let machines = [Machine::consumer(5, 3), Machine::producer(5, Some(2))];
        let texts = machines.map(|machine| match about_machine(&machine) {
            Some(Note(text)) => text,
            _ => panic!("{machine:?} is in no trouble"),
        });
        assert_eq!(
            texts,
            [
                "This wants the number 5. Deliveries so far: 0.",
                "This produces the number 5. Left in stock: 2."
            ]
        );
    }
}
