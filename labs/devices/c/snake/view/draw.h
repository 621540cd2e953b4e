// @solution
/* Colours and shapes. Each function draws into a whole frame, and leaves out what is off it. */

#ifndef DRAW_H
#define DRAW_H

#include "../../calls/screen.h"

/* The palette has eight shades of each hue, from dark to light, so LEAF + 7 is nearly white. The
 * upper half of it is the same in shadow. */
typedef uint8_t Color;
enum { SHADES = 8, IN_SHADOW = 128 };
enum { NIGHT = 0, SAND = 8, LEAF = 16, CHERRY = 24, STONE = 32, SKIN = 40, GOLD = 48, HUES = 7 };
enum { WHITE = STONE + 7 };

/* A picture as text, with a string for each row and NULL after the last. A digit is that shade of
 * `hue`, and a letter is a colour of its own: see draw.c. A dot is clear, and a dash a shadow. */
typedef struct {
    Color hue;
    const char *rows[21];
} Sprite;

void make_palette(Rgb palette[PALETTE_SIZE]);

void draw_box(Color *frame, int x, int y, int width, int height, Color color);
void draw_shadow(Color *frame, int x, int y, int width, int height);

/* Its centre is the corner at the top left of the pixel at x and y. */
void draw_disc(Color *frame, int x, int y, int radius, Color color);

/* Only a square one can be turned, clockwise. */
void draw_sprite(Color *frame, int x, int y, const Sprite *sprite, int quarter_turns);

/* These return where the next thing on the line goes. */
int draw_text(Color *frame, int x, int y, const char *text, Color color, int scale);
int draw_key(Color *frame, int x, int y, const char *name);

#endif
// @end
