# The entry for `syscall`, and the common case of Call and ReplyReceive.
#
# The message never moves: it stays in rsi, rdx, r8-r10 and r12-r15 while the address space and
# the five other registers change around it. Each half is a list of reasons to take the slow path,
# and changes nothing until it has passed them all. `ipc.rs` defines what the result must be.
#
#   rax  the system call       rsp  the current task      rcx  the endpoint
#   rdi  the slot              rbp  the other task        rbx  the other task's place
#
# A pointer to a task points at the end of its saved registers, as the one in the TSS does.

# Points rsp at the current task, and saves its rip, rflags, rsp, rbx and rbp.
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

# Ring 3 can load these, so they could carry a few bits from one task to the next.
.macro clear_data_segments
    xor eax, eax
    .irp segment, ds, es, fs, gs
    mov \segment, eax
    .endr
.endm

.macro sysret_to, task
    mov rcx, [\task + {RIP}]            # canonical: a task's entry, its stub, or after a `syscall`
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
    clear_data_segments                 # and rax, the status, with them
    sysret_to \task
.endm

# Place 0 is a task that is never ready or receiving, so "no task" needs no test of its own.
.macro find_other_task
    imul ebp, ebx, {TASK_SIZE}
    add rbp, offset {machine} + {TASKS}
.endm

# Goes to `slow` unless the other task is receiving, and outranks the current one.
.macro require_idle_superior, slow
    cmp byte ptr [rbp + {STATE}], {RECEIVING}
    jne \slow                           # it is busy, or there is none
    mov r11b, [rsp + {PRIORITY}]
    cmp r11b, [rbp + {PRIORITY}]
    jae \slow                           # it is not above the current task
.endm

# Finds the server behind the slot in rdi, or goes to `slow` if it cannot run at once.
.macro find_idle_server, slow
    cmp rdi, {SLOTS}
    jae \slow                           # no such slot
    cmp byte ptr [rsp + rdi * 2 + {CAPABILITIES}], {CALL_TAG}
    jne \slow                           # no right to call
    movzx ecx, byte ptr [rsp + rdi * 2 + {CAPABILITIES} + 1]
    movzx ebx, byte ptr [rcx * 4 + {machine} + {ENDPOINT_SERVER}]
    find_other_task
    require_idle_superior \slow
.endm

.macro require_nothing_to_receive, slow
    movzx ecx, byte ptr [rsp + {SERVE_CAPABILITY} + 1]
    movzx ecx, byte ptr [rcx * 4 + {machine} + {ENDPOINT_FIRST_CALLER}]
    or rcx, [rsp + {PENDING}]
    jnz \slow                           # a caller or a notification is waiting
.endm

# As `Sse::switch`.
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

# All of a switch but the address space and the general registers.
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
    save_message                        # for a retry, should the server die of it
    find_idle_server slow_path_message_saved

    mov byte ptr [rsp + {STATE}], {AWAITING_REPLY}
    mov [rsp + {CALLEE}], cl
    inc qword ptr [rsp + {CALLS}]
    mov rdi, [rsp + {ID}]               # tells the server who calls
    mov [rbp + {CALLER}], dil           # an id's low byte is its place
    pass_message_to_other_task

fast_reply:
    cmp rdi, {SERVE_SLOT}
    jne slow_path                       # no other slot can hold the right to serve
    movzx ebx, byte ptr [rsp + {CALLER}]
    test ebx, ebx
    jz slow_path                        # nobody is owed a reply, as is so for all but servers
    require_nothing_to_receive slow_path
    find_other_task
    mov r11, [rip + {machine} + {CONTENDERS}]
    test [rbp + {YIELDS_TO}], r11
    jnz slow_path                       # some other task should run first

    mov byte ptr [rsp + {STATE}], {RECEIVING}
    mov byte ptr [rsp + {CALLER}], 0
    inc qword ptr [rsp + {RECEIVES}]
    xor edi, edi
    pass_message_to_other_task
