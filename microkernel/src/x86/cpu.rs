//! Descriptor tables and control registers, set once at boot.
//!
//! The GDT describes the segments, which in 64-bit mode do little but say which ring is running. The
//! IDT gives the entry point for each interrupt. The TSS tells the CPU which stack to take when an
//! interrupt comes in ring 3, and which ports ring 3 may use.

use core::arch::asm;
use core::arch::x86_64::{__cpuid, __cpuid_count};

use pome_abi::Error;
use pome_abi::layout::{PAGE_SIZE, USER_END};
use pome_kernel::{Registers, Task};
use spin::Once;
use x86_64::instructions::segmentation::{CS, SS, Segment};
use x86_64::instructions::tables::{lgdt, lidt, load_tss};
use x86_64::registers::control::{Cr0, Cr0Flags, Cr4, Cr4Flags, Efer, EferFlags};
use x86_64::registers::model_specific::{SFMask, Star};
use x86_64::registers::rflags::RFlags;
use x86_64::structures::DescriptorTablePointer;
use x86_64::structures::gdt::{DescriptorFlags, SegmentSelector};
use x86_64::structures::idt::{Entry, ExceptionVector as Vector};
use x86_64::structures::tss::TaskStateSegment;
use x86_64::{PrivilegeLevel, VirtAddr};

use super::entry;

// `syscall` and `sysret` fix this order.
const KERNEL_CODE: SegmentSelector = SegmentSelector::new(1, PrivilegeLevel::Ring0);
const KERNEL_DATA: SegmentSelector = SegmentSelector::new(2, PrivilegeLevel::Ring0);
const USER_DATA: SegmentSelector = SegmentSelector::new(3, PrivilegeLevel::Ring3);
pub const USER_CODE: SegmentSelector = SegmentSelector::new(4, PrivilegeLevel::Ring3);
const TSS_SELECTOR: SegmentSelector = SegmentSelector::new(5, PrivilegeLevel::Ring0);

/// Where the CPU sees the TSS, which is followed by the I/O bitmap. See `io_bitmap.rs`.
pub const TSS_ADDRESS: u64 = 0xFFFF_FF00_0000_0000;
pub const IO_BITMAP_PAGES: u64 = 2;
const DESCRIPTOR_TYPE_TSS: u64 = 0x9 << 40;

#[repr(C, align(4096))]
pub struct TssPage(pub TaskStateSegment);

pub static mut TSS: TssPage = TssPage(TaskStateSegment::new());
pub static mut GDT: [u64; 7] = [
    0,
    DescriptorFlags::KERNEL_CODE64.bits(),
    DescriptorFlags::KERNEL_DATA.bits(),
    DescriptorFlags::USER_DATA.bits(),
    // Ring 3 has no code descriptor. `resume.rs` says why.
    0,
    // The TSS's limit, and its address, whose low half is zeros.
    DescriptorFlags::PRESENT.bits() | DESCRIPTOR_TYPE_TSS | ((1 + IO_BITMAP_PAGES) * PAGE_SIZE),
    TSS_ADDRESS >> 32,
];
static IDT: Once<[Entry<()>; entry::VECTORS]> = Once::new();

/// For exceptions that can strike while `rsp` holds anything at all.
static mut EMERGENCY_STACKS: [[u128; 64]; 2] = [[0; _]; _];

pub fn set_up() {
    let mut tss = TaskStateSegment::new();
    tss.iomap_base = PAGE_SIZE as u16;
    let stacks = (&raw const EMERGENCY_STACKS).cast::<[u128; 64]>();
    tss.interrupt_stack_table[0] = VirtAddr::from_ptr(stacks.wrapping_add(1));
    tss.interrupt_stack_table[1] = VirtAddr::from_ptr(stacks.wrapping_add(2));

    // SAFETY: the tables are static, and the selectors are the GDT's. The TSS is mapped where its
    // descriptor says, and nothing else refers to it yet. Each gate leads to its stub.
    unsafe {
        TSS.0 = tss;
        lgdt(&pointer_to(&raw const GDT));
        CS::set_reg(KERNEL_CODE);
        SS::set_reg(KERNEL_DATA);
        load_tss(TSS_SELECTOR);
        // A CPU starts with an LDT at address 0, from which ring 3 could load segments. This drops it.
        asm!("lldt {:x}", in(reg) 0, options(nostack));
        lidt(&pointer_to(IDT.call_once(|| core::array::from_fn(gate))));
    }

    // This checks that the user selectors carry privilege 3. QEMU would not.
    Star::write(USER_CODE, USER_DATA, KERNEL_CODE, KERNEL_DATA)
        .expect("the selectors are in order");
    super::route_system_calls(false);
    // `syscall` then clears every flag, and so turns interrupts off.
    SFMask::write(RFlags::all());

    // SAFETY: these turn on `syscall`, SSE and protections, all of which the kernel is ready for.
    unsafe {
        Efer::update(|flags| *flags |= EferFlags::SYSTEM_CALL_EXTENSIONS);
        Cr4::update(|flags| *flags |= Cr4Flags::OSFXSR | Cr4Flags::OSXMMEXCPT_ENABLE | hardening());
        Cr0::update(|flags| {
            *flags -= Cr0Flags::EMULATE_COPROCESSOR;
            *flags |= Cr0Flags::WRITE_PROTECT | Cr0Flags::MONITOR_COPROCESSOR;
            *flags |= Cr0Flags::NUMERIC_ERROR | Cr0Flags::TASK_SWITCHED;
        });
    }
}

fn pointer_to<Table>(table: *const Table) -> DescriptorTablePointer {
    let (limit, base) = (size_of::<Table>() as u16 - 1, VirtAddr::from_ptr(table));
    DescriptorTablePointer { limit, base }
}

/// One entry of the IDT. None is open to ring 3, so a task's `int` instruction is a protection fault.
fn gate(vector: usize) -> Entry<()> {
    let mut gate = Entry::missing();
    // SAFETY: the stub is made for this vector. Two can share a stack, because an NMI leaves it at
    // once and a double fault never returns.
    unsafe {
        let options = gate.set_handler_addr(VirtAddr::from_ptr(&entry::INTERRUPT_STUBS[vector]));
        match Vector::try_from(vector as u8) {
            Ok(Vector::NonMaskableInterrupt | Vector::Double) => options.set_stack_index(0),
            // On Bochs, loading ss puts off a single step's trap until `syscall` is in the kernel.
            Ok(Vector::Debug) => options.set_stack_index(1),
            _ => options,
        };
    }
    gate
}

/// Where the CPU has them: the kernel cannot run a task's pages (SMEP) or touch them (SMAP), and a
/// task cannot ask where the descriptor tables are (UMIP).
fn hardening() -> Cr4Flags {
    let (has_leaf, leaf) = (__cpuid(0).eax >= 7, __cpuid_count(7, 0));
    let has = |register: u32, bit: u32| has_leaf && register & 1 << bit != 0;
    let (smep, smap, umip) = (has(leaf.ebx, 7), has(leaf.ebx, 20), has(leaf.ecx, 2));
    let mut flags = Cr4Flags::empty();
    flags.set(Cr4Flags::SUPERVISOR_MODE_EXECUTION_PROTECTION, smep);
    flags.set(Cr4Flags::SUPERVISOR_MODE_ACCESS_PREVENTION, smap);
    flags.set(Cr4Flags::USER_MODE_INSTRUCTION_PREVENTION, umip);
    flags
}

/// The registers of a task that is about to start.
pub fn user_registers(entry: u64, stack: u64, argument: u64) -> Result<Registers, Error> {
    // A real CPU faults in ring 0 when it returns to a non-canonical address. QEMU does not.
    if entry >= USER_END || stack > USER_END {
        return Err(Error::NotUserAddress);
    }
    Ok(Registers {
        rip: entry,
        rsp: stack,
        rdi: argument,
        rflags: RFlags::INTERRUPT_FLAG.bits(),
        ..Registers::ZERO
    })
}

/// Single-steps a task, so that it faults after exactly this many more instructions. Zero stops
/// the stepping.
pub fn single_step(task: &mut Task, instructions: u64) {
    let mut flags = RFlags::from_bits_retain(task.registers.rflags);
    flags.set(RFlags::TRAP_FLAG, instructions != 0);
    task.registers.rflags = flags.bits();
    task.steps_left = instructions;
}
