//! The same accounts, in the saved state that Pome protects.

#![no_std]
#![no_main]

mod protocol;

use pome::service::ClientId;
use protocol::{ACCOUNTS, Error, index};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Vault {
    balances: [u64; ACCOUNTS],
}

impl protocol::Server for Vault {
    fn deposit(&mut self, _: ClientId, _: u64, account: u64, amount: u64) -> Result<u64, Error> {
        // @solution
        let account = index(account)?;
        self.balances[account] += amount;
        Ok(self.balances[account])
        // @skeleton
        //~ _ = (account, amount);
        //~ Err(pome::Error::UnknownOperation.into()) // TODO step 4
        // @end
    }

    fn transfer(
        &mut self,
        _: ClientId,
        _: u64,
        from: u64,
        to: u64,
        amount: u64,
    ) -> Result<u64, Error> {
        // @solution
        let (from, to) = (index(from)?, index(to)?);
        if self.balances[from] < amount {
            return Err(Error::TooPoor);
        }
        self.balances[from] -= amount;
        self.balances[to] += amount;
        Ok(self.balances[from])
        // @skeleton
        //~ _ = (from, to, amount);
        //~ Err(pome::Error::UnknownOperation.into()) // TODO step 4
        // @end
    }

    fn balance(&mut self, _: ClientId, account: u64) -> Result<u64, Error> {
        Ok(self.balances[index(account)?])
    }
}

fn main() {
    protocol::serve::<Vault>()
}
