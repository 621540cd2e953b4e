//! Random requests to the `monitor` role. An open panel also has the kernel trace every call.

use alloc::format;

use monitor::protocol::{Client, Error, Operation};

use crate::tally::Row;
use crate::{Fuzzer, expect};

impl Fuzzer {
    pub(crate) fn use_monitor(&mut self, monitor: Client) {
        let is_shown = self.dice.mostly(0) as u8;
        let result = monitor.show(is_shown);
        expect(matches!(result, Ok(()) | Err(Error::NoScreen)), || {
            format!("the monitor's show({is_shown}) gave {result:?}")
        });
        (self.tally).record(Row::Monitor, Some(Operation::show as u64), result.is_ok());
    }
}
