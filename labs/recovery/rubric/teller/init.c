#include "init.h"

#include <string.h>

enum { SYSCALL_CALL = 0, INIT_SLOT = 0 };
enum { OPERATION_ROLE = 10, OPERATION_STRIKE = 14 };

static bool call_init(uint64_t label, uint64_t first_word, uint64_t reply[8]) {
    uint64_t status = SYSCALL_CALL, slot = INIT_SLOT;
    register uint64_t r8 __asm__("r8") = 0, r9 __asm__("r9") = 0, r10 __asm__("r10") = 0;
    register uint64_t r12 __asm__("r12") = 0, r13 __asm__("r13") = 0;
    register uint64_t r14 __asm__("r14") = 0, r15 __asm__("r15") = 0;
    __asm__ volatile("syscall"
                     : "+a"(status), "+D"(slot), "+S"(label), "+d"(first_word), "+r"(r8), "+r"(r9),
                       "+r"(r10), "+r"(r12), "+r"(r13), "+r"(r14), "+r"(r15)
                     :
                     : "rcx", "r11", "memory");
    uint64_t words[8] = {first_word, r8, r9, r10, r12, r13, r14, r15};
    memcpy(reply, words, sizeof words);
    return status == 0 && label == 0;
}

bool look_at_role(uint8_t role, struct role_info *info) {
    uint64_t reply[8];
    _Static_assert(sizeof reply == sizeof *info, "it fills a message");
    bool exists = call_init(OPERATION_ROLE, role, reply);
    memcpy(info, reply, sizeof *info);
    return exists;
}

bool strike(uint8_t role, uint32_t instructions) {
    uint64_t reply[8];
    /* The byte between the two is 0, for a crash. */
    return call_init(OPERATION_STRIKE, role | (uint64_t)instructions << 16, reply);
}
