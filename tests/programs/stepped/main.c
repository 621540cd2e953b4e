/* `chaos` single-steps a server, and only then does ring 3 have a code descriptor. */

#include <pome.h>

#include "far_call.h"

#define TRAP_FLAG 0x100

static bool called(pome_client client, pome_message *m) {
    bool is_stepped = __builtin_ia32_readeflags_u64() & TRAP_FLAG;
    if (is_stepped && m->label == BY_SERVER) {
        /* The buffer outlasts this server. */
        ++*(volatile uint8_t *)pome_client_buffer(client);
        far_call_into_kernel();
    }
    m->words[0] = is_stepped;
    return true;
}

int main(void) {
    pome_serve(&(pome_server){.called = called});
}
