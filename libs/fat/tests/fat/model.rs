//! Random requests, and what a file system should make of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use pome_fat::{Error, Handle, Mode, Owner, Result};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg32;

use crate::disk::TestVolume;

pub const OWNER: Owner = Owner(1);
const NAMES: [&str; 7] = [
    "a",
    "B.TXT",
    "Mixed.Case",
    "a rather long name 1.text",
    "a rather long name 2.text",
    "Ünïcode файл",
    "dir",
];

/// By path, the bytes of each file, and `None` for each folder.
pub type Tree = BTreeMap<String, Option<Rc<Vec<u8>>>>;

#[derive(Clone, Debug)]
pub enum Request {
    Open(String, bool),
    Close(usize),
    Write(usize, u32, usize, u8),
    Resize(usize, u32),
    MakeFolder(String),
    Remove(String, bool),
    Rename(String, String),
    Sync,
}

#[derive(Clone, Default)]
pub struct Model {
    /// Each file's index in `contents`.
    names: BTreeMap<String, Option<usize>>,
    contents: Vec<Rc<Vec<u8>>>,
    pub open: Vec<(Handle, usize)>,
}

pub fn pattern(length: usize, seed: u8) -> Vec<u8> {
    (0..length)
        .map(|index| (index / 3) as u8 ^ seed | 1)
        .collect()
}

pub fn read_all(volume: &mut TestVolume, handle: Handle) -> Vec<u8> {
    let mut bytes = vec![0; volume.metadata_of(OWNER, handle).unwrap().size() as usize];
    for (offset, part) in (0..).step_by(40_000).zip(bytes.chunks_mut(40_000)) {
        assert_eq!(
            volume.read(OWNER, handle, Some(offset), part),
            Ok(part.len())
        );
    }
    bytes
}

pub fn tree_of(volume: &mut TestVolume) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        let mut entries = Vec::new();
        let listed = volume.list(&folder, 0, |name, metadata| {
            entries.push((format!("{folder}/{name}"), metadata.is_folder()));
            true
        });
        assert_eq!(listed, Ok(None));
        for (path, is_folder) in entries {
            let bytes = (!is_folder).then(|| {
                let handle = volume.open(OWNER, &path, Mode::READ).unwrap();
                let bytes = read_all(volume, handle);
                volume
                    .close(OWNER, handle)
                    .map(|()| Rc::new(bytes))
                    .unwrap()
            });
            folders.extend(is_folder.then(|| path.clone()));
            assert!(tree.insert(path, bytes).is_none());
        }
    }
    tree
}

impl Request {
    /// Returns the handle of a file that it has opened.
    pub fn run(&self, volume: &mut TestVolume, model: &Model) -> Result<Option<Handle>> {
        let handle = |index: &usize| model.open[*index].0;
        match self {
            Self::Open(path, truncates) => {
                let mut mode = Mode::READ | Mode::WRITE | Mode::CREATE;
                mode.set(Mode::TRUNCATE, *truncates);
                return volume.open(OWNER, path, mode).map(Some);
            }
            Self::Close(index) => volume.close(OWNER, handle(index)),
            Self::Write(index, offset, length, seed) => volume.write(
                OWNER,
                handle(index),
                Some(*offset),
                &pattern(*length, *seed),
            ),
            Self::Resize(index, size) => volume.set_size(OWNER, handle(index), *size),
            Self::MakeFolder(path) => volume.make_folder(path),
            Self::Remove(path, is_folder) => volume.remove(path, *is_folder),
            Self::Rename(old, new) => volume.rename(old, new),
            Self::Sync => volume.sync(),
        }
        .map(|()| None)
    }
}

impl Model {
    pub fn tree(&self) -> Tree {
        let bytes = |index: &Option<usize>| index.map(|index| self.contents[index].clone());
        self.names
            .iter()
            .map(|(path, index)| (path.clone(), bytes(index)))
            .collect()
    }

    pub fn check_open_files(&self, volume: &mut TestVolume) {
        for &(handle, index) in &self.open {
            assert!(read_all(volume, handle) == *self.contents[index]);
        }
    }

    /// `scale` is the most bytes in a write.
    pub fn choose(&self, random: &mut Pcg32, scale: u32) -> Request {
        let path = |random: &mut Pcg32| {
            let known = Vec::from_iter(self.names.keys());
            let start = known.choose(random).filter(|_| random.random_bool(0.7));
            match start {
                Some(path) if self.names[*path].is_some() || random.random_bool(0.3) => {
                    (*path).clone()
                }
                _ => format!(
                    "{}/{}",
                    start.map_or("", |start| start),
                    NAMES.choose(random).unwrap()
                ),
            }
        };
        let index = random.random_range(0..self.open.len().max(1));
        let size = self
            .open
            .get(index)
            .map(|&(_, file)| self.contents[file].len() as u32);
        let length = random.random_range(1..=scale) >> random.random_range(0..6);
        let offset = |random: &mut Pcg32, size| match random.random_range(0..5) {
            0 => size + random.random_range(0..scale / 2),
            1 | 2 => random.random_range(0..=size),
            _ => size,
        };
        match (random.random_range(0..20), size) {
            (0..7, Some(size)) => Request::Write(
                index,
                offset(random, size),
                length as usize + 1,
                random.random(),
            ),
            (7..9, Some(size)) => Request::Resize(index, offset(random, size)),
            (9..11, Some(_)) => Request::Close(index),
            (11, _) => Request::MakeFolder(path(random)),
            (12 | 13, _) => Request::Remove(path(random), random.random_bool(0.3)),
            (14 | 15, _) => Request::Rename(path(random), path(random)),
            (16, _) => Request::Sync,
            _ if self.open.len() > 5 => Request::Close(index),
            _ => Request::Open(path(random), random.random_bool(0.3)),
        }
    }

    /// The state on the way, if `request` first fills a gap with zeros.
    pub fn half_way(&self, request: &Request) -> Option<Tree> {
        let &Request::Write(index, offset, ..) = request else {
            return None;
        };
        let mut model = self.clone();
        let bytes = Rc::make_mut(&mut model.contents[self.open[index].1]);
        bytes.resize(bytes.len().max(offset as usize), 0);
        Some(model.tree())
    }

    fn has_children(&self, path: &str) -> bool {
        self.names
            .keys()
            .any(|other| other.starts_with(&format!("{path}/")))
    }

    fn remove(&mut self, path: &str, is_folder: bool) -> Result {
        match (self.names.get(path).ok_or(Error::NotFound)?, is_folder) {
            (None, false) => Err(Error::IsFolder),
            (Some(_), true) => Err(Error::NotFolder),
            _ if self.has_children(path) => Err(Error::NotEmpty),
            _ => self.names.remove(path).map(drop).ok_or(Error::NotFound),
        }
    }

    /// `handle` is what the real one has given.
    pub fn apply(&mut self, request: &Request, handle: Option<Handle>) -> Result {
        match request {
            Request::Open(path, truncates) => {
                let new = Some(self.contents.len());
                let index = self
                    .names
                    .entry(path.clone())
                    .or_insert(new)
                    .ok_or(Error::IsFolder)?;
                self.contents.push(Rc::default());
                if *truncates {
                    self.contents[index] = Rc::default();
                }
                self.open.extend(handle.map(|handle| (handle, index)));
            }
            Request::Close(index) => _ = self.open.remove(*index),
            &Request::Write(index, offset, length, seed) => {
                let (bytes, offset) = (
                    Rc::make_mut(&mut self.contents[self.open[index].1]),
                    offset as usize,
                );
                bytes.resize(bytes.len().max(offset + length), 0);
                bytes[offset..][..length].copy_from_slice(&pattern(length, seed));
            }
            &Request::Resize(index, size) => {
                Rc::make_mut(&mut self.contents[self.open[index].1]).resize(size as usize, 0);
            }
            Request::MakeFolder(path) if self.names.contains_key(path) => {
                return Err(Error::Exists);
            }
            Request::MakeFolder(path) => _ = self.names.insert(path.clone(), None),
            Request::Remove(path, is_folder) => self.remove(path, *is_folder)?,
            Request::Rename(old, new) => {
                let is_folder = self.names.get(old).ok_or(Error::NotFound)?.is_none();
                if new.starts_with(&format!("{old}/")) {
                    return Err(Error::Invalid);
                }
                if old != new && self.names.contains_key(new) {
                    self.remove(new, is_folder)?;
                }
                let renamed = |(path, file): (String, _)| match path.strip_prefix(old.as_str()) {
                    Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                        (format!("{new}{rest}"), file)
                    }
                    _ => (path, file),
                };
                self.names = std::mem::take(&mut self.names)
                    .into_iter()
                    .map(renamed)
                    .collect();
            }
            Request::Sync => {}
        }
        Ok(())
    }
}
