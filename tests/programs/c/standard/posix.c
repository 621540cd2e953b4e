/* Small functions of POSIX and GNU. */

#include <arpa/inet.h>
#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "standard.h"

static int is_visible(const struct dirent *entry) { return *entry->d_name != '.'; }

static void paths(void) {
    static const char *paths[] = {"",    ".",  "a",       "a/",      "/",
                                  "///", "/a", "/a//b//", "a/b.txt", "../x"};
    EACH(index, paths) {
        char one[16], other[16];
        printf("[%s|%s]", dirname(strcpy(one, paths[index])),
               basename(strcpy(other, paths[index])));
    }
    char folder[] = "boxXXXXXX", first[32], second[32], whole[PATH_MAX];
    SHOW_INT(mkdtemp(folder) == folder && !strstr(folder, "XXXXXX"));
    sprintf(first, "%s/bXXXXXX", folder), sprintf(second, "%s/aXXXXXX.txt", folder);
    int file = mkstemp(first);
    struct stat status;
    write(file, "abc", 3), fstat(file, &status), close(file), close(mkstemps(second, 4));
    SHOW("%ld %lu %d %d", status.st_size, status.st_nlink, status.st_uid == geteuid(),
         status.st_mtim.tv_sec == status.st_mtime);
    SHOW_FAILURE(mkstemp((char[]){"fewXXXXX"}));

    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    for (int index = 0; index < count; index++)
        printf("%c%s ", *entries[index]->d_name, entries[index]->d_name + 7), free(entries[index]);
    free(entries);
    char *copy = realpath(strcat(strcpy(whole, folder), "/.././data//notes.txt"), NULL);
    SHOW_INT(*copy == '/' && !strstr(copy, "box") && !strcmp(copy, realpath(copy, whole)));
    SHOW_FAILURE(!realpath("absent", whole));
    free(copy), remove(first), remove(second), remove(folder);
}

static void variables(void) {
    static char own[] = "B=2", *list[] = {"C=3", NULL};
    clearenv(), setenv("A", "1", 0), putenv(own), setenv("A", getenv("B"), 1);
    own[2] = '5';
    for (char **variable = environ; *variable; variable++) puts(*variable);
    environ = list;
    SHOW("%s %p", getenv("C"), getenv("A"));
    setenv("D", "4", 1), unsetenv("C");
    SHOW("%s %p", environ[0], environ[1]);
    SHOW_FAILURE(setenv("A=", "", 0));
    SHOW_FAILURE(unsetenv(""));
}

static void addresses(void) {
    static const char *texts[] = {"10.0.2.15",        "1.2.3",   "1.2.3.256",
                                  "01.2.3.4",         "::",      "fe80::1:0:0:A",
                                  "::ffff:10.0.2.15", "1::2::3", "1:2:3:4:5:6:7:8"};
    EACH(index, texts) {
        char text[INET6_ADDRSTRLEN];
        struct in6_addr address;
        int family = strchr(texts[index], ':') ? AF_INET6 : AF_INET;
        puts(inet_pton(family, texts[index], &address)
                 ? inet_ntop(family, &address, text, sizeof text)
                 : "no");
    }
    static const char *older[] = {"10.2.3.4", "0x7f.1", "010.1.258", "1.2.3.4.", "1..2", "256.1"};
    EACH(index, older) puts(inet_ntoa((struct in_addr){inet_addr(older[index])}));
    SHOW_FAILURE(!inet_ntop(AF_INET, "abcd", (char[12]){0}, 12));
    SHOW("%x %x", htons(0x1234), ntohl(0x12345678));
}

static int by_remainder(const void *a, const void *b, void *divisor) {
    return *(int *)a % *(int *)divisor - *(int *)b % *(int *)divisor;
}

static void random_numbers(void) {
    char state[8];
    srandom(5), random();
    long second = random();
    srandom(5), random();
    char *first = initstate(9, state, sizeof state);
    long other = (random(), random());
    SHOW_INT(setstate(first) == state && random() == second);
    setstate(state), srandom(9), random();
    SHOW_INT(random() == other && setstate(first) == state);

    unsigned seed = 1, same = 1;
    int drawn = rand_r(&seed);
    SHOW_INT(drawn >= 0 && drawn == rand_r(&same) && drawn != rand_r(&seed));
    unsigned short words[] = {1, 2, 0xffff};
    srand48(3), SHOW_INT(mrand48()), SHOW_INT(jrand48(words)), SHOW_INT(nrand48(words));
    SHOW("%a", erand48(words));
}

void posix(void) {
    paths(), variables(), addresses(), random_numbers();

    static const int errors[] = {EPERM, EINTR, EAGAIN, EPIPE, EDOM, EILSEQ, ETIMEDOUT, 999, -1};
    char text[24];
    EACH(index, errors)
    SHOW("%s, %s", strerror(errors[index]), strerror_r(errors[index], text, sizeof text));
    SHOW("%s %p %s", (char *)memmem("a\0bcd", 5, "bc", 2), memmem("ab", 2, "abc", 3),
         strchrnul("abc", 'x'));
    SHOW_INT(stpncpy(text, "ab", 5) - text);

    int *numbers = reallocarray(NULL, 3, sizeof(int));
    qsort_r(memcpy(numbers, (int[]){19, 25, 31}, 3 * sizeof(int)), 3, sizeof(int), by_remainder,
            &(int){10});
    SHOW("%d %d %d", numbers[0], numbers[1], MAX(numbers[2], 3));
    volatile size_t huge = 1UL << 62;
    SHOW_FAILURE(!reallocarray(numbers, huge, 4));
    SHOW_INT(posix_memalign((void **)&numbers, 4, 4));
    SHOW("%ld %d", sysconf(_SC_PAGESIZE), getpagesize());
}
