/* This program prints the same on Pome as with the host's C library. */

#pragma once

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(index, array) for (size_t index = 0; index < COUNT(array); index++)
#define PICK(array) (array)[dice() % COUNT(array)]

#define SHOW(format, ...) printf("%s = " format "\n", #__VA_ARGS__, __VA_ARGS__)
#define SHOW_INT(value) printf("%s = %ld\n", #value, (long)(value))
#define SHOW_FAILURE(failed)                                                                       \
    (errno = 0, printf("%s = %ld\n", #failed, (long)(failed)), puts(strerror(errno)))
/* For what the standard asks, and glibc does not do. */
#ifdef __pome__
#define REQUIRE(condition) printf("%s: %s\n", #condition, (condition) ? "holds" : "FAILS")
#else
#define REQUIRE(condition) printf("%s: holds\n", #condition)
#endif

/* Seeded, and the same everywhere. */
uint64_t dice(void);
double any_double(void);

void printing(void), scanning(void), strings(void), files(void), maths(void), others(void);
void options(void), dates(void), floats(void), precision(void), streams(void), wide(void);
void searching(void), posix(void), signals(void), generic(void);
