//! `disk`

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use chrono::DateTime;
use pome_build::process::status;
use pome_fat::Metadata;

use crate::disk::{self, normalize, printable};

/// Make a disk, or work on its files from the host
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask disk new work.img --size 64
  cargo xtask disk put work.img levels /games/
  cargo xtask run --disk work.img
  cargo xtask disk get work.img /scores.txt")]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make an empty disk, which takes room only as it fills
    New {
        file: PathBuf,
        /// From 1 to 131072
        #[arg(long, value_name = "MIB", default_value_t = disk::DEFAULT_MIB)]
        size: u64,
    },
    /// List a folder
    Ls {
        file: PathBuf,
        #[arg(default_value = "/")]
        path: String,
    },
    /// Copy a file or folder to the disk
    Put {
        file: PathBuf,
        #[arg(value_name = "HOST-PATH")]
        source: PathBuf,
        /// Its name on the disk, or the folder to put it in
        #[arg(default_value = "/")]
        path: String,
    },
    /// Copy a file or folder from the disk
    Get {
        file: PathBuf,
        path: String,
        /// Its name on the host, or the folder to put it in
        #[arg(value_name = "HOST-PATH", default_value = ".")]
        target: PathBuf,
        /// Replace files that the host has already
        #[arg(long, short)]
        force: bool,
    },
    /// Remove a file or an empty folder
    Rm {
        file: PathBuf,
        path: String,
        /// Remove a folder with all that is in it
        #[arg(long, short)]
        recursive: bool,
    },
    /// Look for damage, and change nothing
    Check { file: PathBuf },
}

pub fn execute(arguments: Arguments) -> Result<ExitCode> {
    match arguments.action {
        Action::New { file, size } => {
            disk::create(&file, size)?;
            status("Made", format!("{}, of {size} MiB", file.display()));
        }
        Action::Ls { file, path } => list(&file, &normalize(&path))?,
        Action::Put { file, source, path } => disk::put(&file, &source, &path)?,
        Action::Get {
            file,
            path,
            target,
            force,
        } => disk::get(&file, &normalize(&path), &target, force)?,
        Action::Rm {
            file,
            path,
            recursive,
        } => {
            disk::write(&file, |volume| {
                disk::remove(volume, &normalize(&path), recursive)
            })?;
        }
        Action::Check { file } => {
            let (findings, name) = (disk::check(&file)?, file.display());
            print(&findings)?;
            ensure!(
                findings.is_empty(),
                "{name} is damaged; fsck.vfat can repair it"
            );
            print(&[format!("{name} is clean")])?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(file: &Path, path: &str) -> Result<()> {
    let entries = disk::read(file, |volume| {
        let metadata = volume
            .metadata(path)
            .with_context(|| format!("cannot list {path}"))?;
        match metadata.is_folder() {
            true => disk::list(volume, path),
            false => Ok(vec![(path.to_owned(), metadata)]),
        }
    })?;
    print(&Vec::from_iter(entries.iter().map(row)))
}

fn row((name, metadata): &(String, Metadata)) -> String {
    let time = DateTime::from_timestamp(metadata.modified(), 0).unwrap_or_default();
    let (size, mark) = match metadata.is_folder() {
        true => ("-".into(), "/"),
        false => (metadata.size().to_string(), ""),
    };
    format!(
        "{size:>10}  {}  {}{mark}",
        time.naive_utc(),
        printable(name)
    )
}

/// A reader such as `head` may leave early.
fn print(lines: &[String]) -> Result<()> {
    match lines
        .iter()
        .try_for_each(|line| writeln!(io::stdout(), "{line}"))
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}
