/* Any system call, with all of its registers, for the probe and the witness. */

#pragma once

#include <stdint.h>

enum { SYSCALL_MAP = 8, SYSCALL_USAGE = 32 };

struct registers {
    uint64_t rax, rdi, rsi, rdx, r8, r9, r10, r12, r13, r14, r15;
};

static inline struct registers system_call(struct registers in) {
    register uint64_t r8 __asm__("r8") = in.r8, r9 __asm__("r9") = in.r9, r10 __asm__("r10") = in.r10;
    register uint64_t r12 __asm__("r12") = in.r12, r13 __asm__("r13") = in.r13;
    register uint64_t r14 __asm__("r14") = in.r14, r15 __asm__("r15") = in.r15;
    __asm__ volatile("syscall"
                     : "+a"(in.rax), "+D"(in.rdi), "+S"(in.rsi), "+d"(in.rdx), "+r"(r8), "+r"(r9),
                       "+r"(r10), "+r"(r12), "+r"(r13), "+r"(r14), "+r"(r15)
                     :
                     : "rcx", "r11", "memory");
    return (struct registers){in.rax, in.rdi, in.rsi, in.rdx, r8, r9, r10, r12, r13, r14, r15};
}
