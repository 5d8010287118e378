//! What random trees have found, each cut down to a few nodes.

use crate::timeline::{a, b, check, check_events, millis};
use bt_runtime::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use test_world::{World, act, say, tree};

/// Runs until it is halted. Its clean-up logs `~`, and goes on while `c` is set.
#[action(on_halt = brake)]
fn drive(w: &mut World) -> Status {
    w.note("drive");
    Status::Running
}

fn brake(w: &mut World) -> Status {
    w.note("~");
    if *w.c { Status::Running } else { Status::Success }
}

#[control(on_halt = unplug)]
fn twice(w: &mut World, children: &mut impl Children<World>) -> Status {
    children.tick(0, w);
    children.tick(0, w)
}

fn unplug(w: &mut World) {
    w.note("unplug");
}

#[action]
fn hear(w: &mut World, #[event] event: Option<&char>) -> Status {
    event.inspect(|event| w.note(event)).map_or(Status::Running, |_| Status::Success)
}

#[test]
fn a_key_after_a_let_brings_its_signal() {
    let tree = tree!(w {
        guard(let Some(_) = *w.target && bb_key_greater(w.hp, 0), observer_abort = self, retrigger) { act("x", "R") }
    });
    check(tree, ["target=1 hp=1 @0 -> +x R", "hp=2 @1 -> !x +x R"]);
}

#[test]
fn a_polling_rate_counts_from_the_end_of_the_clean_up() {
    let tree = tree!(w {
        selector { guard(a, observer_abort = both, polling_rate = 3ms) { drive } act("y", "R") }
    });
    check(tree, ["a=1 c=1 @0 -> drive R", "a=0 @3 -> ~ R", "c=0 @5 -> ~ +y R", "a=1 @6 -> .y R", "@8 -> !y drive R"]);
}

#[test]
fn a_clause_is_stepped_once_in_a_tick() {
    let tree = tree!(w { twice { try { success } finally { act("x", "R") } } });
    check(tree, ["@0 -> +x R", "@1 -> .x R"]);
}

#[test]
fn clean_up_in_a_chosen_tree_is_stepped_once_in_a_tick() {
    bt! { tree Chosen(w: World) { timeout(0ms) { drive } } }
    let tree = tree!(w { timeout(1ms) { dyn(Box::new(Chosen::new())) } });
    check(tree, ["c=1 @0 -> drive ~ R", "@1 -> ~ R", "c=0 @2 -> ~ T"]);
}

#[test]
fn halt_gives_a_clause_the_time_of_its_last_step() {
    let tree = tree!(w {
        guard(a, observer_abort = self) { try { running } undo { act("x", "RS"); say(1); at } }
    });
    check(tree, ["a=1 @0 -> R", "a=0 @5 -> +x R", "halt -> .x 1 5ms"]);

    #[action]
    fn at(w: &mut World, #[now] now: Time) {
        w.note(format!("{now:?}"));
    }
}

#[test]
fn a_control_node_with_a_hook_may_hold_a_sequence_that_resumes() {
    let tree = tree!(w { twice { sequence(resume) { say(1); act("x", "R") } } });
    check(tree, ["@0 -> 1 +x .x R", "halt -> !x unplug", "@1 -> +x .x R"]);
}

#[test]
fn an_observer_looks_before_what_follows_a_parallel_that_waited_for_a_section() {
    let tree = tree!(w {
        guard(a, observer_abort = self) {
            parallel_race { sequence(uninterruptible) { act("x", "RS") } success }
            say("next")
        }
    });
    check(tree, ["a=1 @0 -> +x R", "a=0 @1 -> .x F"]);
}

#[test]
fn a_parallel_that_decides_on_returning_drops_the_places_of_its_other_children() {
    let tree = tree!(w {
        sequence(resume) { parallel_race { act("x", "RSRS"); act("y", "R"); drive } }
    });
    check(tree, ["@0 -> +x +y drive R", "halt -> !x !y ~", "@1 -> +x S", "@2 -> +x +y drive R", "@3 -> .x !y ~ S"]);
}

#[test]
fn a_section_that_errs_during_a_pause_gives_its_error_on_returning() {
    let mut race =
        tree!(w { sequence(resume) { parallel_race { sequence(uninterruptible) { act("x", "RE") } running } } });
    let mut join = tree!(w { sequence(resume) { join { sequence(uninterruptible) { act("x", "RE") } running } } });
    for mut tree in [&mut race as &mut dyn Tree<World>, &mut join] {
        let mut w = World::default();
        assert_eq!(w.tick(&mut tree, 0), "+x R");
        assert!(tree.stop(&mut w, Time::ZERO).is_failure());
        assert_eq!(w.tick(&mut tree, 1), ".x E");
    }
}

#[test]
fn a_section_that_has_lost_a_race_does_not_give_its_value() {
    let mut tree = tree!(w -> u8 {
        parallel_race { sequence(uninterruptible) { wait(1ms); yield 1 } value(2) }
    });
    let mut w = World::default();
    assert!(tree.tick(&mut w, Time::ZERO).is_running());
    assert_eq!(tree.tick(&mut w, Time::from_millis(1)).success(), Some(2));
}

#[test]
fn children_that_clean_up_side_by_side_each_get_the_event() {
    bt! {
        #[event(char)]
        tree Both(w: World) { parallel { try { running } undo { hear } try { running } undo { hear } } }
    }
    let (mut tree, mut w) = (Both::new(), World::default());
    assert!(tree.tick(&mut w, Time::ZERO).is_running());
    assert!(tree.stop(&mut w, Time::ZERO).is_running());
    assert!(tree.process(&mut w, Time::ZERO, &'e').is_failure());
    assert_eq!(w.drain(), "e e");
}

#[test]
fn an_observer_notices_that_a_binding_is_bound_afresh() {
    let sequence = tree!(w {
        sequence(reactive) {
            let limit: i32 = value(w.plain);
            guard(bb_key_greater(w.hp, limit), observer_abort = self) { act("x", "R") }
        }
    });
    check(sequence, ["hp=2 @0 -> +x R", "plain=2 @1 -> !x F"]);
    let switch = tree!(w {
        switch(w.plain: i32, reactive) {
            limit => guard(bb_key_greater(w.hp, limit), observer_abort = self) { act("x", "R") }
        }
    });
    check(switch, ["hp=2 @0 -> +x R", "plain=2 @1 -> !x F"]);
}

#[test]
fn a_parallel_that_is_entered_again_forgets_that_its_section_was_awaited() {
    let tree = tree!(w {
        selector {
            guard(a, observer_abort = lower_priority) { failure }
            join { sequence(uninterruptible) { decision(a) { failure } else { act("x", "RF") } } }
            say("last")
        }
    });
    check(tree, ["@0 -> +x R", "a=1 @1 -> .x last S"]);
}

#[control]
fn calls_off(w: &mut World, children: &mut impl Children<World>) -> Status {
    if *w.b {
        children.halt(0, w);
    } else {
        children.tick(0, w);
    }
    Status::Running
}

#[test]
fn an_observer_that_waited_for_a_section_looks_before_what_follows_a_timeout() {
    let tree = tree!(w {
        guard(!a, observer_abort = self) {
            selector { timeout(1ms) { calls_off { sequence(uninterruptible) { act("x", "RS") } } } say("next") }
        }
    });
    check(tree, ["@0 -> +x R", "a=1 b=1 @1 -> .x F"]);
}

#[control]
fn gives_up(w: &mut World, children: &mut impl Children<World>) -> Status {
    if *w.b { Status::Success } else { children.tick(0, w) }
}

#[test]
fn a_halt_that_cannot_wait_lets_a_clause_go_on_after_a_control_node_that_ends() {
    let tree =
        tree!(w { try { success } finally { gives_up { try { success } finally { act("x", "RS") } } say("after") } });
    check(tree, ["@0 -> +x R", "b=1 halt -> .x after"]);
}

#[action(on_halt = explode)]
fn fuse(_: &mut World) -> Status {
    Status::Running
}

fn explode(_: &mut World) {
    panic!("bang");
}

#[test]
fn a_section_does_not_go_on_after_a_panic_that_propagates() {
    bt! {
        #[panics(propagate)]
        tree Fragile(w: World) { parallel { fuse; sequence(uninterruptible) { act("x", "RS"); say("after") } } }
    }
    let (mut tree, mut w) = (Fragile::new(), World::default());
    assert_eq!(w.tick(&mut tree, 0), "+x R");
    assert!(catch_unwind(AssertUnwindSafe(|| tree.stop(&mut w, Time::ZERO))).is_err());
    assert_eq!(w.drain(), "!x");
}

#[test]
fn an_observer_looks_after_a_section_that_ends_in_the_second_call_of_a_tick() {
    let tree = tree!(w {
        twice { guard(!a, observer_abort = self) { sequence(uninterruptible) { act("x", "RRRS") } say("after") } }
    });
    check(tree, ["@0 -> +x .x R", "a=1 @1 -> .x .x F"]);
}

#[control]
fn answers(w: &mut World, children: &mut impl Children<World>, answer: i32) -> i32 {
    children.tick(0, w);
    answer
}

#[test]
fn a_child_of_a_race_keeps_its_value_while_it_waits_for_clean_up() {
    let races = tree!(w {
        let first: i32 = parallel_race {
            parallel_race { { try { running } finally { wait(1ms) }; yield 0 } value(1) }
            parallel_race { { try { running } finally { wait(2ms) }; yield 0 } value(2) }
        };
        say(first)
    });
    check(races, ["@0 -> R", "@1 -> R", "@2 -> 1 S"]);
    let controls = tree!(w {
        let first: i32 = parallel_race {
            timeout(1s) { answers(1) { try { running } finally { wait(1ms) } } }
            answers(2) { try { running } finally { wait(2ms) } }
        };
        say(first)
    });
    check(controls, ["@0 -> R", "@1 -> R", "@2 -> 1 S"]);
}

#[test]
fn a_panic_that_propagates_leaves_no_place_to_go_on_from() {
    bt! {
        #[panics(propagate)]
        tree Errand(w: World) { sequence(resume) { say("first"); parallel { act("x", "RPS"); act("y", "RS") } } }
    }
    let (mut tree, mut w) = (Errand::new(), World::default());
    assert_eq!(w.tick(&mut tree, 0), "first +x +y R");
    assert!(catch_unwind(AssertUnwindSafe(|| tree.tick(&mut w, Time::ZERO))).is_err());
    assert_eq!(w.drain(), ".x !y");
    assert_eq!(w.tick(&mut tree, 1), "first +x +y S");
}

#[test]
fn a_selector_keeps_the_error_of_a_forever_that_could_not_start() {
    check(
        tree!(w { inverter { selector { forever(pause = millis(-1)) { success } #[allow(unreachable_code)] failure } } }),
        ["@0 -> E"],
    );
}

#[test]
fn a_pause_does_not_leave_a_branch_passed_over_that_was_about_to_be_entered() {
    let tree = tree!(w { sequence(resume) { selector(reactive) { guard(a) { say("flee") } drive } } });
    check(tree, ["c=1 @0 -> drive R", "a=1 @1 -> ~ R", "c=0 halt @2 -> ~ drive R", "@3 -> ~ flee S"]);
}

#[test]
fn a_notify_calls_no_action_of_a_chosen_tree_that_is_stopping() {
    bt! {
        tree Tidy(w: World) { try { running } finally { act("x", "R") } }

        #[event(char)]
        tree Outer(w: World) { timeout(1ms) { dyn(Box::new(Tidy::new())) } }
    }
    check_events(Outer::new(), ["@0 @1 -> R +x R", "e~2 -> R", "@3 -> .x R"]);
}

#[test]
fn an_observer_looks_again_after_its_guard_has_refused_to_bind_again() {
    let tree = tree!(w {
        selector {
            guard(let Some(_id): Option<u32> = *w.target, observer_abort = both, evaluate_for_observer = b, observe = [w.alarm], retrigger) {
                act("x", "R")
            }
            running
        }
    });
    check(tree, ["b=1 target=1 @0 -> +x R", "target=-1 alarm @1 -> !x R", "target=2 @2 -> +x R"]);
}

#[test]
fn a_control_node_that_a_kept_place_enters_afresh_has_no_armed_guard() {
    let tree = tree!(w {
        selector {
            sequence(resume) {
                inverter { gives_up { selector { guard(a, observer_abort = lower_priority) { failure } running } } }
            }
            act("x", "R")
        }
    });
    check(tree, ["@0 halt -> R", "b=1 @1 -> +x R", "a=1 @2 -> .x R"]);
}
