//! `run` and `run_with`.

use crate::support::{Jumping, Log, breathe, job, ms, panic_of, ticks_of};
use bt_runtime::prelude::*;
use futures_lite::future::{block_on, poll_once};
use std::future::{Ready, ready};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use test_world::{World, act, tree};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

async fn ticks(mut tree: impl Tree<World>) -> Vec<u128> {
    ticks_of(tree.run(&mut World::default())).await
}

fn paused_runtime() -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_waiting_tree_is_ticked_only_at_its_deadlines() {
    assert_eq!(ticks(tree!(w { wait(60min); wait(5s) })).await, [0, 3_600_000, 3_605_000]);
    assert_eq!(ticks(tree!(w { timeout(2s) { running } })).await, [0, 2000]);
    assert_eq!(ticks(tree!(w { retry(4, pause = 100ms, backoff = 2) { failure } })).await, [0, 100, 300, 700]);
    assert_eq!(
        ticks(tree!(w { join { wait(3s); job(Log::default(), "a", 1000); wait(2s) } })).await,
        [0, 1000, 2000, 3000]
    );
}

#[tokio::test(start_paused = true)]
async fn a_deadline_that_no_longer_matters_causes_no_tick() {
    assert_eq!(
        ticks(tree!(w { timeout(1s) { job(Log::default(), "a", 5) }; job(Log::default(), "b", 2000) })).await,
        [0, 5, 2005]
    );
}

#[tokio::test(start_paused = true)]
async fn the_longest_wait_is_only_a_long_one() {
    let (mut w, mut tree) = (World::default(), tree!(w { wait(Duration::MAX) }));
    assert!(tokio::time::timeout(Duration::from_secs(86_400), tree.run(&mut w)).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_running_leaf_is_ticked_once_per_period() {
    assert_eq!(ticks(tree!(w { wait(15ms); act("a", "RRS") })).await, [0, 15, 25, 35]);
    assert_eq!(ticks_of(tree!(w { act("a", "RRS") }).run(&mut World::default()).every(ms(250))).await, [0, 250, 500]);
    assert_eq!(ticks_of(tree!(w { act("a", "RRS") }).run(&mut World::default()).every(ms(0))).await, [0, 0, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_counted_loop_goes_on_at_once() {
    assert_eq!(ticks(tree!(w { repeat_n(3) { success } })).await, [0, 0, 0]);
}

#[tokio::test(start_paused = true)]
async fn an_observer_of_plain_keys_takes_no_ticks() {
    assert_eq!(
        ticks(tree!(w { guard(!bb_key_exists(w.target), observer_abort = self) { wait(25ms) } })).await,
        [0, 25]
    );
    let armed = tree!(w { selector { guard(bb_key_exists(w.target), observer_abort = lower_priority) { success } wait(25ms) } });
    assert_eq!(ticks(armed).await, [0, 25]);
}

#[tokio::test(start_paused = true)]
async fn an_observer_sees_what_another_task_changes() {
    bt! { tree Works(stop: Arc<AtomicBool>) { guard(!stop.load(Relaxed), observer_abort = self) { wait(60min) } } }
    let stop = Arc::new(AtomicBool::new(false));
    let mut shared = stop.clone();
    tokio::spawn(async move {
        sleep(ms(25)).await;
        stop.store(true, Relaxed);
    });
    assert_eq!(ticks_of(Works::new().run(&mut shared)).await, [0, 10, 20, 30]);
}

#[tokio::test(start_paused = true)]
async fn a_tree_that_writes_its_own_keys_does_not_spin() {
    let tree = tree!(w {
        guard(!bb_key_greater(w.hp, 2), observer_abort = self) { action({ *w.hp += 1; Status::Running }) }
    });
    assert_eq!(ticks(tree).await, [0, 10, 20]);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_that_stays_overdue_does_not_make_it_spin() {
    /// Enters its child, and then leaves it alone.
    #[control]
    fn neglect(w: &mut World, children: &mut impl Children<World>) -> Status {
        if children.is_running(0) { Status::Running } else { children.tick(0, w) }
    }
    assert_eq!(ticks(tree!(w { timeout(30ms) { neglect { wait(5ms) } } })).await, [0, 5, 10, 20, 30]);
    let eager = tree!(w { guard(true, observer_abort = self, polling_rate = 0s) { wait(20ms) } });
    assert_eq!(ticks(eager).await, [0, 10, 20]);
}

#[tokio::test]
async fn a_busy_tree_lets_other_tasks_run() {
    bt! { tree Busy(stop: Arc<AtomicBool>) { retry(1_000_000) { condition(stop.load(Relaxed)) } } }
    let stop = Arc::new(AtomicBool::new(false));
    let mut shared = stop.clone();
    let busy = tokio::spawn(async move { Busy::new().run(&mut shared).await });
    tokio::spawn(async move { stop.store(true, Relaxed) });
    assert!(busy.await.unwrap().is_success());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_wake_up_from_another_thread_is_missed() {
    type Inbox = Arc<tokio::sync::Mutex<mpsc::Receiver<u32>>>;
    #[action]
    async fn next(inbox: Inbox) -> Option<u32> {
        inbox.lock().await.recv().await
    }
    bt! { tree Sums(cx: (Inbox, u32)) { repeat_n(5000) { let n = next(cx.0.clone()); action(cx.1 += n) } } }

    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || (0..5000).try_for_each(|n| sender.blocking_send(n)));
    let sum = tokio::spawn(async move {
        let mut cx = (Arc::new(receiver.into()), 0);
        Sums::new().run(&mut cx).await;
        cx.1
    });
    assert_eq!(sum.await.unwrap(), (0..5000).sum::<u32>());
}

#[tokio::test(start_paused = true)]
async fn runs_can_be_spawned_whatever_lifetimes_they_involve() {
    struct Borrowed<'a>(&'a mut u32);
    bt! {
        tree Names(log: Log) -> &'static str { job(log.clone(), "a", 1) }
        tree Borrows<'a>(cx: Borrowed<'a>) { wait(1ms); action(*cx.0 += 1) }
        tree Generic<C>(cx: C) { wait(1ms) }
    }
    fn spawn(mut tree: impl Tree<&'static str> + Send + 'static) -> tokio::task::JoinHandle<Outcome> {
        tokio::spawn(async move { tree.run(&mut "text").await })
    }

    let named = tokio::spawn(async { Names::new().run(&mut Log::default()).await });
    assert_eq!(named.await.unwrap(), Outcome::Success("a"));
    let borrowed = tokio::spawn(async {
        let mut count = 0;
        Borrows::new().run(&mut Borrowed(&mut count)).await;
        count
    });
    assert_eq!(borrowed.await.unwrap(), 1);
    assert!(spawn(Generic::new()).await.unwrap().is_success());
}

#[tokio::test(start_paused = true)]
async fn a_dyn_tree_runs_like_any_other() {
    let mut boxed: Box<dyn Tree<World> + Send> = Box::new(tree!(w { wait(1s); breathe }));
    let lent: &mut dyn Tree<World> = &mut *boxed;
    assert_eq!(ticks_of(lent.run(&mut World::default())).await, [0, 1000, 1000]);
    assert!(tokio::spawn(async move { boxed.run(&mut World::default()).await }).await.unwrap().is_success());
}

#[tokio::test(start_paused = true)]
async fn cooldowns_carry_over_between_runs() {
    let (mut w, mut tree) = (World::default(), tree!(w { cooldown(5s) { success } }));
    assert!(tree.run(&mut w).await.is_success());
    sleep(ms(4999)).await;
    assert!(tree.run(&mut w).await.is_failure());
    sleep(ms(1)).await;
    assert!(tree.run(&mut w).await.is_success());
}

#[test]
fn cooldowns_carry_over_between_runtimes_and_ways_of_running() {
    let (mut w, mut tree) = (World::default(), tree!(w { cooldown(60min) { success } }));
    assert!(paused_runtime().block_on(tree.run(&mut w)).is_success());
    assert!(tree.run_blocking(&mut w).is_failure());
    paused_runtime().block_on(async {
        assert!(tree.run(&mut w).await.is_failure());
        sleep(Duration::from_secs(3600)).await;
        assert!(tree.run(&mut w).await.is_success());
    });
}

#[test]
fn a_clock_that_is_behind_another_runtimes_keeps_exact_time() {
    let (behind, ahead) = (paused_runtime(), paused_runtime());
    assert_eq!(ahead.block_on(ticks(tree!(w { wait(60min) }))), [0, 3_600_000]);
    assert_eq!(behind.block_on(ticks(tree!(w { wait(5s) }))), [0, 5000]);
}

#[test]
fn instants_and_times_convert_exactly_on_both_sides_of_the_first_run() {
    let now = std::time::Instant::now();
    for instant in [now - ms(5000), now, now + ms(5000)] {
        assert_eq!(std::time::Instant::from(Time::from(instant)), instant);
    }
    assert_eq!(Time::from(now) - Time::from(now - ms(5000)), ms(5000));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_is_under_way_is_continued() {
    let (mut w, mut tree) = (World::default(), tree!(w { act("a", "RS"); wait(1s) }));
    tree.tick(&mut w, Instant::now().into_std().into());
    assert_eq!(ticks_of(tree.run(&mut w)).await, [0, 1000]);
    assert_eq!(w.drain(), "+a .a");
}

#[test]
fn run_with_needs_no_tokio() {
    let (timer, mut w) = (Jumping::default(), World::default());
    assert!(block_on(tree!(w { wait(1s); breathe; act("a", "RS") }).run_with(&mut w, &timer)).is_success());
    assert_eq!(timer.deadlines.take(), [1000, 1010]);
}

#[test]
fn lateness_does_not_add_up_and_missed_beats_are_dropped() {
    for (lateness, expected) in [(3, [10, 20, 30]), (25, [10, 45, 80])] {
        let timer = Jumping { lateness: ms(lateness), ..Jumping::default() };
        block_on(tree!(w { act("a", "RRRS") }).run_with(&mut World::default(), &timer));
        assert_eq!(timer.deadlines.take(), expected);
    }
}

#[test]
fn a_timer_that_ends_early_is_asked_again() {
    /// Sleeps for a second at most.
    struct Coarse(Jumping);

    impl Timer for Coarse {
        type Sleep = Ready<()>;

        fn now(&self) -> Time {
            self.0.now()
        }

        fn sleep_until(&self, deadline: Time) -> Ready<()> {
            self.0.sleep_until(deadline.min(self.now() + ms(1000)))
        }
    }
    let timer = Coarse(Jumping::default());
    assert!(block_on(tree!(w { wait(2.5s) }).run_with(&mut World::default(), &timer)).is_success());
    assert_eq!(timer.0.deadlines.take(), [1000, 2000, 2500]);
}

#[test]
fn each_poll_is_one_tick_even_when_the_timer_is_always_ready() {
    let mut w = World::default();
    block_on(poll_once(tree!(w { act("a", "R") }).run_with(&mut w, Jumping::default())));
    assert_eq!(w.drain(), "+a !a");
}

#[test]
fn polling_a_finished_run_does_not_start_another() {
    let (mut w, mut tree) = (World::default(), tree!(w { success }));
    let mut run = pin!(tree.run_with(&mut w, Jumping::default()));
    block_on(run.as_mut());
    assert!(panic_of(|| block_on(run)).contains("polled after it had ended"));
}

#[test]
fn a_run_allocates_once_for_each_future_that_it_starts() {
    #[action]
    async fn echo(n: u32) -> u32 {
        breathe().await;
        ready(n).await
    }
    bt! {
        tree Waits(cx: ()) { timeout(60min) { repeat_n(3, pause = 1ms) { wait(1ms) } } }
        tree Starts(cx: ()) { repeat_n(5) { let (a, b) = join { echo(1); echo(2) }; wait(1ms); echo(a + b) } }
    }
    fn allocations(mut run: impl FnMut() -> Outcome) -> u64 {
        // The first run pays for what the runtime and the thread set up lazily.
        run();
        allocation_counter::measure(|| assert!(run().is_success())).count_total
    }
    let runtime = paused_runtime();
    assert_eq!(allocations(|| runtime.block_on(Waits::new().run(&mut ()))), 0);
    assert_eq!(allocations(|| runtime.block_on(Starts::new().run(&mut ()))), 15);
    assert_eq!(allocations(|| Waits::new().run_blocking(&mut ())), 0);
    assert_eq!(allocations(|| Starts::new().run_blocking(&mut ())), 15);
}

#[tokio::test(start_paused = true)]
async fn a_counted_loop_that_a_control_node_passes_over_does_not_spin() {
    #[control]
    fn neglect<C>(cx: &mut C, children: &mut impl Children<C>, #[state] calls: &mut u8) -> Status {
        *calls += 1;
        match *calls {
            1 => children.tick(0, cx),
            2 => Status::Running,
            _ => Status::Success,
        }
    }
    assert_eq!(ticks(tree!(w { neglect { retry(9) { failure } } })).await, [0, 10, 20]);
}
