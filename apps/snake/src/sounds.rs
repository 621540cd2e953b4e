//! The jingles. [`Tune`] explains the notation.

use gamekit::Tune;

pub const EAT: Tune = Tune::new(120, "E5:40 B5:60");
pub const RIVAL_EATS: Tune = Tune::new(120, "A4:40 E5:60");
pub const AUTOPILOT_ON: Tune = Tune::new(120, "C5:40 E5 G5");
pub const AUTOPILOT_OFF: Tune = Tune::new(120, "G5:40 E5 C5");
pub const LOSE: Tune = Tune::new(150, "A2:60 r:40 | Eb4/8 D4 C#4 C4/4");
pub const WIN: Tune = Tune::new(200, "G4/12 C5 E5 | G5/8 E5/16 G5 | C6/2");
