# The ways into the kernel and the way out, but for the fast paths.
#
# The TSS's ring-0 stack pointer points at the end of the current task's `Registers`, so an
# interrupt saves the task right where it belongs. Only then does the kernel take its own stack.

.macro save_registers
    .irp register, r11, rcx, rbp, rbx, rax, rdi, r15, r14, r13, r12, r10, r9, r8, rdx, rsi
    push \register
    .endr
.endm

# Runs the task whose `Registers` rsp points at.
.macro restore_registers
    clear_data_segments
    .irp register, rsi, rdx, r8, r9, r10, r12, r13, r14, r15, rdi, rax, rbx, rbp, rcx, r11
    pop \register
    .endr
    add rsp, 16                         # the vector and the error code
    iretq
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
    .if vector == 2
        iretq                           # nothing in Pome has a use for an NMI
    .else
        .if vector >= {FIRST_SECONDARY_VECTOR} && vector < {FIRST_SECONDARY_VECTOR} + 8
            push rax                    # `pic.rs` says why these alone need ending
            mov al, {OCW2_EOI}
            out {SECONDARY_PIC}, al
            pop rax
        .endif
        .if ((WITH_ERROR_CODE >> vector) & 1) == 0
            push 0
        .endif
        push offset vector
        .if vector == 8
            jmp kernel_exception        # a double fault is never a task's doing
        .elseif vector < 32
            jmp exception_entry
        .elseif vector < {FIRST_IRQ_VECTOR} + 16
            jmp fast_irq
        .else
            jmp interrupt_entry
        .endif
    .endif
    .set vector, vector + 1
.endr

exception_entry:
    test byte ptr [rsp + 24], 3         # the ring, in cs
    jnz interrupt_entry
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

# Where `syscall` leads while tracing is on.
.global slow_syscall_entry
slow_syscall_entry:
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
    mov rsp, rax
    restore_registers

.global idle_loop
idle_loop:
    hlt
    jmp idle_loop
