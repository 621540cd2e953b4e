//! The map. A saved factory holds only its seed, so a seed's map must never change.

use numbermaker_core::{Machine, Number};
use rand::Rng;
use rand_pcg::Pcg32;

use crate::{Area, Board, BoardPoint, Occupant, Side, Site, Size};

const SIZE: Size = Size::new(255, 255);
const CENTRE: BoardPoint = BoardPoint::new(127, 127);
/// The cells of the hub.
pub const AREA: Area = Area {
    first: CENTRE.shifted(-1, -1),
    last: CENTRE.shifted(1, 1),
};

/// The producers that every map has, by their way from the hub. The first three show at the start.
const HOME: [(i16, i16, Number); 10] = [
    (-6, 0, 1),
    (6, -2, 2),
    (6, 2, 3),
    (-9, -6, 2),
    (-9, 6, 3),
    (0, -9, 1),
    (2, 9, 2),
    (12, -8, 4),
    (-14, 1, 4),
    (14, 7, 3),
];
/// No other producer or rock is this near the hub, across and down.
const CLEARING: (u16, u16) = (16, 11);

/// The map is cut into square plots, each with at most one producer or one heap of rocks.
const PLOT: i16 = 7;
/// Up to each distance from the hub: the percentage of plots with a producer, and its numbers.
const RINGS: [(u32, u32, &[Number]); 4] = [
    (34, 75, &[2, 3, 4, 5, 5, 6, 7]),
    (60, 55, &[1, 3, 5, 6, 7, 8, 9, 11, 12]),
    (100, 35, &[2, 7, 8, 9, 11, 12, 13, 14, 16, 17, 19]),
    (u32::MAX, 20, &[9, 13, 17, 19, 25, 31, 50, 64, 99]),
];

/// The map with nothing built, and no convertor on offer until a hub [equips](super::Hub::equip) it.
pub fn map(seed: u64) -> Board {
    let mut board = Board::new(SIZE);
    for cell in AREA.cells() {
        let open = Side::ALL.map(|side| !AREA.contains(cell.neighbour(side)));
        board.add(
            Machine::Intake,
            Site {
                open,
                ..Site::new(cell, Side::North)
            },
        );
    }
    let add_producer = |board: &mut Board, cell, number| {
        board.add(
            Machine::producer(number, None),
            Site::new(cell, Side::North),
        );
    };
    for (dx, dy, number) in HOME {
        add_producer(&mut board, CENTRE.shifted(dx, dy), number);
    }

    // Only the generator's raw output is the same in every version of `rand`.
    let mut rng = Pcg32::new(seed, 0);
    let mut below = |limit: u32| rng.next_u32() % limit;
    for plot in Size::new(SIZE.width / PLOT, SIZE.height / PLOT).cells() {
        let [x, y] = [plot.x, plot.y].map(|n| n * PLOT + 2 + below(PLOT as u32 - 3) as i16);
        let cell = BoardPoint::new(x, y);
        if x.abs_diff(CENTRE.x) <= CLEARING.0 && y.abs_diff(CENTRE.y) <= CLEARING.1 {
            continue;
        }
        let ring = RINGS.iter().find(|ring| cell.distance(CENTRE) <= ring.0);
        let (_, percent, numbers) = ring.expect("the last ring has no end");
        if below(100) < *percent {
            add_producer(
                &mut board,
                cell,
                numbers[below(numbers.len() as u32) as usize],
            );
        } else if below(2) == 0 {
            for rock in Area::around(cell, 1).cells().filter(|_| below(2) == 0) {
                board.set(rock, Occupant::Rock);
            }
        }
    }
    board.hand_over(Some(&[]));
    board
}
