#ifndef _UTIME_H
#define _UTIME_H

#include <sys/cdefs.h>
#include <bits/types.h>

__BEGIN_DECLS

struct utimbuf {
    time_t actime; /* ignored */
    time_t modtime;
};

int utime(const char *, const struct utimbuf *);

__END_DECLS

#endif
