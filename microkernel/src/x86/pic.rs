//! The two 8259 interrupt controllers. The primary has IRQs 0 to 7. The secondary has 8 to 15, and
//! reaches the CPU through line 2 of the primary.
//!
//! Every line is set to be edge-triggered, and notifications merge. So a driver has nothing to
//! acknowledge here, and a spurious IRQ 7 or 15 does no harm.
//!
//! A controller holds back further interrupts until it gets an end-of-interrupt (EOI). The primary
//! gives itself one, in a mode that the `pic8259` crate does not offer. The secondary must not: with
//! two lines pending its output would never fall, the primary would see no second edge, and IRQs 8
//! to 15 would stop for good. So the stubs in `entry.s` send the secondary its EOI.

use x86_64::instructions::port::Port;

use super::entry::FIRST_IRQ_VECTOR;

const PRIMARY: u16 = 0x20;
pub const SECONDARY: u16 = 0xA0;
/// The edge/level control registers, with a bit for each line.
const ELCR: [u16; 2] = [0x4D0, 0x4D1];
const ALL_EDGES: u8 = 0;
const CASCADE_LINE: u8 = 2;
const ICW1_INIT_WITH_ICW4: u8 = 0x11;
const ICW4_8086: u8 = 0x01;
const ICW4_AUTO_EOI: u8 = 0x02;
pub const OCW2_EOI: u8 = 0x20;
pub const FIRST_SECONDARY_VECTOR: u8 = FIRST_IRQ_VECTOR + 8;

fn write(port: u16, value: u8) {
    // SAFETY: the controllers are the kernel's, and cannot touch memory.
    unsafe { Port::new(port).write(value) }
}

pub fn set_up() {
    // The BIOS leaves PCI's lines level-triggered. One would interrupt again and again before its
    // driver could run.
    for port in ELCR {
        write(port, ALL_EDGES);
    }
    for (controller, vector, cascade, mode) in [
        (PRIMARY, FIRST_IRQ_VECTOR, 1 << CASCADE_LINE, ICW4_AUTO_EOI),
        (SECONDARY, FIRST_SECONDARY_VECTOR, CASCADE_LINE, 0),
    ] {
        write(controller, ICW1_INIT_WITH_ICW4);
        write(controller + 1, vector);
        write(controller + 1, cascade);
        write(controller + 1, ICW4_8086 | mode);
    }
    enable_irqs(0);
}

/// Lets through the lines whose bits are set, and no others.
pub fn enable_irqs(lines: u16) {
    let [primary, secondary] = (!(lines | 1 << CASCADE_LINE)).to_le_bytes();
    write(PRIMARY + 1, primary);
    write(SECONDARY + 1, secondary);
}
