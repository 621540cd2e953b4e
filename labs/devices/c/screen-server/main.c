/* The screen server. */

#include "../calls/screen.h"
#include "vga.h"

// @solution
static struct {
    bool has_console;
    Console console;
    pome_client owner; /* 0 while the console is shown */
} *state;

static void open_screen(pome_client client) {
    const ScreenBuffer *buffer = pome_client_buffer(client);
    const uint8_t *channels = (const uint8_t *)buffer->palette;
    Dac dac;
    for (size_t i = 0; i < sizeof dac.levels; i++) dac.levels[i] = channels[i] >> 2;
    vga_enter_mode_13h(&dac);
    state->owner = client;
}

static void present(pome_client client) {
    const ScreenBuffer *buffer = pome_client_buffer(client);
    memcpy((void *)pome_device_memory(PICTURE_MEMORY), buffer->pixels, sizeof buffer->pixels);
}

static void close_screen(pome_client client) {
    if (client != state->owner) return;
    vga_restore_console(&state->console);
    state->owner = 0;
}

static bool called(pome_client client, pome_message *m) {
    uint64_t operation = m->label;
    bool is_owner = client == state->owner;
    *m = (pome_message){CALL_DONE};
    if (operation == SCREEN_OPEN && (is_owner || !state->owner)) {
        open_screen(client);
    } else if (operation == SCREEN_PRESENT && is_owner) {
        present(client);
    } else if (operation == SCREEN_CLOSE) {
        close_screen(client);
    } else {
        m->label = CALL_REFUSED;
    }
    return true;
}

int main(void) {
    state = pome_state();
    /* Only at boot: a server that is restarted may find the screen in mode 13h. */
    if (!state->has_console) vga_save_console(&state->console);
    state->has_console = true;
    pome_serve(&(pome_server){.called = called, .client_ended = close_screen});
}
// @skeleton
//~ int main(void) {
//~     /* TODO: serve your calls. */
//~     pome_serve(&(pome_server){0});
//~ }
// @end
