# The ways into the kernel, but for the fast paths.
#
# The TSS's ring-0 stack pointer points at the end of the current task's `Registers`, so an
# interrupt saves the task right where it belongs. Only then does the kernel take its own stack.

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

# One 16-byte stub per vector gives every interrupt the same frame.
.set WITH_ERROR_CODE, 1 << 8 | 0x1f << 10 | 1 << 17 | 1 << 21 | 3 << 29
.balign 16
.global INTERRUPT_STUBS
INTERRUPT_STUBS:
.set vector, 0
.rept {VECTORS}
    .org INTERRUPT_STUBS + vector * 16  # fails if the last stub was too long
    .if vector >= {FIRST_SECONDARY_VECTOR} && vector < {FIRST_SECONDARY_VECTOR} + 8
        push rax                        # `pic.rs` says why these alone need ending
        mov al, {OCW2_EOI}
        out {SECONDARY_PIC}, al
        pop rax
    .endif
    .if ((WITH_ERROR_CODE >> vector) & 1) == 0
        push 0
    .endif
    push offset vector
    .if vector == 8
        jmp kernel_exception            # a double fault is never a task's doing
    .elseif vector < 32
        jmp exception_entry
    .elseif vector < {FIRST_IRQ_VECTOR} + 16
        jmp fast_irq
    .else
        jmp interrupt_entry
    .endif
    .set vector, vector + 1
.endr

exception_entry:
    test dword ptr [rsp + 32], {VM}     # with this flag, cs is whatever a task chose
    jnz interrupt_entry
    test byte ptr [rsp + 24], 3         # the ring, in cs
    jnz interrupt_entry
    cmp byte ptr [rsp], 0
    je kernel_exception
    cmp byte ptr [rsp], 2
    ja kernel_exception
    add rsp, 16                         # a task's late debug trap (1) or an NMI (2): of no use
    iretq

# The kernel's own exception leaves its frames for the backtrace, and works at the stack's far end.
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

# The idle task runs in ring 0, where an interrupt keeps the stack that it finds. So its stack is
# where the TSS would point for any other task.
idle:
    mov rsp, rbp
    sti
    hlt
    jmp idle
