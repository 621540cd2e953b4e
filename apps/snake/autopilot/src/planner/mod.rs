//! Suggests quick routes to an apple.
//!
//! The shortest route is seldom the best: the body that it lays down stays for a
//! whole length of the snake, in the way of the apples to come. So a `beam` of
//! routes is judged on time, with a bonus for hugging the body and a penalty for
//! shutting cells off, which `timetable` detects. `guide` estimates the time to go.

mod agenda;
mod beam;
mod guide;
pub mod timetable;

use alloc::vec::Vec;

use self::{beam::Beam, guide::Guide, timetable::Timetable};
use crate::{
    body::Body,
    field::{Field, Spot},
    streets::Streets,
};

/// The work that one plan may do, in rough instructions.
const BUDGET: usize = 2_400_000;
/// What one pass over the field takes for each cell, on the streets.
const PASS_WORK: usize = 130;

/// Where a route may go.
#[derive(Clone, Copy)]
pub struct Roads<'a> {
    pub field: &'a Field,
    pub streets: &'a Streets,
    /// Any way at all, and not only along the streets.
    pub is_cross_country: bool,
}

impl Roads<'_> {
    /// On the streets, these are in the order `ROUND`, `ACROSS`.
    #[inline]
    fn exits(&self, spot: Spot) -> &[Spot] {
        match self.is_cross_country {
            true => self.field.neighbours(spot),
            false => &self.streets.at(spot).exits,
        }
    }

    #[inline]
    fn entries(&self, spot: Spot) -> &[Spot] {
        match self.is_cross_country {
            true => self.field.neighbours(spot),
            false => &self.streets.at(spot).entries,
        }
    }
}

/// Routes from the head to a first apple, best first. They may be unsafe.
pub fn routes(roads: Roads, body: &Body, apples: &[Spot]) -> impl Iterator<Item = Vec<Spot>> {
    let Roads { field, streets, .. } = roads;
    // On a large field there is time to look at fewer apples and offer fewer routes.
    let ways_on = if roads.is_cross_country { 3 } else { 2 };
    let pass = field.size().area() * PASS_WORK * ways_on / 2;
    let affordable = (BUDGET / 3 / pass).clamp(1, guide::MAX_TARGETS);
    let targets = affordable.min(apples.len());

    let timetable = Timetable::new(field, streets, body);
    let guide = Guide::new(roads, &timetable, body.head(), apples, targets);
    let budget = (BUDGET - (targets + 1) * pass) * 2 / ways_on;
    Beam::new(roads, &timetable, &guide, body)
        .search(budget, affordable + 1)
        .into_iter()
}
