/* Puts the driver to work. The checks use their own copy of this program. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../edu.h"

/* What `store` has put in the card. The driver cannot reach files. */
#define RECORD "/edu-record"

static pome_service *edu;
static unsigned char *buffer;
static unsigned char record[EDU_MEMORY_SIZE];

static void fail(const char *why) {
    fprintf(stderr, "error: %s\n", why);
    exit(1);
}

static unsigned long ask(uint64_t operation, uint64_t first, uint64_t second) {
    pome_message m = {operation, {first, second}};
    if (!pome_call(edu, &m)) fail(pome_error_text(pome_last_error()));
    if (m.label != EDU_DONE) fail("the driver refuses that");
    return m.words[0];
}

static void require_range(uint64_t offset, uint64_t count) {
    if (count > EDU_MEMORY_SIZE || offset > EDU_MEMORY_SIZE - count) {
        fail("the driver accepted a range beyond the card's memory");
    }
}

static void load_record(void) {
    FILE *file = fopen(RECORD, "r");
    if (!file) return;
    if (fread(record, sizeof record, 1, file) != 1) fail("cannot read " RECORD);
    fclose(file);
}

static void store(uint64_t offset, uint64_t count) {
    unsigned char bytes[EDU_MEMORY_SIZE];
    srand(__builtin_ia32_rdtsc());
    for (size_t i = 0; i < sizeof bytes; i++) buffer[i] = bytes[i] = rand() >> 8;
    ask(EDU_WRITE, offset, count);
    require_range(offset, count);

    load_record();
    memcpy(record + offset, bytes, count);
    FILE *file = fopen(RECORD, "w");
    if (!file || fwrite(record, sizeof record, 1, file) != 1 || fclose(file)) {
        fail("cannot write " RECORD);
    }
    printf("stored=%lu\n", count);
}

static void verify(uint64_t offset, uint64_t count) {
    ask(EDU_READ, offset, count);
    require_range(offset, count);
    load_record();
    for (size_t i = 0; i < count; i++) {
        if (buffer[i] == record[offset + i]) continue;
        fprintf(stderr, "error: the byte at %lu came back as 0x%02x, and should be 0x%02x\n",
                offset + i, buffer[i], record[offset + i]);
        exit(1);
    }
    printf("verified=%lu\n", count);
}

static void copy(const char *text, int times) {
    for (int round = 1; round <= times; round++) {
        snprintf((char *)buffer, EDU_MEMORY_SIZE, "%s %d", text, round);
        size_t count = strlen((char *)buffer) + 1;
        ask(EDU_WRITE, 0, count);
        memset(buffer, 0, count);
        ask(EDU_READ, 0, count);
        printf("copied %.*s\n", (int)count, buffer);
    }
}

static uint64_t number(const char *text) {
    char *end;
    uint64_t value = strtoull(text, &end, 0);
    if (end == text || *end) fail("write numbers like 10 or 0x0a");
    return value;
}

int main(int argc, char **argv) {
    edu = pome_connect("edu");
    if (!edu) fail(pome_error_text(pome_last_error()));
    buffer = pome_buffer(edu);

    const char *command = argc > 1 ? argv[1] : "";
    if (argc == 3 && !strcmp(command, "invert")) {
        printf("inverted=0x%08lx\n", ask(EDU_INVERT, number(argv[2]), 0));
    } else if (argc == 3 && !strcmp(command, "factorial")) {
        printf("factorial=%lu\n", ask(EDU_FACTORIAL, number(argv[2]), 0));
    } else if ((argc == 3 || argc == 4) && !strcmp(command, "copy")) {
        copy(argv[2], argc == 4 ? number(argv[3]) : 1);
    } else if (argc == 4 && !strcmp(command, "store")) {
        store(number(argv[2]), number(argv[3]));
    } else if (argc == 4 && !strcmp(command, "verify")) {
        verify(number(argv[2]), number(argv[3]));
    } else {
        fail("usage: edu-client invert N | factorial N | copy TEXT [TIMES]\n"
             "                       | store OFFSET COUNT | verify OFFSET COUNT");
    }
}
