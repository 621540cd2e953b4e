//! What users made with earlier releases builds and runs unchanged.

use std::fs;
use std::path::Path;

use anyhow::Result;
use pome_build::mirror::copy_tree;
use pome_tests::try_machine_with;

use crate::folders::passes_its_scenarios;

#[test]
fn each_release_s_programs_system_and_scenarios_still_work() -> Result<()> {
    // A build writes to a program's folder, and the originals are never to change.
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("released");
    let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("released/8364ae2");
    copy_tree(&original, &copy)?;
    let mut folders = Vec::new();
    for entry in fs::read_dir(&copy)? {
        folders.extend(Some(entry?.path()).filter(|path| path.join("pome.toml").exists()));
    }
    assert_eq!(folders.len(), 8);

    let machine = try_machine_with(copy.join("system.toml"), &folders)?.sb16();
    for folder in folders.iter().chain([&copy.join("scenarios")]) {
        passes_its_scenarios(folder, machine.clone());
    }
    let mut pome = machine.boot()?;
    assert!(
        pome.run("bench ipc0 10")?
            .starts_with("bench name=ipc0 rounds=10")
    );
    assert_eq!(pome.run("chaos 10")?, "chaos faults=10 recovered=10");
    Ok(())
}
