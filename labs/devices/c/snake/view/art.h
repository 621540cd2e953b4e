// @solution
#ifndef ART_H
#define ART_H

#include "draw.h"

/* The heads face up. */
extern const Sprite ART_HEAD, ART_HUNGRY_HEAD, ART_DEAD_HEAD;
extern const Sprite ART_APPLE, ART_ROCK, ART_TUFT;

enum { HEAD_SIZE = 16 };

#endif
// @end
