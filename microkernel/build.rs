fn main() {
    println!("cargo::rerun-if-changed=kernel.ld");
    let target = std::env::var("TARGET").expect("cargo sets it");
    if target.ends_with("-none") {
        let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
        println!("cargo::rustc-link-arg-bins=-T{folder}/kernel.ld");
    } else if target.starts_with("x86_64-") && target.ends_with("-linux-gnu") {
        // A test runs the kernel's assembly, which has its variables at 32-bit addresses.
        println!("cargo::rustc-link-arg-tests=-no-pie");
    }
}
