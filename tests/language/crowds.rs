//! `Crowd`: who is ticked, and when.

use bt_runtime::prelude::*;
use bt_runtime::{Schedule, Step};
use std::cell::Cell;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

#[derive(Default)]
struct Villager {
    rest: Duration,
    danger: Key<bool>,
    chores: Vec<Time>,
    halts: Rc<Cell<u32>>,
    /// Counted by `Counted`.
    ticks: u32,
}

fn resting(millis: u64) -> Villager {
    Villager { rest: Duration::from_millis(millis), ..Villager::default() }
}

#[condition(observe = [danger])]
fn in_danger(villager: &Villager) -> bool {
    *villager.danger
}

#[action]
fn do_chore(villager: &mut Villager, #[now] now: Time) {
    villager.chores.push(now);
}

fn count_halt(villager: &mut Villager) {
    villager.halts.set(villager.halts.get() + 1);
}

bt! {
    tree Live(villager: Villager) {
        selector {
            guard(in_danger, observer_abort = both) { running }
            finally(count_halt) { forever { do_chore; wait(villager.rest) } }
        }
    }
}

struct Counted<T>(T);

impl<T: Tree<Villager>> Tree<Villager> for Counted<T> {
    fn tick(&mut self, villager: &mut Villager, now: Time) -> Outcome {
        self.tick_with(villager, &mut Step::new(now))
    }

    fn tick_with(&mut self, villager: &mut Villager, step: &mut Step<'_, Villager>) -> Outcome {
        villager.ticks += 1;
        self.0.tick_with(villager, step)
    }

    fn halt(&mut self, villager: &mut Villager) {
        self.0.halt(villager);
    }

    fn reset(&mut self, villager: &mut Villager) {
        self.0.reset(villager);
    }

    fn next_wake(&self, villager: &Villager) -> Wake {
        self.0.next_wake(villager)
    }

    fn schedule(&self, villager: &Villager, schedule: &mut Schedule) {
        self.0.schedule(villager, schedule);
    }
}

fn play<T: Tree<Cx>, Cx>(crowd: &mut Crowd<T, Cx>, millis: impl IntoIterator<Item = u64>) -> Vec<AgentId> {
    let mut ended = Vec::new();
    millis.into_iter().for_each(|millis| crowd.tick(Time::from_millis(millis), |id, _| ended.push(id)));
    ended
}

#[test]
fn an_agent_is_ticked_only_at_its_deadlines() {
    let mut crowd = Crowd::new();
    let ids = [30, 45, 1000].map(|rest| crowd.insert(Counted(Live::new()), resting(rest)));
    play(&mut crowd, 0..100);
    assert_eq!(crowd.get(ids[1]).unwrap().chores, [0, 45, 90].map(Time::from_millis));
    assert_eq!(ids.map(|id| crowd.get(id).unwrap().ticks), [4, 3, 1]);
}

#[test]
fn lending_a_context_mutably_wakes_its_agent_and_reading_it_does_not() {
    let mut crowd = Crowd::new();
    let [read, written] = [1000; 2].map(|rest| crowd.insert(Counted(Live::new()), resting(rest)));
    play(&mut crowd, [0]);
    assert!(!*crowd.get(read).unwrap().danger);
    crowd.get_mut(written).unwrap().danger.set(true);
    assert_eq!([read, written].map(|id| crowd.is_awake(id)), [false, true]);
    play(&mut crowd, 1..10);
    let seen = |id| crowd.get(id).map(|villager| (villager.ticks, villager.halts.get()));
    assert_eq!([read, written].map(seen), [Some((1, 0)), Some((2, 1))]);

    // The deadline of the wait that was halted has gone with it.
    play(&mut crowd, [5000]);
    assert_eq!(crowd.get(written).unwrap().ticks, 2);
}

#[test]
fn a_large_crowd_on_a_wild_clock_does_what_a_loop_does() {
    let villager = |number: u64| resting(number * 7919 % 500);
    let mut crowd: Crowd<_, _> = (0..9000).map(|number| (Live::new(), villager(number))).collect();
    let mut alone: Vec<_> = (0..9000).map(|number| (Live::new(), villager(number))).collect();
    let ids: Vec<_> = crowd.iter().map(|(id, ..)| id).collect();
    let times = [0, 16, 16, 100, 350, 20, 351, 700, 1 << 40, (1 << 40) + 99, 5, u64::MAX, u64::MAX, 0];
    for (frame, now) in times.map(Time::from_millis).into_iter().enumerate() {
        for index in (frame % 3..9000).step_by(97) {
            *crowd.get_mut(ids[index]).unwrap().danger ^= true;
            *alone[index].1.danger ^= true;
        }
        crowd.tick(now, |_, _| panic!("none ends"));
        alone.iter_mut().for_each(|(tree, villager)| drop(tree.tick(villager, now)));
    }
    assert!(
        crowd.iter().map(|(_, _, villager)| &villager.chores).eq(alone.iter().map(|(_, villager)| &villager.chores))
    );
}

#[test]
fn removing_halts_and_taking_does_not() {
    let mut crowd = Crowd::new();
    let [removed, taken, dropped] = [50; 3].map(|rest| crowd.insert(Live::new(), resting(rest)));
    play(&mut crowd, [0]);
    assert_eq!(crowd.remove(removed).unwrap().halts.get(), 1);
    let (tree, villager) = crowd.take(taken).unwrap();
    assert_eq!((tree.is_running(), villager.halts.get(), crowd.len()), (true, 0, 1));

    let halts = crowd.get(dropped).unwrap().halts.clone();
    drop(crowd);
    assert_eq!(halts.get(), 1);
}

#[test]
fn an_old_id_does_not_name_the_agent_that_took_its_place() {
    let mut crowd = Crowd::new();
    let old = crowd.insert(Live::new(), resting(10));
    play(&mut crowd, [0]);
    crowd.remove(old);
    assert!(crowd.remove(old).is_none());
    let new = crowd.insert(Live::new(), resting(20));
    assert_eq!(old.index(), new.index());
    assert!(crowd.get(old).is_none() && crowd.get_mut(old).is_none() && crowd.remove(old).is_none());
    play(&mut crowd, 1..30);
    assert_eq!(crowd.get(new).unwrap().chores, [1, 21].map(Time::from_millis));
}

#[test]
fn a_future_wakes_its_own_agent_from_another_thread() {
    #[derive(Default)]
    struct Mailbox {
        has_mail: bool,
        waker: Option<Waker>,
    }

    #[action]
    async fn receive(mailbox: Arc<Mutex<Mailbox>>) {
        poll_fn(|task| {
            let mut mailbox = mailbox.lock().unwrap();
            mailbox.waker = Some(task.waker().clone());
            if mailbox.has_mail { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    bt! { tree Receive(mailbox: Arc<Mutex<Mailbox>>) { receive(mailbox.clone()) } }

    let mut crowd = Crowd::new();
    let ids: Vec<_> = (0..5000).map(|_| crowd.insert(Receive::new(), Arc::default())).collect();
    assert_eq!(play(&mut crowd, 0..3), []);
    let mailbox = Arc::clone(crowd.get(ids[4500]).unwrap());
    let deliver = move || {
        let mut mailbox = mailbox.lock().unwrap();
        mailbox.has_mail = true;
        mailbox.waker.take().unwrap().wake();
    };
    std::thread::spawn(deliver).join().unwrap();
    assert_eq!(ids.iter().filter(|&&id| crowd.is_awake(id)).collect::<Vec<_>>(), [&ids[4500]]);
    assert_eq!(play(&mut crowd, [3]), [ids[4500]]);
}

#[test]
fn a_shared_key_wakes_those_who_observe_it() {
    bt! { tree Wait(bell: (SharedKey<u32>,)) { guard(!bb_key_greater(bell.0, 0), observer_abort = self) { running } } }

    let (mut crowd, bells) = (Crowd::new(), [0; 2].map(SharedKey::new));
    let ids = [0, 1, 0].map(|bell| crowd.insert(Wait::new(), (bells[bell].clone(),)));
    play(&mut crowd, 0..3);
    bells[0].set(1);
    assert_eq!(ids.map(|id| crowd.is_awake(id)), [true, false, true]);
    assert_eq!(play(&mut crowd, [3]), [ids[0], ids[2]]);
}

#[test]
fn a_key_behind_a_lock_keeps_its_agent_awake() {
    type Bell = Arc<Mutex<Key<bool>>>;

    #[condition(observe = [lock().unwrap().clone()])]
    fn is_silent(bell: &Bell) -> bool {
        !**bell.lock().unwrap()
    }

    bt! { tree Wait(bell: Bell) { guard(is_silent, observer_abort = self) { running } } }

    let (mut crowd, bell) = (Crowd::new(), Bell::default());
    let id = crowd.insert(Wait::new(), bell.clone());
    play(&mut crowd, 0..3);
    bell.lock().unwrap().set(true);
    assert_eq!(play(&mut crowd, [3]), [id]);
}

#[test]
fn agents_that_a_panic_kept_from_their_tick_are_still_due() {
    bt! { tree Nap(cx: ()) { wait(10ms) } }

    let mut crowd = Crowd::new();
    let ids = [(); 3].map(|()| crowd.insert(Nap::new(), ()));
    play(&mut crowd, [0]);
    catch_unwind(AssertUnwindSafe(|| crowd.tick(Time::from_millis(10), |_, _| panic!("on purpose")))).unwrap_err();
    assert_eq!(play(&mut crowd, [10]), ids[1..]);
}

#[test]
fn the_crowd_carries_on_the_clean_up_of_an_agent_that_is_stopped() {
    bt! { tree Work(villager: Villager) { try { running } finally { wait(20ms); do_chore } } }

    let mut crowd = Crowd::new();
    let id = crowd.insert(Work::new(), resting(0));
    play(&mut crowd, [0]);
    let (work, villager) = crowd.agent_mut(id).unwrap();
    assert!(work.stop(villager, Time::from_millis(5)).is_running());
    assert_eq!(play(&mut crowd, 6..25), []);
    assert_eq!(play(&mut crowd, [25]), [id]);
    assert_eq!(crowd.remove(id).unwrap().chores, [Time::from_millis(25)]);
}
