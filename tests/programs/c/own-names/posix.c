#define _POSIX_C_SOURCE 200112L
#define BASE 200
#include "headers.h"
#include <unistd.h>

OWN(dprintf)
OWN(fmemopen)
OWN(stpncpy)
OWN(strsignal)
OWN(wcsdup)
OWN(reallocarray)
OWN(realpath)
OWN(toascii)
OWN(timersub)
OWN(getpagesize)
