/* Snake. */

#include "../calls/keys.h"
#include "../calls/screen.h"
#include "../calls/speaker.h"
#include "../calls/timer.h"
#include "options.h"
#include "report.h"
// @solution
#include "round.h"
#include "sounds.h"
#include "view/view.h"

#define FRAME_TIME (20 * MILLISECOND)
/* After a longer stall the game goes on from where it was, and does not race to catch up. */
#define LONGEST_FRAME (250 * MILLISECOND)

static Options options;
static Round current;
static bool has_started, is_in_menu, is_automatic, wants_to_quit;

static bool can_continue(void) {
    return has_started && current.game.result == PLAYING;
}

static void open_menu(void) {
    is_in_menu = true;
    report_menu();
}

static void start_round(void) {
    /* The moment of the player's key is as good as random. */
    Random first = {options.has_seed ? options.seed : timer_now()};
    round_start(&current, options, has_started ? current.game.random : first);
    has_started = true;
    is_in_menu = false;
}

static void press_in_menu(Key key) {
    switch (key) {
    case KEY_LEFT: case KEY_A: options.apples -= options.apples > 1; break;
    case KEY_RIGHT: case KEY_D: options.apples += options.apples < MAX_APPLES; break;
    case KEY_ENTER: case KEY_ESCAPE: is_in_menu = !can_continue(); break;
    case KEY_R: start_round(); break;
    case KEY_Q: wants_to_quit = true; break;
    default: break;
    }
}

static void press_in_game(Key key) {
    switch (key) {
    case KEY_UP: case KEY_W: round_steer(&current, UP); break;
    case KEY_LEFT: case KEY_A: round_steer(&current, LEFT); break;
    case KEY_DOWN: case KEY_S: round_steer(&current, DOWN); break;
    case KEY_RIGHT: case KEY_D: round_steer(&current, RIGHT); break;
    case KEY_ESCAPE: open_menu(); break;
    default: break;
    }
}

static void press(Key key) {
    if (key == KEY_TAB) {
        is_automatic = !is_automatic;
    } else if (key == KEY_ENTER && !can_continue()) {
        start_round();
    } else if (is_in_menu) {
        press_in_menu(key);
    } else {
        press_in_game(key);
    }
}

static void show_frame(void) {
    static uint8_t pixels[SCREEN_HEIGHT * SCREEN_WIDTH];
    if (has_started) {
        view_round(pixels, &current, is_automatic, !is_in_menu);
    } else {
        view_title(pixels);
    }
    if (is_in_menu) view_menu(pixels, has_started, can_continue(), options.apples, is_automatic);
    screen_present(pixels);
}

static void play(void) {
    Microseconds last = timer_now();
    while (!wants_to_quit) {
        Microseconds now = timer_now();
        Microseconds elapsed = now - last < LONGEST_FRAME ? now - last : LONGEST_FRAME;
        last = now;

        KeyEvent event;
        while (keys_poll(&event)) {
            if (event.is_press) press(event.key);
        }
        if (!is_in_menu) round_advance(&current, elapsed, keys_is_down(KEY_SPACE), is_automatic);
        sounds_update(now);
        show_frame();
        timer_sleep_until(now + FRAME_TIME);
    }
}

int main(int argc, char **argv) {
    options = parse_options(argc, argv);
    if (!screen_open(view_palette())) {
        fputs("error: another program has the screen\n", stderr);
        return 1;
    }
    KeyEvent typed_earlier;
    while (keys_poll(&typed_earlier)) {}

    open_menu();
    play();
    speaker_silence();
    screen_close();
}
// @skeleton
//~
//~ int main(int argc, char **argv) {
//~     Options options = parse_options(argc, argv);
//~     /* TODO: the game. Add files as you like: every .c file here is compiled. */
//~     fprintf(stderr, "error: snake is not written yet, so it has none of its %d apples\n",
//~             options.apples);
//~     return 1;
//~ }
// @end
