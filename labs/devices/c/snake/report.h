/* The log lines by which the checks follow a game. */

#ifndef REPORT_H
#define REPORT_H

#include <pome.h>

/* Each time that the menu opens. */
static inline void report_menu(void) {
    pome_log("snake: menu");
}

/* When a new game is laid out, with the number of apples that were placed. */
static inline void report_start(int apples) {
    pome_log("snake: start apples=%d", apples);
}

/* After each move that the snake survives, with --verbose. Moves count from 1 in each game.
 * `direction` is "up", "down", "left" or "right". x and y are the head's, from the top left. */
static inline void report_move(int number, const char *direction, int x, int y, int score,
                               int length) {
    pome_log("snake: move number=%d direction=%s x=%d y=%d score=%d length=%d", number, direction,
             x, y, score, length);
}

/* When a game is won or lost. */
static inline void report_end(bool has_won, int score, int length) {
    pome_log("snake: end result=%s score=%d length=%d", has_won ? "won" : "lost", score, length);
}

#endif
