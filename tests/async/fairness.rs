//! No future starves another, loops keep up with their futures, and only what woke is polled.

use crate::support::{Log, job, ms};
use bt_runtime::prelude::*;
use futures_lite::future::poll_once;
use std::future::poll_fn;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use test_world::{World, act, tree};
use tokio::sync::mpsc;
use tokio::task::coop::{consume_budget, has_budget_remaining};
use tokio::time::Instant;

#[action]
async fn drain() {
    loop {
        consume_budget().await;
    }
}

#[action]
fn sip_by_hand(_: &World, #[waker] waker: &Waker) -> Poll<()> {
    std::pin::pin!(consume_budget()).poll(&mut std::task::Context::from_waker(waker))
}

#[action]
fn drain_by_hand(w: &World, #[waker] waker: &Waker) -> Poll<()> {
    while sip_by_hand(w, waker).is_ready() {}
    Poll::Pending
}

/// Ends just as the budget does.
#[action]
async fn gulp() {
    consume_budget().await;
    while has_budget_remaining() {
        consume_budget().await;
    }
}

/// Needs budget in three polls.
#[action]
async fn shutdown() {
    for _ in 0..3 {
        consume_budget().await;
        tokio::task::yield_now().await;
    }
}

async fn within_polls<T>(most: usize, run: impl Future<Output = T>) -> T {
    let (mut run, mut polls) = (std::pin::pin!(run), 0);
    poll_fn(|task| {
        polls += 1;
        assert!(polls <= most, "it does not end");
        run.as_mut().poll(task)
    })
    .await
}

#[tokio::test]
async fn no_child_starves_another() {
    let trees: [Box<dyn Tree<World>>; 9] = [
        Box::new(tree!(w { parallel_race { drain_by_hand; drain_by_hand; shutdown } })),
        Box::new(tree!(w { parallel_race { drain; sip_by_hand } })),
        Box::new(tree!(w { parallel_race { drain; shutdown } })),
        Box::new(tree!(w { parallel_race { drain; drain; shutdown; drain } })),
        Box::new(
            tree!(w { parallel_race { drain; drain; drain; drain; drain; drain; drain; drain; drain; drain; shutdown } }),
        ),
        Box::new(tree!(w { parallel_race { forever { gulp } shutdown } })),
        Box::new(tree!(w { parallel_race { shutdown; forever { gulp } forever { gulp } } })),
        Box::new(tree!(w { parallel_race { dyn(Box::new(Drains::new())); shutdown } })),
        Box::new(tree!(w { parallel_race { drain; dyn(Box::new(ShutsDown::new())) } })),
    ];
    bt! { tree Drains(w: World) { parallel { drain; drain } } tree ShutsDown(w: World) { shutdown } }
    for mut tree in trees {
        assert!(within_polls(100, tree.run(&mut World::default())).await.is_success());
    }
}

#[tokio::test]
async fn nor_does_one_in_a_loop_of_the_users_own() {
    let (mut tree, mut w) = (tree!(w { parallel_race { drain; drain; shutdown } }), World::default());
    let run = poll_fn(|task| match tree.tick_with_waker(&mut w, Time::ZERO, task.waker()) {
        Outcome::Running => Poll::Pending,
        outcome => Poll::Ready(outcome),
    });
    assert!(within_polls(100, run).await.is_success());
}

#[tokio::test]
async fn a_run_and_its_until_do_not_starve_each_other() {
    let w = &mut World::default();
    assert!(within_polls(100, tree!(w { drain }).run(w).until(shutdown())).await.is_stopped());
    assert!(within_polls(100, tree!(w { shutdown }).run(w).until(drain())).await.is_success());
}

#[tokio::test(start_paused = true)]
async fn a_loop_works_off_a_backlog_at_once() {
    type Inbox = Arc<tokio::sync::Mutex<mpsc::UnboundedReceiver<u32>>>;
    #[action]
    async fn recv(inbox: Inbox) -> Option<u32> {
        inbox.lock().await.recv().await
    }
    bt! { tree Sums(cx: (Inbox, u32)) { retry_until_failed { let n = recv(cx.0.clone()); action(cx.1 += n) } } }

    let (sender, receiver) = mpsc::unbounded_channel();
    (0..10_000).for_each(move |n| sender.send(n).unwrap());
    let (mut cx, start) = ((Arc::new(receiver.into()), 0), Instant::now());
    assert!(within_polls(1000, Sums::new().run(&mut cx)).await.is_success());
    assert_eq!((cx.1, start.elapsed()), ((0..10_000).sum(), ms(0)));
}

#[tokio::test(start_paused = true)]
async fn a_loop_with_no_future_or_with_a_pause_keeps_its_pace() {
    bt! {
        tree Plain(n: u32) { timeout(35ms) { forever { action(*n += 1) } } }
        tree Paused(n: u32) { timeout(35ms) { forever(pause = 20ms) { ready; action(*n += 1) } } }
    }
    let mut counts = [0, 0];
    Plain::new().run(&mut counts[0]).await;
    Paused::new().run(&mut counts[1]).await;
    // The tick at the deadline is the fifth.
    assert_eq!(counts, [5, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_loop_over_a_leaf_with_a_waker_works_off_a_backlog_at_once() {
    #[action]
    fn recv(inbox: &mut mpsc::UnboundedReceiver<u32>, #[waker] waker: &Waker) -> Poll<Option<u32>> {
        inbox.poll_recv(&mut std::task::Context::from_waker(waker))
    }
    bt! { tree Drains(inbox: mpsc::UnboundedReceiver<u32>) { timeout(1ms) { forever { recv } } } }

    let (sender, mut inbox) = mpsc::unbounded_channel();
    (0..1000).for_each(|n| sender.send(n).unwrap());
    assert!(Drains::new().run(&mut inbox).await.is_timeout() && inbox.is_empty());
}

#[action]
async fn ready() {}

#[tokio::test(start_paused = true)]
async fn a_busy_run_lets_a_paused_clock_move() {
    let (w, start) = (&mut World::default(), Instant::now());
    let mut polling = tree!(w { guard(true, observer_abort = self) { job(Log::default(), "a", 50); wait(1s) } });
    assert!(within_polls(10_000, polling.run(w).every(Duration::ZERO)).await.is_success());
    assert_eq!(start.elapsed(), ms(1050));
    assert!(within_polls(10_000, tree!(w { timeout(25ms) { forever { ready } } }).run(w)).await.is_timeout());
    assert_eq!(start.elapsed(), ms(1075));
}

#[tokio::test(start_paused = true)]
async fn until_stops_the_run() {
    let (w, start) = (&mut World::default(), Instant::now());
    let mut tree = tree!(w { act("a", "R") });
    assert!(tree.run(w).until(tokio::time::sleep(ms(15))).every(ms(10)).await.is_stopped());
    assert_eq!((w.drain().as_str(), start.elapsed()), ("+a .a !a", ms(15)));

    assert!(tree.run(w).until(async {}).await.is_stopped());
    assert_eq!(w.drain(), "");
    assert!(tree!(w { wait(1s) }).run(w).until(tokio::time::sleep(ms(2000))).await.is_success());
}

#[derive(Default)]
struct Gate {
    polls: AtomicUsize,
    /// Whether it is open, and who waits.
    state: Mutex<(bool, Option<Waker>)>,
}

impl Gate {
    fn open(&self) -> Option<Waker> {
        std::mem::replace(&mut *self.state.lock().unwrap(), (true, None)).1
    }
}

#[action]
async fn pass(gate: Arc<Gate>) {
    poll_fn(|task| {
        gate.polls.fetch_add(1, Relaxed);
        let mut state = gate.state.lock().unwrap();
        state.1 = Some(task.waker().clone());
        if state.0 { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

type Gates = [Arc<Gate>; 25];

bt! {
    tree Five(g: Gates, at: usize) {
        parallel { pass(g[at].clone()); pass(g[at + 1].clone()); pass(g[at + 2].clone()); pass(g[at + 3].clone()); pass(g[at + 4].clone()) }
    }
    tree Wide(g: Gates) { parallel { Five(0); Five(5); Five(10); Five(15); Five(20) } }
}

#[tokio::test]
async fn only_the_futures_that_woke_are_polled() {
    let (mut tree, gates) = (Wide::new(), Gates::default());
    let mut cx = gates.clone();
    let mut run = std::pin::pin!(tree.run(&mut cx));
    for gate in gates.iter().rev() {
        assert_eq!(poll_once(run.as_mut()).await, None);
        gate.open().unwrap().wake();
    }
    assert!(run.await.is_success());
    let polls = gates.map(|gate| gate.polls.load(Relaxed));
    assert_eq!((&polls[..8], &polls[8..]), (&[5; 8][..], &[2; 17][..]));
}

#[test]
fn a_plain_tick_polls_futures_that_never_woke() {
    let (mut tree, mut gates) = (Wide::new(), Gates::default());
    tree.tick_with_waker(&mut gates, Time::ZERO, Waker::noop());
    gates.iter().for_each(|gate| drop(gate.open()));
    assert!(tree.tick(&mut gates, Time::ZERO).is_success());
}

#[test]
fn futures_follow_a_tree_to_another_waker() {
    let (mut tree, mut gates) = (Wide::new(), Gates::default());
    let [old, new] = [(); 2].map(|()| crate::support::Wakes::new());
    tree.tick_with_waker(&mut gates, Time::ZERO, &old.waker());
    tree.tick_with_waker(&mut gates, Time::ZERO, &new.waker());
    gates.iter().for_each(|gate| gate.open().unwrap().wake());
    assert_eq!((old.count(), new.count()), (0, 25));
}

#[tokio::test]
async fn a_future_needs_no_waker_of_its_own_while_it_is_alone() {
    bt! {
        tree Alone(g: Gates) { pass(g[0].clone()) }
        tree Paired(g: Gates) { parallel { pass(g[0].clone()); pass(g[1].clone()) } }
    }
    async fn polls_in_ten_ticks(mut tree: impl Tree<Gates>) -> usize {
        let mut gates = Gates::default();
        let first = gates[0].clone();
        let mut run = std::pin::pin!(tree.run(&mut gates));
        for _ in 0..10 {
            assert_eq!(poll_once(run.as_mut()).await, None);
        }
        first.polls.load(Relaxed)
    }
    assert_eq!((polls_in_ten_ticks(Alone::new()).await, polls_in_ten_ticks(Paired::new()).await), (10, 4));
}
