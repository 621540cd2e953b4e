//! Measures the autopilot: moves to fill the field, and games saved after a take-over.
//!
//! Games use the seeds 0, 1, 2..., so every machine prints the same figures.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{env, num::NonZero, process::ExitCode, thread};

use common::{finish, played_by_hand};
use snake_rules::{Board, Game, Rules, Settings, Size, State};

const USAGE: &str = "\
usage: moves [--games N | --sizes [N]]
  --games N  play at most N games for each row; the default takes a few minutes
  --sizes    play one game on every size that has a cycle instead, of up to N cells";

const ARCADE: Settings = Settings::new(Rules::Arcade);
const CLASSIC: Settings = Settings::new(Rules::Classic);
const CLASSIC_30: Settings = Settings {
    size: Size::new(30, 30),
    ..CLASSIC
};

struct Race {
    settings: Settings,
    games: usize,
    /// The most mean moves allowed.
    target: f64,
    baseline: &'static str,
}

const RACES: [Race; 4] = [
    Race {
        settings: Settings { rocks: 0, ..ARCADE },
        games: 500,
        target: 6_800.0,
        baseline: "10301, a cycle with shortcuts",
    },
    Race {
        settings: CLASSIC_30,
        games: 200,
        target: 47_000.0,
        baseline: "47122, twanvl/snake",
    },
    Race {
        settings: Settings {
            size: Size::new(31, 17),
            ..ARCADE
        },
        games: 50,
        target: 7_800.0,
        baseline: "",
    },
    Race {
        settings: Settings {
            size: Size::new(11, 20),
            ..CLASSIC
        },
        games: 50,
        target: 4_200.0,
        baseline: "",
    },
];

const TAKE_OVER_GAMES: usize = 200;
const TAKE_OVER_LENGTH: usize = 100;
const TAKE_OVER_PERCENT: usize = 95;
const ODD_GAMES: usize = 20;

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let met = match args[..] {
        [] => tables(usize::MAX),
        ["--games", count] if let Ok(count @ 1..) = count.parse() => tables(count),
        ["--sizes"] => every_size(usize::MAX),
        ["--sizes", cells] if let Ok(cells) = cells.parse() => every_size(cells),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if met {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// False if a game was lost from the start, or a full sample missed its target.
fn tables(limit: usize) -> bool {
    let mut met = true;
    println!(
        "{:36} {:>12} {:>14} {:>7}  baseline",
        "From the start", "lost", "mean moves", "target"
    );
    for Race {
        settings,
        games,
        target,
        baseline,
    } in RACES
    {
        let ends = play(games.min(limit), |seed| new_game(settings, seed));
        let lost = ends.len() - wins(&ends);
        let (mean, error) = mean_and_error(ends.iter().map(|end| end.moves().into()).collect());
        let (tally, moves) = (
            format!("{lost} of {}", ends.len()),
            format!("{mean:.0} ± {error:.0}"),
        );
        println!(
            "{:36} {tally:>12} {moves:>14} {target:>7}  {baseline}",
            describe(settings)
        );
        met &= lost == 0 && (mean <= target || limit < games);
    }

    let title = format!("Taking over at length {TAKE_OVER_LENGTH}");
    println!("\n{title:36} {:>12} {:>14} {:>7}", "won", "rate", "target");
    for settings in [ARCADE, CLASSIC, CLASSIC_30] {
        let games = TAKE_OVER_GAMES.min(limit);
        let won = wins(&play(games, |seed| {
            played_by_hand(settings, TAKE_OVER_LENGTH, seed)
        }));
        let (tally, rate) = (
            format!("{won} of {games}"),
            100.0 * won as f64 / games as f64,
        );
        println!(
            "{:36} {tally:>12} {rate:>13.1}% {TAKE_OVER_PERCENT:>6}%",
            describe(settings)
        );
        met &= 100 * won >= TAKE_OVER_PERCENT * games || games < TAKE_OVER_GAMES;
    }

    println!(
        "\n{:36} {:>12} {:>14}",
        "With no cycle", "won", "mean filled"
    );
    let settings = Settings {
        size: Size::new(11, 19),
        ..CLASSIC
    };
    let ends = play(ODD_GAMES.min(limit), |seed| new_game(settings, seed));
    let cells: usize = ends.iter().map(|end| end.snake().length()).sum();
    let filled = 100.0 * cells as f64 / (ends.len() * settings.capacity()) as f64;
    let tally = format!("{} of {}", wins(&ends), ends.len());
    println!("{:36} {tally:>12} {filled:>13.1}%", describe(settings));
    met
}

fn every_size(most_cells: usize) -> bool {
    let heights = Size::MIN.height..=Size::MAX.height;
    let widths = Size::MIN.width..=Size::MAX.width;
    let sizes: Vec<Size> = widths
        .flat_map(|width| heights.clone().map(move |height| Size::new(width, height)))
        .filter(|size| size.area() <= most_cells)
        .collect();
    let ends = play(sizes.len(), |seed| {
        let n = seed as usize;
        let has_walls = sizes[n].area().is_multiple_of(2) && n / 3 % 2 == 1;
        let rules = if has_walls {
            Rules::Classic
        } else {
            Rules::Arcade
        };
        let mut settings = Settings {
            rules,
            size: sizes[n],
            apples: 1 + n / 2 % 20,
            rocks: 0,
        };
        settings.rocks = settings.rock_range().end() * (n % 3) / 2;
        new_game(settings.clamped(), seed)
    });
    for end in ends.iter().filter(|end| end.state() != State::Won) {
        println!("lost: {}", describe(end.settings()));
    }
    println!("won on {} of {} sizes", wins(&ends), ends.len());
    wins(&ends) == ends.len()
}

fn new_game(settings: Settings, seed: u64) -> Game {
    snake_autopilot::winnable_game(settings, seed).expect("the settings are valid")
}

/// Finishes the game that `start` makes of each seed, on all cores.
fn play(games: usize, start: impl Fn(u64) -> Game + Sync) -> Vec<Board> {
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    let end = |seed: usize| {
        let mut game = start(seed as u64);
        finish(&mut game);
        game.board().clone()
    };
    thread::scope(|scope| {
        let share = |first| (first..games).step_by(threads).map(end);
        let workers: Vec<_> = (0..threads)
            .map(share)
            .map(|games| scope.spawn(|| Vec::from_iter(games)))
            .collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().expect("no game panics"))
            .collect()
    })
}

fn wins(ends: &[Board]) -> usize {
    ends.iter().filter(|end| end.state() == State::Won).count()
}

/// The mean and its standard error.
fn mean_and_error(samples: Vec<f64>) -> (f64, f64) {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
    (mean, (squares / (count - 1.0).max(1.0) / count).sqrt())
}

fn describe(
    Settings {
        rules,
        size,
        apples,
        rocks,
    }: Settings,
) -> String {
    let plural = if apples == 1 { "" } else { "s" };
    format!("{rules} {size}, {apples} apple{plural}, {rocks} rocks")
}
