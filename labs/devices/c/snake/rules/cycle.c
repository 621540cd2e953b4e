// @solution
/* Each block of 2x2 cells without a rock starts as a little clockwise loop. Two loops that lie
 * side by side become one when two of their steps are turned to cross over:
 *
 *     > v  > v        > >  > v
 *     ^ <  ^ <        ^ <  < <
 *
 * Joining loops until one is left gives the cycle. Rows are joined first, which makes long
 * corridors, so that a step up or down skips much of the cycle. */

#include "cycle.h"

/* A block goes by its top left cell. `loops` leads from each to the one that names its loop. */
static Cell loop_of(const Cell loops[CELLS], Cell block) {
    while (loops[block] != block) block = loops[block];
    return block;
}

/* Counts two blocks as one loop from now on. False if they were, or if one is a rock. */
static bool merge(Cell loops[CELLS], const Game *game, Cell first, Cell second) {
    if (game->content[first] == ROCK || game->content[second] == ROCK) return false;
    first = loop_of(loops, first);
    second = loop_of(loops, second);
    loops[first] = second;
    return first != second;
}

void cycle_build(Cycle *cycle, const Game *game) {
    static const Direction CLOCKWISE[2][2] = {{RIGHT, DOWN}, {UP, LEFT}};
    Cell loops[CELLS];
    for (Cell cell = 0; cell < CELLS; cell++) {
        loops[cell] = cell;
        cycle->way[cell] = CLOCKWISE[row_of(cell) % 2][column_of(cell) % 2];
    }

    for (int y = 0; y < ROWS; y += 2) {
        for (int x = 2; x < COLUMNS; x += 2) {
            if (!merge(loops, game, cell_at(x - 2, y), cell_at(x, y))) continue;
            cycle->way[cell_at(x - 1, y)] = RIGHT;
            cycle->way[cell_at(x, y + 1)] = LEFT;
        }
    }
    /* No rock touches the snake, so from the right, its row is joined before its own blocks. */
    for (int x = COLUMNS - 2; x >= 0; x -= 2) {
        for (int y = 2; y < ROWS; y += 2) {
            if (!merge(loops, game, cell_at(x, y - 2), cell_at(x, y))) continue;
            cycle->way[cell_at(x, y)] = UP;
            cycle->way[cell_at(x + 1, y - 1)] = DOWN;
        }
    }

    Cell cell = game->head;
    for (cycle->length = 0; cycle->length < game->room; cycle->length++) {
        cycle->position[cell] = cycle->length;
        cell = neighbour(cell, cycle->way[cell]);
    }
}
// @end
