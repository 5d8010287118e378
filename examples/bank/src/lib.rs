//! Moves money between two accounts in SQLite. Wherever it is shut down, the books balance.

pub mod ledger;

use bt_runtime::prelude::*;
use ledger::{Ledger, Result, Transaction};

// ANCHOR: tree
#[action]
async fn begin(txn: &mut Transaction) -> Result<()> {
    txn.begin().await
}

#[action]
async fn credit(txn: &mut Transaction, account: &str, amount: i64) -> Result<()> {
    txn.credit(account, amount).await
}

#[action]
async fn commit(txn: &mut Transaction) -> Result<()> {
    txn.commit().await
}

#[action]
async fn rollback(txn: &mut Transaction) -> Result<()> {
    txn.rollback().await
}

bt! {
    pub tree Transfer(ledger: Ledger, from: &'static str, to: &'static str, amount: i64) {
        let mut txn: Transaction = value(ledger.transaction());
        timeout(5s) {
            try {
                // Inside the `try`, since a `BEGIN` that has been sent takes effect though its future is dropped.
                begin(&mut txn);
                credit(&mut txn, to, amount);
                credit(&mut txn, from, -amount);
                sequence(uninterruptible) { commit(&mut txn) }
            } undo {
                rollback(&mut txn)
            }
        }
    }
}
// ANCHOR_END: tree
