//! From a `system.toml` and program folders to an image.

use std::path::{Path, PathBuf};
use std::{fs, slice};

use anyhow::{Context, Result, bail};
use pome_mkimage::{KERNEL, Swap, System};

use crate::{Folder, Kit, cache, guest, kernel, kit};

pub const IMAGE_NAME: &str = "pome.img";
/// How many plans keep their ELF files and images.
const SYSTEMS_KEPT: usize = 8;

/// A checked system, which is yet to be compiled.
pub struct Plan<'kit> {
    kit: &'kit Kit,
    pub system: System,
    pub folders: Vec<Folder>,
    swaps: Vec<Swap>,
    kernel: Option<kernel::Sources>,
    /// Where its ELF files are gathered, for backtraces and gdb. Different plans never share it.
    pub executables: PathBuf,
}

impl<'kit> Plan<'kit> {
    pub fn new(
        kit: &'kit Kit,
        system_file: &Path,
        folders: Vec<Folder>,
        swaps: &[Swap],
    ) -> Result<Self> {
        let folders = Folder::with_companions(folders)?;
        for (index, folder) in folders.iter().enumerate() {
            if let Some(other) = folders[..index].iter().find(|it| it.name == folder.name) {
                let [first, second] = [other, folder].map(|it| it.path.display());
                bail!("{first} and {second} have the same name; rename one");
            }
        }
        let additions = Vec::from_iter(folders.iter().map(Folder::addition));
        let mut system = System::load_with(system_file, &additions)?;
        if guest::is_unoptimized() {
            system = system.with_leeway();
        }
        let system = system.with_swaps(swaps)?.with_data(|name| {
            let folder = folders.iter().find(|folder| folder.name == name);
            folder.map_or_else(|| kit.data_folder(name), |it| Some(it.path.join("data")))
        });
        system.check_data_size()?;
        let paths = Vec::from_iter(folders.iter().map(|folder| &folder.path));
        let key = cache::key((system_file.canonicalize()?, paths, format!("{swaps:?}")));
        Ok(Self {
            executables: kit.target_folder().join("systems").join(key),
            kit,
            system,
            folders,
            swaps: swaps.to_vec(),
            kernel: None,
        })
    }

    /// The same with the files in `changes` laid over the kernel's.
    pub fn with_kernel(mut self, changes: &Path) -> Result<Self> {
        self.kernel = Some(kernel::Sources::read(self.kit.source(), changes)?);
        (self.executables).add_extension(cache::key(changes.canonicalize()?));
        Ok(self)
    }

    /// The same with the drills, and with `driver` in its role from boot.
    pub fn for_trial(mut self, role: &str, driver: &str) -> Result<Self> {
        let swap: Swap = format!("{role}={driver}").parse()?;
        let system = self
            .system
            .with_programs(&self.kit.source().join(kit::DRILLS))?;
        self.system = system.with_swaps(&[self.swaps.as_slice(), &[swap]].concat())?;
        self.executables.add_extension(driver);
        Ok(self)
    }

    /// Compiles everything, and writes the image beside its ELF files.
    pub fn write_image(&self) -> Result<PathBuf> {
        let path = self.executables.join(IMAGE_NAME);
        pome_mkimage::save(&path, &self.image()?)?;
        Ok(path)
    }

    /// Compiles everything, and returns the bootable image.
    pub fn image(&self) -> Result<Vec<u8>> {
        let own = self.own_programs();
        self.image_with(&self.kit.executables(&self.system, &own, None)?)
    }

    /// As [`Self::image`], when Pome's own programs are in the folder `compiled` already.
    pub fn image_with(&self, compiled: &Path) -> Result<Vec<u8>> {
        for name in self.own_programs() {
            self.gather(name, &compiled.join(name))?;
        }
        let kernel = match &self.kernel {
            Some(sources) => sources.build(self.kit)?,
            None => compiled.join(KERNEL),
        };
        self.gather(KERNEL, &kernel)?;
        self.compile_folders(&self.folders)?;
        Ok(pome_mkimage::assemble(&self.system, &self.executables)?)
    }

    /// Compiles one program, and returns an image of it alone, to push.
    pub fn image_of(&self, name: &str) -> Result<Vec<u8>> {
        let system = &self.system;
        system.locate(name)?;
        if let Some(folder) = self.folders.iter().find(|folder| folder.name == name) {
            self.compile_folders(slice::from_ref(folder))?;
        } else {
            let compiled = (self.kit).executables(system, &self.own_programs(), Some(name))?;
            self.gather(name, &compiled.join(name))?;
        }
        Ok(pome_mkimage::assemble_one(system, name, &self.executables)?)
    }

    /// The programs that come with Pome.
    fn own_programs(&self) -> Vec<&str> {
        let is_own = |name: &&str| self.folders.iter().all(|folder| folder.name != *name);
        let names = self.system.programs().map(|(name, _)| name);
        names.filter(is_own).collect()
    }

    fn compile_folders(&self, wanted: &[Folder]) -> Result<()> {
        let executables = Folder::compile(wanted, &self.folders, self.kit)?;
        let mut pairs = wanted.iter().zip(&executables);
        pairs.try_for_each(|(folder, executable)| self.gather(&folder.name, executable))
    }

    /// Replaces the file in one step, as another command may be reading it.
    fn gather(&self, name: &str, executable: &Path) -> Result<()> {
        cache::claim(&self.executables, "", SYSTEMS_KEPT)?;
        let gather = || {
            let scratch = tempfile::tempdir_in(&self.executables)?;
            let draft = scratch.path().join(name);
            fs::hard_link(executable, &draft)
                .or_else(|_| fs::copy(executable, &draft).map(drop))?;
            fs::rename(draft, self.executables.join(name))
        };
        let (from, to) = (executable.display(), self.executables.display());
        gather().with_context(|| format!("cannot copy {from} to {to}"))
    }
}
