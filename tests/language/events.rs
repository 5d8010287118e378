//! An event is answered once, and can interrupt.

use crate::timeline::{a, check_events};
use bt_runtime::prelude::*;
use test_world::{World, act, say};

macro_rules! tree {
    ($w:ident { $($nodes:tt)* }) => {{
        bt! { #[event(char)] tree Subject($w: World) { $($nodes)* } }
        Subject::new()
    }};
}

#[action]
fn hear(_: &World, #[event] event: Option<&char>) -> Outcome<char> {
    event.map_or(Outcome::Running, |event| Outcome::Success(*event))
}

/// Logs the event, or `-`.
#[action]
fn peek(w: &mut World, status: Status, #[event] event: Option<&char>) -> Status {
    w.note(event.unwrap_or(&'-'));
    status
}

#[condition]
fn pressed(_: &World, key: char, #[event] event: Option<&char>) -> bool {
    event == Some(&key)
}

bt! {
    #[event(char)]
    tree Hear(w: World) { hear }
    #[event(char)]
    tree Dodge(w: World) { guard(pressed('x'), observer_abort = lower_priority) { act("dodge", "F") } }
}

#[test]
fn a_loop_handles_an_event_once() {
    check_events(tree!(w { forever { hear; say("handle") } }), ["@0 -> R", "x@1 -> handle R", "x@2 -> handle R"]);
}

#[test]
fn an_event_takes_a_sequence_one_step() {
    let steps = ["x@0 -> 1 R", "@1 -> R", "x@2 -> 2 R", "x@3 -> S"];
    check_events(tree!(w { hear; say(1); hear; say(2); hear }), steps);
    check_events(tree!(w { Hear; say(1); hear; say(2); Hear }), steps);
}

#[test]
fn an_action_that_fails_leaves_the_event() {
    let tree = tree!(w { selector { peek(Status::Failure); peek(Status::Success) } peek(Status::Success) });
    check_events(tree, ["x@0 -> x x - S"]);
}

#[test]
fn a_condition_leaf_or_wait_until_that_passed_uses_the_event_up() {
    let tree = tree!(w { selector { pressed('x'); condition(pressed('y')); success } peek(Status::Success) });
    check_events(tree, ["x@0 -> - S", "y@1 -> - S", "z@2 -> z S"]);
    let tree = tree!(w { wait_until(a || pressed('x')); peek(Status::Success) });
    check_events(tree, ["y@0 -> R", "x@1 -> - S", "a=1 x@2 -> x S"]);
}

#[test]
fn a_guard_leaves_the_event_to_its_child_and_uses_it_up_when_it_ends() {
    let tree = tree!(w { selector { guard(pressed('x')) { peek(Status::Failure) } peek(Status::Success) } });
    check_events(tree, ["x@0 -> x - S", "y@1 -> y S"]);
}

#[test]
fn a_guard_does_not_use_up_a_later_event() {
    let tree = tree!(w { guard(pressed('x')) { wait(1ms) } peek(Status::Success) });
    check_events(tree, ["x@0 -> R", "x@1 -> x S"]);
}

#[test]
fn a_decision_uses_nothing_up() {
    check_events(tree!(w { decision(pressed('x')) { say("yes") } peek(Status::Success) }), ["x@0 -> yes x S"]);
}

#[test]
fn each_child_of_a_parallel_gets_the_event_for_itself() {
    let tree = tree!(w {
        parallel { sequence { Hear; peek(Status::Success) } peek(Status::Success); success }
        peek(Status::Success)
    });
    check_events(tree, ["x@0 -> - x - S"]);
}

#[test]
fn a_parallel_neither_uses_up_an_event_nor_brings_one_back() {
    check_events(tree!(w { parallel { say(1); say(2) } peek(Status::Success) }), ["x@0 -> 1 2 x S"]);
    check_events(tree!(w { hear; join { peek(Status::Success); peek(Status::Success) } }), ["x@0 -> - - S"]);
}

#[test]
fn a_binding_passes_an_event_on() {
    check_events(tree!(w { let noise = hear; say(noise); peek(Status::Success) }), ["x@0 -> x - S"]);
}

#[test]
fn an_event_that_a_chosen_tree_used_is_used_up() {
    check_events(tree!(w { dyn(Box::new(Hear::new())); peek(Status::Success) }), ["@0 -> R", "x@1 -> - S"]);
}

#[test]
fn the_children_of_a_control_node_share_the_event() {
    #[control(children = 2)]
    fn both<C>(cx: &mut C, children: &mut impl Children<C>) -> Status {
        children.tick(0, cx);
        children.tick(1, cx)
    }
    check_events(tree!(w { both { hear; peek(Status::Success) } peek(Status::Success) }), ["x@0 -> - - S"]);
}

#[test]
fn an_observer_fires_for_each_event_that_it_accepts() {
    let steps =
        ["@0 -> +y R", "x@1 -> !y +dodge +y R", "x@2 -> !y +dodge +y R", "z@3 -> .y R", "x@4 -> !y +dodge +y R"];
    check_events(
        tree!(w { selector { guard(pressed('x'), observer_abort = lower_priority) { act("dodge", "F") } act("y", "R") } }),
        steps,
    );
    check_events(tree!(w { selector { Dodge; act("y", "R") } }), steps);
}

#[test]
fn a_reactive_selector_switches_for_each_event() {
    let steps = ["@0 -> +y R", "x@1 -> !y +dodge +y R", "x@2 -> !y +dodge +y R", "@3 -> .y R"];
    check_events(tree!(w { selector(reactive) { guard(pressed('x')) { act("dodge", "F") } act("y", "R") } }), steps);
    check_events(tree!(w { selector(reactive) { sequence { pressed('x'); act("dodge", "F") } act("y", "R") } }), steps);
}

#[test]
fn an_event_can_abort_a_guards_own_child() {
    let tree = tree!(w { guard(!pressed('x'), observer_abort = self) { act("y", "R") } });
    check_events(tree, ["@0 -> +y R", "z@1 -> .y R", "x@2 -> !y F"]);
}

#[test]
fn an_event_overrides_the_polling_rate() {
    let tree = tree!(w {
        selector { guard(pressed('x'), observer_abort = lower_priority, polling_rate = 1s) { say("x") } running }
    });
    check_events(tree, ["@0 -> R", "x@1 -> x S"]);
}

#[test]
fn a_condition_may_read_the_time() {
    #[condition(observe = [a])]
    fn is_late(w: &World, #[now] now: Time) -> bool {
        *w.a || now >= Time::from_millis(5)
    }
    let tree = tree!(w { guard(!is_late, observer_abort = self) { running } });
    check_events(tree, ["@0 wake -> R NextTick", "@4 -> R", "@5 -> F"]);
}

#[test]
fn notify_does_not_call_running_actions_that_take_no_event() {
    bt! { tree Walk(w: World) { act("walk", "R") } }
    let tree = tree!(w { parallel { Walk; action(w.note("inline"); Status::Running); peek(Status::Running) } });
    check_events(tree, ["@0 -> +walk inline - R", "x~0 y~0 -> x R y R", "x@1 -> .walk inline x R"]);
}

#[test]
fn notify_lets_observers_look_and_enters_actions() {
    let tree = tree!(w { selector { Dodge; sequence { wait(1ms); act("y", "R") } } });
    check_events(tree, ["z~0 -> R", "z~1 -> +y R", "z~2 -> R", "x~3 -> !y +dodge R"]);
}

#[condition(observe = [])]
fn is_hit(#[event] event: Option<&char>) -> bool {
    event == Some(&'h')
}

#[condition(observe = [a])]
fn is_calm(w: &World, #[event] event: Option<&char>) -> bool {
    event.is_none() || *w.a
}

#[test]
fn a_tree_sleeps_between_events_if_its_conditions_list_what_else_they_read() {
    bt! {
        #[event(char)]
        tree Flinching(w: World) {
            selector { guard(is_hit, observer_abort = lower_priority) { say("flinch"); failure } running }
        }

        #[event(char)]
        tree Startled(w: World) { guard(!is_calm, observer_abort = self) { running } }
    }
    check_events(
        Flinching::new(),
        ["@0 wake -> R Idle", "h@1 -> flinch R", "h@2 -> flinch R", "x@3 -> R", "@4 wake -> R Idle", "h@5 -> flinch R"],
    );
    // The guard has to see the event go.
    check_events(Startled::new(), ["x@0 wake -> R Now", "x@1 wake -> R Now", "@2 -> F"]);
}
