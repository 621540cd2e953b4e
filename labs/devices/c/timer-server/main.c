/* The timer server. */

#include "../calls/timer.h"

#define HPET_ADDRESS 0xfed00000
#define HPET(offset) (*(volatile uint32_t *)pome_device_memory(HPET_ADDRESS + (offset)))
#define COUNTER_CLK_PERIOD HPET(0x004) /* femtoseconds for each count */
#define CONFIGURATION HPET(0x010)
#define MAIN_COUNTER_LOW HPET(0x0f0)
#define MAIN_COUNTER_HIGH HPET(0x0f4)
#define TIMER_0_CONFIGURATION HPET(0x100)
#define TIMER_0_COMPARATOR HPET(0x108)

enum { ENABLE_CNF = 0x1, LEG_RT_CNF = 0x2 };            /* in CONFIGURATION */
enum { TN_INT_ENB_CNF = 0x4, TN_32MODE_CNF = 0x100 }; /* in TIMER_0_CONFIGURATION */

// @solution
#define FEMTOSECONDS_PER_MICROSECOND 1000000000
/* The comparator has 32 bits, so a longer sleep takes several interrupts. */
#define LONGEST_ALARM (10000 * MILLISECOND)

/* Pome gives a service no more clients than this. */
enum { MAX_SLEEPERS = 128 };

/* The saved state is an array of these. A free one has the client 0. */
typedef struct {
    pome_client client;
    Microseconds deadline;
} Sleeper;

static Sleeper *sleepers;
static uint64_t counts_per_microsecond;

/* The time comes from a counter, and not from counting interrupts, of which some can be lost. */
static Microseconds now(void) {
    uint32_t high, low;
    do { /* The low half may wrap between the two reads. */
        high = MAIN_COUNTER_HIGH;
        low = MAIN_COUNTER_LOW;
    } while (high != MAIN_COUNTER_HIGH);
    return ((uint64_t)high << 32 | low) / counts_per_microsecond;
}

static Sleeper *find(pome_client client) {
    for (int i = 0; i < MAX_SLEEPERS; i++) {
        if (sleepers[i].client == client) return &sleepers[i];
    }
    return NULL;
}

/* Wakes those whose time has come, and returns when to look again. */
static Microseconds wake_due_sleepers(Microseconds time) {
    Microseconds next = time + LONGEST_ALARM;
    for (Sleeper *sleeper = sleepers; sleeper < sleepers + MAX_SLEEPERS; sleeper++) {
        if (!sleeper->client) continue;
        if (sleeper->deadline <= time) {
            pome_wake(sleeper->client);
            sleeper->client = 0;
        } else if (sleeper->deadline < next) {
            next = sleeper->deadline;
        }
    }
    return next;
}

static void set_alarm(void) {
    Microseconds next;
    do { /* A comparator that is set too late would not match for a whole turn. */
        next = wake_due_sleepers(now());
        TIMER_0_COMPARATOR = next * counts_per_microsecond;
    } while (now() >= next);
}

static void client_ended(pome_client client) {
    Sleeper *sleeper = find(client);
    if (sleeper) sleeper->client = 0;
}

static bool called(pome_client client, pome_message *m) {
    Microseconds time = now(), deadline = m->words[0];
    if (m->label == TIMER_SLEEP_UNTIL && deadline > time) {
        Sleeper *sleeper = find(client);
        if (!sleeper) sleeper = find(0);
        *sleeper = (Sleeper){client, deadline};
        set_alarm();
        return false;
    }
    bool is_known = m->label == TIMER_NOW || m->label == TIMER_SLEEP_UNTIL;
    *m = (pome_message){is_known ? CALL_DONE : CALL_REFUSED, {time}};
    return true;
}

int main(void) {
    sleepers = pome_state();
    counts_per_microsecond = FEMTOSECONDS_PER_MICROSECOND / COUNTER_CLK_PERIOD;
    TIMER_0_CONFIGURATION = TN_32MODE_CNF | TN_INT_ENB_CNF;
    CONFIGURATION = ENABLE_CNF | LEG_RT_CNF;
    pome_serve(&(pome_server){called, client_ended, .interrupted = set_alarm});
}
// @skeleton
//~ /* Returns true when m has become the reply, or false for "not yet". */
//~ static bool called(pome_client client, pome_message *m) {
//~     /* TODO: serve your calls in place of the example. */
//~     *m = (pome_message){CALL_DONE, {m->words[0] + 1}};
//~     return true;
//~ }
//~
//~ static void interrupted(void) {
//~     /* TODO */
//~ }
//~
//~ int main(void) {
//~     /* TODO: start the HPET. */
//~     pome_serve(&(pome_server){.called = called, .interrupted = interrupted});
//~ }
// @end
