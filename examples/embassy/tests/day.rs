//! A day at the door, on embassy's executor. It goes by the real clock, so it asserts only what no delay can change.

use bt_runtime::prelude::*;
use door::{Controller, Door, EmbassyClock, Level, Wiring};
use embassy_executor::Executor;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_time::{Instant, Timer};
use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::task::Poll;

const OPEN_MILLIS: u64 = 30;

static WIRING: Wiring = Wiring { badges: Channel::new(), fire: Level::low() };
static LOCK: Channel<CriticalSectionRawMutex, bool, 4> = Channel::new();
static POLLS: AtomicU64 = AtomicU64::new(0);
static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);
static IS_OVER: AtomicBool = AtomicBool::new(false);

#[embassy_executor::task]
async fn control() {
    let set_open = |is_open| LOCK.try_send(is_open).unwrap();
    let mut door = Door { wiring: &WIRING, known: &[7], open_for: Duration::from_millis(OPEN_MILLIS), set_open };
    let mut tree = Controller::new();
    let mut run = pin!(tree.run_with(&mut door, EmbassyClock));
    poll_fn(|task| {
        POLLS.fetch_add(1, SeqCst);
        let counted = allocation_counter::measure(|| assert!(run.as_mut().poll(task).is_pending()));
        ALLOCATIONS.fetch_add(counted.count_total, SeqCst);
        Poll::<()>::Pending
    })
    .await;
}

/// Lets the tree come to rest, and sees that ten periods then pass with no wake-up.
async fn assert_sleeps() {
    for _ in 0..3 {
        Timer::after_millis(20).await;
    }
    let before = POLLS.load(SeqCst);
    Timer::after_millis(100).await;
    assert_eq!(POLLS.load(SeqCst), before);
}

#[embassy_executor::task]
async fn visit() {
    assert_sleeps().await;

    WIRING.badges.send(13).await;
    assert_sleeps().await;
    assert!(WIRING.badges.is_empty() && LOCK.is_empty());

    let start = Instant::now();
    WIRING.badges.send(7).await;
    assert!(LOCK.receive().await);
    assert!(!LOCK.receive().await);
    assert!(start.elapsed().as_millis() >= OPEN_MILLIS);
    assert_sleeps().await;

    for is_on in [true, false] {
        WIRING.fire.set(is_on);
        assert_eq!(LOCK.receive().await, is_on);
        assert_sleeps().await;
    }
    IS_OVER.store(true, SeqCst);
}

#[test]
fn the_door_answers_each_input_with_no_heap_and_sleeps_in_between() {
    // The host's time driver starts a thread when it is first used.
    Instant::now();
    Box::leak(Box::new(Executor::new())).run_until(
        |spawner| {
            spawner.spawn(control().unwrap());
            spawner.spawn(visit().unwrap());
        },
        || IS_OVER.load(SeqCst),
    );
    assert_eq!(ALLOCATIONS.load(SeqCst), 0);
}
