//! The snake and the apples. A frame works out how every cell should look and
//! repaints those that look otherwise. Each cell is clipped to itself, so a
//! head that slides over the edge comes in on the far side with no more ado.

use alloc::{vec, vec::Vec};

use gamekit::{Canvas, Picture, Ramp, Rect, Sprite};
use snake_rules::{Cell, Direction, Segment, State};

use super::layout::{Layout, unit};
use super::pose::Pose;
use super::tube::{CELL, TAPER, Tube, TubePainter};
use super::{art, ground};

/// All that shows in one cell, from the bottom up.
#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    apple: bool,
    /// The head may be coming into the cell that the tail is leaving.
    leaving: Option<Tube>,
    body: Option<Tube>,
    head: Option<Head>,
}

#[derive(Clone, Copy, PartialEq)]
struct Head {
    facing: Direction,
    /// How many pixels it is past this cell; negative if it has yet to arrive.
    past: i16,
    skin: Ramp,
    alive: bool,
    tongue: bool,
}

pub struct Field {
    layout: Layout,
    ground: Picture,
    tubes: TubePainter,
    shown: Vec<Look>,
}

impl Field {
    /// Covers the screen with an empty field.
    pub fn new(canvas: &mut Canvas, layout: Layout, rocks: &[Cell]) -> Self {
        let ground = ground::draw(&layout, rocks);
        canvas.copy(&ground, Rect::SCREEN);
        Self {
            layout,
            ground,
            tubes: TubePainter::new(layout.cell),
            shown: vec![Look::default(); layout.size.area()],
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, apples: &[Cell], poses: &[Pose]) {
        let mut looks = vec![Look::default(); self.layout.size.area()];
        for &apple in apples {
            looks[self.layout.size.index(apple)].apple = true;
        }
        for pose in poses {
            self.place(&mut looks, pose);
        }
        for ((cell, look), shown) in self.layout.size.cells().zip(&looks).zip(&self.shown) {
            if look != shown {
                self.paint(canvas, self.layout.square(cell), look);
            }
        }
        self.shown = looks;
    }

    /// Paints over whatever else has been drawn in `area`.
    pub fn restore(&self, canvas: &mut Canvas, area: Rect) {
        canvas.copy(&self.ground, area);
        for (cell, look) in self.layout.size.cells().zip(&self.shown) {
            let square = self.layout.square(cell);
            if *look != Look::default() && !square.intersection(area).is_empty() {
                self.paint(canvas, square, look);
            }
        }
    }

    fn place(&self, looks: &mut [Look], pose: &Pose) {
        let size = self.layout.size;
        for (index, &segment) in pose.body.iter().enumerate() {
            looks[size.index(segment.cell)].body = Some(tube(pose, index, segment));
        }
        if let Some(segment) = pose.vacated {
            looks[size.index(segment.cell)].leaving = Some(tube(pose, pose.body.len(), segment));
        }

        let front = pose.body[0];
        looks[size.index(front.cell)].apple = pose.eating && pose.slide < CELL;
        let neck = pose
            .body
            .get(1)
            .or(pose.vacated.as_ref())
            .map(|neck| neck.cell);
        let slid = pose.slide * self.layout.cell / CELL;
        for (cells_on, cell) in (0..).zip([neck, Some(front.cell), pose.tongue]) {
            let Some(cell) = cell else { continue };
            let head = &mut looks[size.index(cell)].head;
            // A tongue gives way to the other snake's face.
            if head.is_some() && Some(cell) == pose.tongue {
                continue;
            }
            *head = Some(Head {
                facing: front.entered,
                past: (slid - cells_on * self.layout.cell) as i16,
                skin: pose.skin(0),
                alive: pose.state != State::Lost,
                tongue: pose.tongue.is_some(),
            });
        }
    }

    fn paint(&self, canvas: &mut Canvas, square: Rect, look: &Look) {
        let (canvas, corner) = (&mut canvas.clipped(square), square.corner());
        canvas.copy(&self.ground, square);
        if look.apple {
            canvas.sprite(corner, art::fit(&art::APPLES, square.width));
        }
        for tube in [look.leaving, look.body].into_iter().flatten() {
            self.tubes.draw(canvas, corner, tube);
        }
        if let Some(head) = look.head {
            let ahead = |pixels| corner + unit(head.facing) * pixels;
            let turned =
                |sprites: &[Sprite]| art::fit(sprites, square.width).rotated(head.facing as i32);
            if head.tongue {
                canvas.sprite(
                    ahead(i32::from(head.past) + square.width),
                    turned(&art::TONGUES),
                );
            }
            let face = if head.alive {
                &art::HEADS
            } else {
                &art::DEAD_HEADS
            };
            canvas.sprite(ahead(head.past.into()), turned(face).tinted(head.skin));
        }
    }
}

/// The tube of the segment that is `index` behind the head.
fn tube(pose: &Pose, index: usize, segment: Segment) -> Tube {
    let to_go = CELL - pose.slide;
    let behind_head = index as i32 * CELL;
    let before_tail = (pose.body.len() as i32 - 1) * CELL - behind_head;
    let bulge = match (segment.bulge, index) {
        // An apple swells the neck only once the head has passed over it.
        (true, 0) => 0,
        (true, _) => CELL,
        (false, _) if pose.digesting && before_tail == 0 => to_go,
        (false, _) => 0,
    };
    Tube {
        entered: segment.entered,
        exited: segment.exited,
        skin: pose.skin(index),
        from_tip: (before_tail + pose.vacated.map_or(0, |_| to_go)).min(TAPER) as i16,
        length: (behind_head + CELL / 2 - to_go).min(CELL) as i16,
        bulge: bulge as i16,
    }
}
