//! `random_selector` and `utility_selector`.

use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

bt! {
    /// Each child fails, so a tick logs the whole order.
    tree Scored(w: World, a: f64, b: f64, c: f64) {
        utility_selector { #[score = a] act("a", "F"); #[score = b] act("b", "F"); #[score = c] act("c", "F") }
    }

    tree Weighted(w: World, a: f64, b: f64, c: f64) {
        random_selector { #[weight = a] act("a", "F"); #[weight = b] act("b", "F"); #[weight = c] act("c", "F") }
    }

    tree Nested(w: World) { Weighted(1.0, 1.0, 1.0) }
}

fn order(tree: &mut impl Tree<World>) -> String {
    World::default().tick(tree, 0).replace(['+', ' ', 'F'], "")
}

fn orders(mut tree: impl Tree<World>, count: usize) -> Vec<String> {
    (0..count).map(|_| order(&mut tree)).collect()
}

#[test]
fn scores_go_highest_first_ties_in_source_order_and_nan_is_left_out() {
    let cases = [
        ([1.0, 3.0, 2.0], "bca"),
        ([-1.0, 0.0, -2.0], "bac"),
        ([-0.0, 0.0, -0.0], "abc"),
        ([f64::NEG_INFINITY, f64::NAN, f64::INFINITY], "ca"),
        ([f64::NAN; 3], ""),
    ];
    for ([a, b, c], expected) in cases {
        assert_eq!(order(&mut Scored::new(a, b, c)), expected);
    }
}

#[test]
fn scores_are_evaluated_on_entry_only() {
    let mut tree = tree!(w {
        utility_selector { #[score = 5] act("a", "RF"); #[score = w.plain] act("b", "S"); #[score = 1.5_f32] act("c", "S") }
    });
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree, 0), "+a R");
    w.plain = 9;
    assert_eq!(w.ticks(&mut tree, 2), ".a +c S | +b S");
}

#[test]
fn a_score_that_panics_fails_the_node_before_any_child_starts() {
    let mut tree = tree!(w { utility_selector { #[score = 1] say("a"); #[score = 1 / w.plain] say("b") } });
    assert_eq!(World::default().tick(&mut tree, 0), "E");
}

#[test]
fn with_no_child_to_try_they_fail_plainly() {
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree!(w { always_success { act("a", "E") } utility_selector {} }), 0), "+a F");
    assert_eq!(w.tick(&mut tree!(w { always_success { act("a", "E") } random_selector {} }), 0), "+a F");
    assert_eq!(
        w.tick(&mut tree!(w { always_success { act("a", "E") } random_selector { #[weight = 0] success } }), 0),
        "+a F"
    );
}

#[test]
fn the_value_is_the_winners() {
    let mut tree = tree!(w -> ([u8; 1], [u8; 1]) {
        utility_selector { #[score = 1] value(1); #[score = 2] value(2) }
        random_selector { #[weight = 0] value(3); value(4) }
    });
    assert_eq!(tree.tick(&mut World::default(), Time::ZERO), Outcome::Success(([2], [4])));
}

#[test]
fn an_armed_guard_under_them_does_not_abort() {
    let mut tree = tree!(w {
        utility_selector {
            #[allow(deprecated)] #[score = 2] guard(bb_key_equals(w.a, true), observer_abort = both) { say("urgent") }
            #[score = 1] act("a", "R")
        }
    });
    let mut w = World::default();
    w.tick(&mut tree, 0);
    w.a.set(true);
    assert_eq!([w.tick(&mut tree, 1), w.halt(&mut tree)], [".a R", "!a"]);
}

#[test]
fn each_place_is_drawn_in_proportion_to_the_weights() {
    let drawn = orders(Weighted::new(1.0, 2.0, 3.0).with_seed(1), 6000);
    for (order, expected) in [("abc", 400), ("acb", 600), ("bac", 500), ("bca", 1500), ("cab", 1000), ("cba", 2000)] {
        let count = drawn.iter().filter(|drawn| *drawn == order).count();
        assert!(count.abs_diff(expected) < 4 * expected.isqrt(), "{order}: {count}");
    }
}

#[test]
fn a_weight_that_is_zero_negative_or_nan_leaves_the_child_out() {
    for weight in [0.0, -1.0, f64::NAN, f64::NEG_INFINITY] {
        assert_eq!(orders(Weighted::new(weight, f64::MIN_POSITIVE, weight), 5), ["b"; 5]);
    }
}

#[test]
fn infinite_weights_come_first_and_share_the_draw() {
    let mut drawn = orders(Weighted::new(f64::INFINITY, 1e9, f64::INFINITY).with_seed(1), 50);
    drawn.sort();
    drawn.dedup();
    assert_eq!(drawn, ["acb", "cab"]);
}

#[test]
fn a_seed_repeats_the_runs_in_a_subtree_too() {
    let seeded = |seed| orders(Weighted::new(1.0, 1.0, 1.0).with_seed(seed), 40);
    assert_eq!(seeded(0), seeded(0));
    assert_ne!(seeded(0), seeded(1));
    assert_eq!(orders(Nested::new().with_seed(0), 40), seeded(0));
}

#[test]
fn unseeded_agents_do_not_move_in_lockstep() {
    assert_ne!(orders(Nested::new(), 40), orders(Nested::new(), 40));
}

#[test]
fn a_seed_reaches_a_tree_that_dyn_chooses() {
    let seeded = |seed| orders(tree!(w { dyn(Box::new(Nested::new())) }).with_seed(seed), 40);
    assert_eq!(seeded(3), seeded(3));
    assert_ne!(seeded(3), seeded(4));
}
