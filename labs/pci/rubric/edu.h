/* What the driver and its clients agree on. The checks rely on it as it is. */

#ifndef EDU_H
#define EDU_H

#include <pome.h>

/* EDU_INVERT     words[0] comes back with its low 32 bits inverted.
 * EDU_FACTORIAL  words[0] is n, up to EDU_MAX_FACTORIAL, and n! comes back.
 * EDU_WRITE      words[0] is an offset and words[1] a count. That many bytes go from the start of
 *                the client's buffer to that offset in the card's memory.
 * EDU_READ       The same, the other way. */
POME_OPERATIONS("edu", EDU_INVERT, EDU_FACTORIAL, EDU_WRITE, EDU_READ);

/* The label of a reply. */
enum { EDU_DONE, EDU_REFUSED };

/* 13! does not fit in 32 bits. */
#define EDU_MAX_FACTORIAL 12

/* A transfer has at least one byte, and lies within this many. */
#define EDU_MEMORY_SIZE 4000

#endif
