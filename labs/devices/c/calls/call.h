/* What the four sets of calls share.
 *
 * Each header in this folder is one protocol: its operations, which the server includes too, and
 * the functions that a program calls. They are inline because each program is compiled from its
 * own folder alone. */

#ifndef CALL_H
#define CALL_H

#include <pome.h>
#include <stdio.h>
#include <stdlib.h>

/* The label of a reply. */
enum { CALL_DONE, CALL_REFUSED };

/* Ends the program, and says why the last call of pome.h failed. */
static inline void call_failed(const char *role) {
    fprintf(stderr, "error: %s: %s\n", role, pome_error_text(pome_last_error()));
    exit(1);
}

/* Connects at the first use, and keeps the connection in `*service`. */
static inline pome_service *connect_once(pome_service **service, const char *role) {
    if (!*service) *service = pome_connect(role);
    if (!*service) call_failed(role);
    return *service;
}

#endif
