#ifndef _SYS_TYPES_H
#define _SYS_TYPES_H

#include <sys/cdefs.h>
#include <bits/types.h>

#ifdef __POME_POSIX
typedef unsigned uid_t, gid_t;
typedef unsigned long nlink_t;
typedef long blksize_t, blkcnt_t;
#endif

#ifdef __POME_BSD
#include <sys/select.h>
#endif

#endif
