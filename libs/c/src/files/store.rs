//! The files in a program's own memory: those of its `data/` folder, and what it has written if it
//! cannot reach the disk. A data file is read where it lies, and copied only when it is changed.
//!
//! A file's name is its whole path. A folder exists if it was made, or if something is in it.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use pome::files::Mode;
use pome::files::raw::{self, Absolute as Name};

use crate::errno::{Errno, Result};

#[derive(Clone, Copy)]
pub struct NodeId(usize);

#[derive(Default)]
struct Node {
    /// A removed file lives on without one while it is open.
    name: Option<Cow<'static, [u8]>>,
    is_folder: bool,
    bytes: Cow<'static, [u8]>,
    times_open: usize,
}

impl Node {
    fn is_unused(&self) -> bool {
        self.name.is_none() && self.times_open == 0
    }

    /// The rest of its name, if it is somewhere in `folder`.
    fn within(&self, folder: &[u8]) -> Option<&[u8]> {
        let rest = self.name.as_ref()?.strip_prefix(folder)?;
        if folder.is_empty() {
            Some(rest)
        } else {
            rest.strip_prefix(b"/")
        }
    }
}

#[derive(Clone, Copy)]
pub enum Entry {
    File(NodeId),
    Folder,
}

pub struct Store {
    nodes: Vec<Node>,
    has_data: bool,
    /// The folder that the program started in, which stands for this store's root.
    home: String,
    /// Where a relative path starts.
    pub current: Name,
}

fn copy(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(bytes.len())
        .or(Err(Errno::NoSpace))?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

/// Where `path` leads from the folder `name`.
fn follow(mut name: Name, path: &[u8]) -> Result<Name> {
    raw::follow(&mut name, path)?;
    Ok(name)
}

impl Store {
    pub const fn new() -> Self {
        Self {
            nodes: Vec::new(),
            has_data: false,
            home: String::new(),
            current: Name::new(),
        }
    }

    fn load_data(&mut self) -> Result {
        if !self.has_data {
            self.nodes
                .try_reserve(pome::files::list().count())
                .or(Err(Errno::NoMemory))?;
            self.nodes
                .extend(pome::files::list().map(|(name, bytes)| Node {
                    name: Some(name.as_bytes().into()),
                    bytes: bytes.into(),
                    ..Node::default()
                }));
            (self.has_data, self.home) = (true, pome::files::current_folder());
        }
        Ok(())
    }

    fn node_named(&self, name: &[u8]) -> Option<NodeId> {
        self.nodes
            .iter()
            .position(|node| node.name.as_deref() == Some(name))
            .map(NodeId)
    }

    fn entry(&self, name: &[u8]) -> Option<Entry> {
        match self.node_named(name) {
            Some(id) if !self.nodes[id.0].is_folder => Some(Entry::File(id)),
            made => (made.is_some() || name.is_empty() || self.children(name).next().is_some())
                .then_some(Entry::Folder),
        }
    }

    /// What `path` leads to. A leading `data/` is dropped, unless the path exists with it.
    pub fn resolve(&mut self, path: &[u8]) -> Result<(Name, Option<Entry>)> {
        if path.is_empty() {
            return Err(Errno::NoEntry);
        }
        self.load_data()?;
        let inside = path.strip_prefix(self.home.as_bytes());
        let path = inside.filter(|rest| rest.starts_with(b"/")).unwrap_or(path);
        let start = (!path.starts_with(b"/")).then(|| self.current.clone());
        let mut name = follow(start.unwrap_or_default(), path)?;
        if (name == b"data" || name.starts_with(b"data/")) && self.entry(&name).is_none() {
            name = follow(Name::new(), &name[b"data".len()..])?;
        }
        let mut parents = (0..name.len()).filter(|&end| name[end] == b'/');
        if parents.any(|end| matches!(self.entry(&name[..end]), Some(Entry::File(_)))) {
            return Err(Errno::NotFolder);
        }
        let entry = self.entry(&name);
        Ok((name, entry))
    }

    pub fn find(&mut self, path: &[u8]) -> Result<Entry> {
        self.resolve(path)?.1.ok_or(Errno::NoEntry)
    }

    pub fn folder(&mut self, path: &[u8]) -> Result<Name> {
        match self.resolve(path)? {
            (name, Some(Entry::Folder)) => Ok(name),
            (_, Some(Entry::File(_))) => Err(Errno::NotFolder),
            (_, None) => Err(Errno::NoEntry),
        }
    }

    /// What is directly in `folder`, and whether each is a folder. One may come more than once.
    pub fn children(&self, folder: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
        self.nodes.iter().filter_map(move |node| {
            let mut parts = node.within(folder)?.split(|&byte| byte == b'/');
            Some((parts.next()?, node.is_folder || parts.next().is_some()))
        })
    }

    fn create(&mut self, name: Option<&[u8]>, is_folder: bool) -> Result<NodeId> {
        let name = name.map(copy).transpose()?.map(Cow::Owned);
        let index = self
            .nodes
            .iter()
            .position(Node::is_unused)
            .unwrap_or(self.nodes.len());
        if index == self.nodes.len() {
            self.nodes.try_reserve(1).or(Err(Errno::NoSpace))?;
            self.nodes.push(Node::default());
        }
        self.nodes[index] = Node {
            name,
            is_folder,
            ..Node::default()
        };
        Ok(NodeId(index))
    }

    pub fn open(&mut self, path: Option<&[u8]>, mode: Mode) -> Result<NodeId> {
        let id = match path.map(|path| self.resolve(path)).transpose()? {
            None => self.create(None, false)?,
            Some((name, None)) if mode.contains(Mode::CREATE) => self.create(Some(&name), false)?,
            Some((_, None)) => return Err(Errno::NoEntry),
            Some(_) if mode.contains(Mode::CREATE | Mode::EXCLUSIVE) => return Err(Errno::Exists),
            Some((_, Some(Entry::Folder))) => return Err(Errno::IsFolder),
            Some((_, Some(Entry::File(id)))) => id,
        };
        let node = &mut self.nodes[id.0];
        node.times_open += 1;
        if mode.contains(Mode::TRUNCATE) {
            node.bytes = Cow::default();
        }
        Ok(id)
    }

    pub fn share(&mut self, id: NodeId) {
        self.nodes[id.0].times_open += 1;
    }

    pub fn close(&mut self, id: NodeId) {
        self.release(id, |node| node.times_open -= 1);
    }

    fn release(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) {
        let node = &mut self.nodes[id.0];
        change(node);
        if node.is_unused() {
            *node = Node::default();
        }
    }

    pub fn bytes(&self, id: NodeId) -> &[u8] {
        &self.nodes[id.0].bytes
    }

    /// A gap before `position` fills with zeros.
    pub fn write(&mut self, id: NodeId, position: usize, new: &[u8]) -> Result {
        let bytes = &mut self.nodes[id.0].bytes;
        if let Cow::Borrowed(data) = bytes {
            *bytes = copy(data)?.into();
        }
        let (bytes, end) = (bytes.to_mut(), position.saturating_add(new.len()));
        let growth = end.saturating_sub(bytes.len());
        let room = bytes
            .try_reserve(growth)
            .or_else(|_| bytes.try_reserve_exact(growth));
        room.or(Err(Errno::NoSpace))?;
        bytes.resize(bytes.len() + growth, 0);
        bytes[position..end].copy_from_slice(new);
        Ok(())
    }

    pub fn resize(&mut self, id: NodeId, size: usize) -> Result {
        self.write(id, size, &[])?;
        self.nodes[id.0].bytes.to_mut().truncate(size);
        Ok(())
    }

    pub fn make_folder(&mut self, path: &[u8]) -> Result {
        match self.resolve(path)? {
            (name, None) => self.create(Some(&name), true).map(drop),
            _ => Err(Errno::Exists),
        }
    }

    /// Removes a file, or a folder that is empty.
    pub fn remove(&mut self, path: &[u8]) -> Result {
        let (name, _) = self.resolve(path)?;
        if self.children(&name).next().is_some() {
            return Err(Errno::NotEmpty);
        }
        self.release(self.node_named(&name).ok_or(Errno::NoEntry)?, |node| {
            node.name = None
        });
        Ok(())
    }

    /// Renames a file, in place of any other.
    pub fn rename(&mut self, old: &[u8], new: &[u8]) -> Result {
        let (Entry::File(id), (name, None | Some(Entry::File(_)))) =
            (self.find(old)?, self.resolve(new)?)
        else {
            return Err(Errno::IsFolder);
        };
        let name = copy(&name)?;
        if let Some(other) = self.node_named(&name).filter(|other| other.0 != id.0) {
            self.release(other, |node| node.name = None);
        }
        self.nodes[id.0].name = Some(name.into());
        Ok(())
    }
}
