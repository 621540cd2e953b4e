//! `system.toml` as it is written, with the position of every value.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use toml::Spanned;

use crate::error::{Location, Result};

const FORMAT: i64 = 1;

pub type Table<T> = BTreeMap<Spanned<String>, T>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SystemFile {
    pub format: Option<i64>,
    #[serde(default)]
    pub role: Table<RoleEntry>,
    #[serde(default)]
    pub program: Table<ProgramEntry>,
}

/// `pome.toml`, in the folder of one program.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProgramFile {
    pub format: Option<i64>,
    /// More programs that come with this one.
    #[serde(default)]
    pub folders: Vec<Spanned<String>>,
    /// Roles that the system is to do without.
    #[serde(default)]
    pub leave_out: Vec<Spanned<String>>,
    #[serde(default)]
    pub role: Table<RoleEntry>,
    #[serde(default)]
    pub program: ProgramEntry,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "{ driver = \"NAME\" }")]
pub struct RoleEntry {
    pub driver: Option<Spanned<String>>,
    pub fallback: Option<Spanned<Names>>,
    pub suite: Option<Spanned<String>>,
    pub state_kib: Option<Spanned<i64>>,
    pub buffer_kib: Option<Spanned<i64>>,
    pub supervised: Option<bool>,
    pub optional: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a program's table")]
pub struct ProgramEntry {
    pub about: Option<Spanned<String>>,
    pub priority: Option<Spanned<i64>>,
    pub serves: Option<Spanned<String>>,
    pub calls: Option<Vec<Spanned<String>>>,
    pub ports: Vec<Spanned<Ports>>,
    pub irqs: Vec<Spanned<i64>>,
    pub memory: Vec<Spanned<Memory>>,
    pub pci: Option<Spanned<Names>>,
    pub dma_kib: Option<Spanned<i64>>,
    pub devices: Vec<String>,
    pub manages: bool,
    pub stack_kib: Option<Spanned<i64>>,
    pub reserve_kib: Option<Spanned<i64>>,
    pub max_memory_kib: Option<Spanned<i64>>,
    pub watchdog_ms: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{ address = N, size = N }")]
pub struct Memory {
    pub address: i64,
    pub size: i64,
}

/// Written as one string, or as a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string in quotes, or a list of them")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

impl Names {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

/// Written as one number, or as `{ first, last }`.
pub struct Ports(pub PortSpan);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PortSpan {
    pub first: i64,
    pub last: i64,
}

// An untagged enum would do, but its only error is that no variant matched.
impl<'de> Deserialize<'de> for Ports {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct EitherForm;

        impl<'de> Visitor<'de> for EitherForm {
            type Value = PortSpan;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a port number or { first = N, last = N }")
            }

            fn visit_i64<E>(self, port: i64) -> std::result::Result<PortSpan, E> {
                Ok(PortSpan {
                    first: port,
                    last: port,
                })
            }

            fn visit_map<A: MapAccess<'de>>(
                self,
                map: A,
            ) -> std::result::Result<PortSpan, A::Error> {
                PortSpan::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_any(EitherForm).map(Self)
    }
}

/// A name, and where it is written.
#[derive(Clone)]
pub struct Mention {
    pub name: String,
    pub location: Location,
}

/// A file's text, kept to turn positions into line numbers.
pub struct Source {
    pub file: Location,
    path: Box<Path>,
    text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let file = Location::file(path);
        let bytes =
            fs::read(path).map_err(|error| file.error(format!("cannot read it: {error}")))?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            Location::after(path, &bytes[..error.valid_up_to()])
                .error("this is not UTF-8; save the file in that encoding")
        })?;
        Ok(Self::new(path, text.trim_start_matches('\u{feff}')))
    }

    pub fn new(path: &Path, text: &str) -> Self {
        Self {
            file: Location::file(path),
            path: path.into(),
            text: text.to_owned(),
        }
    }

    pub fn require_format(&self, format: Option<i64>) -> Result<()> {
        let missing = || {
            self.file
                .error(format!("it must start with `format = {FORMAT}`"))
        };
        format.map(drop).ok_or_else(missing)
    }

    pub fn parse<File: DeserializeOwned>(&self) -> Result<File> {
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<Spanned<i64>>,
        }

        // The format goes first, since it explains any unknown keys.
        match self.deserialize::<Versioned>()?.format {
            Some(format) if *format.get_ref() != FORMAT => Err(self.locate(&format).error(
                format!("the format is {format}, and this version of Pome reads format {FORMAT}"),
            )),
            _ => self.deserialize(),
        }
    }

    pub fn locate<T>(&self, value: &Spanned<T>) -> Location {
        self.location_of(value.span().start)
    }

    pub fn mention(&self, name: &Spanned<String>) -> Mention {
        Mention {
            name: name.get_ref().clone(),
            location: self.locate(name),
        }
    }

    pub fn mentions(&self, names: &Option<Spanned<Names>>) -> Vec<Mention> {
        let Some(names) = names else {
            return Vec::new();
        };
        let mention = |name: &String| Mention {
            name: name.clone(),
            location: self.locate(names),
        };
        names.get_ref().as_slice().iter().map(mention).collect()
    }

    /// `name`, from the folder that this file is in.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }

    /// The value of `key`, if it is given and within `range`.
    pub fn number(
        &self,
        key: &str,
        value: &Option<Spanned<i64>>,
        range: RangeInclusive<u64>,
    ) -> Result<Option<u64>> {
        let check = |value: &Spanned<i64>| {
            let number = u64::try_from(*value.get_ref()).ok();
            number
                .filter(|number| range.contains(number))
                .ok_or_else(|| {
                    let (least, most) = (range.start(), range.end());
                    let cause = format!("{key} is {value}, and must be from {least} to {most}");
                    self.locate(value).error(cause)
                })
        };
        value.as_ref().map(check).transpose()
    }

    fn location_of(&self, offset: usize) -> Location {
        Location::after(&self.path, &self.text.as_bytes()[..offset])
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            // Serde speaks of Rust's types, and the reader has only written TOML.
            let cause = error.message().replace(" field `", " key `");
            let cause = cause.replace("expected i64", "expected a whole number");
            let Some(span) = error.span() else {
                return self.file.error(cause);
            };
            let cause = self.with_advice(cause, span.start);
            let location = self.location_of(span.start);
            match self.lookalike_near(span.start) {
                Some(character) => location.error(format!(
                    "{cause}; this line has U+{:04X}, which only looks like a space or a quote",
                    u32::from(character)
                )),
                None => location.error(cause),
            }
        })
    }

    /// Shows how to write a value that lacks its brackets or its quotes.
    fn with_advice(&self, cause: String, offset: usize) -> String {
        let line = self.line_at(offset).unwrap_or_default();
        let (key, value) = line.split_once('=').unwrap_or_default();
        let value = value.split('#').next().unwrap_or_default().trim();
        if key.trim() == "pci" && !value.contains(['"', '\'']) {
            return "a PCI id goes in quotes, such as \"1234:11e8\"".into();
        }
        let list = match value.is_empty() {
            true => "expected a list".into(),
            false => format!("expected a list, such as [{value}]"),
        };
        cause.replace("expected a sequence", &list)
    }

    /// Text pasted from slides or a web page brings these, and they are hard to see.
    fn lookalike_near(&self, offset: usize) -> Option<char> {
        self.line_at(offset)?
            .chars()
            .find(|&c| !c.is_ascii() && c.is_whitespace() || "‘’“”".contains(c))
    }

    fn line_at(&self, offset: usize) -> Option<&str> {
        self.text
            .lines()
            .nth(self.text.get(..offset)?.matches('\n').count())
    }
}

/// The entries of a table in the order of the file.
pub fn in_order<T>(table: Table<T>) -> Vec<(Spanned<String>, T)> {
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(name, _)| name.span().start);
    entries
}
