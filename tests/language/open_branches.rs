//! Which nodes are open, as `Children::is_open` and rule 4 of the observers see it.

use crate::timeline::{a, b, c, check};
use bt_runtime::prelude::*;
use test_world::{World, act, say, shaky, tree};

/// Logs a digit for each child: 1 if it is open.
#[control(children = 1..)]
fn ask(w: &mut World, children: &mut impl Children<World>) {
    let answers: String = (0..children.len()).map(|child| if children.is_open(child, w) { '1' } else { '0' }).collect();
    w.note(answers);
}

bt! {
    tree Both(w: World) { a; b }
    tree Gated(w: World) { a; say("gated") }
    tree Above(w: World, least: i32) { guard(*w.hp > least) { say("above") } }
}

#[test]
fn a_test_is_open_if_it_would_succeed() {
    let tree = tree!(w {
        ask {
            a;
            condition(*w.a);
            inverter { a }
            sequence { a; b }
            selector { a; b }
            Both;
            inverter { Both }
            inverter { selector { a; sequence { b; c } } }
        }
    });
    check(tree, ["@0 -> 00100011 S", "a=1 @1 -> 11001010 S", "b=1 @2 -> 11011100 S", "a=0 @3 -> 00101011 S"]);
}

#[test]
fn a_guard_or_cooldown_is_open_if_its_gate_and_its_child_are() {
    let tree = tree!(w { ask { guard(a) { b } guard(a, invert) { say("x") } cooldown(1s) { b } } });
    check(tree, ["@0 -> 010 S", "a=1 @1 -> 000 S", "b=1 @2 -> 101 S", "a=0 @3 -> 011 S"]);
}

#[test]
fn a_cooldown_is_closed_until_it_is_ready() {
    #[control(children = 1)]
    fn ask_and_tick(w: &mut World, children: &mut impl Children<World>) -> Status {
        let is_open = children.is_open(0, w);
        w.note(is_open);
        children.tick(0, w)
    }
    let tree = tree!(w { ask_and_tick { cooldown(5ms) { say("x") } } });
    check(tree, ["@0 -> true x S", "@4 -> false F", "@5 -> true x S"]);
}

#[test]
fn a_sequence_is_asked_as_far_as_the_first_child_that_is_no_test() {
    let tree = tree!(w {
        ask {
            sequence { a; guard(b) { say("x") } c }
            sequence { say("x"); c }
            sequence { Both; c; say("x") }
            sequence { Gated; c }
            sequence(reactive) { a; b; running }
            sequence(resume) { a; b; running }
        }
    });
    check(tree, ["@0 -> 010000 S", "a=1 @1 -> 010100 S", "b=1 @2 -> 110111 S", "c=1 @3 -> 111111 S"]);
}

#[test]
fn any_selector_is_open_if_a_child_is() {
    let tree = tree!(w {
        ask {
            selector { Gated; guard(b) { running } }
            selector(reactive) { Gated; guard(b) { running } }
            random_selector { Gated; b }
            utility_selector { #[score = 1] Gated; #[score = 2] b }
            selector {}
        }
    });
    check(tree, ["@0 -> 00000 S", "a=1 @1 -> 11110 S", "a=0 b=1 @2 -> 11110 S"]);
}

#[test]
fn a_timeout_finally_or_subtree_is_open_if_its_child_is() {
    let tree = tree!(w { ask { timeout(1s) { a } finally(|w| w.note("never")) { a } Gated; Above(w.plain) } });
    check(tree, ["@0 -> 0000 S", "a=1 hp=1 @1 -> 1111 S", "plain=1 @2 -> 1110 S"]);
}

#[test]
fn any_other_node_is_always_open() {
    let tree = tree!(w {
        ask {
            failure;
            act("x", "F");
            wait_until(a);
            inverter { guard(!a) { say("x") } }
            always_failure { a }
            sequence(success_threshold = 1) { a }
            parallel { a }
            retry(2) { a }
            decision(a) { b } else { b }
            switch(w.plain) { _ => a }
            ask { a }
        }
    });
    check(tree, ["@0 -> 11111111111 S"]);
}

#[test]
fn a_test_that_errs_is_closed_also_under_an_inverter() {
    let tree = tree!(w { ask { shaky; inverter { shaky } inverter { selector { shaky; b } } selector { shaky; b } } });
    check(tree, ["@0 -> 0110 S", "plain=-1 @1 -> 0000 S", "b=1 @2 -> 0001 S"]);
}

#[test]
fn a_gate_on_a_binding_that_is_not_alive_is_open() {
    let tree = tree!(w { ask { guard(let Some(n): Option<u32> = *w.target) { condition(n > 5) } } });
    check(tree, ["@0 -> 0 S", "target=1 @1 -> 1 S"]);
}

#[test]
fn a_control_node_can_halt_before_it_starts() {
    #[control(children = 2)]
    fn prefer<C>(cx: &mut C, children: &mut impl Children<C>) -> Status {
        let chosen = usize::from(!children.is_open(0, cx));
        children.halt(1 - chosen, cx);
        children.tick(chosen, cx)
    }
    let tree = tree!(w { prefer { sequence { Both; act("x", "R") } act("y", "R") } });
    check(tree, ["@0 -> +y R", "a=1 @1 -> .y R", "b=1 @2 -> !y +x R", "@3 -> .x R", "a=0 @4 -> !x +y R"]);
}

#[test]
fn asking_about_a_child_that_does_not_exist_fails_the_node() {
    #[control(children = 1)]
    fn overreach<C>(cx: &mut C, children: &mut impl Children<C>) {
        children.is_open(1, cx);
    }
    check(tree!(w { overreach { a } }), ["@0 -> E"]);
}

#[test]
fn resetting_a_child_disarms_its_guards() {
    #[control(children = 1)]
    fn forgetful(w: &mut World, children: &mut impl Children<World>) -> Status {
        let status = children.tick(0, w);
        if w.plain == 1 {
            children.reset(0, w);
        }
        status
    }
    let tree =
        || tree!(w { selector { forgetful { guard(a, observer_abort = lower_priority) { say("x") } } act("y", "R") } });
    check(tree(), ["@0 -> +y R", "a=1 @1 -> !y x S"]);
    check(tree(), ["plain=1 @0 -> +y R", "a=1 @1 -> .y R"]);
}

#[test]
fn a_cooldown_does_not_interrupt_for_a_selector_whose_guards_all_refuse() {
    let tree = tree!(w {
        selector {
            cooldown(1s, after = any, observer_abort = lower_priority) { selector { guard(a) { say("x") } } }
            sequence { say("windup"); wait(2s); say("strike") }
        }
    });
    check(tree, ["@0 -> windup R", "@1000 -> R", "@2000 -> strike S"]);
}

#[test]
fn an_abort_is_pending_until_the_tests_inside_the_guard_hold() {
    let tree = tree!(w {
        selector { guard(c, observer_abort = lower_priority) { timeout(1s) { Both; act("x", "R") } } act("y", "R") }
    });
    check(tree, ["@0 -> +y R", "c=1 @1 wake -> .y R NextTick", "a=1 @2 -> .y R", "b=1 @3 -> !y +x R"]);
}

#[test]
fn an_abort_is_pending_until_the_tests_before_the_guard_hold() {
    bt! { tree Branch(w: World) { a; guard(b, observer_abort = lower_priority) { act("x", "R") } } }
    let steps = ["a=1 @0 -> +y R", "a=0 b=1 @1 -> .y R", "a=1 @2 -> !y +x R"];
    check(
        tree!(w { selector { sequence { a; guard(b, observer_abort = lower_priority) { act("x", "R") } } act("y", "R") } }),
        steps,
    );
    check(tree!(w { selector { Branch; act("y", "R") } }), steps);
}
