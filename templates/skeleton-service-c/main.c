/* A service that keeps a total. It may be killed at any instruction, and no ADD is lost or
 * counted twice. */

#include "protocol.h"

/* The saved state. It is all zeros at boot, and must fit in pome.toml's state_kib. */
struct counter {
    uint64_t total;
};

static bool called(pome_client client, pome_message *m) {
    (void)client;
    struct counter *counter = pome_state();
    uint64_t operation = m->label;

    m->label = DONE;
    if (operation == ADD && m->words[0] > UINT64_MAX - counter->total) {
        m->label = TOO_LARGE;
    } else if (operation == ADD) {
        counter->total += m->words[0];
    } else if (operation != TOTAL) {
        m->label = NO_SUCH_OPERATION;
    }
    m->words[0] = counter->total;
    return true;
}

int main(void) {
    pome_serve(&(pome_server){.called = called});
}
