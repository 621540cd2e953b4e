//! The main loop of every server.
//!
//! A server has one thread, and does one thing at a time: it waits for a call or a notification,
//! handles that to the end, and waits again. Interrupts arrive here too, as notifications, so a
//! driver needs no locks.

use pome_abi::{Error, Message, Notifications, TaskId};
use pome_rt::sys::{self, Received};

pub trait Service {
    /// Answers a call, most often by a protocol's `dispatch`.
    fn called(&mut self, caller: TaskId, request: Message) -> Message;

    /// Handles interrupts, alarms and signals.
    fn notified(&mut self, news: Notifications);
}

/// Serves this task's endpoint for ever.
#[inline(always)]
pub fn serve(service: &mut impl Service) -> ! {
    loop {
        let mut next = sys::receive();
        while let Ok(Received::Call(caller, request)) = next {
            next = sys::reply_receive(service.called(caller, request));
        }
        match next {
            Ok(Received::Notified(news)) if news.intersects(Notifications::PCI) => {
                core::hint::cold_path();
                service.notified(news);
                // `init` disabled the device's interrupt when it passed this one on.
                _ = crate::system::CLIENT.rearm_pci();
            }
            Ok(Received::Notified(news)) => service.notified(news),
            // A caller that died has no use for its reply.
            Ok(Received::Call(..)) | Err(Error::NoCaller) => {}
            Err(error) => panic!("cannot serve: {error}"),
        }
    }
}
