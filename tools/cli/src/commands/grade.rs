//! `grade RUBRIC DIR`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, path};

use anyhow::{Context, Result, ensure};
use pome_build::process::status;
use pome_mkimage::save;

use crate::grade::class::{self, Student, one_line};
use crate::grade::{Confinement, Grader, Marks, Rubric, page, table};
use crate::tool::Tool;

/// Mark a folder of submissions by a rubric
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask grade ipc submissions --csv marks.csv
  cargo xtask grade my-rubric my-solution --one")]
pub struct Arguments {
    /// A lab's name, or a folder with a rubric.toml
    rubric: PathBuf,
    /// Holds a folder or a zip for each student
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where the table goes
    #[arg(long, value_name = "FILE", default_value = "marks.csv")]
    csv: PathBuf,
    /// Where the page goes [default: beside the table]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the screenshots as files, in a folder for each student
    #[arg(long, value_name = "DIR")]
    screenshots: Option<PathBuf>,
    /// DIR is one submission: print its report, and fail unless it passes every check
    #[arg(long, conflicts_with_all = ["csv", "html", "junit"])]
    one: bool,
    /// Run only the checks that students can run
    #[arg(long)]
    public: bool,
    /// How many compilers and machines run at once [default: one per core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Let the compiler read all your files, on a computer that cannot prevent it
    #[arg(long)]
    no_sandbox: bool,
}

pub fn execute(arguments: Arguments, tool: &Tool) -> Result<ExitCode> {
    let kit = tool.kit()?;
    let mut rubric = Rubric::find(&arguments.rubric, &kit)?;
    let confinement = match arguments.no_sandbox {
        true => Confinement::Off,
        false => Confinement::Required,
    };
    (confinement.check()).context(
        "a submission could include your files; mark in a virtual machine, or add --no-sandbox",
    )?;
    let class = match arguments.one {
        true => Vec::new(),
        false => prepare(&arguments, &rubric)?,
    };
    if arguments.public {
        rubric = rubric.public();
    }
    let mut grader = Grader::new(&kit, rubric, confinement)?;
    if let Some(jobs) = arguments.jobs {
        grader = grader.jobs(jobs);
    }
    let succeeded = match arguments.one {
        true => mark_one(&arguments, &grader)?,
        false => mark_class(&arguments, &grader, &class)?,
    };
    Ok(ExitCode::from(u8::from(!succeeded)))
}

impl Arguments {
    fn page(&self) -> PathBuf {
        (self.html.clone()).unwrap_or_else(|| self.csv.with_extension("html"))
    }

    fn save_screenshots(&self, marks: &Marks) -> Result<()> {
        (self.screenshots.iter()).try_for_each(|folder| table::save_screenshots(marks, folder))
    }
}

/// Reads the class, and finds now what would keep the results from being written.
fn prepare(arguments: &Arguments, rubric: &Rubric) -> Result<Vec<Student>> {
    let (students, others) = class::read(&arguments.folder, rubric.folder())?;
    let files = [
        Some(arguments.csv.clone()),
        Some(arguments.page()),
        arguments.junit.clone(),
    ];
    let mut outputs = Vec::new();
    for file in files.into_iter().flatten() {
        let (shown, file) = (file.display(), path::absolute(&file)?);
        ensure!(!file.is_dir(), "{shown} is a folder; name a file");
        ensure!(!outputs.contains(&file), "two results would go to {shown}");
        let folder = file.with_file_name("");
        (fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)))
            .with_context(|| format!("cannot write {shown}"))?;
        outputs.push(file);
    }
    table::ensure_replaceable(rubric, &arguments.csv)?;
    for other in others {
        if !outputs.contains(&path::absolute(&other)?) {
            let name = one_line(&other.to_string_lossy());
            eprintln!("warning: {name} is not marked, as it is neither a folder nor a zip");
        }
    }
    Ok(students)
}

fn mark_one(arguments: &Arguments, grader: &Grader) -> Result<bool> {
    let marks = grader.mark(&arguments.folder)?;
    println!("{marks}");
    arguments.save_screenshots(&marks)?;
    Ok(marks.failed().is_empty())
}

/// Whether every student got a mark.
fn mark_class(arguments: &Arguments, grader: &Grader, class: &[Student]) -> Result<bool> {
    let (rubric, mut done, all) = (grader.rubric(), 0, class.len());
    status("Marking", arguments.folder.display());
    let results = grader.mark_all(class, |Student { name, .. }, result| {
        done += 1;
        let count = format!("{done}/{all}");
        match result {
            Ok(marks) => status(
                &count,
                format!("{name}: {} of {}", marks.total(), marks.out_of()),
            ),
            Err(error) => eprintln!("error: {name} is not marked: {error:#}"),
        }
    });

    let write = |file: &Path, contents: &[u8]| {
        save(file, contents).map(|()| status("Wrote", file.display()))
    };
    write(&arguments.csv, &table::csv(rubric, class, &results)?)?;
    write(
        &arguments.page(),
        page::page(rubric, class, &results).as_bytes(),
    )?;
    if let Some(file) = &arguments.junit {
        write(file, table::junit(class, &results).as_bytes())?;
    }
    let marked = Vec::from_iter(results.iter().flatten());
    (marked.iter()).try_for_each(|marks| arguments.save_screenshots(marks))?;
    println!("{} of {all} submissions marked", marked.len());
    Ok(marked.len() == all)
}
