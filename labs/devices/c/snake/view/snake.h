// @solution
/* The snake, as a row of discs along the line through the middles of its cells. */

#ifndef SNAKE_H
#define SNAKE_H

#include "../round.h"
#include "draw.h"

enum { CELL_SIZE = 10, BAR_HEIGHT = 20 };

void draw_snake(Color *frame, const Round *round);

/* A snake that winds along the title screen, with its head at x and y. */
void draw_title_snake(Color *frame, int x, int y);

#endif
// @end
