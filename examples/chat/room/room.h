/* What the room and its guests agree on. */

#pragma once

#include <pome.h>

/* ROOM_SAY   sends a line, as text in the words.
 * ROOM_HEAR  asks for the line whose number is words[0], and waits until it has been said. The
 *            reply has it in the words. If the room has forgotten it, the label is FORGOTTEN. */
POME_OPERATIONS("room", ROOM_SAY, ROOM_HEAR);

enum { DONE, FORGOTTEN, FULL };
