// @solution
#include "snake.h"

#include <math.h>

#include "art.h"

enum { FIELD_HEIGHT = ROWS * CELL_SIZE };
enum { RADIUS = 4, BULGE_RADIUS = 5, TAPER_LENGTH = 18, SPOT_SPACING = 8 };

typedef struct {
    int x, y, radius;
    bool is_bulge;
} Disc;

/* One for each pixel of the snake's length, from its tail to its head. */
static Disc discs[(CELLS + 1) * CELL_SIZE];
static int disc_count;

static void add_disc(int x, int y, bool is_bulge) {
    int radius = disc_count < TAPER_LENGTH ? 2 + (RADIUS - 2) * disc_count / TAPER_LENGTH : RADIUS;
    discs[disc_count++] = (Disc){x, y, is_bulge ? BULGE_RADIUS : radius, is_bulge};
}

/* Adds the pixels from `first` to before `end` of the way from a cell's middle to the next. */
static void add_link(const Game *game, Cell cell, Direction way, int first, int end) {
    int x = column_of(cell) * CELL_SIZE + CELL_SIZE / 2;
    int y = row_of(cell) * CELL_SIZE + CELL_SIZE / 2 + BAR_HEIGHT;
    for (int i = first; i < end; i++) {
        add_disc(x + STEP_X[way] * i, y + STEP_Y[way] * i, i == 0 && game->has_bulge[cell]);
    }
}

/* The picture lags behind the rules: both ends are `glide` pixels into the last move. */
static void trace_body(const Round *round, int glide) {
    const Game *game = &round->game;
    disc_count = 0;
    for (Direction way = 0; way < DIRECTIONS; way++) {
        if (neighbour(round->last_tail, way) != game->tail) continue;
        add_link(game, round->last_tail, way, glide, CELL_SIZE);
    }
    for (Cell cell = game->tail; cell != game->head; cell = game_toward_head(game, cell)) {
        bool is_neck = game_toward_head(game, cell) == game->head;
        add_link(game, cell, game->way[cell], 0, is_neck ? glide + 1 : CELL_SIZE);
    }
}

/* How far to shift a thing at `position` to show the part of it that hangs over an edge. */
static int wrap_shift(int position, int size) {
    return position < CELL_SIZE ? size : position > size - CELL_SIZE ? -size : 0;
}

static void stamp(Color *frame, int x, int y, int radius, Color color) {
    int right = wrap_shift(x, SCREEN_WIDTH), down = wrap_shift(y - BAR_HEIGHT, FIELD_HEIGHT);
    draw_disc(frame, x, y, radius, color);
    if (right) draw_disc(frame, x + right, y, radius, color);
    if (down) draw_disc(frame, x, y + down, radius, color);
}

/* Every other disc is enough, but for the bulges. */
static void paint_layer(Color *frame, int inset, int offset, Color color) {
    for (int i = 0; i < disc_count; i++) {
        Disc disc = discs[i];
        if (i % 2 && !disc.is_bulge) continue;
        stamp(frame, disc.x + offset, disc.y + offset, disc.radius - inset, color);
    }
}

static void paint_body(Color *frame) {
    paint_layer(frame, 0, 1, SAND + 5 + IN_SHADOW);
    paint_layer(frame, 0, 0, SKIN);
    paint_layer(frame, 1, 0, SKIN + 3);
    paint_layer(frame, 2, -1, SKIN + 5);
    for (int i = disc_count - 1; i >= 0; i--) {
        Disc disc = discs[i];
        /* Counted from the head, so that the spots move with it. */
        bool is_spot = (disc_count - 1 - i) % SPOT_SPACING == 0 && disc.radius >= RADIUS - 1;
        if (is_spot) stamp(frame, disc.x, disc.y, 1, GOLD + 5);
    }
    for (int i = 0; i < disc_count; i++) {
        if (discs[i].is_bulge) stamp(frame, discs[i].x, discs[i].y, 2, CHERRY + 5);
    }
}

static void paint_head(Color *frame, const Sprite *head, Direction heading) {
    Disc front = discs[disc_count - 1];
    int right = wrap_shift(front.x, SCREEN_WIDTH);
    int down = wrap_shift(front.y - BAR_HEIGHT, FIELD_HEIGHT);
    int x = front.x - HEAD_SIZE / 2, y = front.y - HEAD_SIZE / 2;
    draw_sprite(frame, x, y, head, heading);
    if (right) draw_sprite(frame, x + right, y, head, heading);
    if (down) draw_sprite(frame, x, y + down, head, heading);
}

static const Sprite *expression(const Game *game) {
    Cell ahead = neighbour(game->head, game_heading(game));
    if (game->result == LOST) return &ART_DEAD_HEAD;
    bool is_eating = game->content[ahead] == APPLE || game->has_bulge[game->head];
    return is_eating ? &ART_HUNGRY_HEAD : &ART_HEAD;
}

void draw_snake(Color *frame, const Round *round) {
    trace_body(round, round->progress * CELL_SIZE / MOVE_TIME);
    paint_body(frame);
    paint_head(frame, expression(&round->game), game_heading(&round->game));
}

void draw_title_snake(Color *frame, int x, int y) {
    enum { LENGTH = 190, AMPLITUDE = 5 };
    disc_count = 0;
    for (int behind = LENGTH; behind >= 0; behind--) {
        add_disc(x - behind, y + lroundf(AMPLITUDE * (cosf(behind / 10.0f) - 1)), false);
    }
    paint_body(frame);
    paint_head(frame, &ART_HUNGRY_HEAD, RIGHT);
}
// @end
