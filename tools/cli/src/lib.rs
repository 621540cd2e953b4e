//! The commands of `cargo xtask`, and of `pome`, which has those that need no checkout.

#![forbid(unsafe_code)]

pub mod bench;
mod commands;
mod compare;
pub mod conform;
mod debugging;
mod desktop;
pub mod disk;
pub mod grade;
mod hardware;
mod image;
mod install;
pub mod lab;
mod running;
mod scenarios;
mod skeleton;
mod terminal;
mod tool;
mod tracing;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Command, Subcommand};

use commands::{InCheckout, Installed};
pub use pome_build::Bundle;
use pome_harness::TemporaryFolder;
use tool::Tool;

const EXAMPLES: &str = "\
Examples:
  cargo xtask run snake
  cargo xtask run --swap display=vbe tetris --level 5
  cargo xtask new app pong --lang c
  cargo xtask run --app FOLDER
  cargo xtask doctor

Each command has a --help of its own.";

/// Carries out this process's command line, in the checkout around the current folder.
pub fn xtask() -> ExitCode {
    let command = parse::<InCheckout>(&Tool::Xtask);
    carry_out(|| command.execute())
}

/// Carries out this process's command line, with the source in `bundle`.
pub fn pome(bundle: Bundle) -> ExitCode {
    let tool = Tool::Installed(bundle);
    let command = parse::<Installed>(&tool);
    carry_out(|| command.execute(&tool))
}

fn parse<Commands: Subcommand>(tool: &Tool) -> Commands {
    let matches = interface::<Commands>(tool.name()).get_matches();
    Commands::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

fn interface<Commands: Subcommand>(name: &'static str) -> Command {
    let command = Commands::augment_subcommands(Command::new(name))
        .bin_name(name)
        .version(env!("CARGO_PKG_VERSION"))
        .about("Builds, runs and tests Pome, a small microkernel, and programs for it")
        .after_help(EXAMPLES)
        .subcommand_required(true)
        .arg_required_else_help(true);
    with_examples_for(name, command)
}

/// The examples are written once, for `cargo xtask`.
fn with_examples_for(name: &str, command: Command) -> Command {
    let examples = command.get_after_help().map(ToString::to_string);
    let command = command.mut_subcommands(|it| with_examples_for(name, it));
    match examples {
        Some(examples) => command.after_help(examples.replace(Tool::Xtask.name(), name)),
        None => command,
    }
}

fn carry_out(command: impl FnOnce() -> Result<ExitCode>) -> ExitCode {
    // If there can be none, only a command that needs a temporary file fails.
    let _temporary = TemporaryFolder::for_this_process();
    command().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_help(root: Command) -> usize {
        let (name, mut count) = (root.get_name(), 0);
        for command in root.get_subcommands().chain([&root]) {
            let help = command.clone().render_long_help().to_string();
            assert!(name == "cargo xtask" || !help.contains("xtask"), "{help}");
            let examples = help.lines().filter_map(|it| it.trim().strip_prefix(name));
            for example in examples.filter(|it| it.starts_with(' ')) {
                let words = [name].into_iter().chain(example.split_whitespace());
                let outcome = root.clone().try_get_matches_from(words);
                assert!(outcome.is_ok(), "{example}: {outcome:?}");
                count += 1;
            }
        }
        count
    }

    #[test]
    fn every_example_in_the_help_is_a_command() {
        assert!(check_help(interface::<InCheckout>("cargo xtask")) >= 15);
        assert!(check_help(interface::<Installed>("pome")) >= 15);
    }
}
