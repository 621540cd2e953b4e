/* Names that glibc leaves to a program are left to it on Pome, and its own functions win. */

#define BASE 0
#include "headers.h"
#include <unistd.h>

OWN(memmem)
OWN(strchrnul)
OWN(strptime)
OWN(qsort_r)
OWN(wcwidth)
OWN(environ)
OWN(I)
OWN(complex)
OWN(err)
OWN(leaf)
OWN(MIN)

const char *basename(const char *path, int skip) { return path + skip; }
int hsearch(void) { return 1; }
int fnmatch = 2;
char *mkdtemp(char *name) { return name + 1; }

int main(void) { printf("%s %d %s\n", basename("abc", 2), hsearch() + fnmatch, mkdtemp("xy")); }
