//! A submission's files, read from a folder or a zip. All later work is on a copy of them, which
//! holds plain files and nothing else.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_build::c;
use walkdir::WalkDir;
use zip::ZipArchive;

const MOST_FILES: usize = 2000;
const MOST_MIB: u64 = 128;
/// A larger file, such as a video of the game, is left out.
const LARGEST_FILE_MIB: u64 = 32;
const LARGEST_ZIP_MIB: u64 = 512;
/// Besides sources and headers, these show that a folder is more than wrapping.
const PROJECT_FILES: [&str; 3] = ["Cargo.toml", "compile_flags.txt", "pome.toml"];

/// Each file's contents, by its path in the submission.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

pub fn is_zip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("zip"))
}

/// What tools leave behind. The hidden ones include the settings of cargo and rustup.
pub fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

fn is_skipped(name: &str) -> bool {
    is_clutter(name) || name == "target"
}

/// `expected` are the folders that the rubric looks for. What is left out goes to `notes`.
pub fn read(path: &Path, expected: &[&Path], notes: &mut Vec<String>) -> Result<Files> {
    let mut reader = Reader::new(notes);
    if path.is_dir() {
        reader.read_folder(path)?;
    } else {
        let file = File::open(path).context("cannot open it")?;
        ensure!(
            file.metadata()?.len() <= LARGEST_ZIP_MIB << 20,
            "the zip is larger than the limit of {LARGEST_ZIP_MIB} MiB"
        );
        reader.read_zip(BufReader::new(file))?;
    }
    let mut files = reader.files;
    // A learning platform gives each student a folder, with the zip that they uploaded in it.
    let zips = Vec::from_iter(files.iter().filter(|(path, _)| is_zip(path)));
    if let [(_, zip)] = zips[..]
        && !files.keys().any(|path| is_code(path))
    {
        let mut reader = Reader::new(notes);
        reader.read_zip(Cursor::new(zip))?;
        files = reader.files;
    }
    ensure!(!files.is_empty(), "it is empty");
    Ok(without_wrapping(files, expected))
}

pub fn write(files: &Files, folder: &Path) -> Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot unpack {}", name.display()))?;
    }
    Ok(())
}

struct Reader<'a> {
    files: Files,
    count: usize,
    size: u64,
    notes: &'a mut Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(notes: &'a mut Vec<String>) -> Self {
        Self {
            files: Files::new(),
            count: 0,
            size: 0,
            notes,
        }
    }

    fn read_folder(&mut self, folder: &Path) -> Result<()> {
        let root = folder.canonicalize()?;
        let walk = WalkDir::new(&root).min_depth(1).sort_by_file_name();
        let is_wanted =
            |entry: &walkdir::DirEntry| !is_skipped(&entry.file_name().to_string_lossy());
        for entry in walk.into_iter().filter_entry(is_wanted) {
            let entry = entry?;
            let name = entry.path().strip_prefix(&root)?;
            self.count_one()?;
            if entry.file_type().is_dir() {
                continue;
            }
            let real = entry.path().canonicalize().ok();
            match real.filter(|real| real.starts_with(&root) && real.is_file()) {
                None => self.leave_out(name, "it is not a file within the submission"),
                Some(real) => {
                    let file = File::open(real);
                    let file = file.with_context(|| format!("cannot read {}", name.display()))?;
                    self.add(name, file.metadata()?.len(), file)?;
                }
            }
        }
        Ok(())
    }

    fn read_zip(&mut self, zip: impl Read + Seek) -> Result<()> {
        let mut zip = ZipArchive::new(zip).context("the zip cannot be read")?;
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            // Some of Windows' tools write its own separator.
            let name = entry.name()?.replace('\\', "/");
            let parts = Vec::from_iter(name.split('/').filter(|&part| part != "."));
            let leads_out = name.starts_with('/') || name.contains(':') || parts.contains(&"..");
            if name.ends_with('/') || !leads_out && parts.iter().any(|part| is_skipped(part)) {
                continue;
            }
            self.count_one()?;
            let path = PathBuf::from_iter(parts);
            if leads_out {
                self.leave_out(name.as_ref(), "its name leads out of the submission");
            } else if entry.is_symlink() {
                self.leave_out(&path, "it is a link");
            } else {
                let file = zip.by_index(index).context("the zip cannot be read")?;
                self.add(&path, file.size(), file)?;
            }
        }
        Ok(())
    }

    fn count_one(&mut self) -> Result<()> {
        self.count += 1;
        ensure!(
            self.count <= MOST_FILES,
            "it has more than the limit of {MOST_FILES} files"
        );
        Ok(())
    }

    fn add(&mut self, name: &Path, size: u64, file: impl Read) -> Result<()> {
        let last = name.file_name().unwrap_or_default().to_string_lossy();
        if size > LARGEST_FILE_MIB << 20 {
            self.leave_out(name, &format!("it is larger than {LARGEST_FILE_MIB} MiB"));
        } else if last.starts_with('@') && c::is_source(name) {
            self.leave_out(name, "a compiler would take it for a file of flags");
        } else if name
            .iter()
            .any(|part| Path::new(part).extension() == Some("gch".as_ref()))
        {
            self.leave_out(name, "it is a precompiled header");
        } else {
            self.size += size;
            ensure!(
                self.size <= MOST_MIB << 20,
                "it holds more than the limit of {MOST_MIB} MiB"
            );
            // A zip may hold more than it says.
            let mut bytes = Vec::new();
            let read = file.take(size + 1).read_to_end(&mut bytes);
            read.with_context(|| format!("cannot read {}", name.display()))?;
            ensure!(bytes.len() as u64 == size, "{} is damaged", name.display());
            self.files.insert(name.into(), bytes);
        }
        Ok(())
    }

    fn leave_out(&mut self, name: &Path, why: &str) {
        self.notes
            .push(format!("{} was left out, as {why}", name.display()));
    }
}

fn is_code(path: &Path) -> bool {
    c::is_source(path)
        || c::is_header(path)
        || path.extension() == Some("rs".as_ref())
        || PROJECT_FILES.iter().any(|name| path.ends_with(name))
}

/// The folder in `files` that `wanted` names, in whatever case.
pub fn find_folder(files: &Files, wanted: &Path) -> Option<PathBuf> {
    let mut folders = files.keys().flat_map(|file| file.ancestors().skip(1));
    let exact = folders.clone().find(|folder| *folder == wanted);
    let found = exact.or(folders.find(|folder| folder.as_os_str().eq_ignore_ascii_case(wanted)));
    found.map(Path::to_owned)
}

/// Takes off the folders that lie around all the code, as in `Ann/snake/main.c`.
fn without_wrapping(files: Files, expected: &[&Path]) -> Files {
    let is_kept = |path: &&PathBuf| is_code(path) || path.iter().any(|part| part == "data");
    let kept = Vec::from_iter(files.keys().filter(is_kept));
    let candidates = kept
        .first()
        .into_iter()
        .flat_map(|file| file.ancestors().skip(1));
    let candidates = candidates.filter(|top| kept.iter().all(|file| file.starts_with(top)));
    let missing = |top: &&Path| {
        let is_missing = |folder: &&&Path| find_folder(&files, &top.join(folder)).is_none();
        let below_top = expected
            .iter()
            .filter(|folder| !folder.as_os_str().is_empty());
        below_top.filter(is_missing).count()
    };
    // The deepest comes first, and wins a tie.
    let top = candidates
        .min_by_key(missing)
        .unwrap_or("".as_ref())
        .to_owned();
    let below = |(path, bytes): (PathBuf, _)| Some((path.strip_prefix(&top).ok()?.into(), bytes));
    files.into_iter().filter_map(below).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    fn zip_of(files: &[(&str, &[u8])]) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            zip.start_file(*name, SimpleFileOptions::default())?;
            zip.write_all(bytes)?;
        }
        zip.add_symlink("link.h", "/etc/passwd", SimpleFileOptions::default())?;
        Ok(zip.finish()?.into_inner())
    }

    /// The names of its files, and the notes.
    fn unzip(zip: &[u8]) -> Result<(Vec<PathBuf>, String)> {
        let (file, mut notes) = (tempfile::NamedTempFile::new()?, Vec::new());
        fs::write(&file, zip)?;
        let files = read(file.path(), &[], &mut notes)?;
        Ok((files.into_keys().collect(), notes.join("\n")))
    }

    #[test]
    fn nothing_in_a_zip_leads_out_of_it() -> Result<()> {
        let hostile = [
            "../a.c",
            "b/../../b.c",
            "/c.c",
            "..\\d.c",
            "C:\\e.c",
            "@f.c",
            "g.h.gch",
        ];
        let others = [
            ".cargo/config.toml",
            "__MACOSX/._main.c",
            "./main.c",
            "src\\game.c",
        ];
        let files = Vec::from_iter(hostile.iter().chain(&others).map(|&name| (name, &b"x"[..])));
        let (names, notes) = unzip(&zip_of(&files)?)?;
        assert_eq!(names, ["main.c", "src/game.c"].map(PathBuf::from));
        assert_eq!(notes.lines().count(), hostile.len() + 1, "{notes}");
        Ok(())
    }

    #[test]
    fn a_zip_within_is_opened_once() -> Result<()> {
        let inner = zip_of(&[("pong/main.c", b"x")])?;
        let outer = zip_of(&[("upload.zip", &inner)])?;
        assert_eq!(unzip(&outer)?.0, [Path::new("main.c")]);
        assert_eq!(
            unzip(&zip_of(&[("again.zip", &outer)])?)?.0,
            [Path::new("upload.zip")]
        );
        Ok(())
    }

    #[test]
    fn too_much_is_refused_before_it_is_read() {
        let mut notes = Vec::new();
        let mut reader = Reader::new(&mut notes);
        let endless = || std::io::repeat(0);
        assert!(reader.add("film.mp4".as_ref(), 1 << 40, endless()).is_ok());
        let lie = reader.add("lie.c".as_ref(), 10, endless()).unwrap_err();
        assert_eq!(lie.to_string(), "lie.c is damaged");
        reader.size = MOST_MIB << 20;
        let full = reader.add("a.c".as_ref(), 1, endless()).unwrap_err();
        assert!(full.to_string().contains("limit of 128 MiB") && reader.files.is_empty());
        assert!(
            (0..=MOST_FILES)
                .try_for_each(|_| reader.count_one())
                .is_err()
        );
        assert!(unzip(b"not a zip").is_err());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_counts_only_within_the_submission() -> Result<()> {
        use std::os::unix::fs::symlink;
        let class = tempfile::tempdir()?;
        let path = |name| class.path().join(name);
        let files = ["ann/main.c", "ben/main.c"].map(|name| (name.into(), Vec::new()));
        write(&Files::from(files), class.path())?;
        symlink("main.c", path("ann/same.h"))?;
        symlink("../ben/main.c", path("ann/copied.c"))?;
        symlink("../ben", path("ann/data"))?;
        symlink("/dev/zero", path("ann/zero.c"))?;
        let mut notes = Vec::new();
        let names = Vec::from_iter(read(&path("ann"), &[], &mut notes)?.into_keys());
        assert_eq!(names, ["main.c", "same.h"].map(PathBuf::from));
        assert_eq!(notes.len(), 3);
        Ok(())
    }

    #[test]
    fn wrapping_comes_off_and_the_expected_folders_stay() {
        for (given, expected, left) in [
            ("a/b/main.c a/report.pdf a/pictures/x.png", "", "main.c"),
            ("a/data/x a/src/main.c", "", "data/x src/main.c"),
            ("a/Cargo.toml a/src/main.rs", "", "Cargo.toml src/main.rs"),
            ("kv/main.c", "kv client", "kv/main.c"),
            ("kv/kv/main.c", "kv", "kv/main.c"),
            ("a/KV/main.c", "kv", "KV/main.c"),
            ("notes.txt", "", "notes.txt"),
        ] {
            let files = given.split(' ').map(|name| (name.into(), Vec::new()));
            let expected = Vec::from_iter(expected.split(' ').map(Path::new));
            let found = without_wrapping(files.collect(), &expected);
            assert!(
                found.keys().eq(left.split(' ').map(Path::new)),
                "{given}: {found:?}"
            );
        }
    }
}
