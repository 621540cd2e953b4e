/* Permissions are ignored, and all three times are that of the last write. */

#ifndef _SYS_STAT_H
#define _SYS_STAT_H

#include <sys/cdefs.h>
#include <sys/types.h>
#ifdef __POME_POSIX_2008
#include <bits/timespec.h>
#endif

__BEGIN_DECLS

#define S_IFMT 0170000
#define S_IFIFO 0010000
#define S_IFCHR 0020000
#define S_IFDIR 0040000
#define S_IFBLK 0060000
#define S_IFREG 0100000
#define S_IFLNK 0120000
#define S_IFSOCK 0140000
#define S_ISFIFO(mode) (((mode) & S_IFMT) == S_IFIFO)
#define S_ISBLK(mode) (((mode) & S_IFMT) == S_IFBLK)
#define S_ISSOCK(mode) (((mode) & S_IFMT) == S_IFSOCK)
#define S_ISCHR(mode) (((mode) & S_IFMT) == S_IFCHR)
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)
#define S_ISLNK(mode) (((mode) & S_IFMT) == S_IFLNK)

#define S_IRWXU 0700
#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IXUSR 0100
#define S_IRWXG 070
#define S_IRGRP 040
#define S_IWGRP 020
#define S_IXGRP 010
#define S_IRWXO 07
#define S_IROTH 04
#define S_IWOTH 02
#define S_IXOTH 01
#define S_IREAD S_IRUSR
#define S_IWRITE S_IWUSR

struct stat {
    off_t st_size;
    long st_blocks;
#ifdef __POME_POSIX_2008
    __extension__ union {
        __extension__ struct {
            struct timespec st_atim, st_mtim, st_ctim;
        };
#endif
        __extension__ struct {
            time_t st_atime, __atime_nsec, st_mtime, __mtime_nsec, st_ctime, __ctime_nsec;
        };
#ifdef __POME_POSIX_2008
    };
#endif
    unsigned long st_nlink;
    long st_blksize;
    unsigned st_uid, st_gid;
    mode_t st_mode;
};

int stat(const char *, struct stat *);
int lstat(const char *, struct stat *);
int fstat(int, struct stat *);
int mkdir(const char *, mode_t);

__END_DECLS

#endif
