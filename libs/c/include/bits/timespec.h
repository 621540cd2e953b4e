/* For time.h and sys/stat.h. */

#ifndef _BITS_TIMESPEC_H
#define _BITS_TIMESPEC_H

struct timespec {
    long tv_sec, tv_nsec;
};

#endif
