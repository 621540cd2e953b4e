//! What a game keeps from one run to the next.

mod folder;
mod format;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use pome::files::{self, Error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use folder::Folder;
pub use format::Stored;
use format::{Checksum, Flaw};

/// A value that has a file of its own.
///
/// The file holds no field names. So any change to the type, or to a type
/// within it, needs a new version, but for a variant added at an enum's end.
pub trait Save: Serialize + DeserializeOwned {
    /// The file is `/saves/GAME/NAME.sav`. The kit uses `headline` and `mute`.
    const NAME: &'static str;
    /// Starts at 1. A file with a higher one is set aside.
    const VERSION: u32;

    /// Reads a file of a lower version.
    fn upgrade(_old: Stored) -> Option<Self> {
        None
    }

    /// Whether the game can use this value. If not, its file counts as damaged.
    fn is_valid(&self) -> bool {
        true
    }
}

/// A game's main record, which other programs can read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Headline {
    /// The N of the log line `GAME: records best=N`.
    pub best: u64,
    /// The same in a few words, such as `Best score 42`.
    pub text: String,
}

impl Save for Headline {
    const NAME: &'static str = "headline";
    const VERSION: u32 = 1;
}

impl Headline {
    /// What `game` last saved on the disk, if anything. This changes no file.
    pub fn of(game: &str) -> Option<Self> {
        let bytes = Folder::on_disk(game).read(&file_name::<Self>()).ok()?;
        format::decode(&bytes).ok().map(|(headline, _)| headline)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Mute(pub bool);

impl Save for Mute {
    const NAME: &'static str = "mute";
    const VERSION: u32 = 1;
}

/// What is known of a file that has been looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Known {
    Absent,
    Holds(Checksum),
    /// It could be neither read nor moved, so it must not be replaced.
    Untouchable,
}

/// A game's files. No failure reaches the game: the kit tells the player, and
/// play goes on.
#[derive(Clone, Debug)]
pub struct Saves {
    game: &'static str,
    folder: Folder,
    known: BTreeMap<&'static str, Known>,
    /// Everything that the player has been told, so that nothing is said twice.
    said: Vec<String>,
    /// How many of those have been shown.
    shown: usize,
    has_logged_records: bool,
}

/// An empty folder in memory.
impl Default for Saves {
    fn default() -> Self {
        Self::new("game", Folder::Memory(BTreeMap::new()))
    }
}

impl Saves {
    fn new(game: &'static str, folder: Folder) -> Self {
        Self {
            game,
            folder,
            known: BTreeMap::new(),
            said: Vec::new(),
            shown: 0,
            has_logged_records: false,
        }
    }

    pub(crate) fn on_disk(game: &'static str) -> Self {
        let mut saves = Self::new(game, Folder::on_disk(game));
        let problem = match files::metadata("/") {
            Ok(_) if folder::is_ram_disk() => "No disk: saves last until power-off.".into(),
            Ok(_) => return saves,
            Err(error) => {
                saves.folder = Self::default().folder;
                format!("No disk, so nothing is saved: {error}.")
            }
        };
        saves.say(log::Level::Info, problem);
        saves
    }

    /// A folder in memory that holds these files, for a test on the host.
    pub fn from_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Self {
        let files = files.into_iter();
        let files = files.map(|(name, bytes)| (name.into(), bytes.into()));
        Self::new("game", Folder::Memory(files.collect()))
    }

    /// The same files, as the next run of the game would find them.
    pub fn reopened(&self) -> Self {
        Self::new(self.game, self.folder.clone())
    }

    /// The bytes of one of the files, such as `records.sav`.
    pub fn file(&self, name: &str) -> Option<Vec<u8>> {
        self.folder.read(name).ok()
    }

    /// Logs `GAME: records best=N`, once. The kit does so when the game has been made,
    /// so this is for a game that wants the line before others of its own.
    pub fn log_records(&mut self, headline: &Headline) {
        if !core::mem::replace(&mut self.has_logged_records, true) {
            log::info!("{}: records best={}", self.game, headline.best);
        }
    }

    /// What was last stored. A damaged or newer file is set aside, and gives `None`.
    pub fn load<T: Save>(&mut self) -> Option<T> {
        let name = file_name::<T>();
        let (value, known) = match self.folder.read(&name).map(|bytes| format::decode(&bytes)) {
            Ok(Ok((value, checksum))) => (Some(value), Known::Holds(checksum)),
            Ok(Err(flaw)) => (None, self.set_aside(T::NAME, flaw)),
            Err(Error::NotFound) => (None, Known::Absent),
            Err(error) => {
                let path = self.folder.path(&name);
                self.warn(format!("Cannot read {path}, so it is left alone: {error}."));
                (None, Known::Untouchable)
            }
        };
        self.known.insert(T::NAME, known);
        value
    }

    /// As [`load`](Self::load). With no file, none is made until the value differs from its default.
    pub fn load_or_default<T: Save + Default>(&mut self) -> T {
        self.load().unwrap_or_else(|| {
            let value = T::default();
            if let (Known::Absent, Ok((_, checksum))) =
                (self.known[T::NAME], format::encode(&value))
            {
                self.known.insert(T::NAME, Known::Holds(checksum));
            }
            value
        })
    }

    /// Replaces the value's file in one step, unless it holds that value already.
    ///
    /// Returns whether the file holds it now. A game that stores only what has
    /// changed should try again otherwise.
    pub fn store<T: Save>(&mut self, value: &T) -> bool {
        if !self.known.contains_key(T::NAME) {
            self.load::<T>();
        }
        let (bytes, checksum) = match format::encode(value) {
            Ok(encoded) => encoded,
            Err(error) => return self.refuse(error),
        };
        match self.known[T::NAME] {
            Known::Untouchable => return false,
            known if known == Known::Holds(checksum) => return true,
            _ => {}
        }
        if let Err(error) = self.folder.replace(&file_name::<T>(), bytes) {
            return self.refuse(error);
        }
        self.known.insert(T::NAME, Known::Holds(checksum));
        true
    }

    fn refuse(&mut self, cause: impl core::fmt::Display) -> bool {
        self.warn(format!("Cannot save: {cause}."));
        false
    }

    fn set_aside(&mut self, stem: &str, flaw: Flaw) -> Known {
        let (suffix, fault) = match flaw {
            Flaw::Damaged => ("damaged", "is damaged"),
            Flaw::Newer => ("newer", "is from a newer version"),
        };
        let name = format!("{stem}.sav");
        let mut names = (1u32..).map(|number| format!("{stem}.{suffix}-{number}"));
        let aside = names.find(|name| !self.folder.has(name));
        let aside = aside.expect("a folder holds fewer names than that");
        let (known, fate) = match self.folder.rename(&name, &aside) {
            Ok(()) => (Known::Absent, format!("It is set aside as {aside}")),
            Err(error) => (Known::Untouchable, format!("It is left alone: {error}")),
        };
        self.warn(format!("{} {fault}. {fate}.", self.folder.path(&name)));
        known
    }

    fn warn(&mut self, message: String) {
        self.say(log::Level::Warn, message);
    }

    fn say(&mut self, level: log::Level, message: String) {
        if !self.said.contains(&message) {
            log::log!(level, "{}: {message}", self.game);
            self.said.push(message);
        }
    }

    /// The messages that the player has yet to see.
    pub(crate) fn take_messages(&mut self) -> &[String] {
        let first = core::mem::replace(&mut self.shown, self.said.len());
        &self.said[first..]
    }
}

fn file_name<T: Save>() -> String {
    format!("{}.sav", T::NAME)
}
