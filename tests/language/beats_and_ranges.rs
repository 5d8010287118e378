//! `every`, durations that are ranges, counting without a heap, and `after = failure`.

use crate::timeline::{a, check, millis};
use bt_runtime::prelude::*;
use std::collections::BTreeSet;
use test_world::{World, act, say, tree};

#[test]
fn a_beat_does_not_drift() {
    let (mut w, mut tree) = (World::default(), tree!(w { forever(every = 100ms) { action(w.plain += 1) } }));
    for millis in (0..10_000).step_by(16) {
        w.tick(&mut tree, millis);
    }
    assert_eq!(w.plain, 100);
}

#[test]
fn beats_count_from_entry_and_missed_ones_are_dropped() {
    let tree = tree!(w { forever(every = 1s) { say("x") } });
    check(tree, ["@500 wake -> x R At(1.5s)", "@1499 -> R", "@4700 wake -> x R At(5.5s)", "@4701 -> R"]);
}

#[test]
fn an_iteration_that_overruns_waits_for_the_next_beat() {
    let tree = tree!(w { forever(every = 10ms) { say("x"); wait(millis(w.plain)) } });
    check(tree, ["plain=15 @0 -> x R", "@15 @19 -> R R", "plain=10 @20 -> x R", "@30 -> x R"]);
}

#[test]
fn any_loop_keeps_a_beat_and_ends_without_waiting() {
    let steps = ["@0 -> x R", "@9 -> R", "@10 -> x S"];
    check(tree!(w { repeat_n(2, every = 10ms) { say("x") } }), steps);
    check(tree!(w { for_each(_: u8 in 0..2, every = 10ms) { say("x") } }), steps);
    check(tree!(w { retry(3, every = 10ms) { act("x", "FS") } }), ["@0 -> +x R", "@9 -> R", "@10 -> +x S"]);
    check(tree!(w { repeat_until(a, every = 10ms) { say("x") } }), ["@0 -> x R", "a=1 @10 -> S"]);
}

#[test]
fn a_beat_of_zero_is_no_wait() {
    check(tree!(w { forever(every = 0s) { say("x") } }), ["@0 wake -> x R NextTick", "@0 -> x R"]);
}

/// The first millisecond after 0 in which the tree logs something or ends.
fn first_change(mut tree: impl Tree<World>) -> u64 {
    let mut w = World::default();
    w.tick(&mut tree, 0);
    (1..100).find(|&millis| w.tick(&mut tree, millis) != "R").expect("it ends")
}

#[test]
fn a_range_is_drawn_wherever_a_duration_goes() {
    bt! {
        tree Wait(w: World) { wait(10ms..14ms) }
        tree Nested(w: World) { Wait }
        tree Computed(w: World) { wait(millis(10)..=millis(w.plain + 14)) }
        tree Timeout(w: World) { timeout(10ms..14ms) { running } }
        tree Cooldown(w: World) { forever { cooldown(10ms..14ms) { say("x") } } }
        tree Pause(w: World) { forever(pause = 10ms..14ms) { say("x") } }
        tree Longest(w: World) { forever(pause = 1s, max_pause = 10ms..14ms) { say("x") } }
        tree Every(w: World) { forever(every = 10ms..14ms) { say("x") } }
        tree Poll(w: World) { guard(!a, observer_abort = self, polling_rate = 10ms..14ms) { action(w.a.set(true)); running } }
        tree Match(w: World) {
            switch(*w.a, reactive, polling_rate = 10ms..14ms) { false => sequence { action(w.a.set(true)); running }, true => success }
        }
        tree Retry(w: World) {
            selector { guard(true, observer_abort = lower_priority, retry_after = 10ms..14ms) { act("x", "F") } running }
        }
    }
    macro_rules! check_spread {
        ($($tree:ident)*) => {$(
            let draws = || (0..64).map(|seed| first_change($tree::new().with_seed(seed)));
            assert_eq!(draws().collect::<BTreeSet<_>>(), BTreeSet::from([11, 12, 13, 14]), stringify!($tree));
            assert!(draws().eq(draws()), "a seed repeats");
        )*};
    }
    check_spread!(Wait Nested Computed Timeout Cooldown Pause Longest Every Poll Match Retry);
}

#[test]
fn each_pause_is_drawn_anew_and_backs_off() {
    let gaps = |mut tree: Box<dyn Tree<World>>| {
        let mut w = World::default();
        let times: Vec<_> = (0..400).filter(|&millis| w.tick(&mut tree, millis) != "R").collect();
        times.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()
    };
    let even = gaps(Box::new(tree!(w { forever(pause = 1ms..4ms) { say("x") } }).with_seed(1)));
    assert_eq!(BTreeSet::from_iter(even), BTreeSet::from([2, 3, 4]));
    let growing = tree!(w { forever(pause = 10ms..12ms, backoff = 2, max_pause = 60ms) { say("x") } });
    let growing = gaps(Box::new(growing.with_seed(1)));
    assert!(matches!(growing[..], [10..=12, 20..=24, 40..=48, 60, 60, ..]), "{growing:?}");
}

#[test]
fn an_empty_range_gives_its_start() {
    check(tree!(w { wait(5ms..millis(w.plain)) }), ["@0 @4 -> R R", "@5 -> S"]);
}

#[test]
fn a_cooldown_after_failure_counts_from_failures_only() {
    let tree = tree!(w { cooldown(5ms, after = failure) { act("x", "SRFES") } });
    check(tree, ["@0 -> +x S", "@1 halt -> +x R !x", "@2 -> +x F", "@6 -> F", "@7 -> +x E", "@11 -> F", "@12 -> +x S"]);
}

#[test]
fn for_each_counts_through_a_range() {
    let tree = tree!(w { for_each(n: i32 in 1..*w.hp) { say(n) } for_each(n: u8 in 254..=255) { say(n) } });
    check(tree, ["hp=3 @0 hp=9 @1 @2 -> 1 R 2 254 R 255 S", "hp=0 @3 -> 254 R"]);
}

#[test]
fn a_range_needs_no_heap() {
    bt! { tree Sum(total: u32, n: u32) { for_each(i: u32 in 0..n) { for_each(j: u32 in 0..=i) { action(*total += j) } } } }
    let (mut total, mut sum) = (0, Sum::new(4));
    let heap = allocation_counter::measure(|| while sum.tick(&mut total, Time::ZERO).is_running() {});
    assert_eq!((total, heap.count_total), (10, 0));
}
