/* The finer points of stdio.h, and files in memory. */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "standard.h"

static void end_of_file(void) {
    static char bytes[9000];
    FILE *writer = fopen("growing", "w"), *reader = fopen("growing", "r");
    int raw = open("growing", O_RDONLY);
    SHOW_INT(fgetc(reader));
    SHOW_INT(read(raw, bytes, 1));
    fputs("ab\n", writer), fflush(writer);
    SHOW_INT(fgetc(reader));
    SHOW_INT(!fgets(bytes, 9, reader));
    REQUIRE(fread(bytes, 1, sizeof bytes, reader) == 0);
    SHOW_INT(read(raw, bytes, 9));
    clearerr(reader);
    SHOW_INT(fgetc(reader));
    SHOW_INT(!!setvbuf(writer, NULL, 77, 0));
    SHOW_FAILURE(!fdopen(raw, "w"));
    SHOW_FAILURE(isatty(raw));
    fclose(writer), fclose(reader), close(raw);

    FILE *log = fopen("growing", "a+");
    fputs("more", log);
    SHOW_INT(ftell(log));
    dprintf(fileno(log), "%d", 12);
    fclose(log), remove("growing");
}

/* Some of these lie across the end of the buffer. */
static void many_numbers(void) {
    FILE *file = tmpfile();
    double sum = 0, value;
    int count = 0;
    for (int index = 0; index < 3000; index++) fprintf(file, "%d.25e1 ", 100000 + index);
    rewind(file);
    while (fscanf(file, "%lf", &value) == 1) sum += value, count++;
    SHOW("%d %.1f", count, sum);
    fclose(file);
}

static void formats(void) {
    char first[9] = "", second[9] = "", *word = NULL, *line = NULL;
    int a = 0, b = 0;
    double x = 0;
    void *pointer = &a;
    printf("%3$s %1$d %2$.*4$f %5$Lg %1$x %6$c\n", 255, 2.5, "third", 3, 0.25L, 'z');
    SHOW_INT(sscanf("1 2", "%2$d %1$d", &a, &b));
    SHOW_INT(sscanf("a-rather-long-word and the rest", "%ms %m[^\n]", &word, &line));
    SHOW("%d %d %s|%s", a, b, word, line);
    free(word), free(line);
    SHOW_INT(sscanf("(nil)", "%p", &pointer) == 1 && !pointer);

    /* The start of a number, or of enough characters, is no match. */
    REQUIRE(sscanf("100ergs", "%lf", &x) == 0);
    REQUIRE(sscanf("0xg", "%x", &a) == 0);
    REQUIRE(sscanf("abcde", "%3c%3c", first, second) == 1);
    SHOW_INT(sscanf("-", "%d", &a));
    SHOW_INT(sscanf("infinite", "%lf", &x));
}

static void in_memory(void) {
    char array[12] = "12 apples", word[8], *text;
    size_t length;
    int count;
    FILE *file = fmemopen(array, strlen(array), "r");
    SHOW_INT(fscanf(file, "%d %7s", &count, word));
    SHOW("%d %s %d %d", count, word, !!feof(file), fileno(file));
    SHOW_INT(fseek(file, 10, SEEK_SET));
    SHOW_INT(fputc('x', file));
    fclose(file);

    file = fmemopen(array, sizeof array, "a+");
    SHOW_INT(ftell(file));
    rewind(file), fputc('!', file), fflush(file);
    SHOW("%s %ld", array, ftell(file));
    fclose(file);

    file = fmemopen(array, 4, "w");
    setbuf(file, NULL);
    fputs("ab", file), puts(array);
    SHOW_INT(fputs("cdefg", file) == EOF && ferror(file));
    fclose(file);

    file = fmemopen(NULL, 20, "w+");
    fputs("own array", file), fseek(file, -5, SEEK_END);
    puts(fgets(word, sizeof word, file));
    fclose(file);

    file = open_memstream(&text, &length);
    fflush(file);
    SHOW("[%s] %zu", text, length);
    for (int index = 0; index < 1000; index++) fprintf(file, "%d,", index);
    fseek(file, 2, SEEK_CUR), fputc('.', file), fflush(file);
    SHOW("%s %zu %zu", text + 3870, strlen(text), length);
    fseek(file, 1, SEEK_SET), fputc(';', file), fclose(file);
    SHOW("%.2s %zu", text, length);
    free(text);
}

static void null_device(void) {
    struct stat status;
    FILE *file = fopen("/dev/null", "w+");
    SHOW_INT(fprintf(file, "gone"));
    rewind(file);
    SHOW_INT(fgetc(file));
    SHOW_INT(fclose(file));
    SHOW_INT(stat("/dev/null", &status) == 0 && S_ISCHR(status.st_mode));
}

void streams(void) { end_of_file(), many_numbers(), formats(), in_memory(), null_device(); }
