//! Who has handed in what.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_scenario::printable;

use super::submission::{is_clutter, is_zip};

pub struct Student {
    /// One line, with nothing that a terminal would obey.
    pub name: String,
    /// A folder or a zip.
    pub submission: PathBuf,
}

impl Student {
    pub fn new(submission: &Path) -> Self {
        let path = std::path::absolute(submission).unwrap_or(submission.into());
        let name = match path.is_dir() {
            true => path.file_name(),
            false => path.file_stem(),
        };
        Self {
            name: one_line(&name.unwrap_or_default().to_string_lossy()),
            submission: path,
        }
    }
}

pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// The students by name, and the files in `folder` that are no submissions. No two names are the
/// same. The folder of the `rubric` may lie there too.
pub fn read(folder: &Path, rubric: &Path) -> Result<(Vec<Student>, Vec<PathBuf>)> {
    let list = || {
        fs::read_dir(folder)?
            .map(|entry| Ok(entry?.path()))
            .collect()
    };
    let listed: std::io::Result<Vec<_>> = list();
    let mut paths = listed.with_context(|| format!("cannot list {}", folder.display()))?;
    let rubric = rubric.canonicalize()?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !is_clutter(&name) && path.canonicalize().ok().as_ref() != Some(&rubric)
    });
    paths.sort();
    let (paths, others): (Vec<_>, _) =
        (paths.into_iter()).partition(|path| path.is_dir() || path.is_file() && is_zip(path));
    ensure!(
        !paths.is_empty(),
        "{} has no folder or zip; to mark it as one submission, add --one",
        folder.display()
    );

    let mut students = Vec::<Student>::new();
    for path in paths {
        let mut student = Student::new(&path);
        let first_choice = student.name.clone();
        for number in 2.. {
            if students.iter().all(|other| other.name != student.name) {
                break;
            }
            student.name = format!("{first_choice} ({number})");
        }
        students.push(student);
    }
    students.sort_by_cached_key(|student| student.name.to_lowercase());
    Ok((students, others))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_folder_and_zip_is_a_student_with_a_name_of_their_own() -> Result<()> {
        let class = tempfile::tempdir()?;
        let path = |name| class.path().join(name);
        for folder in ["b", "J. Doe", "rubric", ".git", "__MACOSX"] {
            fs::create_dir(path(folder))?;
        }
        for file in ["b.zip", "a.ZIP", "c.rar", "._a.zip"] {
            fs::write(path(file), "")?;
        }
        let (students, others) = read(class.path(), &path("rubric"))?;
        let names = Vec::from_iter(students.iter().map(|student| student.name.as_str()));
        assert_eq!(names, ["a", "b", "b (2)", "J. Doe"]);
        assert_eq!(others, [path("c.rar")]);
        Ok(())
    }
}
