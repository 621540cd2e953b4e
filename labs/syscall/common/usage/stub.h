#pragma once

#include <stdint.h>

struct usage {
    uint64_t id, pages, calls, refused;
};

/* Makes the Usage system call about the task with this id, or with 0 about the caller. Returns the
 * call's status. It fills in *usage only if that is 0. */
uint64_t sys_usage(uint64_t id, struct usage *usage);
