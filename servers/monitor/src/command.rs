//! The `monitor` command. It returns at once, and the panel stays.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use gamekit::Error;
use monitor::protocol;

pome::main!(main);

fn main() -> Result<(), Error> {
    let mut arguments = pome::args();
    let is_shown = match (arguments.next(), arguments.next()) {
        (None | Some("on"), None) => true,
        (Some("off"), None) => false,
        _ => return Err(Error::new("usage: monitor [off]")),
    };
    Ok(protocol::connect()?.show(is_shown.into())?)
}
