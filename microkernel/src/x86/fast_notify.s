# The common cases of notifications. They are the steps of a key's way to an app: the interrupt
# that starts a driver (or a Signal that does), the driver's Wake to its client, the Receive by which
# the driver gives the CPU back, and the Wait by which the client collects the wake. The Now call is
# here too, since each key is stamped with the time.
#
# As in `fast_path.s`, each is a list of reasons to take the slow path, and the registers have the
# same uses. `notify.rs` and `scheduler.rs` define what the result must be.

.macro require_right_to_serve
    cmp rdi, {SERVE_SLOT}
    jne slow_path                       # no other slot can hold it
    cmp byte ptr [rsp + {SERVE_CAPABILITY}], {SERVE_TAG}
    jne slow_path                       # the slot is empty
.endm

# Makes the notifications in `bits` the result of the other task's Receive or Wait.
.macro deliver, bits
    mov qword ptr [rbp + {RAX}], 0
    mov qword ptr [rbp + {RDI}], 0
    mov [rbp + {MESSAGE}], \bits
.endm

.text
other_system_call:
    cmp rax, {WAIT}
    ja fast_now
    je fast_wait
    cmp rax, {SIGNAL}
    ja fast_wake
    jb fast_receive

fast_signal:
    lea rcx, [rsi - 1]
    cmp rcx, 0xFFFF
    jae slow_path                       # no bits, or too many
    find_receiving_server slow_path

    save_message
    mov [rsp + {RDI}], rdi
    mov qword ptr [rsp + {RAX}], 0
    shl rsi, {FIRST_SIGNAL_BIT}
    jmp preempt

# The entry stub has pushed the vector.
fast_irq:
    save_registers
    sub rsp, {MESSAGE}
    cmp byte ptr [rip + {is_tracing}], 0
    jne slow_irq
    mov ecx, [rsp + {VECTOR}]
    movzx ebx, byte ptr [rcx + {machine} + {IRQ_OWNERS} - {FIRST_IRQ_VECTOR}]
    find_other_task
    mov esi, 1 << {FIRST_IRQ_BIT}
    shl esi, cl                         # a shift counts modulo 32, which makes the vector a line
    require_receiving_above busy_owner

    cmp qword ptr [rip + {machine} + {NEXT_TICK}], {NEVER}
    jne preempt
    # The tick has stopped. This starts it again, as `Timer::fire_within_a_tick` does.
    mov qword ptr [rip + {machine} + {NEXT_TICK}], 0
    movabs eax, [{APIC_CURRENT_COUNT}]
    xor edx, edx
    div dword ptr [rip + {machine} + {COUNTS_PER_TICK}]
    lea eax, [rdx + 1]
    movabs [{APIC_INITIAL_COUNT}], eax

# The other task gets the notifications in rsi, and the CPU. The current one goes to the front of
# its ready queue.
preempt:
    deliver rsi
    mov byte ptr [rsp + {IS_MID_SLICE}], 1
    movzx ecx, byte ptr [rsp + {PRIORITY}]
    bts [rip + {machine} + {READY_BITS}], rcx
    mov al, [rip + {machine} + {CURRENT}]
    mov dl, [rcx * 2 + {machine} + {QUEUE_FIRST}]
    mov [rcx * 2 + {machine} + {QUEUE_FIRST}], al
    mov [rsp + {NEXT}], dl
    jc resume_other_task                # `bts` found others waiting
    mov [rcx * 2 + {machine} + {QUEUE_LAST}], al

resume_other_task:
    make_other_task_current
    mov rax, cr3
    mov rcx, [rbp + {PAGE_TABLE}]
    cmp rax, rcx
    je 1f                               # the idle task has kept this address space
    mov cr3, rcx
1:  resume_task

# The line's driver is not receiving. If it is the very task that was interrupted, as by the second
# byte of an arrow key, the bit is left pending and it goes on.
busy_owner:
    cmp rbp, rsp
    jne slow_irq
    or [rsp + {PENDING}], rsi
    jmp resume_interrupted

slow_irq:
    add rsp, {MESSAGE}
    jmp handle_interrupt

fast_receive:
    require_right_to_serve
    cmp byte ptr [rsp + {CALLER}], 0
    jne slow_path                       # a reply is owed
    require_nothing_to_receive receive_pending
    bsr ecx, dword ptr [rip + {machine} + {READY_BITS}]
    test ecx, ecx
    jz slow_path                        # only the idle task is ready
    bt dword ptr [rip + {machine} + {READY_BITS} + 4], ecx
    jc slow_path                        # the time slice at the highest priority is over

    save_message                        # notifications leave the words as they are
    mov byte ptr [rsp + {STATE}], {RECEIVING}
    inc qword ptr [rsp + {RECEIVES}]
    movzx ebx, byte ptr [rcx * 2 + {machine} + {QUEUE_FIRST}]
    find_other_task
    mov al, [rbp + {NEXT}]
    mov [rcx * 2 + {machine} + {QUEUE_FIRST}], al
    test al, al
    jnz resume_other_task
    btr [rip + {machine} + {READY_BITS}], rcx
    jmp resume_other_task

receive_pending:
    movzx ecx, byte ptr [rsp + {SERVE_CAPABILITY} + 1]
    cmp byte ptr [rcx * 4 + {machine} + {ENDPOINT_FIRST_CALLER}], 0
    jne slow_path                       # a caller is waiting, and a retry comes first

    inc qword ptr [rsp + {RECEIVES}]
    xor edi, edi
    mov rsi, [rsp + {PENDING}]
    mov [rsp + {PENDING}], rdi
    return_to rsp

# rsi is the client's id, and rdx its slot.
fast_wake:
    require_right_to_serve
    movzx ebx, sil
    find_other_task
    cmp rsi, [rbp + {ID}]
    jne slow_path                       # no such task
    cmp rdx, {SLOTS}
    jae slow_path                       # no such slot
    movzx ecx, word ptr [rsp + {SERVE_CAPABILITY}]
    mov cl, {CALL_TAG}
    cmp cx, [rbp + rdx * 2 + {CAPABILITIES}]
    jne slow_path                       # that slot is not for calling this server
    cmp byte ptr [rbp + {STATE}], {WAITING}
    je wake_sleeper
    cmp byte ptr [rbp + {STATE}], {RECEIVING}
    je slow_path                        # the client is a server

    bts [rbp + {PENDING}], rdx
    return_to rsp

wake_sleeper:
    bt [rbp + {AWAITED}], rdx
    jnc slow_path                       # it waits for something else
    movzx ecx, byte ptr [rbp + {PRIORITY}]
    cmp cl, [rsp + {PRIORITY}]
    jae slow_path                       # it may have to run first

    xor eax, eax
    bts rax, rdx
    deliver rax
    mov byte ptr [rbp + {STATE}], {READY}
    mov byte ptr [rbp + {IS_MID_SLICE}], 0
    mov byte ptr [rbp + {NEXT}], 0
    movzx eax, byte ptr [rcx * 2 + {machine} + {QUEUE_LAST}]
    mov [rcx * 2 + {machine} + {QUEUE_LAST}], bl
    bts [rip + {machine} + {READY_BITS}], rcx
    jc 1f
    mov [rcx * 2 + {machine} + {QUEUE_FIRST}], bl
    return_to rsp
1:  imul eax, eax, {TASK_SIZE}          # the queue was not empty
    mov [rax + {machine} + {TASKS} + {NEXT}], bl
    return_to rsp

# rdi is the mask, and rsi says whether to block.
fast_wait:
    mov rcx, [rsp + {PENDING}]
    and rcx, rdi
    jnz 1f
    test rsi, rsi
    jnz slow_path                       # it must block
    return_to rsp
1:  xor [rsp + {PENDING}], rcx
    mov rsi, rcx
    xor edi, edi
    return_to rsp

# Does what `Timer::now` does.
fast_now:
    cmp rax, {NOW}
    jne slow_path
    mov rbx, rdx
    rdtsc
    shl rdx, 32
    or rax, rdx
    sub rax, [rip + {machine} + {TSC_AT_BOOT}]
    mul qword ptr [rip + {machine} + {NANOSECONDS_PER_CYCLE}]
    shrd rax, rdx, 32
    mov rsi, rax
    mov rdx, rbx
    return_to rsp
