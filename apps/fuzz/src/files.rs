//! Random requests to the `files` role, which is a service like any of a user's.
//!
//! Every path is in one folder, and no piece of a name has a dot, so no other file is touched.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use pome::files::protocol::{self, AFTER_PATH, Client, Error, Operation};
use pome_abi::storage::{Handle, MAX_PATH, Mode};
use pome_abi::{Message, Slot};
use pome_rt::sys;

use crate::tally::Row;
use crate::{Fuzzer, expect};

pub const FOLDER: &str = "/fuzz.tmp";
const LARGEST_FILE: u64 = 9000;
const MOST_OPEN: usize = 6;

/// What one task has open.
pub struct Files {
    client: Client,
    /// A file that no other task can reach, and what it must hold.
    private: (Handle, Vec<u8>),
    shared: Vec<Handle>,
}

impl Files {
    pub fn open() -> Result<Self, Error> {
        let client = protocol::connect()?;
        Ok(Self {
            client,
            private: (client.open_temporary()?, Vec::new()),
            shared: Vec::new(),
        })
    }
}

impl Fuzzer {
    /// Puts a path in the buffer, and returns its length or one that is too long.
    fn path(&mut self, files: &Files, offset: usize) -> u32 {
        let names = [
            "/a",
            "/B",
            "/b",
            "/a long name, with é",
            "/😀",
            "/",
            "/x*",
            "/\0",
        ];
        let names = (0..=self.dice.below(3)).map(|_| self.dice.pick(&names));
        let path = String::from(FOLDER) + &String::from_iter(names);
        let written = files.client.buffer().write(offset, path.as_bytes());
        written.expect("a path fits in the buffer");
        match self.dice.one_in(16) {
            true => (self.dice.wild() as u32).max(MAX_PATH as u32 + 1),
            false => path.len() as u32,
        }
    }

    /// Small, or else too large for any file, so that the disk does not fill up.
    fn size(&mut self) -> u64 {
        match self.dice.one_in(16) {
            true => (self.dice.wild() | 1 << 32).min(u64::MAX - 1),
            false => self.dice.below(LARGEST_FILE),
        }
    }

    fn handle(&mut self, files: &Files) -> Handle {
        let wild = Handle(self.dice.wild() as u32);
        match files.shared.is_empty() || self.dice.one_in(8) {
            true if wild != files.private.0 => wild,
            true => Handle(0),
            false => self.dice.pick(&files.shared),
        }
    }

    /// Returns `None` for a request that is not to be made this time.
    pub(crate) fn use_files(&mut self, files: &mut Files) -> Option<()> {
        let (operation, client) = (self.dice.pick(Operation::ALL), files.client);
        let (path, file, size) = (self.path(files, 0), self.handle(files), self.size());
        let result = match operation {
            Operation::open | Operation::open_temporary if files.shared.len() == MOST_OPEN => {
                return None;
            }
            Operation::open => {
                let mode = Mode::from_bits_retain(self.dice.mostly_below(64) as u8);
                client.open(path, mode).map(|file| files.shared.push(file))
            }
            Operation::open_temporary => {
                client.open_temporary().map(|file| files.shared.push(file))
            }
            Operation::close => {
                files.shared.retain(|&other| other != file);
                client.close(file)
            }
            Operation::read | Operation::write if self.dice.one_in(2) => {
                self.use_private(files, operation)
            }
            Operation::read => client
                .read(file, size, self.dice.mostly_below(LARGEST_FILE) as u32)
                .map(drop),
            Operation::write => client.write(file, size, self.dice.below(LARGEST_FILE) as u32),
            Operation::seek => {
                let origin = self.dice.mostly_below(3) as u8;
                client.seek(file, origin, self.dice.wild() as i64).map(drop)
            }
            Operation::set_size => client.set_size(file, size),
            Operation::describe_open => client.describe_open(file).map(drop),
            Operation::describe => client.describe(path).map(drop),
            Operation::list => client
                .list(path, self.dice.mostly_below(8) as u32)
                .map(drop),
            Operation::make_folder => client.make_folder(path),
            Operation::remove => client.remove(path, self.dice.mostly_below(2) as u8),
            Operation::rename => client.rename(path, self.path(files, AFTER_PATH)),
            Operation::set_modified => client.set_modified(path, self.dice.wild() as i64),
            Operation::space => client.space().map(drop),
            Operation::sync if self.dice.one_in(50) => client.sync(),
            Operation::sync => return None,
            // In its place, a label that no stub would send.
            Operation::shut_down => return self.send_unknown_label(),
        };
        let is_sane = !matches!(
            result,
            Err(Error::Damaged | Error::Io | Error::Pome(pome::Error::DriverFailed))
        );
        expect(is_sane, || format!("{operation:?} gave {result:?}"));
        self.tally
            .record(Row::Files, Some(operation as u64), result.is_ok());
        Some(())
    }

    fn use_private(&mut self, files: &mut Files, operation: Operation) -> Result<(), Error> {
        let ((file, model), buffer) = (&mut files.private, files.client.buffer());
        let [start, length] = [LARGEST_FILE, 1500].map(|limit| self.dice.below(limit) as usize);
        let mut bytes = alloc::vec![self.dice.any() as u8; length];
        if operation == Operation::write {
            buffer.write(0, &bytes[..])?;
            files.client.write(*file, start as u64, length as u32)?;
            if length > 0 {
                model.resize(model.len().max(start + length), 0);
                model[start..][..length].copy_from_slice(&bytes);
            }
        } else {
            bytes.truncate(files.client.read(*file, start as u64, length as u32)? as usize);
            buffer.read(0, &mut bytes[..])?;
            let wanted = model.iter().skip(start).take(length);
            expect(bytes.iter().eq(wanted), || {
                format!("a read of {length} bytes at {start}")
            });
        }
        Ok(())
    }

    fn send_unknown_label(&mut self) -> Option<()> {
        let request = Message {
            label: self.dice.any() | 0x100,
            words: self.dice.words(),
        };
        // `files` is the first service that the fuzzer calls, so it has the first slot.
        let reply = sys::call(Slot(Slot::SERVICES.start), request);
        expect(reply.is_ok_and(|reply| reply.label != 0), || {
            format!("{request:x?} gave {reply:x?}")
        });
        self.tally.record(Row::Files, None, false);
        Some(())
    }
}
