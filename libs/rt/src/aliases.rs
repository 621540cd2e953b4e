//! Older names, which programs written against an earlier release may use.

use core::fmt::Display;

use crate::{PageText, TaskPage};

#[doc(hidden)]
pub type Letter = PageText;

#[doc(hidden)]
impl TaskPage {
    pub const LETTER_SIZE: usize = Self::TEXT_SIZE;

    pub fn write_letter(&self, text: impl Display) {
        self.write_text(text);
    }

    pub fn read_letter(&self) -> PageText {
        self.read_text()
    }

    pub fn tenancy(&self) -> u32 {
        self.generation()
    }
}
