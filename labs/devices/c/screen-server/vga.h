/* The VGA's ports, and the registers that make a video mode. */

#ifndef VGA_H
#define VGA_H

#include <pome.h>

enum {
    ATTRIBUTE_WRITE = 0x3c0, ATTRIBUTE_READ = 0x3c1,
    MISCELLANEOUS_WRITE = 0x3c2, MISCELLANEOUS_READ = 0x3cc,
    DAC_READ_INDEX = 0x3c7, DAC_WRITE_INDEX = 0x3c8, DAC_DATA = 0x3c9,
    INPUT_STATUS_1 = 0x3da,
};

/* Each takes a register's index, and the next port has its value. */
enum { SEQUENCER = 0x3c4, GRAPHICS = 0x3ce, CRTC = 0x3d4 };

enum { PICTURE_MEMORY = 0xa0000, TEXT_MEMORY = 0xb8000 };

typedef struct {
    uint8_t miscellaneous, sequencer[5], crtc[25], graphics[9], attribute[21];
} Mode;

static const Mode MODE_13H = {
    .miscellaneous = 0x63,
    .sequencer = {0x03, 0x01, 0x0f, 0x00, 0x0e},
    .crtc = {0x5f, 0x4f, 0x50, 0x82, 0x54, 0x80, 0xbf, 0x1f, 0x00, 0x41, 0x00, 0x00, 0x00,
             0x00, 0x00, 0x00, 0x9c, 0x0e, 0x8f, 0x28, 0x40, 0x96, 0xb9, 0xa3, 0xff},
    .graphics = {0x00, 0x00, 0x00, 0x00, 0x00, 0x40, 0x05, 0x0f, 0xff},
    .attribute = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0x41, 0x00, 0x0f, 0, 0},
};

// @solution
/* Red, green and blue from 0 to 63, for each of 256 colours. */
typedef struct {
    uint8_t levels[256 * 3];
} Dac;

/* All of text mode that mode 13h overwrites. */
typedef struct {
    Mode mode;
    Dac dac;
    uint8_t font[256 * 32]; /* Each glyph has room for 32 rows. */
    uint8_t text[80 * 25 * 2];
} Console;

void vga_save_console(Console *console);
void vga_restore_console(const Console *console);
void vga_enter_mode_13h(const Dac *dac);

// @end
#endif
