//! Reads a level from text. `docs/games.md` describes the format.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt;
use core::str::{FromStr, SplitWhitespace};

use numbermaker_core::{Machine, Operation};

use crate::{Board, BoardPoint, Edit, Level, Occupant, Part, PipeBuilder, Side, Site, Size};

/// The most cells that a level may have along either side.
const MAX_SIDE: u8 = 128;

/// What is wrong with a level file, and on which line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LevelError {
    line: usize,
    message: String,
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl core::error::Error for LevelError {}

impl FromStr for Level {
    type Err = LevelError;

    fn from_str(text: &str) -> Result<Self, LevelError> {
        let mut reader = Reader {
            parts: Some(Vec::new()),
            ..Reader::default()
        };
        let mut line = 0;
        for content in text.lines() {
            line += 1;
            (reader.line(content.trim())).map_err(|message| LevelError { line, message })?;
        }
        reader
            .finish()
            .map_err(|message| LevelError { line, message })
    }
}

#[derive(Default)]
struct Reader<'a> {
    title: String,
    hints: Vec<String>,
    /// `None` for `parts all`.
    parts: Option<Vec<Operation>>,
    rows: Vec<&'a str>,
    /// With every edit so far made, so that an illegal one is caught on its own line.
    board: Option<Board>,
    /// How the board was at the `solution` line.
    puzzle: Option<Board>,
    solution: Vec<Edit>,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), String> {
        let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
        let mut words = Words(rest.split_whitespace());
        match keyword {
            "" | "#" => return Ok(()),
            "title" => self.title = words.rest(),
            "hint" => self.hints.push(words.rest()),
            "parts" | "size" | "|" | "producer" | "consumer" | "solution"
                if self.puzzle.is_some() =>
            {
                return Err(format!("`{keyword}` cannot come after `solution`"));
            }
            "parts" => {
                self.parts = match words.rest().as_str() {
                    "all" => None,
                    list => Some(list.split(' ').map(operation).collect::<Result<_, _>>()?),
                };
            }
            "size" | "|" if self.board.is_some() => {
                return Err("the map and size must come before the machines".into());
            }
            "|" => self.rows.push(words.next("a row of the map")?),
            "size" => {
                let size = [words.parse("a width")?, words.parse("a height")?];
                self.board = Some(self.draw_map(size)?);
            }
            "producer" | "consumer" => self.machine(keyword, &mut words)?,
            "solution" => self.puzzle = Some(self.hand_over()?),
            _ => {
                let edit = edit(keyword, &mut words)?;
                self.board()?.apply(&edit).map_err(|e| e.to_string())?;
                if self.puzzle.is_some() {
                    self.solution.push(edit);
                }
            }
        }
        (words.0.next()).map_or(Ok(()), |extra| Err(format!("unexpected `{extra}`")))
    }

    fn marks(&self) -> impl Iterator<Item = (BoardPoint, char)> {
        (0..).zip(&self.rows).flat_map(|(y, row)| {
            let marks = (0..).zip(row.chars());
            marks.map(move |(x, mark)| (BoardPoint::new(x, y), mark))
        })
    }

    /// A board that holds the map's rocks, and is at least this wide and high.
    fn draw_map(&self, [width, height]: [usize; 2]) -> Result<Board, String> {
        let widths = self.rows.iter().map(|row| row.chars().count());
        let (width, height) = (widths.fold(width, usize::max), height.max(self.rows.len()));
        if [width, height]
            .iter()
            .any(|n| !(1..=MAX_SIDE.into()).contains(n))
        {
            return Err(format!(
                "the map is {width}x{height}, but each side must be 1 to {MAX_SIDE}"
            ));
        }
        let mut board = Board::new(Size::new(width as i16, height as i16));
        for (cell, _) in self.marks().filter(|&(_, mark)| mark == '#') {
            board.set(cell, Occupant::Rock);
        }
        Ok(board)
    }

    fn board(&mut self) -> Result<&mut Board, String> {
        let board = self
            .board
            .take()
            .map_or_else(|| self.draw_map([0, 0]), Ok)?;
        Ok(self.board.insert(board))
    }

    /// `producer LETTER NUMBER SIDES [STOCK]` or `consumer LETTER NUMBER SIDES QUOTA`.
    fn machine(&mut self, kind: &str, words: &mut Words) -> Result<(), String> {
        let letter: char = words.parse("a letter of the map")?;
        let number = words.parse("a number")?;
        let mut open = [false; 4];
        for name in words.next("the sides that have ports")?.chars() {
            open[side(name)? as usize] = true;
        }
        let machine = match kind {
            "consumer" => Machine::consumer(number, words.parse("a quota")?),
            _ if words.is_empty() => Machine::producer(number, None),
            _ => Machine::producer(number, Some(words.parse("a stock")?)),
        };

        self.board()?;
        let marked = self.marks().filter(|&(_, mark)| mark == letter);
        let cells: Vec<_> = marked.map(|(cell, _)| cell).collect();
        if cells.is_empty() {
            return Err(format!("`{letter}` is not on the map"));
        }
        let board = self.board()?;
        for cell in cells {
            if board.occupant(cell) != Some(Occupant::Empty) {
                return Err(format!("the cell of `{letter}`, {cell}, is taken"));
            }
            let site = Site::new(cell, Side::North);
            board.add(machine.clone(), Site { open, ..site });
        }
        Ok(())
    }

    /// Ends the level's own building, and returns the board as the player gets it.
    fn hand_over(&mut self) -> Result<Board, String> {
        let mut board = self.board()?.clone();
        let is_unexplained = |&(cell, mark): &(BoardPoint, char)| {
            !".#".contains(mark) && board.node_at(cell).is_none()
        };
        if let Some((cell, mark)) = self.marks().find(is_unexplained) {
            return Err(format!("`{mark}` at {cell} is no producer or consumer"));
        }
        board.hand_over(self.parts.as_deref());
        Ok(self.board.insert(board).clone())
    }

    fn finish(mut self) -> Result<Level, String> {
        Ok(Level {
            board: self.puzzle.take().map_or_else(|| self.hand_over(), Ok)?,
            title: self.title,
            hints: self.hints,
            solution: self.solution,
        })
    }
}

fn edit(keyword: &str, words: &mut Words) -> Result<Edit, String> {
    match keyword {
        "place" => {
            let part = match words.next("a part")? {
                "producer" => Part::Producer(words.parse("a number")?),
                "consumer" => Part::Consumer(words.parse("a number")?),
                symbol => Part::Convertor(operation(symbol)?),
            };
            Ok(Edit::Place(part, words.cell()?, words.side()?))
        }
        "favour" => Ok(Edit::Favour(words.cell()?, Some(words.side()?))),
        "pipe" => {
            let origin = words.cell()?;
            let mut moves = Vec::new();
            for word in &mut words.0 {
                let mut letters = word.chars();
                let (name, count) = (letters.next(), letters.as_str().parse::<u8>().ok());
                let (name, count) = (name.zip(count))
                    .ok_or_else(|| format!("expected a move such as E3, found `{word}`"))?;
                moves.extend(core::iter::repeat_n(side(name)?, count.into()));
                if moves.len() > usize::from(MAX_SIDE).pow(2) {
                    return Err("the pipe is longer than any board could hold".into());
                }
            }
            Ok(Edit::Lay(PipeBuilder::along(origin, moves)))
        }
        _ => Err(format!("unknown keyword `{keyword}`")),
    }
}

fn operation(symbol: &str) -> Result<Operation, String> {
    (Operation::ALL.into_iter())
        .find(|operation| symbol.chars().eq([operation.symbol()]))
        .ok_or_else(|| format!("expected one of + - * / ^, found `{symbol}`"))
}

fn side(name: char) -> Result<Side, String> {
    let index = "NESW".find(name);
    (index.map(|n| Side::ALL[n])).ok_or_else(|| format!("expected N, E, S or W, found `{name}`"))
}

/// The rest of a line.
struct Words<'a>(SplitWhitespace<'a>);

impl<'a> Words<'a> {
    fn is_empty(&self) -> bool {
        self.0.clone().next().is_none()
    }

    fn rest(&mut self) -> String {
        self.0.by_ref().collect::<Vec<_>>().join(" ")
    }

    fn next(&mut self, what: &str) -> Result<&'a str, String> {
        self.0.next().ok_or_else(|| format!("expected {what}"))
    }

    fn parse<T: FromStr>(&mut self, what: &str) -> Result<T, String> {
        let word = self.next(what)?;
        (word.parse()).map_err(|_| format!("expected {what}, found `{word}`"))
    }

    fn side(&mut self) -> Result<Side, String> {
        side(self.parse("a side")?)
    }

    fn cell(&mut self) -> Result<BoardPoint, String> {
        let word = self.next("a cell")?;
        let coordinate = |text: &str| text.parse::<u8>().ok().map(i16::from);
        (word.split_once(','))
            .and_then(|(x, y)| Some(BoardPoint::new(coordinate(x)?, coordinate(y)?)))
            .ok_or_else(|| format!("expected a cell such as 4,2, found `{word}`"))
    }
}
