/* Entries come in the order of their names, without "." and "..". */

#ifndef _DIRENT_H
#define _DIRENT_H

#include <sys/cdefs.h>

__BEGIN_DECLS

#define DT_UNKNOWN 0
#define DT_DIR 4
#define DT_REG 8

typedef struct __pome_folder DIR;

struct dirent {
    unsigned char d_type;
    char d_name[768];
};

DIR *opendir(const char *);
struct dirent *readdir(DIR *);
void rewinddir(DIR *);
int closedir(DIR *);

#ifdef __POME_POSIX_2008
int scandir(const char *, struct dirent ***, int (*)(const struct dirent *),
            int (*)(const struct dirent **, const struct dirent **));
int alphasort(const struct dirent **, const struct dirent **);
#endif

__END_DECLS

#endif
