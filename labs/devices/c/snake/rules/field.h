// @solution
/* The field's cells, and the steps between them. Its edges wrap around. */

#ifndef FIELD_H
#define FIELD_H

enum { COLUMNS = 32, ROWS = 18, CELLS = COLUMNS * ROWS };

/* Cells are numbered row by row, from the top left. */
typedef int Cell;

/* In clockwise order. */
typedef enum { UP, RIGHT, DOWN, LEFT, DIRECTIONS } Direction;

static const int STEP_X[DIRECTIONS] = {0, 1, 0, -1}, STEP_Y[DIRECTIONS] = {-1, 0, 1, 0};

static inline Cell cell_at(int x, int y) {
    return (y + ROWS) % ROWS * COLUMNS + (x + COLUMNS) % COLUMNS;
}

static inline int column_of(Cell cell) {
    return cell % COLUMNS;
}

static inline int row_of(Cell cell) {
    return cell / COLUMNS;
}

static inline Cell neighbour(Cell cell, Direction direction) {
    return cell_at(column_of(cell) + STEP_X[direction], row_of(cell) + STEP_Y[direction]);
}

static inline Direction opposite(Direction direction) {
    return (direction + 2) % DIRECTIONS;
}

#endif
// @end
