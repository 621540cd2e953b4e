//! The cost of files and pipes in guest instructions, each as the difference between two amounts of work.

use anyhow::{Result, ensure};
use pome_harness::{Machine, Options};
use tempfile::TempDir;

use super::Figure;
use crate::disk;

/// The work, the name in the table, the two amounts, and the target.
type Row = (&'static str, &'static str, [u32; 2], u32);

const ROWS: [Row; 5] = [
    (
        "save",
        "Truncate, write 4 KiB, fsync and close",
        [20, 120],
        46_000,
    ),
    ("stat", "`stat` of a file seen before", [1000, 11_000], 1550),
    ("load", "Open, read 4 KiB and close", [1000, 11_000], 4100),
    (
        "write",
        "Write a MiB, with fsync at the end",
        [4, 20],
        1_570_000,
    ),
    ("read", "Read a MiB that is not cached", [4, 20], 520_000),
];

fn boot(options: &Options) -> Result<(Machine, TempDir)> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("disk.img");
    disk::create(&path, 512)?;
    // The machine must idle in real time, since it waits for the host's disk.
    let options = options.clone().disk(path).arguments(["-icount", "shift=0"]);
    let mut machine = options.boot()?;
    machine.run("filebench save 1")?;
    Ok((machine, folder))
}

fn cost(machine: &mut Machine, command: &str, amounts: [u32; 2], before: &[&str]) -> Result<f64> {
    let mut measure = |amount| {
        before
            .iter()
            .try_for_each(|command| machine.run(command).map(drop))?;
        let start = machine.instructions()?;
        let output = machine.run(&format!("{command} {amount}"))?;
        ensure!(output.ends_with(&format!("={amount}")), "{output}");
        Ok(machine.instructions()? as f64 - start as f64)
    };
    let (less, more) = (measure(amounts[0])?, measure(amounts[1])?);
    Ok((more - less) / f64::from(amounts[1] - amounts[0]))
}

/// The rows of `filebench`, with `scale` times the usual amounts.
pub fn costs(options: &Options, scale: u32) -> Result<Vec<Figure>> {
    measure(options, &ROWS, scale)
}

/// Those rows that do not wait for the host's disk, and so come out the same each time.
pub fn cached_costs(options: &Options) -> Result<Vec<Figure>> {
    measure(options, &ROWS[1..3], 1)
}

fn measure(options: &Options, rows: &[Row], scale: u32) -> Result<Vec<Figure>> {
    let (mut machine, _disk) = boot(options)?;
    let measure = |&(work, title, amounts, target): &Row| {
        // Each run starts with no large file to remove, or with nothing in the cache.
        let before: &[&str] = match work {
            "write" => &["filebench write 0"],
            "read" => &["reset files", "df"],
            _ => &[],
        };
        let (command, amounts) = (format!("filebench {work}"), amounts.map(|it| it * scale));
        let cost = cost(&mut machine, &command, amounts, before)?;
        let title = if scale == 1 {
            title.into()
        } else {
            format!("{title}, × {scale}")
        };
        Ok(Figure::new(title, cost, "instructions").at_most(target))
    };
    rows.iter().map(measure).collect()
}

/// One byte to a child in C, and back.
pub fn pipes(options: &Options) -> Result<Vec<Figure>> {
    let mut machine = options.clone().arguments(["-icount", "shift=0"]).boot()?;
    let cost = cost(&mut machine, "processes rounds", [1000, 11_000], &[])?;
    let figure = Figure::new(
        "A byte there and back, through two pipes",
        cost,
        "instructions",
    );
    Ok(vec![figure.at_most(4000)])
}

/// What it costs to make, read, list and remove one more file, in a small folder and in a large one.
pub fn crowding(options: &Options) -> Result<Vec<Figure>> {
    let (mut machine, _disk) = boot(options)?;
    let measure = |count: u32| {
        let cost = cost(&mut machine, "scribe crowd", [count / 2, count], &[])?;
        Ok(Figure::new(
            format!("A file's whole life, among {count}"),
            cost,
            "instructions",
        ))
    };
    [500, 5000].into_iter().map(measure).collect()
}
