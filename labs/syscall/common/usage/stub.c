#include "stub.h"

uint64_t sys_usage(uint64_t id, struct usage *usage) {
    // @solution
    enum { SYSCALL_USAGE = 32 };
    uint64_t status = SYSCALL_USAGE, real_id, pages;
    register uint64_t calls __asm__("r8"), refused __asm__("r9");
    __asm__ volatile("syscall"
                     : "+a"(status), "+D"(id), "=S"(real_id), "=d"(pages), "=r"(calls), "=r"(refused)
                     :
                     : "rcx", "r11");
    if (status == 0) *usage = (struct usage){real_id, pages, calls, refused};
    return status;
    // @skeleton
    //~ /* TODO step 3. This is the stub of Now, call 6, which returns the time in rsi.
    //~  *
    //~  * "+a" is a variable that goes in and comes out in rax, and "=S" one that only comes out, in
    //~  * rsi. D is rdi, and d is rdx. The registers r8 to r15 have no letter, so tie a variable to
    //~  * one, as in `register uint64_t x __asm__("r8");`, and write "=r"(x). The last list names
    //~  * the other registers that are changed. */
    //~ uint64_t status = 6, nanoseconds;
    //~ __asm__ volatile("syscall" : "+a"(status), "=S"(nanoseconds) : : "rdi", "rcx", "r11");
    //~
    //~ (void)id, (void)usage;
    //~ return 1;
    // @end
}
