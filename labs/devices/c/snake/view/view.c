// @solution
#include "view.h"

#include "art.h"
#include "snake.h"

enum { MIDDLE = SCREEN_WIDTH / 2, LINE_HEIGHT = 16 };

const Rgb *view_palette(void) {
    static Rgb palette[PALETTE_SIZE];
    make_palette(palette);
    return palette;
}

/* It never changes, so it is painted once and copied. */
static void draw_ground(Color *frame) {
    static Color ground[SCREEN_HEIGHT * SCREEN_WIDTH];
    static bool is_painted;
    Random random = {1};
    for (int y = 0; y < SCREEN_HEIGHT && !is_painted; y += CELL_SIZE) {
        for (int x = 0; x < SCREEN_WIDTH; x += CELL_SIZE) {
            draw_box(ground, x, y, CELL_SIZE, CELL_SIZE, SAND + 5 + (x + y) / CELL_SIZE % 2);
            if (random_below(&random, 14) == 0) draw_sprite(ground, x + 2, y + 5, &ART_TUFT, 0);
        }
    }
    is_painted = true;
    memcpy(frame, ground, sizeof ground);
}

static void draw_panel(Color *frame, int y, int width, int height) {
    int x = MIDDLE - width / 2;
    draw_shadow(frame, x + 3, y + 3, width, height);
    draw_box(frame, x + 1, y, width - 2, height, NIGHT);
    draw_box(frame, x, y + 1, width, height - 2, NIGHT);
    draw_box(frame, x + 1, y + 1, width - 2, height - 2, NIGHT + 5);
    draw_box(frame, x + 2, y + 2, width - 4, height - 4, NIGHT + 2);
}

static void draw_centred(Color *frame, int y, const char *text, Color color, int scale) {
    draw_text(frame, MIDDLE - pome_text_width(text, scale) / 2, y, text, color, scale);
}

void view_title(Color *frame) {
    enum { SCALE = 5, TOP = 14 };
    draw_ground(frame);
    int left = MIDDLE - pome_text_width("SNAKE", SCALE) / 2;
    draw_text(frame, left + 3, TOP + 3, "SNAKE", SAND + 5 + IN_SHADOW, SCALE);
    for (int i = 0; i < 4; i++) {
        draw_text(frame, left + STEP_X[i], TOP + STEP_Y[i], "SNAKE", SKIN, SCALE);
    }
    draw_text(frame, left, TOP, "SNAKE", SKIN + 6, SCALE);
    draw_text(frame, left, TOP + 1, "SNAKE", SKIN + 4, SCALE);
    draw_title_snake(frame, 240, 75);
    draw_sprite(frame, 256, 69, &ART_APPLE, 0);
    draw_sprite(frame, 30, 140, &ART_ROCK, 0);
    draw_sprite(frame, 280, 20, &ART_ROCK, 0);
    draw_sprite(frame, 40, 30, &ART_APPLE, 0);
    draw_sprite(frame, 280, 160, &ART_APPLE, 0);
}

static void draw_field(Color *frame, const Round *round) {
    const Game *game = &round->game;
    draw_ground(frame);
    for (Cell cell = 0; cell < CELLS; cell++) {
        int x = column_of(cell) * CELL_SIZE, y = row_of(cell) * CELL_SIZE + BAR_HEIGHT;
        bool is_corner = column_of(cell) % 2 == 0 && row_of(cell) % 2 == 0;
        /* An apple stays until the head has glided over it. */
        bool is_being_eaten = cell == game->head && game->has_bulge[cell];
        if (game->content[cell] == APPLE || is_being_eaten) draw_sprite(frame, x, y, &ART_APPLE, 0);
        if (game->content[cell] == ROCK && is_corner) draw_sprite(frame, x, y, &ART_ROCK, 0);
    }
    draw_snake(frame, round);
}

static int draw_hint(Color *frame, int x, int y, const char *key, const char *text, Color color) {
    return draw_text(frame, draw_key(frame, x, y, key), y, text, color, 1) + 8;
}

static void draw_bar(Color *frame, int score, bool is_automatic) {
    char digits[12];
    snprintf(digits, sizeof digits, "%d", score);
    draw_box(frame, 0, 0, SCREEN_WIDTH, BAR_HEIGHT, NIGHT + 2);
    draw_box(frame, 0, BAR_HEIGHT - 1, SCREEN_WIDTH, 1, NIGHT);
    draw_sprite(frame, 4, 4, &ART_APPLE, 0);
    draw_text(frame, 18, 3, digits, WHITE, 2);
    int x = draw_hint(frame, 114, 6, "Space", "Fast", NIGHT + 7);
    x = draw_hint(frame, x, 6, "Tab", "Autopilot", is_automatic ? GOLD + 4 : NIGHT + 7);
    draw_hint(frame, x, 6, "Esc", "Menu", NIGHT + 7);
}

static void draw_banner(Color *frame, int y, const char *heading, Color color, const char *advice) {
    draw_panel(frame, y, 150, 40);
    draw_centred(frame, y + 7, heading, color, 2);
    draw_centred(frame, y + 26, advice, NIGHT + 7, 1);
}

void view_round(Color *frame, const Round *round, bool is_automatic, bool shows_advice) {
    const Game *game = &round->game;
    draw_field(frame, round);
    /* After the field, to cover what wraps over its top edge. */
    draw_bar(frame, game->score, is_automatic);
    if (!shows_advice) return;

    /* In the half where the head is not. */
    int y = row_of(game->head) < ROWS / 2 ? 140 : 40;
    if (game->result == WON) {
        draw_banner(frame, y, "You win!", GOLD + 4, "Enter plays again");
    } else if (game->result == LOST) {
        draw_banner(frame, y, "Game over", CHERRY + 5, "Enter plays again");
    } else if (!round->is_moving) {
        draw_panel(frame, 176, 150, 17);
        draw_centred(frame, 181, "Steer with arrows or WASD", WHITE, 1);
    }
}

static void draw_choice(Color *frame, int y, const char *key, const char *text, const char *value) {
    draw_key(frame, MIDDLE - 28 - pome_text_width(key, 1) - 6, y, key);
    draw_text(frame, MIDDLE - 22, y, text, WHITE, 1);
    draw_text(frame, MIDDLE + 62 - pome_text_width(value, 1), y, value, GOLD + 4, 1);
}

void view_menu(Color *frame, bool has_started, bool can_continue, int apples, bool is_automatic) {
    char count[12];
    snprintf(count, sizeof count, "%d", apples);
    int y = has_started ? 62 : 100;
    if (has_started) draw_shadow(frame, 0, BAR_HEIGHT, SCREEN_WIDTH, SCREEN_HEIGHT - BAR_HEIGHT);
    draw_panel(frame, y - 10, 150, (4 + can_continue) * LINE_HEIGHT + 12);
    draw_choice(frame, y, "Enter", can_continue ? "Continue" : "Start", "");
    if (can_continue) draw_choice(frame, y += LINE_HEIGHT, "R", "Restart", "");
    draw_choice(frame, y += LINE_HEIGHT, "← →", "Apples", count);
    draw_choice(frame, y += LINE_HEIGHT, "Tab", "Autopilot", is_automatic ? "on" : "off");
    draw_choice(frame, y += LINE_HEIGHT, "Q", "Quit", "");
}
// @end
