/* The client. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../protocol.h"

static pome_service *store;

static _Noreturn void fail(const char *reason) {
    printf("error: %s\n", reason);
    exit(1);
}

/* Makes one call. Returns the reply if it is DONE, and otherwise ends the program. */
static pome_message ask(uint64_t operation, const char *key, uint64_t length) {
    pome_message m = {.label = operation, .words = {[2] = length}};
    if (strlen(key) > KEY_SIZE) fail("the key is too long");
    memcpy(m.words, key, strlen(key));

    if (!pome_call(store, &m)) fail(pome_error_text(pome_last_error()));
    if (m.label == NOT_FOUND) fail("there is no such key");
    if (m.label == FULL) fail("the store is full");
    if (m.label == TOO_LONG) fail("the value is too long");
    if (m.label != DONE) fail("the server has no such operation");
    return m;
}

static void put(const char *key, const char *value) {
    // @solution
    if (strlen(value) > MAX_VALUE) fail("the value is too long");
    memcpy(pome_buffer(store), value, strlen(value));
    ask(PUT, key, strlen(value));
    // @skeleton
    //~ (void)key, (void)value;
    //~ fail("put is not written yet"); /* TODO step 3 */
    // @end
}

/* Prints KEY=VALUE. The operation is GET or WATCH. */
static void show(uint64_t operation, const char *key) {
    // @solution
    int length = (int)ask(operation, key, 0).words[0];
    printf("%s=%.*s\n", key, length, (const char *)pome_buffer(store));
    // @skeleton
    //~ (void)operation, (void)key;
    //~ fail("get and watch are not written yet"); /* TODO step 3 */
    // @end
}

/* Prints bench calls=N ns_per_call=N. */
static void bench(long calls) {
    if (calls < 1) fail("N must be 1 or more");
    // @solution
    put("bench", "x");
    pome_time start = pome_now();
    for (long i = 0; i < calls; i++) ask(GET, "bench", 0);
    pome_time elapsed = pome_now() - start;
    printf("bench calls=%ld ns_per_call=%" PRId64 "\n", calls, elapsed / calls);
    // @skeleton
    //~ fail("bench is not written yet"); /* TODO step 6 */
    // @end
}

int main(int argc, char **argv) {
    store = pome_connect("store");
    if (!store) fail(pome_error_text(pome_last_error()));

    if (argc == 4 && strcmp(argv[1], "put") == 0) put(argv[2], argv[3]);
    else if (argc == 3 && strcmp(argv[1], "get") == 0) show(GET, argv[2]);
    else if (argc == 3 && strcmp(argv[1], "watch") == 0) show(WATCH, argv[2]);
    else if (argc == 3 && strcmp(argv[1], "delete") == 0) ask(DELETE, argv[2], 0);
    else if (argc == 3 && strcmp(argv[1], "bench") == 0) bench(atol(argv[2]));
    else fail("usage: kv put KEY VALUE, kv get|delete|watch KEY, or kv bench N");
}
