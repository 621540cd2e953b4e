/* Two requests to init that pome.h does not offer. libs/protocols/src/system.rs defines them. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

struct role_info {
    char driver[24];
    uint32_t pid, restarts, recovery_microseconds;
    uint8_t is_settled, kind, is_optional, role;
    char name[24];
};

/* Who fills the role with this number. Returns false past the last. */
bool look_at_role(uint8_t role, struct role_info *info);

/* Has the role's server crash when it has run this many more instructions, or else in 20 ms. */
bool strike(uint8_t role, uint32_t instructions);
