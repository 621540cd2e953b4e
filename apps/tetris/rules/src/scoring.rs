//! What a locked piece is worth.

use serde::{Deserialize, Serialize};

use crate::level::Level;

/// Points on level 1, by the number of lines cleared.
const LINES: [u32; 5] = [0, 100, 300, 500, 800];
const T_SPIN: [u32; 4] = [400, 800, 1200, 1600];
const MINI_T_SPIN: [u32; 3] = [100, 200, 400];
const PERFECT_CLEAR: [u32; 5] = [0, 800, 1200, 1800, 2000];
const BACK_TO_BACK_PERFECT_TETRIS: u32 = 3200;
const COMBO: u32 = 50;

/// Points for each row, on any level.
pub(crate) const SOFT_DROP: u64 = 1;
pub(crate) const HARD_DROP: u64 = 2;

/// A T that was turned into a place where three cells diagonal to its centre are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spin {
    Mini,
    Full,
}

/// What a piece achieved by locking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub lines: usize,
    pub spin: Option<Spin>,
    /// How many pieces just before this one also cleared lines. Zero if this one did not.
    pub combo: u32,
    /// This clear and the last were each four lines or a T-spin.
    pub back_to_back: bool,
    /// The clear leaves the well empty.
    pub perfect: bool,
    /// The total for all of the above. Drops score as they happen.
    pub points: u64,
}

/// The runs of clears that earn bonuses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Streaks {
    clears_in_a_row: u32,
    last_clear_was_difficult: bool,
}

impl Streaks {
    /// Scores a locked piece, and extends or ends the streaks.
    pub fn score(
        &mut self,
        lines: usize,
        spin: Option<Spin>,
        perfect: bool,
        level: Level,
    ) -> Outcome {
        let (mut combo, mut back_to_back) = (0, false);
        if lines == 0 {
            self.clears_in_a_row = 0;
        } else {
            let difficult = lines == 4 || spin.is_some();
            combo = self.clears_in_a_row;
            back_to_back = difficult && self.last_clear_was_difficult;
            self.clears_in_a_row += 1;
            self.last_clear_was_difficult = difficult;
        }

        let mut points = match spin {
            None => LINES[lines],
            Some(Spin::Mini) if lines < MINI_T_SPIN.len() => MINI_T_SPIN[lines],
            Some(_) => T_SPIN[lines],
        };
        if back_to_back {
            points += points / 2;
        }
        if perfect && back_to_back && lines == 4 {
            points += BACK_TO_BACK_PERFECT_TETRIS;
        } else if perfect {
            points += PERFECT_CLEAR[lines];
        }
        points += COMBO * combo;
        let points = u64::from(points) * u64::from(level.number());
        Outcome {
            lines,
            spin,
            combo,
            back_to_back,
            perfect,
            points,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINI: Option<Spin> = Some(Spin::Mini);
    const FULL: Option<Spin> = Some(Spin::Full);

    /// The points for each of a run of pieces, on level 2 and then halved.
    fn run<const N: usize>(pieces: [(usize, Option<Spin>); N]) -> [u64; N] {
        let (mut streaks, level) = (Streaks::default(), Level::new(2).unwrap());
        pieces.map(|(lines, spin)| streaks.score(lines, spin, false, level).points / 2)
    }

    #[test]
    fn every_row_of_the_table_is_multiplied_by_the_level() {
        let table: [(_, _, &[u64]); 4] = [
            (None, false, &[0, 100, 300, 500, 800]),
            (FULL, false, &[400, 800, 1200, 1600]),
            (MINI, false, &[100, 200, 400]),
            (
                None,
                true,
                &[0, 100 + 800, 300 + 1200, 500 + 1800, 800 + 2000],
            ),
        ];
        for (spin, perfect, row) in table {
            for (lines, points) in row.iter().enumerate() {
                for number in [1, 7, 20] {
                    let level = Level::new(number).unwrap();
                    let outcome = Streaks::default().score(lines, spin, perfect, level);
                    assert_eq!(outcome.points, points * u64::from(number), "{outcome:?}");
                }
            }
        }
    }

    #[test]
    fn a_combo_grows_by_50_until_a_piece_clears_nothing() {
        let pieces = [(1, None), (1, None), (2, None), (0, None), (1, None)];
        assert_eq!(run(pieces), [100, 150, 400, 0, 100]);
    }

    #[test]
    fn back_to_back_survives_pieces_that_clear_nothing() {
        let pieces = [
            (4, None),
            (0, None),
            (2, FULL),
            (0, FULL),
            (1, MINI),
            (0, None),
            (4, None),
        ];
        assert_eq!(run(pieces), [800, 0, 1800, 400, 300, 0, 1200]);
    }

    #[test]
    fn an_easy_clear_ends_back_to_back_and_a_spin_without_lines_does_not_start_it() {
        let pieces = [(4, None), (0, None), (3, None), (0, FULL), (4, None)];
        assert_eq!(run(pieces), [800, 0, 500, 400, 800]);
    }

    #[test]
    fn a_back_to_back_perfect_tetris_adds_3200() {
        let mut streaks = Streaks::default();
        streaks.score(4, None, false, Level::FIRST);
        assert_eq!(
            streaks.score(4, None, true, Level::FIRST).points,
            1200 + 3200 + 50
        );
    }
}
