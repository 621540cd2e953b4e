//! How memory is shared out. This chooses each task's [`Quota`], and the kernel enforces it.
//!
//! An app may get a *reserve* when it starts: free pages that no other task may take. Past that it
//! competes for the *spare* pages, which are those that are free and in no reserve.
//!
//! Each kind of task must leave some spare pages for the more important kinds. As memory runs out,
//! running apps are refused first, then services, and then new commands. The last pages are left so
//! that a driver can always restart.

use alloc::format;

use pome_abi::Quota;
use pome_abi::image::{Program, ProgramFlags};
use pome_abi::layout::PAGE_SIZE;
use pome_protocols::system::PAGES_KEPT_FROM_APPS;

use crate::processes::{Process, Processes};
use crate::{Explained, kernel};

const PAGES_KEPT_FROM_SERVICES: u64 = 512;
const PAGES_KEPT_FROM_COMMANDS: u64 = 256;
/// A command that starts in the pages that are kept from apps may still allocate this many of them.
const PAGES_FOR_ANY_COMMAND: u64 = 128;
/// Reserves that nobody asked for take up one part in this many of the machine's memory, at most.
const SHARE_FOR_RESERVES: u64 = 4;

/// The quota of a task that must leave `left_free` of the spare pages.
fn without_reserve(program: &Program, left_free: u64) -> Quota {
    Quota {
        guaranteed: 0,
        left_free,
        most: match program.max_pages {
            0 => Quota::UNLIMITED.most,
            most => most.into(),
        },
        stack_bottom: program.stack_bottom(),
    }
}

pub fn of_server(program: &Program, is_service: bool) -> Quota {
    let left_free = if is_service {
        PAGES_KEPT_FROM_SERVICES
    } else {
        0
    };
    without_reserve(program, left_free)
}

fn kib(pages: u64) -> u64 {
    pages * PAGE_SIZE / 1024
}

impl Process {
    fn unused_reserve(&self) -> u64 {
        let guaranteed = self.launch.quota.guaranteed;
        if guaranteed == 0 {
            return 0;
        }
        let owned = self.task.inspect().map_or(0, |(report, _)| report.pages);
        guaranteed.saturating_sub(owned)
    }
}

impl Processes {
    /// The free pages that are in some task's reserve.
    fn promised_pages(&self) -> u64 {
        self.living
            .iter()
            .map(|process| process.unused_reserve())
            .sum()
    }

    pub fn spare_pages(&self) -> u64 {
        kernel::machine()
            .free_pages
            .saturating_sub(self.promised_pages())
    }

    /// How many pages `init` may take on a task's behalf.
    pub fn room_for(&self, process: &Process) -> u64 {
        let spare = self
            .spare_pages()
            .saturating_sub(process.launch.quota.left_free);
        process.unused_reserve() + spare
    }

    /// The quota of an app that is about to start. `is_command` says that a shell is starting it.
    pub fn quota_of_app(&self, program: &Program, is_command: bool) -> Explained<Quota> {
        // The pages that will be spare once it is loaded.
        let machine = kernel::machine();
        let promised = self.promised_pages();
        let needed = program.pages_needed();
        let wanted = u64::from(program.reserved_pages);
        let left = machine.free_pages.saturating_sub(promised + needed);
        let kept = if is_command {
            PAGES_KEPT_FROM_COMMANDS
        } else {
            PAGES_KEPT_FROM_APPS
        };
        if left < kept {
            return Err("out of memory".into());
        }
        let left_free = (left - PAGES_FOR_ANY_COMMAND).clamp(kept, PAGES_KEPT_FROM_APPS);
        let quota = without_reserve(program, left_free);
        if needed > quota.most {
            let (needed, most) = (kib(needed), kib(quota.most));
            return Err(format!(
                "it needs {needed} KiB to start, and its max_memory_kib is {most}"
            ));
        }
        let available = left.saturating_sub(PAGES_KEPT_FROM_APPS);
        let reserve = if program.flags().contains(ProgramFlags::NEEDS_RESERVE) {
            if wanted > available {
                let (wanted, available) = (kib(wanted), kib(available));
                return Err(format!(
                    "its reserve_kib is {wanted}, and only {available} KiB are spare"
                ));
            }
            wanted
        } else if is_command {
            let share = (machine.total_pages / SHARE_FOR_RESERVES).saturating_sub(promised);
            wanted.min(available).min(share)
        } else {
            0
        };
        let guaranteed = if reserve == 0 {
            0
        } else {
            quota.most.min(needed + reserve)
        };
        Ok(Quota {
            guaranteed,
            ..quota
        })
    }
}
