/* `chat NAME TEXT...` says a line in the room. `chat` prints each line as it is said. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "room/room.h"

static _Noreturn void fail(const char *reason) {
    printf("chat: %s\n", reason);
    exit(1);
}

static void call(pome_message *m) {
    pome_service *room = pome_connect("room");
    if (room && pome_call(room, m)) return;
    pome_error error = pome_last_error();
    fail(error == POME_ERROR_NO_SERVER ? "the room is closed; open it with `room &`"
                                       : pome_error_text(error));
}

static void say(int count, char **words) {
    pome_message m = {.label = ROOM_SAY};
    char *line = (char *)m.words;
    for (int i = 0; i < count; i++) {
        size_t used = strlen(line), left = sizeof m.words - used;
        size_t wanted = snprintf(line + used, left, i == 0 ? "%s:" : " %s", words[i]);
        if (wanted >= left) fail("a line has 63 bytes at most");
    }
    call(&m);
}

static _Noreturn void listen(void) {
    for (uint64_t number = 0;; number++) {
        pome_message m = {.label = ROOM_HEAR, .words = {number}};
        call(&m);
        if (m.label == FULL) fail("the room is full");
        if (m.label == DONE) printf("%.*s\n", (int)sizeof m.words, (char *)m.words);
    }
}

int main(int argc, char **argv) {
    if (argc == 1) listen();
    say(argc - 1, argv + 1);
}
