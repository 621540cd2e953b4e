//! A raw file as a machine's disk, in QEMU's terms.

use std::io;
use std::path::{self, PathBuf};

use serde::{Deserialize, Serialize};

use crate::qemu::escape;

/// The controller that a disk is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bus {
    Virtio,
    /// The first ATA channel, at port 0x1f0. It takes two disks.
    Ide,
}

/// What becomes of the guest's writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writes {
    Kept,
    /// They last until QEMU ends. Several machines can share the file.
    Discarded,
    /// Discarded, and each request ends at the same instruction in a recording and its replay.
    Repeatable,
}

#[derive(Clone, Debug)]
pub struct Disk {
    pub path: PathBuf,
    pub bus: Bus,
    pub writes: Writes,
}

impl Disk {
    /// `number` tells it from the machine's other disks.
    pub(crate) fn arguments(&self, number: usize) -> io::Result<Vec<String>> {
        // QEMU starts in another folder.
        let file = escape(&path::absolute(&self.path)?);
        let (id, drive) = (
            format!("pome-disk{number}"),
            format!("file={file},format=raw,if=none"),
        );
        let drives = match self.writes {
            Writes::Kept => vec![format!("{drive},id={id}")],
            Writes::Discarded => vec![format!("{drive},snapshot=on,id={id}")],
            Writes::Repeatable => vec![
                format!("{drive},snapshot=on,id={id}-file"),
                format!("driver=blkreplay,if=none,image={id}-file,id={id}"),
            ],
        };
        let model = match self.bus {
            Bus::Virtio => "virtio-blk-pci",
            Bus::Ide => "ide-hd,bus=ide.0",
        };
        // Otherwise QEMU pauses the machine when the host's disk is full.
        let device = format!("{model},drive={id},werror=report,rerror=report");
        let drives = drives.into_iter().flat_map(|it| ["-drive".into(), it]);
        Ok(drives.chain(["-device".into(), device]).collect())
    }
}
