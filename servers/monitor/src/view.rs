//! Draws the panel.

use alloc::format;
use core::time::Duration;

use gamekit::{Canvas, Color, Context, HEIGHT, Pen, Point, Ramp, Rect, WIDTH};
use pome_inspect::tasks::percent;
use pome_protocols::display::Pixels;
use pome_protocols::overlay::{CLEAR, GLASS};
use pome_rt::sys::KernelTime;

use crate::census::Node;
use crate::grid::Row;
use crate::panel::Panel;
use crate::traffic::{FLIGHT, Link, Message};

/// As many drivers as the menu has room for.
pub const MOST_CHOICES: usize = 8;

const TITLE: Rect = Rect::new(0, 31, WIDTH, 12);
const FOOT: Rect = Rect::new(0, 162, WIDTH, HEIGHT - 162);
const KEYS: Rect = Rect::new(0, HEIGHT - 12, WIDTH, 12);
/// How long a box is red after its server has been replaced.
const FLASH: Duration = Duration::from_millis(700);
const FRESH_NEWS: Duration = Duration::from_secs(4);

const TEXT: Pen = Pen::new(Ramp::Slate.shade(6));
const CAPTION: Pen = Pen::new(Ramp::Slate.shade(5)).tiny();

fn ramp_of(message: Message) -> Ramp {
    match message {
        Message::Call => Ramp::Cyan,
        Message::Notification => Ramp::Yellow,
        Message::Interrupt => Ramp::Pink,
    }
}

pub fn draw(panel: &Panel, pixels: &mut Pixels, now: KernelTime) {
    let (above, below) = pixels.split_at_mut((TITLE.y * WIDTH) as usize);
    above.fill(CLEAR);
    below.fill(GLASS);
    let canvas = &mut Canvas::new(pixels);
    draw_title(panel, canvas);
    for link in &panel.traffic.links {
        draw_link(panel, canvas, link, now);
    }
    for (row, caption) in Row::ALL
        .into_iter()
        .zip(["Drivers", "Programs", "Services"])
    {
        let at = Point::new(3, row.top() - 7);
        let end = canvas.text(at, caption, CAPTION.shadowed(Color::BLACK));
        let hidden = panel.grid.hidden(row);
        if hidden > 0 {
            let at = Point::new(end.right() + 4, at.y);
            canvas.text(
                at,
                format_args!("← {hidden} more →"),
                CAPTION.colored(Color::WHITE),
            );
        }
    }
    for node in &panel.census.nodes {
        draw_box(panel, canvas, node, now);
    }
    draw_foot(panel, canvas, now);
    if let Some(chooser) = &panel.chooser {
        let canvas = &mut canvas.clipped(chooser.menu.area());
        chooser.menu.draw(canvas, &Context::default());
    }
}

fn draw_title(panel: &Panel, canvas: &mut Canvas) {
    canvas.fill(TITLE, Ramp::Slate.shade(1));
    canvas.fill(Rect { height: 1, ..TITLE }, Ramp::Slate.shade(4));
    let at = |x| Point::new(x, TITLE.y + 3);
    let end = canvas.text(at(3), "Monitor", Pen::new(Ramp::Lime.shade(5)).bold());
    let nodes = &panel.census.nodes;
    let busy: u64 = nodes.iter().map(|node| node.load.cpu_per_mille).sum();
    let summary = format_args!("{} tasks, CPU {}%", nodes.len(), busy.min(1000) / 10);
    canvas.text(at(end.right() + 7), summary, TEXT);
    let mut at = at(WIDTH - 3).offset(0, 1);
    if !panel.is_trace_on {
        canvas.text(at, "No messages: the trace is off", CAPTION.right());
        return;
    }
    for (message, name) in [
        (Message::Interrupt, "IRQ"),
        (Message::Notification, "Wake"),
        (Message::Call, "Call"),
    ] {
        at.x = canvas.text(at, name, CAPTION.right()).x - 4;
        draw_dot(canvas, at.offset(0, 2), ramp_of(message));
        at.x -= 7;
    }
}

fn draw_dot(canvas: &mut Canvas, center: Point, ramp: Ramp) {
    canvas.fill(Rect::at(center.offset(-1, -1), 3, 3), ramp.shade(4));
    canvas.set(center, ramp.shade(7));
}

/// The way from one box to another. It leaves and enters by the sides that face each other.
fn route(from: Rect, to: Rect, message: Message) -> [Point; 4] {
    // Each link has its own place on a box's side, so that they do not all meet in one point.
    let side = if message == Message::Call { -2 } else { 2 };
    let lean = ((to.x - from.x) / 12).clamp(-20, 20);
    let (start_x, end_x) = (from.center().x + lean + side, to.center().x - lean + side);
    let (start_y, end_y, bend) = match from.y.cmp(&to.y) {
        _ if message == Message::Interrupt => (to.y - 9, to.y, 0),
        core::cmp::Ordering::Less => (from.bottom(), to.y, 0),
        core::cmp::Ordering::Greater => (from.y, to.bottom(), 0),
        // Within a row, the way goes round by the gap above it.
        core::cmp::Ordering::Equal => (from.y, to.y, -6 - side / 2),
    };
    let (start, end) = (Point::new(start_x, start_y), Point::new(end_x, end_y));
    [start, start.offset(0, bend), end.offset(0, bend), end]
}

/// The point that is `part` of the way along, out of `whole`.
fn along(route: [Point; 4], part: i32, whole: i32) -> Point {
    let length = |leg: &[Point]| (leg[1].x - leg[0].x).abs().max((leg[1].y - leg[0].y).abs());
    let mut left = route.windows(2).map(length).sum::<i32>() * part / whole;
    for leg in route.windows(2) {
        if left < length(leg) {
            let span = (leg[1] - leg[0]) * left;
            return leg[0].offset(span.x / length(leg), span.y / length(leg));
        }
        left -= length(leg);
    }
    route[3]
}

fn draw_link(panel: &Panel, canvas: &mut Canvas, link: &Link, now: KernelTime) {
    let Some((from, to)) = panel
        .grid
        .area_of(link.from)
        .zip(panel.grid.area_of(link.to))
    else {
        return;
    };
    let (route, ramp) = (route(from, to, link.message), ramp_of(link.message));
    let ages = link.dots.iter().map(|&dot| now - dot);
    let mut flying = ages.filter(|&age| age < FLIGHT).peekable();
    let shade = if flying.peek().is_some() { 3 } else { 2 };
    for leg in route.windows(2) {
        canvas.line(leg[0], leg[1], ramp.shade(shade));
    }
    for age in flying {
        let at = along(route, age.as_millis() as i32, FLIGHT.as_millis() as i32);
        draw_dot(canvas, at, ramp);
    }
}

fn draw_box(panel: &Panel, canvas: &mut Canvas, node: &Node, now: KernelTime) {
    let Some(area) = panel.grid.area_of(node.id) else {
        return;
    };
    let mut news = panel.news.iter();
    let was_just_replaced =
        news.any(|news| news.subject == Some(node.id) && now < news.time + FLASH);
    let ramp = match node.row {
        _ if was_just_replaced || node.role.is_some_and(|role| role.is_settled == 0) => Ramp::Red,
        Row::Drivers => Ramp::Blue,
        Row::Programs => Ramp::Green,
        Row::Services => Ramp::Purple,
    };
    if panel.grid.selected() == Some(node.id) {
        canvas.rounded(area.inset(-1), Color::WHITE);
    }
    canvas.rounded(area, ramp.shade(3));
    canvas.fill(
        area.inset(1),
        ramp.shade(if ramp == Ramp::Red { 3 } else { 1 }),
    );

    let inside = area.inset(2);
    let canvas = &mut canvas.clipped(inside);
    let name = node.name.as_str();
    let name = name.strip_suffix("-server").unwrap_or(name);
    let (pen, top) = (
        Pen::new(Color::WHITE),
        Point::new(area.center().x + 1, inside.y),
    );
    if pen.width(name) <= inside.width {
        canvas.text(top, name, pen.centered());
    } else {
        let pen = pen.tiny();
        let left = (top.x - pen.width(name) / 2 - 1).max(inside.x);
        canvas.text(Point::new(left, top.y + 1), name, pen);
    }

    let (load, y) = (node.load.cpu_per_mille, inside.y + 10);
    let small = CAPTION.colored(ramp.shade(6));
    canvas.text(
        Point::new(inside.x + 1, y),
        format_args!("{}%", percent(load)),
        small,
    );
    if let Some(restarts @ 1..) = node.role.map(|role| role.restarts) {
        let pen = small.colored(Ramp::Orange.shade(5)).right();
        canvas.text(
            Point::new(inside.right() - 1, y),
            format_args!("×{restarts}"),
            pen,
        );
    }
    // The square root keeps a load of 1% in sight.
    let bar = Rect::new(inside.x + 1, inside.bottom() - 3, inside.width - 2, 2);
    let width = (1000 * load).isqrt() as i32 * bar.width / 1000;
    canvas.fill(bar, ramp.shade(0));
    canvas.fill(Rect { width, ..bar }, ramp.shade(5));
}

fn draw_foot(panel: &Panel, canvas: &mut Canvas, now: KernelTime) {
    canvas.fill(FOOT, Ramp::Slate.shade(0));
    canvas.fill(Rect { height: 1, ..FOOT }, Ramp::Slate.shade(3));
    if let Some(node) = panel.selected() {
        draw_details(panel, canvas, node);
    }
    let left = Point::new(3, FOOT.y + 15);
    match panel.news.front() {
        None => _ = canvas.text(left, "Choose a driver, and kill it.", TEXT),
        Some(news) => {
            let color = match news.subject {
                _ if now >= news.time + FRESH_NEWS => Ramp::Slate.shade(6),
                Some(_) => Ramp::Yellow.shade(5),
                None => Ramp::Red.shade(5),
            };
            let end = canvas.text(left, &news.text, Pen::new(color)).right();
            let pen = Pen::new(Ramp::Slate.shade(4)).right();
            let fits = |text: &&str| end + 12 + pen.width(text) < WIDTH;
            if let Some(older) = panel
                .news
                .get(1)
                .map(|news| news.text.as_str())
                .filter(fits)
            {
                canvas.text(Point::new(WIDTH - 3, left.y), older, pen);
            }
        }
    }
    let chaos = if panel.chaos.is_some() {
        "Calm"
    } else {
        "Chaos"
    };
    let hints: &[_] = match panel.chooser {
        Some(_) => &[("↑↓", "Select"), ("Enter", "Swap"), ("Esc", "Back")],
        None => &[
            ("←↑↓→", ""),
            ("K", "Kill"),
            ("H", "Hang"),
            ("S", "Swap"),
            ("C", chaos),
            ("Esc", "Close"),
        ],
    };
    canvas.fill(KEYS, Ramp::Slate.shade(1));
    canvas.key_hints(Point::new(WIDTH / 2, KEYS.y + 1), hints);
}

/// One line on the selected task, which ends with its latest call.
fn draw_details(panel: &Panel, canvas: &mut Canvas, node: &Node) {
    let title = node.role.as_ref().map_or(node.name, |role| role.name);
    let at = Point::new(3, FOOT.y + 4);
    let end = canvas.text(at, title, Pen::new(Color::WHITE)).right();
    let facts = format!(
        "pid {}   priority {}   {} IPC/s",
        node.pid, node.priority, node.load.messages_per_second
    );
    let end = canvas
        .text(Point::new(end + 6, at.y + 2), facts, CAPTION)
        .right();
    let Some(link) = panel.traffic.latest_call_of(node.id) else {
        return;
    };
    let operation = panel
        .names
        .operation(link.latest.endpoint, link.latest.value);
    let caller = panel
        .census
        .node(link.from)
        .map_or("", |caller| caller.name.as_str());
    let pen = Pen::new(Ramp::Cyan.shade(5)).right();
    let forms = [format!("{caller} → {operation}"), operation];
    if let Some(text) = forms.iter().find(|text| end + 9 + pen.width(text) < WIDTH) {
        canvas.text(Point::new(WIDTH - 3, at.y), text, pen);
    }
}
