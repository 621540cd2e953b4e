#ifndef _SYS_SELECT_H
#define _SYS_SELECT_H

#include <sys/cdefs.h>
#include <bits/timeval.h>

__BEGIN_DECLS

#define FD_SETSIZE 64

typedef struct {
    unsigned long __bits;
} fd_set;

#define FD_ZERO(set) ((void)((set)->__bits = 0))
#define FD_SET(fd, set) ((void)((set)->__bits |= 1UL << (fd)))
#define FD_CLR(fd, set) ((void)((set)->__bits &= ~(1UL << (fd))))
#define FD_ISSET(fd, set) ((int)((set)->__bits >> (fd) & 1))

int select(int, fd_set *, fd_set *, fd_set *, struct timeval *);

__END_DECLS

#endif
