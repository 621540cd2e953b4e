//! `lab`

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use pome_build::Kit;
use pome_build::process::status;

use crate::grade::{Confinement, Grader, Rubric};
use crate::lab::{self, Lab, Version};
use crate::tool::Tool;

/// List the labs, write one out, or check your work on it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask lab
  cargo xtask lab ipc --out ipc
  cargo xtask lab ipc --check ipc
  cargo xtask lab ipc --lang rust --solution --out ipc-solution")]
pub struct Arguments {
    /// The lab. Without it, the labs are listed
    name: Option<String>,
    /// Write the handout and the skeleton to this folder, which must be new or empty
    #[arg(long, value_name = "DIR", requires = "name", group = "action")]
    out: Option<PathBuf>,
    /// Run the public checks on your work in DIR [default: the current folder]
    #[arg(long, value_name = "DIR", requires = "name", group = "action")]
    #[arg(num_args = 0..=1, default_missing_value = ".")]
    check: Option<PathBuf>,
    /// Run only this check (repeatable)
    #[arg(long, value_name = "CHECK", requires = "check")]
    only: Vec<String>,
    /// Write the solution in place of the skeleton
    #[arg(long, requires = "out")]
    solution: bool,
    /// Where the lab leaves the choice [default: c]
    #[arg(long, value_name = "LANGUAGE", value_parser = lab::LANGUAGES, requires = "out")]
    lang: Option<String>,
}

pub fn execute(arguments: Arguments, tool: &Tool) -> Result<ExitCode> {
    let kit = tool.kit()?;
    let Some(name) = &arguments.name else {
        return list(kit.source(), tool);
    };
    let lab = Lab::find(kit.source(), name)?;
    let out = match (&arguments.out, &arguments.check) {
        (Some(out), _) => out,
        (None, Some(work)) => return check(&lab, work, &arguments.only, &kit),
        (None, None) => bail!(
            "start it with `{0} lab {name} --out {name}`, and check it with `{0} lab {name} --check`",
            tool.name()
        ),
    };
    let version = match arguments.solution {
        true => Version::Solution,
        false => Version::Skeleton,
    };
    let files = lab.files(version, arguments.lang.as_deref())?;
    lab.write(&files, out)?;
    for file in files.keys() {
        status("Created", out.join(file).display());
    }
    eprintln!("\nStart with:    {}", out.join(lab::HANDOUT).display());
    eprintln!("Pome's source: {}", kit.source().display());
    Ok(ExitCode::SUCCESS)
}

fn check(lab: &Lab, work: &Path, only: &[String], kit: &Kit) -> Result<ExitCode> {
    let rubric = Rubric::find(lab.folder().join("rubric"), kit)?
        .public()
        .only(only)?;
    ensure!(
        rubric.folders().any(|folder| work.join(folder).is_dir()),
        "{} is not the folder of the {} lab; go to where its {} is, or give that folder to --check",
        path::absolute(work)?.display(),
        lab.name,
        lab::HANDOUT
    );
    // The code is the user's own, and not every computer has a sandbox.
    let marks = Grader::new(kit, rubric, Confinement::Off)?.mark(work)?;
    println!("{marks}");
    Ok(ExitCode::from(u8::from(!marks.failed().is_empty())))
}

fn list(source: &Path, tool: &Tool) -> Result<ExitCode> {
    for lab in Lab::all(source)? {
        let languages = match &lab.languages()[..] {
            [] => "the kernel".into(),
            languages => languages.join(" or "),
        };
        println!("{:<11}{languages:<12}{}", lab.name, lab.about());
    }
    eprintln!("\nStart one with `{} lab NAME --out DIR`.", tool.name());
    Ok(ExitCode::SUCCESS)
}
