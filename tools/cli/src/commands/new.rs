//! `new`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pome_abi::Role;

use crate::skeleton::{self, Language, member, standalone};
use crate::tool::{Tool, checkout};

/// Make an app, a service or a driver that works, with a test
#[derive(clap::Args)]
#[command(subcommand_value_name = "app|service|driver")]
#[command(after_help = "Examples:
  cargo xtask new app pong
  cargo xtask new app pong --lang c
  cargo xtask new service counter --lang c
  cargo xtask new driver adlib --role sound")]
pub struct Arguments {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// A small graphical app
    App {
        /// Of the program, and of its folder
        name: String,
        #[arg(long, value_name = "LANGUAGE", default_value = "rust")]
        lang: Language,
    },
    /// A server with a role of its own, and a client
    Service {
        /// Of the role, the server, and their folder
        name: String,
        #[arg(long, value_name = "LANGUAGE", default_value = "rust")]
        lang: Language,
    },
    /// A working driver for one of the built-in roles
    Driver {
        /// Of the program, and of its folder
        name: String,
        /// The role that it fills
        #[arg(long, default_value = "sound", value_parser = driven_role())]
        role: Role,
        /// C is for the sound and display roles
        #[arg(long, value_name = "LANGUAGE", default_value = "rust")]
        lang: Language,
    },
}

fn driven_role() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(Role::DRIVEN.map(Role::name))
        .map(|name| Role::from_name(&name).expect("it is one of the possible values"))
}

pub fn execute(Arguments { kind }: Arguments, tool: &Tool) -> Result<ExitCode> {
    let (name, start) = match &kind {
        Kind::App { name, .. } => (name, name.clone()),
        Kind::Service { name, .. } => (name, standalone::client_of(name)),
        Kind::Driver { name, role, .. } => (name, format!("--swap {role}={name}")),
    };
    let member_test = |kind| format!("{}_{kind}", skeleton::identifier(name));
    let (run, test) = match (tool, &kind) {
        (Tool::Xtask, Kind::App { lang, .. }) if *lang == Language::Rust => {
            member::app(&checkout()?, name)?.apply()?;
            (start, member_test("app"))
        }
        (Tool::Xtask, Kind::Driver { role, lang, .. }) if *lang == Language::Rust => {
            member::driver(&checkout()?, name, *role)?.apply()?;
            (start, member_test("driver"))
        }
        _ => {
            let kit = tool.kit()?;
            let (root, folder) = match (tool, &kind) {
                (Tool::Xtask, Kind::App { .. }) => (kit.source(), format!("apps/{name}")),
                _ => (Path::new("."), name.clone()),
            };
            let project = standalone::Project::new(kit.source(), root, &folder, name)?;
            match kind {
                Kind::App { lang, .. } => project.app(lang)?,
                Kind::Service { lang, .. } => project.service(lang)?,
                Kind::Driver { role, lang, .. } => project.driver(role, lang)?,
            }
            (format!("--app {folder} {start}"), format!("{folder}/"))
        }
    };
    let tool = tool.name();
    eprintln!("\nRun it:   {tool} run {run}");
    eprintln!("Push it:  {tool} push {name}");
    eprintln!("Test it:  {tool} test {test}");
    if let Kind::Driver { .. } = kind {
        eprintln!(
            "          {tool} conform {}",
            if test.ends_with('/') { &test } else { name }
        );
    }
    Ok(ExitCode::SUCCESS)
}
