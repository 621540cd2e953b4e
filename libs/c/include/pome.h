/* Keys, the pointer, time, sound, the screen and services, for C and C++ programs on Pome.
 *
 *     #include <pome.h>
 *     #include <stdio.h>
 *     #include <string.h>
 *
 *     int main(void) {
 *         uint8_t *pixels = pome_screen_open();
 *         if (!pixels) {
 *             puts(pome_error_text(pome_last_error()));
 *             return 1;
 *         }
 *         memset(pixels, 2, POME_WIDTH * POME_HEIGHT);
 *         pome_tone(440, 200);
 *         pome_event event;
 *         while (pome_wait_event(&event) && event.type != POME_EVENT_KEY_DOWN) {}
 *     }
 *
 * Each function is a message to a ring-3 driver. A driver may be restarted or replaced at any
 * moment, and a program sees nothing of it but a short delay.
 *
 * The first use of keys, sound or screen takes all three until the program ends. However it ends,
 * the console returns and the sound stops.
 *
 * Names that begin with pome_ or POME_ are reserved.
 */

#ifndef POME_H
#define POME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum pome_error {
    POME_OK = 0,
    POME_ERROR_UNKNOWN_OPERATION = 1, /* The server has no such operation. */
    POME_ERROR_OUT_OF_RANGE = 2,  /* An argument is outside its stated range. */
    POME_ERROR_NOT_PERMITTED = 3, /* system.toml does not let this program do that. */
    POME_ERROR_NO_FOCUS = 4,      /* Another program holds the screen, keys and sound. */
    POME_ERROR_BUSY = 5,          /* The server has no room just now. */
    POME_ERROR_DRIVER_FAILED = 6, /* The driver died of this request, twice. */
    POME_ERROR_MISALIGNED = 7,    /* An address is not a multiple of 4096. */
    POME_ERROR_NOT_USER_ADDRESS = 8, /* An address is the kernel's, or too near to null. */
    POME_ERROR_OCCUPIED = 9,         /* Something is mapped at an address already. */
    POME_ERROR_OUT_OF_MEMORY = 10,
    POME_ERROR_SCREEN_OPEN = 11,  /* The screen is in graphics mode already. */
    POME_ERROR_NO_SERVER = 13,    /* The system has no such role, or nothing serves it now. */
    POME_ERROR_WRONG_PROTOCOL = 14, /* The server was built with other operations. */
    POME_ERROR_NOT_YET = 15,        /* From pome_try_call: the server cannot answer yet. */
    POME_ERROR_TOO_MANY_CALLS = 16, /* A server has made 1,024 calls in one callback. */
    POME_ERROR_BAD_REPLY = 17,      /* The server answered with a label above 65535. */
    POME_ERROR_UNSUPPORTED = 18,    /* The present driver cannot do that. */
    POME_ERROR_SCREEN_CLOSED = 64,  /* The screen is not in graphics mode. */
    POME_ERROR_STREAM_CLOSED = 65   /* No stream of samples is open. */
} pome_error;

/* Why the latest function that can fail returned false or NULL. POME_OK if it did not fail. */
pome_error pome_last_error(void);

/* A phrase for people, such as "out of memory". It lasts until the next call. */
const char *pome_error_text(pome_error error);

/* Adds a line to the log on COM1, as printf would format it. It never waits, so any driver may. */
__attribute__((format(printf, 1, 2))) void pome_log(const char *format, ...);

/* ---- Time ---- */

/* Nanoseconds: a length of time, or a moment counted from boot. */
typedef int64_t pome_time;

#define POME_MILLISECOND ((pome_time)1000000)
#define POME_SECOND ((pome_time)1000000000)

/* The monotonic clock. It never steps back. For the date, see <time.h>. */
pome_time pome_now(void);

/* These wait without using the CPU. They return at once if the time has passed. */
void pome_sleep(pome_time duration);
void pome_sleep_until(pome_time deadline);

/* ---- Keys and the pointer ---- */

/* A physical key, named for its place on a US keyboard. The values follow the rows, so neither
 * the letters nor the digits are in order. */
typedef enum pome_key {
    POME_KEY_ESCAPE, POME_KEY_F1, POME_KEY_F2, POME_KEY_F3, POME_KEY_F4, POME_KEY_F5, POME_KEY_F6,
    POME_KEY_F7, POME_KEY_F8, POME_KEY_F9, POME_KEY_F10, POME_KEY_F11, POME_KEY_F12,
    POME_KEY_PRINT_SCREEN, POME_KEY_SYSRQ, POME_KEY_SCROLL_LOCK, POME_KEY_PAUSE,
    POME_KEY_GRAVE, POME_KEY_1, POME_KEY_2, POME_KEY_3, POME_KEY_4, POME_KEY_5, POME_KEY_6,
    POME_KEY_7, POME_KEY_8, POME_KEY_9, POME_KEY_0, POME_KEY_MINUS, POME_KEY_EQUALS,
    POME_KEY_BACKSPACE, POME_KEY_INSERT, POME_KEY_HOME, POME_KEY_PAGE_UP, POME_KEY_NUM_LOCK,
    POME_KEY_NUMPAD_DIVIDE, POME_KEY_NUMPAD_MULTIPLY, POME_KEY_NUMPAD_SUBTRACT,
    POME_KEY_TAB, POME_KEY_Q, POME_KEY_W, POME_KEY_E, POME_KEY_R, POME_KEY_T, POME_KEY_Y,
    POME_KEY_U, POME_KEY_I, POME_KEY_O, POME_KEY_P, POME_KEY_LEFT_BRACKET, POME_KEY_RIGHT_BRACKET,
    POME_KEY_NON_US_BACKSLASH, POME_KEY_BACKSLASH,
    POME_KEY_DELETE, POME_KEY_END, POME_KEY_PAGE_DOWN, POME_KEY_NUMPAD_7, POME_KEY_NUMPAD_8,
    POME_KEY_NUMPAD_9, POME_KEY_NUMPAD_ADD,
    POME_KEY_CAPS_LOCK, POME_KEY_A, POME_KEY_S, POME_KEY_D, POME_KEY_F, POME_KEY_G, POME_KEY_H,
    POME_KEY_J, POME_KEY_K, POME_KEY_L, POME_KEY_SEMICOLON, POME_KEY_APOSTROPHE, POME_KEY_ENTER,
    POME_KEY_NUMPAD_4, POME_KEY_NUMPAD_5, POME_KEY_NUMPAD_6,
    POME_KEY_LEFT_SHIFT, POME_KEY_Z, POME_KEY_X, POME_KEY_C, POME_KEY_V, POME_KEY_B, POME_KEY_N,
    POME_KEY_M, POME_KEY_COMMA, POME_KEY_PERIOD, POME_KEY_SLASH, POME_KEY_RIGHT_SHIFT,
    POME_KEY_UP, POME_KEY_NUMPAD_1, POME_KEY_NUMPAD_2, POME_KEY_NUMPAD_3, POME_KEY_NUMPAD_ENTER,
    POME_KEY_LEFT_CONTROL, POME_KEY_LEFT_WIN, POME_KEY_LEFT_ALT, POME_KEY_SPACE, POME_KEY_RIGHT_ALT,
    POME_KEY_RIGHT_WIN, POME_KEY_MENU, POME_KEY_RIGHT_CONTROL,
    POME_KEY_LEFT, POME_KEY_DOWN, POME_KEY_RIGHT, POME_KEY_NUMPAD_0, POME_KEY_NUMPAD_PERIOD,
    POME_KEY_OEM_9, POME_KEY_OEM_10, POME_KEY_OEM_11, POME_KEY_OEM_12, POME_KEY_OEM_13,
    POME_KEY_PREV_TRACK, POME_KEY_NEXT_TRACK, POME_KEY_MUTE, POME_KEY_CALCULATOR, POME_KEY_PLAY,
    POME_KEY_STOP, POME_KEY_VOLUME_DOWN, POME_KEY_VOLUME_UP, POME_KEY_WWW_HOME,
    POME_KEY_COUNT
} pome_key;

/* The pointer's buttons, as bits. */
#define POME_BUTTON_LEFT 1
#define POME_BUTTON_RIGHT 2
#define POME_BUTTON_MIDDLE 4

typedef enum pome_event_type {
    POME_EVENT_NONE,
    POME_EVENT_KEY_DOWN,
    POME_EVENT_KEY_REPEAT, /* The key is still down, and the keyboard repeated it. */
    POME_EVENT_KEY_UP,
    POME_EVENT_POINTER, /* The pointer moved, or its buttons or wheel did. */
    POME_EVENT_OVERFLOW /* Too many events went unread, and some after this point were dropped.
                           The release of a key whose press was reported never is. */
} pome_event_type;

/* Something that the user did. Fields that do not belong to the type are zero. */
typedef struct pome_event {
    pome_event_type type;

    pome_key key;
    /* The code point that the key typed in the US layout, or 0. Ctrl with a letter types a
     * control character. */
    uint32_t character;

    int x, y;    /* On the 320x200 picture, from its top left. */
    int buttons; /* The POME_BUTTON_ bits of those that are down now. */
    int wheel;   /* Clicks since the last event. Positive is toward the user. */

    pome_time time;
} pome_event;

/* These take the next event, in the order that they happened. If there is none or the call fails,
 * they return false and set the type to POME_EVENT_NONE. Ctrl+C ends the program. */
bool pome_poll_event(pome_event *event); /* Does not wait. */
bool pome_wait_event(pome_event *event);
bool pome_wait_event_until(pome_event *event, pome_time deadline);

/* Whether a key is down at this moment, whether or not its events have been read. */
bool pome_key_held(pome_key key);

/* Has the pointer go on moving at the screen's edge, as for steering or aiming, or ends that. In a
 * window, QEMU then grabs the mouse at the next click. */
bool pome_capture_pointer(bool wanted);

/* How far the pointer has moved since the last call of either of these. */
bool pome_pointer_motion(int *right, int *down);

/* ---- Sound ----
 *
 * There is one voice. An effect cuts in over the music, which keeps its time meanwhile. These
 * functions copy their notes and return at once. A pitch outside 20 to 15,000 Hz, or a tune of
 * more than POME_MAX_NOTES, is POME_ERROR_OUT_OF_RANGE and changes nothing. The PC speaker needs
 * 30 ms to sound a note. */

#define POME_MAX_NOTES 1024

typedef struct pome_note {
    uint32_t hertz; /* 0 for a rest. */
    uint32_t milliseconds;
} pome_note;

/* These play once, in place of any other effect. */
bool pome_tone(uint32_t hertz, uint32_t milliseconds);
bool pome_play(const pome_note *notes, size_t count);

/* Plays over and over, in place of any other music. */
bool pome_music(const pome_note *notes, size_t count);

bool pome_stop_music(void); /* Lets an effect finish. */
bool pome_stop_sound(void); /* Stops both. */

/* ---- Sampled sound ----
 *
 * One stream of 16-bit samples is mixed with the notes. A frame is one sample for each channel,
 * left first. The stream goes on when the driver is restarted or swapped. */

#define POME_STREAM_CAPACITY 16384 /* How many frames can wait to be played. */

/* Whether the present driver can play samples. The PC speaker cannot. */
bool pome_can_stream(void);

/* `rate` is from 8,000 to 48,000 frames a second, and `channels` is 1 or 2. */
bool pome_stream_open(uint32_t rate, int channels);

/* Sleeps only while there is no room for the frames. */
bool pome_stream_write(const int16_t *samples, size_t frames);

/* How many frames have yet to be played. A game keeps this to a tenth of a second or so, since new
 * samples wait behind them. */
size_t pome_stream_queued(void);

/* From 0 to 100, which is where it starts. It holds for what is queued too. */
bool pome_stream_set_volume(int percent);

bool pome_stream_finish(void); /* Sleeps until all has been played, and closes the stream. */
void pome_stream_close(void);  /* Closes it at once. */

/* ---- The screen ---- */

#define POME_WIDTH 320
#define POME_HEIGHT 200

/* From 0 to 255 in each channel. A VGA shows the top six bits. */
typedef struct pome_color {
    uint8_t red, green, blue;
} pome_color;

/* Switches to mode 13h, black and in the standard VGA palette. Returns the palette index of each
 * pixel, row by row from the top left, or NULL. What is written there appears by itself, until
 * the first pome_screen_present. */
uint8_t *pome_screen_open(void);

/* The same, with the pixels in the 64 KiB at an address of your choice: a multiple of 4096 where
 * nothing is mapped. 0xA0000 will do, and so will anything from 2 GiB to 100 TiB. */
uint8_t *pome_screen_open_at(uintptr_t address);

/* Shows the pixels as they are now. From then on, only presented frames appear. */
bool pome_screen_present(void);

/* Shows an array of your own, of POME_WIDTH * POME_HEIGHT bytes at any address, as the next frame.
 * It opens the screen if need be. The pixels are copied, so call it again after each change. */
bool pome_screen_show(const uint8_t *pixels);

/* Sets `count` colours from entry `first` on, at once. There are 256 entries. */
bool pome_screen_set_palette(size_t first, const pome_color *colors, size_t count);

/* Switches back to the console, as it was, and unmaps the pixels. Does nothing if it is there. */
void pome_screen_close(void);

/* ---- Text on the screen ----
 *
 * The font has ASCII and, in UTF-8, the arrows and ◀ ▶ × ÷ ✓ ★. Anything else is drawn as "?".
 * Capitals are 7 pixels high, and digits 5 wide with a gap of 1. A scale of 2 doubles all sizes. */

#define POME_LINE_HEIGHT 10

/* Draws into the screen's pixels, or into any array of that size, with the top left of the first
 * capital at x and y. "\n" starts a new line. What falls outside the screen is left out, and the
 * background stays. For a number, use snprintf first. */
void pome_draw_text(uint8_t *pixels, int x, int y, const char *text, uint8_t color, int scale);

/* The width of the widest line, in pixels. */
int pome_text_width(const char *text, int scale);

/* ---- Calling a service ----
 *
 * A program may connect to the roles that its pome.toml lists in `calls`. */

/* A request or a reply. The label goes from 0 to 65535, and says what is asked or how it went. */
typedef struct pome_message {
    uint64_t label, words[8];
} pome_message;

typedef struct pome_service pome_service;

/* Makes this program a client of the role, until it ends. Asking again gives the same pointer. */
pome_service *pome_connect(const char *role);

/* Sends the request, and replaces it with the reply. If the server says "not yet", this sleeps
 * until it is woken, and asks again. If it fails, the message stays as it was. */
bool pome_call(pome_service *service, pome_message *m);

/* The same, but "not yet" is the error POME_ERROR_NOT_YET. */
bool pome_try_call(pome_service *service, pome_message *m);

/* The role's `buffer_kib` of memory that this program shares with the server, or NULL. */
void *pome_buffer(pome_service *service);

/* Numbers a role's operations from 0, and names them for the trace. Put it in a header that the
 * server and its clients share, and the build also checks that they agree:
 *
 *     POME_OPERATIONS("counter", COUNTER_ADD, COUNTER_GET);
 */
#define POME_OPERATIONS(role, ...)                                                                 \
    __attribute__((used, section(".pome.protocols"))) static const char POME_JOIN_(                \
        pome_protocol_, __COUNTER__)[] =                                                           \
        role "\n" __FILE__ ":" POME_TEXT_(__LINE__) "\n" #__VA_ARGS__ "\n\n0";                     \
    enum { __VA_ARGS__ }

#define POME_JOIN_(a, b) POME_JOIN_NOW_(a, b)
#define POME_JOIN_NOW_(a, b) a##b
#define POME_TEXT_(a) POME_TEXT_NOW_(a)
#define POME_TEXT_NOW_(a) #a

/* ---- Being a service ----
 *
 * The server may be killed at any instruction, and is then started again from main. What a
 * callback does to pome_state() counts wholly or not at all, and once. So do its calls to other
 * services. All other variables start afresh. */

/* Never 0, and never given to another client. It can be kept in the state. */
typedef uint64_t pome_client;

/* Any member may be NULL. */
typedef struct pome_server {
    /* Returns true when m has become the reply, or false for "not yet". */
    bool (*called)(pome_client client, pome_message *m);
    /* A client has ended, in whatever way. Its buffer lasts until this returns. */
    void (*client_ended)(pome_client client);
    /* One of the program's IRQs, or its PCI device's, may have been raised. */
    void (*interrupted)(void);
} pome_server;

/* Serves the role that pome.toml names in `serves`. */
__attribute__((noreturn)) void pome_serve(const pome_server *server);

/* The role's `state_kib` of saved state, which is zeros at boot, or NULL. Every server of the role
 * has it at the same address. */
void *pome_state(void);

/* What the client has from pome_buffer, or NULL. */
void *pome_client_buffer(pome_client client);

/* Has a client that was told "not yet" ask again. It does no harm to any other. */
void pome_wake(pome_client client);

/* ---- Hardware ----
 *
 * A program that touches a port or memory which its pome.toml does not grant is ended. */

uint8_t pome_in8(uint16_t port);
uint16_t pome_in16(uint16_t port);
uint32_t pome_in32(uint16_t port);
void pome_out8(uint16_t port, uint8_t value);
void pome_out16(uint16_t port, uint16_t value);
void pome_out32(uint16_t port, uint32_t value);

/* These move `count` values through one port, by one string instruction. */
void pome_in8_string(uint16_t port, uint8_t *values, size_t count);
void pome_in16_string(uint16_t port, uint16_t *values, size_t count);
void pome_in32_string(uint16_t port, uint32_t *values, size_t count);
void pome_out8_string(uint16_t port, const uint8_t *values, size_t count);
void pome_out16_string(uint16_t port, const uint16_t *values, size_t count);
void pome_out32_string(uint16_t port, const uint32_t *values, size_t count);

/* Where the program finds a physical address of its `memory`. */
volatile void *pome_device_memory(uint32_t physical);

/* These are of the first device that has an id in the program's `pci`. */
volatile void *pome_pci_memory(int bar); /* NULL if that BAR has no memory. */
uint16_t pome_pci_ports(int bar);        /* The first of them, or 0 if that BAR has no ports. */
uint32_t pome_pci_config(uint8_t offset); /* The 32 bits of configuration space that hold it. */

/* The role's `dma_kib` of memory, or NULL, and the address to give the device. It keeps what the
 * last driver left there. This also lets the device reach memory, which it cannot since the last
 * driver ended. So first stop whatever that one had it doing. */
void *pome_dma(uint64_t *physical);

/* Sleeps until the PCI device may have interrupted, in the middle of a callback. */
void pome_wait_for_interrupt(void);

/* ---- Being the sound or the display driver ----
 *
 * Pome keeps the tunes, the console and the picture, and has a new driver play or draw them again.
 * Any member may be NULL. Each kind starts with the same two:
 *
 * start  Takes the hardware over, from any state that a dead driver could leave it in. It returns
 *        NULL, or says why it cannot.
 * park   Leaves the hardware quiet for another driver. It is called in a fresh task, without start.
 */

typedef struct pome_sound_driver {
    const char *(*start)(void);
    void (*park)(void);
    /* Starts a note in place of any other. The next call comes after that time at the latest. */
    void (*play)(uint32_t hertz, uint32_t milliseconds);
    void (*silence)(void);
    void (*interrupted)(void);
} pome_sound_driver;

__attribute__((noreturn)) void pome_serve_sound(const pome_sound_driver *driver);

#define POME_COLUMNS 80
#define POME_ROWS 25

typedef struct pome_cell {
    uint8_t glyph;  /* In code page 437. */
    uint8_t colors; /* The background in the high four bits, and the foreground in the low. */
} pome_cell;

typedef struct pome_display_driver {
    const char *(*start)(void);
    void (*park)(void);
    /* The palette and every row come next. The font lasts, and has 16 bytes for each glyph, with
     * the top bit leftmost. It comes from the video BIOS, so grant the 64 KiB at 0xc0000. */
    void (*enter_text)(const uint8_t *font);
    void (*draw_row)(int row, const pome_cell cells[POME_COLUMNS]);
    void (*move_cursor)(int row, int column); /* Both are -1 to hide it. */
    /* The palette and a frame come next. */
    void (*enter_graphics)(void);
    void (*load_palette)(const pome_color colors[256]);
    void (*draw_frame)(const uint8_t pixels[POME_WIDTH * POME_HEIGHT]);
} pome_display_driver;

__attribute__((noreturn)) void pome_serve_display(const pome_display_driver *driver);

#ifdef __cplusplus
}
#endif

#endif
