/* Adds 1 to the total as many times as its argument says, and prints the total. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../protocol.h"

static _Noreturn void fail(const char *reason) {
    printf("error: skeleton-service: %s\n", reason);
    exit(1);
}

static uint64_t ask(pome_service *counter, uint64_t operation, uint64_t amount) {
    pome_message m = {.label = operation, .words = {amount}};
    if (!pome_call(counter, &m)) fail(pome_error_text(pome_last_error()));
    if (m.label != DONE) fail("the server refused");
    return m.words[0];
}

int main(int argc, char **argv) {
    long times = argc > 1 ? atol(argv[1]) : 1;
    pome_service *counter = pome_connect("skeleton-service");
    if (!counter) fail(pome_error_text(pome_last_error()));

    for (long i = 0; i < times; i++) ask(counter, ADD, 1);
    printf("total=%" PRIu64 "\n", ask(counter, TOTAL, 0));
}
