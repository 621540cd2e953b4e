// @solution
#include "draw.h"

/* The darkest shade of each hue, the fifth, and the lightest. */
static const Rgb HUE_STOPS[HUES][3] = {
    [NIGHT / SHADES] = {{12, 10, 28}, {62, 54, 104}, {170, 164, 214}},
    [SAND / SHADES] = {{84, 54, 36}, {214, 178, 112}, {244, 220, 158}},
    [LEAF / SHADES] = {{16, 52, 30}, {84, 168, 64}, {204, 240, 150}},
    [CHERRY / SHADES] = {{66, 8, 26}, {226, 44, 52}, {255, 214, 200}},
    [STONE / SHADES] = {{34, 30, 44}, {140, 134, 146}, {252, 252, 252}},
    [SKIN / SHADES] = {{8, 30, 66}, {30, 140, 204}, {190, 244, 250}},
    [GOLD / SHADES] = {{104, 52, 8}, {250, 186, 40}, {255, 248, 196}},
};
enum { MIDDLE = 4, LAST = SHADES - 1 };

static const Rgb SHADOW = {50, 24, 50};

static Rgb mix(Rgb from, Rgb to, int part, int whole) {
    return (Rgb){from.red + (to.red - from.red) * part / whole,
                 from.green + (to.green - from.green) * part / whole,
                 from.blue + (to.blue - from.blue) * part / whole};
}

void make_palette(Rgb palette[PALETTE_SIZE]) {
    for (int color = 0; color < HUES * SHADES; color++) {
        const Rgb *stops = HUE_STOPS[color / SHADES];
        int shade = color % SHADES;
        palette[color] = shade <= MIDDLE ? mix(stops[0], stops[1], shade, MIDDLE)
                                         : mix(stops[1], stops[2], shade - MIDDLE, LAST - MIDDLE);
        palette[color + IN_SHADOW] = mix(palette[color], SHADOW, 3, 10);
    }
}

static bool is_on_screen(int x, int y) {
    return x >= 0 && x < SCREEN_WIDTH && y >= 0 && y < SCREEN_HEIGHT;
}

void draw_box(Color *frame, int x, int y, int width, int height, Color color) {
    int left = x > 0 ? x : 0, right = x + width < SCREEN_WIDTH ? x + width : SCREEN_WIDTH;
    for (int row = y; row < y + height && left < right; row++) {
        if (is_on_screen(left, row)) memset(&frame[row * SCREEN_WIDTH + left], color, right - left);
    }
}

void draw_shadow(Color *frame, int x, int y, int width, int height) {
    for (int row = y; row < y + height; row++) {
        for (int column = x; column < x + width; column++) {
            if (is_on_screen(column, row)) frame[row * SCREEN_WIDTH + column] |= IN_SHADOW;
        }
    }
}

static int square(int number) {
    return number * number;
}

void draw_disc(Color *frame, int x, int y, int radius, Color color) {
    int half = radius;
    for (int row = 0; row < radius; row++) {
        /* All is doubled, to measure to the middle of a pixel. */
        while (square(2 * half - 1) + square(2 * row + 1) > square(2 * radius)) half--;
        draw_box(frame, x - half, y + row, 2 * half, 1, color);
        draw_box(frame, x - half, y - row - 1, 2 * half, 1, color);
    }
}

static Color color_of(char letter, Color hue) {
    switch (letter) {
    case 'w': return WHITE;
    case 'k': return NIGHT;
    case 'r': return CHERRY + 4;
    case 'b': return SAND;
    case 'g': return LEAF + 2;
    case 'l': return LEAF + 4;
    default: return hue + letter - '0';
    }
}

void draw_sprite(Color *frame, int x, int y, const Sprite *sprite, int quarter_turns) {
    int width = strlen(sprite->rows[0]);
    for (int row = 0; sprite->rows[row]; row++) {
        for (int column = 0; column < width; column++) {
            char letter = sprite->rows[row][column];
            int right = column, down = row;
            for (int turn = 0; turn < quarter_turns; turn++) {
                int turned = width - 1 - down;
                down = right;
                right = turned;
            }
            if (letter == '.' || !is_on_screen(x + right, y + down)) continue;
            Color *pixel = &frame[(y + down) * SCREEN_WIDTH + x + right];
            *pixel = letter == '-' ? *pixel | IN_SHADOW : color_of(letter, sprite->hue);
        }
    }
}

int draw_text(Color *frame, int x, int y, const char *text, Color color, int scale) {
    pome_draw_text(frame, x, y, text, color, scale);
    return x + pome_text_width(text, scale);
}

int draw_key(Color *frame, int x, int y, const char *name) {
    int width = pome_text_width(name, 1) + 6;
    draw_box(frame, x + 1, y - 2, width - 2, 12, NIGHT + 5);
    draw_box(frame, x, y - 1, width, 10, NIGHT + 5);
    draw_box(frame, x + 1, y - 2, width - 2, 11, NIGHT + 7);
    draw_box(frame, x, y - 1, width, 9, NIGHT + 7);
    draw_text(frame, x + 3, y, name, NIGHT, 1);
    return x + width + 3;
}
// @end
