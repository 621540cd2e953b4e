// @solution
/* Changes of mode, by the VGA's registers. There is no BIOS to call in a 64-bit program. */

#include "vga.h"

#include <string.h>

enum { SR_MAP_MASK = 2, SR_MEMORY_MODE = 4 };
enum { GR_READ_MAP = 4, GR_MODE = 5, GR_MISCELLANEOUS = 6 };
enum { CR_VERTICAL_RETRACE_END = 0x11, CR11_PROTECT = 0x80 };
enum { AR_PALETTE_ADDRESS_SOURCE = 0x20 };
enum { FONT_PLANE = 2, SEQUENTIAL_ADDRESSES = 0x06, WINDOW_AT_A0000 = 0x04 };

static uint8_t read_register(uint16_t port, uint8_t index) {
    pome_out8(port, index);
    return pome_in8(port + 1);
}

static void write_register(uint16_t port, uint8_t index, uint8_t value) {
    pome_out8(port, index);
    pome_out8(port + 1, value);
}

static void read_registers(uint16_t port, uint8_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = read_register(port, i);
}

static void write_registers(uint16_t port, const uint8_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) write_register(port, i, values[i]);
}

/* The attribute controller takes an index and a value by turns. The read puts the index next. */
static void select_attribute(uint8_t index) {
    pome_in8(INPUT_STATUS_1);
    pome_out8(ATTRIBUTE_WRITE, index);
}

/* The screen is blank from the first select_attribute until this. */
static void unblank(void) {
    select_attribute(AR_PALETTE_ADDRESS_SOURCE);
}

static void read_mode(Mode *mode) {
    mode->miscellaneous = pome_in8(MISCELLANEOUS_READ);
    read_registers(SEQUENCER, mode->sequencer, sizeof mode->sequencer);
    read_registers(CRTC, mode->crtc, sizeof mode->crtc);
    read_registers(GRAPHICS, mode->graphics, sizeof mode->graphics);
    for (size_t i = 0; i < sizeof mode->attribute; i++) {
        select_attribute(i);
        mode->attribute[i] = pome_in8(ATTRIBUTE_READ);
    }
}

static void write_memory_layout(const Mode *mode) {
    write_registers(SEQUENCER, mode->sequencer, sizeof mode->sequencer);
    write_registers(GRAPHICS, mode->graphics, sizeof mode->graphics);
}

static void write_mode(const Mode *mode) {
    for (size_t i = 0; i < sizeof mode->attribute; i++) {
        select_attribute(i);
        pome_out8(ATTRIBUTE_WRITE, mode->attribute[i]);
    }
    pome_out8(MISCELLANEOUS_WRITE, mode->miscellaneous);
    uint8_t unlocked = read_register(CRTC, CR_VERTICAL_RETRACE_END) & ~CR11_PROTECT;
    write_register(CRTC, CR_VERTICAL_RETRACE_END, unlocked);
    write_registers(CRTC, mode->crtc, sizeof mode->crtc);
    write_memory_layout(mode);
}

static void write_dac(const Dac *dac) {
    pome_out8(DAC_WRITE_INDEX, 0);
    pome_out8_string(DAC_DATA, dac->levels, sizeof dac->levels);
}

static void *video_memory(uint32_t address) {
    return (void *)pome_device_memory(address);
}

/* Text mode hides the font. This shows it, until write_memory_layout. */
static void *expose_font(void) {
    write_register(SEQUENCER, SR_MAP_MASK, 1 << FONT_PLANE);
    write_register(SEQUENCER, SR_MEMORY_MODE, SEQUENTIAL_ADDRESSES);
    write_register(GRAPHICS, GR_READ_MAP, FONT_PLANE);
    write_register(GRAPHICS, GR_MODE, 0);
    write_register(GRAPHICS, GR_MISCELLANEOUS, WINDOW_AT_A0000);
    return video_memory(PICTURE_MEMORY);
}

void vga_save_console(Console *console) {
    read_mode(&console->mode);
    pome_out8(DAC_READ_INDEX, 0);
    pome_in8_string(DAC_DATA, console->dac.levels, sizeof console->dac.levels);
    memcpy(console->text, video_memory(TEXT_MEMORY), sizeof console->text);
    memcpy(console->font, expose_font(), sizeof console->font);
    write_memory_layout(&console->mode);
    unblank();
}

void vga_restore_console(const Console *console) {
    /* The mode comes first, because the CRTC decides where the font's bytes land. */
    write_mode(&console->mode);
    memcpy(expose_font(), console->font, sizeof console->font);
    write_memory_layout(&console->mode);
    memcpy(video_memory(TEXT_MEMORY), console->text, sizeof console->text);
    write_dac(&console->dac);
    unblank();
}

void vga_enter_mode_13h(const Dac *dac) {
    write_mode(&MODE_13H);
    memset(video_memory(PICTURE_MEMORY), 0, 320 * 200);
    write_dac(dac);
    unblank();
}
// @end
