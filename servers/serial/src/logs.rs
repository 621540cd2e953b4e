//! Collects log lines from the tasks' pages.
//!
//! Each task is held to a rate, so that one which logs without end cannot drown the others. Each
//! line adds [`LINE_COST`] to the task's debt, which passing time pays off. While the debt is more
//! than [`BURST`] lines, new ones are dropped. This is a *leaky bucket*.

use core::fmt::Write;
use core::time::Duration;

use pome_abi::TaskId;
use pome_abi::layout::ROLE_WINDOW;
use pome_rt::sys::KernelTime;
use pome_rt::{TaskPage, memory};

use crate::output::{LogMark, Output};

/// A task may log this many lines at once, and after that one line each `LINE_COST`.
const BURST: u32 = 256;
const LINE_COST: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Default)]
struct Allowance {
    /// Of the task page. When that changes, this is a new task with no debt.
    generation: u32,
    /// When the lines so far will have been paid for.
    paid_at: KernelTime,
    warned_at: Option<KernelTime>,
}

pub struct Collector {
    /// The signals of tasks that may have lines waiting.
    backlog: u16,
    allowances: [Allowance; TaskId::TABLE_SIZE],
}

fn page(task_index: u8) -> &'static TaskPage {
    // SAFETY: `init` maps every task's page here, for the server's life.
    let pages: &[TaskPage; TaskId::TABLE_SIZE] = unsafe { memory::shared(ROLE_WINDOW) };
    &pages[usize::from(task_index)]
}

impl Collector {
    pub fn resume(output: &Output) -> Self {
        // The last server may have died between sending a line and taking it from its page.
        let mark = output.last_mark();
        page(mark.task_index).take_log(mark.tail);
        Self {
            backlog: 0,
            allowances: [Allowance::default(); _],
        }
    }

    pub fn note(&mut self, signals: u16) {
        self.backlog |= signals;
    }

    pub fn has_backlog(&self) -> bool {
        self.backlog != 0
    }

    pub fn collect(&mut self, output: &Output, now: KernelTime) {
        if !self.has_backlog() {
            return;
        }
        for task_index in 0..=u8::MAX {
            while self.backlog & TaskPage::log_signal(task_index) != 0
                && let Some((line, tail)) = page(task_index).peek_log()
            {
                if !output.has_room_for_log_line() {
                    return;
                }
                self.pass_on(output, &line, LogMark { task_index, tail }, now);
                page(task_index).take_log(tail);
            }
        }
        self.backlog = 0;
    }

    fn pass_on(&mut self, output: &Output, line: &[u8], mark: LogMark, now: KernelTime) {
        let allowance = &mut self.allowances[usize::from(mark.task_index)];
        let generation = page(mark.task_index).generation();
        if allowance.generation != generation {
            *allowance = Allowance {
                generation,
                ..Allowance::default()
            };
        }
        let paid_at = allowance.paid_at.max(now) + LINE_COST;
        if paid_at <= now + LINE_COST * BURST || mark.task_index == TaskId::SUPERVISOR.index() {
            allowance.paid_at = paid_at;
            return output.log(line, mark);
        }

        let mut warning = heapless::String::<{ TaskPage::LOG_LINE_SIZE }>::new();
        if allowance
            .warned_at
            .is_none_or(|then| now > then + Duration::from_secs(1))
        {
            allowance.warned_at = Some(now);
            let (seconds, milliseconds) = (now.as_secs(), now.subsec_millis());
            _ = write!(
                warning,
                "[{seconds}.{milliseconds:03} WARN serial] dropping log lines: \
                 a task may log {BURST} at once, then {} a second",
                Duration::from_secs(1).as_millis() / LINE_COST.as_millis(),
            );
        }
        output.log(warning.as_bytes(), mark);
    }
}
