//! What every test in `qemu/` starts from: the test image, built once, and a machine to boot it.

#![forbid(unsafe_code)]

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use pome_build::{Folder, Kit, Plan, Workspace};
pub use pome_harness::*;
use pome_mkimage::System;

const DRIVER_VARIABLE: &str = "POME_DRIVER";

/// Boots the test image, and waits for the prompt.
#[track_caller]
pub fn boot() -> Result<Machine> {
    machine().boot()
}

/// Runs each command, and asserts its answer.
#[track_caller]
pub fn converse(pome: &mut Machine, dialogue: &[(&str, &str)]) -> Result {
    for (command, answer) in dialogue {
        assert_eq!(pome.run(command)?, *answer, "{command}");
    }
    Ok(())
}

/// The monitor has a lower priority than the shell, so it starts just after the first prompt.
#[track_caller]
pub fn wait_for_monitor(pome: &mut Machine) -> Result {
    pome.wait_until("the monitor to start", |pome| {
        let is_starting =
            |task: &str| task.contains("monitor-server") && !task.ends_with("serving");
        Ok((!pome.run("ps")?.lines().any(is_starting)).then_some(()))
    })
}

/// What `free` says once the boot is over.
#[track_caller]
pub fn free_memory(pome: &mut Machine) -> Result<String> {
    wait_for_monitor(pome)?;
    pome.run("free")
}

/// A machine with the test image, to configure before it boots.
pub fn machine() -> Options {
    machine_with_swaps(&[])
}

/// As [`machine`], with other drivers. Each swap is written `ROLE=DRIVER`.
pub fn machine_with_swaps(swaps: &[&str]) -> Options {
    with_build(|build| {
        build.machine("pome", swaps, || {
            build.with_visitor(build.workspace.test_system()?)
        })
    })
}

/// A machine with the programs of `system.toml` alone.
pub fn shipped_machine() -> Options {
    with_build(|build| build.machine("shipped", &[], || build.workspace.system()))
}

/// A machine with the programs of `system.toml`, and those of `folders` as `--app` adds them.
/// A relative path starts at the root of the checkout.
pub fn machine_with_apps(folders: &[impl AsRef<Path>]) -> Options {
    try_machine_with("system.toml", folders).unwrap_or_else(|error| panic!("{error:#}"))
}

/// The same for another system file, and with the error if they do not build.
pub fn try_machine_with(
    system: impl AsRef<Path>,
    folders: &[impl AsRef<Path>],
) -> anyhow::Result<Options> {
    let kit = Kit::Source(Build::shared().workspace.clone());
    machine_of(&plan(&kit, system.as_ref(), folders)?)
}

/// As [`machine_with_apps`], with the drills too.
pub fn machine_with_drills(folders: &[impl AsRef<Path>]) -> Options {
    with_build(|build| {
        let kit = Kit::Source(build.workspace.clone());
        machine_of(&plan(&kit, Path::new("system.toml"), folders)?.for_trial("sound", "pcspk")?)
    })
}

fn machine_of(plan: &Plan) -> anyhow::Result<Options> {
    let build = Build::shared();
    let path = plan.executables.join("pome.img");
    pome_mkimage::save(&path, &plan.image_with(&build.executables)?)?;
    Ok(Options::new(path)
        .evidence_in(&build.output)
        .symbols_in(&plan.executables))
}

/// What `push` would send for the first of `folders`.
pub fn folder_image(folders: &[impl AsRef<Path>]) -> anyhow::Result<Vec<u8>> {
    let kit = Kit::Source(Build::shared().workspace.clone());
    let plan = plan(&kit, Path::new("system.toml"), folders)?;
    plan.image_of(&plan.folders[0].name)
}

fn plan<'kit>(
    kit: &'kit Kit,
    system: &Path,
    folders: &[impl AsRef<Path>],
) -> anyhow::Result<Plan<'kit>> {
    let open = |folder| Folder::open(&kit.source().join(folder));
    let folders = folders.iter().map(open).collect::<anyhow::Result<_>>()?;
    Plan::new(kit, &kit.source().join(system), folders, &[])
}

/// A machine that also has the faulty drivers of `programs/saboteurs.toml`.
pub fn machine_with_saboteurs() -> Options {
    with_build(|build| build.machine("saboteurs", &[], || build.sabotaged_system()))
}

/// A machine that boots the programs of `system.toml` from a CD.
pub fn machine_with_iso() -> Options {
    with_build(|build| {
        let image = pome_mkimage::assemble(&build.workspace.system()?, &build.executables)?;
        let path = build.output.join("pome.iso");
        fs::create_dir_all(&build.output)?;
        pome_build::iso::write(&image, &path)?;
        Ok(Options::new(path)
            .evidence_in(&build.output)
            .symbols_in(&build.executables))
    })
}

/// The drivers for `role`: those of `system.toml`, and any that `POME_DRIVER` brings.
pub fn drivers_of(role: &str) -> Vec<String> {
    shipped_system().drivers(role).map(Into::into).collect()
}

/// That of `system.toml`, with any driver that `POME_DRIVER` brings.
pub fn shipped_system() -> System {
    with_build(|build| build.with_visitor(build.workspace.system()?))
}

/// As [`machine`], with a Sound Blaster and the `devices` of a driver's table.
pub fn machine_for(driver: &str) -> Options {
    machine()
        .sb16()
        .devices(shipped_system().devices_of(driver))
}

/// The driver that `POME_DRIVER` names, itself or by its folder.
pub fn chosen_driver() -> Option<String> {
    let visitor = Build::shared().visitor.as_ref();
    visitor.map_or(env::var(DRIVER_VARIABLE).ok(), |it| Some(it.name.clone()))
}

fn with_build<T>(action: impl FnOnce(&Build) -> anyhow::Result<T>) -> T {
    action(Build::shared()).unwrap_or_else(|error| panic!("{error:#}"))
}

/// What `cargo xtask push` would send for one program of the test image.
pub fn program_image(name: &str) -> Vec<u8> {
    let build = Build::shared();
    let image = (build.workspace.test_system()).and_then(|system| {
        Ok(pome_mkimage::assemble_one(
            &system,
            name,
            &build.executables,
        )?)
    });
    image.unwrap_or_else(|error| panic!("{error:#}"))
}

/// The test image's system, and the folder of its ELF files.
pub fn system() -> anyhow::Result<(pome_mkimage::System, &'static Path)> {
    let build = Build::shared();
    Ok((build.workspace.test_system()?, &build.executables))
}

struct Build {
    workspace: Workspace,
    executables: PathBuf,
    /// A driver from outside the checkout.
    visitor: Option<Folder>,
    output: PathBuf,
    /// The images that are up to date.
    written: Mutex<HashSet<PathBuf>>,
}

impl Build {
    fn shared() -> &'static Self {
        static BUILD: LazyLock<anyhow::Result<Build>> = LazyLock::new(Build::compile);
        BUILD.as_ref().unwrap_or_else(|error| panic!("{error:#}"))
    }

    fn compile() -> anyhow::Result<Self> {
        let workspace = Workspace::containing(Path::new(env!("CARGO_MANIFEST_DIR")))?;
        let executables = workspace.compile(&workspace.test_system()?)?;
        let path = (env::var(DRIVER_VARIABLE).ok()).filter(|it| it.contains(['/', '\\']));
        let visitor = path.map(|path| Folder::open(&workspace.root().join(path)));
        let visitor = visitor.transpose()?;
        if let Some(folder) = &visitor {
            let (name, kit) = (&folder.name, Kit::Source(workspace.clone()));
            anyhow::ensure!(
                workspace.binary(name).is_none(),
                "the checkout has a program called {name}; rename the folder"
            );
            let alone = visitor.as_slice();
            fs::copy(
                &Folder::compile(alone, alone, &kit)?[0],
                executables.join(name),
            )?;
        }
        Ok(Self {
            executables,
            visitor,
            output: workspace.target_folder().join("qemu-tests"),
            written: Mutex::default(),
            workspace,
        })
    }

    fn with_visitor(&self, system: System) -> anyhow::Result<System> {
        Ok(match &self.visitor {
            Some(folder) => system.with_addition(&folder.addition())?,
            None => system,
        })
    }

    fn sabotaged_system(&self) -> anyhow::Result<System> {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/saboteurs.toml");
        let system = self.workspace.system()?.with_programs(&file)?;
        let built = self.workspace.test_system()?;
        for (name, _) in system.programs() {
            if built.programs().all(|(it, _)| it != name) {
                fs::copy(
                    self.executables.join("saboteur"),
                    self.executables.join(name),
                )?;
            }
        }
        Ok(system)
    }

    fn machine(
        &self,
        name: &str,
        swaps: &[&str],
        system: impl FnOnce() -> anyhow::Result<System>,
    ) -> anyhow::Result<Options> {
        let path = self
            .output
            .join([&[name], swaps].concat().join("+") + ".img");
        let mut written = self
            .written
            .lock()
            .expect("writing an image does not panic");
        if !written.contains(&path) {
            let swaps = swaps.iter().map(|swap| swap.parse());
            let swaps = swaps.collect::<Result<Vec<_>, _>>()?;
            let system = system()?.with_swaps(&swaps)?;
            pome_mkimage::save(&path, &pome_mkimage::assemble(&system, &self.executables)?)?;
            written.insert(path.clone());
        }
        Ok(Options::new(path)
            .evidence_in(&self.output)
            .symbols_in(&self.executables))
    }
}
