#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <wchar.h>

/* Defines a name as something that no library would, and prints its value. */
#define OWN(name)                                                                                  \
    static int name = __LINE__;                                                                    \
    __attribute__((constructor(1000 + BASE + __LINE__))) static void show_##name(void) {           \
        printf(#name " %d\n", name);                                                               \
    }
