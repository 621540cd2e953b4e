//! What to add to a compiler's or a linker's errors, where they would send the reader astray.

/// The words of gcc, clang, ld or lld, and what they mean on Pome.
const ADVICE: &[(&[&str], &str)] = &[
    (
        &["exception handling disabled", "with exceptions disabled"],
        "Pome has no exceptions, even with -fexceptions. Return an error or call `abort`.",
    ),
    (
        &[
            "std::thread",
            "std::mutex",
            "'mutex' in namespace",
            "'thread' in namespace",
            "pthread.h",
            "pthread_create",
            "threads.h",
            "thrd_create",
            "semaphore.h",
        ],
        "Pome has no threads or mutexes: each address space has exactly one task. Do the work in \
         turns in one loop, or move some of it to a service (docs/services.md).",
    ),
    (
        &[
            "`fork'",
            "`vfork'",
            "symbol: fork\n",
            "symbol: vfork\n",
            "function 'fork'",
            "function ‘fork’",
            "identifier 'fork'",
            "'fork' was not declared",
            "‘fork’ was not declared",
            "`execv",
            "`execl",
            "symbol: execv",
            "symbol: execl",
        ],
        "Pome has no `fork` or `exec`: the kernel cannot copy an address space. Make the child's \
         work a program of its own, and start it with `posix_spawn`, `system` or `popen`.",
    ),
    (
        &["std::wcout", "'wcout' in namespace"],
        "Pome has no wide streams in C++. `std::cout` prints UTF-8.",
    ),
    (
        &["multiple definition of", "duplicate symbol"],
        "Every source in the folder is compiled, so name one that another includes `.inc`. If a \
         header defines a variable, make it `extern`, or put -fcommon in compile_flags.txt.",
    ),
    (
        &["undefined reference to `std::", "undefined symbol: std::"],
        "Pome has only part of the C++ library. docs/c.md says which.",
    ),
    (
        &["relocation truncated to fit", "out of range: "],
        "Code and static variables must fit in 512 MiB. Use `malloc` for more.",
    ),
];

/// A line for each piece of advice that applies.
pub fn on(messages: &str) -> String {
    let applies = |signs: &[&str]| signs.iter().any(|sign| messages.contains(sign));
    let advice = ADVICE.iter().filter(|(signs, _)| applies(signs));
    advice.fold(String::new(), |all, (_, it)| all + "\nnote: " + it)
}
