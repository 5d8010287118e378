//! How soon a run reacts to a `SharedKey`, beside a `select!` on a tokio `watch`.

use bt_runtime::prelude::*;
use std::future::{pending, poll_fn};
use std::pin::pin;
use std::time::Instant;
use tokio::sync::watch;
use tokio::task::yield_now;

const SAMPLES: usize = 2001;

#[action]
async fn work() {
    pending::<()>().await;
}

bt! { tree Works(stop: SharedKey<bool>) { guard(bb_key_equals(stop, false), observer_abort = self) { work } } }

#[derive(Clone, Copy)]
pub enum Writer {
    Task,
    Thread,
}

/// The median times from a write to the end of the work, for the `watch` and for the tree. They take turns.
pub fn latencies(writer: Writer) -> [Duration; 2] {
    let runtime = match writer {
        Writer::Task => crate::runtime(),
        Writer::Thread => tokio::runtime::Builder::new_multi_thread().worker_threads(1).build().unwrap(),
    };
    let samples: Vec<_> = (0..SAMPLES)
        .map(|_| {
            runtime.block_on(async {
                let (sender, mut receiver) = watch::channel(false);
                let plain = async move {
                    tokio::select! { biased; _ = receiver.wait_for(|stop| *stop) => {}, () = work() => {} }
                    Instant::now()
                };
                let key = SharedKey::new(false);
                let mut stop = key.clone();
                let tree = async move {
                    assert!(Works::new().run(&mut stop).await.is_failure());
                    Instant::now()
                };
                [
                    latency(writer, plain, || sender.send(true).unwrap()).await,
                    latency(writer, tree, || key.set(true)).await,
                ]
            })
        })
        .collect();
    [0, 1].map(|contender| {
        let mut times: Vec<_> = samples.iter().map(|sample| sample[contender]).collect();
        *times.select_nth_unstable(SAMPLES / 2).1
    })
}

async fn latency(
    writer: Writer,
    waiter: impl Future<Output = Instant> + Send + 'static,
    write: impl FnOnce(),
) -> Duration {
    let waiter = tokio::spawn(waiter);
    match writer {
        Writer::Task => yield_now().await,
        Writer::Thread => std::thread::sleep(Duration::from_micros(200)),
    }
    let start = Instant::now();
    write();
    waiter.await.unwrap() - start
}

/// The ticks, after its first, of a run that watches a key for this long.
pub fn idle_ticks(span: Duration) -> u32 {
    let (mut tree, mut stop, mut polls) = (Works::new(), SharedKey::new(false), 0);
    crate::runtime().block_on(async {
        let mut run = pin!(tree.run(&mut stop));
        let counted = poll_fn(|task| {
            polls += 1;
            run.as_mut().poll(task)
        });
        tokio::select! { biased; () = tokio::time::sleep(span) => {}, _ = counted => unreachable!() }
    });
    polls - 1
}
