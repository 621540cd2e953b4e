# The way out of the kernel, but for the fast paths' own. `resume.rs` says why it is not `iretq`.

# Runs the task that rbp points at.
.macro resume_task
    cmp byte ptr [rbp + {VECTOR}], 0
    jne resume_interrupted
    .set word, {MESSAGE}
    .irp register, rsi, rdx, r8, r9, r10, r12, r13, r14, r15, rdi
    mov \register, [rbp + word]
    .set word, word + 8
    .endr
    clear_data_segments
    mov rax, [rbp + {RAX}]
    sysret_to rbp
.endm

.text
# The task was interrupted. Its rip, rcx and r11 go to its resume page, and it is resumed at the stub
# there as if from a system call.
resume_interrupted:
    mov byte ptr [rbp + {VECTOR}], 0
    and dword ptr [rbp + {RFLAGS}], ~({VM} | {IOPL})
    movabs rcx, {RESUME_PAGE}
    mov rax, [rbp + {RIP}]
    mov [rbp + {RIP}], rcx
    xor rcx, rax
    shr rcx, 12                         # zero if both are in the same page
    jz 1f                               # it was in the stub, which can simply start again
    movabs rdx, {PHYSICAL_WINDOW}
    add rdx, [rbp + {RESUME_FRAME}]
    mov [rdx + {STUB_RIP}], rax
    mov rax, [rbp + {RCX}]
    mov [rdx + {STUB_RCX}], rax
    mov rax, [rbp + {R11}]
    mov [rdx + {STUB_R11}], rax
1:  resume_task

# Runs the task whose `Registers` rdi points at. Its code segment must have a descriptor.
.global return_by_iret
return_by_iret:
    mov rsp, rdi
    clear_data_segments
    .irp register, rsi, rdx, r8, r9, r10, r12, r13, r14, r15, rdi, rax, rbx, rbp, rcx, r11
    pop \register
    .endr
    add rsp, 16                         # the vector and the error code
    iretq

# This runs in ring 3, from a copy in each task's resume page. It uses no stack and no flags.
.global RESUME_STUB
RESUME_STUB:
.Lpage:
    mov rcx, [rip + .Lpage + {STUB_RCX}]
    mov r11, [rip + .Lpage + {STUB_R11}]
    jmp [rip + .Lpage + {STUB_RIP}]
    .set INT3, 0xCC
    .org .Lpage + {STUB_RCX}, INT3
