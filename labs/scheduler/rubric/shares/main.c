/* shares MS TICKETS...
 *
 * Starts a busy task for each number of tickets, lets them compete for MS milliseconds, and prints
 * how each fared. A task whose number is "-" keeps the tickets that it started with. */

#include <inttypes.h>
#include <pome.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { MAX_PLAYERS = 12 };
static const pome_time TURN = 2 * POME_MILLISECOND;
/* The time that it takes to start a player, with room to spare. */
static const pome_time START_UP = 100 * POME_MILLISECOND;

struct result {
    int status;
    /* How long it had the CPU, and in how many unbroken stretches. */
    pome_time busy;
    long stretches;
};

static _Noreturn void fail(const char *reason) {
    printf("error: %s\n", reason);
    exit(1);
}

/* A task cannot see the scheduler, but it can see the clock jump while others run. */
static void play(const char *tickets, pome_time start, pome_time end) {
    struct result result = {.stretches = 1};
    if (strcmp(tickets, "-") != 0) result.status = set_tickets(strtoull(tickets, NULL, 10));
    if (result.status == 0) {
        if (start > kernel_now()) pome_sleep(start - kernel_now());
        for (pome_time last = kernel_now(), now; (now = kernel_now()) < end; last = now) {
            if (now - last < TURN / 2) result.busy += now - last;
            else result.stretches++;
            work();
        }
    }
    printf("%d %" PRId64 " %ld\n", result.status, result.busy, result.stretches);
}

int main(int argc, char **argv) {
    if (argc == 5 && strcmp(argv[1], "--play") == 0) {
        play(argv[2], atoll(argv[3]), atoll(argv[4]));
        return 0;
    }
    int count = argc - 2;
    char **tickets = argv + 2;
    if (count < 1 || count > MAX_PLAYERS || atol(argv[1]) < 1) {
        fail("usage: shares MS TICKETS..., with 1 to 12 numbers of tickets");
    }

    pome_time duration = atol(argv[1]) * POME_MILLISECOND, start = kernel_now() + count * START_UP;
    FILE *players[MAX_PLAYERS];
    for (int i = 0; i < count; i++) {
        char command[100];
        snprintf(command, sizeof command, "shares --play %.20s %" PRId64 " %" PRId64, tickets[i], start,
                 start + duration);
        if (!(players[i] = popen(command, "r"))) fail("cannot start a player");
    }

    struct result results[MAX_PLAYERS], *result = results;
    pome_time total = 0;
    for (int i = 0; i < count; i++, result++) {
        int read = fscanf(players[i], "%d %" SCNd64 " %ld", &result->status, &result->busy,
                          &result->stretches);
        if (read != 3) fail("a player gave no result");
        pclose(players[i]);
        total += result->busy;
    }

    for (int i = 0; i < count; i++) {
        double turns = (double)results[i].busy / TURN, stretches = results[i].stretches;
        if (results[i].status != 0) {
            printf("tickets=%s refused=%d\n", tickets[i], results[i].status);
        } else {
            printf("tickets=%s share=%.1f again=%.0f\n", tickets[i],
                   total ? 100.0 * results[i].busy / total : 0,
                   turns > stretches ? 100 * (1 - stretches / turns) : 0);
        }
    }
    printf("cpu=%.0f\n", 100.0 * total / duration);
}
