//! The receiving end of `cargo xtask push`. It carries an image from COM2 to `init`, and the
//! verdict back. It sleeps until a byte arrives, and on a machine without COM2 it exits.

#![no_std]
#![no_main]

extern crate alloc;

mod image;

use alloc::format;
use alloc::string::{String, ToString};
use core::time::Duration;

use pome_abi::{Message, Notifications, TaskId};
use pome_driver::Driver;
use pome_protocols::system::{self, CLIENT, Explained, Installed};
use pome_protocols::{Error, Service};
use pome_rt::sys::{self, KernelTime};
use pome_upload::{Decoder, Event, FrameId, Verdict};
use uart::Com2;

use image::Image;

pome_rt::entry!(|reason| pome_driver::run(reason, |courier: Courier| courier));

/// After this long a silence, a frame's sender is taken to have gone, and its memory is freed.
const PATIENCE: Duration = Duration::from_secs(10);
/// How soon to look again at a driver that is being swapped in, or at a line that is backed up.
const RETRY: Duration = Duration::from_millis(1);
/// Few enough that the watchdog never takes unpacking them for a hang.
const BYTES_PER_PASS: usize = 256;

struct Courier {
    decoder: Decoder,
    delivery: Delivery,
    last_heard: KernelTime,
}

#[derive(Default)]
struct Delivery {
    /// A refusal is reported when the frame ends, which is when its sender listens.
    image: Option<Result<Image, String>>,
    /// A driver that is being swapped in, and the frame that brought it.
    swapping: Option<(FrameId, Installed)>,
}

impl Driver for Courier {
    fn start() -> Result<Self, &'static str> {
        if !Com2::start()?.is_present() {
            return Err("this machine has no COM2");
        }
        // Somebody may be waiting for a predecessor's answer.
        answer(FrameId::ANY, Err("the courier was restarted".into()));
        Ok(Self {
            decoder: Decoder::default(),
            delivery: Delivery::default(),
            last_heard: sys::now(),
        })
    }
}

impl Service for Courier {
    fn called(&mut self, _: TaskId, _: Message) -> Message {
        Message::new(Error::UnknownOperation as u64, &())
    }

    fn notified(&mut self, _: Notifications) {
        let (now, mut port) = (sys::now(), Com2 {});
        if self.delivery.is_still_swapping() {
            return sys::set_alarm(Some(now + RETRY));
        }
        for _ in 0..BYTES_PER_PASS {
            let Some(data) = port.waiting_byte() else {
                break;
            };
            self.last_heard = now;
            self.decoder
                .feed(data.read(), |event| self.delivery.handle(event));
        }
        let deadline = self.last_heard + PATIENCE;
        if now >= deadline
            && let Some(id) = self.decoder.abandon()
        {
            self.delivery.image = None;
            answer(id, Err("the upload stopped halfway".into()));
        }
        let has_work = port.has_byte() || self.delivery.swapping.is_some();
        sys::set_alarm(if has_work {
            Some(now)
        } else {
            (deadline > now).then_some(deadline)
        });
    }
}

fn answer(id: FrameId, outcome: Result<String, String>) {
    let (outcome, mut port) = (outcome.as_deref().map_err(String::as_str), Com2 {});
    for byte in (Verdict { id, outcome }).to_string().bytes() {
        while !port.can_send() {
            sys::pause(RETRY);
        }
        port.send(byte);
    }
}

impl Delivery {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Begin(size) => {
                // The last one must give up its pages first.
                self.image = None;
                self.image = Some(Image::with_size(size as usize));
            }
            Event::Part(bytes) => {
                if let Some(Ok(image)) = &mut self.image {
                    image.append(bytes);
                }
            }
            Event::End(id, check) => match (self.image.take(), check) {
                (_, Err(damage)) => answer(id, Err(damage.to_string())),
                (Some(Err(refusal)), _) => answer(id, Err(refusal)),
                (Some(Ok(image)), _) if !image.is_empty() => self.install(id, image),
                // An empty frame only asks whether anybody is there.
                _ => answer(id, Ok(String::new())),
            },
        }
    }

    fn install(&mut self, id: FrameId, image: Image) {
        match image.install() {
            // It names a role, so it is a driver, and the verdict must wait for the swap.
            Ok(installed) if CLIENT.role(installed.role).is_ok() => {
                self.swapping = Some((id, installed));
            }
            outcome => answer(
                id,
                outcome.map(|app| format!("{} is ready for its next start", app.name)),
            ),
        }
    }

    /// Whether a pushed driver is still being swapped in. If that has just ended, this sends the
    /// verdict.
    fn is_still_swapping(&mut self) -> bool {
        let Some((id, Installed { name, role })) = self.swapping else {
            return false;
        };
        let Some(role) = CLIENT.role(role).ok().filter(|role| role.is_settled != 0) else {
            return true;
        };
        self.swapping = None;
        answer(
            id,
            match system::verdict_on_swap() {
                Ok(()) if role.driver == name => Ok(format!("{name} is the {} driver", role.name)),
                Ok(()) => Err("another driver took the role meanwhile".into()),
                Err(error) => Err(Explained::from(error).to_string()),
            },
        );
        false
    }
}
