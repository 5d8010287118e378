//! Bindings that actions borrow, change and are given.

use crate::support::{Log, Witness, listening};
use bt_runtime::prelude::*;
use futures_lite::future::yield_now;
use std::cell::Cell;
use std::fmt::{Debug, Write};
use std::rc::Rc;
use test_world::{World, act, say, tree};

/// Neither `Clone` nor `Sync`.
#[derive(Debug, Default)]
struct Txn {
    steps: Vec<&'static str>,
    reads: Cell<u32>,
}

#[action]
async fn begin() -> Txn {
    Txn::default()
}

/// Takes two ticks, and notes its name in each.
#[action]
async fn write(txn: &mut Txn, name: &'static str) {
    txn.steps.push(name);
    yield_now().await;
    txn.steps.push(name);
}

#[action]
fn show(w: &mut World, txn: &Txn) {
    txn.reads.set(txn.reads.get() + 1);
    w.note(txn.steps.concat());
}

#[action]
async fn close(txn: Txn) -> String {
    yield_now().await;
    txn.steps.concat()
}

#[action]
fn text(_: &World, text: &str) -> String {
    text.to_owned()
}

/// Takes this many ticks more than one.
#[action]
async fn length(text: &str, ticks: u32) -> usize {
    for _ in 0..ticks {
        yield_now().await;
    }
    text.len()
}

#[test]
fn a_value_goes_through_async_steps_and_is_given_away() {
    let mut tree = tree!(w { let mut txn = begin; write(&mut txn, "a"); show(&txn); write(&mut txn, "b"); let all = close(move txn); say(all) });
    assert_eq!(World::default().ticks(&mut tree, 8), "R | aa R | R | aabb S | R | aa R | R | aabb S");
}

#[test]
fn the_value_is_there_for_the_clean_up_when_the_future_is_dropped() {
    let mut tree = tree!(w { let mut txn = begin; try { write(&mut txn, "a") } undo { write(&mut txn, "u") } finally { show(txn) } });
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree, 0), "R");
    assert!(tree.stop(&mut w, Time::ZERO).is_running());
    assert_eq!(w.tick(&mut tree, 1), "auu F");

    let mut tree = tree!(w { let mut txn = begin; selector { timeout(0ms) { write(&mut txn, "a") } show(&txn) } });
    assert_eq!(w.tick(&mut tree, 0), "a S");
}

#[test]
fn and_when_the_future_errs_or_panics() {
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("dropped");
        }
    }

    #[action]
    async fn go_wrong(txn: &mut Txn, how: &'static str) -> Result<(), &'static str> {
        txn.steps.push(how);
        let _bomb = (how == "drop").then(|| Bomb);
        yield_now().await;
        if how == "err" { Err("no") } else { panic!("no") }
    }

    let mut tree = listening!(w {
        let mut txn = begin;
        selector {
            go_wrong(&mut txn, "err");
            go_wrong(&mut txn, "panic");
            timeout(0ms) { go_wrong(&mut txn, "drop") }
            go_wrong(&mut txn, ["argument"][w.plain as usize + 1]);
            show(&txn)
        }
    });
    assert_eq!(World::default().ticks(&mut tree, 3), "R | ?go_wrong R | ?go_wrong ?go_wrong ?go_wrong errpanicdrop S");
}

#[test]
fn and_after_a_slow_hook_or_an_answer_of_running() {
    #[action(on_halt = |w: &mut World| { w.note("!"); yield_now() }, on_exit = |w: &mut World| w.note("exit"), context = World)]
    async fn hooked(txn: &mut Txn) {
        txn.steps.push("h");
        std::future::pending::<()>().await;
    }

    #[action]
    async fn twice(txn: &mut Txn) -> Status {
        txn.steps.push("t");
        if txn.steps.len() < 3 { Status::Running } else { Status::Success }
    }

    let mut tree =
        tree!(w { let mut txn = begin; selector { timeout(0ms) { hooked(&mut txn) } twice(&mut txn) } show(&txn) });
    assert_eq!(World::default().ticks(&mut tree, 3), "! R | exit R | htt S");
}

#[test]
fn futures_share_a_value_with_each_other_and_with_observers() {
    let mut tree = tree!(w {
        let mut name = text("abc");
        let (short, long, ()): (usize, usize, ()) = guard(name.len() == 3 && w.plain == 0, observer_abort = self) {
            join { length(&name, 1); length(&name, 2); { act("x", "RS"); say(&name); yield () } }
        };
        action(name.push('d'););
        say(format!("{short}{long}{name}"))
    });
    let mut w = World::default();
    assert_eq!(w.ticks(&mut tree, 3), "+x R | .x abc R | 33abcd S");
    assert_eq!(w.tick(&mut tree, 3), "+x abc R");
    w.plain = 1;
    assert_eq!(w.tick(&mut tree, 4), "F");
}

#[test]
fn an_armed_guard_sees_a_value_that_a_future_shares() {
    let mut tree = tree!(w {
        let name = text("abc");
        selector {
            guard(name.len() == w.plain as usize, observer_abort = lower_priority) { say(name) }
            length(&name, 9)
        }
    });
    let mut w = World::default();
    assert_eq!(w.ticks(&mut tree, 2), "R | R");
    w.plain = 3;
    assert_eq!(w.tick(&mut tree, 2), "abc S");
}

#[test]
fn a_parameter_is_lent_and_is_back_for_the_next_run_and_for_armed_guards() {
    bt! {
        tree Measure(w: World, name: String) {
            guard(name.len() > w.plain as usize, observer_abort = both) { let n = length(&name, 1); say(format!("{name}{n}")) }
        }
    }
    let (mut root, mut w) = (Measure::new("abc".to_owned()), World::default());
    assert_eq!((w.tick(&mut root, 0), w.halt(&mut root)), ("R".into(), String::new()));
    assert_eq!(w.ticks(&mut root, 4), "R | abc3 S | R | abc3 S");

    let mut caller = tree!(w { selector { Measure("ab".to_owned()); running } });
    let ticks = [0, 9, 0, 0].map(|plain| {
        w.plain = plain;
        w.tick(&mut caller, 0)
    });
    assert_eq!(ticks, ["R", "R", "R", "ab2 S"]);
}

#[test]
fn a_future_keeps_the_value_that_it_was_lent_when_that_is_bound_afresh() {
    let mut tree = tree!(w {
        sequence(reactive) {
            let name = text(&"x".repeat(w.plain as usize));
            { let old = length(&name, 1); say(format!("{old}/{}", name.len())) }
        }
    });
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree, 0), "R");
    w.plain = 2;
    assert_eq!(w.tick(&mut tree, 1), "0/2 S");
}

#[test]
fn references_coerce_and_reach_into_fields() {
    #[action]
    async fn sort(steps: &mut [&'static str]) {
        steps.sort_unstable();
    }

    #[action]
    async fn describe<T: Debug + ?Sized>(
        out: &mut impl Write,
        value: &T,
        again: &(dyn Debug + Sync),
    ) -> std::fmt::Result {
        yield_now().await;
        write!(out, "{value:?}{again:?}")
    }

    let mut tree = tree!(w {
        let [mut txn] = selector { begin };
        let mut boxed: Box<Txn> = value(Box::default());
        let mut out = text("");
        let number: u8 = value(7);
        write(&mut txn, "b");
        write(&mut txn, "a");
        sort(&mut txn.steps);
        write(&mut *boxed, "c");
        describe(&mut out, &number, &number);
        let (one, two) = join { length("literal", 0); length(&*out, 0) };
        show(&txn);
        show(&boxed);
        say(format!("{out} {one} {two}"))
    });
    assert_eq!(World::default().ticks(&mut tree, 5), "R | R | R | R | aabb cc 77 7 2 S");
}

#[test]
fn a_local_action_borrows_what_is_not_send() {
    #[action(local)]
    async fn count(shared: &Rc<u8>, own: &mut Rc<u8>) {
        yield_now().await;
        *own = shared.clone();
    }

    let mut tree =
        tree!(w { let a: Rc<u8> = value(1.into()); let mut b: Rc<u8> = value(2.into()); count(&a, &mut b); say(b) });
    assert_eq!(World::default().ticks(&mut tree, 2), "R | 1 S");
}

#[tokio::test]
async fn a_run_that_lends_what_is_not_sync_can_be_spawned() {
    let mut tree =
        tree!(w -> String { let mut txn = begin; write(&mut txn, "a"); let all = close(move txn); yield all });
    let outcome = tokio::spawn(async move { tree.run(&mut World::default()).await }).await.unwrap();
    assert_eq!(outcome, Outcome::Success("aa".to_owned()));
}

#[test]
fn plain_actions_and_rust_change_a_binding() {
    struct Pair {
        count: u32,
    }

    #[action]
    fn count_to(_: &World, count: &mut u32, end: u32) -> Status {
        *count += 1;
        if *count < end { Status::Running } else { Status::Success }
    }

    let mut tree = tree!(w -> (u32, Vec<u32>) {
        let mut count: u32 = value(0);
        let mut all: Vec<u32> = value(Vec::new());
        count_to(&mut count, 2);
        repeat_while(count < 10) { action(count = count.min(99) * 2 + Pair { count }.count; all.push(count);) }
        for_each(mut item: u32 in 0..1) { count_to(&mut item, 0); action(std::mem::swap(&mut item, &mut all[0]);) }
        let last: Option<u32> = value(all.pop());
        yield (count + last.unwrap_or(0), all)
    });
    let mut w = World::default();
    let outcome = (0..9).map(|_| tree.tick(&mut w, Time::ZERO)).find(|outcome| !outcome.is_running());
    assert_eq!(outcome, Some(Outcome::Success((36, vec![1]))));
}

#[test]
fn a_binding_moves_into_rust_a_subtree_or_either_branch() {
    bt! { tree Speak(w: World, word: String) { guard(!word.is_empty()) { say(word) } } }
    let mut tree = tree!(w {
        for_each(word: String in ["a", "b"].map(String::from)) {
            decision(word == "a") { action(w.log.push(move word);) } else { Speak(move word) }
        }
        let first = text("c");
        let second: String = value(move first + "d");
        guard(let Some(word): Option<String> = Some(second.clone())) { say(move word) }
    });
    assert_eq!(World::default().ticks(&mut tree, 2), "a R | b cd S");
}

#[test]
fn a_word_that_only_looks_like_a_moved_binding_is_no_use_of_it() {
    struct Named {
        name: u8,
    }

    let mut tree =
        tree!(w { let name = text("a"); say(move name); say(Named { name: 1 }.name); let name = text("b"); say(name) });
    assert_eq!(World::default().tick(&mut tree, 0), "a 1 b S");
}

#[test]
fn a_plain_action_that_was_given_a_value_cannot_be_called_again() {
    #[action]
    fn keep(_: &World, _name: String, answer: Status) -> Status {
        answer
    }

    let mut tree =
        tree!(w { let a = text("a"); let b = text("b"); keep(move a, Status::Success); keep(move b, Status::Running) });
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree, 0), "R");
    let error = tree.tick(&mut w, Time::ZERO).error().unwrap().to_string();
    assert!(error.contains("`b` was moved in an earlier call"), "{error}");
}

#[test]
fn a_kept_place_may_hold_a_move_that_no_halt_leads_back_to() {
    bt! { tree Closes(w: World) { let txn = begin; close(move txn) } }
    let mut tree = tree!(w {
        let outside = begin;
        sequence(resume) {
            let word = text("a");
            say(move word);
            let txn = begin;
            sequence(uninterruptible) { close(move txn) }
            finally(|w| w.note("b")) { Closes }
            close(move outside);
        }
    });
    let mut w = World::default();
    let mut stop_and_go = || {
        let tick = w.tick(&mut tree, 0);
        while tree.stop(&mut w, Time::ZERO).is_running() {}
        tick
    };
    assert_eq!([stop_and_go(), stop_and_go()], ["a R", "R"]);
    assert_eq!(w.ticks(&mut tree, 2), "b R | b R");
    assert_eq!((w.halt(&mut tree), w.ticks(&mut tree, 2)), (String::new(), "R | S".into()));
}

#[test]
fn a_move_that_is_repeated_after_a_section_was_cut_short_is_an_error() {
    let mut tree = tree!(w { sequence(resume) { let txn = begin; sequence(uninterruptible) { close(move txn) } } });
    let mut w = World::default();
    assert_eq!((w.tick(&mut tree, 0), w.halt(&mut tree)), ("R".into(), String::new()));
    let error = tree.tick(&mut w, Time::ZERO).error().unwrap().to_string();
    assert!(error.contains("`txn` was moved in an earlier call"), "{error}");
}

#[test]
fn a_binding_moves_into_a_generic_action_and_past_a_subtree_with_no_observers() {
    #[action]
    fn wrap<T>(_: &World, value: T) -> Result<Vec<T>, String> {
        Ok(vec![value])
    }

    bt! { tree Fails(w: World) { guard(*w.a) { success } } }
    let mut tree = tree!(w { let word = text("a"); selector { Fails; { let all: Vec<String> = wrap(move word); say(all.concat()) } } });
    assert_eq!(World::default().tick(&mut tree, 0), "a S");
}

#[test]
fn a_value_is_dropped_once_however_the_run_ends() {
    #[action]
    async fn hold(_witness: &mut Witness, _other: &Witness) {
        std::future::pending::<()>().await;
    }

    bt! {
        tree Holds(log: Log) {
            let mut a: Witness = value(Witness(log.clone(), "a"));
            let b: Witness = value(Witness(log.clone(), "b"));
            finally(|log| log.note("finally")) { hold(&mut a, &b) }
        }
    }
    let (mut tree, mut log) = (Holds::new(), Log::default());
    assert!(tree.tick(&mut log, Time::ZERO).is_running());
    tree.halt(&mut log);
    assert_eq!(log.drain(), "finally ~a ~b");
    assert!(tree.tick(&mut log, Time::ZERO).is_running());
    drop(tree);
    assert_eq!(log.drain(), "~a ~b");
}

#[test]
fn a_kept_place_keeps_the_value_that_was_lent() {
    let mut tree = tree!(w { sequence(resume) { let mut txn = begin; write(&mut txn, "a"); show(&txn) } });
    let mut w = World::default();
    assert_eq!((w.tick(&mut tree, 0), w.halt(&mut tree)), ("R".into(), String::new()));
    assert_eq!(w.ticks(&mut tree, 2), "R | aaa S");
}

#[test]
fn lending_to_a_plain_action_takes_no_space_and_no_heap() {
    #[action]
    fn bump(_: &World, count: &mut u64) {
        *count += 1;
    }

    #[action]
    fn check(_: &World, count: &u64) -> bool {
        *count == 1
    }

    let mut lends = tree!(w { let mut count: u64 = value(0); bump(&mut count); check(&count) });
    let copies = tree!(w { let count: u64 = value(0); bump(&mut { count }); check(&{ count }) });
    assert_eq!(size_of_val(&lends), size_of_val(&copies));
    let mut w = World::default();
    assert_eq!(allocation_counter::measure(|| assert!(lends.tick(&mut w, Time::ZERO).is_success())).count_total, 0);
}
