//! Systems that a user puts together: many roles, fewer roles, and programs that change.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use pome_tests::push::{Link, Port};
use pome_tests::{Key, folder_image, try_machine_with};

use crate::drills::status;
use crate::project::Project;

/// A server that runs `body`, with `n` as its saved state.
fn server(body: &str) -> String {
    format!(
        "static bool called(pome_client c, pome_message *m) {{ uint64_t *n = pome_state(); {body}; return true; }}\n\
         int main(void) {{ pome_serve(&(pome_server){{called}}); }}"
    )
}

/// Calls each role that its arguments name, and prints the first word of the reply.
const CLIENT: &str = r#"int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        pome_message m = {0};
        pome_service *service = pome_connect(argv[i]);
        if (service && pome_call(service, &m)) printf("%d\n", (int)m.words[0]);
        else puts(pome_error_text(pome_last_error()));
    }
}"#;

fn service(role: &str) -> String {
    format!("[role.{role}]\nstate_kib = 1\n[program]\nserves = '{role}'\n")
}

#[test]
fn sixty_four_services_run_and_a_program_calls_fourteen() -> Result<()> {
    let mut project = Project::new()?;
    let roles = Vec::from_iter((0..64).map(|number| format!("r{number}")));
    for (number, role) in roles.iter().enumerate() {
        project.write(
            role,
            &service(role),
            &server(&format!("m->words[0] = {number} + 100 * ++*n")),
        )?;
    }
    let called = &roles[50..];
    project.write("client", &format!("[program]\ncalls = {called:?}"), CLIENT)?;
    let mut pome = project.machine()?.boot()?;
    assert_eq!(pome.run("drivers")?.lines().count(), 9 + 64);
    for round in [100, 200] {
        let answers = pome.run(&format!("client {}", called.join(" ")))?;
        assert!(
            answers
                .lines()
                .eq((50..64).map(|number| (round + number).to_string()))
        );
        assert!(pome.run("kill r63")?.contains(" killed, back in "));
    }
    Ok(())
}

#[test]
fn any_built_in_role_can_be_left_out_and_its_hardware_taken() -> Result<()> {
    let mut project = Project::new()?;
    let roles =
        "['clock', 'keyboard', 'sound', 'display', 'mirror', 'push', 'disk', 'pipes', 'monitor']";
    let description = format!(
        "leave_out = {roles}\n{}ports = [0x60, 0x64]\nirqs = [1]",
        service("ps2")
    );
    let keyboard = r#"
        static pome_client *reader(void) { return (pome_client *)pome_state() + 1; }
        static bool called(pome_client client, pome_message *m) {
            *reader() = client;
            return (m->words[0] = *(uint8_t *)pome_state());
        }
        static void interrupted(void) {
            while (pome_in8(0x64) & 1) {
                uint8_t code = pome_in8(0x60);
                if (code < 0x80) *(uint8_t *)pome_state() = code;
            }
            pome_wake(*reader());
        }
        int main(void) { pome_serve(&(pome_server){called, NULL, interrupted}); }"#;
    project.write("ps2", &description, keyboard)?;
    project.write("client", "[program]\ncalls = ['ps2', 'sound']", CLIENT)?;
    let mut pome = project.machine()?.boot()?;
    assert_eq!(pome.run("drivers")?.lines().count(), 2);
    for command in [
        "monitor",
        "date",
        "uptime",
        "sleep 1",
        "beep 440 1",
        "keys",
        "snake",
        "client sound",
    ] {
        let output = pome.run(command)?;
        assert!(output.contains("not in this system"), "{command}: {output}");
    }
    pome.run("kill ps2")?;
    pome.start("client ps2")?;
    pome.press(Key::A)?;
    assert_eq!(pome.wait_for_prompt()?, "30");

    project.write(
        "client",
        "leave_out = ['serial']",
        "int main(void) { puts(\"no wires\"); }",
    )?;
    project.folders.truncate(1);
    let mut pome = project.machine()?.power_on()?;
    pome.wait_for_screen_text("pome>")?;
    pome.type_text("client\n")?;
    pome.wait_for_screen_text("no wires")?;
    Ok(())
}

#[test]
fn a_server_that_spins_or_will_not_start_leaves_the_shell_working() -> Result<()> {
    let mut project = Project::new()?;
    let spins = service("spins") + "priority = 14\nwatchdog_ms = 0";
    project.write("spins", &spins, &server("puts(\"spinning\"); for (;;) {}"))?;
    project.write("quits", &service("quits"), "int main(void) { return 0; }")?;
    project.write("client", "[program]\ncalls = ['spins', 'quits']", CLIENT)?;
    let mut pome = project.machine()?.boot()?;
    pome.wait_for_log("the quits role is left empty")?;
    assert!(pome.run("client quits")?.contains("has no server"));
    assert!(pome.run("hang spins")?.contains("watchdog is off"));
    pome.start("client spins")?;
    pome.wait_for("spinning")?;
    pome.send("\x03")?;
    pome.wait_for_prompt()?;
    assert_eq!(status(&mut pome, "spins")?.number("restarts"), 0);
    assert!(pome.run("kill spins")?.contains(" killed, back in "));
    assert_eq!(pome.run("sleep 1")?, "");
    Ok(())
}

#[test]
fn two_apps_talk_while_the_one_that_serves_runs() -> Result<()> {
    let mut project = Project::new()?;
    let description = service("talk").replace("state_kib", "supervised = false\nstate_kib");
    project.write("host", &description, &server("m->words[0] = ++*n"))?;
    project.write("client", "[program]\ncalls = ['talk']", CLIENT)?;
    let mut pome = project.machine()?.boot()?;
    for count in ["1", "2"] {
        assert!(pome.run("client talk")?.contains("has no server"));
        pome.run("host &")?;
        assert!(pome.run("host")?.contains("its role is taken"));
        assert_eq!(pome.run("client talk")?, count);
        pome.run("kill host")?;
    }
    Ok(())
}

#[test]
fn a_pushed_service_keeps_its_state_and_must_keep_its_clients_protocol() -> Result<()> {
    let (mut project, port) = (Project::new()?, Port::reserve()?);
    let [old, new] =
        ["BUMP", "PEEK, BUMP"].map(|names| format!("POME_OPERATIONS(\"count\", {names});\n"));
    let (counter, client) = (service("count"), "[program]\ncalls = ['count', 'clock']");
    let lingers = CLIENT.replace("\n}", "if (argc > 2) pome_sleep(1000 * POME_SECOND); }");
    project.write("client", client, &(old.clone() + &lingers))?;
    project.write(
        "count",
        &counter,
        &(old.clone() + &server("m->words[0] = ++*n")),
    )?;
    let mut pome = project.machine()?.arguments(port.arguments()).boot()?;
    let mut link = Link::open(&port.address, Duration::from_secs(120))?;
    let mut push = |project: &mut Project, name: &str, description: &str, code: &str| {
        project.write(name, description, code)?;
        anyhow::Ok(link.push(&folder_image(&project.folders)?)?)
    };
    assert_eq!(pome.run("client count")?, "1");

    let by_tens = server("m->words[0] = *n += 10");
    let verdict = push(&mut project, "count", &counter, &(old + &by_tens))?;
    assert_eq!(verdict.unwrap(), "count is the count driver");
    let spoils = "int main(void) { *(int *)pome_state() = 777; __builtin_trap(); }";
    let verdict = push(&mut project, "count", &counter, spoils)?;
    assert!(verdict.unwrap_err().ends_with("count goes back to count"));
    let larger = counter.replace("state_kib = 1", "state_kib = 8");
    let verdict = push(&mut project, "count", &larger, &by_tens)?;
    assert!(
        verdict
            .unwrap_err()
            .contains("only a new boot can add or change a role")
    );
    pome.start("client count count &")?;
    pome.wait_for("11\n21\n")?;

    let verdict = push(&mut project, "count", &counter, &(new.clone() + &by_tens))?;
    assert!(
        verdict
            .unwrap_err()
            .contains("uses another version of the count protocol")
    );
    let mismatch = format!("{:#}", project.machine().err().unwrap());
    for part in [
        "pome.toml:3: client has the count protocol of",
        "client/main.c:3",
        "count/main.c:3",
    ] {
        assert!(mismatch.contains(part), "{mismatch}");
    }
    pome.run("kill client")?;
    push(&mut project, "count", &counter, &(new.clone() + &by_tens))?.unwrap();
    assert!(
        pome.run("client count")?
            .contains("another version of the protocol")
    );
    push(&mut project, "client", client, &(new + CLIENT))?.unwrap();
    assert_eq!(pome.run("client count")?, "31");
    Ok(())
}

#[test]
fn an_app_of_the_highest_priority_cannot_lock_the_shell_out() -> Result<()> {
    let mut project = Project::new()?;
    let spins = "int main(void) { puts(\"spinning\"); for (;;) {} }";
    project.write("spin", "[program]\npriority = 9", spins)?;
    let mut pome = project.machine()?.boot()?;
    pome.start("spin")?;
    pome.wait_for("spinning")?;
    pome.send("\x03")?;
    pome.wait_for_prompt()?;
    pome.type_text("spin\n")?;
    pome.wait_for_screen_text("spinning")?;
    assert_eq!(pome.run("kill spin")?, "spin killed");
    pome.start("spin &")?;
    pome.wait_for("spinning")?;
    pome.send("poweroff\r")?;
    assert!(pome.wait_for_exit()?.success());
    Ok(())
}

#[test]
fn a_description_that_builds_does_not_stop_the_machine() -> Result<()> {
    let mut project = Project::new()?;
    let thief = service("thief") + "ports = [0xcf9]";
    project.write("thief", &thief, &server(""))?;
    let system = project.root.path().join("system.toml");
    let shipped = include_str!("../../system.toml");
    let stingy = shipped.replace(
        "ports = [0x604, 0x605, 0xcf9]",
        "stack_kib = 1\nports = [0x604]",
    );
    fs::write(&system, stingy)?;
    let mut pome = try_machine_with(&system, &project.folders)?.boot()?;
    assert_eq!(
        pome.run("reboot")?,
        "error: system.toml does not give init port 0xcf9"
    );
    assert_eq!(
        pome.run("poweroff")?,
        "error: system.toml does not give init port 0x605"
    );
    assert_eq!(pome.run("mkdir still-on")?, "");
    Ok(())
}

#[test]
fn a_shell_that_dies_as_it_starts_is_backed_off() -> Result<()> {
    let project = Project::new()?;
    let system = project.root.path().join("system.toml");
    let shipped = include_str!("../../system.toml");
    fs::write(
        &system,
        shipped.replace("true\nstack_kib = 64", "true\nstack_kib = 1"),
    )?;
    let mut pome = try_machine_with(&system, &project.folders)?.power_on()?;
    pome.wait_for_log("shell overflowed its stack of 4 KiB")?;
    pome.wait_for_log("restarting shell after 640 ms")?;
    Ok(())
}
