//! Reads the ring of events while the kernel writes it.

use std::mem::offset_of;
use std::{fs, io};

use crate::Qmp;
use pome_abi::trace::{self, Buffer, EVENTS, Event, Header, TaskRecord};
use pome_inspect::RoleNames;
use serde_json::json;
use tempfile::NamedTempFile;
use zerocopy::FromBytes;

use super::timeline::Timeline;

#[derive(Default)]
pub struct Reader {
    /// The number of the first event that has been neither read nor lost.
    next: u64,
}

impl Reader {
    pub fn catch_up(&mut self, monitor: &mut Qmp, timeline: &mut Timeline) -> io::Result<()> {
        let end = recorded(monitor)?;
        if end < self.next {
            timeline.reboot();
            self.next = 0;
        }
        let mut events: Vec<Event> = Vec::new();
        let first = self.next.max(end.saturating_sub(EVENTS));
        let wrap = first.next_multiple_of(EVENTS).min(end);
        for run in [first..wrap, wrap..end]
            .into_iter()
            .filter(|run| !run.is_empty())
        {
            let offset =
                offset_of!(Buffer, events) + (run.start % EVENTS) as usize * size_of::<Event>();
            events.extend(read::<Event>(monitor, offset, run.count())?);
        }
        // The kernel has gone on meanwhile, and may be halfway through one more.
        let after = recorded(monitor)?;
        if after < end {
            return Ok(());
        }
        let intact = (after + 1).saturating_sub(EVENTS).clamp(first, end);
        let records =
            read::<TaskRecord>(monitor, offset_of!(Buffer, tenants), trace::TASK_RECORDS)?;
        let names = read::<u8>(monitor, offset_of!(Buffer, names), trace::NAMES_SIZE)?;
        let names = names.split(|&byte| byte == 0).next().unwrap_or_default();

        timeline.names = RoleNames::new(String::from_utf8_lossy(names).lines());
        timeline.meet(&records);
        timeline.lose(intact - self.next);
        self.next = intact;
        for event in &events[(intact - first) as usize..] {
            // `init` names a task just after starting it, so the name may be yet to come.
            if timeline.lacks_name_for(event) && self.next + 100 > after {
                break;
            }
            timeline.add(event);
            self.next += 1;
        }
        timeline.flush();
        Ok(())
    }
}

/// Until `init` has set the buffer up, it holds whatever the firmware left there.
fn recorded(monitor: &mut Qmp) -> io::Result<u64> {
    let header = read::<Header>(monitor, offset_of!(Buffer, header), 1)?;
    let header = header.first().filter(|it| it.magic == trace::MAGIC);
    Ok(header.map_or(0, |header| header.recorded))
}

fn read<T: FromBytes>(monitor: &mut Qmp, offset: usize, count: usize) -> io::Result<Vec<T>> {
    let (file, size) = (
        NamedTempFile::new()?.into_temp_path(),
        count * size_of::<T>(),
    );
    let address = trace::MEMORY.start + offset as u64;
    let request = json!({ "val": address, "size": size, "filename": file.to_string_lossy() });
    monitor.execute("pmemsave", request)?;
    let bytes = fs::read(&file)?;
    if bytes.len() != size {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let items = bytes.chunks_exact(size_of::<T>());
    Ok(items.flat_map(T::read_from_bytes).collect())
}
