//! An `on_halt` that takes time, and the nodes that wait for it.

use crate::support::{Log, job, listening, ms, panic_of, slow, ticks_of};
use bt_runtime::prelude::*;
use futures_lite::future::yield_now;
use std::task::{Poll, Waker};
use test_world::{World, act, say, tree};

/// Defines an action that runs for ever, and whose hook counts its calls.
#[rustfmt::skip]
macro_rules! hooked {
    ($name:ident, |$calls:ident| -> $returned:ty $body:block) => {
        #[action(on_halt = |w: &mut World, calls: &mut u8| -> $returned {
            *calls += 1;
            w.note(format!("!{calls}"));
            let $calls = *calls;
            $body
        })]
        fn $name(_: &mut World, #[state] _calls: &mut u8) -> Status {
            Status::Running
        }
    };
}

macro_rules! timed_out {
    ($leaf:ident, $ticks:expr) => {
        World::default().ticks(&mut listening!(w { timeout(0ms) { $leaf } }), $ticks)
    };
}

#[test]
fn a_hook_is_called_in_each_tick_until_it_is_not_running() {
    hooked!(status, |calls| -> Status { if calls < 3 { Status::Running } else { Status::Success } });
    hooked!(gives_up, |calls| -> Status { if calls < 2 { Status::Running } else { Status::Failure } });
    hooked!(poll, |calls| -> Poll<()> { if calls < 2 { Poll::Pending } else { Poll::Ready(()) } });
    hooked!(at_once, |_calls| -> Status { Status::Success });
    assert_eq!(timed_out!(status, 4), "!1 R | !2 R | !3 T | !1 R");
    assert_eq!(timed_out!(gives_up, 2), "!1 R | !2 T");
    assert_eq!(timed_out!(poll, 2), "!1 R | !2 T");
    assert_eq!(timed_out!(at_once, 1), "!1 T");
}

#[test]
fn an_error_or_a_panic_ends_a_hook_and_is_reported() {
    hooked!(errs, |calls| -> Result<Status, &'static str> { if calls < 2 { Ok(Status::Running) } else { Err("no") } });
    hooked!(polls, |calls| -> Poll<Result<(), &'static str>> {
        if calls < 2 { Poll::Pending } else { Poll::Ready(Err("no")) }
    });
    hooked!(panics, |calls| -> Status { if calls < 2 { Status::Running } else { panic!("no") } });
    assert_eq!(timed_out!(errs, 2), "!1 R | !2 ?errs T");
    assert_eq!(timed_out!(polls, 2), "!1 R | !2 ?polls T");
    assert_eq!(timed_out!(panics, 2), "!1 R | !2 ?panics T");
}

#[test]
fn a_hook_that_returns_a_future_is_called_once() {
    fn later(w: &mut World) -> impl Future<Output = Result<(), &'static str>> + use<> {
        w.note("!");
        let how = w.plain;
        async move {
            yield_now().await;
            yield_now().await;
            [Ok(()), Err("no")][how as usize]
        }
    }

    #[action(on_halt = later)]
    fn plain(_: &mut World) -> Status {
        Status::Running
    }

    let (mut tree, mut w) = (listening!(w { timeout(0ms) { plain } }), World::default());
    for (how, expected) in
        [(0, "! R | R | T"), (1, "! R | R | ?plain T"), (2, "! R | R | ?plain T"), (0, "! R | R | T")]
    {
        w.plain = how;
        assert_eq!(w.ticks(&mut tree, 3), expected);
    }
}

#[test]
fn a_generic_action_has_slow_hooks_too() {
    trait Arm {
        fn brake(&mut self) -> Status;
    }

    impl Arm for World {
        fn brake(&mut self) -> Status {
            self.note("brake");
            self.plain += 1;
            if self.plain < 2 { Status::Running } else { Status::Success }
        }
    }

    #[action(on_halt = A::brake)]
    fn swing<A: Arm>(_: &mut A) -> Status {
        Status::Running
    }

    #[action(on_halt = |_: &mut C| yield_now())]
    fn drift<C>(_: &mut C) -> Status {
        Status::Running
    }

    assert_eq!(timed_out!(swing, 2), "brake R | brake T");
    assert_eq!(timed_out!(drift, 2), "R | T");
}

#[test]
fn each_halter_starts_nothing_until_the_clean_up_has_ended() {
    macro_rules! after_a_signal {
        ($w:ident { $($nodes:tt)* }) => {{
            let (mut tree, mut w) = (tree!($w { $($nodes)* }), World::default());
            assert_eq!(w.tick(&mut tree, 0), "+s R");
            w.a.set(true);
            w.ticks(&mut tree, 2)
        }};
    }
    let waited = "!s R | !s next S";
    assert_eq!(
        after_a_signal!(w { selector { guard(!*w.a, observer_abort = self) { slow("s", 2) } say("next") } }),
        waited
    );
    assert_eq!(
        after_a_signal!(w { selector { guard(*w.a, observer_abort = lower_priority) { say("next") } slow("s", 2) } }),
        waited
    );
    assert_eq!(after_a_signal!(w { selector(reactive) { guard(*w.a) { say("next") } slow("s", 2) } }), waited);
    assert_eq!(after_a_signal!(w { switch(*w.a, reactive) { true => say("next"), false => slow("s", 2) } }), waited);
    assert_eq!(after_a_signal!(w { parallel_race { wait_until(*w.a); slow("s", 2) } say("next") }), waited);
    assert_eq!(
        after_a_signal!(w { selector { sequence(reactive) { condition(!*w.a); slow("s", 2) } say("next") } }),
        waited
    );
    assert_eq!(
        after_a_signal!(w { utility_selector(reactive) { #[score = 1] slow("s", 2); #[score = 2 * u8::from(*w.a)] say("next") } }),
        waited
    );
}

#[test]
fn the_gates_of_the_branch_are_tested_when_the_clean_up_has_ended() {
    let mut tree = tree!(w { selector { guard(*w.a, observer_abort = lower_priority) { say("next") } slow("s", 2) } });
    let mut w = World::default();
    w.tick(&mut tree, 0);
    w.a.set(true);
    assert_eq!(w.tick(&mut tree, 1), "!s R");
    w.a.set(false);
    assert_eq!(w.tick(&mut tree, 2), "!s +s R");
}

#[test]
fn children_of_a_parallel_stop_side_by_side_while_others_go_on() {
    let mut tree = tree!(w { parallel { timeout(0ms) { parallel { slow("a", 3); slow("b", 2) } } act("x", "R") } });
    assert_eq!(World::default().ticks(&mut tree, 3), "+a +b !a !b +x R | !a !b .x R | !a !x T");
}

#[test]
fn a_halt_from_outside_takes_over_and_waits_too() {
    let mut tree = tree!(w {
        selector { timeout(1ms) { finally(|w| w.note("finally")) { selector { timeout(0ms) { slow("s", 4) } say("inner") } } } say("outer") }
    });
    assert_eq!(World::default().ticks(&mut tree, 4), "+s !s R | !s R | !s R | !s finally outer S");
}

#[test]
fn a_subtree_and_a_dyn_are_waited_for() {
    bt! { tree Inner(w: World) { slow("s", 2) } }
    let expected = "+s !s R | !s next S";
    assert_eq!(World::default().ticks(&mut tree!(w { selector { timeout(0ms) { Inner } say("next") } }), 2), expected);
    let mut chosen = tree!(w { selector { timeout(0ms) { dyn(Box::new(Inner::new())) } say("next") } });
    assert_eq!(World::default().ticks(&mut chosen, 2), expected);
}

#[test]
fn a_control_node_is_not_called_while_a_child_that_it_halted_is_stopping() {
    #[control(children = 2)]
    fn swap(w: &mut World, children: &mut impl Children<World>, #[state] has_begun: &mut bool) -> Status {
        w.note("swap");
        if !std::mem::replace(has_begun, true) {
            return children.tick(0, w);
        }
        children.halt(0, w);
        w.note(children.is_running(0));
        children.tick(1, w)
    }

    let mut tree = tree!(w { swap { slow("s", 3); say("next") } });
    assert_eq!(World::default().ticks(&mut tree, 4), "swap +s R | swap !s true R | !s R | !s swap false next S");
}

/// Ticks its child. While `a` is set, it resets the child in place of that, and answers `answer`.
#[control(children = 1)]
fn resets(w: &mut World, children: &mut impl Children<World>, answer: Status) -> Status {
    if !std::mem::take(&mut *w.a) {
        return children.tick(0, w);
    }
    children.reset(0, w);
    answer
}

/// Says how often it has been called.
#[action]
fn count(w: &mut World, #[memory] calls: &mut u8) {
    *calls += 1;
    w.note(*calls);
}

#[test]
fn a_child_that_is_reset_ends_its_clean_up_and_then_forgets() {
    fn timeline(mut tree: impl Tree<World>, stops: bool) -> String {
        let mut w = World::default();
        let first = w.tick(&mut tree, 0);
        w.a.set(true);
        let second = w.tick(&mut tree, 0);
        assert!(!stops || tree.stop(&mut w, Time::ZERO).is_running());
        format!("{first} | {second} | {}", w.ticks(&mut tree, 3))
    }
    let tree = |answer| {
        bt! {
            #[on_error(crate::support::heard)]
            tree Resets(w: World, answer: Status) {
                resets(answer) { sequence(resume) { count; try { slow("s", 3) } finally { count } } }
            }
        }
        Resets::new(answer)
    };
    assert_eq!(timeline(tree(Status::Running), false), "1 +s R | !s R | !s R | !s 1 1 +s R | .s R");
    assert_eq!(timeline(tree(Status::Success), false), "1 +s R | !s R | !s R | !s 1 S | 1 +s R");
    assert_eq!(timeline(tree(Status::Running), true), "1 +s R | !s R | !s !s 1 F | 1 +s R | .s R");
}

#[test]
fn a_reset_waits_for_a_section() {
    let mut tree = listening!(w { resets(Status::Running) { { count; sequence(uninterruptible) { act("x", "RRSR") }; say("never") } } });
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree, 0), "1 +x R");
    w.a.set(true);
    assert_eq!(w.ticks(&mut tree, 2), ".x R | .x 1 +x R");
}

#[test]
fn a_control_node_ends_and_is_halted_after_its_children() {
    #[control(on_halt = |w: &mut World| { w.note("!parent"); yield_now() })]
    fn parent(w: &mut World, children: &mut impl Children<World>, answer: Status) -> Status {
        children.tick(0, w);
        answer
    }

    let mut ends = tree!(w { parent(Status::Success) { slow("s", 2) } say("next") });
    assert_eq!(World::default().ticks(&mut ends, 2), "+s !s R | !s next S");
    let mut halted = tree!(w { timeout(0ms) { parent(Status::Running) { slow("s", 2) } } });
    assert_eq!(World::default().ticks(&mut halted, 3), "+s !s R | !s !parent R | T");
}

#[test]
fn a_panic_that_propagates_from_a_hook_leaves_the_tree_fit_to_run() {
    hooked!(panics, |calls| -> Status { if calls < 2 { Status::Running } else { panic!("no") } });
    bt! { #[panics(propagate)] tree Subject(w: World) { finally(|w| w.note("finally")) { timeout(0ms) { panics } } } }
    let (mut tree, mut w) = (Subject::new(), World::default());
    assert_eq!(w.tick(&mut tree, 0), "!1 R");
    assert_eq!(panic_of(|| w.tick(&mut tree, 1)), "no");
    assert_eq!((w.drain(), w.tick(&mut tree, 2)), ("!2 finally".into(), "!1 R".into()));
}

#[tokio::test(start_paused = true)]
async fn a_run_sleeps_while_a_hooks_future_does_and_polls_any_other_hook() {
    #[action(on_halt = |_: &mut Log| tokio::time::sleep(ms(200)), context = Log)]
    async fn sleepy() {
        std::future::pending::<()>().await;
    }

    bt! { tree Sleeps(log: Log) { selector { timeout(350ms) { sleepy } job(log.clone(), "next", 50) } } }
    assert_eq!(ticks_of(Sleeps::new().run(&mut Log::default())).await, [0, 350, 550, 600]);

    #[action(on_halt = |_: &mut World, calls: &mut u8| { *calls += 1; if *calls < 3 { Poll::Pending } else { Poll::Ready(()) } })]
    fn asleep(_: &mut World, #[state] _calls: &mut u8, #[waker] _waker: &Waker) -> Poll<()> {
        Poll::Pending
    }

    assert_eq!(ticks_of(tree!(w { timeout(355ms) { asleep } }).run(&mut World::default())).await, [0, 355, 365, 375]);
}

#[tokio::test(start_paused = true)]
async fn an_async_actions_future_is_dropped_before_its_hook_waits() {
    #[action(on_halt = |log: &mut Log| job(log.clone(), "cancel", 200), context = Log)]
    async fn goal(log: Log) {
        job(log, "goal", 1000).await;
    }

    bt! { tree Subject(log: Log) { selector { timeout(350ms) { goal(log.clone()) } job(log.clone(), "next", 0) } } }
    let mut log = Log::default();
    Subject::new().run(&mut log).await;
    assert_eq!(log.drain(), "+goal ~goal +cancel =cancel ~cancel +next =next ~next");
}
