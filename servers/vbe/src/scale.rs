//! Makes a line of the picture three times as wide and as high, 16 pixels at a time with SSE2.

use pome_driver::display::WIDTH;

pub const SCALE: usize = 3;
/// The bytes that one line becomes.
pub const SCALED_SIZE: usize = WIDTH * SCALE * SCALE;

pub type Line = [u8; WIDTH];

/// Writes `line` to `scaled` at its new size, and to `copy` as it is.
///
/// # Safety
/// [`SCALED_SIZE`] bytes at `scaled` may be written.
#[inline(always)]
pub unsafe fn scale(line: &Line, copy: &mut Line, scaled: *mut u8) {
    // SSE2 shuffles words but not bytes, so each pixel is widened to a word and packed again.
    // Four pixels `abcd` become `aaab`, `bbcc` and `cddd`, and a register holds two of those.
    //
    // SAFETY: the caller's promise. Compiled code never uses these registers on Pome's target.
    unsafe {
        core::arch::asm!(
            ".set AAAB, 0x40; .set BBCC, 0xA5; .set CDDD, 0xFE",
            ".set LOW_TWICE, 0x44; .set HIGH_TWICE, 0xEE",
            "pxor xmm7, xmm7",
            ".set .Lx, 0",
            ".rept {WIDTH} / 16",
            "movdqu xmm0, [{line} + .Lx]",
            "movdqu [{copy} + .Lx], xmm0",
            "movdqa xmm1, xmm0",
            "punpcklbw xmm0, xmm7",
            "punpckhbw xmm1, xmm7",

            "pshufd xmm2, xmm0, LOW_TWICE;  pshuflw xmm2, xmm2, AAAB; pshufhw xmm2, xmm2, BBCC",
            "                               pshuflw xmm3, xmm0, CDDD; pshufhw xmm3, xmm3, AAAB",
            "pshufd xmm0, xmm0, HIGH_TWICE; pshuflw xmm0, xmm0, BBCC; pshufhw xmm0, xmm0, CDDD",
            "pshufd xmm4, xmm1, LOW_TWICE;  pshuflw xmm4, xmm4, AAAB; pshufhw xmm4, xmm4, BBCC",
            "                               pshuflw xmm5, xmm1, CDDD; pshufhw xmm5, xmm5, AAAB",
            "pshufd xmm1, xmm1, HIGH_TWICE; pshuflw xmm1, xmm1, BBCC; pshufhw xmm1, xmm1, CDDD",
            "packuswb xmm2, xmm3",
            "packuswb xmm0, xmm4",
            "packuswb xmm5, xmm1",

            ".irp row, 0, 1, 2",
            r".set .Lat, 3 * (\row * {WIDTH} + .Lx)",
            "movdqu [{scaled} + .Lat], xmm2",
            "movdqu [{scaled} + .Lat + 16], xmm0",
            "movdqu [{scaled} + .Lat + 32], xmm5",
            ".endr",
            ".set .Lx, .Lx + 16",
            ".endr",
            line = in(reg) line,
            copy = in(reg) copy,
            scaled = in(reg) scaled,
            WIDTH = const WIDTH,
            options(nostack, preserves_flags),
        );
    }
}
