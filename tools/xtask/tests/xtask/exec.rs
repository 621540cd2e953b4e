//! `exec`, as a script uses it.

use std::fs::{self, File};
use std::process::{Output, Stdio};

use crate::user::{User, assert_has};

const PROGRAM: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) printf("<%s>\n", argv[i]);
    fputs("to stderr\n", stderr);
    if (!strcmp(argv[1], "crash")) return *(volatile int *)8;
    while (!strcmp(argv[1], "spin")) {}
    for (int c; !strcmp(argv[1], "copy") && (c = getchar()) != EOF;) putchar(c);
    return atoi(argv[1]);
}"#;

fn exec(user: &User, line: &str, more: &[&str], input: impl Into<Stdio>) -> (i32, Vec<u8>, String) {
    let mut command = user.command(&format!("exec {line}"));
    command
        .args(more)
        .stdin(input)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    (
        status.code().unwrap(),
        stdout,
        String::from_utf8(stderr).unwrap(),
    )
}

#[test]
fn bytes_arguments_and_the_status_pass_unchanged() {
    let user = User::new();
    user.write("tool/main.c", PROGRAM);
    let bytes = Vec::from_iter((0..70_000_u32).map(|index| (index * 7 + index / 256) as u8));
    fs::write(user.path("input"), &bytes).unwrap();
    let input = || File::open(user.path("input")).unwrap();

    let (status, output, errors) = exec(&user, "~/tool copy", &[], input());
    assert!(
        status == 0 && output == bytes && errors.ends_with("to stderr\n"),
        "{errors}"
    );
    // It need not read its input.
    let (status, output, _) = exec(
        &user,
        "--app ~/tool tool 42",
        &["", "a 'b' \"c\" | $d", "--timeout"],
        input(),
    );
    assert_eq!(
        (status, &output[..]),
        (42, &b"<>\n<a 'b' \"c\" | $d>\n<--timeout>\n"[..])
    );

    let (status, output, errors) = exec(&user, "~/tool crash first", &[], Stdio::null());
    assert_eq!((status, &output[..]), (139, &b"<first>\n"[..]));
    assert_has(&errors, "used a null pointer");
    assert_has(&errors, "main.c:7");

    let (status, _, errors) = exec(&user, "--timeout 0.5 ~/tool spin", &[], Stdio::null());
    assert_eq!(status, 124, "{errors}");
}

#[test]
fn a_failure_to_run_is_no_status_of_the_programs() {
    let user = User::new();
    for (line, expected, cause) in [
        ("nothing", 127, "there is no program or command 'nothing'"),
        ("--memory 8 wc", 125, "too little memory"),
    ] {
        let (status, output, errors) = exec(&user, line, &[], Stdio::null());
        assert!(
            status == expected && output.is_empty(),
            "{status}: {errors}"
        );
        assert_has(&errors, cause);
    }
}
