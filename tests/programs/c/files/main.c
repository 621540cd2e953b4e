/* stdio and POSIX on files that outlast the program. `files again` looks for what `files` left. */
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define FAILS(call, error) assert((errno = 0, (call) == -1) && errno == (error))

static long size_of(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 ? about.st_size : -1;
}

static int holds(const char *path, const char *expected) {
    char text[64] = "";
    FILE *file = fopen(path, "r");
    assert(file);
    fread(text, 1, sizeof text - 1, file);
    return fclose(file) == 0 && strcmp(text, expected) == 0;
}

static void buffering(void) {
    FILE *file = fopen("buffered", "w+");
    assert(fputs("hello, ", file) >= 0 && ftell(file) == 7 && size_of("buffered") == 0);
    assert(fflush(file) == 0 && size_of("buffered") == 7);
    fprintf(file, "%s\n", "world");
    rewind(file);
    assert(fgetc(file) == 'h' && ungetc('H', file) == 'H' && ftell(file) == 0);
    assert(fgetc(file) == 'H' && fseek(file, 6, SEEK_CUR) == 0 && fputc('W', file) == 'W');
    assert(fclose(file) == 0 && holds("buffered", "hello, World\n"));

    file = fopen("buffered", "a");
    assert(setvbuf(file, NULL, _IOLBF, 0) == 0 && fputs("a", file) >= 0 && size_of("buffered") == 13);
    assert(fputs("b\n", file) >= 0 && size_of("buffered") == 16 && fclose(file) == 0);

    static int numbers[50000], again[50000];
    for (int i = 0; i < 50000; i++) numbers[i] = i * 7;
    file = tmpfile();
    assert(fwrite(numbers, sizeof *numbers, 50000, file) == 50000 && fseek(file, 0, SEEK_SET) == 0);
    assert(fread(again, sizeof *again, 3, file) == 3);
    assert(fread(again + 3, sizeof *again, 49997, file) == 49997 && !feof(file));
    assert(memcmp(numbers, again, sizeof numbers) == 0 && fgetc(file) == EOF && fclose(file) == 0);
}

static void descriptors(void) {
    char text[16] = "";
    int file = open("posix", O_RDWR | O_CREAT | O_EXCL, 0644), copy = dup(file);
    FAILS(open("POSIX", O_RDWR | O_CREAT | O_EXCL, 0644), EEXIST);
    assert(write(file, "abc", 3) == 3 && write(copy, "def", 3) == 3 && close(file) == 0);
    assert(pwrite(copy, "Z", 1, 8) == 1 && lseek(copy, 0, SEEK_CUR) == 6);
    assert(pread(copy, text, sizeof text, 4) == 5 && memcmp(text, "ef\0\0Z", 5) == 0);
    assert(ftruncate(copy, 2) == 0 && fsync(copy) == 0 && holds("posix", "ab"));
    assert(unlink("posix") == 0 && size_of("posix") == -1 && pread(copy, text, 9, 0) == 2);
    FAILS(lseek(copy, -9, SEEK_SET), EINVAL);
    FAILS(ftruncate(copy, 1L << 32), EFBIG);
    FAILS(ftruncate(copy, 0xffffffffL), ENOSPC);
    assert(close(copy) == 0);
    FAILS(fsync(copy), EBADF);

    int terminal = dup(STDOUT_FILENO);
    file = creat("printed", 0644);
    assert(dup2(file, STDOUT_FILENO) == STDOUT_FILENO && close(file) == 0);
    FAILS(read(STDOUT_FILENO, text, 1), EBADF);
    printf("to a file");
    assert(dup2(terminal, STDOUT_FILENO) == STDOUT_FILENO && holds("printed", "to a file"));
}

static void names(void) {
    struct stat about;
    assert(mkdir("folder", 0777) == 0 && rename("printed", "folder/moved") == 0);
    FAILS(rmdir("folder"), ENOTEMPTY);
    FAILS(unlink("folder"), EISDIR);
    FAILS(rename("folder", "folder/inside"), EINVAL);
    FAILS(open("what?", O_CREAT | O_WRONLY, 0644), EINVAL);
    FAILS(open("folder/moved/under", O_RDONLY), ENOTDIR);
    assert(rename("folder", "renamed") == 0 && rename("buffered", "renamed/moved") == 0);
    assert(stat("renamed/moved", &about) == 0 && labs(time(NULL) - about.st_mtime) < 300);
    assert(utime("renamed/moved", &(struct utimbuf){.modtime = 1000000000}) == 0);
    assert(stat("renamed/moved", &about) == 0 && about.st_mtime == 1000000000 && about.st_size == 16);
}

static void data(void) {
    char whole[64];
    FAILS(open("readme.txt", O_WRONLY | O_CREAT | O_TRUNC | O_EXCL, 0644), EEXIST);
    assert(holds("levels/1.txt", "one\ntwo\n") && holds("data/readme.txt", "kept\n"));
    assert(holds(strcat(getcwd(whole, 32), "/data/readme.txt"), "kept\n"));
    FILE *file = fopen("data/levels/1.txt", "a");
    assert(fputs("three\n", file) >= 0 && fclose(file) == 0);
    DIR *folder = opendir(".");
    const char *expected[] = {"levels", "readme.txt", "renamed"};
    for (int i = 0; i < 3; i++) assert(strcmp(readdir(folder)->d_name, expected[i]) == 0);
    assert(!readdir(folder) && closedir(folder) == 0);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        assert(holds("levels/1.txt", "one\ntwo\nthree\n") && holds("new/folder/left", "unclosed"));
    } else {
        buffering();
        descriptors();
        names();
        data();
        fputs("unclosed", fopen("new/folder/left", "w"));
    }
    printf("%s is fine in %s\n", argv[argc - 1], getcwd(NULL, 0));
    return 0;
}
