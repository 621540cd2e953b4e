/* Presses and releases of keys. */

#ifndef KEYS_H
#define KEYS_H

#include "call.h"

// @solution
/* KEYS_NEXT     The reply has the key in words[0], and 1 in words[1] for a press. It is "not yet"
 *               while there is no event.
 * KEYS_IS_DOWN  words[0] is a key. The reply's words[0] is 1 if it is down. */
POME_OPERATIONS("keys", KEYS_NEXT, KEYS_IS_DOWN);

/* A physical key: its scancode in set 1, plus KEY_EXTENDED if that has the prefix E0. */
typedef enum {
    KEY_ESCAPE = 0x01, KEY_TAB = 0x0f, KEY_ENTER = 0x1c, KEY_SPACE = 0x39,
    KEY_Q = 0x10, KEY_W = 0x11, KEY_R = 0x13, KEY_A = 0x1e, KEY_S = 0x1f, KEY_D = 0x20,
    KEY_EXTENDED = 0x80,
    KEY_UP = KEY_EXTENDED + 0x48, KEY_LEFT = KEY_EXTENDED + 0x4b,
    KEY_RIGHT = KEY_EXTENDED + 0x4d, KEY_DOWN = KEY_EXTENDED + 0x50,
    KEY_COUNT = 0x100,
} Key;

typedef struct {
    Key key;
    bool is_press;
} KeyEvent;

static inline pome_service *keys_server(void) {
    static pome_service *server;
    return connect_once(&server, "keys");
}

/* Takes the oldest event, or returns false at once. The server remembers the latest 128, and a
 * key that is held makes only one. */
static inline bool keys_poll(KeyEvent *event) {
    pome_message m = {KEYS_NEXT};
    if (!pome_try_call(keys_server(), &m)) {
        if (pome_last_error() != POME_ERROR_NOT_YET) call_failed("keys");
        return false;
    }
    *event = (KeyEvent){m.words[0], m.words[1]};
    return true;
}

/* The same, but it sleeps until there is one. */
static inline KeyEvent keys_wait(void) {
    pome_message m = {KEYS_NEXT};
    if (!pome_call(keys_server(), &m)) call_failed("keys");
    return (KeyEvent){m.words[0], m.words[1]};
}

/* Whether it is down now, whether or not its events have been read. */
static inline bool keys_is_down(Key key) {
    pome_message m = {KEYS_IS_DOWN, {key}};
    if (!pome_call(keys_server(), &m)) call_failed("keys");
    return m.label == CALL_DONE && m.words[0];
}
// @skeleton
//~ /* TODO: design the calls. */
// @end

#endif
