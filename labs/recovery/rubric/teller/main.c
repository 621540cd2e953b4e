/* Repeats a request, with its server killed one instruction later each time, until the server gets
 * through it alive. After each, it holds the server's books against its own. */

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../protocol.h"
#include "init.h"

/* Stepping through many more would outlast the 20 ms that a strike waits. */
enum { MOST_INSTRUCTIONS = 1000 };

static pome_service *server;
static uint8_t role;
/* The last request's number, and what the balances should be. */
static uint64_t number, books[ACCOUNTS];
/* The instruction at which the server is to be killed, or 0. */
static uint32_t instruction;

static _Noreturn void fail(const char *format, ...) {
    char text[200], when[60] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    if (instruction) sprintf(when, "after a kill at instruction %" PRIu32 ", ", instruction);
    printf("error: %s%s\n", when, text);
    exit(1);
}

static pome_message ask(pome_message m) {
    if (!pome_call(server, &m)) fail("%s", pome_error_text(pome_last_error()));
    return m;
}

static uint64_t balance(int account) {
    pome_message reply = ask((pome_message){BALANCE, {account}});
    if (reply.label != DONE) fail("the balance of account %d was refused", account);
    return reply.words[0];
}

/* These two enter a request in the teller's books, and return it. */
static pome_message deposit(int account, uint64_t amount) {
    books[account] += amount;
    return (pome_message){DEPOSIT, {++number, account, amount}};
}

static pome_message transfer(int from, int to, uint64_t amount) {
    books[from] -= amount;
    books[to] += amount;
    return (pome_message){TRANSFER, {++number, from, to, amount}};
}

static void require_books(void) {
    for (int account = 0; account < ACCOUNTS; account++) {
        uint64_t has = balance(account);
        if (has != books[account]) {
            fail("account %d has %" PRIu64 ", and should have %" PRIu64, account, has, books[account]);
        }
    }
}

static void require_reply(pome_message reply, uint64_t balance) {
    if (reply.label != DONE) fail("a request that should succeed got the label %" PRIu64, reply.label);
    if (reply.words[0] != balance) {
        fail("the reply says %" PRIu64 ", and should say %" PRIu64, reply.words[0], balance);
    }
}

static uint32_t settled_server(void) {
    struct role_info info;
    while (look_at_role(role, &info) && !info.is_settled) pome_sleep(POME_MILLISECOND);
    return info.pid;
}

static bool has_survived;

static pome_message ask_and_kill(pome_message request) {
    uint32_t victim = settled_server();
    if (!strike(role, instruction)) fail("init refuses to kill the server");
    pome_message reply = ask(request);
    struct role_info info;
    has_survived = look_at_role(role, &info) && info.pid == victim;
    settled_server();
    return reply;
}

static void try_deposit(void) {
    ask_and_kill(deposit(0, 10));
    require_books();
}

/* A transfer that happens twice still passes this. */
static void try_total(void) {
    ask(deposit(0, 100));
    ask_and_kill(transfer(0, 1, 10));
    uint64_t has = balance(0) + balance(1), should_have = books[0] + books[1];
    if (has != should_have) {
        fail("the accounts hold %" PRIu64 " in all, and should hold %" PRIu64, has, should_have);
    }
}

static void try_transfer(void) {
    ask(deposit(0, 100));
    ask_and_kill(transfer(0, 1, 10));
    require_books();
}

/* The transfer empties the account, so a server that judges it a second time will refuse it. */
static void try_reply(void) {
    require_reply(ask(deposit(2, 10)), 10);
    require_reply(ask_and_kill(transfer(2, 3, 10)), 0);
    require_books();
}

/* What the server did right before the student began, and must still do. */
static void require_rules(void) {
    require_reply(ask(deposit(1, 7)), 7);
    require_reply(ask(transfer(1, 1, 7)), 7);
    require_reply(ask(transfer(1, 0, 3)), 4);
    if (ask((pome_message){TRANSFER, {++number, 1, 0, 5}}).label != TOO_POOR) {
        fail("a transfer of more than the account has was not refused");
    }
    if (ask((pome_message){TRANSFER, {++number, 1, ACCOUNTS, 1}}).label != NO_SUCH_ACCOUNT) {
        fail("a transfer to an account that does not exist was not refused");
    }
    require_books();
}

static void sweep(void (*trial)(void)) {
    require_rules();
    for (instruction = 1; instruction <= MOST_INSTRUCTIONS; instruction++) {
        trial();
        if (has_survived) {
            printf("teller passed kills=%" PRIu32 "\n", instruction - 1);
            return;
        }
    }
    fail("the request is still not done; it must take fewer instructions than that");
}

static void measure(void) {
    enum { CALLS = 1000 };
    pome_time start = pome_now();
    for (int i = 0; i < CALLS; i++) ask(deposit(0, 1));
    printf("teller ns_per_deposit=%" PRId64 "\n", (pome_now() - start) / CALLS);
}

int main(int argc, char **argv) {
    const char *usage = "usage: teller bank|vault deposit|total|transfer|reply|time";
    if (argc != 3) fail(usage);
    server = pome_connect(argv[1]);
    if (!server) fail("cannot connect to %s: %s", argv[1], pome_error_text(pome_last_error()));
    struct role_info info;
    while (look_at_role(role, &info) && strcmp(info.name, argv[1]) != 0) role++;

    /* The vault still has the last teller's money, unless it has been reset. */
    for (int account = 0; account < ACCOUNTS; account++) {
        if (balance(account) != 0) fail("the books are not empty; enter `reset %s`", argv[1]);
    }

    if (strcmp(argv[2], "deposit") == 0) sweep(try_deposit);
    else if (strcmp(argv[2], "total") == 0) sweep(try_total);
    else if (strcmp(argv[2], "transfer") == 0) sweep(try_transfer);
    else if (strcmp(argv[2], "reply") == 0) sweep(try_reply);
    else if (strcmp(argv[2], "time") == 0) measure();
    else fail(usage);
}
