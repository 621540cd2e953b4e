/* search.h and fnmatch.h. */

#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>

#include "standard.h"

static int by_value(const void *a, const void *b) { return *(int *)a - *(int *)b; }

static unsigned visited, deepest, freed;

static void visit(const void *node, VISIT order, int depth) {
    if (order == postorder || order == leaf) visited = visited * 31 + **(int **)node;
    if (depth > deepest) deepest = depth;
}

static void count_freed(void *key) { freed += *(int *)key; }

static void trees(void) {
    static int keys[1000];
    void *root = NULL;
    unsigned sum = 0;
    EACH(index, keys) keys[index] = index, tsearch(&keys[index], &root, by_value);
    for (int round = 0; round < 3000; round++) {
        int *key = &PICK(keys);
        sum = sum * 3 + !tfind(key, &root, by_value);
        if (dice() % 2) sum += !tdelete(key, &root, by_value);
        else sum += *(int **)tsearch(key, &root, by_value) != key;
    }
    twalk(root, visit), tdestroy(root, count_freed);
    SHOW("%u %u %u %d", sum, visited, freed, deepest < 20);
}

static void tables(void) {
    static char names[50][4];
    SHOW_INT(!!hcreate(COUNT(names)));
    EACH(index, names) {
        sprintf(names[index], "%zu", index % 40);
        printf("%zu ", (size_t)hsearch((ENTRY){names[index], (void *)index}, ENTER)->data);
    }
    SHOW("%p %p", hsearch((ENTRY){"17", NULL}, FIND)->data, hsearch((ENTRY){"40", NULL}, FIND));
    hdestroy();

    int numbers[8];
    size_t count = 0;
    for (int round = 0; round < 20; round++)
        printf("%td ", (int *)lsearch(&(int){dice() % 8}, numbers, &count, sizeof(int), by_value) -
                           numbers);
    SHOW("%zu %p", count, lfind(&(int){9}, numbers, &count, sizeof(int), by_value));

    struct link {
        struct link *next, *previous;
    } links[4];
    insque(links, NULL), insque(links + 1, links), insque(links + 2, links),
        insque(links + 3, links + 1);
    remque(links + 1);
    for (struct link *link = links; link; link = link->next)
        printf("%td<%td ", link->previous ? link->previous - links : -1, link - links);
    putchar('\n');
}

static void patterns(void) {
    static const char *parts[] = {"a",    "b",     "A",    "/",           ".",      "*",
                                  "*",    "?",     "\\*",  "\\a",         "[ab]",   "[!a]",
                                  "[]a]", "[a-c]", "[.a]", "[[:upper:]]", "[a\\]]", "[*-]"};
    for (int round = 0; round < 6000; round++) {
        char pattern[64] = "", name[8] = "";
        for (int count = dice() % 4; count--;) strcat(pattern, PICK(parts));
        for (int count = dice() % 4; count--;) name[count] = "aabA/.*]"[dice() % 8];
        /* Whether [:upper:] folds is not laid down. */
        int flags = dice() % (strchr(pattern, ':') ? 16 : 32);
        if (!fnmatch(pattern, name, flags)) printf("%s %s %d\n", pattern, name, flags);
    }
    SHOW_INT(fnmatch("[a", "[a", 0));
    SHOW_INT(
        fnmatch("*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", 0));
}

void searching(void) { trees(), tables(), patterns(); }
