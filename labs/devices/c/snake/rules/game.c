// @solution
#include "game.h"

/* Rocks keep clear of the starting row and of each other, so they never wall anything in. */
static bool has_room_for_rock(const Game *game, int x, int y) {
    for (int row = y - 1; row <= y + 2; row++) {
        for (int column = x - 1; column <= x + 2; column++) {
            if (game->content[cell_at(column, row)] != EMPTY) return false;
        }
    }
    return y != START_Y;
}

static void place_rock(Game *game) {
    int x, y;
    do {
        x = 2 * random_below(&game->random, COLUMNS / 2);
        y = 2 * random_below(&game->random, ROWS / 2);
    } while (!has_room_for_rock(game, x, y));
    for (int i = 0; i < 4; i++) game->content[cell_at(x + i % 2, y + i / 2)] = ROCK;
    game->room -= 4;
}

/* There are never more apples than it takes to win. */
static void place_apples(Game *game) {
    while (game->apples < game->wanted_apples &&
           game->length + game->bulges + game->apples < game->room) {
        Cell cell = random_below(&game->random, CELLS);
        if (game->content[cell] != EMPTY) continue;
        game->content[cell] = APPLE;
        game->apples++;
    }
}

void game_start(Game *game, int apples, int rocks, Random random) {
    *game = (Game){
        .head = cell_at(START_X, START_Y),
        .tail = cell_at(START_X - START_LENGTH + 1, START_Y),
        .length = START_LENGTH,
        .wanted_apples = apples,
        .room = CELLS,
        .random = random,
    };
    for (Cell cell = game->tail; cell <= game->head; cell++) {
        game->content[cell] = BODY;
        game->way[cell] = RIGHT;
    }
    for (int i = 0; i < rocks; i++) place_rock(game);
    place_apples(game);
}

bool game_can_move(const Game *game, Direction direction) {
    Cell target = neighbour(game->head, direction);
    if (target == game->tail) return !game->has_bulge[target];
    return game->content[target] == EMPTY || game->content[target] == APPLE;
}

/* The tail grows by resting for one move where an apple was eaten. */
static void move_tail(Game *game) {
    if (game->has_bulge[game->tail]) {
        game->has_bulge[game->tail] = false;
        game->bulges--;
        game->length++;
    } else {
        game->content[game->tail] = EMPTY;
        game->tail = game_toward_head(game, game->tail);
    }
}

static void move_head(Game *game, Direction direction) {
    Cell target = neighbour(game->head, direction);
    if (game->content[target] == APPLE) {
        game->has_bulge[target] = true;
        game->bulges++;
        game->apples--;
        game->score++;
    }
    game->content[target] = BODY;
    game->way[game->head] = game->way[target] = direction;
    game->head = target;
}

void game_move(Game *game, Direction direction) {
    if (!game_can_move(game, direction)) {
        game->way[game->head] = direction;
        game->result = LOST;
        return;
    }
    move_tail(game);
    move_head(game, direction);
    place_apples(game);
    game->moves++;
    if (game->length == game->room) game->result = WON;
}
// @end
