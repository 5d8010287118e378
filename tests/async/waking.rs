//! Waking a run from outside, and leaving it alone otherwise.

use crate::support::{Wakes, ms, ticks_of};
use bt_runtime::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use tokio::time::sleep;

#[derive(Clone, Default)]
struct Robot {
    stop: SharedKey<bool>,
    speed: SharedKey<u32>,
    limit: SharedKey<u32>,
    goal: SharedKey<Option<u8>>,
    own: Key<bool>,
    locked: Arc<Mutex<Key<bool>>>,
    dial: Arc<Dial>,
}

/// A source of the user's own.
#[derive(Default)]
struct Dial {
    turns: AtomicU64,
    waker: Mutex<Option<Waker>>,
}

impl Dial {
    fn turn(&self) {
        self.turns.fetch_add(1, SeqCst);
        self.waker.lock().unwrap().take().into_iter().for_each(Waker::wake);
    }

    fn is_turned(&self) -> bool {
        self.turns.load(SeqCst) > 0
    }
}

impl Observable for Dial {
    fn stamp(&self) -> Stamp {
        Stamp::new(self.turns.load(SeqCst))
    }

    fn wake_on_change(&self, waker: &Waker) {
        *self.waker.lock().unwrap() = Some(waker.clone());
    }

    fn needs_polling(&self) -> bool {
        false
    }
}

/// The ticks of a run, when another task makes a change after 25 ms.
async fn ticks(mut tree: impl Tree<Robot>, change: fn(&Robot)) -> Vec<u128> {
    let mut robot = Robot::default();
    let other = robot.clone();
    tokio::spawn(async move {
        sleep(ms(25)).await;
        change(&other);
    });
    ticks_of(tree.run(&mut robot)).await
}

macro_rules! robot {
    ($r:ident { $($nodes:tt)* }) => {{
        bt! { tree Subject($r: Robot) { timeout(1s) { $($nodes)* } } }
        Subject::new()
    }};
}

#[condition(observe = [own, stop])]
fn stopped(r: &Robot) -> bool {
    r.stop.get()
}

#[tokio::test(start_paused = true)]
async fn a_shared_key_wakes_each_kind_of_observer() {
    let stop = |r: &Robot| r.stop.set(true);
    assert_eq!(
        ticks(robot!(r { guard(bb_key_equals(r.stop, false), observer_abort = self) { running } }), stop).await,
        [0, 25]
    );
    assert_eq!(
        ticks(robot!(r { guard(!r.stop.get(), observer_abort = self, observe = [r.stop]) { running } }), stop).await,
        [0, 25]
    );
    assert_eq!(
        ticks(robot!(r { selector { guard(stopped, observer_abort = lower_priority) { success } running } }), stop)
            .await,
        [0, 25]
    );
    let exists = robot!(r { guard(!bb_key_exists(r.goal), observer_abort = self) { running } });
    assert_eq!(ticks(exists, |r| r.goal.set(Some(1))).await, [0, 25]);
    let two = robot!(r { guard(!bb_key_greater(r.speed, r.limit) && bb_key_equals(r.limit, r.limit), observer_abort = self, observe = [r.limit]) { running } });
    assert_eq!(ticks(two, |r| r.speed.update(|speed| speed + 1)).await, [0, 25]);
}

#[tokio::test(start_paused = true)]
async fn a_wide_selector_is_woken_again_after_a_write_that_changed_nothing() {
    let wide = robot!(r {
        selector {
            guard(bb_key_greater(r.speed, 4), observer_abort = lower_priority) { success }
            guard(bb_key_greater(r.speed, 3), observer_abort = lower_priority) { success }
            guard(bb_key_greater(r.speed, 2), observer_abort = lower_priority) { success }
            guard(bb_key_greater(r.speed, 1), observer_abort = lower_priority) { success }
            running
        }
    });
    let twice = |r: &Robot| {
        r.speed.set(1);
        let speed = r.speed.clone();
        tokio::spawn(async move {
            sleep(ms(25)).await;
            speed.set(2);
        });
    };
    assert_eq!(ticks(wide, twice).await, [0, 25, 50]);
}

#[tokio::test(start_paused = true)]
async fn an_equal_value_wakes_nobody() {
    let tree = robot!(r { guard(!stopped, observer_abort = self) { running } });
    assert_eq!(ticks(tree, |r| r.stop.set(false)).await, [0, 1000]);
}

#[tokio::test(start_paused = true)]
async fn a_source_of_the_users_own_can_wake() {
    let tree = robot!(r { guard(!r.dial.is_turned(), observer_abort = self, observe = [r.dial]) { running } });
    assert_eq!(ticks(tree, |r| r.dial.turn()).await, [0, 25]);
}

#[tokio::test(start_paused = true)]
async fn a_source_that_cannot_wake_is_looked_at_once_per_period() {
    #[condition(observe = [locked.lock().unwrap().clone()])]
    fn is_set(r: &Robot) -> bool {
        **r.locked.lock().unwrap()
    }
    let set = |r: &Robot| r.locked.lock().unwrap().set(true);
    let key = robot!(r { guard(bb_key_equals(*r.locked.lock().unwrap(), false), observer_abort = self) { running } });
    assert_eq!(ticks(key, set).await, [0, 10, 20, 30]);
    assert_eq!(ticks(robot!(r { guard(!is_set, observer_abort = self) { running } }), set).await, [0, 10, 20, 30]);

    struct Mute(Arc<Dial>);
    impl Observable for Mute {
        fn stamp(&self) -> Stamp {
            self.0.stamp()
        }
    }
    bt! { tree Listens(r: Mute) { guard(!r.0.is_turned(), observer_abort = self, observe = [r]) { wait(25ms) } } }
    assert_eq!(ticks_of(Listens::new().run(&mut Mute(Arc::default()))).await, [0, 10, 20, 25]);
}

#[test]
fn no_write_from_another_thread_is_missed() {
    bt! {
        tree Echo(cx: (SharedKey<u32>, std::sync::mpsc::Sender<()>)) {
            for_each(n: u32 in 0..2000) {
                action(cx.1.send(()));
                inverter { guard(bb_key_equals(cx.0, n), observer_abort = self) { running } }
            }
        }
    }
    let (key, (sender, requests)) = (SharedKey::new(0), std::sync::mpsc::channel());
    let writer = key.clone();
    std::thread::spawn(move || requests.iter().for_each(|()| writer.update(|n| n + 1)));
    assert!(Echo::new().run_blocking_every(&mut (key, sender), Duration::MAX).is_success());
}

#[test]
fn a_key_that_is_never_written_lets_go_of_tasks_that_have_ended() {
    let (key, first) = (SharedKey::new(false), Wakes::new());
    key.wake_on_change(&first.waker());
    key.wake_on_change(&first.waker());
    assert_eq!(Arc::strong_count(&first), 2);
    std::thread::sleep(ms(1000));
    let later: Vec<_> = (0..1000).map(|_| Wakes::new()).inspect(|task| key.wake_on_change(&task.waker())).collect();
    // It is woken as it goes, in case it still waits.
    assert_eq!((Arc::strong_count(&first), first.count()), (1, 1));
    key.set(true);
    assert!(later.iter().all(|task| task.count() == 1));
}

#[tokio::test(start_paused = true)]
async fn a_leaf_with_a_waker_sleeps_only_while_it_is_pending() {
    #[action(on_halt = |_: &mut Robot, calls: &mut u8| assert!(*calls > 0))]
    pub fn turned(r: &Robot, #[waker] waker: &Waker, #[state] calls: &mut u8) -> Result<Poll<()>, String> {
        *calls += 1;
        r.dial.wake_on_change(waker);
        Ok(if r.dial.is_turned() { Poll::Ready(()) } else { Poll::Pending })
    }
    #[action]
    fn busy(r: &Robot, #[waker] _: &Waker) -> Status {
        if r.dial.is_turned() { Status::Success } else { Status::Running }
    }
    #[action]
    fn settles(r: &Robot, #[waker] waker: &Waker, #[state] calls: &mut u8) -> Poll<Status> {
        *calls += 1;
        r.dial.wake_on_change(waker);
        [Poll::Ready(Status::Running), Poll::Pending, Poll::Ready(Status::Success)][usize::from(*calls) - 1]
    }
    assert_eq!(ticks(robot!(r { turned }), |r| r.dial.turn()).await, [0, 25]);
    assert_eq!(ticks(robot!(r { turned }), |_| {}).await, [0, 1000]);
    assert_eq!(ticks(robot!(r { busy }), |r| r.dial.turn()).await, [0, 10, 20, 30]);
    assert_eq!(ticks(robot!(r { settles }), |r| r.dial.turn()).await, [0, 10, 25]);
}

#[test]
fn a_dead_handle_does_not_exist_inside_any_option() {
    struct Handle(Arc<Dial>);
    impl Exists for Handle {
        fn exists(&self) -> bool {
            !self.0.is_turned()
        }
    }
    macro_rules! check {
        ($ty:ty, $wrap:expr) => {{
            bt! { tree Follows(key: $ty) { guard(bb_key_exists(key), observer_abort = self) { running } } }
            let (dial, mut tree) = (Arc::<Dial>::default(), Follows::new());
            let mut key = <$ty>::new($wrap(Handle(dial.clone())));
            assert!(tree.tick(&mut key, Time::ZERO).is_running());
            dial.turn();
            assert!(tree.tick(&mut key, Time::ZERO).is_failure());
            assert!(tree.tick(&mut <$ty>::new(None), Time::ZERO).is_failure());
        }};
    }
    check!(Key<Option<Handle>>, Some);
    check!(SharedKey<Option<Handle>>, Some);
    check!(Key<Option<Option<Handle>>>, |handle| Some(Some(handle)));
    check!(Key<Option<Option<Option<Handle>>>>, |handle| Some(Some(Some(handle))));

    bt! { tree Nested(key: Key<Option<Option<u8>>>) { guard(bb_key_exists(key), observer_abort = self) { running } } }
    assert!(Nested::new().tick(&mut Key::new(Some(None)), Time::ZERO).is_failure());
    let (mut tree, mut key) = (Nested::new(), Key::new(Some(Some(1))));
    tree.tick(&mut key, Time::ZERO);
    assert_eq!(tree.next_wake(&key), Wake::Idle);
}

#[test]
fn a_waker_is_lent_and_only_to_a_plain_action() {
    trybuild::TestCases::new().compile_fail("mistakes/misplaced_waker.rs");
}

#[tokio::test(start_paused = true)]
async fn observers_look_at_once_after_the_tree_signals_itself() {
    let tree = robot!(r {
        selector {
            guard(bb_key_greater(r.speed, 0), observer_abort = lower_priority) { success }
            guard(bb_key_equals(r.own, true), observer_abort = lower_priority) { action(r.speed.set(1)); running }
            sequence { wait(5ms); action(r.own.set(true)); running }
        }
    });
    assert_eq!(ticks(tree, |_| {}).await, [0, 5]);
}

#[tokio::test(start_paused = true)]
async fn observers_that_set_each_other_off_do_not_spin() {
    let tree = robot!(r {
        timeout(25ms) { guard(true, observer_abort = self, observe = [r.own], retrigger) { action(*r.own = true); running } }
    });
    assert_eq!(ticks(tree, |_| {}).await, [0, 10, 20, 25]);
}

#[tokio::test(start_paused = true)]
async fn a_write_wakes_a_run_that_polls_the_key() {
    macro_rules! wakes {
        ($r:ident $($nodes:tt)*) => {
            let change = |r: &Robot| (r.stop.set(true), r.limit.set(1), r.goal.set(Some(1))).0;
            assert_eq!(ticks(robot!($r { $($nodes)* }), change).await, [0, 10, 20, 25], "{}", stringify!($($nodes)*));
        };
    }
    wakes!(r guard(bb_key_equals(r.stop, false) && !r.dial.is_turned(), observer_abort = self) { running });
    wakes!(r guard(!stopped() && !r.dial.is_turned(), observer_abort = self) { running });
    wakes!(r wait_until(bb_key_exists(r.goal)));
    wakes!(r wait_until(!bb_key_equals(r.speed, r.limit)));
    wakes!(r selector(reactive) { stopped; running });
    wakes!(r sequence(reactive) { bb_key_equals(r.stop, false); running });
}

#[test]
fn a_condition_that_is_only_tested_reads_no_source_behind_an_index() {
    #[derive(Default)]
    struct Squad {
        members: Vec<Key<u8>>,
    }
    #[condition(observe = [members[0]])]
    fn is_led(squad: &Squad) -> bool {
        squad.members.first().is_some_and(|leader| **leader > 0)
    }
    bt! { tree Leaderless(squad: Squad) { inverter { is_led } } }
    assert!(Leaderless::new().run_blocking(&mut Squad::default()).is_success());
}
