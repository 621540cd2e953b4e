/* Snake's command line. */

#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>

/* That many apples fill a field without rocks. */
enum { MAX_APPLES = 573, MAX_ROCKS = 12 };

typedef struct {
    int apples;    /* --apples N: how many lie on the field */
    int rocks;     /* --rocks N */
    bool has_seed; /* --seed N: where the pseudo-random numbers start */
    int seed;
    bool is_turbo;   /* --turbo: no waiting between moves */
    bool is_verbose; /* --verbose: log each move */
} Options;

/* Ends the program if there is a mistake. */
Options parse_options(int argc, char **argv);

#endif
