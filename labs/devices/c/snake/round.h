// @solution
/* One game in real time: who steers, and when the snake moves. */

#ifndef ROUND_H
#define ROUND_H

#include "../calls/timer.h"
#include "options.h"
#include "rules/autopilot.h"

enum { MAX_TURNS = 3 };

/* The length of a move, on the game's own clock, which Space speeds up. */
#define MOVE_TIME (120 * MILLISECOND)

typedef struct {
    Game game;
    Cycle cycle;
    Options options;
    bool is_moving;             /* The snake waits for the first key. */
    Direction turns[MAX_TURNS]; /* Typed, and yet to be made. */
    int turn_count;
    Microseconds progress; /* Since the last move, up to MOVE_TIME. */
    Cell last_tail;        /* Where the tail was before that move. */
} Round;

void round_start(Round *round, Options options, Random random);

/* Queues a turn, unless it would turn the snake back on itself. */
void round_steer(Round *round, Direction direction);

/* Makes the moves that fall due in that time. */
void round_advance(Round *round, Microseconds elapsed, bool is_fast, bool is_automatic);

#endif
// @end
