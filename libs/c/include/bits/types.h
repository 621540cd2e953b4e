/* The part of sys/types.h that the standard's own headers have too. */

#ifndef _BITS_TYPES_H
#define _BITS_TYPES_H

#include <stddef.h>
#include <stdint.h>

typedef long ssize_t, off_t, time_t, clock_t, suseconds_t;
typedef unsigned mode_t, useconds_t;
typedef int clockid_t, pid_t;

#endif
