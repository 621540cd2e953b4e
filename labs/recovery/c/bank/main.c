/* A bank that must survive by its own efforts. Its books are in the client's buffer, where each
 * store stays as soon as it is made. */

#include "../protocol.h"

// @solution
struct books {
    uint64_t balances[ACCOUNTS];
    /* The number of the last request that is in them. */
    uint64_t number;
};

/* A request is worked out in the spare copy, and one store to `current` makes it count. */
struct memory {
    struct books copies[2];
    uint8_t current;
};
// @skeleton
//~ /* All zeros at first. TODO steps 2 and 3: lay it out as you need. */
//~ struct memory {
//~     uint64_t balances[ACCOUNTS];
//~ };
// @end

/* Keeps the compiler from moving a load or a store across this point. */
static inline void barrier(void) {
    __asm__ volatile("" ::: "memory");
}

static pome_message done(uint64_t balance) {
    return (pome_message){.label = DONE, .words = {balance}};
}

static pome_message refused(uint64_t reason) {
    return (pome_message){.label = reason};
}

// @solution
static struct books *current(struct memory *memory) {
    return &memory->copies[memory->current];
}

static struct books *begin(struct memory *memory, uint64_t number) {
    struct books *draft = &memory->copies[!memory->current];
    *draft = *current(memory);
    draft->number = number;
    return draft;
}

static void commit(struct memory *memory) {
    barrier();
    memory->current = !memory->current;
    barrier();
}

// @end
static pome_message deposit(struct memory *memory, uint64_t number, uint64_t account, uint64_t amount) {
    if (account >= ACCOUNTS) return refused(NO_SUCH_ACCOUNT);
    // @solution
    if (number != current(memory)->number) {
        begin(memory, number)->balances[account] += amount;
        commit(memory);
    }
    return done(current(memory)->balances[account]);
    // @skeleton
    //~ (void)number;
    //~ memory->balances[account] += amount;
    //~ return done(memory->balances[account]);
    // @end
}

static pome_message transfer(struct memory *memory, uint64_t number, uint64_t from, uint64_t to,
                             uint64_t amount) {
    if (from >= ACCOUNTS || to >= ACCOUNTS) return refused(NO_SUCH_ACCOUNT);
    // @solution
    /* A retry of a transfer that has been made is not judged again: the money has gone. */
    if (number == current(memory)->number) return done(current(memory)->balances[from]);
    if (current(memory)->balances[from] < amount) return refused(TOO_POOR);
    struct books *draft = begin(memory, number);
    draft->balances[from] -= amount;
    draft->balances[to] += amount;
    commit(memory);
    return done(draft->balances[from]);
    // @skeleton
    //~ (void)number;
    //~ if (memory->balances[from] < amount) return refused(TOO_POOR);
    //~ memory->balances[from] -= amount;
    //~ memory->balances[to] += amount;
    //~ return done(memory->balances[from]);
    // @end
}

static pome_message balance(struct memory *memory, uint64_t account) {
    if (account >= ACCOUNTS) return refused(NO_SUCH_ACCOUNT);
    // @solution
    return done(current(memory)->balances[account]);
    // @skeleton
    //~ return done(memory->balances[account]);
    // @end
}

static bool called(pome_client client, pome_message *m) {
    struct memory *memory = pome_client_buffer(client);
    const uint64_t *words = m->words;
    switch (m->label) {
    case DEPOSIT: *m = deposit(memory, words[0], words[1], words[2]); break;
    case TRANSFER: *m = transfer(memory, words[0], words[1], words[2], words[3]); break;
    case BALANCE: *m = balance(memory, words[0]); break;
    default: *m = refused(NO_SUCH_OPERATION);
    }
    return true;
}

int main(void) {
    pome_serve(&(pome_server){.called = called});
}
