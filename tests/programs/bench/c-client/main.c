/* `c-client NAME N` times N calls, as the shell's `bench` does. Each round uses a float. */

#include <assert.h>
#include <pome.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t add(pome_service *counter, uint64_t amount) {
    pome_message m = {0, {amount}};
    assert(pome_call(counter, &m));
    return m.words[0];
}

int main(int argc, char **argv) {
    assert(argc == 3);
    const char *name = argv[1];
    long rounds = atol(argv[2]);
    pome_service *echo = pome_connect("c-echo"), *counter = pome_connect("c-counter");
    uint64_t before = add(counter, 0);
    double done = 0;

    pome_time start = pome_now();
    if (!strcmp(name, "now")) {
        for (long i = 0; i < rounds; i++, done++) pome_now();
    } else if (!strcmp(name, "echo")) {
        pome_message m = {0, {1, 2, 3, 4, 5, 6, 7, 8}};
        for (long i = 0; i < rounds; i++, done++) assert(pome_call(echo, &m));
        assert(m.words[0] == 1 && m.words[7] == 8);
    } else if (!strcmp(name, "count")) {
        for (long i = 0; i < rounds; i++, done++) add(counter, 1);
        assert(add(counter, 0) == before + rounds);
    }
    pome_time each = (pome_now() - start) / rounds;
    assert(done == rounds);
    printf("bench name=%s rounds=%ld ns_per_round=%lld\n", name, rounds, (long long)each);
}
