/* The same accounts, in the saved state that Pome protects. */

#include "../protocol.h"

// @solution
static pome_message answer(uint64_t *balances, pome_message request) {
    const uint64_t *words = request.words;
    uint64_t account = request.label == BALANCE ? words[0] : words[1];
    if (request.label > BALANCE) return (pome_message){.label = NO_SUCH_OPERATION};
    if (account >= ACCOUNTS) return (pome_message){.label = NO_SUCH_ACCOUNT};

    if (request.label == DEPOSIT) {
        balances[account] += words[2];
    } else if (request.label == TRANSFER) {
        uint64_t to = words[2], amount = words[3];
        if (to >= ACCOUNTS) return (pome_message){.label = NO_SUCH_ACCOUNT};
        if (balances[account] < amount) return (pome_message){.label = TOO_POOR};
        balances[account] -= amount;
        balances[to] += amount;
    }
    return (pome_message){.label = DONE, .words = {balances[account]}};
}

// @end
static bool called(pome_client client, pome_message *m) {
    (void)client;
    // @solution
    *m = answer(pome_state(), *m);
    // @skeleton
    //~ /* TODO step 4: the three operations, on pome_state(). */
    //~ *m = (pome_message){.label = NO_SUCH_OPERATION};
    // @end
    return true;
}

int main(void) {
    pome_serve(&(pome_server){.called = called});
}
