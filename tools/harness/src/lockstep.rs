//! Running a machine for a chosen stretch of its own time, and no longer.
//!
//! With `-icount`, the guest's clock counts instructions and skips idle time, so a busy host does
//! not change what happens in a guest second. But the guest would race ahead of whoever watches it.
//! So it runs in steps, and stands still in between.
//!
//! QEMU has no command for such a step. It does have a watchdog card, Intel's 6300ESB, which counts
//! the guest's time and can pause the machine. The host sets that card through QEMU's qtest socket,
//! which reads and writes the guest's ports and memory. Pome itself takes no part.
//!
//! The card only asks for the pause, and on a busy host QEMU is slow to act. So a second card is a
//! brake: from the end of the step it expires every microsecond. No idle time can be skipped then,
//! and the guest's clock hardly moves.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Qmp;

/// The machine starts paused. An instruction takes 2³ ns. The cards have a slot that moves no other.
#[rustfmt::skip]
pub const ARGUMENTS: [&str; 13] = [
    "-S",
    "-icount", "shift=3,sleep=off",
    "-rtc", "base=2030-01-01T12:00:00,clock=vm",
    "-device", "i6300esb,addr=1e.0,multifunction=on",
    "-device", "i6300esb,addr=1e.1",
    "-action", "watchdog=pause",
    "-qtest-log", "none",
];
/// For `-audiodev`. Each pause loses the samples since the last period, which is usually 10 ms.
pub const AUDIO_OPTIONS: &str = ",timer-period=1000";
/// The BIOS has given each card an address long before this.
const FIRST_STEP: Duration = Duration::from_millis(500);

const CONFIG_ADDRESS: u16 = 0xcf8;
const CONFIG_DATA: u16 = 0xcfc;
/// A card's registers in PCI's configuration space.
const COMMAND: u32 = 0x04;
const BAR0: u32 = 0x10;
const WDT_CONFIG: u32 = 0x60;
const WDT_LOCK: u32 = 0x68;
/// A bit of [`COMMAND`].
const MEMORY_SPACE: u32 = 1 << 1;
/// Bits of [`WDT_CONFIG`].
const NO_INTERRUPT: u32 = 0b11;
const FAST_CLOCK: u32 = 1 << 2;
const NO_ACTION: u32 = 1 << 5;
/// Bits of [`WDT_LOCK`].
const ENABLE: u32 = 1 << 1;
const FREE_RUNNING: u32 = 1 << 2;
/// A card counts down twice, from the values at these offsets of its memory.
const PRELOADS: [u32; 2] = [0, 4];
/// A write to a preload must follow these two writes to this offset.
const RELOAD: u32 = 0xc;
const UNLOCK: [u32; 2] = [0x80, 0x86];
const TICK: Duration = Duration::from_nanos(960);

/// ACPI's timer, which no guest can stop or set. Its 24 bits last for 4.7 s.
const PM_TIMER: u16 = 0x608;
const PM_TIMER_HERTZ: u64 = 3_579_545;
const PM_TIMER_MASK: u32 = 0xff_ffff;

/// Its methods give qtest's commands.
struct Card {
    function: u32,
    /// The physical address of its memory.
    memory: u32,
}

impl Card {
    fn select(&self, register: u32) -> String {
        let address = 0x8000_0000 | 0x1e << 11 | self.function << 8 | register;
        format!("outl {CONFIG_ADDRESS} {address}")
    }

    /// `out` is the instruction for the register's width.
    fn write(&self, out: &str, register: u32, value: u32) -> [String; 2] {
        [
            self.select(register),
            format!("{out} {CONFIG_DATA} {value}"),
        ]
    }

    /// Sets the length of each countdown that starts from now on.
    fn preload(&self, ticks: [u32; 2]) -> Vec<String> {
        let store = |offset, value| format!("writel {} {value}", self.memory + offset);
        let mut commands = Vec::new();
        for (preload, count) in PRELOADS.into_iter().zip(ticks) {
            commands.extend(UNLOCK.map(|key| store(RELOAD, key)));
            commands.push(store(preload, count));
        }
        commands
    }

    /// Starts its countdowns, of so many ticks each.
    fn start(&self, ticks: [u32; 2], config: u32, mode: u32) -> Vec<String> {
        let mut commands = Vec::from(self.write("outb", WDT_LOCK, 0));
        commands.extend(self.preload(ticks));
        commands.extend(self.write("outw", WDT_CONFIG, config | FAST_CLOCK | NO_INTERRUPT));
        commands.extend(self.write("outb", WDT_LOCK, mode | ENABLE));
        commands
    }

    /// After `ticks` it expires again and again, and does nothing else.
    fn brake_after(&self, ticks: u32) -> Vec<String> {
        let start = self.start([ticks, 1], NO_ACTION, FREE_RUNNING);
        [start, self.preload([1, 1])].concat()
    }
}

pub struct Lockstep {
    qtest: BufReader<TcpStream>,
    /// The one that pauses the machine, and the brake.
    cards: [Card; 2],
    pm_timer: u32,
    /// The guest's time since power-on.
    pub now: Duration,
}

impl Lockstep {
    /// Takes the first step.
    pub fn start(qtest: TcpStream, monitor: &mut Qmp) -> io::Result<Self> {
        // Until the BIOS has run, the cards need addresses of the host's choosing.
        let card = |function| Card {
            function,
            memory: 0xfe00_0000 + (function << 12),
        };
        let mut lockstep = Self {
            qtest: BufReader::new(qtest),
            cards: [card(0), card(1)],
            pm_timer: 0,
            now: Duration::ZERO,
        };
        let map = |card: &Card| {
            let address = card.write("outl", BAR0, card.memory);
            [address, card.write("outw", COMMAND, MEMORY_SPACE)].concat()
        };
        lockstep.configure(&Vec::from_iter(lockstep.cards.iter().flat_map(map)))?;
        lockstep.step(FIRST_STEP, monitor)?;
        for index in 0..lockstep.cards.len() {
            let read = [
                lockstep.cards[index].select(BAR0),
                format!("inl {CONFIG_DATA}"),
            ];
            lockstep.cards[index].memory = lockstep.configure(&read)?;
        }
        Ok(lockstep)
    }

    /// Runs the machine for `time`, which is at most 1 s. [`Self::now`] includes the little that
    /// it runs on with the brake on.
    pub fn step(&mut self, time: Duration, monitor: &mut Qmp) -> io::Result<()> {
        let ticks = time.as_nanos().div_ceil(TICK.as_nanos()) as u32;
        let [first, second] = &self.cards;
        let pause = first.start([ticks, 1], 0, 0);
        self.configure(&[pause, second.brake_after(ticks)].concat())?;
        monitor.run_until_paused()?;
        let elapsed = self.elapsed()?;
        self.now += time.max(elapsed);
        Ok(())
    }

    /// QEMU takes keys only while the machine runs. So it runs, with the brake on.
    pub fn execute_running(
        &mut self,
        command: &str,
        arguments: Value,
        monitor: &mut Qmp,
    ) -> io::Result<()> {
        self.configure(&self.cards[1].brake_after(1))?;
        monitor.execute("cont", json!({}))?;
        let answer = monitor.execute(command, arguments);
        monitor.execute("stop", json!({}))?;
        let elapsed = self.elapsed()?;
        self.now += elapsed;
        answer.map(drop)
    }

    /// As [`Self::ask`]. The guest may have been paused between the two halves of an access to
    /// PCI's configuration, so its address is put back.
    fn configure(&mut self, commands: &[String]) -> io::Result<u32> {
        let address = self.ask(&[format!("inl {CONFIG_ADDRESS}")])?;
        self.ask(&[commands, &[format!("outl {CONFIG_ADDRESS} {address}")]].concat())
    }

    /// Since it was last asked.
    fn elapsed(&mut self) -> io::Result<Duration> {
        let count = self.ask(&[format!("inl {PM_TIMER}")])?;
        let ticks = count.wrapping_sub(self.pm_timer) & PM_TIMER_MASK;
        self.pm_timer = count;
        Ok(Duration::from_nanos(
            u64::from(ticks) * 1_000_000_000 / PM_TIMER_HERTZ,
        ))
    }

    /// Returns the last value that one of `commands` has read.
    fn ask(&mut self, commands: &[String]) -> io::Result<u32> {
        let lines = commands.join("\n") + "\n";
        self.qtest.get_mut().write_all(lines.as_bytes())?;
        let mut value = 0;
        for command in commands {
            let mut answer = String::new();
            self.qtest.read_line(&mut answer)?;
            let refusal = || io::Error::other(format!("`{command}` got the answer {answer:?}"));
            let rest = answer.trim_end().strip_prefix("OK").ok_or_else(refusal)?;
            if let Some(digits) = rest.strip_prefix(" 0x") {
                value = u32::from_str_radix(digits, 16).map_err(|_| refusal())?;
            }
        }
        Ok(value)
    }
}
