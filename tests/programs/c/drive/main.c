/* Does one thing that only Pome can show, named by its first argument. */

#include <assert.h>
#include <err.h>
#include <limits.h>
#include <math.h>
#include <pome.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MEBIBYTE (1 << 20)

static void next_key(void) {
    pome_event event;
    while (pome_wait_event(&event) && event.type != POME_EVENT_KEY_DOWN) {}
}

static void refused(bool succeeded, pome_error expected) {
    assert(!succeeded && pome_last_error() == expected);
    puts(pome_error_text(expected));
}

static void events(void) {
    pome_event event;
    pome_time deadline = pome_now() + 20 * POME_MILLISECOND;
    assert(!pome_poll_event(&event) && event.type == POME_EVENT_NONE);
    assert(!pome_wait_event_until(&event, deadline) && pome_last_error() == POME_OK);
    assert(pome_now() >= deadline);
    pome_sleep(-POME_SECOND);
    puts("ready");
    while (pome_wait_event(&event) &&
           !(event.type == POME_EVENT_KEY_DOWN && event.key == POME_KEY_ESCAPE)) {
        assert(event.time >= deadline && event.time <= pome_now());
        if (event.type == POME_EVENT_POINTER)
            printf("pointer %d %d left=%d wheel=%d\n", event.x, event.y,
                   event.buttons == POME_BUTTON_LEFT, event.wheel);
        else if (event.type == POME_EVENT_KEY_UP) printf("up q=%d\n", event.key == POME_KEY_Q);
        else if (event.character)
            printf("typed %c shift=%d\n", event.character, pome_key_held(POME_KEY_LEFT_SHIFT));
    }
}

static void show(void) {
    static const pome_color colors[] = {{255, 0, 0}, {0, 0, 255}};
    static const pome_note tune[] = {{440, 200}, {0, 50}, {660, 200}};
    refused(pome_screen_present(), POME_ERROR_SCREEN_CLOSED);
    refused(pome_screen_open_at(0xA0001), POME_ERROR_MISALIGNED);
    refused(pome_tone(65536 + 440, 100), POME_ERROR_OUT_OF_RANGE);

    uint8_t *pixels = pome_screen_open_at(0xA0000);
    refused(pome_screen_open(), POME_ERROR_SCREEN_OPEN);
    refused(pome_screen_set_palette(255, colors, 2), POME_ERROR_OUT_OF_RANGE);
    assert(pome_screen_set_palette(100, colors, 2) && pome_music(tune, 3));
    for (int color = 100; color <= 101; color++) {
        memset(pixels, color, POME_WIDTH * POME_HEIGHT);
        assert(pome_screen_present());
        next_key();
    }
    assert(pome_stop_sound());
    pome_screen_close();
    next_key();
}

/* Text in an array of the program's own, which is the screen from the first frame on. */
static void own_array(void) {
    static uint8_t guarded[1 + POME_WIDTH * POME_HEIGHT + 1];
    uint8_t *pixels = guarded + 1;
    assert(pome_screen_show(pixels) && pome_screen_set_palette(255, &(pome_color){0, 255, 0}, 1));
    assert(pome_text_width("1\n100", 2) == 2 * 17 && pome_text_width("", 1) == 0);
    pome_draw_text(pixels, 100, 50, "T\nTT", 255, 3);

    pome_draw_text(pixels, -3, -3, "Score 42 \xff★", 14, 1);
    pome_draw_text(pixels, POME_WIDTH - 40, POME_HEIGHT - 10, "Game over", 14, 2);
    pome_draw_text(pixels, INT_MAX, INT_MIN, "far\naway", 14, INT_MAX);
    pome_draw_text(pixels, 0, 0, "no size", 255, -1);
    assert(!guarded[0] && !guarded[sizeof guarded - 1] && pome_screen_show(pixels));
    next_key();
}

static void quick_handler(void) { fputs("quick\n", stderr); }

static void quick(void) {
    atexit(abort), at_quick_exit(quick_handler);
    quick_exit(4);
}

static void lines(void) {
    char name[16];
    int age;
    printf("who? ");
    while (scanf("%15s %d", name, &age) == 2) fprintf(stderr, "%s is %d\n", name, age);
    printf("end=%d", feof(stdin));
}

static void tabs(void) {
    char line[32];
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    printf("cells? ");
    while (gets(line)) printf("%zu of %zu\n", strcspn(line, "\t"), strlen(line));
    printf("cut short \xc3");
}

static void memory(void) {
    // The machine has room for the second only where the first was.
    for (size_t size = 64; size <= 80; size += 16) {
        void *volatile level = malloc(size * MEBIBYTE);
        assert(level);
        free(level);
    }
    unsigned char *volatile heap = malloc(32 * MEBIBYTE);
    memset(heap, 7, 32 * MEBIBYTE);
    volatile char deep[4 * MEBIBYTE];
    deep[0] = 1;

    void **chain = NULL;
    for (size_t size = MEBIBYTE; size >= sizeof chain; size /= 2)
        for (void **link; (link = malloc(size)); chain = link) *link = chain;
    perror("malloc");
    assert(!realloc(heap, 64 * MEBIBYTE) && heap[32 * MEBIBYTE - 1] == 7 && deep[0]);
    assert(!fopen("save", "w"));
    printf("%.1f\n", 1.5);
    while (chain) {
        void **rest = *chain;
        free(chain);
        chain = rest;
    }
    void *volatile again = malloc(16 * MEBIBYTE);
    assert(again);
}

/* Keeps sums in SSE and x87 registers for longer than a time slice, while another copy does too. */
static void floats(double step) {
    for (pome_time end = pome_now() + 300 * POME_MILLISECOND; pome_now() < end;) {
        double sum = 0;
        long double long_sum = 0;
        for (int count = 0; count < 200000; count++) sum += step, long_sum -= step;
        assert(sum == step * 200000 && long_sum == -sum && sqrt(sum * sum) == sum);
    }
    printf("kept %g\n", step);
}

static void paths(void) {
    static const char *paths[] = {"hello.txt", "./hello.txt", "data/hello.txt", "/data/hello.txt"};
    char line[16];
    for (int index = 0; index < 4; index++)
        fputs(fgets(line, sizeof line, fopen(paths[index], "r")), stdout);
    fputs("changed\n", fopen("hello.txt", "w"));
    fputs(fgets(line, sizeof line, fopen("data/hello.txt", "r")), stdout);
    assert(strlcpy(line, "abcdef", 4) == 6 && strlcat(line, "xyz", 6) == 6 &&
           !strcmp(line, "abcxy"));
    while (fopen("hello.txt", "r")) {}
    perror("fopen");
}

static void date(void) {
    char text[32];
    strftime(text, sizeof text, "%F %H", localtime(&(time_t){time(NULL)}));
    puts(text);
}

static void free_twice(void) {
    void *volatile block = malloc(1);
    free(block);
    free(block);
}

__attribute__((noinline)) static void insist(int count) { assert(count == 99); }

/* Half a second of 500 Hz at half its volume, with refusals on the way. */
static void stream(void) {
    if (!pome_can_stream()) return refused(pome_stream_open(8000, 1), POME_ERROR_UNSUPPORTED);
    static int16_t samples[4000];
    for (int i = 0; i < 4000; i++) samples[i] = 20000 * sin(i * M_PI / 8);
    refused(pome_stream_write(samples, 1), POME_ERROR_STREAM_CLOSED);
    refused(pome_stream_open(7999, 1), POME_ERROR_OUT_OF_RANGE);
    refused(pome_stream_open(8000, 3), POME_ERROR_OUT_OF_RANGE);
    assert(pome_stream_open(8000, 1));
    refused(pome_stream_open(8000, 1), POME_ERROR_BUSY);
    refused(pome_stream_set_volume(101), POME_ERROR_OUT_OF_RANGE);
    assert(pome_stream_set_volume(50) && pome_stream_write(samples, 4000));
    assert(pome_stream_queued() > 3000 && pome_stream_finish());
    pome_log("drive: played %d frames\n", 4000);
}

static void motion(void) {
    assert(pome_capture_pointer(true));
    puts("ready");
    next_key();
    int right, down;
    assert(pome_pointer_motion(&right, &down));
    printf("%d %d\n", right, down);
}

int main(int argc, char **argv) {
    const char *what = argv[1];
    if (!strcmp(what, "events")) events();
    if (!strcmp(what, "show")) show();
    if (!strcmp(what, "own-array")) own_array();
    if (!strcmp(what, "quick")) quick();
    if (!strcmp(what, "err") && !fopen(argv[2], "r")) warnx("%d", 1), err(2, "%s", argv[2]);
    if (!strcmp(what, "lines")) lines();
    if (!strcmp(what, "tabs")) tabs();
    if (!strcmp(what, "memory")) memory();
    if (!strcmp(what, "floats")) floats(atof(argv[2]));
    if (!strcmp(what, "paths")) paths();
    if (!strcmp(what, "stream")) stream();
    if (!strcmp(what, "motion")) motion();
    if (!strcmp(what, "date")) date();
    if (!strcmp(what, "free-twice")) free_twice();
    if (!strcmp(what, "null-file")) fgetc(fopen("absent", "r"));
    if (!strcmp(what, "assert")) insist(argc);
    return strcmp(what, "status") ? 0 : atoi(argv[2]);
}
