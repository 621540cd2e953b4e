/* What the server and its clients agree on. Each includes this file. */

#pragma once

#include <pome.h>

/* The labels of requests.
 *   ADD    adds words[0] to the total, and replies with the total in words[0].
 *   TOTAL  replies with the total in words[0]. */
POME_OPERATIONS("skeleton-service", ADD, TOTAL);

/* The labels of replies. */
enum { DONE, TOO_LARGE, NO_SUCH_OPERATION };
