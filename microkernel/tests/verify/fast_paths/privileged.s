# Lets the kernel's assembly run in a host process. Each instruction that a process may not run
# becomes one that works on `HARDWARE`, and the ways out of ring 0 return to `run_natively`.
#
# Macros are found by their exact spelling and instructions in any case, so `MOV` is the real one.

.macro mov operands:vararg
    .set is_real, 1
    replace "cr3, rcx", "MOV [rip + HARDWARE + CR3_AT], rcx", "\operands"
    replace "rax, cr3", "MOV rax, [rip + HARDWARE + CR3_AT]", "\operands"
    replace "cr0, rax", "MOV [rip + HARDWARE + CR0_AT], rax", "\operands"
    replace "rax, cr0", "MOV rax, [rip + HARDWARE + CR0_AT]", "\operands"
    replace "ds, eax", "MOV [rip + HARDWARE + SEGMENTS_AT], ax", "\operands"
    replace "es, eax", "MOV [rip + HARDWARE + SEGMENTS_AT + 2], ax", "\operands"
    replace "fs, eax", "MOV [rip + HARDWARE + SEGMENTS_AT + 4], ax", "\operands"
    replace "gs, eax", "MOV [rip + HARDWARE + SEGMENTS_AT + 6], ax", "\operands"
    .if is_real
    MOV \operands
    .endif
.endm

# The addresses are those of `timer::Apic` in `machine.rs`.
.macro movabs operands:vararg
    .set is_real, 1
    replace "[1], eax", "MOV [rip + HARDWARE + INITIAL_COUNT_AT], eax", "\operands"
    replace "eax, [2]", "MOV eax, [rip + HARDWARE + CURRENT_COUNT_AT]", "\operands"
    .if is_real
    MOVABS \operands
    .endif
.endm

.macro replace pattern, instruction, operands
    .ifeqs "\pattern", "\operands"
    .set is_real, 0
    \instruction
    .endif
.endm

.macro clts
    btr qword ptr [rip + HARDWARE + CR0_AT], 3
.endm

.macro rdtsc
    MOV eax, [rip + HARDWARE + TSC_AT]
    MOV edx, [rip + HARDWARE + TSC_AT + 4]
.endm

.macro out operands:vararg
.endm

.macro sti
.endm

.macro sysretq
    jmp left_by_sysret
.endm

.macro hlt
    jmp left_by_hlt
.endm

# Where `hardware.rs` keeps them. It checks these.
.set CR0_AT, 0
.set CR3_AT, 8
.set TSC_AT, 16
.set SEGMENTS_AT, 24
.set INITIAL_COUNT_AT, 32
.set CURRENT_COUNT_AT, 36

.lcomm KERNEL_STACK_GUARD, 4096
.set KERNEL_STACK_TOP, KERNEL_STACK_GUARD + 4096
