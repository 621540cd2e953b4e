// @solution
/* Pseudo-random numbers, from a linear congruential generator with Knuth's constants. */

#ifndef RANDOM_H
#define RANDOM_H

#include <stdint.h>

/* Any value will do as a seed. */
typedef struct {
    uint64_t state;
} Random;

/* From 0 to limit - 1. */
static inline int random_below(Random *random, int limit) {
    random->state = random->state * 6364136223846793005u + 1442695040888963407u;
    /* The low bits repeat soon, so only the high ones are used. */
    return (random->state >> 32) * limit >> 32;
}

#endif
// @end
