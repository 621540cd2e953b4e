/* usage [ID...]: prints what each of those tasks has used. 0, the default, is this program.
 * This file is finished, and the checks rely on what it prints. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "stub.h"

static void show(uint64_t id) {
    struct usage usage = {0};
    uint64_t status = sys_usage(id, &usage);
    printf("status=%" PRIu64 " id=%" PRIu64 " pages=%" PRIu64 " calls=%" PRIu64 " refused=%" PRIu64 "\n",
           status, usage.id, usage.pages, usage.calls, usage.refused);
}

int main(int argc, char **argv) {
    if (argc == 1) show(0);
    for (int i = 1; i < argc; i++) show(strtoull(argv[i], NULL, 0));
}
