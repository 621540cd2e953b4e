/* Tries each device call by itself. The checks run these commands, whatever your calls are. */

#include "../calls/keys.h"
#include "../calls/screen.h"
#include "../calls/speaker.h"
#include "../calls/timer.h"

// @solution
// @skeleton
//~ static void not_written(const char *command) {
//~     fprintf(stderr, "error: devtest %s is not written yet\n", command);
//~     exit(1);
//~ }
//~
// @end
/* Reads the clock over and over, until it has gone on by that much. */
static void try_clock(int milliseconds) {
    // @solution
    Microseconds end = timer_now() + milliseconds * MILLISECOND;
    while (timer_now() < end) {}
    // @skeleton
    //~ not_written("clock");
    // @end
}

/* Sleeps that long, without using the CPU. */
static void try_sleep(int milliseconds) {
    // @solution
    timer_sleep(milliseconds * MILLISECOND);
    // @skeleton
    //~ not_written("sleep");
    // @end
}

/* Sounds a tone that long, and then returns in silence. */
static void try_beep(int hertz, int milliseconds) {
    // @solution
    if (!speaker_play(hertz)) {
        fprintf(stderr, "error: a pitch is from %d to %d Hz\n", LOWEST_HERTZ, HIGHEST_HERTZ);
        exit(1);
    }
    timer_sleep(milliseconds * MILLISECOND);
    speaker_silence();
    // @skeleton
    //~ not_written("beep");
    // @end
}

/* Prints a line such as "down W" or "up Left" for each event that is remembered, and returns. The
 * names are W, A, S, D, Q, R, Up, Down, Left, Right, Space, Enter, Tab and Escape. */
static void try_keys(void) {
    // @solution
    static const char *const NAMES[KEY_COUNT] = {
        [KEY_W] = "W", [KEY_A] = "A", [KEY_S] = "S", [KEY_D] = "D", [KEY_Q] = "Q", [KEY_R] = "R",
        [KEY_UP] = "Up", [KEY_DOWN] = "Down", [KEY_LEFT] = "Left", [KEY_RIGHT] = "Right",
        [KEY_SPACE] = "Space", [KEY_ENTER] = "Enter", [KEY_TAB] = "Tab", [KEY_ESCAPE] = "Escape",
    };
    KeyEvent event;
    while (keys_poll(&event)) {
        const char *name = NAMES[event.key];
        printf("%s %s\n", event.is_press ? "down" : "up", name ? name : "other");
    }
    // @skeleton
    //~ not_written("keys");
    // @end
}

/* Shows these pixels in these colours that long, and then brings the console back. Each colour is
 * red, green and blue, from 0 to 255. */
static void try_screen(const uint8_t *pixels, uint8_t palette[PALETTE_SIZE][3], int milliseconds) {
    // @solution
    if (!screen_open((const Rgb *)palette)) {
        fputs("error: another program has the screen\n", stderr);
        exit(1);
    }
    screen_present(pixels);
    timer_sleep(milliseconds * MILLISECOND);
    screen_close();
    // @skeleton
    //~ not_written("screen");
    // @end
}

/* ---- The checks rely on the rest as it is. ---- */

/* Paints all 256 colours, at an address that the screen server cannot foresee. */
static void show_test_card(int milliseconds) {
    uint8_t palette[PALETTE_SIZE][3], pixels[SCREEN_HEIGHT][SCREEN_WIDTH];
    for (int i = 0; i < PALETTE_SIZE; i++) {
        palette[i][0] = i % 16 * 17;
        palette[i][1] = i / 16 * 17;
        palette[i][2] = 255 - i;
    }
    for (int y = 0; y < SCREEN_HEIGHT; y++) {
        for (int x = 0; x < SCREEN_WIDTH; x++) {
            pixels[y][x] = y * 16 / SCREEN_HEIGHT * 16 + x * 16 / SCREEN_WIDTH;
        }
    }
    try_screen(pixels[0], palette, milliseconds);
}

int main(int argc, char **argv) {
    const char *command = argc > 1 ? argv[1] : "";
    pome_log("devtest: begin %s", command);
    if (argc == 3 && !strcmp(command, "clock")) {
        try_clock(atoi(argv[2]));
    } else if (argc == 3 && !strcmp(command, "sleep")) {
        try_sleep(atoi(argv[2]));
    } else if (argc == 4 && !strcmp(command, "beep")) {
        try_beep(atoi(argv[2]), atoi(argv[3]));
    } else if (argc == 2 && !strcmp(command, "keys")) {
        try_keys();
    } else if (argc == 3 && !strcmp(command, "screen")) {
        show_test_card(atoi(argv[2]));
    } else {
        fputs("error: usage: devtest clock MS | sleep MS | beep HZ MS | keys | screen MS\n",
              stderr);
        return 1;
    }
    pome_log("devtest: end %s", command);
}
