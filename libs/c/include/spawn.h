#ifndef _SPAWN_H
#define _SPAWN_H

#include <sys/cdefs.h>
#include <sys/types.h>

__BEGIN_DECLS

typedef struct {
    void *__actions;
} posix_spawn_file_actions_t;

/* No attribute has an effect. */
typedef struct {
    short __flags;
} posix_spawnattr_t;

int posix_spawn(pid_t *, const char *, const posix_spawn_file_actions_t *,
                const posix_spawnattr_t *, char *const *, char *const *);
int posix_spawnp(pid_t *, const char *, const posix_spawn_file_actions_t *,
                 const posix_spawnattr_t *, char *const *, char *const *);

static __inline__ int posix_spawn_file_actions_init(posix_spawn_file_actions_t *__list) {
    __list->__actions = 0;
    return 0;
}
int posix_spawn_file_actions_destroy(posix_spawn_file_actions_t *);
int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *, int, const char *, int, mode_t);
int posix_spawn_file_actions_addclose(posix_spawn_file_actions_t *, int);
int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *, int, int);

static __inline__ int posix_spawnattr_init(posix_spawnattr_t *__attributes) {
    return __attributes->__flags = 0;
}
static __inline__ int posix_spawnattr_destroy(posix_spawnattr_t *__attributes) {
    return posix_spawnattr_init(__attributes);
}

__END_DECLS

#endif
