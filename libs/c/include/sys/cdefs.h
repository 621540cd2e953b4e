/* What the other headers share. They name no parameter, since a program's macro could. */

#ifndef _SYS_CDEFS_H
#define _SYS_CDEFS_H

#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif

/* Under -std=c99 and the like, names such as getline and random are left to the program. */
#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || \
    defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE || defined __cplusplus
#define __POME_EXTENSIONS
#endif

/* So is each of the others, unless the program asks for it as it would ask glibc. */
#if defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE || \
    !(defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE)
#define __POME_BSD
#endif
#if defined __POME_BSD || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE
#define __POME_POSIX
#endif
#if defined __POME_BSD || _POSIX_C_SOURCE - 0 >= 200809L || _XOPEN_SOURCE - 0 >= 700
#define __POME_POSIX_2008
#endif
#if defined _GNU_SOURCE || defined _XOPEN_SOURCE
#define __POME_XOPEN
#endif
#if defined _GNU_SOURCE || __STDC_VERSION__ >= 201112L || __cplusplus >= 201103L
#define __POME_C11
#endif

#define __pome_noreturn __attribute__((__noreturn__))
#define __pome_printf(text, first) __attribute__((__format__(__printf__, text, first)))
#define __pome_scanf(text, first) __attribute__((__format__(__scanf__, text, first)))

#endif
