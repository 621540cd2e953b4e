//! Gives each program its own link address, so that an address names its program.
//!
//! A hash of the name chooses it. So it is the same in every build, and a new program seldom moves
//! another.

use std::collections::{BTreeMap, BTreeSet};

pub struct Area {
    first: u32,
    spacing: u32,
    slots: u32,
}

/// For the workspace's programs.
pub const WORKSPACE: Area = Area {
    first: 4 << 20,
    spacing: 1 << 20,
    slots: 252,
};

/// For those of `--app`, which can be large. The last has 512 MiB left below the 2 GiB that code
/// can reach.
pub const FOLDERS: Area = Area {
    first: 0x5100_0000,
    spacing: 16 << 20,
    slots: 15,
};

/// For what takes the place of a student's program that does not compile.
pub const STAND_IN: u32 = FOLDERS.first - FOLDERS.spacing;

impl Area {
    /// Past the last slot, programs share.
    pub fn assign<'name>(
        &self,
        programs: impl IntoIterator<Item = &'name str>,
    ) -> BTreeMap<&'name str, u32> {
        let mut taken = BTreeSet::new();
        let assign = |name: &'name str| {
            let hash = |hash: u32, byte: u8| (hash * 31 + u32::from(byte)) % self.slots;
            let wish = name.bytes().fold(0, hash);
            let mut slots = (wish..self.slots).chain(0..wish);
            let slot = slots.find(|&slot| taken.insert(slot)).unwrap_or(wish);
            (name, self.first + slot * self.spacing)
        };
        let sorted = BTreeSet::from_iter(programs);
        sorted.into_iter().map(assign).collect()
    }
}

/// The environment variable, and its value, that `pome_rt::entry!` passes on to the linker.
pub fn variable(binary: &str, address: u32) -> (String, String) {
    let name = format!("POME_ADDRESS_{}", binary.replace('-', "_"));
    (name, format!("{address:x}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_differ_while_there_are_slots_whatever_the_order() {
        for area in [WORKSPACE, FOLDERS] {
            let names = Vec::from_iter((0..area.slots).map(|number| format!("app-{number}")));
            let (count, names) = (names.len(), names.iter().map(String::as_str));
            let assigned = area.assign(names.clone());
            assert_eq!(BTreeSet::from_iter(assigned.values()).len(), count);
            assert_eq!(area.assign(names.clone().rev()), assigned);
            assert_eq!(area.assign(names.chain(["extra"])).len(), count + 1);
        }
    }
}
