//! Holds the figures that are counted in instructions, and so do not depend on the host, to those
//! that the manual gives.

use anyhow::Result;
use pome_cli::bench::{Figure, counts, files};
use pome_tests::{Options, machine_with_apps, shipped_machine};

const MANUAL: &str = include_str!("../../docs/performance.md");
const TOLERANCE: f64 = 0.03;

fn published(name: &str) -> f64 {
    let mut rows = MANUAL.lines();
    let rest = rows.find_map(|row| row.strip_prefix(&format!("| {name} | ")));
    let rest = rest.unwrap_or_else(|| panic!("docs/performance.md has no row for `{name}`"));
    let cell = rest.split([' ', '%']).next().unwrap();
    cell.replace(',', "").parse().unwrap()
}

fn guard(figures: &[Figure]) {
    assert!(!figures.is_empty());
    for figure in figures {
        let expected = published(&figure.name);
        assert!(
            (figure.value - expected).abs() <= expected * TOLERANCE,
            "docs/performance.md says {expected}, which is more than 3% from:\n{}\n{figure}",
            Figure::HEADER
        );
    }
}

fn with_programs() -> Options {
    machine_with_apps(&counts::PROGRAMS)
}

#[test]
fn round_trips_cost_what_the_manual_says() -> Result<()> {
    guard(&counts::round_trips(&with_programs())?);
    Ok(())
}

#[test]
fn a_service_costs_the_kernel_no_more_than_a_built_in_role() -> Result<()> {
    let figures = counts::kernel_share(&with_programs())?;
    guard(&figures);
    assert!(figures[1].value <= figures[0].value, "{figures:?}");
    Ok(())
}

#[test]
fn a_round_trip_costs_the_same_among_200_tasks() -> Result<()> {
    guard(&counts::crowding(&shipped_machine())?);
    Ok(())
}

#[test]
fn a_key_reaches_the_driver_and_the_app_in_few_instructions() -> Result<()> {
    guard(&counts::key_press(&shipped_machine())?);
    Ok(())
}

#[test]
fn cached_files_cost_what_the_manual_says() -> Result<()> {
    guard(&files::cached_costs(&with_programs())?);
    Ok(())
}

#[test]
fn pipes_cost_what_the_manual_says() -> Result<()> {
    guard(&files::pipes(&with_programs())?);
    Ok(())
}

#[test]
fn the_idle_prompt_is_idle() -> Result<()> {
    guard(&counts::idle(&shipped_machine())?);
    Ok(())
}

#[test]
fn snake_needs_few_switches_and_little_cpu() -> Result<()> {
    let figures = counts::snake(&shipped_machine())?;
    guard(&figures[..1]);
    // The load depends on how the game was compiled, which is incrementally or not.
    assert!(figures[1].meets_target(), "{}", figures[1]);
    Ok(())
}

#[test]
fn vbe_shows_a_whole_frame_in_few_instructions() -> Result<()> {
    guard(&counts::full_frame(&with_programs())?);
    Ok(())
}
