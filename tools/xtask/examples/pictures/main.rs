//! What `cargo xtask pictures` runs. It is a program apart, so that xtask needs no encoder for GIF.

#![forbid(unsafe_code)]

mod animation;
mod recovery;

use std::num::NonZero;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Result, bail, ensure};
use pome_harness::Options;
use pome_harness::qemu::{Bus, Disk, Writes};
use pome_scenario::{Runner, Scenario};

const ANIMATION: &str = "pome.gif";
const LARGEST_ANIMATION: usize = 1_000_000;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args_os().skip(1).map(PathBuf::from));
    let [image, folder] = &arguments[..] else {
        bail!("usage: pictures IMAGE FOLDER");
    };
    // Without a disk, each game would say so across its picture.
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("disk.img");
    pome_cli::disk::create(&path, 64)?;
    let (bus, writes) = (Bus::Virtio, Writes::Discarded);
    let machine = Options::new(image).attach(Disk { path, bus, writes });

    // One at a time, since a picture's moment is chosen by the clock.
    let runner = Runner::new(machine.clone(), image.with_file_name("scenarios"));
    let runner = runner.jobs(NonZero::<usize>::MIN);
    let outcomes = runner.run_all(&Scenario::load_all([folder])?, |it| println!("{it}"));
    ensure!(
        outcomes.iter().all(|it| it.failure.is_none()),
        "a scenario failed"
    );

    let frames = recovery::film(machine)?;
    let gif = animation::encode(&frames)?;
    let (path, size) = (folder.join(ANIMATION), gif.len());
    ensure!(
        size <= LARGEST_ANIMATION,
        "{ANIMATION} would take {size} bytes; shorten it"
    );
    fs::write(&path, gif)?;
    println!(
        "ok      {} ({} frames, {} KiB)",
        path.display(),
        frames.len(),
        size / 1024
    );
    Ok(())
}
