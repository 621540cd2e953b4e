//! The key-value store's command line.

#![no_std]
#![no_main]

extern crate alloc;

#[path = "../../src/protocol.rs"]
mod protocol;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use pome::println;
use protocol::{Client, Key};

pome::main!(main);

type Result<T = ()> = core::result::Result<T, Box<dyn core::error::Error>>;

fn main() -> Result {
    let store = protocol::connect()?;
    match Vec::from_iter(pome::args())[..] {
        ["put", name, value] => {
            store.buffer().write(0, value)?;
            store.put(key(name)?, value.len() as u64)?;
        }
        ["get", name] => show(store, name, store.get(key(name)?)?)?,
        ["wait", name] => show(store, name, store.wait(key(name)?)?)?,
        ["delete", name] => store.delete(key(name)?)?,
        ["list"] => {
            for key in (0..).map_while(|number| store.key(number).ok()) {
                let name = String::from_utf8_lossy(&key);
                show(store, name.trim_end_matches('\0'), store.get(key)?)?;
            }
        }
        _ => return Err("usage: kv put KEY VALUE, kv get|wait|delete KEY, or kv list".into()),
    }
    Ok(())
}

fn key(name: &str) -> Result<Key> {
    let mut key: Key = [0; _];
    let start = key
        .get_mut(..name.len())
        .ok_or("a key has 32 bytes at most")?;
    start.copy_from_slice(name.as_bytes());
    Ok(key)
}

/// Prints the value that the store has left in the buffer.
fn show(store: Client, name: &str, length: u64) -> Result {
    let mut value = vec![0_u8; length as usize];
    store.buffer().read(0, &mut value[..])?;
    println!("{name} = {}", String::from_utf8_lossy(&value));
    Ok(())
}
