//! Many futures: a thousand at once, and a long backlog one after another.

use bt_runtime::prelude::*;
use cpu_time::ThreadTime;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use tokio::sync::{Mutex, mpsc, oneshot};

const MESSAGES: u32 = 200_000;

static POLLS: AtomicU64 = AtomicU64::new(0);

#[action]
async fn reply(mut receiver: oneshot::Receiver<()>) -> bool {
    let counted = poll_fn(|task| {
        POLLS.fetch_add(1, Relaxed);
        Pin::new(&mut receiver).poll(task)
    });
    counted.await.is_ok()
}

type Replies = Vec<oneshot::Receiver<()>>;

bt! {
    tree One(replies: Replies) { reply(replies.pop().unwrap()) }
    tree Ten(replies: Replies) { join { One; One; One; One; One; One; One; One; One; One } }
    tree Hundred(replies: Replies) { join { Ten; Ten; Ten; Ten; Ten; Ten; Ten; Ten; Ten; Ten } }
    tree Thousand(replies: Replies) {
        join { Hundred; Hundred; Hundred; Hundred; Hundred; Hundred; Hundred; Hundred; Hundred; Hundred }
    }
}

/// The polls and the CPU time of a `join` of 1,000 futures that end one by one, the last first.
pub fn join() -> (u64, Duration) {
    let (senders, mut replies): (Vec<_>, Replies) = (0..1000).map(|_| oneshot::channel()).unzip();
    let start = ThreadTime::now();
    crate::runtime().block_on(async {
        let run = tokio::spawn(async move { Thousand::new().run(&mut replies).await });
        for sender in senders {
            tokio::task::yield_now().await;
            sender.send(()).unwrap();
        }
        assert!(run.await.unwrap().is_success());
    });
    (POLLS.swap(0, Relaxed), start.elapsed())
}

type Inbox = Arc<Mutex<mpsc::UnboundedReceiver<u32>>>;

#[action]
async fn recv(inbox: Inbox) -> Option<u32> {
    inbox.lock().await.recv().await
}

bt! { tree Drains(inbox: Inbox) { retry_until_failed { recv(inbox.clone()) } } }

/// The CPU time for each message of a backlog, for a plain loop and for a tree.
pub fn backlog() -> [Duration; 2] {
    [false, true].map(|is_tree| {
        let (sender, receiver) = mpsc::unbounded_channel();
        (0..MESSAGES).for_each(move |message| sender.send(message).unwrap());
        let (mut inbox, runtime) = (Inbox::new(receiver.into()), crate::runtime());
        let start = ThreadTime::now();
        let drained = runtime.spawn(async move {
            if is_tree {
                Drains::new().run(&mut inbox).await;
            } else {
                while recv(inbox.clone()).await.is_some() {}
            }
            assert!(inbox.lock().await.is_empty());
        });
        runtime.block_on(drained).unwrap();
        start.elapsed() / MESSAGES
    })
}
