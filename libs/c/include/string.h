#ifndef _STRING_H
#define _STRING_H

#include <sys/cdefs.h>
#include <stddef.h>

__BEGIN_DECLS

void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void *memchr(const void *, int, size_t);

size_t strlen(const char *);
char *strcpy(char *, const char *);
char *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *);
char *strncat(char *, const char *, size_t);
int strcmp(const char *, const char *);
int strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t);
char *strchr(const char *, int);
char *strrchr(const char *, int);
char *strstr(const char *, const char *);
char *strpbrk(const char *, const char *);
size_t strspn(const char *, const char *);
size_t strcspn(const char *, const char *);
char *strtok(char *, const char *);
char *strerror(int);

#if defined __POME_EXTENSIONS || __STDC_VERSION__ > 201710L
char *strdup(const char *);
char *strndup(const char *, size_t);
void *memccpy(void *, const void *, int, size_t);
#endif

#ifdef __POME_EXTENSIONS
#include <strings.h>
void *memrchr(const void *, int, size_t);
void *mempcpy(void *, const void *, size_t);
size_t strnlen(const char *, size_t);
char *stpcpy(char *, const char *);
size_t strlcpy(char *, const char *, size_t);
size_t strlcat(char *, const char *, size_t);
char *strcasestr(const char *, const char *);
char *strtok_r(char *, const char *, char **);
char *strsep(char **, const char *);
#endif

#ifdef __POME_POSIX_2008
char *stpncpy(char *, const char *, size_t);
char *strsignal(int);
#endif

#ifdef __POME_BSD
void explicit_bzero(void *, size_t);
#endif

#ifdef _GNU_SOURCE
void *memmem(const void *, size_t, const void *, size_t);
char *strchrnul(const char *, int);
char *strerror_r(int, char *, size_t);
/* C++ always has _GNU_SOURCE, and its programs often have a basename of their own. */
#if !defined basename && !defined __cplusplus
char *basename(const char *);
#endif
#elif defined __POME_POSIX
int strerror_r(int, char *, size_t) __asm__("__xpg_strerror_r");
#endif

__END_DECLS

#endif
