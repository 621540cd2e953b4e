#ifndef _SYS_TIME_H
#define _SYS_TIME_H

#include <sys/cdefs.h>
#include <sys/select.h>
#include <time.h>

__BEGIN_DECLS

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *, void *);

#ifdef __POME_BSD
#define timerisset(t) ((t)->tv_sec || (t)->tv_usec)
#define timerclear(t) ((t)->tv_sec = (t)->tv_usec = 0)
#define timercmp(a, b, order) \
    ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec order (b)->tv_usec : (a)->tv_sec order (b)->tv_sec)
#define timeradd(a, b, sum) __pome_timer(a, +, b, sum)
#define timersub(a, b, difference) __pome_timer(a, -, b, difference)
#define __pome_timer(a, sign, b, result) \
    do { \
        long __micro = (a)->tv_usec sign (b)->tv_usec; \
        long __carry = (__micro >= 1000000) - (__micro < 0); \
        (result)->tv_sec = ((a)->tv_sec sign (b)->tv_sec) + __carry; \
        (result)->tv_usec = __micro - __carry * 1000000; \
    } while (0)
#endif

__END_DECLS

#endif
