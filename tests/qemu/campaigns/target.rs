//! Flips a bit in a running driver, through QEMU's debugger.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;

use anyhow::{Context, Result};
use elf::ElfBytes;
use elf::abi::PF_X;
use elf::endian::LittleEndian;
use pome_abi::Role;
use pome_abi::layout::{PAGE_SIZE, ROLE_STATE, STACK_TOP};
use pome_cli::bench::debugger::Debugger;
use pome_tests::Machine;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};
use serde_json::json;

const SYSCALL: [u8; 2] = [0x0F, 0x05];
const LONGEST_INSTRUCTION: u64 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Code,
    Stack,
    State,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Code, Self::Stack, Self::State];
}

pub struct Target {
    /// `None` for a service.
    role: Option<Role>,
    pub driver: &'static str,
    state_pages: u64,
    code: Range<u64>,
    /// Where it goes on after each system call. No other program is linked at these addresses.
    returns: Vec<u64>,
    /// The bytes of its code that it has been seen to run.
    executed: BTreeSet<u64>,
}

impl Target {
    pub fn new(role: Role, driver: &'static str) -> Result<Self> {
        Ok(Self {
            role: Some(role),
            ..Self::of_service(driver, role.state_pages())?
        })
    }

    /// Some program must keep it busy.
    pub fn of_service(driver: &'static str, state_pages: u64) -> Result<Self> {
        let bytes = fs::read(pome_tests::system()?.1.join(driver))?;
        let file = ElfBytes::<LittleEndian>::minimal_parse(&bytes)?;
        let mut segments = file.segments().into_iter().flatten();
        let text = segments
            .find(|segment| segment.p_flags & PF_X != 0)
            .context("no code")?;
        let pairs = (text.p_vaddr + 2..).zip(file.segment_data(&text)?.windows(2));
        Ok(Self {
            role: None,
            driver,
            state_pages,
            code: text.p_vaddr..text.p_vaddr + text.p_filesz,
            returns: pairs
                .filter(|(_, pair)| *pair == SYSCALL)
                .map(|(after, _)| after)
                .collect(),
            executed: BTreeSet::new(),
        })
    }

    /// Runs the stopped machine until it is in the driver. The game gives the other roles work.
    fn enter(&self, pome: &mut Machine, debugger: &mut Debugger) -> Result<()> {
        debugger.run_to(&self.returns, || match self.role {
            Some(Role::Serial) => Ok(pome.send(" ")?),
            Some(Role::Keyboard) => {
                let key = json!({ "type": "qcode", "data": "left" });
                let event = |down| json!({ "type": "key", "data": { "key": key, "down": down } });
                // QEMU refuses keys if the machine has got to the driver already.
                _ = pome.qmp(
                    "input-send-event",
                    json!({ "events": [event(true), event(false)] }),
                );
                pome.dismiss_failure();
                Ok(())
            }
            _ => Ok(()),
        })
    }

    /// Steps from a system call towards the next, and notes the instructions.
    fn follow(&mut self, debugger: &mut Debugger) -> Result<()> {
        let (mut here, mut repeats) = (debugger.location()?.rip, 0);
        for _ in 0..150 {
            let next = debugger.step()?.rip;
            // A jump does not show its length, but its first two bytes are its own or the next's.
            let length = next.wrapping_sub(here);
            let is_plain = (1..=LONGEST_INSTRUCTION).contains(&length);
            self.executed
                .extend(here..here + if is_plain { length } else { 2 });
            repeats = if next == here { repeats + 1 } else { 0 };
            // A repeated string instruction may be long. It has two or three bytes.
            if repeats == 3 {
                debugger.run_to(&[here + 2, here + 3], || Ok(()))?;
            }
            here = if repeats == 3 {
                debugger.location()?.rip
            } else {
                next
            };
            if !self.code.contains(&here) {
                break;
            }
        }
        Ok(())
    }

    /// Puts an invalid instruction where the driver is about to run.
    pub fn wreck(&self, pome: &mut Machine, debugger: &mut Debugger) -> Result<()> {
        const UD2: [u8; 2] = [0x0F, 0x0B];
        debugger.pause()?;
        self.enter(pome, debugger)?;
        let here = debugger.location()?.rip;
        debugger.write(here, &UD2)?;
        debugger.resume()
    }

    /// Sets some bytes of the saved state to zero.
    pub fn clear(
        &mut self,
        offsets: &[u64],
        pome: &mut Machine,
        debugger: &mut Debugger,
    ) -> Result<()> {
        debugger.pause()?;
        self.enter(pome, debugger)?;
        for offset in offsets {
            debugger.write(ROLE_STATE + offset, &[0])?;
        }
        debugger.resume()
    }

    /// Flips one bit: of code that runs, or of a word that is not zero. Says where.
    pub fn flip(
        &mut self,
        area: Area,
        pome: &mut Machine,
        debugger: &mut Debugger,
        random: &mut impl Rng,
    ) -> Result<String> {
        debugger.pause()?;
        if area == Area::Code {
            for _ in 0..if self.executed.is_empty() { 20 } else { 2 } {
                self.enter(pome, debugger)?;
                self.follow(debugger)?;
            }
        }
        self.enter(pome, debugger)?;
        let (address, bits) = match area {
            Area::Code => (
                *self.executed.iter().choose(random).context("nothing ran")?,
                8,
            ),
            Area::Stack => (
                word_in(debugger.location()?.rsp..STACK_TOP, pome, random)?,
                64,
            ),
            Area::State => {
                let end = ROLE_STATE + self.state_pages * PAGE_SIZE;
                (word_in(ROLE_STATE..end, pome, random)?, 64)
            }
        };
        let bit = random.random_range(0..bits);
        let (address, bit) = (address + bit / 8, bit % 8);
        let byte = debugger.read(address & !7)?.to_le_bytes()[address as usize % 8];
        debugger.write(address, &[byte ^ 1 << bit])?;
        debugger.resume()?;
        Ok(format!("{} {area:?} {address:#x} bit {bit}", self.driver))
    }
}

/// The address of a word that is not zero. Pixels and text would crowd out the words that steer a
/// driver, so each value counts once, and half of the time only small ones count.
fn word_in(range: Range<u64>, pome: &mut Machine, random: &mut impl Rng) -> Result<u64> {
    let file = tempfile::NamedTempFile::new()?;
    let size = range.end - range.start;
    pome.qmp(
        "memsave",
        json!({ "val": range.start, "size": size, "filename": file.path() }),
    )?;
    let mut places = BTreeMap::<u64, Vec<u64>>::new();
    for (address, &word) in range.step_by(8).zip(fs::read(file.path())?.as_chunks().0) {
        places
            .entry(u64::from_le_bytes(word))
            .or_default()
            .push(address);
    }
    let has_small = places.range(1..=u32::MAX.into()).next().is_some();
    let limit = if random.random() && has_small {
        u32::MAX.into()
    } else {
        u64::MAX
    };
    let (_, addresses) = places
        .range(1..=limit)
        .choose(random)
        .context("all is zero")?;
    Ok(*addresses.choose(random).expect("it was found somewhere"))
}
