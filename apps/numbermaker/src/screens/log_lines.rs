//! What the game logs, for scripts and tests to read.

use numbermaker_board::Level;
use numbermaker_core::{Direction, Machine};

use crate::play::{Mode, Play};

pub fn start(play: &Play, run_seed: u64) {
    match &play.mode {
        Mode::Puzzle { id, .. } => {
            let seed = if id.level > Level::LAST_FIXED {
                id.seed
            } else {
                run_seed
            };
            log::info!("numbermaker: start level={} seed={seed}", id.level);
        }
        Mode::Factory { seed, hub } => log::info!(
            "numbermaker: start mode=factory order={} size={} seed={seed}",
            hub.order().number,
            play.board().built_size()
        ),
    }
}

pub fn end(play: &Play, result: &str) {
    match &play.mode {
        Mode::Puzzle { id, .. } => {
            log::info!("numbermaker: end result={result} level={}", id.level)
        }
        Mode::Factory { hub, .. } => {
            log::info!(
                "numbermaker: end result={result} mode=factory order={}",
                hub.order().number
            );
        }
    }
}

pub fn ports(play: &Play) {
    let board = play.board();
    for (node, machine) in board.factory().machines() {
        let kind = match machine {
            Machine::Producer(_) => "producer",
            Machine::Consumer(_) => "consumer",
            Machine::Convertor(_) => "convertor",
            Machine::Intake => "consumer",
            Machine::Switch(_) => continue,
        };
        for port in board.ports(node) {
            let at = play.camera.port_centre(port);
            let direction = if port.direction == Direction::In {
                "in"
            } else {
                "out"
            };
            if play.camera.shows(at) {
                log::info!(
                    "numbermaker: port node={kind} dir={direction} x={} y={}",
                    at.x,
                    at.y
                );
            }
        }
    }
}
