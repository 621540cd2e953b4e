//! A comparison as a picture: a pair of bars for each figure, each pair on a scale of its own.

use svg::Document;
use svg::node::element::{Rectangle, Text};

use super::{Comparison, ROWS};

const COLOURS: [&str; 2] = ["#2b6cb0", "#dd7a1f"];
const WIDTH: usize = 720;
const MARGIN: usize = 24;
const TOP: usize = 112;
const ROW_HEIGHT: usize = 58;
const BAR_HEIGHT: usize = 18;
const BARS_LEFT: usize = 216;
const LONGEST_BAR: f64 = 390.0;

fn text(x: usize, y: usize, words: impl Into<String>) -> Text {
    Text::new(words).set("x", x).set("y", y)
}

fn note(x: usize, y: usize, words: impl Into<String>) -> Text {
    text(x, y, words)
        .set("fill", "#5a6472")
        .set("font-size", 12)
}

fn bar(x: usize, y: usize, (width, height): (usize, usize), colour: &str) -> Rectangle {
    let bar = Rectangle::new().set("x", x).set("y", y).set("fill", colour);
    bar.set("width", width).set("height", height)
}

pub fn svg(comparison: &Comparison) -> String {
    let Comparison {
        role,
        work,
        columns,
    } = comparison;
    let height = TOP + ROWS.len() * ROW_HEIGHT + MARGIN / 2;
    let title = format!("{} and {} in the {role} role", columns[0].0, columns[1].0);
    let subtitle = format!(
        "An operation is {work}. Times are at one instruction a nanosecond. Shorter is better."
    );
    let mut plot = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("width", WIDTH)
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", 14)
        .set("fill", "#1a202c")
        .add(bar(0, 0, (WIDTH, height), "white"))
        .add(
            text(MARGIN, 36, title)
                .set("font-size", 19)
                .set("font-weight", "bold"),
        )
        .add(note(MARGIN, 58, subtitle));

    for (place, ((name, _), colour)) in columns.iter().zip(COLOURS).enumerate() {
        let x = BARS_LEFT + place * 220;
        plot = plot
            .add(bar(x, 78, (12, 12), colour))
            .add(text(x + 18, 89, name));
    }
    for (index, row) in ROWS.iter().enumerate() {
        let top = TOP + index * ROW_HEIGHT;
        plot = plot
            .add(bar(MARGIN, top - 10, (WIDTH - 2 * MARGIN, 1), "#e2e8f0"))
            .add(text(MARGIN, top + 15, row.figure))
            .add(note(MARGIN, top + 32, row.unit.replace("us", "µs")));
        let values = [0, 1].map(|column| columns[column].1[index]);
        let largest = values[0].max(values[1]).max(1);
        for (place, (value, colour)) in values.into_iter().zip(COLOURS).enumerate() {
            let y = top + place * (BAR_HEIGHT + 2);
            let length = (LONGEST_BAR * value as f64 / largest as f64).ceil() as usize;
            plot = plot
                .add(bar(BARS_LEFT, y, (length, BAR_HEIGHT), colour))
                .add(text(BARS_LEFT + length + 6, y + 14, row.show(value)).set("font-size", 13));
        }
    }
    format!("{plot}\n")
}
