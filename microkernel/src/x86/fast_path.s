# The entry for `syscall`, and the common case of Call and ReplyReceive.
#
# The message never moves: it stays in rsi, rdx, r8-r10 and r12-r15 while the address space and
# the five other registers change around it. Each half is a list of reasons to take the slow path,
# and changes nothing until it has passed them all. `ipc.rs` defines what the result must be.
#
#   rax  the system call       rsp  the current task      rcx  the endpoint
#   rdi  the slot              rbp  the other task        rbx  the other task's place

# Points rsp at the current task, and saves its rip, rflags, rsp, rbx and rbp.
.macro enter_from_syscall
    mov [rip + user_stack], rsp
    mov rsp, [rip + {tss} + {RING_0_STACK}]
    sub rsp, {REGISTERS_SIZE}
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

.macro find_other_task
    imul ebp, ebx, {TASK_SIZE}
    add rbp, offset {machine} + {TASKS}
.endm

.macro unless_sse_is_free_go_to, slow
    mov r11b, [rsp + {OWNS_SSE}]
    or r11b, [rbp + {OWNS_SSE}]
    jnz \slow
.endm

.macro switch_to_other_task
    mov [rip + {machine} + {CURRENT}], bl
    mov byte ptr [rbp + {STATE}], {READY}
    lea rcx, [rbp + {REGISTERS_SIZE}]
    mov [rip + {tss} + {RING_0_STACK}], rcx
    mov rcx, [rbp + {PAGE_TABLE}]
    mov cr3, rcx
    clear_data_segments                 # and rax, the status, with them
    mov rcx, [rbp + {RIP}]              # canonical, as it follows a `syscall` below USER_END
    mov r11, [rbp + {RFLAGS}]
    mov rsp, [rbp + {RSP}]
    mov rbx, [rbp + {RBX}]
    mov rbp, [rbp + {RBP}]
    sysretq
.endm

.lcomm user_stack, 8

.text
.global syscall_entry
syscall_entry:
    enter_from_syscall
    cmp rax, {REPLY_RECEIVE}
    ja slow_path                        # another system call
    je fast_reply

fast_call:
    save_message                        # for a retry, should the server die of it
    cmp rdi, {SLOTS}
    jae slow_path_message_saved         # no such slot
    cmp byte ptr [rsp + rdi * 2 + {CAPABILITIES}], {CALL_TAG}
    jne slow_path_message_saved         # no right to call
    movzx ecx, byte ptr [rsp + rdi * 2 + {CAPABILITIES} + 1]
    movzx ebx, byte ptr [rcx * 4 + {machine} + {ENDPOINT_SERVER}]
    find_other_task
    cmp byte ptr [rbp + {STATE}], {RECEIVING}
    jne slow_path_message_saved         # the server is busy, or there is none
    mov r11b, [rsp + {PRIORITY}]
    cmp r11b, [rbp + {PRIORITY}]
    jae slow_path_message_saved         # the call does not go upward
    unless_sse_is_free_go_to slow_path_message_saved

    mov byte ptr [rsp + {STATE}], {AWAITING_REPLY}
    mov [rsp + {CALLEE}], cl
    inc qword ptr [rsp + {CALLS}]
    mov rdi, [rsp + {ID}]               # tells the server who calls
    mov [rbp + {CALLER}], dil           # an id's low byte is its place
    switch_to_other_task

fast_reply:
    cmp rdi, {SLOTS}
    jae slow_path                       # no such slot
    cmp byte ptr [rsp + rdi * 2 + {CAPABILITIES}], {SERVE_TAG}
    jne slow_path                       # no right to serve
    movzx ecx, byte ptr [rsp + rdi * 2 + {CAPABILITIES} + 1]
    movzx ecx, byte ptr [rcx * 4 + {machine} + {ENDPOINT_FIRST_CALLER}]
    or rcx, [rsp + {PENDING}]
    jnz slow_path                       # the server has a caller or a notification waiting
    movzx ebx, byte ptr [rsp + {CALLER}]
    test ebx, ebx
    jz slow_path                        # nobody is owed a reply
    find_other_task
    mov r11, [rip + {machine} + {CONTENDERS}]
    test [rbp + {YIELDS_TO}], r11
    jnz slow_path                       # some other task should run first
    unless_sse_is_free_go_to slow_path

    mov byte ptr [rsp + {STATE}], {RECEIVING}
    mov byte ptr [rsp + {CALLER}], 0
    inc qword ptr [rsp + {RECEIVES}]
    xor edi, edi
    switch_to_other_task
