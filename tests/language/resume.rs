//! `sequence(resume)` keeps its place when it is halted.

use crate::timeline::{a, b, c, check, millis};
use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

/// Checks these nodes in a `sequence(resume)` that `c` interrupts: as they stand, in a subtree inside it, and with it in a subtree.
macro_rules! check_paused_by_c {
    ($w:ident { $($nodes:tt)* }, $steps:expr) => {{
        bt! {
            tree Work($w: World) { $($nodes)* }
            tree Kept($w: World) { sequence(resume) { $($nodes)* } }
            tree Plain($w: World) { selector { Stunned; sequence(resume) { $($nodes)* } } }
            tree Inside($w: World) { selector { Stunned; sequence(resume) { Work } } }
            tree Around($w: World) { selector { Stunned; Kept } }
        }
        check(Plain::new(), $steps);
        check(Inside::new(), $steps);
        check(Around::new(), $steps);
    }};
}

bt! { tree Stunned(w: World) { guard(c, observer_abort = both) { running } } }

#[test]
fn a_wait_has_the_time_that_it_had_left() {
    check_paused_by_c!(
        w { say("a"); wait(3s); say("b") },
        ["@0 -> a R", "c=1 @1000 wake -> R Idle", "c=0 @4000 wake -> R At(6s)", "@5999 -> R", "@6000 -> b S"]
    );
}

#[test]
fn finished_steps_are_not_repeated_and_the_halted_leaf_is_entered_afresh() {
    check_paused_by_c!(
        w { say(1); selector { act("no", "F"); sequence { say(2); act("x", "RRS"); say(3) } } },
        ["@0 -> 1 +no 2 +x R", "c=1 @1 -> !x R", "c=0 @2 -> +x R", "@3 -> .x 3 S", "@4 -> 1 +no 2 +x 3 S"]
    );
}

#[test]
fn bindings_counts_and_items_are_kept() {
    check_paused_by_c!(
        w {
            let name: String = value(w.hp.to_string());
            for_each(n: u32 in vec![1, 2]) { repeat_n(2) { wait(1ms); say(format!("{name}{n}")) } }
        },
        ["hp=7 @0 @1 @2 @3 -> R 71 R 71 R 72 R", "hp=8 c=1 @3 -> R", "c=0 @9 -> R", "@10 -> 72 S"]
    );
}

#[test]
fn timeouts_pauses_and_beats_stand_still() {
    check_paused_by_c!(
        w { timeout(30ms) { parallel { forever(pause = 10ms) { say("p") } forever(every = 20ms) { say("e") } } } },
        ["@0 -> p e R", "c=1 @5 c=0 @105 -> R R", "@109 -> R", "@110 -> p R", "@120 -> p e R", "@129 -> R", "@130 -> p T"]
    );
}

#[test]
fn a_guard_on_the_way_is_tested_again() {
    check_paused_by_c!(
        w { say(1); selector { guard(a) { say(2); act("x", "R") } say("else") } },
        ["a=1 @0 -> 1 2 +x R", "c=1 @1 c=0 @2 -> !x R +x R", "c=1 @3 -> !x R", "a=0 c=0 @4 -> else S"]
    );
}

#[test]
fn armed_guards_are_kept() {
    check_paused_by_c!(
        w { selector { guard(a, observer_abort = lower_priority) { say("x") } act("y", "R") } },
        ["@0 -> +y R", "c=1 @1 -> !y R", "a=1 @2 -> R", "c=0 @3 -> +y R", "@4 -> !y x S"]
    );
}

#[test]
fn a_parallel_goes_on_with_the_children_that_had_not_ended() {
    check_paused_by_c!(
        w { parallel { say(1); act("x", "RS"); sequence { say(2); act("y", "RRS") } } },
        ["@0 -> 1 +x 2 +y R", "c=1 @1 -> !x !y R", "c=0 @2 -> +x +y R", "@3 -> .y S"]
    );
}

#[test]
fn choices_and_durations_on_the_way_are_not_made_again() {
    check_paused_by_c!(
        w {
            decision(a) {
                switch(*w.hp) { 0 => guard(let Some(n): Option<u32> = *w.target) { wait(millis(w.plain)); say(n) }, _ => failure }
            }
        },
        ["a=1 target=1 plain=2 @0 -> R", "c=1 @1 -> R", "a=0 hp=1 target=2 plain=9 c=0 @5 -> R", "@6 -> 1 S"]
    );
}

#[control(children = 1)]
fn through<C>(cx: &mut C, children: &mut impl Children<C>) -> Status {
    children.tick(0, cx)
}

#[test]
fn a_node_with_clean_up_or_code_of_its_own_counts_as_one_leaf() {
    bt! { tree Chosen(w: World) { say("d"); running } }
    check_paused_by_c!(
        w {
            say(1);
            parallel {
                finally(|w| w.note("!f")) { say("f"); running }
                try { say("t"); running } finally { say("!t") }
                through { sequence { say("c"); running } }
                dyn(Box::new(Chosen::new()))
            }
        },
        ["@0 -> 1 f t c d R", "c=1 @1 -> !f !t R", "c=0 @2 -> f t c d R"]
    );
}

#[test]
fn a_reactive_sequence_on_the_way_runs_its_earlier_children() {
    check_paused_by_c!(
        w { say(1); sequence(reactive) { a; say("look"); sequence { say(2); act("x", "R") } } },
        ["a=1 @0 -> 1 look 2 +x R", "c=1 @1 c=0 @2 -> !x R look +x R", "c=1 @3 a=0 c=0 @4 -> !x R F"]
    );
}

#[test]
fn the_place_outlives_a_halt_and_goes_on_reset() {
    let tree = tree!(w { sequence(resume) { say(1); act("x", "R") } });
    check(tree, ["@0 halt -> 1 +x R !x", "halt @1 halt -> +x R !x", "reset @2 -> 1 +x R", "reset @3 -> !x 1 +x R"]);
}

#[test]
fn after_a_halt_time_has_stood_still_since_the_last_tick() {
    let tree = tree!(w { sequence(resume) { wait(3s) } });
    check(tree, ["@0 @1000 halt -> R R", "@5000 wake -> R At(7s)"]);
}

#[test]
fn the_place_outlives_runs() {
    let tree = tree!(w { timeout(2ms) { sequence(resume) { say(1); wait(3ms); say(2) } } });
    check(tree, ["@0 -> 1 R", "@2 -> T", "@10 -> R", "@11 -> 2 S"]);
}

#[test]
fn the_place_goes_when_the_sequence_fails() {
    let tree = tree!(w { sequence(resume) { say(1); act("x", "RFR") } });
    check(tree, ["@0 halt -> 1 +x R !x", "@1 -> +x F", "@2 -> 1 +x R"]);
}

#[test]
fn a_halt_from_inside_is_ordinary() {
    let tree = tree!(w { sequence(resume) { retry(2) { timeout(1ms) { say(1); act("x", "R") } } } });
    check(tree, ["@0 -> 1 +x R", "@1 -> .x !x 1 +x R"]);
}

#[test]
fn an_inner_sequence_keeps_its_place_when_the_outer_one_loses_its_own() {
    let tree = tree!(w { sequence(resume) { say(1); guard(!b) { sequence(resume) { say(2); act("x", "R") } } } });
    check(tree, ["@0 halt -> 1 2 +x R !x", "b=1 @1 -> F", "b=0 @2 -> 1 +x R"]);
}

#[test]
fn resetting_a_child_drops_its_place() {
    #[control(children = 1)]
    fn restart(w: &mut World, children: &mut impl Children<World>) -> Status {
        if *w.a {
            children.reset(0, w)
        } else {
            children.halt(0, w)
        }
        children.tick(0, w)
    }
    let tree = tree!(w { restart { sequence(resume) { say(1); act("x", "R") } } });
    check(tree, ["@0 -> 1 +x R", "@1 -> !x +x R", "a=1 @2 -> !x 1 +x R"]);
}

#[test]
fn the_value_includes_steps_from_before_the_halt() {
    let tree = tree!(w { let (n, ()): (i32, ()) = sequence(resume) { value(*w.hp); act("x", "RS") }; say(n) });
    check(tree, ["hp=1 @0 halt -> +x R !x", "hp=2 @1 -> +x 1 S"]);
}

#[test]
fn a_threshold_keeps_its_count() {
    let tree = tree!(w { sequence(resume, success_threshold = 2) { say(1); act("x", "RS"); say(3) } });
    check(tree, ["@0 halt -> 1 +x R !x", "@1 -> +x S"]);
}

#[test]
fn a_binding_from_outside_is_the_new_one() {
    let tree = tree!(w { let n: i32 = value(*w.hp); sequence(resume) { say(n); act("x", "RS"); say(n) } });
    check(tree, ["hp=1 @0 halt -> 1 +x R !x", "hp=2 @1 -> +x 2 S"]);
}

#[test]
fn a_subtrees_parameter_is_the_new_one_if_the_sequence_is_inside_it() {
    bt! { tree Errand(w: World, n: i32) { sequence(resume) { say(n); act("x", "RS"); say(n) } } }
    check(tree!(w { Errand(*w.hp) }), ["hp=1 @0 halt -> 1 +x R !x", "hp=2 @1 -> +x 2 S"]);
}

#[test]
fn a_subtrees_parameter_is_kept_if_the_call_is_inside_the_sequence() {
    bt! { tree Errand(w: World, n: i32) { say(n); act("x", "RS"); say(n) } }
    check(tree!(w { sequence(resume) { Errand(*w.hp) } }), ["hp=1 @0 halt -> 1 +x R !x", "hp=2 @1 -> +x 1 S"]);
}

#[test]
fn a_reactive_selector_goes_back_to_a_kept_place() {
    let tree = tree!(w {
        selector(reactive) { guard(a) { act("x", "RS"); failure } sequence(resume) { say(1); act("y", "R") } }
    });
    check(tree, ["@0 -> 1 +y R", "a=1 @1 -> !y +x R", "@2 -> .x +y R"]);
}

#[test]
fn a_control_node_with_hooks_may_hold_a_kept_place() {
    #[control(children = 1, on_halt = halted)]
    fn hooked(w: &mut World, children: &mut impl Children<World>) -> Status {
        children.tick(0, w)
    }
    fn halted(w: &mut World) {
        w.note("!hooked");
    }
    let tree = tree!(w { hooked { sequence(resume) { say(1); act("x", "R") } } });
    check(tree, ["@0 halt -> 1 +x R !x !hooked", "@1 -> +x R"]);
}
