//! Explores every state of the kernel's logic, and holds the assembly fast paths to that logic.
//! docs/verification.md says what is shown. The ignored tests are the long forms.

mod dispatch;
// The assembly runs natively, and `build.rs` links it at the low addresses that it needs.
#[cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
mod fast_paths;
mod planted;
mod states;
