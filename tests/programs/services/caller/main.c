#include <assert.h>
#include <stdio.h>

#include "../ledger/ledger.h"

#define FAILS(call, error) assert(!(call) && pome_last_error() == POME_ERROR_##error)

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1) pome_serve(NULL);
    FAILS(pome_connect("nobody"), NO_SERVER);
    FAILS(pome_connect(NULL), NO_SERVER);
    FAILS(pome_connect("mirror"), NO_SERVER);
    FAILS(pome_connect("teller"), NOT_PERMITTED);
    assert(!pome_state() && !pome_client_buffer(1) && !pome_buffer(NULL));
    pome_wake(1);

    pome_service *ledger = pome_connect("ledger");
    assert(ledger && ledger == pome_connect("ledger") && pome_buffer(ledger));
    pome_message m = {LEDGER_TAKE, {UINT64_MAX}};
    FAILS(pome_call(NULL, &m), OUT_OF_RANGE);
    FAILS(pome_try_call(ledger, &m), NOT_YET);
    assert(m.label == LEDGER_TAKE && m.words[0] == UINT64_MAX);
    m = (pome_message){65536, {0}};
    FAILS(pome_call(ledger, &m), OUT_OF_RANGE);
    m = (pome_message){LEDGER_MISBEHAVE, {65536 + POME_ERROR_NOT_YET}};
    FAILS(pome_call(ledger, &m), BAD_REPLY);
    m = (pome_message){LEDGER_MISBEHAVE, {65535, 1, 2, 3, 4, 5, 6, 7}};
    assert(pome_call(ledger, &m) && m.label == 65535 && m.words[7] == 7);

    /* The clock's first operation is `now`. */
    pome_time before = pome_now();
    m = (pome_message){0, {0}};
    assert(pome_call(pome_connect("clock"), &m) && m.label == 0);
    assert(before <= (pome_time)m.words[0] && (pome_time)m.words[0] <= pome_now());
    puts("ok");
}
