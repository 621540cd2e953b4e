//! What every host must be able to check out.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

fn is_refused_by_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap().trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    ["aux", "con", "nul", "prn", "conin$", "conout$"].contains(&stem.as_str())
        || port.is_some_and(|number| number.len() == 1 && number.parse::<u8>().is_ok())
        || name.ends_with(['.', ' '])
        || name.contains(|letter: char| letter.is_control() || r#"<>:"\|?*"#.contains(letter))
}

#[test]
fn the_names_that_windows_refuses_are_known() {
    for name in [
        "com2.rs",
        "AUX",
        "nul.tar.gz",
        "Lpt1.c",
        "a:b",
        "why?",
        "end.",
    ] {
        assert!(is_refused_by_windows(name), "{name}");
    }
    for name in ["com.rs", "com10.rs", "console.rs", "my-aux.c", ".ci"] {
        assert!(!is_refused_by_windows(name), "{name}");
    }
}

#[test]
fn windows_and_macos_can_check_out_every_file() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let is_kept = |entry: &DirEntry| {
        let generated = [".git", ".pome", "target"];
        generated.iter().all(|&name| entry.file_name() != name)
    };
    let mut paths = BTreeSet::new();
    for entry in WalkDir::new(root)
        .min_depth(1)
        .into_iter()
        .filter_entry(is_kept)
    {
        let entry = entry.unwrap();
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path().display());
        assert!(!is_refused_by_windows(&name), "Windows refuses {path}");
        assert!(
            !entry.path_is_symlink(),
            "Windows makes a file of the link {path}"
        );
        let is_new = paths.insert(path.to_string().to_lowercase());
        assert!(is_new, "{path} differs from another only in case");
    }
    assert!(paths.iter().any(|path| path.ends_with("system.toml")));
}
