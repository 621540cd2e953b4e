//! Text as editors on any system save it.

use encoding_rs::UTF_8;

/// Old Windows tools end a file with this.
const END_OF_FILE: char = '\x1a';
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Decodes UTF-8, or what a byte order mark names, and ends every line with `\n`. What cannot be
/// decoded becomes U+FFFD, which is a mistake in a step and does no harm in a comment.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = UTF_8.decode(bytes);
    // Files that were joined have a mark each.
    text.trim_end_matches(END_OF_FILE)
        .replace(BYTE_ORDER_MARK, "")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_the_same() {
        let text = "# é\n\nrun ls\n";
        for end in ["\n", "\r\n", "\r"] {
            let saved = text.replace('\n', end);
            let marked = format!("\u{feff}{saved}");
            assert_eq!(decode(saved.as_bytes()), text);
            assert_eq!(decode(marked.as_bytes()), text);
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes = Vec::from_iter(marked.encode_utf16().flat_map(order));
                assert_eq!(decode(&bytes), text);
            }
        }
    }
}
