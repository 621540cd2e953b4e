//! The client.

#![no_std]
#![no_main]

extern crate alloc;

#[path = "../../protocol.rs"]
mod protocol;

use alloc::boxed::Box;
use alloc::vec::Vec;

use protocol::{Client, Key};

pome::main!(main);

type Result<T = ()> = core::result::Result<T, Box<dyn core::error::Error>>;

fn key(name: &str) -> Result<Key> {
    let mut key = Key::default();
    let start = key.get_mut(..name.len()).ok_or("the key is too long")?;
    start.copy_from_slice(name.as_bytes());
    Ok(key)
}

fn put(store: Client, name: &str, value: &str) -> Result {
    // @solution
    store.buffer().write(0, value)?;
    Ok(store.put(key(name)?, value.len() as u64)?)
    // @skeleton
    //~ _ = (store, name, value);
    //~ Err("put is not written yet".into()) // TODO step 3
    // @end
}

/// Prints NAME=VALUE, where the value is the first `length` bytes of the buffer.
fn show(store: Client, name: &str, length: u64) -> Result {
    // @solution
    let mut value = alloc::vec![0_u8; length as usize];
    store.buffer().read(0, &mut value[..])?;
    pome::println!("{name}={}", str::from_utf8(&value)?);
    Ok(())
    // @skeleton
    //~ _ = (store, name, length);
    //~ Err("get and watch are not written yet".into()) // TODO step 3
    // @end
}

/// Prints bench calls=N ns_per_call=N.
fn bench(store: Client, calls: u32) -> Result {
    if calls == 0 {
        return Err("N must be 1 or more".into());
    }
    // @solution
    put(store, "bench", "x")?;
    let (key, start) = (key("bench")?, pome::time::now());
    for _ in 0..calls {
        store.get(key)?;
    }
    let each = (pome::time::now() - start) / calls;
    pome::println!("bench calls={calls} ns_per_call={}", each.as_nanos());
    Ok(())
    // @skeleton
    //~ _ = store;
    //~ Err("bench is not written yet".into()) // TODO step 6
    // @end
}

fn main() -> Result {
    let store = protocol::connect()?;
    match Vec::from_iter(pome::args())[..] {
        ["put", name, value] => put(store, name, value),
        ["get", name] => show(store, name, store.get(key(name)?)?),
        ["watch", name] => show(store, name, store.watch(key(name)?)?),
        ["delete", name] => Ok(store.delete(key(name)?)?),
        ["bench", calls] => bench(store, calls.parse()?),
        _ => Err("usage: kv put KEY VALUE, kv get|delete|watch KEY, or kv bench N".into()),
    }
}
