//! Gives Rust functions their C names.
//!
//! `#[no_mangle]` would not do, nor a crate that uses it, so each name is a little assembly:
//!
//! - The name must be weak, so that a program's own definition wins.
//! - C passes floats in SSE registers, and Rust's target passes them as integers.
//! - Stable Rust cannot define a function that takes `...`.
//!
//! On the host no name is defined: there the crate is only checked.

/// Defines the weak function `$name` as these lines of assembly. Each has a section of its own,
/// which the linker drops if nothing uses it.
macro_rules! assembly {
    ($name:expr, [$($line:expr),* $(,)?] $(, $target:path)?) => {
        #[cfg(target_os = "none")]
        core::arch::global_asm!(
            concat!(".pushsection .text.", $name, ", \"ax\", @progbits"),
            concat!(".weak ", $name),
            concat!(".type ", $name, ", @function"),
            concat!($name, ":"),
            $($line,)*
            concat!(".size ", $name, ", . - ", $name),
            ".popsection",
            $(sym $target,)?
        );
        $(
            #[cfg(not(target_os = "none"))]
            const _: *const () = $target as *const ();
        )?
    };
}

/// Defines a weak variable, whose first value is a line of assembly.
macro_rules! export_variable {
    ($name:ident, $value:literal) => {
        #[cfg(target_os = "none")]
        core::arch::global_asm!(
            concat!(
                ".pushsection .data.",
                stringify!($name),
                ", \"aw\", @progbits"
            ),
            concat!(".weak ", stringify!($name)),
            ".balign 8",
            concat!(stringify!($name), ": ", $value),
            ".popsection",
        );
    };
}

/// Exports functions that neither take nor return a float, under their own names or others.
macro_rules! export {
    ($($name:ident $(= $target:path)?),+ $(,)?) => {
        $(export!(@one $name $($target)?);)+
    };
    (@one $name:ident) => { export!(@one $name $name); };
    (@one $name:ident $target:path) => { assembly!(stringify!($name), ["jmp {}"], $target); };
}

/// Exports a function whose first `$floats` arguments are floats, and whose result may be one
/// or a pair. Up to two integers or pointers may follow one or two floats.
macro_rules! export_floats {
    ($name:expr, $floats:tt, $target:path) => {
        assembly!(
            $name,
            [
                "push rbp; mov rbp, rsp",
                export_floats!(@move $floats),
                "call {}",
                "movq xmm0, rax; movq xmm1, rdx",
                "pop rbp; ret",
            ],
            $target
        );
    };
    (@move 0) => { "" };
    (@move 1) => { "mov rdx, rsi; mov rsi, rdi; movq rdi, xmm0" };
    (@move 2) => { "mov rcx, rsi; mov rdx, rdi; movq rdi, xmm0; movq rsi, xmm1" };
    (@move 3) => { "movq rdi, xmm0; movq rsi, xmm1; movq rdx, xmm2" };
    (@move 4) => { "movq rdi, xmm0; movq rsi, xmm1; movq rdx, xmm2; movq rcx, xmm3" };
}

/// Exports a function with `$named` integer arguments and then `...`. The target gets a
/// [`VaList`](crate::varargs::VaList) as one more argument.
macro_rules! export_variadic {
    ($name:ident, $named:tt, $target:path) => {
        assembly!(
            stringify!($name),
            [
                // The list's 24 bytes, 8 of padding, 6 integer registers and 8 SSE ones.
                "push rbp; mov rbp, rsp; sub rsp, 208",
                "mov [rsp + 40], rsi; mov [rsp + 48], rdx; mov [rsp + 56], rcx",
                "mov [rsp + 64], r8; mov [rsp + 72], r9",
                // `al` is zero if no float was passed, and then SSE need not be woken.
                "test al, al; jz 2f",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
                "movaps [rsp + 80 + 16 * \\n], xmm\\n",
                ".endr",
                "2:",
                concat!("mov dword ptr [rsp], 8 * ", $named, "; mov dword ptr [rsp + 4], 48"),
                "lea rax, [rbp + 16]; mov [rsp + 8], rax",
                "lea rax, [rsp + 32]; mov [rsp + 16], rax",
                concat!("mov ", export_variadic!(@after $named), ", rsp"),
                "call {}",
                "leave; ret",
            ],
            $target
        );
    };
    (@after 1) => { "rsi" };
    (@after 2) => { "rdx" };
    (@after 3) => { "rcx" };
}

/// Exports a function whose first `$floats` arguments are `long double`s. Each comes on the stack,
/// and is handed on in two registers. Up to two integers or pointers may follow one, and one may
/// follow two. A result that is a `long double` leaves on the x87's stack.
macro_rules! export_long_doubles {
    ($name:expr, $floats:tt -> $result:tt, $target:path) => {
        assembly!(
            $name,
            [
                "push rbp; mov rbp, rsp; sub rsp, 16",
                export_long_doubles!(@move $floats),
                "call {}",
                export_long_doubles!(@result $result),
                "leave; ret",
            ],
            $target
        );
    };
    (@move 0) => { "" };
    (@move 1) => {
        "mov rcx, rsi; mov rdx, rdi; mov rdi, [rbp + 16]; movzx esi, word ptr [rbp + 24]"
    };
    (@move 2) => {
        concat!(
            "mov r8, rdi; mov rdi, [rbp + 16]; movzx esi, word ptr [rbp + 24];",
            "mov rdx, [rbp + 32]; movzx ecx, word ptr [rbp + 40]"
        )
    };
    (@move 3) => {
        concat!(
            export_long_doubles!(@move 2),
            "; mov r8, [rbp + 48]; movzx r9d, word ptr [rbp + 56]"
        )
    };
    (@result float) => { "mov [rsp], rax; mov [rsp + 8], rdx; fld tbyte ptr [rsp]" };
    (@result integer) => { "" };
}

/// Exports a function that is generic over [`Unit`](crate::pointers::Unit): under its own name
/// for bytes, and under the second for wide characters.
macro_rules! export_with_wide {
    ($($name:ident $wide:ident),+ $(,)?) => {
        $(export!($name = $name::<u8>, $wide = $name::<$crate::pointers::Wide>);)+
    };
}

/// `asm!` with one operand, a pointer. On a host of another architecture it only reads that, which
/// is enough for the crate to be checked.
macro_rules! x86 {
    ($code:expr, $pointer:expr) => {{
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!($code, in(reg) $pointer);
        #[cfg(not(target_arch = "x86_64"))]
        let _ = core::ptr::read_volatile($pointer);
    }};
}
