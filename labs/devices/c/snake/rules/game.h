// @solution
/* The rules of Snake. They know nothing of keys, time, sound or the screen. */

#ifndef GAME_H
#define GAME_H

#include <stdbool.h>

#include "field.h"
#include "random.h"

enum { START_X = 4, START_Y = 8, START_LENGTH = 3 };

typedef enum { EMPTY, APPLE, ROCK, BODY } Content;

typedef enum { PLAYING, WON, LOST } Result;

typedef struct {
    Content content[CELLS];
    /* For a cell of the body: the way that the snake left it, or for the head, entered it. */
    Direction way[CELLS];
    /* For a cell of the body: an apple was eaten here, and the tail has yet to grow by it. */
    bool has_bulge[CELLS];
    Cell head, tail;
    int length, bulges;
    int apples, wanted_apples;
    int room; /* The cells without a rock. A snake of that length has won. */
    int score, moves;
    Result result;
    Random random;
} Game;

/* Each rock covers 2x2 cells, from an even column and row. */
void game_start(Game *game, int apples, int rocks, Random random);

/* Whether the snake would survive a move that way. It cannot turn back. */
bool game_can_move(const Game *game, Direction direction);

/* If it cannot, the game is lost and the snake stays where it is. */
void game_move(Game *game, Direction direction);

static inline Direction game_heading(const Game *game) {
    return game->way[game->head];
}

/* The next cell of the body, on the way from the tail to the head. */
static inline Cell game_toward_head(const Game *game, Cell cell) {
    return neighbour(cell, game->way[cell]);
}

#endif
// @end
