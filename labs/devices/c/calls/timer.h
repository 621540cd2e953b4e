/* Real time, and sleep. */

#ifndef TIMER_H
#define TIMER_H

#include "call.h"

// @solution
/* TIMER_NOW          The reply's words[0] is the time.
 * TIMER_SLEEP_UNTIL  words[0] is a time. The reply is "not yet" until then. */
POME_OPERATIONS("timer", TIMER_NOW, TIMER_SLEEP_UNTIL);

/* A length of time, or a moment counted from boot. */
typedef int64_t Microseconds;

#define MILLISECOND ((Microseconds)1000)

static inline Microseconds timer_call(uint64_t operation, Microseconds time) {
    static pome_service *server;
    pome_message m = {operation, {time}};
    if (!pome_call(connect_once(&server, "timer"), &m)) call_failed("timer");
    return m.words[0];
}

/* It never steps back. */
static inline Microseconds timer_now(void) {
    return timer_call(TIMER_NOW, 0);
}

/* Uses no CPU meanwhile. A loop that sleeps until its next deadline does not drift. */
static inline void timer_sleep_until(Microseconds deadline) {
    timer_call(TIMER_SLEEP_UNTIL, deadline);
}

static inline void timer_sleep(Microseconds length) {
    timer_sleep_until(timer_now() + length);
}
// @skeleton
//~ /* TODO: design the calls. This one only shows the way from a program to a server and back. */
//~ POME_OPERATIONS("timer", TIMER_EXAMPLE);
//~
//~ static inline uint64_t timer_example(uint64_t number) {
//~     static pome_service *server;
//~     pome_message m = {TIMER_EXAMPLE, {number}};
//~     if (!pome_call(connect_once(&server, "timer"), &m)) call_failed("timer");
//~     return m.words[0];
//~ }
// @end

#endif
