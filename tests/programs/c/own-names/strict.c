/* As under -std=c99. */

#define __STRICT_ANSI__ 1
#define BASE 100
#include "headers.h"

OWN(getline)
OWN(strsep)
OWN(sigaction)
OWN(tzset)
OWN(mkstemp)
OWN(rand_r)
OWN(strerror_r)
OWN(flockfile)
OWN(uid_t)
