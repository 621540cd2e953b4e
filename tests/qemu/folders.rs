//! What a program's folder brings: the program itself, its data files and its scenario.

use std::path::Path;

use pome_scenario::{Runner, Scenario};
use pome_tests::{Options, Result, boot, machine, machine_for, machine_with_apps};

#[test]
fn a_rust_app_reads_its_data_files() -> Result {
    let listing = boot()?.run("probe files")?;
    assert_eq!(
        Vec::from_iter(listing.lines()),
        [
            r#"first.txt Ok("one\n")"#,
            r#"nested/second.txt Ok("and two\n")"#
        ]
    );
    Ok(())
}

/// `folder` starts at the root of the checkout.
pub fn passes_its_scenarios(folder: impl AsRef<Path>, machine: Options) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let scenarios = Scenario::load_all([root.join(folder)]).unwrap();
    assert!(!scenarios.is_empty());
    let runner = Runner::new(machine, env!("CARGO_TARGET_TMPDIR"));
    for scenario in &scenarios {
        let outcome = runner.run(scenario);
        assert!(outcome.failure.is_none(), "{outcome}");
    }
}

#[test]
fn the_skeletons_pass_their_scenarios() {
    passes_its_scenarios("templates/skeleton", machine());
    let in_c = "templates/skeleton-c";
    passes_its_scenarios(in_c, machine_with_apps(&[in_c]));
}

/// The scenario that `new driver` writes for a folder, for a driver of `system.toml`.
pub fn passes_the_driver_scenario(role: &str, driver: &str) {
    let path = format!(
        "{}/../templates/driver-scenarios/{role}.scenario",
        env!("CARGO_MANIFEST_DIR")
    );
    let text = std::fs::read_to_string(&path)
        .unwrap()
        .replace("DRIVER", driver);
    let scenario = Scenario::parse(path, text.as_bytes()).unwrap();
    let outcome = Runner::new(machine_for(driver), env!("CARGO_TARGET_TMPDIR")).run(&scenario);
    assert!(outcome.failure.is_none(), "{outcome}");
}
