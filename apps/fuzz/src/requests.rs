//! Random requests to every role.
//!
//! Nothing is printed or logged, so that the shell's output can still be read. The screen and the
//! speaker are fair game.

use alloc::format;
use alloc::string::String;
use core::time::Duration;

use pome_abi::layout::FRAMEBUFFER;
use pome_abi::{Message, Role};
use pome_protocols::sound::{Hertz, NOTES_PER_LOAD, Note};
use pome_protocols::system::{self, Operation, Pid};
use pome_protocols::{Error, clock, display, keyboard, mirror, serial, sound, window_pages};
use pome_rt::{TaskPage, sys};

use crate::tally::Row;
use crate::{CLIENT, Fuzzer, Orders, expect, is_finding};

/// With these, four workers and a server stay within the tasks that one command may have.
const MAX_CHILDREN: usize = 2;
/// Where a `write` has the length of its text.
const TEXT_LENGTH: u64 = 0xFF << 32;

fn operations(role: Role) -> u64 {
    let count = match role {
        Role::System => Operation::ALL.len(),
        Role::Serial => serial::Operation::ALL.len(),
        Role::Keyboard => keyboard::Operation::ALL.len(),
        Role::Display => display::Operation::ALL.len(),
        Role::Sound => sound::Operation::ALL.len(),
        Role::Clock => clock::Operation::ALL.len(),
        Role::Mirror => mirror::Operation::ALL.len(),
        _ => 0,
    };
    count as u64
}

impl Fuzzer {
    pub(crate) fn request(&mut self) {
        loop {
            let role = self.dice.pick(Role::ALL);
            if operations(role) == 0 || role == Role::Mirror && self.is_server {
                continue;
            }
            let label = self.dice.mostly_below(operations(role));
            let mut words = self.dice.words();
            if self.attempt(role, label, &mut words).is_some() {
                return;
            }
        }
    }

    /// Returns `None` for a request that is not to be made this time.
    fn attempt(&mut self, role: Role, label: u64, words: &mut [u64; 8]) -> Option<()> {
        const WRITE: u64 = serial::Operation::write as u64;
        const SHOW_PICTURE: u64 = display::Operation::show_picture as u64;
        const SHOW_CONSOLE: u64 = display::Operation::show_console as u64;
        const SUBSCRIBE: u64 = mirror::Operation::subscribe as u64;
        match (role, label) {
            (Role::System, _) if label < operations(role) => {
                return self.ask_init(Operation::ALL[label as usize], words[0]);
            }
            (Role::Serial | Role::Display, WRITE) => words[0] &= !TEXT_LENGTH,
            // A change of mode takes as long as a thousand other calls.
            (Role::Display, SHOW_PICTURE | SHOW_CONSOLE) if !self.dice.one_in(50) => return None,
            (Role::Sound, _) if !self.dice.one_in(4) => return self.make_sound(label),
            (Role::Clock, _) if self.dice.one_in(2) => {
                words[0] = sys::now().as_nanos() as u64 + self.dice.below(2_000_000);
            }
            (Role::Mirror, SUBSCRIBE) => return None,
            _ => {}
        }
        let result = self.send(role, label, *words);
        if role == Role::Mirror && label == mirror::Operation::full as u64 {
            expect(result.is_none_or(|reply| reply.words == *words), || {
                format!("the mirror turned {words:x?} into {result:x?}")
            });
        }
        Some(())
    }

    /// Makes a request and counts it. Returns the reply if it succeeded.
    fn send(&mut self, role: Role, label: u64, words: [u64; 8]) -> Option<Message> {
        let result = sys::call(role.slot(), Message { label, words });
        let known = (label < operations(role)).then_some(label);
        let is_right = match result {
            _ if role == Role::Mirror => true,
            Ok(reply) => (reply.label == Error::UnknownOperation as u64) == known.is_none(),
            Err(error) => error == pome_abi::Error::NoServer,
        };
        expect(is_right, || {
            format!("request {label} to {role} with {words:x?} gave {result:?}")
        });
        let reply = result.ok().filter(|reply| reply.label == 0);
        self.tally.record(Row::Role(role), known, reply.is_some());
        reply
    }

    fn make_sound(&mut self, label: u64) -> Option<()> {
        let track = self.dice.below(2) as u8;
        let result = match sound::Operation::ALL.get(label as usize)? {
            sound::Operation::load => {
                let notes: [Note; NOTES_PER_LOAD] = core::array::from_fn(|_| {
                    let length = Duration::from_millis(self.dice.mostly_below(4));
                    Note::new(Hertz(20 + self.dice.below(14_000) as u16), length)
                });
                sound::CLIENT.load(track, self.dice.mostly_below(32) as u16, notes)
            }
            sound::Operation::start => {
                let length = self.dice.mostly_below(32) as u16;
                sound::CLIENT.start(pome_protocols::Sequence::fresh(), track, length)
            }
            sound::Operation::can_stream => sound::CLIENT.can_stream().map(drop),
            sound::Operation::open_stream => {
                let rate = self.dice.mostly_below(50_000) as u32;
                sound::CLIENT.open_stream(pome_protocols::Sequence::fresh(), rate)
            }
            sound::Operation::feed => sound::CLIENT.feed(self.dice.mostly_below(20_000)).map(drop),
            sound::Operation::set_volume => {
                sound::CLIENT.set_volume(self.dice.mostly_below(110) as u8)
            }
        };
        self.tally
            .record(Row::Role(Role::Sound), Some(label), result.is_ok());
        Some(())
    }

    fn ask_init(&mut self, operation: Operation, mut first: u64) -> Option<()> {
        let page = TaskPage::own();
        page.write_text(self.nonsense());
        match operation {
            Operation::fault => return None,
            // Any ending that exists would end this task.
            Operation::exit => first |= 4,
            Operation::spawn if self.dice.one_in(4) => return self.spawn(),
            Operation::collect => return self.collect(),
            Operation::kill if !self.children.is_empty() && self.dice.one_in(8) => {
                page.write_text(self.dice.pick(&self.children));
            }
            Operation::kill if self.dice.one_in(2) => page.write_text(self.dice.below(9)),
            Operation::map_framebuffer => first = self.dice.mostly(FRAMEBUFFER),
            _ => {}
        }
        let mut words = self.dice.words();
        words[0] = first;
        let succeeded = self.send(Role::System, operation as u64, words).is_some();
        match operation {
            Operation::map_framebuffer if succeeded => self.scribble_on_framebuffer(first),
            // It has served since it started, whether or not it has said so.
            Operation::driver_ready if self.is_server => {}
            Operation::driver_ready
            | Operation::interrupt
            | Operation::swap
            | Operation::strike
            | Operation::install
            | Operation::trace
            | Operation::reset
            | Operation::restore_driver_at_exit
            | Operation::release_client
            | Operation::grow_pool
            | Operation::power_off
            | Operation::reboot => expect(!succeeded, || format!("init allowed {operation:?}")),
            _ => {}
        }
        Some(())
    }

    fn nonsense(&mut self) -> String {
        let length = self.dice.pick(&[0, 0, 1, 3, 8, 30, 300]);
        let pieces = ["\0", " ", "\n", "é", "-", "x", "\x1b[", "😀😀"];
        (0..length).map(|_| self.dice.pick(&pieces)).collect()
    }

    fn spawn(&mut self) -> Option<()> {
        if self.is_doomed || self.is_server || self.children.len() == MAX_CHILDREN {
            return None;
        }
        let child = Orders::doomed(&mut self.dice, self.calls_all)
            .give_to(CLIENT)
            .ok();
        self.children.extend(child);
        self.count(Operation::spawn, child.is_some())
    }

    fn collect(&mut self) -> Option<()> {
        if let Some((pid, _, report)) = system::collect() {
            expect(!is_finding(&report), || report.as_str().into());
            expect(self.children.contains(&pid), || {
                format!("{pid} is no child")
            });
            self.children.retain(|&child: &Pid| child != pid);
        }
        self.count(Operation::collect, true)
    }

    fn count(&mut self, operation: Operation, succeeded: bool) -> Option<()> {
        let number = Some(operation as u64);
        self.tally
            .record(Row::Role(Role::System), number, succeeded);
        Some(())
    }

    fn scribble_on_framebuffer(&mut self, address: u64) {
        let pages = window_pages(Role::Display);
        let offset = self.dice.below(pages * pome_abi::layout::PAGE_SIZE);
        // SAFETY: the pages were mapped just now, and nothing else in this task refers to them.
        unsafe {
            ((address + offset) as *mut u8).write_volatile(self.dice.any() as u8);
            _ = sys::unmap(address, pages);
        }
    }
}
