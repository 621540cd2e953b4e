//! Makes sources that compile on Windows compile here too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use pome_build::c;
use pome_build::sandbox::within;

use super::submission::Files;

/// Old editors end a file with this.
const END_OF_FILE: u8 = 0x1a;

/// A legacy code page needs no mending, since a C compiler passes its bytes on.
pub fn mend(files: &mut Files) {
    let by_lowercase =
        BTreeMap::from_iter(files.keys().map(|path| (lowercase(path), path.clone())));
    let exact = Vec::from_iter(files.keys().cloned());
    for (path, bytes) in files.iter_mut() {
        let is_c = c::is_source(path) || c::is_header(path);
        let is_rust = path.extension() == Some("rs".as_ref()) || path.ends_with("Cargo.toml");
        if !(is_c || is_rust) || path.iter().any(|part| part == "data") {
            continue;
        }
        if let Some((encoding, _)) = Encoding::for_bom(bytes) {
            *bytes = encoding.decode(bytes).0.into_owned().into_bytes();
        }
        bytes.pop_if(|last| *last == END_OF_FILE);
        if is_c {
            let lines = bytes.split_inclusive(|&byte| byte == b'\n');
            let mend = |line: &[u8]| {
                mend_include(line, path, &exact, &by_lowercase).unwrap_or_else(|| line.into())
            };
            *bytes = lines.flat_map(mend).collect();
        }
    }
}

fn lowercase(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

/// On Windows, the name in an `#include` may be in any case and have backslashes.
fn mend_include(
    line: &[u8],
    file: &Path,
    exact: &[PathBuf],
    by_lowercase: &BTreeMap<PathBuf, PathBuf>,
) -> Option<Vec<u8>> {
    let directive = line
        .trim_ascii_start()
        .strip_prefix(b"#")?
        .trim_ascii_start();
    let quoted = directive.strip_prefix(b"include")?.trim_ascii_start();
    let (opening, rest) = quoted
        .split_first()
        .filter(|(first, _)| b"\"<".contains(first))?;
    let length = rest.iter().position(|byte| b"\">".contains(byte))?;
    let name = str::from_utf8(&rest[..length]).ok()?.replace('\\', "/");

    let folders = file.ancestors().skip(1);
    let folders = folders.flat_map(|folder| [folder.to_owned(), folder.join("include")]);
    let mut places = folders.filter_map(|folder| within("".as_ref(), &folder, name.as_ref()));
    let real = places.find_map(|place| match exact.binary_search(&place) {
        Ok(index) => Some(&exact[index]),
        Err(_) => by_lowercase.get(&lowercase(&place)),
    });
    let mended = match real {
        Some(real) if real.ends_with(name.trim_start_matches("../")) => name,
        Some(real) => {
            let up = "../".repeat(file.iter().count() - 1);
            let path = real.to_str()?.replace('\\', "/");
            let start = &line[..line.len() - quoted.len()];
            return Some(
                [
                    start,
                    format!("\"{up}{path}\"").as_bytes(),
                    &rest[length + 1..],
                ]
                .concat(),
            );
        }
        // Such as `<STDIO.H>`.
        None if *opening == b'<' && !name.contains(char::is_lowercase) => name.to_lowercase(),
        None => name,
    };
    Some(
        [
            &line[..line.len() - rest.len()],
            mended.as_bytes(),
            &rest[length..],
        ]
        .concat(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(source: impl Into<Vec<u8>>) -> Vec<u8> {
        let others = ["GAME.H", "src/Util/Rand.h", "src/a.h", "src/A.h"];
        let mut files = Files::from(others.map(|name| (name.into(), Vec::new())));
        files.insert("src/MAIN.C".into(), source.into());
        mend(&mut files);
        files[Path::new("src/MAIN.C")].clone()
    }

    #[test]
    fn an_include_finds_its_file_in_any_case() {
        for (line, expected) in [
            (
                "#include \"game.h\" // é\r\n",
                "#include \"../GAME.H\" // é\r\n",
            ),
            (
                " # include \"util\\rand.h\"",
                " # include \"../src/Util/Rand.h\"",
            ),
            ("#include \"Util\\Rand.h\"", "#include \"Util/Rand.h\""),
            ("#include <STDIO.H>\n", "#include <stdio.h>\n"),
        ] {
            assert_eq!(mended(line), expected.as_bytes(), "{line}");
        }
        let right =
            "#include \"a.h\"\n#include \"A.h\"\n#include \"../GAME.H\"\n#include \"../../x\"";
        assert_eq!(mended(right), right.as_bytes());
    }

    #[test]
    fn utf_16_is_decoded_and_a_code_page_is_kept() {
        let utf_16 = "\u{feff}é\r\n".encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(mended(Vec::from_iter(utf_16)), "é\r\n".as_bytes());
        assert_eq!(mended(b"// caf\xe9\r\n\x1a"), b"// caf\xe9\r\n");
    }
}
