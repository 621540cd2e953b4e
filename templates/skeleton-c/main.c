/* A square that the arrow keys move. Escape ends it. */

#include <pome.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 20 };
enum { BACKGROUND, SQUARE };
static const pome_color palette[] = {{0, 0, 96}, {255, 255, 255}};

static void draw(uint8_t *pixels, int x, int y) {
    memset(pixels, BACKGROUND, POME_WIDTH * POME_HEIGHT);
    for (int row = y; row < y + SIDE; row++) {
        memset(&pixels[row * POME_WIDTH + x], SQUARE, SIDE);
    }
    pome_screen_present();
}

static pome_key next_key(void) {
    pome_event event;
    while (pome_wait_event(&event)) {
        if (event.type == POME_EVENT_KEY_DOWN || event.type == POME_EVENT_KEY_REPEAT) {
            return event.key;
        }
    }
    return POME_KEY_ESCAPE;
}

int main(void) {
    puts("Hello from skeleton-c");
    uint8_t *pixels = pome_screen_open();
    if (!pixels) {
        fprintf(stderr, "error: %s\n", pome_error_text(pome_last_error()));
        return 1;
    }
    pome_screen_set_palette(0, palette, 2);

    int x = 160, y = 100;
    for (;;) {
        draw(pixels, x, y);
        switch (next_key()) {
        case POME_KEY_LEFT:
            if (x > 0) x -= SIDE;
            break;
        case POME_KEY_RIGHT:
            if (x < POME_WIDTH - SIDE) x += SIDE;
            break;
        case POME_KEY_UP:
            if (y > 0) y -= SIDE;
            break;
        case POME_KEY_DOWN:
            if (y < POME_HEIGHT - SIDE) y += SIDE;
            break;
        case POME_KEY_ESCAPE:
            return 0;
        default:
            continue;
        }
        printf("moved to x=%d y=%d\n", x, y);
        pome_tone(440, 40);
    }
}
