//! The composites that choose again in each tick.

use crate::timeline::{a, b, c, check, millis};
use bt_runtime::prelude::*;
use test_world::{World, act, counted, say, shaky, tree};

bt! {
    tree When(w: World) { a; act("x", "R") }
    tree Stuck(w: World) { guard(a) { act("x", "F") } }
}

#[test]
fn a_selector_enters_the_first_earlier_branch_that_is_open() {
    let steps = ["@0 -> +z R", "@1 -> .z R", "b=1 @2 -> !z +y R", "a=1 @3 -> !y +x R", "halt @4 -> !x +x R"];
    check(
        tree!(w { selector(reactive) { sequence { a; act("x", "R") } guard(b) { act("y", "R") } act("z", "R") } }),
        steps,
    );
    bt! { tree Inner(w: World) { selector(reactive) { When; guard(b) { act("y", "R") } act("z", "R") } } }
    check(tree!(w { Inner }), steps);
}

#[test]
fn a_selector_does_not_ask_the_running_branch_or_later_ones() {
    let tree = tree!(w { fallback(reactive) { guard(counted) { act("x", "R") } guard(counted) { running } } });
    check(tree, ["a=1 @0 evaluations -> +x R 1", "a=0 @1 evaluations -> .x R 0"]);
}

#[test]
fn a_selector_ends_when_an_earlier_test_comes_true() {
    check(tree!(w { selector(reactive) { a; act("y", "R") } }), ["@0 -> +y R", "a=1 @1 -> !y S"]);
}

#[test]
fn a_branch_that_failed_while_open_is_passed_over_until_it_has_been_seen_closed() {
    let steps = ["a=1 @0 -> +x +y R", "@1 -> .y R", "a=0 @2 -> .y R", "a=1 @3 -> !y +x +y R", "@4 -> .y R"];
    check(tree!(w { selector(reactive) { guard(a) { act("x", "F") } act("y", "R") } }), steps);
    check(tree!(w { selector(reactive) { Stuck; act("y", "R") } }), steps);
}

#[test]
fn a_branch_that_was_closed_when_it_failed_is_not_passed_over() {
    let tree = tree!(w { selector(reactive) { guard(a) { act("x", "RFR") } act("y", "R") } });
    check(tree, ["a=1 @0 -> +x R", "a=0 @1 -> .x +y R", "a=1 @2 -> !y +x R"]);
}

#[test]
fn a_branch_that_is_always_open_is_tried_once_in_each_run() {
    let tree = tree!(w { selector(reactive) { act("x", "F"); act("y", "RRSR") } });
    check(tree, ["@0 -> +x +y R", "@1 -> .y R", "@2 -> .y S", "@3 -> +x +y R"]);
}

#[test]
fn a_guard_that_fires_enters_a_branch_that_is_passed_over() {
    let tree = tree!(w {
        selector(reactive) {
            guard(a, observer_abort = lower_priority, retry_after = 5ms) { act("x", "F") }
            act("y", "R")
        }
    });
    check(tree, ["a=1 @0 -> +x +y R", "@4 -> .y R", "@5 -> !y +x +y R"]);
}

#[test]
fn a_cooldown_takes_over_in_a_selector_when_it_is_ready() {
    let tree = tree!(w { forever { selector(reactive) { cooldown(5ms) { say("x") } act("y", "R") } } });
    check(tree, ["@0 -> x R", "@1 -> +y R", "@4 -> .y R", "@5 -> !y x +y R"]);
}

#[test]
fn the_outermost_selector_looks_first() {
    let tree = tree!(w {
        selector(reactive) { When; selector(reactive) { guard(b) { act("y", "R") } act("z", "R") } }
    });
    check(tree, ["@0 -> +z R", "a=1 b=1 @1 -> !z +x R"]);
}

#[test]
fn an_error_in_an_earlier_branch_interrupts_nothing() {
    let tree = tree!(w { selector(reactive) { guard(!shaky) { say("x") } act("y", "R") } });
    check(tree, ["a=1 @0 -> +y R", "a=0 plain=-1 @1 -> .y R", "plain=0 @2 -> !y x S"]);
}

#[test]
fn a_selector_wants_every_tick_unless_its_first_branch_runs() {
    let tree = tree!(w { selector(reactive) { guard(a) { wait(1s) } wait(2s) } });
    check(tree, ["@0 wake -> R NextTick", "a=1 @0 wake -> R At(1s)"]);
}

#[test]
fn a_selector_has_the_value_of_the_branch_that_took_over() {
    let tree = tree!(w {
        let [n]: [i32; 1] = selector(reactive) { guard(a) { value(1) } sequence { wait(1s); yield 2 } };
        say(n)
    });
    check(tree, ["@0 -> R", "a=1 @1 -> 1 S", "a=0 @2 @1002 -> R 2 S"]);
}

#[test]
fn a_sequence_runs_its_earlier_children_again_and_halts_the_last_when_one_fails() {
    let steps = ["@0 -> F", "a=1 @1 -> look +x R", "@2 -> look .x R", "a=0 @3 -> !x F"];
    check(tree!(w { sequence(reactive) { a; say("look"); act("x", "R") } }), steps);
    bt! {
        tree Look(w: World) { a; say("look") }
        tree Inner(w: World) { sequence(reactive) { Look; act("x", "R") } }
    }
    check(tree!(w { Inner }), steps);
}

#[test]
fn a_sequence_may_have_inline_rust_among_its_earlier_children() {
    let tree = tree!(w { sequence(reactive) { action(w.note("look")); action(u8::try_from(w.plain)); act("x", "R") } });
    check(tree, ["@0 -> look +x R", "@1 -> look .x R", "plain=-1 @2 -> look !x E"]);
}

#[test]
fn a_sequence_may_have_generic_leaves_among_its_earlier_children() {
    #[action]
    fn narrow<T: TryFrom<i32>>(w: &World) -> Option<T> {
        w.plain.try_into().ok()
    }
    #[action]
    fn holds(_: &World, text: &str) -> Result<bool, &'static str> {
        Ok(!text.is_empty())
    }
    #[action]
    fn fits<T: TryInto<i8, Error: std::fmt::Debug>>(_: &World, n: T) -> Result<(), T::Error> {
        n.try_into().map(drop)
    }
    let tree = tree!(w { sequence(reactive) { let n: u8 = narrow; holds("x"); fits(n); forever { say(n) } } });
    check(tree, ["@0 -> 0 R", "plain=1 @1 -> 1 R", "plain=200 @2 -> E", "plain=-1 @3 -> F"]);
}

#[test]
fn a_sequence_resumes_a_group_as_its_last_child() {
    let tree = tree!(w { sequence(reactive) { a; sequence { say("x"); wait(2ms); say("y") } } });
    check(tree, ["a=1 @0 wake -> x R NextTick", "@1 -> R", "@2 -> y S"]);
}

#[test]
fn a_sequence_fails_with_the_error_of_an_earlier_child() {
    check(tree!(w { sequence(reactive) { shaky; act("x", "R") } }), ["a=1 @0 -> +x R", "plain=-1 @1 -> !x E"]);
}

#[test]
fn a_sequence_binds_afresh() {
    #[action]
    fn target(w: &World) -> Option<String> {
        w.target.map(|target| format!("#{target}"))
    }
    let tree = tree!(w {
        sequence(reactive) { let name = target; finally(|w| w.note(name)) { forever { say(name) } } }
    });
    check(tree, ["target=1 @0 -> #1 R", "target=2 @1 -> #2 R", "target=-1 @2 -> #2 F"]);
}

#[test]
fn a_sequence_may_yield_or_have_one_child_or_none() {
    let tree = tree!(w {
        sequence(reactive) {}
        sequence(reactive) { act("x", "RS") }
        let n: i32 = sequence(reactive) { let hp: i32 = value(*w.hp); wait(2ms); yield hp };
        say(n)
    });
    check(tree, ["@0 -> +x R", "hp=1 @1 -> .x R", "hp=2 @3 -> 2 S"]);
}

#[test]
fn a_sequence_may_branch_among_its_earlier_children() {
    let tree = tree!(w {
        sequence(reactive) { selector { a; cooldown(5ms) { say("x") } } decision(b) { c } act("y", "R") }
    });
    check(tree, ["@0 -> x +y R", "a=1 @1 -> .y R", "a=0 @5 -> x .y R", "@6 -> !y F"]);
}

#[test]
fn a_utility_selector_switches_to_a_higher_score() {
    let steps = ["hp=1 @0 -> +y R", "hp=5 @1 -> .y R", "hp=6 @2 -> !y +x R", "hp=5 @3 -> .x R", "hp=4 @4 -> !x +y R"];
    bt! {
        tree Inner(w: World) { utility_selector(reactive) { #[score = *w.hp] act("x", "R"); #[score = 5] act("y", "R") } }
    }
    check(Inner::new(), steps);
    check(tree!(w { Inner }), steps);
}

#[test]
fn a_score_must_be_higher_by_more_than_the_margin() {
    let tree = tree!(w {
        utility_selector(reactive, margin = 2) { #[score = *w.hp] act("x", "R"); #[score = 5] act("y", "R") }
    });
    check(tree, ["@0 -> +y R", "hp=7 @1 -> .y R", "hp=8 @2 -> !y +x R", "hp=3 @3 -> .x R", "hp=2 @4 -> !x +y R"]);
}

#[test]
fn a_utility_selector_switches_only_to_a_child_that_is_open() {
    let tree = tree!(w {
        utility_selector(reactive) { #[score = 3] When; #[score = *w.hp] act("y", "R"); #[score = 1] act("z", "R") }
    });
    check(tree, ["@0 -> +z R", "@1 -> .z R", "hp=2 @2 -> !z +y R", "a=1 @3 -> !y +x R"]);
}

#[test]
fn a_utility_selector_passes_over_a_child_that_failed_while_open() {
    let tree = tree!(w { utility_selector(reactive) { #[score = 2] Stuck; #[score = 1] act("y", "RRRRF") } });
    check(tree, ["a=1 @0 -> +x +y R", "@1 -> .y R", "a=0 @2 -> .y R", "a=1 @3 -> !y +x +y R", "@4 -> .y F"]);
}

#[test]
fn a_child_whose_score_is_nan_never_takes_over_and_gives_way_to_any() {
    let tree = tree!(w {
        utility_selector(reactive) {
            #[score = if *w.a { 9.0 } else { f64::NAN }] act("x", "R");
            #[score = -1] act("y", "R")
        }
    });
    check(tree, ["@0 -> +y R", "@1 -> .y R", "a=1 @2 -> !y +x R", "a=0 @3 -> !x +y R"]);
}

#[test]
fn an_error_in_scoring_halts_the_child_and_fails() {
    let tree = tree!(w { utility_selector(reactive) { #[score = u8::try_from(w.plain)?] act("x", "R") } });
    check(tree, ["@0 -> +x R", "plain=-1 @1 -> !x E"]);
}

#[test]
fn a_utility_selector_scores_at_its_polling_rate() {
    let tree = tree!(w {
        utility_selector(reactive, polling_rate = 1s) { #[score = *w.hp] say("x"); #[score = 1] running }
    });
    check(tree, ["@0 wake -> R At(1s)", "hp=2 @999 -> R", "@1000 -> x S"]);
    check(
        tree!(w { utility_selector(reactive) { #[score = 1] wait(1s); #[score = 0] running } }),
        ["@0 wake -> R NextTick"],
    );
}

#[test]
fn a_switch_halts_its_arm_when_another_matches() {
    let steps = ["@0 -> +x R", "hp=1 @1 -> !x +y R", "hp=2 @2 -> .y R", "hp=3 @3 -> !y z S"];
    bt! { tree Inner(w: World) { switch(*w.hp, reactive) { 0 => act("x", "R"), 1 | 2 => act("y", "R"), _ => say("z") } } }
    check(Inner::new(), steps);
    check(tree!(w { Inner }), steps);
}

#[test]
fn a_switch_binds_afresh_while_the_same_arm_matches() {
    let tree = tree!(w {
        switch(*w.target: Option<u32>, reactive) {
            Some(n) if n < 5 => finally(|w| w.note(format!("!{n}"))) { say("start"); forever { say(n) } },
            _ => act("y", "R"),
        }
    });
    check(tree, ["target=1 @0 -> start 1 R", "target=2 @1 -> 2 R", "target=7 @2 -> !2 +y R"]);
}

#[test]
fn an_error_in_matching_halts_the_arm_and_fails() {
    let tree = tree!(w { switch(u8::try_from(w.plain)?, reactive) { 0 => act("x", "R"), _ => success } });
    check(tree, ["@0 wake -> +x R NextTick", "plain=-1 @1 -> !x E"]);
}

#[test]
fn a_switch_matches_at_its_polling_rate() {
    let tree = tree!(w { switch(*w.a, reactive, polling_rate = millis(1000)) { true => say("x"), false => running } });
    check(tree, ["@0 wake -> R At(1s)", "@1000 wake -> R At(2s)", "a=1 @1999 -> R", "@2000 -> x S"]);
}
