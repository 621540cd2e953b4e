//! The options that choose a machine's hardware, for every command that boots one.

use std::path::Path;

use anyhow::{Result, ensure};
use pome_build::Plan;
use pome_harness::Options;
use pome_harness::qemu::{self, model_of};
use pome_mkimage::System;

/// The kernel is loaded at 1 MiB. With less than this it could not say how much it needs.
const LEAST_MIB: i64 = 2;

#[derive(clap::Args, Default, PartialEq)]
pub struct HardwareOptions {
    /// The RAM [default: 128, or more for a large image]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(LEAST_MIB..))]
    memory: Option<u32>,
    /// Attach more hardware, as for QEMU's -device (repeatable)
    #[arg(long, value_name = "DEVICE")]
    device: Vec<String>,
    /// Pass one more argument to QEMU (repeatable)
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub qemu_arg: Vec<String>,
}

impl HardwareOptions {
    pub fn memory_mib(&self, image: &Path) -> u32 {
        self.memory.unwrap_or(qemu::memory_mib_for(image))
    }

    /// Those of `--device`, and those that the folders and the swapped-in drivers name.
    pub fn devices(&self, plan: &Plan) -> Vec<String> {
        let folders = plan.folders.iter().map(|folder| folder.name.as_str());
        let programs = folders.chain(plan.system.swapped_in());
        with_devices_of(self.device.clone(), programs, &plan.system)
    }

    /// Builds the image, and gives a headless machine for it.
    pub fn machine(&self, plan: &Plan) -> Result<Options> {
        let image = plan.write_image()?;
        let machine = self.bare_machine(&image).devices(self.devices(plan));
        Ok(machine.symbols_in(&plan.executables))
    }

    /// The same for an image that is built already.
    pub fn machine_for(&self, image: &Path) -> Result<Options> {
        ensure!(image.is_file(), "there is no image {}", image.display());
        Ok(self.bare_machine(image).devices(&self.device))
    }

    fn bare_machine(&self, image: &Path) -> Options {
        let machine = Options::new(image).memory_mib(self.memory_mib(image));
        machine.arguments_from_here(&self.qemu_arg)
    }
}

/// Adds the devices that `programs` name. A model that is attached already, with whatever options,
/// is not attached again.
pub(crate) fn with_devices_of<'name>(
    mut devices: Vec<String>,
    programs: impl Iterator<Item = &'name str>,
    system: &System,
) -> Vec<String> {
    for program in programs {
        let is_new = |wanted: &&String| devices.iter().all(|had| model_of(had) != model_of(wanted));
        let new = system.devices_of(program).iter().filter(is_new);
        devices.extend(Vec::from_iter(new.cloned()));
    }
    devices
}
