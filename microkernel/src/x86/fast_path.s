# The entry for `syscall`, and the common case of Call and ReplyReceive.
#
# Most calls find their server waiting, and most replies find nothing else to do. Then there is
# nothing to schedule, and the kernel can switch straight from one task to the other. The message
# is not even copied: it stays in rsi, rdx, r8-r10 and r12-r15 while the address space and the five
# other registers change around it.
#
# Each half is a list of reasons to take the slow path, which is the Rust, and changes nothing until
# it has passed them all. `ipc.rs` defines what the result must be.
#
#   rax  the system call       rsp  the current task      rcx  the endpoint
#   rdi  the slot              rbp  the other task        rbx  the other task's index
#
# A pointer to a task points at the end of its saved registers, as the one in the TSS does.
# A name in braces is a constant or a field's offset, which `assembly.rs` takes from the Rust.

# Points rsp at the current task, and saves its rip, rflags, rsp, rbx and rbp. The `syscall`
# instruction has put the first two in rcx and r11, and has not changed rsp.
.macro enter_from_syscall
    mov [rip + user_stack], rsp
    mov rsp, [rip + {tss} + {RING_0_STACK}]
    mov [rsp + {RIP}], rcx
    mov [rsp + {RFLAGS}], r11
    mov [rsp + {RBX}], rbx
    mov [rsp + {RBP}], rbp
    mov rcx, [rip + user_stack]
    mov [rsp + {RSP}], rcx
.endm

.macro save_message
    .set word, {MESSAGE}
    .irp register, rsi, rdx, r8, r9, r10, r12, r13, r14, r15
    mov [rsp + word], \register
    .set word, word + 8
    .endr
.endm

# Ring 3 can load these. If they were not cleared, one task could read what another left in them.
.macro clear_data_segments
    xor eax, eax
    .irp segment, ds, es, fs, gs
    mov \segment, eax
    .endr
.endm

.macro sysret_to, task
    mov rcx, [\task + {RIP}]            # always a user address, or `sysret` would fault in ring 0
    mov r11, [\task + {RFLAGS}]
    mov rbx, [\task + {RBX}]
    .ifc \task, rsp
    mov rbp, [rsp + {RBP}]
    mov rsp, [rsp + {RSP}]
    .else
    mov rsp, [rbp + {RSP}]
    mov rbp, [rbp + {RBP}]
    .endif
    sysretq
.endm

# Returns from the system call of `task`, with the status 0.
.macro return_to, task
    clear_data_segments                 # this also zeroes rax, the status
    sysret_to \task
.endm

# Entry 0 of the table is a task that is never ready or receiving, so "no task" needs no test of its own.
.macro find_other_task
    imul ebp, ebx, {TASK_SIZE}
    add rbp, offset {machine} + {TASKS}
.endm

# Goes to `slow` unless the other task is receiving, and outranks the current one.
.macro require_receiving_above, slow
    cmp byte ptr [rbp + {STATE}], {RECEIVING}
    jne \slow                           # it is busy, or there is none
    mov r11b, [rsp + {PRIORITY}]
    cmp r11b, [rbp + {PRIORITY}]
    jae \slow                           # it is not above the current task
.endm

# Finds the server behind the slot in rdi, or goes to `slow` if it cannot run at once.
.macro find_receiving_server, slow
    cmp rdi, {SLOTS}
    jae \slow                           # no such slot
    cmp byte ptr [rsp + rdi * 2 + {CAPABILITIES}], {CALL_TAG}
    jne \slow                           # no right to call
    movzx ecx, byte ptr [rsp + rdi * 2 + {CAPABILITIES} + 1]
    movzx ebx, byte ptr [rcx * 4 + {machine} + {ENDPOINT_SERVER}]
    find_other_task
    require_receiving_above \slow
.endm

.macro require_nothing_to_receive, slow
    movzx ecx, byte ptr [rsp + {SERVE_CAPABILITY} + 1]
    movzx ecx, byte ptr [rcx * 4 + {machine} + {ENDPOINT_FIRST_CALLER}]
    or rcx, [rsp + {PENDING}]
    jnz \slow                           # a caller or a notification is waiting
.endm

# Does what `Sse::switch` does.
.macro switch_sse
    mov al, [rsp + {USES_SSE}]
    or al, [rbp + {USES_SSE}]
    jz 9f
    cmp byte ptr [rsp + {USES_SSE}], 0
    je 7f
    fxsave64 [rsp + {SSE_AREA}]
7:  cmp byte ptr [rbp + {USES_SSE}], 0
    jne 8f
    mov rax, cr0
    or rax, {TASK_SWITCHED}
    mov cr0, rax
    jmp 9f
8:  clts
    fninit
    fxrstor64 [rbp + {SSE_AREA}]
9:
.endm

# A context switch, but for the address space and the general registers.
.macro make_other_task_current
    mov [rip + {machine} + {CURRENT}], bl
    mov byte ptr [rbp + {STATE}], {READY}
    mov [rip + {tss} + {RING_0_STACK}], rbp
    switch_sse
.endm

.macro pass_message_to_other_task
    make_other_task_current
    mov rcx, [rbp + {PAGE_TABLE}]
    mov cr3, rcx
    return_to rbp
.endm

.lcomm user_stack, 8

.text
.global syscall_entry
syscall_entry:
    enter_from_syscall
    cmp rax, {REPLY_RECEIVE}
    ja other_system_call
    je fast_reply

fast_call:
    save_message                        # so that the call can be made again if the server dies
    find_receiving_server slow_path_message_saved

    mov byte ptr [rsp + {STATE}], {AWAITING_REPLY}
    mov [rsp + {CALLEE}], cl
    inc qword ptr [rsp + {CALLS}]
    mov rdi, [rsp + {ID}]               # tells the server who calls
    mov [rbp + {CALLER}], dil           # an id's low byte is its index
    pass_message_to_other_task

fast_reply:
    cmp rdi, {SERVE_SLOT}
    jne slow_path                       # no other slot can hold the right to serve
    movzx ebx, byte ptr [rsp + {CALLER}]
    test ebx, ebx
    jz slow_path                        # there is no call to answer
    require_nothing_to_receive slow_path
    find_other_task
    mov r11, [rip + {machine} + {READY_BITS}]
    test [rbp + {PREEMPTED_BY}], r11
    jnz slow_path                       # some other task should run first

    mov byte ptr [rsp + {STATE}], {RECEIVING}
    mov byte ptr [rsp + {CALLER}], 0
    inc qword ptr [rsp + {RECEIVES}]
    xor edi, edi
    pass_message_to_other_task
