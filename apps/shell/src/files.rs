//! The commands for files that take no time. `cat` and `cp` are programs, which Ctrl+C can end.

use alloc::format;
use alloc::string::String;

use chrono::DateTime;
use pome::files::raw::{destinations, is_folder};
use pome::files::{self, Error, Metadata};
use pome::println;

use crate::builtins::Outcome;

fn about(path: &str) -> impl Fn(Error) -> String {
    move |error| format!("{path}: {error}")
}

/// Splits off a leading `flag`, and requires at least `least` more words.
fn options<'a>(
    words: &'a [&'a str],
    flag: &'a str,
    least: usize,
    usage: &str,
) -> Result<(bool, &'a [&'a str]), String> {
    let rest = words.strip_prefix(&[flag]);
    let paths = rest.unwrap_or(words);
    match paths.len() >= least && !paths.iter().any(|path| path.starts_with('-')) {
        true => Ok((rest.is_some(), paths)),
        false => Err(format!("usage: {usage}")),
    }
}

fn show(name: &str, metadata: Metadata, is_long: bool) {
    let slash = if metadata.is_folder() { "/" } else { "" };
    let name = name.replace(char::is_control, "?");
    if !is_long {
        return println!("{name}{slash}");
    }
    let time = DateTime::from_timestamp(metadata.modified(), 0).unwrap_or_default();
    println!("{:10} {} {name}{slash}", metadata.size(), time.naive_utc());
}

pub fn ls(words: &[&str]) -> Outcome {
    let (is_long, paths) = options(words, "-l", 0, "ls [-l] [PATH...]")?;
    for &path in if paths.is_empty() { &["."] } else { paths } {
        let metadata = files::metadata(path).map_err(about(path))?;
        if !metadata.is_folder() {
            show(path, metadata, is_long);
            continue;
        }
        if paths.len() > 1 {
            println!("{path}:");
        }
        for (name, metadata) in files::entries(path).map_err(about(path))? {
            show(&name, metadata, is_long);
        }
    }
    Ok(())
}

pub fn cd(words: &[&str]) -> Outcome {
    match *words {
        [] => cd(&["/"]),
        [path] => files::set_current_folder(path).map_err(about(path)),
        _ => Err("usage: cd [FOLDER]".into()),
    }
}

pub fn pwd(_: &[&str]) -> Outcome {
    println!("{}", files::current_folder());
    Ok(())
}

pub fn mkdir(words: &[&str]) -> Outcome {
    let (makes_parents, paths) = options(words, "-p", 1, "mkdir [-p] FOLDER...")?;
    for &path in paths {
        let parents = path.match_indices('/').map(|(end, _)| &path[..=end]);
        for path in parents.filter(|_| makes_parents).chain([path]) {
            if !(makes_parents && is_folder(path)) {
                files::make_folder(path).map_err(about(path))?;
            }
        }
    }
    Ok(())
}

pub fn mv(words: &[&str]) -> Outcome {
    let (_, [sources @ .., target]) = options(words, "--", 2, "mv FROM... TO")? else {
        return Ok(());
    };
    let destinations = destinations(sources, target).map_err(about(target))?;
    for (source, new) in sources.iter().zip(destinations) {
        let failed = |error| format!("cannot move {source} to {new}: {error}");
        files::rename(source, &new).map_err(failed)?;
    }
    Ok(())
}

pub fn rm(words: &[&str]) -> Outcome {
    let (is_recursive, paths) = options(words, "-r", 1, "rm [-r] PATH...")?;
    paths.iter().try_for_each(|path| remove(path, is_recursive))
}

/// With a list of its own, since the shell's stack is too small for the deepest folder.
fn remove(path: &str, is_recursive: bool) -> Outcome {
    let mut pending = alloc::vec![String::from(path)];
    while let Some(path) = pending.pop() {
        let removed = match files::remove_file(&path) {
            Err(Error::IsFolder) => files::remove_folder(&path),
            removed => removed,
        };
        if removed == Err(Error::NotEmpty) && is_recursive {
            let entries = files::entries(&path).map_err(about(&path))?;
            // Only in a damaged folder can there be something that is not listed.
            if !entries.is_empty() {
                pending.push(path.clone());
                pending.extend(entries.iter().map(|(name, _)| format!("{path}/{name}")));
                continue;
            }
        }
        removed.map_err(about(&path))?;
    }
    Ok(())
}

pub fn df(_: &[&str]) -> Outcome {
    let space = files::space().map_err(about("/"))?;
    let (total, free) = (space.total / 1024, space.free / 1024);
    println!(
        "total_kib={total} used_kib={} free_kib={free}",
        total - free
    );
    Ok(())
}

pub fn sync(_: &[&str]) -> Outcome {
    files::sync().map_err(about("/"))
}

/// Leaves the volume whole and up to date, before the machine goes down.
pub fn shut_down() {
    if let Err(error) = files::raw::shut_down() {
        pome::eprintln!("error: the latest changes may not be on the disk: {error}");
    }
}
