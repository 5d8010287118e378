//! A subtree runs in a context that derefs to its own.

use bt_runtime::prelude::*;
use std::ops::{Deref, DerefMut};
use test_world::{World, act, say};

#[derive(Default)]
struct Boss<T = World> {
    inner: T,
    errors: u32,
}

impl<T> Deref for Boss<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T> DerefMut for Boss<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.inner
    }
}

fn tick<C: DerefMut<Target = World>>(tree: &mut impl Tree<C>, cx: &mut C, millis: u64) -> String {
    let outcome = tree.tick(cx, Time::from_millis(millis));
    cx.conclude(&outcome)
}

bt! {
    tree Flee(w: World, speed: u32) -> u32 {
        guard(*w.a, observe = [w.a], observer_abort = both) { act("flee", "RRS") }
        yield speed
    }
}

#[test]
fn it_is_ticked_halted_and_watched_and_has_its_value() {
    bt! { tree Mind(boss: Boss) { selector { sequence { let n = Flee(3); say(n) } wait(1s) } } }
    let (mut boss, mut mind) = (Boss::default(), Mind::new());
    assert_eq!(tick(&mut mind, &mut boss, 0), "R");
    assert_eq!(mind.next_wake(&boss), Wake::At(Time::from_secs(1)));
    boss.a.set(true);
    assert_eq!(mind.next_wake(&boss), Wake::Now);
    assert_eq!(tick(&mut mind, &mut boss, 1), "+flee R");
    mind.halt(&mut boss);
    assert_eq!(tick(&mut mind, &mut boss, 2), "!flee +flee R");
    assert_eq!(tick(&mut mind, &mut boss, 3), ".flee 3 S");
}

#[test]
fn it_is_asked_whether_it_is_open_and_keeps_its_place() {
    bt! {
        tree Ready(w: World) { condition(*w.a) }
        tree Work(w: World) { say(1); act("x", "R") }
        tree Mind(boss: Boss) { selector(reactive) { Ready; sequence(resume) { Work } } }
    }
    let (mut boss, mut mind) = (Boss::default(), Mind::new());
    assert_eq!(tick(&mut mind, &mut boss, 0), "1 +x R");
    boss.a.set(true);
    assert_eq!(tick(&mut mind, &mut boss, 1), "!x S");
    boss.a.set(false);
    assert_eq!(tick(&mut mind, &mut boss, 2), "+x R");
}

fn count(boss: &mut Boss, error: &ControlFlowError) {
    boss.errors += 1;
    boss.note(format!("outer:{}", error.node()));
}

#[test]
fn each_error_reaches_both_handlers_once() {
    bt! {
        #[on_error(|w, _| w.note("inner"))]
        tree Clumsy(w: World) { selector { act("x", "E"); act("y", "P") } }
        #[on_error(count)]
        tree Mind(boss: Boss) { selector { Clumsy; say("next") } }
    }
    let mut boss = Boss::default();
    let log = tick(&mut Mind::new(), &mut boss, 0);
    assert_eq!((boss.errors, log.matches("inner").count()), (2, 2), "{log}");
    assert!(log.ends_with("outer:act next S"), "{log}");
}

#[test]
fn its_failure_carries_the_error() {
    bt! {
        tree Clumsy(w: World) { act("x", "E") }
        tree Mind(boss: Boss) { Clumsy }
    }
    let outcome = Mind::new().tick(&mut Boss::default(), Time::ZERO);
    assert_eq!(outcome.error().and_then(|error| error.downcast_ref()), Some(&"x went wrong".to_owned()));
}

#[test]
fn an_error_while_it_is_halted_is_heard() {
    bt! {
        tree Jammed(w: World) { finally(|_| Err::<(), _>("jammed")) { running } }
        #[on_error(count)]
        tree Mind(boss: Boss) { Jammed }
    }
    let (mut boss, mut mind) = (Boss::default(), Mind::new());
    tick(&mut mind, &mut boss, 0);
    mind.halt(&mut boss);
    assert_eq!(boss.errors, 1);
}

#[test]
fn the_context_may_borrow_or_lie_deeper() {
    struct Frame<'a>(&'a mut World);
    impl Deref for Frame<'_> {
        type Target = World;
        fn deref(&self) -> &World {
            self.0
        }
    }
    impl DerefMut for Frame<'_> {
        fn deref_mut(&mut self) -> &mut World {
            self.0
        }
    }
    bt! {
        tree Greet(w: World) { say("hello") }
        tree Borrowing(frame: Frame<'_>) { Greet }
        tree Deep(boss: Boss<Box<World>>) { Greet }
    }
    assert_eq!(tick(&mut Borrowing::new(), &mut Frame(&mut World::default()), 0), "hello S");
    let mut boss = Boss::default();
    assert!(Deep::new().tick(&mut boss, Time::ZERO).is_success());
    assert_eq!(boss.drain(), "hello");
}
