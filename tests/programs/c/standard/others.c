#include <locale.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "standard.h"

typedef struct {
    unsigned char bytes[3];
} Odd;

static int by_bytes(const void *a, const void *b) { return memcmp(a, b, sizeof(Odd)); }

static void sorting(void) {
    Odd items[200];
    uint32_t sum = 0;
    for (size_t count = 0; count <= COUNT(items); count += 1 + count / 4) {
        for (size_t index = 0; index < count; index++)
            items[index] = (Odd){{dice() % 8, count, index % 5}};
        qsort(items, count, sizeof *items, by_bytes);
        for (size_t index = 0; index < count; index++)
            sum = sum * 31 + items[index].bytes[0] * 8 + items[index].bytes[2];
        Odd key = {{3, count, 1}};
        putchar(bsearch(&key, items, count, sizeof *items, by_bytes) ? 'y' : 'n');
    }
    SHOW_INT(sum);
}

/* Each block is filled with its own number, which must survive whatever the others do. */
static void allocating(void) {
    unsigned char *blocks[64] = {0};
    size_t sizes[64] = {0}, wrong = 0;
    for (int round = 0; round < 3000; round++) {
        size_t slot = dice() % COUNT(blocks), size = 1 + dice() % 2000, alignment = 16;
        if (round % 3) {
            blocks[slot] = realloc(blocks[slot], size);
            for (size_t at = 0; at < size && at < sizes[slot]; at++)
                wrong += blocks[slot][at] != slot;
        } else if (free(blocks[slot]), round % 2) {
            blocks[slot] = calloc(size, 1);
            for (size_t at = 0; at < size; at++) wrong += blocks[slot][at] != 0;
        } else {
            wrong += posix_memalign((void **)&blocks[slot], alignment <<= dice() % 9, size);
        }
        wrong += (uintptr_t)blocks[slot] % alignment;
        memset(blocks[slot], slot, sizes[slot] = size);
    }
    volatile size_t huge = -1;
    SHOW("%zu %p %p %p", wrong, malloc(huge), calloc(huge / 2 + 2, 2),
         realloc(blocks[0], huge - 20));
    EACH(slot, blocks) free(blocks[slot]);
}

static jmp_buf escape;

static void descend(int depth, int value) {
    if (depth == 0) longjmp(escape, value);
    if (depth > 0) descend(depth - 1, value), puts("not reached");
}

static void handle(int number) { SHOW_INT(number); }

void others(void) {
    sorting(), allocating();

    switch (setjmp(escape)) {
    case 0: descend(5, 0); break;
    case 1: puts("zero came back as one"), descend(50, 9); break;
    case 9: puts("nine came back");
    }
    SHOW_INT(signal(SIGINT, handle) == SIG_ERR);
    SHOW_INT(raise(SIGINT));
    SHOW("%s %s", setlocale(LC_ALL, NULL), localeconv()->decimal_point);
    setenv("FRUIT", "pear", 1), setenv("FRUIT", "plum", 0);
    SHOW("%s %p", getenv("FRUIT"), getenv("FRUI"));
    SHOW("%d %d %ld %lld %d", div(-7, 2).quot, div(-7, 2).rem, ldiv(7, -2).quot, llabs(-5000000000),
         abs(-3));

    srand48(-7);
    SHOW("%a", drand48());
    SHOW_INT(lrand48());
    srand(7);
    int first = rand(), second = rand();
    srand(7);
    SHOW_INT(first >= 0 && first != second && first == rand());
}
