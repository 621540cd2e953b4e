//! The main loop of every server.

use pome_abi::{Error, Message, Notifications, TaskId};
use pome_rt::sys::{self, Received};

pub trait Service {
    /// Answers a call, most often by a protocol's `dispatch`.
    fn called(&mut self, caller: TaskId, request: Message) -> Message;

    /// Handles interrupts, alarms and signals.
    fn notified(&mut self, news: Notifications);
}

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
                _ = crate::system::CLIENT.rearm_pci();
            }
            Ok(Received::Notified(news)) => service.notified(news),
            // A caller that died has no use for its reply.
            Ok(Received::Call(..)) | Err(Error::NoCaller) => {}
            Err(error) => panic!("cannot serve: {error}"),
        }
    }
}
