//! The outside half of the `gauge` program, and the table of what it finds.

pub mod plot;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use pome_harness::{Machine, Options};
use pome_scenario::Scenario;
use serde_json::json;

use crate::conform::drills::status;

pub struct Row {
    pub figure: &'static str,
    pub unit: &'static str,
    /// What `gauge` calls it, and how many decimals its last digits are.
    key: &'static str,
    decimals: usize,
}

const fn row(figure: &'static str, unit: &'static str, key: &'static str, decimals: usize) -> Row {
    Row {
        figure,
        unit,
        key,
        decimals,
    }
}

pub const ROWS: [Row; 6] = [
    row("median latency", "us", "median_ns", 3),
    row("99th percentile latency", "us", "p99_ns", 3),
    row("cost of an operation", "instructions", "instructions", 0),
    row("idle cost", "instructions/s", "idle", 0),
    row("memory", "KiB", "memory_kib", 0),
    row("recovery time", "us", "recovery_us", 0),
];

impl Row {
    pub fn show(&self, value: u64) -> String {
        let decimals = self.decimals;
        format!("{:.decimals$}", value as f64 / 10_f64.powi(decimals as i32))
    }
}

/// One for each of [`ROWS`].
pub type Figures = [u64; ROWS.len()];

pub enum Work {
    /// With what its operation is.
    BuiltIn(&'static str),
    Scenario(PathBuf, Scenario),
}

impl Work {
    pub fn built_in(role: &str) -> Option<Self> {
        Some(Self::BuiltIn(match role {
            "disk" | "files" => {
                let name = "files.scenario";
                let scenario = Scenario::parse(name, include_bytes!("files.scenario"));
                return Some(Self::Scenario(name.into(), scenario.expect("it is valid")));
            }
            "display" => "presenting a frame",
            "sound" => "starting a note",
            "clock" => "waking a sleeper",
            "keyboard" => "bringing a key to the app",
            "serial" => "printing a line",
            _ => return None,
        }))
    }
}

impl fmt::Display for Work {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BuiltIn(operation) => formatter.write_str(operation),
            Self::Scenario(path, _) => write!(formatter, "a call in {}", path.display()),
        }
    }
}

/// The machine must boot with the driver in its role, and have the drills.
pub fn measure(machine: Options, role: &str, driver: &str, work: &Work) -> Result<Figures> {
    let machine = machine.sb16().count_instructions();
    let machine = machine.arguments(["-rtc", "clock=vm,base=2031-03-04T12:00:00"]);
    // Built-in work starts by itself, so that nothing in its timing depends on the host.
    let mut pome = match work {
        Work::BuiltIn(_) => machine.command_line(&format!("gauge work {role}")).boot()?,
        Work::Scenario(..) => machine.record_sound().boot()?,
    };
    match work {
        Work::BuiltIn(_) if role == "keyboard" => press_keys(&mut pome)?,
        Work::BuiltIn(_) => {}
        Work::Scenario(path, scenario) => {
            pome.run("trace on")?;
            scenario.play(&mut pome).map_err(|failure| {
                let (file, line) = (path.display(), failure.line);
                anyhow!(
                    "{file}:{line}: expected {}, and saw:\n{}",
                    failure.expected,
                    failure.seen
                )
            })?;
            pome.run(&format!("gauge review {role} &"))?;
        }
    }
    let figures = pome.wait_until("the figures", |pome| {
        let line = pome
            .log()
            .iter()
            .find(|line| line.text.starts_with("gauge: median"));
        let figures = line.map(|line| ROWS.map(|row| line.fields().number(row.key)));
        let text = pome.unread_text();
        let error = text
            .split_once("error: ")
            .and_then(|(_, rest)| rest.split_once('\n'));
        Ok(figures
            .map(Ok)
            .or(error.map(|(error, _)| Err(anyhow!("{error}")))))
    });
    let mut from_init = pome.log().iter().filter(|line| line.task == "init");
    if let Some(complaint) = from_init.find(|line| line.level != "INFO") {
        bail!("{}", complaint.text);
    }
    let figures = figures??;
    let last = status(&mut pome, role)?;
    ensure!(
        last["driver"] == *driver,
        "the work has put {} in its place",
        &last["driver"]
    );
    Ok(figures)
}

/// QEMU queues these, and presses one every 3 ms by the guest's clock.
fn press_keys(pome: &mut Machine) -> Result<()> {
    pome.wait_for_log("gauge: ready")?;
    let keys = vec![json!({ "type": "qcode", "data": "a" }); 201];
    Ok(pome
        .qmp("send-key", json!({ "keys": keys, "hold-time": 3 }))
        .map(drop)?)
}

pub struct Comparison {
    pub role: String,
    /// What one operation is.
    pub work: String,
    /// Each driver's name and figures.
    pub columns: Vec<(String, Figures)>,
}

impl Comparison {
    /// The header, and then a record for each figure.
    fn records(&self) -> Vec<Vec<String>> {
        let names = self.columns.iter().map(|(name, _)| name.clone());
        let mut records = vec![
            ["figure".into(), "unit".into()]
                .into_iter()
                .chain(names)
                .collect(),
        ];
        for (index, row) in ROWS.iter().enumerate() {
            let values = self
                .columns
                .iter()
                .map(|(_, figures)| row.show(figures[index]));
            records.push(
                [row.figure.into(), row.unit.into()]
                    .into_iter()
                    .chain(values)
                    .collect(),
            );
        }
        records
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        self.records()
            .iter()
            .try_for_each(|record| writer.write_record(record))?;
        Ok(writer.into_inner()?)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            formatter,
            "An operation is {}. Times are at one instruction a nanosecond.",
            self.work
        )?;
        for record in self.records() {
            write!(formatter, "{:25}{:15}", record[0], record[1])?;
            record[2..]
                .iter()
                .try_for_each(|value| write!(formatter, " {value:>14}"))?;
            writeln!(formatter)?;
        }
        Ok(())
    }
}
