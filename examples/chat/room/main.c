/* Remembers the last few lines, and wakes the listeners at each new one. */

#include <string.h>

#include "room.h"

enum { LINES = 16, LISTENERS = 8 };

struct room {
    uint64_t said; /* Line n is at n % LINES. */
    uint64_t lines[LINES][8];
    pome_client listeners[LISTENERS]; /* 0 is a free seat. */
};

static pome_client *seat_of(struct room *room, pome_client client) {
    for (int i = 0; i < LISTENERS; i++) {
        if (room->listeners[i] == client) return &room->listeners[i];
    }
    return NULL;
}

static bool called(pome_client client, pome_message *m) {
    struct room *room = pome_state();
    uint64_t operation = m->label, wanted = m->words[0];

    m->label = DONE;
    if (operation == ROOM_SAY) {
        memcpy(room->lines[room->said++ % LINES], m->words, sizeof m->words);
        for (int i = 0; i < LISTENERS; i++) pome_wake(room->listeners[i]);
    } else if (wanted >= room->said) {
        pome_client *seat = seat_of(room, client);
        if (!seat) seat = seat_of(room, 0);
        if (seat) {
            *seat = client;
            return false; /* Not yet. */
        }
        m->label = FULL;
    } else if (room->said - wanted > LINES) {
        m->label = FORGOTTEN;
    } else {
        memcpy(m->words, room->lines[wanted % LINES], sizeof m->words);
    }
    return true;
}

static void client_ended(pome_client client) {
    pome_client *seat = seat_of(pome_state(), client);
    if (seat) *seat = 0;
}

int main(void) {
    pome_serve(&(pome_server){.called = called, .client_ended = client_ended});
}
