/* The server. */

#include <string.h>

#include "../protocol.h"

// @solution
struct entry {
    bool is_used;
    char key[KEY_SIZE];
    uint64_t length;
    char value[MAX_VALUE];
};

// @end
/* The saved state. It is all zeros at boot, and outlives the server. */
struct store {
    // @solution
    struct entry entries[MAX_KEYS];
    /* The clients that were told "not yet". Zero is a free place. */
    pome_client watchers[MAX_WATCHERS];
    // @skeleton
    //~ int replace_me; /* TODO step 2: the keys and their values. Step 4: who waits. */
    // @end
};

_Static_assert(sizeof(struct store) <= 4096, "pome.toml gives it 4 KiB");

// @solution
static struct entry *find(struct store *store, const void *key) {
    for (struct entry *entry = store->entries; entry < store->entries + MAX_KEYS; entry++) {
        if (entry->is_used && memcmp(entry->key, key, KEY_SIZE) == 0) return entry;
    }
    return NULL;
}

static struct entry *find_unused(struct store *store) {
    for (struct entry *entry = store->entries; entry < store->entries + MAX_KEYS; entry++) {
        if (!entry->is_used) return entry;
    }
    return NULL;
}

/* Each asks again, and one whose key is still missing goes back on the list. */
static void wake_watchers(struct store *store) {
    for (int i = 0; i < MAX_WATCHERS; i++) {
        if (store->watchers[i]) pome_wake(store->watchers[i]);
        store->watchers[i] = 0;
    }
}

static void forget_watcher(struct store *store, pome_client client) {
    for (int i = 0; i < MAX_WATCHERS; i++) {
        if (store->watchers[i] == client) store->watchers[i] = 0;
    }
}

static bool add_watcher(struct store *store, pome_client client) {
    forget_watcher(store, client); /* It may ask again at any time, as after a restart. */
    for (int i = 0; i < MAX_WATCHERS; i++) {
        if (!store->watchers[i]) {
            store->watchers[i] = client;
            return true;
        }
    }
    return false;
}

static uint64_t put(struct store *store, const void *key, const void *value, uint64_t length) {
    if (length > MAX_VALUE) return TOO_LONG;
    struct entry *entry = find(store, key);
    if (!entry) entry = find_unused(store);
    if (!entry) return FULL;
    entry->is_used = true;
    entry->length = length;
    memcpy(entry->key, key, KEY_SIZE);
    memcpy(entry->value, value, length);
    wake_watchers(store);
    return DONE;
}

// @end
/* Turns the request in m into its reply and returns true, or returns false for "not yet". */
static bool called(pome_client client, pome_message *m) {
    struct store *store = pome_state();
    void *buffer = pome_client_buffer(client);
    const void *key = m->words;
    pome_message reply = {.label = NO_SUCH_OPERATION};

    // @solution
    struct entry *entry = find(store, key);
    switch (m->label) {
    case PUT:
        reply.label = put(store, key, buffer, m->words[2]);
        break;
    case GET:
    case WATCH:
        if (entry) {
            memcpy(buffer, entry->value, entry->length);
            reply = (pome_message){.label = DONE, .words = {entry->length}};
        } else if (m->label == GET) {
            reply.label = NOT_FOUND;
        } else if (add_watcher(store, client)) {
            return false;
        } else {
            reply.label = FULL;
        }
        break;
    case DELETE:
        reply.label = entry ? DONE : NOT_FOUND;
        if (entry) entry->is_used = false;
        break;
    }
    // @skeleton
    //~ /* TODO steps 2 and 4: look at m->label, do what it asks, and fill in the reply. */
    //~ (void)store, (void)buffer, (void)key;
    // @end

    *m = reply;
    return true;
}

static void client_ended(pome_client client) {
    // @solution
    forget_watcher(pome_state(), client);
    // @skeleton
    //~ (void)client; /* TODO step 4 */
    // @end
}

int main(void) {
    pome_serve(&(pome_server){.called = called, .client_ended = client_ended});
}
