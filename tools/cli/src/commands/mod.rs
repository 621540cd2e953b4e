//! One file per subcommand. Each has an `Arguments`, whose comment is the command's help, and an
//! `execute`. To add one, write that file and name it here.

mod bench;
mod build;
mod campaign;
mod cargo;
mod compare;
mod conform;
mod disk;
mod dist;
mod doctor;
mod exec;
mod grade;
mod iso;
mod lab;
mod lint;
mod new;
mod pictures;
mod push;
mod run;
mod test;

use std::process::ExitCode;

use anyhow::Result;

use crate::scenarios;
use crate::tool::{Tool, checkout};

#[derive(clap::Subcommand)]
pub enum Shared {
    Run(run::Arguments),
    Exec(exec::Arguments),
    Build(build::Arguments),
    New(new::Arguments),
    Push(push::Arguments),
    Conform(conform::Arguments),
    Compare(compare::Arguments),
    Lab(lab::Arguments),
    Grade(grade::Arguments),
    Disk(disk::Arguments),
    Iso(iso::Arguments),
    Doctor(doctor::Arguments),
}

#[derive(clap::Subcommand)]
pub enum Installed {
    #[command(flatten)]
    Shared(Shared),
    Test(scenarios::Arguments),
}

#[derive(clap::Subcommand)]
pub enum InCheckout {
    #[command(flatten)]
    Shared(Shared),
    Test(test::Arguments),
    Lint(lint::Arguments),
    Bench(bench::Arguments),
    Campaign(campaign::Arguments),
    Dist(dist::Arguments),
    Pictures(pictures::Arguments),
    Cargo(cargo::Arguments),
}

impl Shared {
    fn execute(self, tool: &Tool) -> Result<ExitCode> {
        match self {
            Self::Run(arguments) => run::execute(arguments, tool),
            Self::Exec(arguments) => exec::execute(arguments, tool),
            Self::Build(arguments) => build::execute(arguments, tool),
            Self::New(arguments) => new::execute(arguments, tool),
            Self::Push(arguments) => push::execute(arguments, tool),
            Self::Conform(arguments) => conform::execute(arguments, tool),
            Self::Compare(arguments) => compare::execute(arguments, tool),
            Self::Lab(arguments) => lab::execute(arguments, tool),
            Self::Grade(arguments) => grade::execute(arguments, tool),
            Self::Disk(arguments) => disk::execute(arguments),
            Self::Iso(arguments) => iso::execute(arguments, tool),
            Self::Doctor(arguments) => doctor::execute(arguments, tool),
        }
    }
}

impl Installed {
    pub fn execute(self, tool: &Tool) -> Result<ExitCode> {
        match self {
            Self::Shared(command) => command.execute(tool),
            Self::Test(arguments) => scenarios::execute(&arguments.files, &arguments.options, tool),
        }
    }
}

impl InCheckout {
    pub fn execute(self) -> Result<ExitCode> {
        match self {
            Self::Shared(command) => command.execute(&Tool::Xtask),
            Self::Test(arguments) => test::execute(arguments),
            Self::Lint(arguments) => lint::execute(arguments, &checkout()?),
            Self::Bench(arguments) => bench::execute(arguments, &checkout()?),
            Self::Campaign(arguments) => campaign::execute(arguments, &checkout()?),
            Self::Dist(arguments) => dist::execute(arguments, &checkout()?),
            Self::Pictures(arguments) => pictures::execute(arguments, &checkout()?),
            Self::Cargo(arguments) => cargo::execute(arguments, &checkout()?),
        }
    }
}
