use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=program.ld");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        // Programs in other folders share this build, and may outlast this copy of the crate.
        let folder = env::var("OUT_DIR").expect("cargo sets it");
        fs::copy("program.ld", Path::new(&folder).join("program.ld")).expect("it can be copied");
        // A linker argument would stay in this package. A library reaches every program, and the
        // linker takes a script in place of one.
        println!("cargo::rustc-link-search=native={folder}");
        println!("cargo::rustc-link-lib=static:-bundle,+verbatim=program.ld");
    }
}
