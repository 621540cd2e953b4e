//! A disk in memory, which records what is done to it and can be made to fail.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use pome_fat::{BUFFER_SIZE, Disk, Error, InHeap, Medium, Result, Volume};

pub type Sector = [u8; 512];

/// The sectors that are not all zeros.
#[derive(Clone, Default, PartialEq)]
pub struct Image {
    pub sectors: u64,
    pub contents: BTreeMap<u64, Rc<Sector>>,
}

#[derive(Clone)]
pub enum Event {
    Write(u64, Rc<Sector>),
    Flush,
}

#[derive(Default)]
pub struct Platter {
    pub image: Image,
    pub events: Vec<Event>,
    pub is_read_only: bool,
    /// After so many more requests, one fails. A write is then half done.
    pub fuse: Option<u32>,
    /// Whether that is by the death of the server, which is a panic here.
    pub is_fatal: bool,
}

pub struct TestDisk {
    pub platter: Rc<RefCell<Platter>>,
    buffer: Vec<u8>,
}

pub type TestVolume = Volume<TestDisk, InHeap>;

impl Image {
    pub fn new(mib: u64) -> Self {
        let blank = Self {
            sectors: mib << 11,
            ..Self::default()
        };
        let mut disk = TestDisk::new(blank.share());
        pome_fat::format(&mut disk, 7).unwrap();
        disk.platter.take().image
    }

    pub fn share(self) -> Rc<RefCell<Platter>> {
        Rc::new(RefCell::new(Platter {
            image: self,
            ..Platter::default()
        }))
    }

    pub fn mount(self) -> (TestVolume, Rc<RefCell<Platter>>) {
        let platter = self.share();
        (
            Volume::new(TestDisk::new(platter.clone()), InHeap::default(), 1),
            platter,
        )
    }

    pub fn patch(&mut self, position: u64, bytes: &[u8]) {
        let sector = self
            .contents
            .entry(position / 512)
            .or_insert_with(|| Rc::new([0; 512]));
        Rc::make_mut(sector)[position as usize % 512..][..bytes.len()].copy_from_slice(bytes);
    }
}

impl TestDisk {
    pub fn new(platter: Rc<RefCell<Platter>>) -> Self {
        Self {
            platter,
            buffer: vec![0xEE; BUFFER_SIZE],
        }
    }

    fn blows(&self) -> bool {
        let fuse = &mut self.platter.borrow_mut().fuse;
        let blows = *fuse == Some(0);
        *fuse = fuse.and_then(|left| left.checked_sub(1));
        blows
    }

    fn outcome(&self, has_failed: bool) -> Result {
        if has_failed && self.platter.borrow().is_fatal {
            std::panic::resume_unwind(Box::new("killed"));
        }
        if has_failed { Err(Error::Io) } else { Ok(()) }
    }
}

impl Disk for TestDisk {
    fn medium(&mut self) -> Result<Medium> {
        let platter = self.platter.borrow();
        let (sectors, is_read_only) = (platter.image.sectors, platter.is_read_only.into());
        Ok(Medium {
            sectors,
            is_read_only,
            ..Medium::default()
        })
    }

    fn buffer(&mut self) -> &mut [u8] {
        &mut self.buffer
    }

    fn read(&mut self, first: u64, count: usize) -> Result {
        self.outcome(self.blows())?;
        let (image, end) = (&self.platter.borrow().image, first + count as u64);
        assert!(end <= image.sectors, "a read past the end");
        self.buffer[..count * 512].fill(0);
        for (sector, bytes) in image.contents.range(first..end) {
            self.buffer[(sector - first) as usize * 512..][..512].copy_from_slice(&**bytes);
        }
        Ok(())
    }

    fn write(&mut self, first: u64, count: usize, offset: usize) -> Result {
        let has_failed = self.blows();
        let count = if has_failed { count / 2 } else { count };
        for (sector, bytes) in (first..).zip(self.buffer[offset..][..count * 512].as_chunks().0) {
            let (platter, bytes) = (&mut *self.platter.borrow_mut(), Rc::new(*bytes));
            assert!(sector < platter.image.sectors && !platter.is_read_only);
            platter.events.push(Event::Write(sector, bytes.clone()));
            platter.image.contents.insert(sector, bytes);
        }
        self.outcome(has_failed)
    }

    fn flush(&mut self) -> Result {
        self.outcome(self.blows())?;
        self.platter.borrow_mut().events.push(Event::Flush);
        Ok(())
    }
}
