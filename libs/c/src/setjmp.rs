//! `setjmp.h`. A `jmp_buf` holds the six registers that a call keeps, then `rsp` and `rip`.
//! After those, `sigsetjmp` notes whether it saved the signal mask, and the mask.

use core::ffi::c_int;

use crate::signal;

type JumpBuffer = [u64; 10];

assembly!(
    "setjmp",
    [
        "mov qword ptr [rdi + 64], 0",
        "__pome_save_registers:",
        "mov [rdi], rbx; mov [rdi + 8], rbp; mov [rdi + 16], r12",
        "mov [rdi + 24], r13; mov [rdi + 32], r14; mov [rdi + 40], r15",
        "lea rax, [rsp + 8]; mov [rdi + 48], rax",
        "mov rax, [rsp]; mov [rdi + 56], rax",
        "xor eax, eax; ret",
    ]
);

assembly!(
    "longjmp",
    [
        // Zero becomes one.
        "mov eax, esi; cmp eax, 1; adc eax, 0",
        "mov rbx, [rdi]; mov rbp, [rdi + 8]; mov r12, [rdi + 16]",
        "mov r13, [rdi + 24]; mov r14, [rdi + 32]; mov r15, [rdi + 40]",
        "mov rsp, [rdi + 48]; jmp [rdi + 56]",
    ]
);

assembly!(
    "sigsetjmp",
    ["push rdi; call {}; pop rdi; jmp __pome_save_registers"],
    save_mask
);
assembly!(
    "siglongjmp",
    [
        "push rdi; push rsi; push rax; call {}",
        "pop rax; pop rsi; pop rdi; jmp longjmp"
    ],
    restore_mask
);

extern "C" fn save_mask([.., is_saved, mask]: &mut JumpBuffer, is_wanted: c_int) {
    (*is_saved, *mask) = ((is_wanted != 0).into(), signal::mask());
}

extern "C" fn restore_mask(&[.., is_saved, mask]: &JumpBuffer) {
    if is_saved != 0 {
        signal::set_mask(mask);
    }
}
