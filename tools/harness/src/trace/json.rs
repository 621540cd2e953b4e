//! Chrome's JSON trace format: tracks, slices on them, and arrows between slices.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::{Value, json};

/// A thread, in the format's terms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Track(pub u32);

/// An arrow that has left a slice, and has yet to reach another.
pub struct Arrow {
    id: u64,
    name: String,
}

#[derive(Serialize)]
struct Event<'a> {
    ph: char,
    pid: u32,
    tid: u32,
    /// In microseconds.
    ts: f64,
    name: &'a str,
    #[serde(flatten)]
    more: Value,
}

/// Writes each event as it comes, so only the brackets around them are not `serde_json`'s work.
pub struct Writer {
    file: BufWriter<File>,
    /// The first error is kept for the end.
    result: io::Result<()>,
    /// In nanoseconds.
    now: u64,
    arrows: u64,
}

impl Writer {
    pub fn new(file: File) -> Self {
        let mut file = BufWriter::new(file);
        let process =
            json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "Pome"}});
        let result = write!(file, r#"{{"displayTimeUnit":"ns","traceEvents":[{process}"#);
        Self {
            file,
            result,
            now: 0,
            arrows: 0,
        }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn advance_to(&mut self, time: u64) {
        self.now = self.now.max(time);
    }

    fn put(&mut self, phase: char, Track(track): Track, name: &str, more: Value) {
        // A viewer sorts by time, and an arrow belongs to the slice that is open just then.
        self.now += 2;
        let event = Event {
            ph: phase,
            pid: 1,
            tid: track,
            ts: self.now as f64 / 1000.0,
            name,
            more,
        };
        if self.result.is_ok() {
            self.result = (self.file.write_all(b",\n"))
                .and_then(|()| Ok(serde_json::to_writer(&mut self.file, &event)?));
        }
    }

    pub fn name_track(&mut self, track: Track, name: &str) {
        self.put('M', track, "thread_name", json!({"args": {"name": name}}));
    }

    pub fn begin(&mut self, track: Track, name: &str) {
        self.put('B', track, name, Value::Null);
    }

    pub fn end(&mut self, track: Track, name: &str) {
        self.put('E', track, name, Value::Null);
    }

    pub fn mark(&mut self, track: Track, text: &str) {
        self.put('i', track, text, json!({"s": "t"}));
    }

    pub fn shoot(&mut self, from: Track, name: String) -> Arrow {
        self.arrows += 1;
        let id = self.arrows;
        self.put('s', from, &name, json!({"cat": "ipc", "id": id}));
        Arrow { id, name }
    }

    pub fn land(&mut self, on: Track, Arrow { id, name }: Arrow) {
        self.put('f', on, &name, json!({"cat": "ipc", "id": id, "bp": "e"}));
    }

    pub fn flush(&mut self) {
        if self.result.is_ok() {
            self.result = self.file.flush();
        }
    }

    pub fn finish(mut self, metadata: &Value) -> io::Result<()> {
        self.result?;
        writeln!(self.file, "],\n\"metadata\":{metadata}}}")?;
        self.file.flush()
    }
}
