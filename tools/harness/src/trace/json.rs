//! Chrome's JSON trace format: tracks, slices on them, and arrows between slices.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use serde_json::Value;

/// A thread, in the format's terms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Track(pub u32);

/// An arrow that has left a slice, and has yet to reach another.
pub struct Arrow {
    id: u64,
    name: String,
}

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
        let process = r#"{"ph":"M","pid":1,"name":"process_name","args":{"name":"Pome"}}"#;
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

    fn put(&mut self, phase: char, Track(track): Track, name: &str, more: &str) {
        // A viewer sorts by time, and an arrow belongs to the slice that is open just then.
        self.now += 2;
        let (micros, nanos, name) = (self.now / 1000, self.now % 1000, Value::from(name));
        if self.result.is_ok() {
            self.result = write!(
                self.file,
                ",\n{{\"ph\":\"{phase}\",\"pid\":1,\"tid\":{track},\"ts\":{micros}.{nanos:03},\"name\":{name}{more}}}"
            );
        }
    }

    pub fn name_track(&mut self, track: Track, name: &str) {
        let arguments = format!(r#","args":{{"name":{}}}"#, Value::from(name));
        self.put('M', track, "thread_name", &arguments);
    }

    pub fn begin(&mut self, track: Track, name: &str) {
        self.put('B', track, name, "");
    }

    pub fn end(&mut self, track: Track, name: &str) {
        self.put('E', track, name, "");
    }

    pub fn mark(&mut self, track: Track, text: &str) {
        self.put('i', track, text, r#","s":"t""#);
    }

    pub fn shoot(&mut self, from: Track, name: String) -> Arrow {
        self.arrows += 1;
        let id = self.arrows;
        self.put('s', from, &name, &format!(r#","cat":"ipc","id":{id}"#));
        Arrow { id, name }
    }

    pub fn land(&mut self, on: Track, Arrow { id, name }: Arrow) {
        self.put(
            'f',
            on,
            &name,
            &format!(r#","cat":"ipc","id":{id},"bp":"e""#),
        );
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
