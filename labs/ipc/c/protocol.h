/* What the store and its clients agree on. The checks rely on it, so do not change it. */

#pragma once

#include <pome.h>

enum { KEY_SIZE = 16, MAX_VALUE = 200, MAX_KEYS = 16, MAX_WATCHERS = 8 };

/* The labels of requests. Each has its key in words[0] and words[1], padded with zeros. A value
 * travels at the start of the client's buffer.
 *
 *   PUT     stores the value, whose length is in words[2], in place of any other under that key.
 *   GET     replies with the value, and its length in words[0].
 *   DELETE  forgets the key.
 *   WATCH   is a GET that waits until the key is there. */
POME_OPERATIONS("store", PUT, GET, DELETE, WATCH);

/* The labels of replies. */
enum { DONE, NOT_FOUND, FULL, TOO_LONG, NO_SUCH_OPERATION };
