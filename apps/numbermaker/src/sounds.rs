//! Effects. There is no music: this is a game for thinking.

use gamekit::Tune;

pub const PICK: Tune = Tune::new(120, "A4:30");
pub const BUILD: Tune = Tune::new(120, "C4:40 G4:50");
pub const REMOVE: Tune = Tune::new(120, "G4:40 C4:50");
pub const REFUSE: Tune = Tune::new(120, "D#3:70 r:30 A2:120");
pub const REJECT: Tune = Tune::new(120, "F2:40");
pub const DELIVER: Tune = Tune::new(120, "E6:30 A6:40");
pub const UPGRADE: Tune = Tune::new(120, "C5:50 E5 G5 C6:120");
pub const SOLVED: Tune = Tune::new(170, "G4/16 C5 E5 G5 E5/8 G5 | A5/16 G5 A5 B5 C6/4");
