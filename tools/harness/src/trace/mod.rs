//! `cargo xtask run --trace`: follows the trace in a running machine, and writes it for Perfetto.
//!
//! It reads the guest's memory through QEMU's monitor. So no task has to carry the trace out, and
//! the file is whole even after a kernel panic.

mod json;
mod reader;
mod timeline;

use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::Qmp;
use serde_json::json;

use reader::Reader;
pub use timeline::Summary;
use timeline::Timeline;

const PERIOD: Duration = Duration::from_millis(20);
const MONITOR_TIMEOUT: Duration = Duration::from_secs(3600);

pub struct Recorder {
    monitor: SocketAddr,
    stop: Sender<()>,
    thread: Option<JoinHandle<io::Result<Summary>>>,
}

impl Recorder {
    /// Creates the file, and waits in the background for QEMU to connect.
    pub fn start(path: &Path) -> io::Result<Self> {
        let timeline = Timeline::new(File::create(path)?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (stop, told) = mpsc::channel();
        Ok(Self {
            monitor: listener.local_addr()?,
            stop,
            thread: Some(thread::spawn(move || record(&listener, &told, timeline))),
        })
    }

    /// For [`Pc::tracer`](crate::qemu::Pc::tracer).
    pub fn address(&self) -> SocketAddr {
        self.monitor
    }

    /// Call it once QEMU has ended.
    pub fn finish(mut self) -> io::Result<Summary> {
        self.join()
    }

    fn join(&mut self) -> io::Result<Summary> {
        _ = self.stop.send(());
        let ended = self.thread.take().and_then(|thread| thread.join().ok());
        ended.unwrap_or_else(|| Err(io::Error::other("the recorder has failed")))
    }
}

/// The file is worth finishing even when QEMU has failed.
impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.join();
    }
}

fn record(
    listener: &TcpListener,
    told: &Receiver<()>,
    mut timeline: Timeline,
) -> io::Result<Summary> {
    let mut problem = Ok(());
    while told.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
        // A QEMU that cannot open its window is followed by another.
        let connection = listener.accept();
        if let Ok(monitor) = connection.and_then(|(stream, _)| Qmp::new(stream, MONITOR_TIMEOUT)) {
            problem = problem.and(follow(monitor, &mut timeline));
        }
    }
    problem.and(timeline.finish())
}

/// Goes on until QEMU ends, even after an error, since `poweroff` relies on it.
fn follow(mut monitor: Qmp, timeline: &mut Timeline) -> io::Result<()> {
    let (mut reader, mut problem) = (Reader::default(), Ok(()));
    let mut latest = Ok(());
    while let Ok(state) = monitor.execute("query-status", json!({})) {
        // QEMU has outlived this error, so its going away was not the cause.
        problem = problem.and(latest);
        latest = reader.catch_up(&mut monitor, timeline);
        if state["status"] == "shutdown" {
            _ = monitor.execute("quit", json!({}));
            return problem.and(latest);
        }
        thread::sleep(PERIOD);
    }
    problem
}
