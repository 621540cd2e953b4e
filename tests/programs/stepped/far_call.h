#include <stdint.h>

/* A request's label says which side is to make the far call. */
enum { BY_SERVER = 's', BY_CLIENT = 'c' };

/* Its pushes would land at physical address 0x600, through the kernel's view of RAM. */
static inline void far_call_into_kernel(void) {
    static const struct __attribute__((packed)) {
        uint64_t offset;
        uint16_t selector;
    } target = {0, 0x23};
    __asm__ volatile("mov %0, %%rsp; rex64 lcall *(%1)"
                     :
                     : "r"(0xffff800000000610), "r"(&target)
                     : "memory");
}
