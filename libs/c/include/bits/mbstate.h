/* For wchar.h and uchar.h. */

#ifndef _BITS_MBSTATE_H
#define _BITS_MBSTATE_H

typedef struct { int __state; } mbstate_t;

#endif
