//! Which files of a folder are compiled.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_mkimage::Addition;
use walkdir::{DirEntry, WalkDir};

use super::Language;

/// Whether `folder` or a subfolder holds C or C++. Hidden files, `data/`, the folders of other
/// programs, and what CMake or Meson made do not count.
pub fn has_sources(folder: &Path) -> bool {
    walk(folder, is_source).any(|source| source.is_ok())
}

/// The same for C++ alone.
pub fn has_cxx(folder: &Path) -> bool {
    walk(folder, |path| Language::of(path) == Some(Language::Cxx)).any(|source| source.is_ok())
}

/// The sources, by their paths from `folder`, in a fixed order.
pub fn find(folder: &Path) -> Result<Vec<PathBuf>> {
    let relative = |source: walkdir::Result<DirEntry>| -> Result<_> {
        Ok(source?.path().strip_prefix(folder)?.to_owned())
    };
    let sources: Result<_> = walk(folder, is_source).map(relative).collect();
    sources.with_context(|| format!("cannot list the sources in {}", folder.display()))
}

/// The files that look like headers, in a fixed order.
pub fn headers(folder: &Path) -> Vec<PathBuf> {
    let found = walk(folder, is_header).flatten();
    found.map(DirEntry::into_path).collect()
}

pub fn is_header(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["h", "hh", "hpp", "hxx", "inc"]
        .iter()
        .any(|&known| extension == known)
}

pub fn is_source(path: &Path) -> bool {
    Language::of(path).is_some()
}

/// Refuses UTF-16, in which a compiler would find a mistake at every other byte.
pub fn check_encoding(source: &Path) -> Result<()> {
    let mut mark = [0; 2];
    // If it cannot be read, the compiler says so.
    _ = File::open(source).and_then(|mut file| file.read_exact(&mut mark));
    ensure!(
        !matches!(mark, [0xff, 0xfe] | [0xfe, 0xff]),
        "{} is in UTF-16; save it as UTF-8",
        source.display()
    );
    Ok(())
}

/// Whether another build system made this folder. Each leaves test programs with a `main` there.
fn is_build_output(folder: &Path) -> bool {
    let marks = ["CMakeCache.txt", "meson-private"];
    folder.ends_with("CMakeFiles") || marks.iter().any(|mark| folder.join(mark).exists())
}

fn walk(
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_hidden = |path: &Path| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let is_data = |entry: &DirEntry| entry.depth() == 1 && entry.file_name() == "data";
    let is_wanted = move |path: &Path| is_wanted(path) && !is_hidden(path);
    // A mistake in the description is reported when the system is read.
    let others = Addition::companions(folder).unwrap_or_default();
    let is_other = move |path: &Path| others.iter().any(|(other, _)| other == path);
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    (walk.sort_by_file_name().into_iter())
        .filter_entry(move |entry| {
            let path = entry.path();
            !is_hidden(path) && !is_data(entry) && !is_other(path) && !is_build_output(path)
        })
        .filter(move |entry| match entry {
            Ok(entry) => entry.file_type().is_file() && is_wanted(entry.path()),
            // Editors leave links that lead nowhere. Only one to a source matters.
            Err(error) => error
                .path()
                .is_none_or(|path| !path.is_symlink() || is_wanted(path)),
        })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn hidden_files_data_and_other_builds_are_skipped() {
        let folder = tempfile::tempdir().unwrap();
        let add = |file: &str| {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        };
        [
            ".git/a.c",
            ".b.c",
            "data/c.c",
            "d.h",
            "e.c/f.txt",
            "CMakeCache.txt",
            "CMakeFiles/g.c",
            "build/CMakeCache.txt",
            "build/_deps/h.c",
        ]
        .into_iter()
        .for_each(add);
        assert!(!has_sources(folder.path()));
        assert!(!has_sources(&folder.path().join("absent")));

        let sources = [
            "A.CPP",
            "B.C",
            "a.c",
            "b.cc",
            "c.cxx",
            "src/a.c",
            "src/data/d.cpp",
        ];
        sources.into_iter().for_each(add);
        assert!(has_sources(folder.path()));
        assert_eq!(find(folder.path()).unwrap(), sources.map(PathBuf::from));
    }
}
