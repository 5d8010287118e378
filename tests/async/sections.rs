//! `sequence(uninterruptible)`.

use crate::support::{Log, job, slow, ticks_of};
use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

#[tokio::test(start_paused = true)]
async fn a_commit_that_outlasts_its_timeout_stands() {
    bt! {
        tree Pay(log: Log) {
            timeout(100ms) {
                try { wait(90ms); sequence(uninterruptible) { job(log.clone(), "commit", 50) } } undo { action(log.note("undo")) }
            }
        }
    }
    let (mut tree, mut log) = (Pay::new(), Log::default());
    assert!(tree.run(&mut log).await.is_success());
    assert_eq!(log.drain(), "+commit =commit ~commit");
    // An overdue timeout does not make the run poll.
    let ticks = ticks_of(tree.run(&mut log)).await;
    assert!(ticks == [0, 90, 140] || ticks == [0, 90, 100, 140], "{ticks:?}");
}

#[test]
fn a_timeout_halts_before_anything_after_the_section_starts() {
    let mut tree =
        tree!(w { timeout(1ms) { sequence(uninterruptible) { act("a", "RRS"); act("b", "RS") } say("after") } });
    assert_eq!(World::default().ticks(&mut tree, 4), "+a R | .a R | .a +b R | .b T");
}

#[test]
fn an_observer_looks_again_when_the_section_has_ended() {
    for (is_still_set, last) in [(true, ".a alarm S"), (false, ".a after S")] {
        let mut w = World::default();
        let mut tree = tree!(w {
            selector {
                guard(*w.a, observer_abort = lower_priority) { say("alarm") }
                sequence { sequence(uninterruptible) { act("a", "RRS") } say("after") }
            }
        });
        assert_eq!(w.tick(&mut tree, 0), "+a R");
        w.a.set(true);
        assert_eq!(w.tick(&mut tree, 1), ".a R");
        w.a.set(is_still_set);
        assert_eq!(w.tick(&mut tree, 2), last);
    }
}

#[test]
fn halters_inside_a_section_work_as_ever() {
    let mut tree =
        tree!(w { timeout(0ms) { sequence(uninterruptible) { always_success { timeout(1ms) { slow("s", 2) } } } } });
    assert_eq!(World::default().ticks(&mut tree, 3), "+s R | .s !s R | !s S");
}

#[test]
fn a_parallel_that_has_decided_halts_the_rest_and_waits() {
    let mut tree = tree!(w {
        parallel_race { act("x", "R"); { sequence(uninterruptible) { act("a", "RRS") } say("after") } success }
        say("next")
    });
    assert_eq!(World::default().ticks(&mut tree, 3), "+x +a !x R | .a R | .a next S");
}

#[test]
fn a_section_in_a_subtree_is_waited_for() {
    bt! { tree Commit(w: World) { sequence(uninterruptible) { act("a", "RRS") } } }
    let mut tree = tree!(w { timeout(0ms) { try { Commit } undo { say("undo") } } });
    assert_eq!(World::default().ticks(&mut tree, 3), "+a R | .a R | .a S");
}

#[tokio::test(start_paused = true)]
async fn a_run_wakes_for_an_abort_that_had_to_wait_beyond_a_parallel() {
    bt! {
        tree Subject(log: Log) {
            timeout(10ms) { parallel { running; { sequence(uninterruptible) { job(log.clone(), "a", 55) } action(log.note("after")) } } }
        }
    }
    let mut log = Log::default();
    assert_eq!(ticks_of(Subject::new().run(&mut log).every(Duration::from_secs(3600))).await.last(), Some(&55));
    assert_eq!(log.drain(), "+a =a ~a");
}
