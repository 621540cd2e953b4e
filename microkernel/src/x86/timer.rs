//! The kernel's own time. The TSC, a counter of CPU cycles, tells what time it is. The local APIC's
//! timer counts down once and then interrupts.
//!
//! Neither states its rate. So at boot, before any driver runs, both are measured against the PIT,
//! an old timer chip whose rate is the same in every PC.

use core::arch::x86_64::_rdtsc;

use pome_abi::TaskReport;
use pome_kernel::Instant;
use x86_64::instructions::port::Port;

use super::entry::{SPURIOUS_VECTOR, TIMER_VECTOR};

/// The local APIC's registers, by their offsets.
#[derive(Clone, Copy)]
pub enum Apic {
    EndOfInterrupt = 0xB0,
    SpuriousVector = 0xF0,
    LvtTimer = 0x320,
    LvtLint0 = 0x350,
    InitialCount = 0x380,
    CurrentCount = 0x390,
    DivideConfiguration = 0x3E0,
}

const APIC_BASE: u64 = 0xFEE0_0000;
const APIC_ENABLE: u32 = 1 << 8;
const DELIVER_EXTINT: u32 = 0b111 << 8;
const DIVIDE_BY_1: u32 = 0b1011;

impl Apic {
    pub const fn address(self) -> u64 {
        super::PHYSICAL_WINDOW + APIC_BASE + self as u64
    }

    fn read(self) -> u32 {
        // SAFETY: a register of the local APIC, which is the kernel's.
        unsafe { (self.address() as *mut u32).read_volatile() }
    }

    fn write(self, value: u32) {
        // SAFETY: as above.
        unsafe { (self.address() as *mut u32).write_volatile(value) }
    }
}

fn tsc() -> u64 {
    // SAFETY: every 64-bit CPU has it, and reading has no effect.
    unsafe { _rdtsc() }
}

/// A factor in 32.32 fixed point.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ratio(u64);

impl Ratio {
    fn new(numerator: u64, denominator: u64) -> Self {
        Self((numerator << 32) / denominator)
    }

    fn of(self, value: u64) -> u64 {
        ((u128::from(value) * u128::from(self.0)) >> 32) as u64
    }
}

pub struct Timer {
    pub tsc_at_boot: u64,
    pub nanoseconds_per_cycle: Ratio,
    counts_per_nanosecond: Ratio,
    pub counts_per_tick: u32,
}

impl Timer {
    pub const UNCALIBRATED: Self = Self {
        tsc_at_boot: 0,
        nanoseconds_per_cycle: Ratio(0),
        counts_per_nanosecond: Ratio(0),
        counts_per_tick: 0,
    };

    pub fn calibrate() -> Self {
        let tsc_at_boot = tsc();
        Apic::SpuriousVector.write(APIC_ENABLE | u32::from(SPURIOUS_VECTOR));
        Apic::LvtLint0.write(DELIVER_EXTINT);
        Apic::LvtTimer.write(TIMER_VECTOR.into());
        Apic::DivideConfiguration.write(DIVIDE_BY_1);

        let samples = (0..CALIBRATION_TRIES).find_map(|_| Sample::pair());
        let (start, end) = samples.expect("Pome needs a PIT");
        assert!(start.apic > end.apic, "Pome needs a local APIC");
        let nanoseconds = u64::from(start.pit - end.pit) * 1_000_000_000 / PIT_HERTZ;
        let counts_per_nanosecond = Ratio::new((start.apic - end.apic).into(), nanoseconds);
        Self {
            tsc_at_boot,
            nanoseconds_per_cycle: Ratio::new(nanoseconds, end.tsc - start.tsc),
            counts_per_nanosecond,
            counts_per_tick: counts_per_nanosecond.of(TaskReport::TICK.as_nanos() as u64) as u32,
        }
    }

    #[inline]
    pub fn now(&self) -> Instant {
        Instant(self.nanoseconds_per_cycle.of(tsc() - self.tsc_at_boot))
    }

    /// Interrupts at `deadline`, or in some seconds if that is further off than the counter goes.
    #[inline]
    pub fn arm(&self, deadline: Instant, now: Instant) {
        let wait = deadline.0.saturating_sub(now.0).min(u32::MAX.into());
        let count = self.counts_per_nanosecond.of(wait);
        Apic::InitialCount.write(count.clamp(1, u32::MAX.into()) as u32);
    }

    /// Brings the next interrupt forward by whole ticks, until it is less than one away. It is not
    /// simply set one tick from now, or a task that always runs for less would never be charged.
    pub fn fire_within_a_tick(&self) {
        Apic::InitialCount.write(Apic::CurrentCount.read() % self.counts_per_tick + 1);
    }

    pub fn acknowledge(&self) {
        Apic::EndOfInterrupt.write(0);
    }
}

const PIT_HERTZ: u64 = 1_193_182;
const PIT_CHANNEL_0: u16 = 0x40;
const PIT_COMMAND: u16 = 0x43;
const PIT_ONE_SHOT_CHANNEL_0: u8 = 0x30;
const PIT_READ_BACK_CHANNEL_0: u8 = 0xC2;
const PIT_STATUS_EXPIRED: u8 = 0x80;
/// 4 ms, which gives the rates to about one part in 2,000.
const CALIBRATION_COUNTS: u16 = (PIT_HERTZ / 250) as u16;
/// A try fails if the host stalls during it. With no PIT, they all fail at once.
const CALIBRATION_TRIES: u32 = 1000;

/// The three counters at one moment.
struct Sample {
    tsc: u64,
    apic: u32,
    pit: u16,
    /// How many cycles it took to read them.
    read_cycles: u64,
}

impl Sample {
    /// Two samples far enough apart, or `None` if the host stalled until the PIT ran out.
    fn pair() -> Option<(Self, Self)> {
        Apic::InitialCount.write(u32::MAX);
        // SAFETY: no driver has the PIT yet.
        unsafe {
            Port::new(PIT_COMMAND).write(PIT_ONE_SHOT_CHANNEL_0);
            Port::new(PIT_CHANNEL_0).write(0xFF_u8);
            Port::new(PIT_CHANNEL_0).write(0xFF_u8);
        }
        let start = Self::quickest()?;
        while start.pit.saturating_sub(Self::take()?.pit) < CALIBRATION_COUNTS {
            // A pause between reads, since each is slow when QEMU counts instructions.
            (0..10_000).for_each(|round| _ = core::hint::black_box(round));
        }
        Some((start, Self::quickest()?))
    }

    /// The host can pause the CPU between any two reads, so take several and keep the quickest.
    fn quickest() -> Option<Self> {
        let samples = (0..8).filter_map(|_| Self::take());
        samples.min_by_key(|sample| sample.read_cycles)
    }

    fn take() -> Option<Self> {
        let before = tsc();
        // SAFETY: as in `pair`.
        unsafe { Port::new(PIT_COMMAND).write(PIT_READ_BACK_CHANNEL_0) };
        let (apic, after) = (Apic::CurrentCount.read(), tsc());
        // SAFETY: as in `pair`.
        let read = || unsafe { Port::<u8>::new(PIT_CHANNEL_0).read() };
        let (status, low, high) = (read(), read(), read());
        (status & PIT_STATUS_EXPIRED == 0).then_some(Self {
            tsc: after,
            apic,
            pit: u16::from_le_bytes([low, high]),
            read_cycles: after - before,
        })
    }
}
