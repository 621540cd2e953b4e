//! Copies files. A file that is replaced stays whole until its copy is.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use pome::files::raw::{Absolute, destinations, follow, is_folder};
use pome::files::{self, File};
use utilities::{Failure, Result, about};

pome::main!(main);

fn main() -> Result {
    let words = Vec::from_iter(pome::args());
    let rest = words.strip_prefix(&["-r"]);
    let (sources @ [_, ..], [target]) = rest
        .unwrap_or(&words)
        .split_last_chunk()
        .unwrap_or((&[], &[""]))
    else {
        return Err(utilities::usage("cp [-r] FROM... TO"));
    };
    let destinations = destinations(sources, target).map_err(about(target))?;
    for (source, new) in sources.iter().zip(destinations) {
        if is_folder(source) && rest.is_none() {
            return Err(Failure(format!("{source} is a folder; use cp -r")));
        }
        if canonical(&new)?.starts_with(&canonical(source)?) {
            return Err(Failure(format!("cannot copy {source} onto or into itself")));
        }
        copy(source, &new)?;
    }
    Ok(())
}

/// From the root, in one case, and with a slash after each name.
fn canonical(path: &str) -> Result<String> {
    let start = if path.starts_with('/') {
        String::new()
    } else {
        files::current_folder()
    };
    let mut absolute = Absolute::new();
    follow(&mut absolute, format!("{start}/{path}").as_bytes()).map_err(about(path))?;
    let names = String::from_utf8_lossy(&absolute).to_uppercase();
    Ok(if names.is_empty() { names } else { names + "/" })
}

fn copy(source: &str, target: &str) -> Result {
    if is_folder(source) {
        if !is_folder(target) {
            files::make_folder(target).map_err(about(target))?;
        }
        for (name, _) in files::entries(source).map_err(about(source))? {
            copy(&format!("{source}/{name}"), &format!("{target}/{name}"))?;
        }
        return Ok(());
    }
    let mut from = File::open(source).map_err(about(source))?;
    let (draft, mut to) = files::raw::draft_of(target).map_err(about(target))?;
    let mut bytes = vec![0; 64 << 10];
    let mut pour = || loop {
        match from.read(&mut bytes).map_err(about(source))? {
            0 => return files::rename(&draft, target).map_err(about(target)),
            length => to.write(&bytes[..length]).map_err(about(target))?,
        }
    };
    pour().inspect_err(|_| _ = files::remove_file(&draft))
}
