#include <assert.h>

#include "ledger.h"

enum { COPIES = 24 };

struct ledger {
    /* All equal, unless a request has been left half done. */
    volatile uint64_t total[COPIES];
    pome_client waiting;
    uint64_t ends, last_words;
};

static void set_total(struct ledger *ledger, uint64_t total) {
    uint64_t before = ledger->total[0];
    for (int i = 0; i < COPIES; i++) {
        assert(ledger->total[i] == before);
        ledger->total[i] = total;
    }
}

static bool called(pome_client client, pome_message *m) {
    struct ledger *ledger = pome_state();
    uint8_t *buffer = pome_client_buffer(client);
    uint64_t operation = m->label, argument = m->words[0], total = ledger->total[0];
    m->label = 0;
    switch (operation) {
    case LEDGER_ADD:
        set_total(ledger, m->words[0] = total + argument);
        pome_wake(ledger->waiting);
        break;
    case LEDGER_TAKE:
        if (total < argument) {
            ledger->waiting = client;
            return false;
        }
        set_total(ledger, m->words[0] = total - argument);
        break;
    case LEDGER_SUM:
        m->words[0] = 0;
        for (int i = 0; i < 64 << 10; i++) m->words[0] += buffer[i];
        buffer[1] = 0xEE;
        break;
    case LEDGER_ENDS:
        m->words[0] = ledger->ends;
        m->words[1] = ledger->last_words;
        break;
    case LEDGER_MISBEHAVE:
        set_total(ledger, total + 1000 * (argument < 2));
        assert(argument != 0);
        while (argument == 1) {}
        m->label = argument;
    }
    return true;
}

static void client_ended(pome_client client) {
    struct ledger *ledger = pome_state();
    ledger->ends++;
    ledger->last_words += *(uint8_t *)pome_client_buffer(client);
}

int main(void) {
    pome_serve(&(pome_server){called, client_ended, NULL});
}
