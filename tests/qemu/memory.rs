//! One program cannot take the memory that another is running on.

use anyhow::Result;
use pome_tests::{Fields, Key, Machine, free_memory};

use crate::project::Project;

/// `take KIB` allocates up to that much, `deep KIB` uses that much stack, and `wait` waits for a key.
/// At the end it stays.
const USER: &str = r#"#include <stdlib.h>
#include <string.h>
static int deep(int kib) { volatile char frame[1000]; frame[0] = 1; return kib ? deep(kib - 1) + frame[0] : 0; }
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        int done = 0;
        if (!strcmp(argv[i], "wait")) { puts("waiting"); getchar(); continue; }
        int is_deep = !strcmp(argv[i++], "deep"), kib = atoi(argv[i]);
        if (is_deep) done = deep(kib);
        else for (void *volatile block; done < kib && (block = malloc(16 << 10));) done += 16;
        printf("kib=%d\n", done);
    }
    for (;;) pome_sleep(1000000000);
}"#;

fn boot(tables: &[(&str, &str)]) -> Result<Machine> {
    let mut project = Project::new()?;
    for (name, table) in tables {
        project.write(name, &format!("[program]\n{table}"), USER)?;
    }
    Ok(project.machine()?.memory_mib(32).boot()?)
}

fn kib(pome: &mut Machine) -> Result<u64> {
    pome.wait_for("kib=")?;
    Ok(pome.read_line()?.parse()?)
}

fn free_kib(pome: &mut Machine) -> Result<u64> {
    Ok(Fields::of(free_memory(pome)?).number("free_pages") * 4)
}

/// Starts `command` in the background, and returns the first amount that it reports.
fn start(pome: &mut Machine, command: &str) -> Result<u64> {
    pome.start(&format!("{command} &"))?;
    let amount = kib(pome)?;
    pome.send("\r")?;
    pome.wait_for_prompt()?;
    Ok(amount)
}

#[test]
fn hogs_cannot_take_a_running_programs_reserve() -> Result<()> {
    let mut pome = boot(&[("user", ""), ("careful", "reserve_kib = 12000")])?;
    for (program, wanted) in [("user", 3504), ("careful", 11_008)] {
        pome.start(&format!("{program} wait take {wanted} deep 400 &"))?;
        pome.wait_for("waiting")?;
        assert!(start(&mut pome, "user take 99999")? > 2000);
        assert!(start(&mut pome, "user take 99999")? < 1000);
        pome.press(Key::Return)?;
        assert_eq!((kib(&mut pome)?, kib(&mut pome)?), (wanted, 400));
        pome.send("\r")?;
        pome.wait_for_prompt()?;
        let refusal = pome.run("careful")?;
        assert!(
            refusal.ends_with("its reserve_kib is 12000, and only 0 KiB are spare"),
            "{refusal}"
        );
        for name in ["user", "user", program] {
            assert_eq!(pome.run(&format!("kill {name}"))?, format!("{name} killed"));
        }
    }

    // Snake takes its memory as it goes, which is after the hog has had its fill.
    pome.send("snake --play --auto --turbo --once --seed 1 --size 16x10 &\ruser take 99999 &\r")?;
    assert_eq!(&pome.wait_for_log("snake: end")?.fields()["result"], "won");
    Ok(())
}

#[test]
fn a_stack_costs_what_it_uses_and_a_limit_holds() -> Result<()> {
    let limits = [
        ("small", "max_memory_kib = 2048"),
        ("tiny", "max_memory_kib = 64"),
    ];
    let mut pome = boot(&[("user", ""), limits[0], limits[1]])?;
    let before = free_kib(&mut pome)?;
    start(&mut pome, "user deep 1")?;
    let shallow = free_kib(&mut pome)?;
    assert!(before - shallow < 512, "{before} {shallow}");
    assert_eq!(start(&mut pome, "user deep 7000")?, 7000);
    assert!((7000..8000).contains(&(shallow - free_kib(&mut pome)?)));
    pome.run("kill user")?;
    assert!(
        pome.run("user deep 9000")?
            .contains("overflowed its stack of 8192 KiB")
    );

    assert!((1400..2048).contains(&start(&mut pome, "small take 99999")?));
    assert!(
        pome.run("small deep 3000")?
            .contains("ran out of memory for its stack")
    );
    assert!(
        pome.run("tiny")?
            .ends_with("KiB to start, and its max_memory_kib is 64")
    );
    Ok(())
}
