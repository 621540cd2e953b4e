#ifndef _LIBGEN_H
#define _LIBGEN_H

#include <sys/cdefs.h>

__BEGIN_DECLS

char *dirname(char *);
char *__xpg_basename(char *);

/* With _GNU_SOURCE, string.h has another function of this name. */
#define basename __xpg_basename

__END_DECLS

#endif
