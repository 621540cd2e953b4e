//! Requests that no stub would make.

use core::time::Duration;

use pome_abi::layout::{FRAMEBUFFER, PAGE_SIZE, TASK_PAGE, USER_END};
use pome_abi::{Fault, Message, Role};
use pome_protocols::display::Framebuffer;
use pome_protocols::sound::{Hertz, MAX_NOTES, Note};
use pome_protocols::{Error, Sequence, clock, display, keyboard, serial, sound, system};
use pome_rt::{TaskPage, memory, sys};

pub fn check(what: &str) {
    match what {
        "operations" => unknown_operations(),
        "unfocused" => unfocused(),
        "ranges" => ranges(),
        "extremes" => extremes(),
        "privileges" => privileges(),
        "scribble" => scribble(),
        "peek" => peek(),
        "forge-fault" => {
            _ = system::CLIENT.fault(Message::new(0, &[u64::MAX; 8]).payload::<Fault>())
        }
        _ => panic!("there is no check '{what}'"),
    }
}

fn send(role: Role, label: u64, word: u64) -> u64 {
    let reply = sys::call(role.slot(), Message::new(label, &[word; 8]));
    reply.unwrap().label
}

fn unknown_operations() {
    for role in Role::DRIVEN.into_iter().chain([Role::System]) {
        for label in [99, 256, 1 << 32, u64::MAX] {
            assert_eq!(send(role, label, 0), Error::UnknownOperation as u64);
        }
    }
}

fn unfocused() {
    let (fresh, notes) = (Sequence::fresh, [Note::new(Hertz(440), Duration::MAX); _]);
    for error in [
        keyboard::CLIENT.read(fresh()).err(),
        keyboard::CLIENT.held().err(),
        serial::CLIENT.read(fresh()).err(),
        display::CLIENT.scroll(fresh(), 1).err(),
        display::CLIENT.show_picture().err(),
        display::CLIENT.show_console().err(),
        display::CLIENT.present().err(),
        display::CLIENT.load_palette().err(),
        system::CLIENT.map_framebuffer(FRAMEBUFFER).err(),
        sound::CLIENT.load(0, 0, notes).err(),
        sound::CLIENT.start(fresh(), 0, 1).err(),
    ] {
        assert_eq!(error, Some(Error::NoFocus));
    }
}

fn ranges() {
    system::CLIENT.claim_focus().unwrap();
    let notes = |pitch| [Note::new(Hertz(pitch), Duration::from_millis(1)); _];
    let too_many = MAX_NOTES as u16 + 1;
    for error in [
        sound::CLIENT.load(2, 0, notes(440)).err(),
        sound::CLIENT.load(0, too_many, notes(440)).err(),
        sound::CLIENT.load(0, 0, notes(1)).err(),
        sound::CLIENT.load(0, 0, notes(u16::MAX)).err(),
        sound::CLIENT.start(Sequence::fresh(), 0, too_many).err(),
        display::CLIENT.present().err(),
        display::CLIENT.load_palette().err(),
        system::CLIENT.exit(99).err(),
        system::CLIENT.role(u8::MAX).err(),
        system::CLIENT.program(u32::MAX).err(),
        system::CLIENT.task_after(system::Pid(u32::MAX)).err(),
    ] {
        assert_eq!(error, Some(Error::OutOfRange));
    }
    for (address, error) in [
        (FRAMEBUFFER + 1, Error::Misaligned),
        (0, Error::NotUserAddress),
        (USER_END - PAGE_SIZE, Error::NotUserAddress),
        (!0xFFF, Error::NotUserAddress),
        (TASK_PAGE, Error::Occupied),
    ] {
        assert_eq!(system::CLIENT.map_framebuffer(address), Err(error));
    }
}

/// A message has no length, so a short one is one of zeros. All ones overstates every length.
fn extremes() {
    system::CLIENT.claim_focus().unwrap();
    for word in [0, u64::MAX, u64::MAX >> 1, 0x8000_0000_8000_0000] {
        for role in Role::DRIVEN {
            for label in 0..8 {
                let status = send(role, label, word);
                assert!(status == 0 || Error::from_number(status).is_some());
            }
            sys::signal(role.slot(), u16::MAX).unwrap();
        }
    }
    clock::CLIENT.now().unwrap();
    pome::println!();
}

fn privileges() {
    let display = Role::Display as u8;
    TaskPage::own().write_text("vga");
    for error in [
        system::CLIENT.swap(display).err(),
        system::CLIENT.strike(display, 0, 0).err(),
        system::CLIENT.driver_ready().err(),
        system::CLIENT.interrupt().err(),
        system::CLIENT.reset(display).err(),
        system::CLIENT.release_client(0).err(),
        system::CLIENT.power_off().err(),
        system::CLIENT.reboot().err(),
    ] {
        assert_eq!(error, Some(Error::NotPermitted));
    }
    assert_eq!(system::CLIENT.install(1).err(), Some(Error::Refused));
    for name in ["init", "1", "vga", "shell", "rogue", ""] {
        assert!(system::kill(name).is_err(), "{name}");
    }
    for name in ["init", "vga", "shell", "chaos", "courier", ""] {
        assert!(system::spawn(&[name], false).is_err(), "{name}");
    }
}

/// Fills the page that it shares with `init` and the log, and has both of them read it.
fn scribble() {
    let mut noise = 1_u32;
    for round in 0..60 {
        for offset in (0..PAGE_SIZE).step_by(4) {
            noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            // Small numbers make lengths and positions that are nearly right.
            let word = [noise, noise >> 20, u32::MAX][round % 3];
            // SAFETY: the page is mapped, and is made of atomics.
            unsafe { ((TASK_PAGE + offset) as *mut u32).write_volatile(word) };
        }
        sys::signal(Role::Serial.slot(), u16::MAX).unwrap();
        assert_eq!(system::CLIENT.spawn(0), Err(Error::Refused));
    }
}

/// Looks for the last app's picture.
fn peek() {
    system::CLIENT.claim_focus().unwrap();
    system::CLIENT.map_framebuffer(FRAMEBUFFER).unwrap();
    // SAFETY: it was mapped just now.
    let framebuffer: &mut Framebuffer = unsafe { memory::view(FRAMEBUFFER) };
    assert!(framebuffer.pixels.iter().all(|&pixel| pixel == 0));
}
