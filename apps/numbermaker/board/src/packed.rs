//! A layout in few bytes, as saved files hold it. A change to any type here
//! needs a new version of those files.

use alloc::{vec, vec::Vec};
use core::iter::repeat_n;

use numbermaker_core::{Number, Operation};
use serde::{Deserialize, Serialize};

use crate::{Board, BoardPoint, Layout, Part, Piece, Run, Side, Site};

/// No board has more than 256 cells along a side.
type Cell = [u8; 2];
/// A side's place in [`Side::ALL`].
type SideIndex = u8;

/// The longest stretch of pipe that one byte of `legs` holds.
const LONGEST_LEG: u8 = 63;

/// All pipes share a few long lists, since a large factory is packed between two frames.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedLayout {
    pieces: Vec<PackedPiece>,
    favours: Vec<(Cell, SideIndex)>,
    /// Where each pipe starts, and how many legs it has.
    runs: Vec<(Cell, u32)>,
    /// Straight stretches: a side in the low two bits, and a length in the rest.
    legs: Vec<u8>,
    /// How many slots all the pipes have.
    slots: usize,
    /// A bit for each of those, lowest first, which is set if the slot holds a number.
    filled: Vec<u64>,
    /// Those numbers, each with how often it comes in a row.
    numbers: Vec<(Number, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum PackedPart {
    /// With its place in [`Operation::ALL`].
    Convertor(u8),
    Producer(Number),
    Consumer(Number),
    Switch,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct PackedPiece {
    part: PackedPart,
    cell: Cell,
    facing: SideIndex,
    swapped: bool,
    slots: [Option<Number>; 4],
}

impl Layout {
    pub fn pack(&self) -> PackedLayout {
        let mut packed = PackedLayout::default();
        self.pieces
            .iter()
            .for_each(|&piece| packed.add_piece(piece));
        self.favours
            .iter()
            .for_each(|&favour| packed.add_favour(favour));
        for run in &self.runs {
            packed.add_run(
                run.trail[0],
                &run.trail[1..run.trail.len() - 1],
                run.trail[run.trail.len() - 1],
                &run.slots,
            );
        }
        packed
    }
}

impl Board {
    /// All that the player has built, with each number where it is.
    pub fn snapshot(&self) -> PackedLayout {
        let mut packed = PackedLayout::default();
        for (node, machine) in self.factory.machines() {
            if !self.site(node).fixed {
                packed.add_piece(Piece {
                    slots: machine.slots(),
                    ..self.piece(node)
                });
            }
            self.favour_of(node)
                .into_iter()
                .for_each(|favour| packed.add_favour(favour));
        }
        for (id, pipe) in self.factory.pipes() {
            let route = self.route(id);
            if !route.fixed {
                packed.add_run(route.from.cell, &route.cells, route.to.cell, pipe.slots());
            }
        }
        packed
    }
}

impl PackedLayout {
    fn add_piece(&mut self, Piece { part, site, slots }: Piece) {
        self.pieces.push(PackedPiece {
            part: match part {
                Part::Convertor(operation) => PackedPart::Convertor(operation as u8),
                Part::Producer(number) => PackedPart::Producer(number),
                Part::Consumer(number) => PackedPart::Consumer(number),
                Part::Switch => PackedPart::Switch,
            },
            cell: pack_cell(site.cell),
            facing: site.facing as u8,
            swapped: site.swapped,
            slots,
        });
    }

    fn add_favour(&mut self, (cell, side): (BoardPoint, Side)) {
        self.favours.push((pack_cell(cell), side as u8));
    }

    fn add_run(
        &mut self,
        source: BoardPoint,
        cells: &[BoardPoint],
        sink: BoardPoint,
        slots: &[Option<Number>],
    ) {
        let (first_leg, mut previous) = (self.legs.len(), source);
        for &cell in cells.iter().chain([&sink]) {
            let side = previous.side_towards(cell).expect("a trail has no gaps") as u8;
            match self.legs[first_leg..].last_mut() {
                Some(leg) if *leg & 3 == side && *leg >> 2 < LONGEST_LEG => *leg += 1 << 2,
                _ => self.legs.push(1 << 2 | side),
            }
            previous = cell;
        }
        self.runs
            .push((pack_cell(source), (self.legs.len() - first_leg) as u32));

        let places = self.slots..self.slots + cells.len().max(1);
        self.slots = places.end;
        self.filled.resize(self.slots.div_ceil(64), 0);
        for (place, &slot) in places.zip(slots) {
            let Some(number) = slot else { continue };
            self.filled[place / 64] |= 1 << (place % 64);
            match self.numbers.last_mut() {
                Some((last, count)) if *last == number => *count += 1,
                _ => self.numbers.push((number, 1)),
            }
        }
    }

    /// `None` if it is nonsense. Whether it fits a board is for the board to say.
    pub fn unpack(&self) -> Option<Layout> {
        let piece = |piece: &PackedPiece| {
            let part = match piece.part {
                PackedPart::Convertor(index) => {
                    Part::Convertor(*Operation::ALL.get(usize::from(index))?)
                }
                PackedPart::Producer(number) => Part::Producer(number),
                PackedPart::Consumer(number) => Part::Consumer(number),
                PackedPart::Switch => Part::Switch,
            };
            let site = Site::new(unpack_cell(piece.cell), unpack_side(piece.facing)?);
            let site = Site {
                swapped: piece.swapped,
                ..site
            };
            Some(Piece {
                part,
                site,
                slots: piece.slots,
            })
        };
        let favour = |&(cell, side): &(_, _)| Some((unpack_cell(cell), unpack_side(side)?));
        Some(Layout {
            pieces: self.pieces.iter().map(piece).collect::<Option<_>>()?,
            runs: self.unpack_runs()?,
            favours: self.favours.iter().map(favour).collect::<Option<_>>()?,
        })
    }

    fn unpack_runs(&self) -> Option<Vec<Run>> {
        let mut legs = self.legs.iter();
        let mut numbers =
            (self.numbers.iter()).flat_map(|&(number, count)| repeat_n(number, count as usize));
        let bits = self
            .filled
            .iter()
            .flat_map(|word| (0..64).map(move |bit| word >> bit & 1 == 1));
        let mut slots = bits.map(|is_filled| is_filled.then(|| numbers.next()).flatten());
        let run = |&(start, leg_count): &(Cell, u32)| {
            let mut cell = unpack_cell(start);
            let mut trail = vec![cell];
            for _ in 0..leg_count {
                let leg = legs.next()?;
                for side in repeat_n(unpack_side(leg & 3)?, usize::from(leg >> 2)) {
                    cell = cell.neighbour(side);
                    trail.push(cell);
                }
                u8::try_from(cell.x).and(u8::try_from(cell.y)).ok()?;
            }
            let slots = slots
                .by_ref()
                .take(trail.len().checked_sub(2)?.max(1))
                .collect();
            Some(Run { trail, slots })
        };
        self.runs.iter().map(run).collect()
    }
}

fn pack_cell(cell: BoardPoint) -> Cell {
    [cell.x as u8, cell.y as u8]
}

fn unpack_cell([x, y]: Cell) -> BoardPoint {
    BoardPoint::new(x.into(), y.into())
}

fn unpack_side(index: SideIndex) -> Option<Side> {
    Side::ALL.get(usize::from(index)).copied()
}
