/* `raw` prints each byte that it reads in raw mode until q, and leaves the terminal in a mess.
 * `line` prints the bytes of one line, and `count` how many bytes there are in all. */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static int raw(void) {
    struct termios mode;
    struct winsize size;
    tcgetattr(0, &mode);
    cfmakeraw(&mode);
    mode.c_cc[VMIN] = 0;
    mode.c_cc[VTIME] = 1;
    tcsetattr(0, TCSAFLUSH, &mode);
    ioctl(1, TIOCGWINSZ, &size);
    unsigned char byte = 0;
    int at_once = read(0, &byte, 1);
    printf("\033[?1049h\033[?25l\033[44m\033[5;20H%dx%d %d\r\n\033[6n", size.ws_col, size.ws_row, at_once);
    while (fflush(stdout), poll(&(struct pollfd){0, POLLIN, 0}, 1, -1) == 1 && read(0, &byte, 1) == 1 && byte != 'q')
        printf("%02x ", byte);
    return 0;
}

int main(int argc, char **argv) {
    char line[80];
    long count = 0;
    if (argc != 2) return 2;
    if (!strcmp(argv[1], "raw")) return raw();
    printf("> ");
    if (!strcmp(argv[1], "count")) {
        while (getchar() != EOF) count++;
        printf("bytes=%ld\n", count);
    } else if (fgets(line, sizeof line, stdin)) {
        for (char *at = line; *at; at++) printf("%02x ", *at & 255);
        puts("");
    }
}
