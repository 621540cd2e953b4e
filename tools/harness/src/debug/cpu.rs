//! What the CPU is doing, as QEMU's monitor shows it.

use std::cell::RefCell;
use std::time::Duration;
use std::{fs, io, iter};

use elf::ElfBytes;
use elf::endian::LittleEndian;
use pome_abi::backtrace::{self, Backtrace};
use pome_abi::layout::USER_END;
use serde_json::json;

use super::backtrace::{explain, is_name};
use crate::{Machine, Qmp, Result};

const INTERRUPT_FLAG: u64 = 1 << 9;
/// How often to look for a program on the CPU, and how long it may run between looks.
const SAMPLES: usize = 50;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(3);

/// The text of `info registers`.
pub struct Registers(String);

impl Registers {
    pub fn read(monitor: &mut Qmp) -> io::Result<Self> {
        let command = json!({ "command-line": "info registers" });
        let text = monitor.execute("human-monitor-command", command)?;
        Ok(Self(text.as_str().unwrap_or_default().into()))
    }

    /// Whether it sleeps with interrupts off, so that nothing can wake it. A kernel panic ends so.
    pub fn has_halted(&self) -> bool {
        let flags = self.get("RFL").or(self.get("EFL"));
        self.get("HLT") == Some(1) && flags.is_some_and(|flags| flags & INTERRUPT_FLAG == 0)
    }

    fn get(&self, name: &str) -> Option<u64> {
        let mut pairs = (self.0.split_whitespace()).filter_map(|word| word.split_once('='));
        let (_, value) = pairs.find(|(key, _)| *key == name)?;
        u64::from_str_radix(value, 16).ok()
    }
}

impl Machine {
    /// Catches `program` on the CPU, and explains its calls. `None` if it sleeps or has ended.
    /// Needs [`Options::symbols_in`](crate::Options::symbols_in).
    #[doc(hidden)]
    pub fn catch_running(&mut self, program: &str) -> Option<String> {
        let executables = self.executables.clone()?;
        // It comes from a scenario, and must not lead out of the folder.
        if !is_name(program) {
            return None;
        }
        let file = fs::read(executables.join(program)).ok()?;
        let segments = ElfBytes::<LittleEndian>::minimal_parse(&file)
            .ok()?
            .segments()?;
        // Each program is linked at an address of its own.
        let is_own = |address: u64| {
            let mut loads = segments
                .iter()
                .filter(|load| load.p_type == elf::abi::PT_LOAD);
            loads.any(|load| address.wrapping_sub(load.p_vaddr) < load.p_memsz)
        };
        for _ in 0..SAMPLES {
            if let Some(calls) = self.paused(|machine| machine.calls_if(is_own)).ok()? {
                return explain(&Backtrace::new(program, calls).to_string(), &executables);
            }
            self.pass(SAMPLE_INTERVAL).ok()?;
        }
        None
    }

    /// Where the stopped CPU is and what called that, if it is at an address that `is_wanted`.
    fn calls_if(&mut self, is_wanted: impl Fn(u64) -> bool) -> Result<Option<Vec<u64>>> {
        let registers = Registers(self.monitor("info registers")?);
        let [Some(rip), Some(rsp), Some(rbp)] =
            ["RIP", "RSP", "RBP"].map(|name| registers.get(name))
        else {
            return Ok(None);
        };
        let machine = RefCell::new(self);
        let read = |address: u64| {
            let line = machine.borrow_mut().monitor(&format!("x/gx {address:#x}"));
            u64::from_str_radix(line.ok()?.split_once(": 0x")?.1.trim(), 16).ok()
        };
        let calls = iter::once(rip).chain(backtrace::calls(rbp, rsp..USER_END, read));
        Ok(is_wanted(rip).then(|| calls.take(Backtrace::DEPTH).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sleep_with_interrupts_off_is_a_halt() {
        for (text, has_halted) in [
            (
                "RIP=ffffffff80100000 RFL=00000046 [---Z-P-] CPL=0 HLT=1",
                true,
            ),
            ("EIP=00100000 EFL=00000046 [---Z-P-] CPL=0 HLT=1", true),
            (
                "RIP=ffffffff80100000 RFL=00000246 [---Z-P-] CPL=0 HLT=1",
                false,
            ),
            (
                "RIP=ffffffff80100000 RFL=00000046 [---Z-P-] CPL=0 HLT=0",
                false,
            ),
        ] {
            assert_eq!(Registers(text.into()).has_halted(), has_halted, "{text}");
        }
    }
}
