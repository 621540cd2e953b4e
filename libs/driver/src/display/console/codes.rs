//! The codes that a program prints to control a terminal, with their names in ECMA-48 and xterm.

// Control characters.
pub const BACKSPACE: u8 = 0x08;
pub const VERTICAL_TAB: u8 = 0x0B;
pub const FORM_FEED: u8 = 0x0C;
/// Selects the second character set.
pub const SHIFT_OUT: u8 = 0x0E;
/// Selects the first.
pub const SHIFT_IN: u8 = 0x0F;
/// This and the next abandon a sequence.
pub const CANCEL: u8 = 0x18;
pub const SUBSTITUTE: u8 = 0x1A;
pub const ESCAPE: u8 = 0x1B;

/// The byte after `ESC`, in a sequence of two.
pub mod esc {
    pub const SAVE_CURSOR: u8 = b'7';
    pub const RESTORE_CURSOR: u8 = b'8';
    /// Down a row, and scroll at the bottom.
    pub const INDEX: u8 = b'D';
    pub const NEXT_LINE: u8 = b'E';
    /// Up a row, and scroll at the top.
    pub const REVERSE_INDEX: u8 = b'M';
    pub const RESET: u8 = b'c';
}

/// The last character of a *control sequence*, which is `ESC [`, some numbers, and that.
pub mod csi {
    pub const INSERT_CHARACTERS: char = '@';
    pub const UP: char = 'A';
    pub const DOWN: char = 'B';
    pub const RIGHT: char = 'C';
    pub const LEFT: char = 'D';
    pub const NEXT_LINE: char = 'E';
    pub const PRECEDING_LINE: char = 'F';
    pub const COLUMN: char = 'G';
    pub const POSITION: char = 'H';
    pub const FORWARD_TAB: char = 'I';
    pub const ERASE_IN_DISPLAY: char = 'J';
    pub const ERASE_IN_LINE: char = 'K';
    pub const INSERT_LINES: char = 'L';
    pub const DELETE_LINES: char = 'M';
    pub const DELETE_CHARACTERS: char = 'P';
    pub const SCROLL_UP: char = 'S';
    pub const SCROLL_DOWN: char = 'T';
    pub const ERASE_CHARACTERS: char = 'X';
    pub const BACKWARD_TAB: char = 'Z';
    pub const COLUMN_ABSOLUTE: char = '`';
    pub const COLUMN_RELATIVE: char = 'a';
    pub const REPEAT: char = 'b';
    pub const DEVICE_ATTRIBUTES: char = 'c';
    pub const ROW_ABSOLUTE: char = 'd';
    pub const ROW_RELATIVE: char = 'e';
    pub const ROW_AND_COLUMN: char = 'f';
    pub const SET_MODE: char = 'h';
    pub const RESET_MODE: char = 'l';
    pub const GRAPHIC_RENDITION: char = 'm';
    pub const DEVICE_STATUS: char = 'n';
    pub const SCROLL_REGION: char = 'r';
    pub const SAVE_CURSOR: char = 's';
    pub const RESTORE_CURSOR: char = 'u';
}

// What to erase.
pub const TO_END: u16 = 0;
pub const TO_START: u16 = 1;
pub const ALL: u16 = 2;

// What `DEVICE_STATUS` asks for.
pub const REPORT_STATUS: u16 = 5;
pub const REPORT_CURSOR: u16 = 6;

// Modes. All but the first are *private*: their sequence has a `?` before the number.
pub const INSERT_MODE: u16 = 4;
pub const AUTO_WRAP: u16 = 7;
pub const SHOW_CURSOR: u16 = 25;
pub const ALTERNATE_SCREEN: [u16; 3] = [47, 1047, 1049];
