//! The accounts. The driver runs each statement on a thread of its own, in the order in which they were sent.

use tokio_rusqlite::{Connection, rusqlite};

pub type Result<T> = tokio_rusqlite::Result<T>;

const SCHEMA: &str = "
    CREATE TABLE accounts (name TEXT PRIMARY KEY, balance INTEGER NOT NULL CHECK (balance >= 0));
    INSERT INTO accounts VALUES ('checking', 100), ('savings', 0);
";

/// One connection, which has one transaction at a time.
pub struct Ledger {
    pub connection: Connection,
}

/// It is not `Clone`, and dropping it rolls nothing back, since that would have to wait.
pub struct Transaction {
    connection: Connection,
}

impl Ledger {
    pub async fn in_memory() -> Result<Self> {
        let connection = Connection::open_in_memory().await?;
        connection.call(|db| db.execute_batch(SCHEMA)).await?;
        Ok(Self { connection })
    }

    /// A transaction that has not begun.
    pub fn transaction(&self) -> Transaction {
        Transaction { connection: self.connection.clone() }
    }

    /// In the order of the accounts' names.
    pub async fn balances(&self) -> Result<Vec<i64>> {
        let query = "SELECT balance FROM accounts ORDER BY name";
        self.connection.call(move |db| db.prepare(query)?.query_map([], |row| row.get(0))?.collect()).await
    }
}

impl Transaction {
    pub async fn begin(&mut self) -> Result<()> {
        self.connection.call(|db| db.execute_batch("BEGIN IMMEDIATE")).await
    }

    /// Fails if there is no such account, or it would be overdrawn.
    pub async fn credit(&mut self, account: &str, amount: i64) -> Result<()> {
        let (update, account) = ("UPDATE accounts SET balance = balance + ?2 WHERE name = ?1", account.to_owned());
        let credit = move |db: &mut rusqlite::Connection| match db.execute(update, (account, amount))? {
            0 => Err(rusqlite::Error::QueryReturnedNoRows),
            _ => Ok(()),
        };
        self.connection.call(credit).await
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.connection.call(|db| db.execute_batch("COMMIT")).await
    }

    /// Does nothing if the transaction is not open.
    pub async fn rollback(&mut self) -> Result<()> {
        self.connection.call(|db| if db.is_autocommit() { Ok(()) } else { db.execute_batch("ROLLBACK") }).await
    }
}
