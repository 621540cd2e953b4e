//! Folders, which are also called directories.
//!
//! A folder is an array of 32-byte *slots*, and each file has a run of them. The last is its
//! *entry*, which holds a short name of 8.3 characters, its size and its first cluster. The slots
//! before that hold the pieces of its long name.
//!
//! A folder is read once into an index in memory, so finding or adding a name costs little even in
//! a large one.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use hadris_fat_raw::lfn::{Assembler, Encoded, MAX_ENTRIES, MAX_UNITS};
use hadris_fat_raw::name::utf16_chars;
use hadris_fat_raw::{
    ENTRY_END, ENTRY_FREE, ENTRY_SIZE, LongEntry, MAX_DIR_ENTRIES, NT_LOWER_BASE,
    NT_LOWER_EXTENSION, ShortEntry, Slot, fold_unicode, short_name,
};
use oem_cp::code_table::DECODING_TABLE_CP850;
use pome_abi::storage::SECTOR_SIZE;

use crate::blocks::{position_of, sector_of};
use crate::{Disk, Error, Memory, Result, Volume};

/// When the indexes cover more slots than this, they are dropped before the next is made.
const MOST_INDEXED: usize = 32 << 10;

/// Its first cluster, or zero for the root.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FolderId(pub u32);

impl FolderId {
    pub const ROOT: Self = Self(0);
}

/// The first and the last slot of one file.
#[derive(Clone, Copy)]
pub struct Span {
    first: u16,
    pub last: u16,
}

/// A file or folder that has been found in `folder`.
#[derive(Clone, Copy)]
pub struct Found {
    pub folder: FolderId,
    pub span: Span,
    /// In bytes from the start of the volume.
    pub entry_position: u64,
    pub entry: ShortEntry,
}

/// A name in upper case, since case does not tell two files apart.
type Key = heapless::Vec<u8, { 3 * MAX_UNITS }>;

#[derive(Default)]
struct Index {
    /// It has none if it is the root of FAT12 or FAT16.
    clusters: Vec<u32>,
    /// Each file is here by its long name and by its short one.
    names: BTreeMap<Box<[u8]>, Span>,
    is_used: Vec<bool>,
    /// For each length, no free run of it starts before this slot.
    hints: [usize; MAX_ENTRIES + 2],
}

#[derive(Default)]
pub struct Indexes {
    all: BTreeMap<FolderId, Index>,
    slots: usize,
}

#[inline]
fn make_key(name: &str, key: &mut Key) -> Result {
    if name.is_ascii() && name.len() <= MAX_UNITS {
        _ = key.extend_from_slice(name.as_bytes());
        key.make_ascii_uppercase();
    } else if name.encode_utf16().count() > MAX_UNITS {
        return Err(Error::NameTooLong);
    } else {
        for letter in utf16_chars(name.encode_utf16().map(fold_unicode)) {
            _ = key.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    Ok(())
}

fn key_of(name: &str) -> Result<Box<[u8]>> {
    let mut key = Key::new();
    make_key(name, &mut key).map(|()| key.as_slice().into())
}

/// Short names are taken to be in the code page that mtools uses.
fn short_name_of(entry: &ShortEntry) -> String {
    let decode = |byte: u8| DECODING_TABLE_CP850[usize::from(byte & 0x7F)];
    let mut text = [0; short_name::DISPLAY_MAX];
    let length = short_name::display(&entry.name(), 0, decode, &mut text);
    let name = String::from_utf8_lossy(&text[..length]);
    let (base, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let cased = |part: &str, lower: u8| match entry.nt_case() & lower {
        0 => part.into(),
        _ => part.to_lowercase(),
    };
    cased(base, NT_LOWER_BASE) + &cased(extension, NT_LOWER_EXTENSION)
}

impl Index {
    fn insert(&mut self, span: Span, name: &str, entry: &ShortEntry) -> Result {
        self.names
            .entry(key_of(&short_name_of(entry))?)
            .or_insert(span);
        self.names.insert(key_of(name)?, span);
        self.is_used[span.first.into()..=span.last.into()].fill(true);
        Ok(())
    }

    /// The start of the first free run of `length` slots. It may reach past the folder's end.
    fn free_run(&mut self, length: usize) -> usize {
        let mut start = self.hints[length];
        let window = |start: usize| self.is_used.iter().skip(start).take(length);
        while let Some(used) = window(start).rposition(|&is_used| is_used) {
            start += used + 1;
        }
        self.hints[length] = start;
        start
    }

    /// Gives `entry` a short name that no other file here has.
    fn abbreviate(&self, name: &str, entry: &mut ShortEntry) -> Result {
        let case = short_name::case_bits(name);
        entry.set_nt_case(case.unwrap_or(0));
        for suffix in u8::from(case.is_none())..=u8::MAX {
            entry.set_name(short_name::generate(name, suffix, |_| None).ok_or(Error::BadName)?);
            if !self.names.contains_key(&key_of(&short_name_of(entry))?) {
                return Ok(());
            }
        }
        Err(Error::FolderFull)
    }
}

impl<D: Disk, M: Memory> Volume<D, M> {
    /// The folder's index, which is built on first use.
    #[inline]
    fn index(&mut self, folder: FolderId) -> Result<&mut Index> {
        if !self.folders.all.contains_key(&folder) {
            let built = self.build_index(folder);
            built.inspect_err(|_| self.drop_index(folder))?;
        }
        self.folders.all.get_mut(&folder).ok_or(Error::Damaged)
    }

    pub(crate) fn drop_index(&mut self, folder: FolderId) {
        self.folders.all.remove(&folder);
    }

    #[cold]
    fn build_index(&mut self, folder: FolderId) -> Result {
        let (layout, mut index) = (self.state.layout, Index::default());
        let first = if folder == FolderId::ROOT {
            layout.root_cluster
        } else {
            folder.0
        };
        let mut bytes = layout.root_sectors as usize * SECTOR_SIZE;
        if first != 0 {
            let (clusters, outcome) = self.chain(first, layout.max_folder_clusters());
            bytes = outcome.map(|()| clusters.len() << layout.cluster_shift)?;
            index.clusters = clusters;
        }
        let slots = bytes / ENTRY_SIZE;
        index.is_used.resize(slots, false);
        if self.folders.slots > MOST_INDEXED {
            self.folders = Indexes::default();
        }
        self.folders.slots += slots;
        self.folders.all.insert(folder, index);

        for slot in 0..slots {
            match self.slot(folder, slot)?.1 {
                Slot::End => break,
                Slot::Free => {}
                _ => self.index(folder)?.is_used[slot] = true,
            }
        }
        let mut slot = 0;
        while let Some((found, name)) = self.entry_from(folder, slot)? {
            self.index(folder)?
                .insert(found.span, &name, &found.entry)?;
            slot = usize::from(found.span.last) + 1;
        }
        Ok(())
    }

    #[inline]
    fn position_of_slot(&mut self, folder: FolderId, slot: usize) -> Result<u64> {
        let (offset, shift) = ((slot * ENTRY_SIZE) as u64, self.state.layout.cluster_shift);
        let cluster = self
            .index(folder)?
            .clusters
            .get((offset >> shift) as usize)
            .copied();
        Ok(match cluster {
            Some(cluster) => self.state.layout.position_of(cluster) + (offset & ((1 << shift) - 1)),
            None => position_of(self.state.layout.root_start) + offset,
        })
    }

    /// The position and contents of a slot.
    #[inline]
    fn slot(&mut self, folder: FolderId, slot: usize) -> Result<(u64, Slot)> {
        let entry_position = self.position_of_slot(folder, slot)?;
        self.slot_at(entry_position)
            .map(|contents| (entry_position, contents))
    }

    #[inline]
    fn slot_at(&mut self, entry_position: u64) -> Result<Slot> {
        let (sector, offset) = sector_of(entry_position);
        Ok(Slot::parse(
            &self.block(sector)?.as_chunks().0[offset / ENTRY_SIZE],
        ))
    }

    #[inline]
    pub(crate) fn entry_at(&mut self, entry_position: u64) -> Result<ShortEntry> {
        match self.slot_at(entry_position)? {
            Slot::Short(entry) => Ok(entry),
            _ => Err(Error::Damaged),
        }
    }

    /// The first file or folder from slot `start` on, and its name.
    pub(crate) fn entry_from(
        &mut self,
        folder: FolderId,
        start: usize,
    ) -> Result<Option<(Found, String)>> {
        let mut long = Assembler::new();
        for slot in start..self.index(folder)?.is_used.len() {
            match self.slot(folder, slot)? {
                (_, Slot::End) => break,
                (_, Slot::Long(part)) => long.push(&part),
                (entry_position, Slot::Short(entry)) if entry.is_visible() => {
                    let units = long.finish(entry.lfn_checksum()).unwrap_or_default();
                    let name: String = match units {
                        [] => short_name_of(&entry),
                        _ => utf16_chars(units.iter().copied()).collect(),
                    };
                    let parts = units.len().div_ceil(hadris_fat_raw::LFN_UNITS_PER_ENTRY);
                    let (first, last) = ((slot - parts) as u16, slot as u16);
                    let span = Span { first, last };
                    return Ok(Some((
                        Found {
                            folder,
                            span,
                            entry_position,
                            entry,
                        },
                        name,
                    )));
                }
                _ => long.reset(),
            }
        }
        Ok(None)
    }

    #[inline]
    pub(crate) fn find(&mut self, folder: FolderId, name: &str) -> Result<Option<Found>> {
        let mut key = Key::new();
        make_key(name, &mut key)?;
        let Some(&span) = self.index(folder)?.names.get(key.as_slice()) else {
            return Ok(None);
        };
        let entry_position = self.position_of_slot(folder, span.last.into())?;
        let entry = self.entry_at(entry_position)?;
        Ok(Some(Found {
            folder,
            span,
            entry_position,
            entry,
        }))
    }

    pub(crate) fn is_empty(&mut self, folder: FolderId) -> Result<bool> {
        Ok(self.index(folder)?.names.is_empty())
    }

    /// An entry with today's date, and no name yet.
    pub(crate) fn new_entry(&self, attributes: u8, first: u32) -> ShortEntry {
        let mut entry = ShortEntry::new([b' '; 11], attributes);
        entry.set_first_cluster(self.state.layout.kind(), first);
        entry.set_created(self.now.date, self.now.time, 0);
        entry.set_modified(self.now.date, self.now.time);
        entry.set_accessed_date(self.now.date);
        entry
    }

    /// Adds a cluster of empty slots to the chain that ends with `last`, or starts a chain.
    pub(crate) fn allocate_slots(&mut self, last: Option<u32>) -> Result<u32> {
        let cluster = self.allocate(last)?;
        let sectors = self.state.layout.sectors_of(cluster);
        self.write_unused(sectors.start, sectors.len(), &[])?;
        Ok(cluster)
    }

    /// Gives `entry` a name that is not in the folder yet, and returns its position.
    pub(crate) fn add_entry(
        &mut self,
        folder: FolderId,
        name: &str,
        mut entry: ShortEntry,
    ) -> Result<u64> {
        if !short_name::is_valid_long_name(name) || name.ends_with(['.', ' ']) {
            return Err(Error::BadName);
        }
        self.index(folder)?.abbreviate(name, &mut entry)?;
        let long = Encoded::new(name).filter(|_| short_name::case_bits(name).is_none());
        let parts = long
            .iter()
            .flat_map(|long| (0..long.entries()).map(|index| long.entry(index)));
        let parts =
            parts.map(|(number, units)| LongEntry::new(number, entry.lfn_checksum(), &units));
        let slots = Vec::from_iter(parts.map(|part| part.encode()).chain([entry.encode()]));

        let first = self.index(folder)?.free_run(slots.len());
        let end = first + slots.len();
        while self.index(folder)?.is_used.len() < end {
            self.grow(folder, end)?;
        }
        let (mut entry_position, mut was_end) = (0, false);
        for (slot, bytes) in (first..).zip(&slots) {
            let (position, old) = self.slot(folder, slot)?;
            was_end |= old == Slot::End;
            self.write_bytes(position, bytes)?;
            entry_position = position;
        }
        // What lies past the mark of a folder's end can be anything.
        if was_end && end < self.index(folder)?.is_used.len() {
            let (next, contents) = self.slot(folder, end)?;
            if contents != Slot::End {
                self.write_bytes(next, &[ENTRY_END])?;
            }
        }
        let (first, last) = (first as u16, (end - 1) as u16);
        self.index(folder)?
            .insert(Span { first, last }, name, &entry)?;
        Ok(entry_position)
    }

    fn grow(&mut self, folder: FolderId, slots_needed: usize) -> Result {
        let last = self.index(folder)?.clusters.last().copied();
        let last = last.filter(|_| slots_needed <= MAX_DIR_ENTRIES as usize);
        let cluster = self.allocate_slots(Some(last.ok_or(Error::FolderFull)?))?;
        let added = (1 << self.state.layout.cluster_shift) / ENTRY_SIZE;
        let index = self.index(folder)?;
        index.clusters.push(cluster);
        index.is_used.resize(index.is_used.len() + added, false);
        self.folders.slots += added;
        Ok(())
    }

    pub(crate) fn remove_entry(&mut self, found: &Found) -> Result {
        let (first, last) = (usize::from(found.span.first), usize::from(found.span.last));
        let (_, name) = self
            .entry_from(found.folder, first)?
            .ok_or(Error::Damaged)?;
        for slot in first..=last {
            let entry_position = self.position_of_slot(found.folder, slot)?;
            self.write_bytes(entry_position, &[ENTRY_FREE])?;
        }
        self.recent.clear();
        let index = self.index(found.folder)?;
        index.names.remove(&key_of(&name)?);
        index.names.remove(&key_of(&short_name_of(&found.entry))?);
        index.is_used[first..=last].fill(false);
        for (length, hint) in index.hints.iter_mut().enumerate() {
            *hint = first.saturating_sub(length).min(*hint);
        }
        Ok(())
    }
}
