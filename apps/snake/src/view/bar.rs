//! The score bar.

use gamekit::{Canvas, Color, Context, Pen, Point, Ramp, WIDTH};
use snake_autopilot::Outlook;
use snake_rules::{Side, State};

use super::{art, skin};
use crate::round::Round;
use crate::setup::Mode;

const SCORE: Pen = Pen::new(Color::WHITE).scaled(2);
const BEST: Pen = Pen::new(Ramp::Yellow.shade(5)).right();
const LABEL: Pen = Pen::new(Ramp::Slate.shade(5)).tiny();

const MENU: (&str, &str) = ("Esc", "Menu");
const FAST: (&str, &str) = ("Space", "Fast");

/// All that the bar shows.
#[derive(Clone, Copy, PartialEq)]
pub struct Bar {
    score: u32,
    opponent: Opponent,
    muted: bool,
    hints: &'static [(&'static str, &'static str)],
}

/// What the score is measured against, on the right.
#[derive(Clone, Copy, PartialEq)]
enum Opponent {
    Record {
        best: u32,
        assisted: bool,
        won: bool,
    },
    Snake {
        score: u32,
        goal: u32,
        mode: Mode,
    },
}

impl Bar {
    pub fn new(round: &Round, best: u32, under_menu: bool, context: &Context) -> Self {
        let board = round.board();
        let score = board.score();
        let hints: &[_] = match (board.state(), round.outlook()) {
            (State::Playing, _) if under_menu => &[("Esc", "Resume")],
            _ if under_menu => &[],
            (State::Playing, _) if board.is_duel() => &[MENU],
            (State::Won | State::Lost, _) if board.is_duel() => &[],
            (State::Won | State::Lost, _) => &[("Enter", "Again"), MENU],
            (_, None) if score == 0 => &[("←↑↓→", "Steer"), FAST, ("Tab", "Auto"), MENU],
            (_, None) => &[FAST, ("Tab", "Autopilot"), MENU],
            (_, Some(Outlook::Certain)) => &[FAST, ("Tab", "Auto: will win"), MENU],
            (_, Some(Outlook::Recovering)) => &[("Tab", "Auto: getting to safety"), MENU],
            (_, Some(Outlook::BestEffort)) => &[("Tab", "Auto: no guarantee here"), MENU],
        };
        let opponent = if board.is_duel() {
            Opponent::Snake {
                score: board.score_of(Side::Second),
                goal: board.settings().goal(),
                mode: round.mode(),
            }
        } else {
            Opponent::Record {
                best: best.max(score),
                assisted: round.class().assisted,
                won: board.state() == State::Won && !under_menu,
            }
        };
        Self {
            score,
            opponent,
            muted: context.is_muted(),
            hints,
        }
    }

    pub fn draw(self, canvas: &mut Canvas) {
        canvas.clear(Ramp::Slate.shade(1));
        let score = canvas.text(Point::new(19, 1), self.score, SCORE);
        let (hints_x, muted_at) = match self.opponent {
            Opponent::Record {
                best,
                assisted,
                won,
            } => {
                canvas.sprite(Point::new(2, 1), art::fit(&art::APPLES, 14));
                let label = if assisted { "AUTO BEST" } else { "YOUR BEST" };
                canvas.text(Point::new(WIDTH - 3, 1), label, LABEL.right());
                canvas.text(Point::new(WIDTH - 3, 8), best, BEST);
                if won {
                    canvas.text(
                        Point::new(74, 1),
                        "You win!",
                        SCORE.colored(Ramp::Yellow.shade(5)),
                    );
                }
                (
                    if won {
                        218
                    } else {
                        (score.right() + WIDTH - 40) / 2
                    },
                    Point::new(WIDTH - 38, 8),
                )
            }
            Opponent::Snake { score, goal, mode } => {
                draw_rivals(canvas, score, goal, mode);
                (198, Point::new(226, 5))
            }
        };
        canvas.key_hints(Point::new(hints_x, 4), self.hints);
        if self.muted {
            canvas.sprite(muted_at, art::MUTED);
        }
    }
}

/// Each snake's head and keys, and the second's score.
fn draw_rivals(canvas: &mut Canvas, score: u32, goal: u32, mode: Mode) {
    for (side, x) in [(Side::First, 2), (Side::Second, WIDTH - 16)] {
        canvas.sprite(
            Point::new(x, 1),
            art::fit(&art::HEADS, 14).tinted(skin(side)),
        );
    }
    canvas.text(Point::new(WIDTH - 19, 1), score, SCORE.right());
    if mode == Mode::Versus {
        canvas.key(Point::new(48, 4), "WASD");
        canvas.key(Point::new(WIDTH - 75, 4), "←↑↓→");
    } else {
        let name = |side| Pen::new(skin(side).shade(5));
        canvas.text(Point::new(48, 5), "You", name(Side::First));
        canvas.text(
            Point::new(WIDTH - 48, 5),
            "Auto",
            name(Side::Second).right(),
        );
    }
    let pen = Pen::new(Ramp::Yellow.shade(5)).centered();
    canvas.text(Point::new(130, 5), format_args!("First to {goal}"), pen);
}
