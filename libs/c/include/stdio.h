#ifndef _STDIO_H
#define _STDIO_H

#include <sys/cdefs.h>
#include <stdarg.h>
#include <bits/types.h>

__BEGIN_DECLS

/* A FILE pointer is a number, and points at nothing. */
typedef struct __pome_file FILE;
typedef long fpos_t;

#define stdin ((FILE *)1)
#define stdout ((FILE *)2)
#define stderr ((FILE *)3)

#define EOF (-1)
#define BUFSIZ 1024
#define FOPEN_MAX 64
#define FILENAME_MAX 1024
#define L_tmpnam 20
#define TMP_MAX 1000000
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

FILE *fopen(const char *, const char *);
FILE *freopen(const char *, const char *, FILE *);
FILE *fdopen(int, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);
int fclose(FILE *);
int fflush(FILE *);
int fileno(FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);
int remove(const char *);
int rename(const char *, const char *);

size_t fread(void *, size_t, size_t, FILE *);
char *fgets(char *, int, FILE *);
char *gets(char *) __attribute__((__deprecated__("it can overrun its buffer; use fgets")));
int fgetc(FILE *);
int getc(FILE *);
int getchar(void);
int ungetc(int, FILE *);

size_t fwrite(const void *, size_t, size_t, FILE *);
int fputs(const char *, FILE *);
int puts(const char *);
int fputc(int, FILE *);
int putc(int, FILE *);
int putchar(int);
void perror(const char *);

int fseek(FILE *, long, int);
int fseeko(FILE *, long, int);
long ftell(FILE *);
long ftello(FILE *);
void rewind(FILE *);
int fgetpos(FILE *, fpos_t *);
int fsetpos(FILE *, const fpos_t *);
int feof(FILE *);
int ferror(FILE *);
void clearerr(FILE *);

int printf(const char *, ...) __pome_printf(1, 2);
int fprintf(FILE *, const char *, ...) __pome_printf(2, 3);
int sprintf(char *, const char *, ...) __pome_printf(2, 3);
int snprintf(char *, size_t, const char *, ...) __pome_printf(3, 4);
int vprintf(const char *, va_list) __pome_printf(1, 0);
int vfprintf(FILE *, const char *, va_list) __pome_printf(2, 0);
int vsprintf(char *, const char *, va_list) __pome_printf(2, 0);
int vsnprintf(char *, size_t, const char *, va_list) __pome_printf(3, 0);

int scanf(const char *, ...) __pome_scanf(1, 2);
int fscanf(FILE *, const char *, ...) __pome_scanf(2, 3);
int sscanf(const char *, const char *, ...) __pome_scanf(2, 3);
int vscanf(const char *, va_list) __pome_scanf(1, 0);
int vfscanf(FILE *, const char *, va_list) __pome_scanf(2, 0);
int vsscanf(const char *, const char *, va_list) __pome_scanf(2, 0);

#ifdef __POME_EXTENSIONS
ssize_t getline(char **, size_t *, FILE *);
ssize_t getdelim(char **, size_t *, int, FILE *);
int asprintf(char **, const char *, ...) __pome_printf(2, 3);
int vasprintf(char **, const char *, va_list) __pome_printf(2, 0);
#endif

#ifdef __POME_POSIX
FILE *popen(const char *, const char *);
int pclose(FILE *);
void flockfile(FILE *);
int ftrylockfile(FILE *);
void funlockfile(FILE *);
int getc_unlocked(FILE *);
int getchar_unlocked(void);
int putc_unlocked(int, FILE *);
int putchar_unlocked(int);
#endif

#ifdef __POME_POSIX_2008
FILE *fmemopen(void *, size_t, const char *);
FILE *open_memstream(char **, size_t *);
int dprintf(int, const char *, ...) __pome_printf(2, 3);
int vdprintf(int, const char *, va_list) __pome_printf(2, 0);
#endif

#ifdef __POME_BSD
void setlinebuf(FILE *);
#endif

__END_DECLS

#endif
