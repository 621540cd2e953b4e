// @solution
#include "round.h"

#include <string.h>

#include "report.h"
#include "sounds.h"

/* With Space held, a move takes 40 ms. */
enum { SPEED_UP = 3 };
enum { TURBO_MOVES_PER_FRAME = 500 };

static const char *const DIRECTION_NAMES[DIRECTIONS] = {"up", "right", "down", "left"};

void round_start(Round *round, Options options, Random random) {
    *round = (Round){.options = options, .progress = MOVE_TIME};
    game_start(&round->game, options.apples, options.rocks, random);
    cycle_build(&round->cycle, &round->game);
    round->last_tail = round->game.tail;
    report_start(round->game.apples);
}

void round_steer(Round *round, Direction direction) {
    /* A turn is judged by the one before it, so that two quick ones cannot reverse the snake. */
    int count = round->turn_count;
    Direction last = count > 0 ? round->turns[count - 1] : game_heading(&round->game);
    if (direction == opposite(last)) return;
    round->is_moving = true;
    if (direction != last && count < MAX_TURNS) round->turns[round->turn_count++] = direction;
}

static Direction take_turn(Round *round) {
    if (round->turn_count == 0) return game_heading(&round->game);
    Direction direction = round->turns[0];
    memmove(round->turns, round->turns + 1, --round->turn_count * sizeof direction);
    return direction;
}

static void move(Round *round, Direction direction) {
    Game *game = &round->game;
    int score = game->score;
    round->last_tail = game->tail;
    game_move(game, direction);

    if (game->score > score) sounds_play(SOUND_EAT);
    if (round->options.is_verbose && game->result != LOST) {
        report_move(game->moves, DIRECTION_NAMES[direction], column_of(game->head),
                    row_of(game->head), game->score, game->length);
    }
    if (game->result != PLAYING) {
        round->progress = MOVE_TIME;
        sounds_play(game->result == WON ? SOUND_WIN : SOUND_LOSE);
        report_end(game->result == WON, game->score, game->length);
    }
}

void round_advance(Round *round, Microseconds elapsed, bool is_fast, bool is_automatic) {
    const Game *game = &round->game;
    if (is_automatic) {
        round->is_moving = true;
        round->turn_count = 0;
    }
    if (!round->is_moving || game->result != PLAYING) return;

    if (round->options.is_turbo) {
        round->progress += TURBO_MOVES_PER_FRAME * MOVE_TIME;
    } else {
        round->progress += is_fast ? SPEED_UP * elapsed : elapsed;
    }
    while (round->progress > MOVE_TIME) {
        round->progress -= MOVE_TIME;
        move(round, is_automatic ? autopilot_choose(game, &round->cycle) : take_turn(round));
    }
}
// @end
