//! `stop` and `until`, which wait for clean-up, and the halts that cannot.

use crate::support::{Log, job, listening, ms, slow, ticks_of};
use bt_runtime::prelude::*;
use std::future::ready;
use test_world::{World, act, say, tree};
use tokio::time::sleep;

fn stop(w: &mut World, tree: &mut impl Tree<World>) -> String {
    let outcome = tree.stop(w, Time::ZERO);
    assert!(outcome.is_running() || outcome.is_stopped(), "{outcome:?}");
    w.note(if outcome.is_running() { "R" } else { "stopped" });
    w.drain()
}

#[test]
fn stop_and_tick_are_running_until_the_clean_up_has_ended() {
    let (mut tree, mut w) =
        (tree!(w { selector { try { slow("s", 2) } undo { act("u", "RRS") } say("next") } }), World::default());
    assert_eq!(stop(&mut w, &mut tree), "stopped");
    assert_eq!(w.tick(&mut tree, 0), "+s R");
    assert_eq!(stop(&mut w, &mut tree), "!s R");
    assert_eq!(w.tick(&mut tree, 0), "!s +u R");
    assert_eq!(stop(&mut w, &mut tree), ".u R");
    assert!(tree.tick(&mut w, Time::ZERO).is_stopped());
    assert_eq!(w.tick(&mut tree, 0), ".u +s R");
}

#[test]
fn stop_halts_all_else_and_waits_for_a_section() {
    let mut tree = tree!(w {
        parallel { act("x", "R"); { try { sequence(uninterruptible) { act("a", "RRS") } } undo { say("undo") } say("after") } }
    });
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree, 0), "+x +a R");
    assert_eq!(stop(&mut w, &mut tree), "!x .a R");
    assert_eq!(stop(&mut w, &mut tree), ".a stopped");
}

#[test]
fn stop_takes_over_from_a_halter_that_is_waiting() {
    let (mut tree, mut w) = (tree!(w { selector { timeout(0ms) { slow("s", 3) } say("next") } }), World::default());
    assert_eq!(w.tick(&mut tree, 0), "+s !s R");
    assert_eq!([stop(&mut w, &mut tree), stop(&mut w, &mut tree)], ["!s R", "!s stopped"]);
}

#[test]
fn halt_and_reset_give_each_clean_up_one_step_and_report_what_is_left() {
    for resets in [false, true] {
        let (mut tree, mut w) =
            (listening!(w { try { slow("s", 9) } undo { act("u", "R") } finally { say("f") } }), World::default());
        w.tick(&mut tree, 0);
        if resets {
            tree.reset(&mut w)
        } else {
            tree.halt(&mut w)
        }
        assert_eq!(w.drain(), "!s ?slow +u !u ?act f");
        assert_eq!(w.tick(&mut tree, 1), "+s R");
    }
}

#[test]
fn so_they_do_in_a_section_a_dyn_and_a_tree_that_is_stopping() {
    fn halted(mut tree: impl Tree<World>) -> String {
        let mut w = World::default();
        w.tick(&mut tree, 0);
        w.halt(&mut tree)
    }

    bt! { tree Inner(w: World) { slow("s", 9) } }
    assert_eq!(halted(listening!(w { sequence(uninterruptible) { act("a", "R") } })), "!a ?sequence");
    assert_eq!(halted(listening!(w { dyn(Box::new(Inner::new())) })), "!s ?slow");
    assert_eq!(halted(listening!(w { timeout(0ms) { slow("s", 9) } })), "!s ?slow");
    assert_eq!(halted(listening!(w { timeout(0ms) { slow("s", 2) } })), "!s");
}

bt! {
    #[on_error(|log: &mut Log, error: &ControlFlowError| log.note(format!("?{}", error.node())))]
    tree Serve(log: Log) {
        try { job(log.clone(), "work", 1000) } undo { job(log.clone(), "undo", 200) }
    }
}

#[tokio::test(start_paused = true)]
async fn until_sleeps_through_the_clean_up() {
    let (mut tree, mut log) = (Serve::new(), Log::default());
    assert_eq!(ticks_of(tree.run(&mut log).until(sleep(ms(30)))).await, [0, 30, 230]);
    assert_eq!(log.drain(), "+work ~work +undo =undo ~undo");
    assert!(tree.run(&mut log).until(ready(())).await.is_stopped());
    assert_eq!(log.drain(), "");
}

#[tokio::test(start_paused = true)]
async fn until_keeps_the_deadlines_of_the_clean_up_and_no_others() {
    let mut tree = tree!(w { timeout(50ms) { try { running } finally { wait(100ms); timeout(25ms) { running } } } });
    assert_eq!(ticks_of(tree.run(&mut World::default()).until(sleep(ms(30)))).await, [0, 30, 130, 155]);
}

#[tokio::test(start_paused = true)]
async fn dropping_a_run_reports_the_clean_up_that_it_cuts_short() {
    let (mut tree, mut log) = (Serve::new(), Log::default());
    assert!(tokio::time::timeout(ms(30), tree.run(&mut log)).await.is_err());
    assert_eq!(log.drain(), "+work ~work +undo ~undo ?job");
}

#[tokio::test(start_paused = true)]
async fn a_write_from_outside_is_answered_when_the_clean_up_ends_and_takes_no_other_tick() {
    struct Robot {
        emergency: SharedKey<bool>,
        log: Log,
    }

    bt! {
        tree Subject(r: Robot) {
            selector {
                guard(bb_key_equals(r.emergency, true), observer_abort = lower_priority) { action(r.log.note("brakes")) }
                try { running } undo { job(r.log.clone(), "cancel", 200) }
            }
        }
    }
    let mut robot = Robot { emergency: SharedKey::new(false), log: Log::default() };
    let button = robot.emergency.clone();
    tokio::spawn(async move {
        sleep(ms(10_001)).await;
        button.set(true);
    });
    assert_eq!(ticks_of(Subject::new().run(&mut robot)).await, [0, 10_001, 10_201]);
    assert_eq!(robot.log.drain(), "+cancel =cancel ~cancel brakes");
}
