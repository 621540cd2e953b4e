//! Shows that the checks can fail: each bug here is put into a copy of the kernel, and the short
//! form must then name what it breaks.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::states::Property;

const KERNEL: &str = env!("CARGO_MANIFEST_DIR");

struct Bug {
    what: &'static str,
    /// In `src`.
    file: &'static str,
    right: &'static str,
    wrong: &'static str,
    /// `None` for the assembly, which is held to the Rust.
    breaks: Option<Property>,
}

const BUGS: &[Bug] = &[
    Bug {
        what: "a call dies with its server",
        file: "lifecycle.rs",
        right: "endpoint.callers.push_front(&mut self.tasks, caller);",
        wrong: "",
        breaks: Some(Property::CallsOnce),
    },
    Bug {
        what: "a received call stays in the queue",
        file: "ipc.rs",
        right: "match callers.pop_front(&self.tasks) {",
        wrong: "match callers.first {",
        breaks: Some(Property::CallsOnce),
    },
    Bug {
        what: "a server keeps a caller that has died",
        file: "lifecycle.rs",
        right: "=> self.tasks[server].caller = None,",
        wrong: "=> _ = server,",
        breaks: Some(Property::NoStrayReply),
    },
    Bug {
        what: "collecting one notification drops the others",
        file: "notify.rs",
        right: "self.pending.0 &= !found;",
        wrong: "self.pending.0 = 0;",
        breaks: Some(Property::NoLostWake),
    },
    Bug {
        what: "a call may go to a lower priority",
        file: "ipc.rs",
        right: "self.tasks[server].priority <= priority",
        wrong: "self.tasks[server].priority == priority",
        breaks: Some(Property::NoDeadlock),
    },
    Bug {
        what: "a new server keeps the waiting callers that outrank it",
        file: "lifecycle.rs",
        right: "self.fail_callers(endpoint, self.tasks[task].priority, Error::CallDownward);",
        wrong: "",
        breaks: Some(Property::NoDeadlock),
    },
    Bug {
        what: "a server may wake another server's client",
        file: "notify.rs",
        right: "may_call(client_slot) != Ok(endpoint)",
        wrong: "may_call(client_slot).is_err()",
        breaks: Some(Property::NeedsCapability),
    },
    Bug {
        what: "the priority just above does not preempt",
        file: "scheduler.rs",
        right: "u32::MAX << level(priority) << 1",
        wrong: "u32::MAX << level(priority) << 2",
        breaks: Some(Property::HighestRuns),
    },
    Bug {
        what: "the fast reply ignores other ready tasks",
        file: "x86/fast_path.s",
        right: "test [rbp + {PREEMPTED_BY}], r11",
        wrong: "test qword ptr [rbp + {PREEMPTED_BY}], 0",
        breaks: None,
    },
    Bug {
        what: "the fast wake leaves a stale link in the queue",
        file: "x86/fast_notify.s",
        right: "mov byte ptr [rbp + {NEXT}], 0",
        wrong: "",
        breaks: None,
    },
    Bug {
        what: "an interrupted task loses r11",
        file: "x86/resume.s",
        right: "mov [rdx + {STUB_R11}], rax",
        wrong: "",
        breaks: None,
    },
];

impl Bug {
    /// The file's text with the bug in it.
    fn planted(&self) -> String {
        let source = fs::read_to_string(Path::new(KERNEL).join("src").join(self.file)).unwrap();
        let places = source.matches(self.right).count();
        assert_eq!(places, 1, "`{}` in {}", self.right, self.file);
        source.replace(self.right, self.wrong)
    }
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry.unwrap();
        let copy = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}

/// Makes a workspace of only the kernel and what it needs.
fn copy_kernel(to: &Path) {
    let root = Path::new(KERNEL).parent().unwrap();
    for folder in ["microkernel", "libs/abi"] {
        copy_folder(&root.join(folder), &to.join(folder));
    }
    fs::copy(root.join("Cargo.lock"), to.join("Cargo.lock")).unwrap();
    let manifest = fs::read_to_string(root.join("Cargo.toml")).unwrap();
    let (before, members) = manifest.split_once("\nmembers = [").unwrap();
    let (_, after) = members.split_once(']').unwrap();
    let manifest = format!("{before}\nmembers = [\"microkernel\"]{after}");
    fs::write(to.join("Cargo.toml"), manifest).unwrap();
}

/// Runs the short forms whose names have `filter`. Returns whether they passed, and all they said.
fn check(workspace: &Path, filter: &str) -> (bool, String) {
    let output = Command::new(env!("CARGO"))
        .args(["test", "--offline", "--test", "verify", filter])
        .env("CARGO_TARGET_DIR", workspace.join("target"))
        .current_dir(workspace)
        .output()
        .unwrap();
    let text = [output.stdout, output.stderr].concat();
    (
        output.status.success(),
        String::from_utf8_lossy(&text).into(),
    )
}

#[test]
fn every_bug_still_fits_the_source() {
    for bug in BUGS {
        bug.planted();
    }
}

#[test]
#[ignore = "compiles the kernel once for each bug"]
fn every_planted_bug_is_caught() {
    let workspace = tempfile::tempdir().unwrap();
    let workspace = workspace.path();
    copy_kernel(workspace);
    let (has_passed, output) = check(workspace, "");
    assert!(has_passed, "the copy fails with no bug in it:\n{output}");
    let runs_assembly = output.contains("fast_paths::");

    let mut caught = 0;
    for bug in BUGS {
        let (filter, complaint) = match bug.breaks {
            Some(property) => ("states::", format!("{property:?} is broken")),
            None if runs_assembly => ("fast_paths::", "the assembly departs from the Rust".into()),
            None => {
                println!("{}: passed over, as this host cannot run it", bug.what);
                continue;
            }
        };
        let file = workspace.join("microkernel/src").join(bug.file);
        let original = fs::read(&file).unwrap();
        fs::write(&file, bug.planted()).unwrap();
        let (has_passed, output) = check(workspace, filter);
        fs::write(&file, original).unwrap();
        let is_caught = !has_passed && output.contains(&complaint);
        assert!(
            is_caught,
            "{}: expected `{complaint}` in\n{output}",
            bug.what
        );
        println!("{}: caught, {complaint}", bug.what);
        caught += 1;
    }
    println!("campaign: planted bugs={} caught={caught}", BUGS.len());
}
