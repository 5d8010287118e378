use crate::timeline::{a, b, check};
use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

#[test]
fn a_sequence_remembers_its_running_child_and_hands_over_in_the_same_tick() {
    let tree = tree!(w { act("x", "S"); act("y", "RS"); act("z", "S") });
    check(tree, ["@0 -> +x +y R", "@1 -> .y +z S", "@2 -> +x +y +z S"]);
}

#[test]
fn a_sequence_fails_with_the_failure_that_decided_it() {
    let tree = tree!(w { act("x", "FE"); say("never") });
    check(tree, ["@0 -> +x F", "@1 -> +x E"]);
}

#[test]
fn a_sequence_succeeds_at_its_threshold() {
    let tree = tree!(w {
        sequence(success_threshold = 2) { act("x", "S"); act("y", "RF"); act("z", "S"); say("never") }
    });
    check(tree, ["@0 -> +x +y R", "@1 -> .y +z S", "@2 -> +x +y +z S"]);
}

#[test]
fn a_sequence_fails_as_soon_as_its_threshold_is_out_of_reach() {
    const TWO: u8 = 2;
    let tree = tree!(w { sequence(success_threshold = TWO) { act("x", "E"); act("y", "F"); say("never") } });
    check(tree, ["@0 -> +x +y E"]);
}

#[test]
fn a_threshold_of_zero_runs_every_child_to_its_end_and_succeeds() {
    let tree = tree!(w { sequence(success_threshold = 0) { act("x", "S"); act("y", "RF") } });
    check(tree, ["@0 -> +x +y R", "@1 -> .y S"]);
    let tree = tree!(w { parallel(success_threshold = 0) { act("x", "RF"); act("y", "S") } });
    check(tree, ["@0 -> +x +y R", "@1 -> .x S"]);
}

#[test]
fn empty_sequences_and_parallels_succeed_and_empty_choices_fail() {
    let tree = tree!(w { sequence {}; parallel {}; join {} });
    check(tree, ["@0 -> S"]);
    let tree = tree!(w { selector { selector {}; parallel_race {}; random_selector {}; utility_selector {} } });
    check(tree, ["@0 -> F"]);
}

#[test]
fn a_selector_takes_the_first_success_and_does_not_look_back() {
    let tree = tree!(w { selector { act("x", "FS"); act("y", "RS"); say("never") } });
    check(tree, ["@0 -> +x +y R", "@1 -> .y S"]);
}

#[test]
fn a_selector_recovers_from_an_error_and_keeps_it_if_it_fails() {
    let tree = tree!(w { fallback { act("x", "E"); act("y", "SFE") } });
    check(tree, ["@0 -> +x +y S", "@1 -> +x +y E", "@2 -> +x +y E"]);
}

#[test]
fn a_parallel_ticks_only_its_unfinished_children() {
    let tree = tree!(w { parallel { act("x", "RRS"); act("y", "S"); act("z", "RS") } });
    check(tree, ["@0 -> +x +y +z R", "@1 -> .x .z R", "@2 -> .x S", "@3 -> +x +y +z S"]);
}

#[test]
fn a_parallel_decides_after_each_child_and_starts_no_more() {
    let tree = tree!(w { parallele(success_threshold = 1) { act("x", "R"); act("y", "S"); say("never") } });
    check(tree, ["@0 -> +x +y !x S"]);
}

#[test]
fn a_parallel_fails_when_its_threshold_is_out_of_reach() {
    let tree = tree!(w { parallel(success_threshold = 2) { act("x", "F"); act("y", "RE"); act("z", "R") } });
    check(tree, ["@0 -> +x +y +z R", "@1 -> .y !z E"]);
}

#[test]
fn wait_all_lets_every_child_end_and_keeps_the_failure_that_decided() {
    let tree = tree!(w { parallel(success_threshold = 2, wait_all) { act("x", "F"); act("y", "E"); act("z", "RF") } });
    check(tree, ["@0 -> +x +y +z R", "@1 -> .z E"]);
    let tree = tree!(w { parallel(success_threshold = 1, wait_all) { act("x", "S"); act("y", "RF") } });
    check(tree, ["@0 -> +x +y R", "@1 -> .y S"]);
}

#[test]
fn a_join_needs_every_child() {
    let tree = tree!(w { join { act("x", "R"); act("y", "RF") } });
    check(tree, ["@0 -> +x +y R", "@1 -> .x .y !x F"]);
    let tree = tree!(w { join(wait_all) { act("x", "E"); act("y", "RF") } });
    check(tree, ["@0 -> +x +y R", "@1 -> .y E"]);
}

#[test]
fn the_first_child_to_end_decides_a_race() {
    let tree = tree!(w { parallel_race { act("x", "R"); act("y", "RFS"); act("z", "R") } });
    check(tree, ["@0 -> +x +y +z R", "@1 -> .x .y !x !z F", "@2 -> +x +y !x S"]);
}

#[test]
fn a_race_runs_background_work_beside_a_main_task() {
    let tree = tree!(w { parallel_race { wait(3ms); forever(pause = 2ms) { say("scan") } } });
    check(tree, ["@0 -> scan R", "@1 -> R", "@2 -> scan R", "@3 -> S"]);
}

#[test]
fn a_decision_tests_once_on_entry() {
    let tree = tree!(w { decision(a()) { act("x", "RF") } else decision(b()) { say("b") } else { say("neither") } });
    check(tree, ["a=1 @0 -> +x R", "a=0 @1 -> .x F", "@2 -> neither S", "b=1 @3 -> b S"]);
}

#[test]
fn a_false_decision_without_else_succeeds() {
    let tree = tree!(w { decision(a()) { failure } });
    check(tree, ["@0 -> S", "a=1 @1 -> F"]);
}

#[test]
fn a_switch_matches_once_on_entry() {
    let tree = tree!(w {
        switch(w.plain) { 0 => act("x", "RS"), 1 | 2 => failure, _ if *w.a => say("a"), _ => say("other") }
    });
    check(tree, ["@0 -> +x R", "plain=2 @1 -> .x S", "@2 -> F", "plain=3 @3 -> other S", "a=1 @4 -> a S"]);
}

#[test]
fn a_utility_selector_scores_on_entry_and_breaks_ties_in_source_order() {
    let tree = tree!(w {
        utility_selector { #[score = 1] act("x", "F"); #[score = w.plain] act("y", "RF"); #[score = 1.0] act("z", "F") }
    });
    check(tree, ["plain=2 @0 -> +y R", "plain=-1 @1 -> .y +x +z F", "@2 -> +x +z +y F"]);
}

#[test]
fn a_nan_score_or_a_weight_that_is_not_positive_leaves_its_child_out() {
    let tree = tree!(w { utility_selector { #[score = f64::NAN] say("never"); #[score = -1] act("x", "F") } });
    check(tree, ["@0 -> +x F"]);
    let tree = tree!(w {
        random_selector { #[weight = 0] say("x"); #[weight = -1] say("y"); #[weight = f32::NAN] say("z") }
    });
    check(tree, ["@0 -> F"]);
}

#[test]
fn a_random_selector_tries_each_child_once_in_an_order_that_its_seed_repeats() {
    let shuffled = || tree!(w { random_selector { act("x", "F"); act("y", "F"); act("z", "F") } });
    let runs = |mut tree| World::default().ticks(&mut tree, 60);
    let seeded = runs(shuffled().with_seed(7));
    assert_eq!(seeded, runs(shuffled().with_seed(7)));
    assert_ne!(seeded, runs(shuffled().with_seed(8)));
    assert_ne!(runs(shuffled()), runs(shuffled()), "unseeded agents move in lockstep");
    let orders: std::collections::BTreeSet<_> = seeded.split(" | ").collect();
    let all = ["+x +y +z F", "+x +z +y F", "+y +x +z F", "+y +z +x F", "+z +x +y F", "+z +y +x F"];
    assert_eq!(orders, all.into());
}

#[test]
fn a_random_selector_draws_in_proportion_to_the_weights() {
    let mut tree = tree!(w { random_selector { #[weight = 3] say("x"); say("y") } }).with_seed(1);
    let heavy = World::default().ticks(&mut tree, 4000).matches('x').count();
    assert!((2880..3120).contains(&heavy), "{heavy} of 4000");
}
