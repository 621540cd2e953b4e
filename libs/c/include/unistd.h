#ifndef _UNISTD_H
#define _UNISTD_H

#include <sys/cdefs.h>
#include <sys/types.h>

__BEGIN_DECLS

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
ssize_t pread(int, void *, size_t, off_t);
ssize_t pwrite(int, const void *, size_t, off_t);
off_t lseek(int, off_t, int);
int close(int);
int dup(int);
int dup2(int, int);
int isatty(int);
int pipe(int[2]);
pid_t getpid(void);
pid_t getppid(void);
int ftruncate(int, off_t);
int fsync(int);
int fdatasync(int);
void sync(void);

int access(const char *, int);
int truncate(const char *, off_t);
int unlink(const char *);
int rmdir(const char *);
int chdir(const char *);
char *getcwd(char *, size_t);

extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const *, const char *);

unsigned sleep(unsigned);
int usleep(useconds_t);
__pome_noreturn void _exit(int);

/* All four are zero. */
unsigned getuid(void);
unsigned geteuid(void);
unsigned getgid(void);
unsigned getegid(void);

#define _SC_OPEN_MAX 4
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE 30
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84
long sysconf(int);

#ifdef __POME_BSD
int getpagesize(void);
#endif

#ifdef _GNU_SOURCE
extern char **environ;
int pipe2(int[2], int);
#endif

__END_DECLS

#endif
