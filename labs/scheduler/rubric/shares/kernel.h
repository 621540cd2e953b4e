/* Two system calls, and a way to use the CPU. */

#pragma once

#include <stdint.h>

enum { SYSCALL_NOW = 6, SYSCALL_TICKETS = 33 };

/* Nanoseconds since boot. Unlike pome_now, it asks no server, so it causes no switch of tasks. */
static inline int64_t kernel_now(void) {
    int64_t status = SYSCALL_NOW, nanoseconds;
    __asm__ volatile("syscall" : "+a"(status), "=S"(nanoseconds) : : "rdi", "rcx", "r11");
    return nanoseconds;
}

/* Returns 0, or the kernel's error. */
static inline int set_tickets(uint64_t tickets) {
    uint64_t status = SYSCALL_TICKETS;
    __asm__ volatile("syscall" : "+a"(status), "+D"(tickets) : : "rsi", "rcx", "r11");
    return (int)status;
}

/* 1,000 instructions that an emulator gets through very quickly. */
static inline void work(void) {
    __asm__ volatile(".rept 1000\nnop\n.endr");
}
