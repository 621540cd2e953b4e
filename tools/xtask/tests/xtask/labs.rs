//! The labs: what `lab` writes, and how `grade` marks it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pome_build::{Kit, Workspace, mirror};
use pome_cli::grade::{Confinement, Grader, Marks, Rubric};
use pome_cli::lab::{Edit, Files, HANDOUT, KERNEL, Lab, Version};
use serde::Deserialize;

use crate::user::{User, assert_has};

const HEADINGS: [&str; 5] = ["Aim", "Background", "Steps", "What to hand in", "How long"];

/// `wrong.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expectations {
    format: u32,
    answer: Vec<Answer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    name: String,
    lang: Option<String>,
    fails: BTreeSet<String>,
    edit: Vec<Edit>,
}

impl Answer {
    fn files(&self, lab: &Lab) -> Files {
        let mut files = lab.files(Version::Solution, self.lang.as_deref()).unwrap();
        for edit in &self.edit {
            let whose = format!("the answer {} to {}", self.name, lab.name);
            let text = files.get_mut(&edit.file).expect(&whose);
            *text = edit.apply(text).expect(&whose);
        }
        files
    }
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn labs() -> Vec<Lab> {
    Lab::all(&source()).unwrap()
}

fn expectations(lab: &Lab) -> Expectations {
    let text = fs::read_to_string(lab.folder().join("wrong.toml")).unwrap();
    let expectations: Expectations = toml::from_str(&text).unwrap();
    assert_eq!(expectations.format, 1);
    expectations
}

/// Each language of the lab, or just `None` if it leaves no choice.
fn languages(lab: &Lab) -> Vec<Option<&'static str>> {
    match &lab.languages()[..] {
        [] => vec![None],
        languages => languages.iter().copied().map(Some).collect(),
    }
}

#[test]
fn lab_lists_and_writes_and_loses_nothing() {
    let user = User::new();
    let listing = user.does("lab");
    for lab in labs() {
        assert_has(&listing, &lab.name);
    }
    let server = |folder: &str| fs::read_to_string(user.path(folder).join("store/main.c")).unwrap();
    user.does("lab ipc --out ~/mine");
    assert_has(&server("mine"), "TODO");
    fs::create_dir(user.path("empty")).unwrap();
    user.does("lab ipc --solution --out ~/empty");
    assert!(!server("empty").contains("TODO"));

    for (line, cause) in [
        ("lab ipc --solution --out ~/mine", "exists already"),
        ("lab ipc --out ~/mine/README.md", "exists already"),
        ("lab ../labs/ipc --out ~/new", "the labs are ipc, recovery"),
        ("lab syscall --lang rust --out ~/new", "no version in rust"),
    ] {
        assert_has(&user.start(line).finish(false), cause);
    }
    assert_has(&server("mine"), "TODO");
    assert!(!user.path("new").exists());
}

#[test]
fn every_handout_is_whole_and_has_no_trace_of_the_cut() {
    for lab in labs() {
        for language in languages(&lab) {
            let [skeleton, solution] = [Version::Skeleton, Version::Solution]
                .map(|version| lab.files(version, language).unwrap());
            for heading in HEADINGS {
                assert_has(&skeleton[Path::new(HANDOUT)], &format!("\n## {heading}\n"));
            }
            // A marker that is misspelled, or shares its line, would leave the solution in.
            for (path, text) in skeleton.iter().chain(&solution) {
                for trace in ["@sol", "@skel", "@end", "//~", "#~", "$old"] {
                    let found = text.to_lowercase().contains(trace);
                    assert!(!found, "{} of {} has {trace}", path.display(), lab.name);
                }
            }
        }
    }
}

#[test]
fn every_wrong_answer_still_fits_its_solution() {
    for lab in labs() {
        let answers = expectations(&lab).answer;
        let wrong = answers.iter().filter(|answer| !answer.fails.is_empty());
        assert!(wrong.count() >= 2, "{} needs two wrong answers", lab.name);
        for answer in answers {
            answer.files(&lab);
        }
    }
}

/// So a change of name in the kernel cannot leave a handout behind.
#[test]
fn what_a_kernel_labs_handout_names_is_in_its_source() {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let kernel = source().join("microkernel/src");
    // The handouts name this command of the shell too.
    let mut code = String::from("poweroff ");
    for file in mirror::files_under(&kernel).unwrap() {
        code += &fs::read_to_string(kernel.join(file)).unwrap();
    }
    let mut checked = 0;
    for lab in labs().iter().filter(|lab| lab.languages().is_empty()) {
        let files = lab.files(Version::Skeleton, None).unwrap();
        let (prose, own): (Vec<_>, Vec<_>) = files
            .iter()
            .partition(|(path, _)| path.extension().is_some_and(|end| end == "md"));
        let code = own.iter().fold(code.clone(), |code, (_, text)| code + text);
        let names = BTreeSet::from_iter(code.split(|letter| !is_in_name(letter)));
        let lines = prose.iter().flat_map(|(_, text)| text.lines());
        for line in lines.filter(|line| !line.contains("```")) {
            for quoted in line.split('`').skip(1).step_by(2) {
                let fits = if quoted.contains("microkernel/") || quoted.contains("libs/") {
                    let path = Path::new(quoted);
                    source()
                        .join(path.strip_prefix(KERNEL).unwrap_or(path))
                        .exists()
                } else if quoted.contains([' ', '/', '='])
                    || files.keys().any(|path| path.ends_with(quoted))
                {
                    continue;
                } else {
                    let mut parts = quoted.split(|letter| !is_in_name(letter));
                    parts.all(|part| names.contains(part))
                };
                assert!(fits, "the {} lab names `{quoted}`, which is gone", lab.name);
                checked += 1;
            }
        }
    }
    assert!(checked > 40, "{checked}");
}

#[test]
fn a_student_is_told_what_is_still_wrong() {
    let user = User::new();
    user.does("lab ipc --out ~/mine");
    let report = user.start("lab ipc --check ~/mine").finish(false);
    for part in ["FAILED  values (0 of 3)", "hint:", "\n0 of 16 points"] {
        assert_has(&report, part);
    }
    user.does("lab ipc --solution --out ~/done");
    let one = user.does("lab ipc --check ~/done --only client");
    assert_has(&one, "\n2 of 2 points");
    for (line, cause) in [
        ("lab ipc", "lab ipc --out ipc"),
        (
            "lab ipc --check ~/done/kv",
            "is not the folder of the ipc lab",
        ),
        (
            "lab ipc --check ~/done --only x",
            "the checks are values, delete",
        ),
    ] {
        assert_has(&user.start(line).finish(false), cause);
    }
}

#[test]
#[ignore = "it compiles the kernel four times; .ci/run runs it"]
fn a_changed_kernel_boots_and_its_mistakes_name_the_users_file() {
    let user = User::new();
    user.does("lab syscall --solution --out ~/mine");
    let file = user.path("mine/kernel/microkernel/src/syscall.rs");
    let solution = fs::read_to_string(&file).unwrap();
    let insert = |line: &str| {
        let place = "let (id, pages) =";
        fs::write(&file, solution.replace(place, &format!("{line}\n{place}"))).unwrap();
    };
    let run = "run --headless --no-disk --kernel ~/mine/kernel --app ~/mine/usage";
    for word in ["first", "second"] {
        insert(&format!("pome_kernel::kprintln!(\"{word} {{}}\", 6 * 7);"));
        let output = user.start(run).reading("usage\npoweroff\n").finish(true);
        assert_has(&output, &format!("{word} 42"));
        assert_has(&output, "status=0");
    }
    let panics = solution.replace(
        "let caller =",
        "assert!(kernel.current().calls > 9);\nlet caller =",
    );
    fs::write(&file, panics).unwrap();
    let report = user.start("lab syscall --check ~/mine").finish(false);
    for part in [
        "at kernel/microkernel/src/syscall.rs:",
        "did not boot, as above",
    ] {
        assert_has(&report, part);
    }
    assert!(!report.contains("hint:"), "{report}");

    insert("no_such_function();");
    assert_has(
        &user.start(run).finish(false),
        &format!("{}:", file.display()),
    );
    user.write("mine/kernel/task.rs", "");
    assert_has(&user.start(run).finish(false), "is no part of the kernel");
}

#[test]
#[ignore = "it marks about thirty submissions; .ci/run runs it"]
fn each_answer_to_each_lab_gets_the_marks_that_it_deserves() {
    let kit = Kit::Source(Workspace::containing(&source()).unwrap());
    let only = env::var("POME_LAB").ok();
    let mut labs = labs();
    labs.retain(|lab| only.as_ref().is_none_or(|name| *name == lab.name));
    assert!(!labs.is_empty(), "POME_LAB names no lab");
    let mut surprises = Vec::new();
    for lab in labs {
        let rubric = Rubric::find(lab.folder().join("rubric"), &kit).unwrap();
        let grader = Grader::new(&kit, rubric, Confinement::Required).unwrap();
        let mut expect = |name: &str, files: Files, is_right: &dyn Fn(&Marks) -> bool| {
            let (folder, start) = (tempfile::tempdir().unwrap(), std::time::Instant::now());
            lab.write(&files, folder.path()).unwrap();
            let marks = grader.mark(folder.path()).unwrap();
            println!(
                "{} {name}: {} in {:.1?}",
                lab.name,
                marks.total(),
                start.elapsed()
            );
            if !marks.has_built() || !is_right(&marks) {
                surprises.push(format!("{} {name}:\n{marks}\n", lab.name));
            }
        };
        for language in languages(&lab) {
            let files = |version| lab.files(version, language).unwrap();
            let language = language.unwrap_or("the kernel");
            expect(
                &format!("solution in {language}"),
                files(Version::Solution),
                &|marks| marks.failed().is_empty(),
            );
            expect(
                &format!("skeleton in {language}"),
                files(Version::Skeleton),
                &|marks| marks.total() == 0.into(),
            );
        }
        for answer in expectations(&lab).answer {
            expect(&answer.name, answer.files(&lab), &|marks| {
                BTreeSet::from_iter(marks.failed().into_iter().map(String::from)) == answer.fails
            });
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}
