#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../edu.h"

static pome_service *edu;

static void fail(const char *why) {
    fprintf(stderr, "error: %s\n", why);
    exit(1);
}

static uint64_t ask(uint64_t operation, uint64_t argument) {
    pome_message m = {operation, {argument}};
    if (!pome_call(edu, &m)) fail(pome_error_text(pome_last_error()));
    if (m.label != EDU_DONE) fail("the driver refuses that");
    return m.words[0];
}

int main(int argc, char **argv) {
    edu = pome_connect("edu");
    if (!edu) fail(pome_error_text(pome_last_error()));

    if (argc == 3 && !strcmp(argv[1], "factorial")) {
        printf("factorial=%llu\n", (unsigned long long)ask(EDU_FACTORIAL, atoi(argv[2])));
    } else if (argc >= 3 && !strcmp(argv[1], "copy")) {
        char *buffer = pome_buffer(edu);
        for (int round = 1; round <= (argc > 3 ? atoi(argv[3]) : 1); round++) {
            snprintf(buffer, EDU_HALF, "%s %d", argv[2], round);
            ask(EDU_COPY, strlen(buffer) + 1);
            printf("copied %s\n", buffer + EDU_HALF);
        }
    } else {
        fail("usage: edu-client factorial N | copy TEXT [TIMES]");
    }
}
