//! Makes a transfer, one that would overdraw, and one that is shut down after it has begun.

use bank::Transfer;
use bank::ledger::{Ledger, Result};
use bt_runtime::prelude::*;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut ledger = Ledger::in_memory().await?;
    for (amount, is_shut_down) in [(30, false), (500, false), (10, true)] {
        let shutdown =
            async { if is_shut_down { tokio::task::yield_now().await } else { std::future::pending().await } };
        match Transfer::new("checking", "savings", amount).run(&mut ledger).until(shutdown).await {
            Outcome::Failure(failure) => println!("{amount} not moved: {failure}"),
            _ => println!("{amount} moved"),
        }
        println!("balances: {:?}", ledger.balances().await?);
    }
    Ok(())
}
