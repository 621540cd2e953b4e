/* The speaker server. */

#include "../calls/speaker.h"

enum { PIT_CHANNEL_2 = 0x42, PIT_COMMAND = 0x43, PORT_B = 0x61 };
enum { PIT_HERTZ = 1193182 };
enum { CHANNEL_2_SQUARE_WAVE = 0xb6 }; /* for PIT_COMMAND */
enum { GATE_AND_SPEAKER = 0x03 };      /* in PORT_B */

// @solution
/* The saved state: whose tone is sounding, or 0. */
static pome_client *player;

static void play(pome_client client, unsigned hertz) {
    unsigned divisor = (PIT_HERTZ + hertz / 2) / hertz;
    pome_out8(PIT_COMMAND, CHANNEL_2_SQUARE_WAVE);
    pome_out8(PIT_CHANNEL_2, divisor & 0xff);
    pome_out8(PIT_CHANNEL_2, divisor >> 8);
    pome_out8(PORT_B, pome_in8(PORT_B) | GATE_AND_SPEAKER);
    *player = client;
}

static void silence(pome_client client) {
    if (client != *player) return;
    pome_out8(PORT_B, pome_in8(PORT_B) & ~GATE_AND_SPEAKER);
    *player = 0;
}

static bool called(pome_client client, pome_message *m) {
    uint64_t operation = m->label, hertz = m->words[0];
    *m = (pome_message){CALL_DONE};
    if (operation == SPEAKER_PLAY && hertz >= LOWEST_HERTZ && hertz <= HIGHEST_HERTZ) {
        play(client, hertz);
    } else if (operation == SPEAKER_SILENCE) {
        silence(client);
    } else {
        m->label = CALL_REFUSED;
    }
    return true;
}

int main(void) {
    player = pome_state();
    pome_serve(&(pome_server){.called = called, .client_ended = silence});
}
// @skeleton
//~ int main(void) {
//~     /* TODO: serve your calls. */
//~     pome_serve(&(pome_server){0});
//~ }
// @end
