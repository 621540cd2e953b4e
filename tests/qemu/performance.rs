//! Guards the figures that are counted in instructions, and so do not depend on the host.

use anyhow::Result;
use pome_cli::bench::{Figure, counts};
use pome_tests::{Options, machine};

fn guard(measure: fn(&Options) -> Result<Vec<Figure>>, figures: usize) -> Result<()> {
    let measured = measure(&machine())?;
    assert_eq!(measured.len(), figures);
    for figure in measured {
        assert!(figure.meets_target(), "\n{}\n{figure}", Figure::HEADER);
    }
    Ok(())
}

#[test]
fn round_trips_cost_less_than_half_of_sel4s() -> Result<()> {
    guard(counts::round_trips, 4)
}

#[test]
fn a_round_trip_costs_the_same_among_200_tasks() -> Result<()> {
    guard(counts::crowding, 1)
}

#[test]
fn a_key_reaches_the_driver_and_the_app_in_few_instructions() -> Result<()> {
    guard(counts::key_press, 3)
}

#[test]
fn the_idle_prompt_is_idle() -> Result<()> {
    guard(counts::idle, 1)
}

#[test]
fn snake_needs_few_switches_and_little_cpu() -> Result<()> {
    guard(counts::snake, 2)
}
