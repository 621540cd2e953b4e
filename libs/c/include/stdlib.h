#ifndef _STDLIB_H
#define _STDLIB_H

#include <sys/cdefs.h>
#include <bits/types.h>

__BEGIN_DECLS

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define MB_CUR_MAX (__pome_mb_cur_max())

typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void *aligned_alloc(size_t, size_t);
int posix_memalign(void **, size_t, size_t);
void free(void *);

__pome_noreturn void exit(int);
__pome_noreturn void _Exit(int);
__pome_noreturn void abort(void);
int atexit(void (*)(void));

char *getenv(const char *);
int system(const char *);

int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
double atof(const char *);
long strtol(const char *, char **, int);
long long strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
float strtof(const char *, char **);
double strtod(const char *, char **);
long double strtold(const char *, char **);

void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));

int rand(void);
void srand(unsigned);

int abs(int);
long labs(long);
long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

size_t __pome_mb_cur_max(void);
int mblen(const char *, size_t);
int mbtowc(wchar_t *, const char *, size_t);
int wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t);
size_t wcstombs(char *, const wchar_t *, size_t);

#ifdef __POME_C11
__pome_noreturn void quick_exit(int);
int at_quick_exit(void (*)(void));
#endif

#ifdef __POME_EXTENSIONS
#include <alloca.h>
long random(void);
void srandom(unsigned);
double drand48(void);
long lrand48(void);
void srand48(long);
int setenv(const char *, const char *, int);
int unsetenv(const char *);
int putenv(char *);
#endif

#ifdef __POME_POSIX
int rand_r(unsigned *);
#endif

#ifdef __POME_POSIX_2008
char *mkdtemp(char *);
#endif

#if defined __POME_POSIX_2008 || defined __POME_XOPEN
int mkstemp(char *);
#endif

#if defined __POME_BSD || defined __POME_XOPEN
char *realpath(const char *, char *);
char *initstate(unsigned, char *, size_t);
char *setstate(char *);
double erand48(unsigned short[3]);
long nrand48(unsigned short[3]);
long mrand48(void);
long jrand48(unsigned short[3]);
#endif

#ifdef __POME_BSD
void *reallocarray(void *, size_t, size_t);
int mkstemps(char *, int);
int clearenv(void);
#endif

#ifdef _GNU_SOURCE
void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *);
#endif

__END_DECLS

#endif
