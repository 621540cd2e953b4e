//! The flags that a stranger's `compile_flags.txt` may have. Others could load a plugin, start a
//! program, or read and write files.

use std::path::Path;

use crate::sandbox::within;

#[rustfmt::skip]
const EXACT: &[&str] = &[
    "-O", "-O0", "-O1", "-O2", "-O3", "-Os", "-Og", "-Oz", "-Ofast", "-g", "-g1", "-g2", "-g3",
    "-ggdb", "-w", "-ansi", "-pedantic", "-pedantic-errors", "-xc", "-xc++", "-lm", "-ffreestanding",
];
/// Each after `-f` or `-fno-`.
#[rustfmt::skip]
const FEATURES: &[&str] = &[
    "builtin", "common", "fast-math", "gnu89-inline", "inline", "ms-extensions", "permissive",
    "rtti", "short-enums", "signed-char", "strict-aliasing", "strict-overflow", "trapv",
    "unroll-loops", "unsigned-char", "wrapv",
];
/// The value of these follows at once, or is the next argument.
const MACRO_FLAGS: [&str; 2] = ["-D", "-U"];
pub const PATH_FLAGS: [&str; 5] = ["-I", "-isystem", "-iquote", "-idirafter", "-include"];

/// Sorts `flags` into those that are allowed and the others. Their paths start at `folder`, and
/// must stay in `root`.
pub fn partition(flags: Vec<String>, root: &Path, folder: &Path) -> (Vec<String>, Vec<String>) {
    let (mut allowed, mut refused) = (Vec::new(), Vec::new());
    let mut flags = flags.into_iter();
    while let Some(mut flag) = flags.next() {
        if MACRO_FLAGS.contains(&flag.as_str()) || PATH_FLAGS.contains(&flag.as_str()) {
            flag += &flags.next().unwrap_or_default();
        }
        match is_allowed(&flag, root, folder) {
            true => allowed.push(flag),
            false => refused.push(flag),
        }
    }
    (allowed, refused)
}

fn is_allowed(flag: &str, root: &Path, folder: &Path) -> bool {
    let after = |starts: &[&str]| starts.iter().find_map(|start| flag.strip_prefix(start));
    // A compiler takes `@name` for a file of more flags, and `=name` for a path of the system's.
    let starts_name = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    if let Some(definition) = after(&MACRO_FLAGS) {
        definition.trim_start().starts_with(starts_name)
    } else if let Some(path) = after(&PATH_FLAGS) {
        path.starts_with(starts_name) && within(root, folder, path.as_ref()).is_some()
    } else if let Some(name) = after(&["-W", "-std="]) {
        // With a comma, as in `-Wl,`, the rest would go to another tool.
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-+=:".contains(letter);
        name.chars().all(is_plain)
    } else if let Some(feature) = after(&["-fno-", "-f"]) {
        FEATURES.contains(&feature) || EXACT.contains(&flag)
    } else {
        EXACT.contains(&flag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sort(flags: &str) -> (String, String) {
        let flags = flags.split(' ').map(String::from).collect();
        let (allowed, refused) = partition(flags, "/work".as_ref(), "/work/client".as_ref());
        (allowed.join(" "), refused.join(" "))
    }

    #[test]
    fn usual_flags_pass() {
        let usual = "-Wall -Werror=vla -std=c++20 -O0 -DA=\"/b,c\" -UX -Isrc/x -I.. -fno-common";
        assert_eq!(sort(usual), (usual.into(), String::new()));
        assert_eq!(sort("-include a.h -D X").0, "-includea.h -DX");
    }

    #[test]
    fn none_passes_that_reaches_outside() {
        for flags in [
            "-fplugin=./a.so -fpass-plugin=a.so -B. -wrapper sh -specs=a @more --config=a",
            "-Wl,-T,a -Wa,-Ia -Wp,-include,/a -Xclang -load -Xassembler a",
            "-o /a -MF/a -save-temps -fdump-tree-all=/a --sysroot=/ -imacros/a",
            "-I/etc -I../.. -Ia/../../../work -I=/a -I$SYSROOT -I@more -D@more",
            "-include /etc/passwd -include-pch a -isystem ../../other -D @more -I",
        ] {
            assert_eq!(sort(flags).0, "", "{flags}");
        }
    }
}
