/* Checks the kernel's side of Usage, without the student's stub. It says what is wrong in a line
 * that starts with "error:", which fails the check. */

#include <inttypes.h>
#include <pome.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../raw.h"

enum { NO_CAPABILITY = 2, NO_SUCH_TASK = 3 };
/* An id is an index in its low byte, and a generation above that. */
enum { GENERATION = 0x100, INIT = GENERATION | 1 };
static const uint64_t FREE_ADDRESS = 0x100000000, PAGE = 4096;

struct usage {
    uint64_t status, id, pages, calls, refused;
};

static void require(const char *what, uint64_t got, uint64_t wanted) {
    if (got == wanted) return;
    printf("error: %s is %" PRIu64 ", and should be %" PRIu64 "\n", what, got, wanted);
    exit(1);
}

static struct usage ask(uint64_t id) {
    struct registers out = system_call((struct registers){SYSCALL_USAGE, id});
    return (struct usage){out.rax, out.rsi, out.rdx, out.r8, out.r9};
}

static struct usage own(void) {
    struct usage usage = ask(0);
    require("the status of Usage(0)", usage.status, 0);
    return usage;
}

static struct usage ask_witness(uint64_t id) {
    pome_message m = {.words = {id}};
    static pome_service *witness;
    if (!witness) witness = pome_connect("witness");
    require("the number of replies from the server", witness && pome_call(witness, &m), 1);
    return (struct usage){m.words[0], m.words[1], m.words[2], m.words[3], m.words[4]};
}

static uint64_t map(uint64_t address, uint64_t pages) {
    return system_call((struct registers){SYSCALL_MAP, address, pages}).rax;
}

static void check_own(void) {
    /* The first of each makes page tables, or connects. */
    map(FREE_ADDRESS, 1);
    ask_witness(0);
    struct usage before = own();
    require("the status of Map", map(FREE_ADDRESS + PAGE, 13), 0);
    for (int i = 0; i < 7; i++) ask_witness(0);
    struct usage after = own();
    require("after a Map of 13 pages, the growth in rdx", after.pages - before.pages, 13);
    require("after 7 calls, the growth in r8", after.calls - before.calls, 7);
    require("the number of whole ids in rsi", after.id > GENERATION && after.id == before.id, 1);
    require("the status of Usage with the task's own id", ask(after.id).status, 0);
    require("the id that Usage gives for the task's own", ask(after.id).id, after.id);
}

static void check_registers(void) {
    own();
    struct registers out = system_call((struct registers){
        .rax = SYSCALL_USAGE, .r10 = 10, .r12 = 12, .r13 = 13, .r14 = 14, .r15 = 15});
    require("after the call, r10", out.r10, 10);
    require("after the call, r12", out.r12, 12);
    require("after the call, r13", out.r13, 13);
    require("after the call, r14", out.r14, 14);
    require("after the call, r15", out.r15, 15);
}

static void check_refused(void) {
    require("at a task's start, r9", own().refused, 0);
    map(FREE_ADDRESS, 1);
    require("after calls that all succeeded, r9", own().refused, 0);
    map(FREE_ADDRESS + 1, 1);
    require("after a Map at a misaligned address, r9", own().refused, 1);
    system_call((struct registers){.rax = 1000});
    require("after that and an unknown call, r9", own().refused, 2);
}

static void check_client(void) {
    ask_witness(0);
    map(FREE_ADDRESS, 50);
    map(FREE_ADDRESS + 1, 1);
    struct usage seen = ask_witness(own().id), real = own();
    require("when a server asks about its caller, the status", seen.status, 0);
    require("when a server asks about its caller, the id", seen.id, real.id);
    require("when a server asks about its caller, the number of pages", seen.pages, real.pages);
    require("when a server asks about its caller, the number of calls", seen.calls, real.calls);
    require("when a server asks about its caller, the number refused", seen.refused, real.refused);
}

static void check_strangers(void) {
    uint64_t id = own().id, server = ask_witness(0).id;
    require("the status when an app asks about init", ask(INIT).status, NO_CAPABILITY);
    require("the status when a client asks about its server", ask(server).status, NO_CAPABILITY);
    require("the status when a server asks about init", ask_witness(INIT).status, NO_CAPABILITY);
    require("the status for the right place and a wrong generation", ask(id + GENERATION).status,
            NO_SUCH_TASK);
    require("the status for place 0", ask(GENERATION).status, NO_SUCH_TASK);
    require("the status for an id of all ones", ask(UINT64_MAX).status, NO_SUCH_TASK);
}

int main(int argc, char **argv) {
    const char *check = argc > 1 ? argv[1] : "";
    if (strcmp(check, "own") == 0) check_own();
    else if (strcmp(check, "registers") == 0) check_registers();
    else if (strcmp(check, "refused") == 0) check_refused();
    else if (strcmp(check, "client") == 0) check_client();
    else if (strcmp(check, "strangers") == 0) check_strangers();
    else return 1;
    puts("probe passed");
}
