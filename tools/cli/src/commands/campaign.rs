//! `cargo xtask campaign`

use std::io::{BufRead, BufReader};
use std::process::{ExitCode, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::ValueEnum;
use pome_build::Workspace;

use crate::install;

/// Run the long checks, of which `test` runs short forms, and print a table
#[derive(clap::Args)]
pub struct Arguments {
    /// Which to run [default: all, which takes about an hour on two cores]
    campaigns: Vec<Campaign>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Campaign {
    /// Every state of the kernel's core, its assembly against its Rust, and planted bugs
    Kernel,
    /// 1,000 bit flips in drivers, under a game
    Flips,
    /// 750 bit flips in the file system and the disks' drivers, under a writer
    Storage,
    /// 30,000 faults over every role
    Chaos,
    /// 100 million random calls
    Fuzz,
}

impl Campaign {
    /// What to pass to `cargo test` to find its ignored tests.
    fn tests(self) -> &'static [&'static str] {
        match self {
            Self::Kernel => &["--test=verify", "--package=pome-kernel"],
            Self::Flips => &["--test=qemu", "--package=pome-tests", "long_flips"],
            Self::Storage => &["--test=qemu", "--package=pome-tests", "long_storage_flips"],
            Self::Chaos => &["--test=qemu", "--package=pome-tests", "long_chaos"],
            Self::Fuzz => &["--test=qemu", "--package=pome-tests", "long_fuzz"],
        }
    }

    /// Whether it has passed, and what it says of itself.
    fn run(self, workspace: &Workspace) -> Result<(bool, Vec<String>)> {
        let mut cargo = workspace.cargo("test");
        cargo
            .args(self.tests())
            .args(["--", "--ignored", "--nocapture"]);
        let mut child = cargo
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start cargo")?;
        let mut results = Vec::new();
        for line in BufReader::new(child.stdout.take().expect("stdout is piped")).lines() {
            let line = line?;
            eprintln!("{line}");
            results.extend(
                line.split_once("campaign: ")
                    .map(|(_, result)| result.to_owned()),
            );
        }
        Ok((child.wait()?.success() && !results.is_empty(), results))
    }
}

pub fn execute(arguments: Arguments, workspace: &Workspace) -> Result<ExitCode> {
    install::ensure_qemu()?;
    let is_chosen = |campaign: &&Campaign| {
        arguments.campaigns.is_empty() || arguments.campaigns.contains(campaign)
    };
    let mut table = format!(
        "{:9} {:7} {:>7}  Result\n",
        "Campaign", "Verdict", "Minutes"
    );
    let mut all_passed = true;
    for campaign in Campaign::value_variants().iter().filter(is_chosen) {
        let start = Instant::now();
        let (has_passed, results) = campaign.run(workspace)?;
        all_passed &= has_passed;
        let name = campaign.to_possible_value().expect("none is hidden");
        let heading = format!(
            "{:9} {:7} {:7.1}  ",
            name.get_name(),
            if has_passed { "passed" } else { "FAILED" },
            start.elapsed().as_secs_f64() / 60.0
        );
        let indent = format!("\n{}", " ".repeat(heading.len()));
        table += &format!("{heading}{}\n", results.join(&indent));
    }
    print!("{table}");
    Ok(if all_passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
