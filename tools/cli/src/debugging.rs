//! `run`'s options for finding a bug: gdb, and recording and replaying.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pome_build::Plan;
use pome_build::process::status;
use pome_harness::debug::gdb;
use pome_harness::debug::replay::{self, Label, Mode};
use pome_harness::qemu::{self, Pc, Writes};
use tempfile::NamedTempFile;

use crate::terminal::Keyboard;

#[derive(clap::Args)]
pub struct DebugOptions {
    /// Wait for gdb, and write a script that connects it with all symbols loaded
    #[arg(long)]
    gdb: bool,
    /// Record the run's inputs, for --replay
    #[arg(long, value_name = "FILE", conflicts_with = "memory")]
    record: Option<PathBuf>,
    /// Repeat a recorded run exactly
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "app", "memory"])]
    replay: Option<PathBuf>,
}

/// What the options make of one run.
pub struct Debugging {
    /// For QEMU.
    pub arguments: Vec<String>,
    pub keyboard: Keyboard,
    pub has_gdb: bool,
    recording: Option<(PathBuf, Label)>,
    /// What a replay's disk is unpacked to.
    _disk: Option<NamedTempFile>,
}

impl DebugOptions {
    /// Whether the machine must do without what a recording cannot hold: sound, and `push`.
    pub fn is_repeatable(&self) -> bool {
        self.record.is_some() || self.replay.is_some()
    }

    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    pub fn prepare(
        self,
        pc: &mut Pc,
        image: &Path,
        plan: &Plan,
        script: &Path,
    ) -> Result<Debugging> {
        ensure!(
            !self.is_repeatable() || pc.accelerator == "tcg",
            "QEMU can only record and replay with `--accel tcg`"
        );
        let (system, executables) = (&plan.system, &plan.executables);
        let label = || Label::new(&qemu::program(), image, system, executables);
        let mut debugging = Debugging {
            arguments: Vec::new(),
            keyboard: Keyboard::Qemu,
            has_gdb: self.gdb,
            recording: None,
            _disk: None,
        };
        if let Some(file) = self.record {
            if let Some(disk) = pc.disks.first_mut() {
                ensure!(
                    !crate::disk::is_same_file(&file, &disk.path),
                    "{} is the disk; record to another file",
                    file.display()
                );
                disk.writes = Writes::Repeatable;
                status(
                    "Recording",
                    "with a copy of the disk. What this run writes to it is not kept",
                );
            }
            File::create(&file).with_context(|| format!("cannot write {}", file.display()))?;
            debugging.arguments.extend(Mode::Record.arguments(&file)?);
            debugging.keyboard = Keyboard::Relayed;
            debugging.recording = Some((file, label()?));
        } else if let Some(file) = self.replay {
            pc.command_line = label()?.admit(&file)?;
            let copy = debugging
                ._disk
                .insert(NamedTempFile::with_prefix("pome-disk-")?);
            pc.disks.extend(replay::restore_disk(&file, copy.path())?);
            debugging.arguments.extend(Mode::Replay.arguments(&file)?);
            debugging.keyboard = Keyboard::Unused;
        }
        if self.gdb {
            let arguments = gdb::prepare(script, system, executables)?;
            debugging.arguments.extend(arguments);
            let script = script.display();
            status(
                "Waiting",
                format!("for gdb. In another terminal: gdb -x \"{script}\""),
            );
        }
        Ok(debugging)
    }
}

impl Debugging {
    /// Call it once QEMU has ended.
    pub fn finish(self, pc: &Pc) -> Result<()> {
        if let Some((file, mut label)) = self.recording {
            if let Some(disk) = pc.disks.first() {
                label.keep_disk(&file, disk)?;
            }
            label.seal(&file, &pc.command_line)?;
            status("Recorded", file.display().to_string());
        }
        Ok(())
    }
}
