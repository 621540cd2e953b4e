//! `grade`, on a class that hands in all that real ones do.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::user::{User, assert_has};

/// The name is that of one of Pome's own games, which must not answer for anyone.
const RUBRIC: &str = "format = 1
program = 'snake'
timeout_s = 1
output_kib = 16
check = [
    { name = 'greets', scenario = 'greets.scenario', points = 2 },
    { name = 'beeps', scenario = 'beeps.scenario', points = 0.5 },
]
manual = [{ name = 'style', points = 3, screenshots = ['end.png'] }]
";
const GOOD: &str = r#"puts("hello"); pome_tone(440, 100); pome_sleep(100000000);"#;

fn program(body: &str) -> String {
    format!("#include <pome.h>\n#include <stdio.h>\nint main(void) {{\n{body}\n}}\n")
}

fn teacher() -> User {
    let teacher = User::new();
    teacher.write("rubric/rubric.toml", RUBRIC);
    let greets = "run snake\nexpect output hello\nsave end.png";
    teacher.write("rubric/greets.scenario", greets);
    teacher.write("rubric/beeps.scenario", "start snake\nexpect sound");
    teacher
}

/// Marks the class, and checks each student's total and a part of the reason.
#[track_caller]
fn assert_marks(teacher: &User, options: &str, expected: &[(&str, &str, &str)]) {
    teacher.does(format!("grade ~/rubric ~/class --csv ~/marks.csv {options}").trim_end());
    let mut table = csv::Reader::from_path(teacher.path("marks.csv")).unwrap();
    let header = ["student", "total", "greets", "beeps", "style", "reason"];
    assert_eq!(*table.headers().unwrap(), header[..]);
    let rows = table.records().map(Result::unwrap);
    let rows = BTreeMap::from_iter(rows.map(|row| (row[0].to_owned(), row)));
    assert_eq!(rows.len(), expected.len(), "{rows:#?}");
    for &(student, total, reason) in expected {
        let row = &rows[student];
        assert_eq!([&row[1], &row[4]], [total, ""], "{row:?}");
        assert_eq!(row[5].is_empty(), reason.is_empty(), "{row:?}");
        assert_has(&row[5], reason);
    }
}

#[test]
fn every_kind_of_submission_gets_a_mark_and_a_reason() {
    let teacher = teacher();
    for (student, body) in [
        ("Ёж 李 folder", GOOD),
        ("broken", "return missing;"),
        ("crashes", "*(volatile int *)0 = 1;"),
        ("hangs", "for (;;) {}"),
        ("floods", r#"for (;;) puts("again and again");"#),
        ("silent", r#"puts("hello");"#),
        ("markup", r#"puts("<script>]]>\x01\x1b[2J&");"#),
    ] {
        teacher.write(&format!("class/{student}/main.c"), &program(body));
    }
    fs::create_dir(teacher.path("class/empty")).unwrap();
    teacher.write("class/damaged.zip", "no zip");
    let utf_16 = format!("\u{feff}{}", program(GOOD).replace('\n', "\r\n"));
    let utf_16 = Vec::from_iter(utf_16.encode_utf16().flat_map(u16::to_le_bytes));
    let mut zip = ZipWriter::new(File::create(teacher.path("class/=1+1, \"<b>\".zip")).unwrap());
    for (name, bytes) in [
        ("My Work\\SNAKE.C", &utf_16[..]),
        (
            "My Work\\OTHER.C",
            b"#include \"game.h\"\r\n// \xc7\xec\xe5\xe9\xea\xe0\r\n",
        ),
        ("My Work\\GAME.H", b"extern int new;\r\n\x1a"),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();

    assert_marks(
        &teacher,
        "--junit ~/marks.xml --screenshots ~/shots",
        &[
            ("Ёж 李 folder", "2.5", ""),
            ("'=1+1, \"<b>\"", "2.5", ""),
            ("silent", "2", "beeps: expected any sound"),
            ("broken", "0", "main.c:4:8: error"),
            ("crashes", "0", "null pointer"),
            ("hangs", "0", "greets: expected"),
            ("floods", "0", "limit of 16 KiB"),
            ("markup", "0", "greets: expected `hello`"),
            ("empty", "0", "it is empty"),
            ("damaged", "0", "the zip cannot be read"),
        ],
    );
    for file in ["marks.html", "marks.xml"] {
        let text = fs::read_to_string(teacher.path(file)).unwrap();
        for part in [
            "&lt;b&gt;",
            "&lt;script&gt;",
            "at main.c:4",
            "undeclared",
            "(after `snake`)",
        ] {
            assert_has(&text, part);
        }
        for raw in ["<script", "\"<b>", "\x01", "\x1b"] {
            assert!(!text.contains(raw), "{file} has {raw:?}");
        }
    }
    for student in ["silent", "Ёж 李 folder"] {
        assert!(
            teacher
                .path(&format!("shots/{student}/greets/end.png"))
                .is_file()
        );
    }

    let filled_in = "student,total,style\nsilent,2,3\n";
    teacher.write("marks.csv", filled_in);
    let again = teacher.start("grade ~/rubric ~/class --csv ~/marks.csv");
    assert_has(&again.finish(false), "marks of your own");
    assert_eq!(
        fs::read_to_string(teacher.path("marks.csv")).unwrap(),
        filled_in
    );
}

#[test]
fn a_submission_reaches_nothing_outside_itself() {
    let teacher = teacher();
    teacher.write("answer.c", &program(GOOD));
    let [answer, made] = ["answer.c", "made"].map(|name| teacher.path(name).display().to_string());
    let embeds = format!(r#"__asm__(".incbin \"{answer}\"");"#);
    let rust =
        |body: &str| format!("#![no_std]\n#![no_main]\npome::main!(main);\nfn main() {{ {body} }}");
    let manifest = "[package]\nname = 'mine'\nedition = '2024'\n";
    let script = format!("fn main() {{ std::fs::write({made:?}, \"\").unwrap() }}");
    let grants = "format = 1\n[program]\nports = [0x61]\ndevices = ['no-such-card']\n";
    for (file, text) in [
        ("includes/main.c", format!("#include \"{answer}\"")),
        ("embeds/main.c", program(&embeds)),
        ("flags/main.c", program(r#"puts(WORD);"#)),
        (
            "flags/compile_flags.txt",
            format!("-DWORD=\"hello\"\n-MF{made}\n"),
        ),
        (
            "grants/main.c",
            program(r#"pome_in8(0x61); puts("hello");"#),
        ),
        ("grants/pome.toml", grants.into()),
        ("script/Cargo.toml", manifest.into()),
        ("script/build.rs", script),
        ("script/src/main.rs", rust(r#"pome::println!("hello");"#)),
        ("quotes/Cargo.toml", manifest.into()),
        (
            "quotes/src/main.rs",
            rust(&format!("include_str!({answer:?});")),
        ),
    ] {
        teacher.write(&format!("class/{file}"), &text);
    }
    assert_marks(
        &teacher,
        "",
        &[
            ("includes", "0", "Permission denied"),
            ("embeds", "0", "cannot compile"),
            ("flags", "2", "were left out: -MF"),
            ("grants", "0", "port 0x61"),
            ("script", "2", "its build script was not run"),
            ("quotes", "0", "Permission denied"),
        ],
    );
    assert!(!teacher.path("made").exists());
}

#[test]
fn a_rubric_that_never_runs_the_submission_is_refused() {
    let teacher = teacher();
    teacher.write("rubric/rubric.toml", &RUBRIC.replace("snake", "worm"));
    teacher.write("class/one/main.c", &program(GOOD));
    let grade = teacher.start("grade ~/rubric ~/class --csv ~/marks.csv");
    assert_has(&grade.finish(false), "no check runs worm");
    assert!(!teacher.path("marks.csv").exists());
}

#[test]
fn the_example_gets_full_marks_by_its_rubric() {
    let grade = "grade ../../examples/bricks-rubric ../../examples/bricks --one";
    assert_has(&User::new().does(grade), "\n8 of 8 points");
}
