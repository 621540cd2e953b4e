/* Local time is UTC. clock counts the real time since the program started. */

#ifndef _TIME_H
#define _TIME_H

#include <sys/cdefs.h>
#include <bits/timespec.h>
#include <bits/types.h>

__BEGIN_DECLS

#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define TIME_UTC 1

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

time_t time(time_t *);
clock_t clock(void);
int clock_gettime(clockid_t, struct timespec *);
int timespec_get(struct timespec *, int);
int nanosleep(const struct timespec *, struct timespec *);
double difftime(time_t, time_t);

struct tm *gmtime(const time_t *);
struct tm *gmtime_r(const time_t *, struct tm *);
struct tm *localtime(const time_t *);
struct tm *localtime_r(const time_t *, struct tm *);
time_t mktime(struct tm *);
time_t timegm(struct tm *);
size_t strftime(char *, size_t, const char *, const struct tm *);
char *asctime(const struct tm *);
char *ctime(const time_t *);

#ifdef __POME_POSIX
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_MONOTONIC_RAW 4
#define TIMER_ABSTIME 1

int clock_getres(clockid_t, struct timespec *);
int clock_nanosleep(clockid_t, int, const struct timespec *, struct timespec *);
char *asctime_r(const struct tm *, char *);
char *ctime_r(const time_t *, char *);
void tzset(void);
extern char *tzname[2];
#endif

#ifdef __POME_XOPEN
char *strptime(const char *, const char *, struct tm *);
#endif

/* glibc has these by default too, but they are likely names for a game's own variables. */
#if defined _XOPEN_SOURCE || defined _DEFAULT_SOURCE || \
    (defined _GNU_SOURCE && !defined __cplusplus)
extern long timezone;
extern int daylight;
#endif

__END_DECLS

#endif
