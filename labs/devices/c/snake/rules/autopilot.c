// @solution
/* A snake that follows a Hamiltonian cycle never meets itself, and passes every apple. It stays
 * safe when it skips ahead too, as long as its cells keep the cycle's order and the tail keeps its
 * lead. The tail rests once for each bulge, so the lead must exceed their number. Apples that are
 * eaten later do not count: the tail reaches them only after it has made up for every skip. */

#include "autopilot.h"

static bool is_in_order(const Game *game, const Cycle *cycle) {
    int covered = 0;
    for (Cell cell = game->tail; cell != game->head;) {
        Cell next = game_toward_head(game, cell);
        covered += cycle_distance(cycle, cell, next);
        cell = next;
    }
    return covered < cycle->length;
}

static int distance_to_apple(const Game *game, const Cycle *cycle) {
    int distance = 0;
    for (Cell cell = game->head; game->content[cell] != APPLE && distance < cycle->length;) {
        cell = neighbour(cell, cycle->way[cell]);
        distance++;
    }
    return distance;
}

/* The step that skips the most of the cycle, but no apple. */
static Direction follow_cycle(const Game *game, const Cycle *cycle) {
    Direction best = cycle->way[game->head];
    /* A long snake loses more by the apples that fall into its gaps than it gains. */
    if (game->length > game->room / 2) return best;

    int to_apple = distance_to_apple(game, cycle), longest = 1;
    int to_tail = cycle_distance(cycle, game->head, game->tail);
    for (Direction direction = 0; direction < DIRECTIONS; direction++) {
        if (!game_can_move(game, direction)) continue;
        int skip = cycle_distance(cycle, game->head, neighbour(game->head, direction));
        if (skip > longest && skip <= to_apple && to_tail - skip > game->bulges) {
            best = direction;
            longest = skip;
        }
    }
    return best;
}

/* The steps from the head to the tail, by a breadth-first search, or 0 if there is no way. */
static int steps_to_tail(const Game *game) {
    int steps[CELLS] = {0}, first = 0, count = 1;
    Cell queue[CELLS] = {game->head};
    while (first < count) {
        Cell cell = queue[first++];
        for (Direction direction = 0; direction < DIRECTIONS; direction++) {
            Cell next = neighbour(cell, direction);
            if (next == game->tail) return steps[cell] + 1;
            if (steps[next] || game->content[next] == ROCK || game->content[next] == BODY) continue;
            steps[next] = steps[cell] + 1;
            queue[count++] = next;
        }
    }
    return 0;
}

/* Takes the cycle's step whenever the tail stays in reach, which in time puts the body in order.
 * Otherwise it takes the longest way to the tail, to make room. */
static Direction return_to_cycle(const Game *game, const Cycle *cycle) {
    Direction best = game_heading(game);
    int most_steps = -1;
    for (Direction direction = 0; direction < DIRECTIONS; direction++) {
        if (!game_can_move(game, direction)) continue;
        Game trial = *game;
        game_move(&trial, direction);
        int steps = steps_to_tail(&trial);
        if (direction == cycle->way[game->head] && steps > trial.bulges) return direction;
        if (steps > most_steps) {
            best = direction;
            most_steps = steps;
        }
    }
    return best;
}

Direction autopilot_choose(const Game *game, const Cycle *cycle) {
    return is_in_order(game, cycle) ? follow_cycle(game, cycle) : return_to_cycle(game, cycle);
}
// @end
