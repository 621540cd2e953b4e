/* The keyboard server. */

#include "../calls/keys.h"

enum { PS2_DATA = 0x60, PS2_STATUS = 0x64 };
enum { OUTPUT_FULL = 0x01, FROM_MOUSE = 0x20 };  /* in PS2_STATUS */
enum { RELEASE = 0x80, EXTENDED_PREFIX = 0xe0 }; /* in scancodes */

// @solution
/* Pause sends this twice, each time with two bytes that look like other keys. */
enum { PAUSE_PREFIX = 0xe1 };
/* Some keys come wrapped in a made-up Shift. */
enum { FAKE_LEFT_SHIFT = KEY_EXTENDED + 0x2a, FAKE_RIGHT_SHIFT = KEY_EXTENDED + 0x36 };

enum { QUEUE_SIZE = 128 };
/* Pome gives a service no more clients than this. */
enum { MAX_WAITERS = 128 };

static struct {
    KeyEvent queue[QUEUE_SIZE]; /* a ring */
    unsigned first, count;
    bool is_down[KEY_COUNT];
    bool is_extended; /* The last byte was the prefix. */
    unsigned bytes_to_skip;
    pome_client waiters[MAX_WAITERS]; /* 0 where there is none */
} *state;

static KeyEvent take(void) {
    KeyEvent event = state->queue[state->first];
    state->first = (state->first + 1) % QUEUE_SIZE;
    state->count--;
    return event;
}

/* A full queue drops its oldest event, so no press outlasts its release. */
static void put(KeyEvent event) {
    if (state->count == QUEUE_SIZE) take();
    state->queue[(state->first + state->count++) % QUEUE_SIZE] = event;
}

static void decode(uint8_t byte) {
    if (state->bytes_to_skip > 0) {
        state->bytes_to_skip--;
    } else if (byte == PAUSE_PREFIX) {
        state->bytes_to_skip = 2;
    } else if (byte == EXTENDED_PREFIX) {
        state->is_extended = true;
    } else {
        unsigned key = (byte & ~RELEASE) + (state->is_extended ? KEY_EXTENDED : 0);
        bool is_press = !(byte & RELEASE);
        bool is_repeat = is_press == state->is_down[key];
        state->is_extended = false;
        if (is_repeat || key == FAKE_LEFT_SHIFT || key == FAKE_RIGHT_SHIFT) return;
        state->is_down[key] = is_press;
        put((KeyEvent){key, is_press});
    }
}

static pome_client *find_waiter(pome_client client) {
    for (int i = 0; i < MAX_WAITERS; i++) {
        if (state->waiters[i] == client) return &state->waiters[i];
    }
    return NULL;
}

static void client_ended(pome_client client) {
    pome_client *waiter = find_waiter(client);
    if (waiter) *waiter = 0;
}

/* The controller raises no further interrupt while it holds a byte, so take them all. */
static void interrupted(void) {
    uint8_t status;
    while ((status = pome_in8(PS2_STATUS)) & OUTPUT_FULL) {
        uint8_t byte = pome_in8(PS2_DATA);
        if (!(status & FROM_MOUSE)) decode(byte);
    }
    for (int i = 0; i < MAX_WAITERS; i++) {
        if (state->waiters[i]) pome_wake(state->waiters[i]);
        state->waiters[i] = 0;
    }
}

static bool called(pome_client client, pome_message *m) {
    if (m->label == KEYS_NEXT && state->count == 0) {
        if (!find_waiter(client)) *find_waiter(0) = client;
        return false;
    }
    if (m->label == KEYS_NEXT) {
        KeyEvent event = take();
        *m = (pome_message){CALL_DONE, {event.key, event.is_press}};
    } else if (m->label == KEYS_IS_DOWN && m->words[0] < KEY_COUNT) {
        *m = (pome_message){CALL_DONE, {state->is_down[m->words[0]]}};
    } else {
        *m = (pome_message){CALL_REFUSED};
    }
    return true;
}

int main(void) {
    /* The firmware has left the keyboard on, with its interrupt and with scancode set 1. */
    state = pome_state();
    pome_serve(&(pome_server){called, client_ended, interrupted});
}
// @skeleton
//~ int main(void) {
//~     /* TODO: read the keyboard when it interrupts, and serve your calls. */
//~     pome_serve(&(pome_server){0});
//~ }
// @end
