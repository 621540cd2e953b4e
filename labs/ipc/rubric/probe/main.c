/* A client of the store that trusts nothing of the student's. It says what is wrong in a line that
 * starts with "error:", which fails the check. */

#include <inttypes.h>
#include <pome.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_SIZE = 16, MAX_VALUE = 200, MAX_KEYS = 16 };
enum operation { PUT, GET, DELETE, WATCH };
enum reply { DONE, NOT_FOUND, FULL, TOO_LONG };
static const char *const OPERATIONS[] = {"put", "get", "delete", "watch"};
static const char *const REPLIES[] = {"done", "not found", "full", "too long"};

static pome_service *store;
static char *buffer;

static _Noreturn void fail(const char *format, ...) {
    char text[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    printf("error: %s\n", text);
    exit(1);
}

/* Returns the reply's first word. */
static uint64_t expect(enum reply wanted, enum operation operation, const char *key, uint64_t length) {
    pome_message m = {.label = operation, .words = {[2] = length}};
    memcpy(m.words, key, strlen(key));
    bool is_answered = pome_call(store, &m);
    if (is_answered && m.label == wanted) return m.words[0];

    const char *got = !is_answered          ? pome_error_text(pome_last_error())
                      : m.label <= TOO_LONG ? REPLIES[m.label]
                                            : "the server has no such operation";
    char size[40] = "";
    if (operation == PUT) sprintf(size, " of %" PRIu64 " bytes", length);
    fail("%s \"%s\"%s should give \"%s\", and gave \"%s\"", OPERATIONS[operation], key, size,
         REPLIES[wanted], got);
}

static void put(const char *key, const char *value, size_t length) {
    memcpy(buffer, value, length);
    expect(DONE, PUT, key, length);
}

static void require_value(const char *key, const char *value, size_t length) {
    memset(buffer, '?', MAX_VALUE);
    uint64_t got = expect(DONE, GET, key, 0);
    if (got != length) fail("get \"%s\" gave %" PRIu64 " bytes, and %zu were put", key, got, length);
    for (size_t i = 0; i < length; i++) {
        if (buffer[i] != value[i]) fail("byte %zu of the value of \"%s\" is not as it was put", i, key);
    }
}

static void check_values(void) {
    static const struct {
        const char *key, *value;
        size_t length;
    } CASES[] = {
        {"pear", "green", 5},
        {"pea", "small", 5},
        {"empty", "", 0},
        {"with-zeros", "a\0b\0c", 5},
        {"sixteen-letters1", "first", 5},
        {"sixteen-letters2", "second", 6},
    };
    enum { COUNT = sizeof CASES / sizeof *CASES };
    expect(NOT_FOUND, GET, "pear", 0);
    put("pear", "an older and longer value", 25);
    for (int i = 0; i < COUNT; i++) put(CASES[i].key, CASES[i].value, CASES[i].length);
    for (int i = 0; i < COUNT; i++) require_value(CASES[i].key, CASES[i].value, CASES[i].length);
    expect(NOT_FOUND, GET, "pears", 0);
}

static void check_delete(void) {
    put("first", "1", 1);
    put("second", "old", 3);
    put("third", "3", 1);
    expect(DONE, DELETE, "first", 0);
    expect(NOT_FOUND, GET, "first", 0);
    expect(NOT_FOUND, DELETE, "first", 0);
    require_value("third", "3", 1);
    /* The free entry comes before this key's, and must not become a second one for it. */
    put("second", "new", 3);
    expect(DONE, DELETE, "second", 0);
    expect(NOT_FOUND, GET, "second", 0);
}

static void check_limits(void) {
    char key[KEY_SIZE], value[MAX_VALUE];
    for (int i = 0; i < MAX_KEYS; i++) {
        sprintf(key, "key-%d", i);
        put(key, memset(value, 'a' + i, MAX_VALUE), MAX_VALUE);
    }
    expect(FULL, PUT, "one-too-many", 1);
    put("key-0", memset(value, 'a', MAX_VALUE), MAX_VALUE);
    expect(TOO_LONG, PUT, "key-1", MAX_VALUE + 1);
    expect(TOO_LONG, PUT, "key-2", (1ull << 32) + 1);
    expect(TOO_LONG, PUT, "key-3", UINT64_MAX);
    for (int i = 0; i < MAX_KEYS; i++) {
        sprintf(key, "key-%d", i);
        require_value(key, memset(value, 'a' + i, MAX_VALUE), MAX_VALUE);
    }
    expect(DONE, DELETE, "key-7", 0);
    put("takes-its-place", "x", 1);
}

/* Holds what `kv bench` says against a measurement of the same calls. */
static void check_bench(void) {
    enum { CALLS = 300 };
    long calls = 0, said = 0;
    char line[100] = "";
    FILE *output = popen("kv bench 300", "r");
    if (!output) fail("cannot run kv");
    fgets(line, sizeof line, output);
    pclose(output);
    line[strcspn(line, "\n")] = 0;
    if (sscanf(line, "bench calls=%ld ns_per_call=%ld", &calls, &said) != 2 || calls != CALLS) {
        fail("`kv bench 300` should print \"bench calls=300 ns_per_call=N\", and printed \"%s\"", line);
    }
    require_value("bench", "x", 1);
    pome_time start = pome_now();
    for (int i = 0; i < CALLS; i++) expect(DONE, GET, "bench", 0);
    long measured = (pome_now() - start) / CALLS;
    if (said < measured * 2 / 3 || said > measured * 3 / 2) {
        fail("kv says that a get takes %ld ns, but it takes about %ld", said, measured);
    }
}

int main(int argc, char **argv) {
    store = pome_connect("store");
    if (!store) fail("cannot connect: %s", pome_error_text(pome_last_error()));
    buffer = pome_buffer(store);

    const char *command = argc > 1 ? argv[1] : "";
    bool is_get = strcmp(command, "get") == 0;
    if (argc == 4 && strcmp(command, "put") == 0) {
        put(argv[2], argv[3], strlen(argv[3]));
    } else if (argc == 3 && (is_get || strcmp(command, "watch") == 0)) {
        int length = (int)expect(DONE, is_get ? GET : WATCH, argv[2], 0);
        printf("%s=%.*s\n", argv[2], length, buffer);
    } else {
        if (strcmp(command, "values") == 0) check_values();
        else if (strcmp(command, "delete") == 0) check_delete();
        else if (strcmp(command, "limits") == 0) check_limits();
        else if (strcmp(command, "bench") == 0) check_bench();
        else fail("there is no check \"%s\"", command);
        puts("probe passed");
    }
}
