//! The `log` crate's backend. It never blocks, so it works at any priority: a line goes into the
//! task's own page, and a signal tells the serial server to fetch it.

use core::fmt::{Arguments, Write};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use log::{Level, LevelFilter, Log, Metadata, Record};
use pome_abi::Role;

use crate::task_page::Truncating;
use crate::{TaskPage, sys};

struct Logger {
    /// Lines that found the page full, and have not been reported yet.
    dropped: AtomicU32,
}

static LOGGER: Logger = Logger {
    dropped: AtomicU32::new(0),
};

pub fn install() {
    if log::set_logger(&LOGGER).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

fn push(level: Level, text: &Arguments) -> bool {
    let (now, name) = (sys::now(), crate::name());
    let (seconds, milliseconds) = (now.as_secs(), now.subsec_millis());
    let mut line = heapless::String::<{ TaskPage::LOG_LINE_SIZE - 1 }>::new();
    _ = write!(
        Truncating(&mut line),
        "[{seconds}.{milliseconds:03} {level} {name}] {text}"
    );
    // One record is one line.
    let line: heapless::String<{ TaskPage::LOG_LINE_SIZE }> = line
        .chars()
        .map(|character| if character == '\n' { ' ' } else { character })
        .collect();
    TaskPage::own().push_log_line(&line)
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record) {
        let dropped = self.dropped.load(Relaxed);
        if dropped > 0
            && push(
                Level::Warn,
                &format_args!("{dropped} log lines did not fit"),
            )
        {
            self.dropped.store(0, Relaxed);
        }
        if !push(record.level(), record.args()) {
            self.dropped.fetch_add(1, Relaxed);
        }
        self.flush();
    }

    fn flush(&self) {
        _ = sys::signal(Role::Serial.slot(), TaskPage::own().own_log_signal());
    }
}
