// @solution
/* A Hamiltonian cycle: a closed path that visits every cell without a rock exactly once. */

#ifndef CYCLE_H
#define CYCLE_H

#include "game.h"

typedef struct {
    Direction way[CELLS]; /* How it leaves each cell. */
    int position[CELLS];  /* How far along it each cell is. */
    int length;
} Cycle;

/* The snake of a new game lies along it. */
void cycle_build(Cycle *cycle, const Game *game);

/* How many steps along the cycle lead from one cell to the other. */
static inline int cycle_distance(const Cycle *cycle, Cell from, Cell to) {
    int distance = cycle->position[to] - cycle->position[from];
    return distance < 0 ? distance + cycle->length : distance;
}

#endif
// @end
