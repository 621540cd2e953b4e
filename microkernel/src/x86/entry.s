# The ways into the kernel, but for the fast paths.
#
# On an interrupt in ring 3, the CPU loads rsp from the TSS and pushes ss, rsp, rflags, cs and rip.
# The TSS points at the end of the current task's `Registers`, so those five land in the task's own
# record, and the code here pushes the rest after them. Only then does it take the kernel's stack and
# call `entry.rs`. That returns the registers of the task to run next, which may be another one.
#
# The macros that are not defined here are in `fast_path.s` and `resume.s`.

# Ring 3 has a code descriptor only while it is single-stepped. `resume.rs` says why.
.macro remove_user_code
    mov qword ptr [rip + {gdt} + {USER_CODE}], 0
.endm

.macro save_registers
    remove_user_code
    .irp register, r11, rcx, rbp, rbx, rax, rdi, r15, r14, r13, r12, r10, r9, r8, rdx, rsi
    push \register
    .endr
.endm

.text

# The CPU does not say which vector it took, and pushes an error code only for some exceptions. So
# each vector has a stub of 16 bytes, which pushes what is missing.
.set FRAME_CS, 24                       # from the vector, which is pushed last
.set FRAME_RFLAGS, 32
.set WITH_ERROR_CODE, 1 << 8 | 0x1f << 10 | 1 << 17 | 1 << 21 | 3 << 29  # a bit for each vector
.balign 16
.global INTERRUPT_STUBS
INTERRUPT_STUBS:
.set vector, 0
.rept {VECTORS}
    .org INTERRUPT_STUBS + vector * 16  # fails if the last stub was too long
    .if vector >= {FIRST_SECONDARY_VECTOR} && vector < {FIRST_SECONDARY_VECTOR} + 8
        push rax                        # `pic.rs` says why these alone need an end-of-interrupt
        mov al, {OCW2_EOI}
        out {SECONDARY_PIC}, al
        pop rax
    .endif
    .if ((WITH_ERROR_CODE >> vector) & 1) == 0
        push 0
    .endif
    push offset vector
    .if vector == {DOUBLE_FAULT}
        jmp kernel_exception            # a double fault is never a task's doing
    .elseif vector < {FIRST_IRQ_VECTOR}
        jmp exception_entry
    .elseif vector < {FIRST_IRQ_VECTOR} + 16
        jmp fast_irq
    .else
        jmp interrupt_entry
    .endif
    .set vector, vector + 1
.endr

# An exception in ring 3 is handled like any interrupt. One in ring 0 is a bug in the kernel, but for
# an NMI, and a task's debug trap that comes late. Those two are ignored.
exception_entry:
    test dword ptr [rsp + FRAME_RFLAGS], {VM}
    jnz interrupt_entry                 # in virtual-8086 mode, cs is whatever a task chose
    test byte ptr [rsp + FRAME_CS], 3   # the low bits are the ring
    jnz interrupt_entry
    cmp byte ptr [rsp], {DIVIDE_ERROR}
    je kernel_exception
    cmp byte ptr [rsp], {NMI}
    ja kernel_exception
    add rsp, 16                         # the vector and the error code
    iretq

# This panics. It uses the bottom of the stack, so that the frames above stay for the backtrace.
kernel_exception:
    save_registers
    mov rdi, rsp
    mov rsp, offset KERNEL_STACK_GUARD + 3 * 4096
    push [rdi + {RIP} - ({MESSAGE})]    # as if the faulting instruction had been a call
    inc qword ptr [rsp]
    jmp {on_kernel_exception}

interrupt_entry:
    save_registers
handle_interrupt:
    mov rdi, rsp
    mov rsp, offset KERNEL_STACK_TOP
    push 0
    popfq                               # the task may have set DF, or AC, which suspends SMAP
    call [rip + {on_interrupt}]
    jmp leave_kernel

# Where `syscall` leads while tracing is on, or a task is single-stepped.
.global slow_syscall_entry
slow_syscall_entry:
    remove_user_code
    enter_from_syscall
slow_path:
    save_message
slow_path_message_saved:
    mov [rsp + {RDI}], rdi
    mov [rsp + {RAX}], rax
    mov rsp, offset KERNEL_STACK_TOP
    call [rip + {on_syscall}]

# Runs the task whose `Registers` rax points at.
.global leave_kernel
leave_kernel:
    lea rbp, [rax - ({MESSAGE})]
    cmp byte ptr [rip + {machine} + {CURRENT}], {IDLE}
    je idle
    resume_task

# The idle task runs in ring 0, where an interrupt does not load rsp from the TSS. So rsp is set here
# to the end of the idle task's `Registers`, and it is saved like any other task.
idle:
    mov rsp, rbp
    sti
    hlt
    jmp idle
