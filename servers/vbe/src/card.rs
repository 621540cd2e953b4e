//! The Bochs extensions to the VGA: modes of any size, at a byte a pixel.
//!
//! Video memory is larger than the VGA's window of 64 KiB, so a register chooses which *bank* of it
//! appears there. The card also has a linear framebuffer, which this driver does not use: it needs
//! no PCI device, and so no more rights than a VGA driver and two ports.

use pome_driver::hardware::{Mmio, Port};
use vga_registers::MODE_13H;

const INDEX: Port = Port(0x1CE);
const DATA: Port = Port(0x1CF);

const WINDOW: Mmio<u8> = Mmio::at(0xA_0000);
const BANK_SIZE: usize = 0x1_0000;

/// The versions that have [`NOCLEARMEM`].
const IDS: core::ops::RangeInclusive<u16> = 0xB0C2..=0xB0CF;
const ENABLED: u16 = 0x01;
const NOCLEARMEM: u16 = 0x80;

/// The registers, which Bochs calls its display interface.
#[derive(Clone, Copy)]
enum Dispi {
    Id = 0,
    XRes = 1,
    YRes = 2,
    Bpp = 3,
    Enable = 4,
    Bank = 5,
}

impl Dispi {
    fn read(self) -> u16 {
        INDEX.write_u16(self as u16);
        DATA.read_u16()
    }

    fn write(self, value: u16) {
        INDEX.write_u16(self as u16);
        DATA.write_u16(value);
    }
}

pub struct Card {
    bank: Option<usize>,
    /// After a change of mode, until there is something to show.
    is_blank: bool,
}

impl Card {
    pub fn find() -> Option<Self> {
        IDS.contains(&Dispi::Id.read()).then_some(Self {
            bank: None,
            is_blank: true,
        })
    }

    /// Makes it a plain VGA again.
    pub fn disable() {
        Dispi::Enable.write(0);
    }

    /// A mode that is set already stays in view, so that a restart does not flicker.
    pub fn set_mode(&mut self, width: usize, height: usize) {
        let mode = [
            (Dispi::XRes, width as u16),
            (Dispi::YRes, height as u16),
            (Dispi::Bpp, 8),
            (Dispi::Enable, ENABLED | NOCLEARMEM),
        ];
        if mode
            .iter()
            .any(|&(register, value)| register.read() != value)
        {
            Self::disable();
            MODE_13H.program();
            for (register, value) in mode {
                register.write(value);
            }
            (self.bank, self.is_blank) = (None, true);
        }
    }

    pub fn unblank(&mut self) {
        if self.is_blank {
            self.is_blank = false;
            vga_registers::unblank();
        }
    }

    /// Brings `size` bytes of video memory into the window, unless they lie across two banks.
    #[inline]
    pub fn map(&mut self, offset: usize, size: usize) -> Option<Mmio<u8>> {
        let (bank, within) = (offset / BANK_SIZE, offset % BANK_SIZE);
        if self.bank != Some(bank) {
            self.bank = Some(bank);
            Dispi::Bank.write(bank as u16);
        }
        (within + size <= BANK_SIZE).then_some(WINDOW.add(within))
    }

    /// Copies `pixels` to video memory, from `offset` on.
    pub fn write(&mut self, offset: usize, pixels: &[u8]) {
        if let Some(memory) = self.map(offset, pixels.len()) {
            return memory.copy_from(pixels);
        }
        let (fitting, rest) = pixels.split_at(BANK_SIZE - offset % BANK_SIZE);
        self.write(offset, fitting);
        self.write(offset + fitting.len(), rest);
    }
}
