/* A display driver: QEMU's standard card, through its linear framebuffer, at a byte a pixel. */

#include <pome.h>
#include <string.h>

/* The Bochs extensions to the VGA. */
#define DISPI_INDEX 0x1ce
#define DISPI_DATA 0x1cf
enum { XRES = 1, YRES, BPP, ENABLE };
#define ENABLED_WITHOUT_CLEARING 0x81

#define ATTRIBUTE 0x3c0
#define DAC_WRITE_INDEX 0x3c8
#define DAC_DATA 0x3c9
#define INPUT_STATUS 0x3da
#define SCREEN_ON 0x20

#define CELL_WIDTH 9
#define CELL_HEIGHT 16
#define CURSOR_TOP 14
#define TEXT_WIDTH (POME_COLUMNS * CELL_WIDTH)
#define SCALE 2

static uint8_t *framebuffer;
static const uint8_t *font;
/* The text in view, which is drawn again where the cursor comes and goes. */
static pome_cell text[POME_ROWS][POME_COLUMNS];
static int cursor_row = -1, cursor_column = -1;

static void write_register(uint16_t index, uint16_t value) {
    pome_out16(DISPI_INDEX, index);
    pome_out16(DISPI_DATA, value);
}

static void set_mode(int width, int height) {
    write_register(ENABLE, 0);
    write_register(XRES, width);
    write_register(YRES, height);
    write_register(BPP, 8);
    write_register(ENABLE, ENABLED_WITHOUT_CLEARING);
    pome_in8(INPUT_STATUS); /* This has the attribute port expect an index. */
    pome_out8(ATTRIBUTE, SCREEN_ON);
}

static const char *start(void) {
    framebuffer = (uint8_t *)pome_pci_memory(0);
    return framebuffer ? NULL : "the card has no framebuffer";
}

/* Makes it a plain VGA again. */
static void park(void) {
    write_register(ENABLE, 0);
}

static void enter_text(const uint8_t *glyphs) {
    font = glyphs;
    set_mode(TEXT_WIDTH, POME_ROWS * CELL_HEIGHT);
}

static void draw_cell(int row, int column) {
    pome_cell cell = text[row][column];
    bool has_cursor = row == cursor_row && column == cursor_column;
    /* The characters that draw lines go on into the ninth column. */
    bool is_line = cell.glyph >= 0xc0 && cell.glyph <= 0xdf;
    for (int y = 0; y < CELL_HEIGHT; y++) {
        int bits = has_cursor && y >= CURSOR_TOP ? 0xff : font[cell.glyph * CELL_HEIGHT + y];
        bits = bits << 1 | (is_line && (bits & 1));
        uint8_t *pixels = framebuffer + (row * CELL_HEIGHT + y) * TEXT_WIDTH + column * CELL_WIDTH;
        for (int x = 0; x < CELL_WIDTH; x++) {
            pixels[x] = bits & (0x100 >> x) ? cell.colors & 15 : cell.colors >> 4;
        }
    }
}

static void draw_row(int row, const pome_cell cells[POME_COLUMNS]) {
    memcpy(text[row], cells, sizeof text[row]);
    for (int column = 0; column < POME_COLUMNS; column++) draw_cell(row, column);
}

static void move_cursor(int row, int column) {
    int last_row = cursor_row, last_column = cursor_column;
    cursor_row = row;
    cursor_column = column;
    if (last_row >= 0) draw_cell(last_row, last_column);
    if (row >= 0) draw_cell(row, column);
}

static void enter_graphics(void) {
    set_mode(POME_WIDTH * SCALE, POME_HEIGHT * SCALE);
}

static void load_palette(const pome_color colors[256]) {
    pome_out8(DAC_WRITE_INDEX, 0);
    for (int i = 0; i < 256; i++) {
        uint8_t channels[] = {colors[i].red >> 2, colors[i].green >> 2, colors[i].blue >> 2};
        pome_out8_string(DAC_DATA, channels, sizeof channels);
    }
}

static void draw_frame(const uint8_t pixels[POME_WIDTH * POME_HEIGHT]) {
    uint8_t line[POME_WIDTH * SCALE];
    for (int y = 0; y < POME_HEIGHT; y++) {
        for (size_t x = 0; x < sizeof line; x++) line[x] = pixels[y * POME_WIDTH + x / SCALE];
        for (int copy = 0; copy < SCALE; copy++) {
            memcpy(framebuffer + (y * SCALE + copy) * sizeof line, line, sizeof line);
        }
    }
}

int main(void) {
    pome_serve_display(&(pome_display_driver){
        .start = start,
        .park = park,
        .enter_text = enter_text,
        .draw_row = draw_row,
        .move_cursor = move_cursor,
        .enter_graphics = enter_graphics,
        .load_palette = load_palette,
        .draw_frame = draw_frame,
    });
}
