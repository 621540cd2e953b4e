#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "standard.h"

static void show_file(const char *path) {
    char bytes[64];
    FILE *file = fopen(path, "rb");
    size_t count = fread(bytes, 1, sizeof bytes, file);
    printf("%s:", path);
    for (size_t index = 0; index < count; index++) printf(" %02x", bytes[index]);
    SHOW("%d %d", !!feof(file), !!ferror(file));
    fclose(file);
}

static void reading(void) {
    char line[8], word[8], *whole = NULL;
    size_t size = 0;
    int a, b;
    float x;
    FILE *file = fopen("./data/levels/../notes.txt", "r");
    SHOW("%s", fgets(line, sizeof line, file));
    SHOW("%s", fgets(line, sizeof line, file));
    SHOW_INT(ungetc('7', file));
    SHOW_INT(ftell(file));
    SHOW_INT(fscanf(file, "%d %x %f %7s ", &a, &b, &x, word));
    SHOW("%d %d %g %s", a, b, x, word);
    SHOW_INT(getline(&whole, &size, file));
    SHOW("%s %d", whole, !!feof(file));
    SHOW_INT(getline(&whole, &size, file));
    SHOW_INT(fscanf(file, "%d", &a));
    SHOW_INT(fseek(file, -5, SEEK_END));
    SHOW_INT(!!feof(file));
    SHOW_INT(fread(line, 2, 4, file));
    SHOW_FAILURE(fseek(file, -1, SEEK_SET));
    SHOW_FAILURE(fputc('x', file));
    SHOW_INT(!!ferror(file));
    rewind(file);
    SHOW("%c %d", fgetc(file), !!ferror(file));
    SHOW_INT(fclose(file));
    free(whole);
    SHOW_FAILURE(!fopen("absent", "r"));
    SHOW_FAILURE(!fopen("data/notes.txt/below", "w"));
    SHOW_FAILURE(!fopen("data/notes.txt", "wx"));
    SHOW_FAILURE(!fopen("data/notes.txt", "?"));
}

static void writing(void) {
    SHOW_INT(mkdir("saves", 0777));
    SHOW_FAILURE(mkdir("saves", 0777));
    FILE *file = fopen("saves/new", "w");
    fprintf(file, "%d", 123);
    fseek(file, 2, SEEK_CUR);
    SHOW_INT(fwrite("abcd", 2, 2, file));
    fclose(file);
    file = fopen("saves/new", "a");
    SHOW_INT(ftell(file));
    rewind(file), fputs("!", file), fclose(file);
    show_file("saves/new");

    file = fopen("data/levels/1.txt", "r+");
    fputs("LEV", file), fclose(file);
    show_file("data/levels/1.txt");

    /* What is open stays readable when its name goes. */
    file = fopen("saves/new", "r");
    SHOW_INT(rename("data/levels/1.txt", "saves/new"));
    SHOW_INT(fgetc(file));
    fclose(file);
    show_file("saves/new");

    SHOW_INT(chdir("saves"));
    show_file("new"), show_file("../data/notes.txt");
    SHOW("%s", strrchr(getcwd((char[256]){0}, 256), '/'));
    SHOW_FAILURE(chdir("new"));
    SHOW_INT(chdir(".."));

    DIR *folder = opendir("saves");
    for (struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.') puts(entry->d_name);
    closedir(folder);
    SHOW_FAILURE(rmdir("saves"));
    SHOW_INT(remove("saves/new"));
    SHOW_FAILURE(remove("saves/new"));
    SHOW_FAILURE(unlink("saves"));
    SHOW_INT(rmdir("saves"));
    SHOW_FAILURE(!opendir("saves"));
}

/* The same random steps on a file here and there. */
static void wandering(void) {
    FILE *file = tmpfile();
    uint32_t sum = 0;
    for (int round = 0; round < 2000; round++) {
        unsigned char bytes[40];
        size_t count = dice() % sizeof bytes;
        memset(bytes, round, sizeof bytes);
        fseek(file, dice() % 5000, SEEK_SET);
        count = dice() % 3 ? fread(bytes, 1, count, file) : fwrite(bytes, 1, count, file);
        while (count--) sum = sum * 31 + bytes[count];
        sum += ftell(file) + !!feof(file);
    }
    SHOW_INT(sum);
    fclose(file);
}

static void descriptors(void) {
    struct stat status;
    char bytes[8] = "";
    int file = open("raw", O_RDWR | O_CREAT | O_TRUNC, 0666);
    SHOW_INT(write(file, "0123456789", 10));
    SHOW_INT(lseek(file, -4, SEEK_CUR));
    SHOW_INT(read(file, bytes, 7));
    fstat(file, &status);
    SHOW("%s %ld %d %d", bytes, status.st_size, S_ISREG(status.st_mode), isatty(file));
    SHOW_INT(close(file));
    SHOW_FAILURE(close(file));
    SHOW_FAILURE(read(-1, bytes, 1));
    stat("data", &status);
    SHOW_INT(S_ISDIR(status.st_mode));
    SHOW_INT(access("raw", R_OK));
    SHOW_FAILURE(rmdir("raw"));
    SHOW_INT(unlink("raw"));
    SHOW_FAILURE(stat("raw", &status));
}

static void last_numbers(void) {
    static const char *texts[] = {"1 2", "1 2\n", "1.5 2e1", "123"};
    EACH(index, texts) {
        FILE *file = tmpfile();
        fputs(texts[index], file);
        rewind(file);
        for (float number; !feof(file);) SHOW_INT(fscanf(file, index < 3 ? "%f" : "%3f", &number));
        fclose(file);
    }
}

void files(void) { last_numbers(), reading(), writing(), wandering(), descriptors(); }
