// @solution
/* Short tunes, which play while the game goes on. */

#ifndef SOUNDS_H
#define SOUNDS_H

#include "../calls/timer.h"

typedef enum { SOUND_EAT, SOUND_LOSE, SOUND_WIN } Sound;

/* Starts it in place of any other. */
void sounds_play(Sound sound);

/* Moves on to the next note when it is time. Call it in each frame. */
void sounds_update(Microseconds now);

#endif
// @end
