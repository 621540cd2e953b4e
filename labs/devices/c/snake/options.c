#include "options.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int number(const char *option, const char *text, int least, int most) {
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : 0;
    if (end == text || *end || value < least || value > most) {
        fprintf(stderr, "error: %s takes a number from %d to %d\n", option, least, most);
        exit(1);
    }
    return value;
}

Options parse_options(int argc, char **argv) {
    Options options = {.apples = 5, .rocks = 4};
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i];
        if (!strcmp(option, "--apples")) {
            options.apples = number(option, argv[++i], 1, MAX_APPLES);
        } else if (!strcmp(option, "--rocks")) {
            options.rocks = number(option, argv[++i], 0, MAX_ROCKS);
        } else if (!strcmp(option, "--seed")) {
            options.seed = number(option, argv[++i], 0, INT_MAX);
            options.has_seed = true;
        } else if (!strcmp(option, "--turbo")) {
            options.is_turbo = true;
        } else if (!strcmp(option, "--verbose")) {
            options.is_verbose = true;
        } else {
            fputs("error: usage: snake [--apples N] [--rocks N] [--seed N] [--turbo] [--verbose]\n",
                  stderr);
            exit(1);
        }
    }
    return options;
}
