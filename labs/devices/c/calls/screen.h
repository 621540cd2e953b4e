/* Mode 13h, and back to the console. */

#ifndef SCREEN_H
#define SCREEN_H

#include <string.h>

#include "call.h"

enum { SCREEN_WIDTH = 320, SCREEN_HEIGHT = 200, PALETTE_SIZE = 256 };

// @solution
/* SCREEN_OPEN     Enters mode 13h, with the buffer's palette. Refused if another client has it.
 * SCREEN_PRESENT  Shows the buffer's pixels.
 * SCREEN_CLOSE    Returns to the console. */
POME_OPERATIONS("screen", SCREEN_OPEN, SCREEN_PRESENT, SCREEN_CLOSE);

/* From 0 to 255 in each channel. */
typedef struct {
    uint8_t red, green, blue;
} Rgb;

/* What a client shares with the server. */
typedef struct {
    uint8_t pixels[SCREEN_HEIGHT * SCREEN_WIDTH];
    Rgb palette[PALETTE_SIZE];
} ScreenBuffer;

static inline pome_service *screen_server(void) {
    static pome_service *server;
    return connect_once(&server, "screen");
}

static inline bool screen_call(uint64_t operation) {
    pome_message m = {operation};
    if (!pome_call(screen_server(), &m)) call_failed("screen");
    return m.label == CALL_DONE;
}

/* Switches to a black screen in mode 13h. False if another program has the screen. */
static inline bool screen_open(const Rgb palette[PALETTE_SIZE]) {
    ScreenBuffer *buffer = pome_buffer(screen_server());
    memcpy(buffer->palette, palette, sizeof buffer->palette);
    return screen_call(SCREEN_OPEN);
}

/* Shows a whole frame, from any address: a palette index for each pixel, row by row. Nothing half
 * drawn is ever seen. False unless this program has the screen open. */
static inline bool screen_present(const uint8_t *pixels) {
    ScreenBuffer *buffer = pome_buffer(screen_server());
    memcpy(buffer->pixels, pixels, sizeof buffer->pixels);
    return screen_call(SCREEN_PRESENT);
}

/* Brings the console back as it was. So does the end of the program. */
static inline void screen_close(void) {
    screen_call(SCREEN_CLOSE);
}
// @skeleton
//~ /* TODO: design the calls. */
// @end

#endif
