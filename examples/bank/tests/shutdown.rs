use bank::Transfer;
use bank::ledger::Ledger;
use bt_runtime::prelude::*;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use tokio_rusqlite::Connection;

const BEFORE: [i64; 2] = [100, 0];

/// Keeps the driver's thread busy until the result is dropped, so that a poll ends at the next statement.
fn hold(connection: &Connection) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    let call = pin!(connection.call_raw(move |_| released.recv()));
    assert!(call.poll(&mut Context::from_waker(Waker::noop())).is_pending());
    release
}

async fn is_in_transaction(connection: &Connection) -> bool {
    connection.call_raw(|db| !db.is_autocommit()).await.unwrap()
}

/// Shuts a transfer down before its poll with this number. The statement that was sent last may not have been run yet.
///
/// Returns the outcome and the balances.
async fn shut_down(mut transfer: Transfer, point: usize, is_in_flight: bool) -> (Outcome, Vec<i64>) {
    let mut ledger = Ledger::in_memory().await.unwrap();
    let (connection, mut polls) = (ledger.connection.clone(), 0..);
    let shutdown = poll_fn(|_| if polls.next() == Some(point) { Poll::Ready(()) } else { Poll::Pending });
    let outcome = {
        let mut run = pin!(transfer.run(&mut ledger).until(shutdown));
        let mut held = Vec::new();
        'run: {
            for poll in 1..20 {
                held.push(hold(&connection));
                if let Poll::Ready(outcome) = poll_fn(|task| Poll::Ready(run.as_mut().poll(task))).await {
                    break 'run outcome;
                }
                if !(is_in_flight && poll == point) {
                    held.clear();
                    is_in_transaction(&connection).await;
                }
            }
            panic!("the run does not end");
        }
    };
    assert!(!is_in_transaction(&connection).await, "left open at point {point}");
    (outcome, ledger.balances().await.unwrap())
}

#[tokio::test]
async fn wherever_a_transfer_is_shut_down_the_books_balance() {
    for is_in_flight in [false, true] {
        let mut ends = Vec::new();
        for point in 0..6 {
            let (outcome, balances) = shut_down(Transfer::new("checking", "savings", 30), point, is_in_flight).await;
            ends.push((outcome.is_stopped(), balances));
        }
        // Before anything, and after sending `BEGIN`, each update and `COMMIT`. The last point is never reached.
        let (undone, moved) = ((true, BEFORE.to_vec()), vec![70, 30]);
        let expected = [undone.clone(), undone.clone(), undone.clone(), undone, (true, moved.clone()), (false, moved)];
        assert_eq!(ends, expected);
    }
}

#[tokio::test]
async fn so_they_do_when_it_fails_half_way_and_is_shut_down_in_its_rollback() {
    for (from, amount) in [("checking", 500), ("nobody", 1)] {
        for (point, is_in_flight) in (0..6).flat_map(|point| [(point, false), (point, true)]) {
            let (outcome, balances) = shut_down(Transfer::new(from, "savings", amount), point, is_in_flight).await;
            assert_eq!(balances, BEFORE, "at point {point}");
            assert_eq!((outcome.is_stopped(), outcome.error().is_some()), (point < 5, point == 5), "at point {point}");
        }
    }
}
