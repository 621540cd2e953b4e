//! Older names, which programs written against an earlier release may use.

use crate::{Grant, TaskId};

#[doc(hidden)]
impl TaskId {
    pub const PLACES: usize = Self::TABLE_SIZE;

    pub const fn place(self) -> u8 {
        self.index()
    }
}

#[doc(hidden)]
#[allow(non_upper_case_globals)]
impl Grant {
    pub const Fuse: Self = Self::FaultAfter;
}

/// `crate::trace` exports these.
pub mod trace {
    #[doc(hidden)]
    pub type Tenant = crate::trace::TaskRecord;
    #[doc(hidden)]
    pub const TENANTS: usize = crate::trace::TASK_RECORDS;
}
