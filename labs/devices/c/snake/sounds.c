// @solution
#include "sounds.h"

#include "../calls/speaker.h"

typedef struct {
    unsigned hertz, milliseconds;
} Note;

/* Each ends with a note of zeros. */
static const Note *const TUNES[] = {
    [SOUND_EAT] = (const Note[]){{784, 40}, {1175, 40}, {0}},
    [SOUND_LOSE] = (const Note[]){{392, 120}, {370, 120}, {349, 120}, {262, 360}, {0}},
    [SOUND_WIN] = (const Note[]){{523, 100}, {659, 100}, {784, 100}, {1047, 200}, {784, 100},
                                 {1047, 400}, {0}},
};

static const Note *next_note; /* NULL in silence */
static Microseconds next_time;

void sounds_play(Sound sound) {
    next_note = TUNES[sound];
    next_time = 0;
}

void sounds_update(Microseconds now) {
    if (!next_note || now < next_time) return;
    if (next_note->hertz) {
        speaker_play(next_note->hertz);
        next_time = now + next_note->milliseconds * MILLISECOND;
        next_note++;
    } else {
        speaker_silence();
        next_note = NULL;
    }
}
// @end
