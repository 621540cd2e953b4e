/* A sound driver: the PC speaker, which channel 2 of the PIT drives with a square wave. */

#include <pome.h>

#define PIT_CHANNEL_2 0x42
#define PIT_COMMAND 0x43
#define PIT_HERTZ 1193182
#define CHANNEL_2_SQUARE_WAVE 0xb6

#define SYSTEM_CONTROL 0x61
#define GATE_AND_SPEAKER 0x03

static void play(uint32_t hertz, uint32_t milliseconds) {
    (void)milliseconds;
    uint32_t divisor = (PIT_HERTZ + hertz / 2) / hertz;
    pome_out8(PIT_COMMAND, CHANNEL_2_SQUARE_WAVE);
    pome_out8(PIT_CHANNEL_2, divisor & 0xff);
    pome_out8(PIT_CHANNEL_2, divisor >> 8);
    pome_out8(SYSTEM_CONTROL, pome_in8(SYSTEM_CONTROL) | GATE_AND_SPEAKER);
}

static void silence(void) {
    pome_out8(SYSTEM_CONTROL, pome_in8(SYSTEM_CONTROL) & ~GATE_AND_SPEAKER);
}

int main(void) {
    pome_serve_sound(&(pome_sound_driver){.park = silence, .play = play, .silence = silence});
}
