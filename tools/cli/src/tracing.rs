//! `run --trace`

use std::path::PathBuf;

use anyhow::{Context, Result};
use pome_build::process::status;
use pome_harness::qemu::Pc;
use pome_harness::trace::{Recorder, Summary};

pub struct Tracing {
    file: PathBuf,
    recorder: Recorder,
}

impl Tracing {
    pub fn start(file: PathBuf, pc: &mut Pc) -> Result<Self> {
        let recorder = Recorder::start(&file)
            .with_context(|| format!("cannot trace to {}", file.display()))?;
        pc.tracer = Some(recorder.address());
        Ok(Self { file, recorder })
    }

    pub fn finish(self) -> Result<()> {
        let file = self.file.display();
        let Summary { events, dropped } =
            (self.recorder.finish()).with_context(|| format!("cannot trace to {file}"))?;
        status(
            "Traced",
            format!("{events} events to {file}, and dropped {dropped}. Open it at ui.perfetto.dev"),
        );
        Ok(())
    }
}
