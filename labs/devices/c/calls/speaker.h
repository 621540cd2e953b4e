/* Sound. */

#ifndef SPEAKER_H
#define SPEAKER_H

#include "call.h"

// @solution
/* SPEAKER_PLAY     words[0] is a pitch in hertz.
 * SPEAKER_SILENCE  */
POME_OPERATIONS("speaker", SPEAKER_PLAY, SPEAKER_SILENCE);

enum { LOWEST_HERTZ = 20, HIGHEST_HERTZ = 15000 };

static inline bool speaker_call(uint64_t operation, uint64_t hertz) {
    static pome_service *server;
    pome_message m = {operation, {hertz}};
    if (!pome_call(connect_once(&server, "speaker"), &m)) call_failed("speaker");
    return m.label == CALL_DONE;
}

/* Starts a tone in place of any other, and returns at once. It lasts until speaker_silence, or
 * until the program ends. False if the speaker has no such pitch. */
static inline bool speaker_play(unsigned hertz) {
    return speaker_call(SPEAKER_PLAY, hertz);
}

/* Stops this program's tone, and leaves another's alone. */
static inline void speaker_silence(void) {
    speaker_call(SPEAKER_SILENCE, 0);
}
// @skeleton
//~ /* TODO: design the calls. */
// @end

#endif
