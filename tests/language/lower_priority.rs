use crate::timeline::{a, b, c, check};
use bt_runtime::prelude::*;
use test_world::{act, counted, say, shaky, tree};

#[test]
fn a_guard_that_refused_entry_fires_when_its_condition_turns_true() {
    let tree = tree!(w { selector { guard(a(), observer_abort = lower_priority) { act("x", "R") } act("y", "R") } });
    check(tree, ["@0 @1 -> +y R .y R", "a=1 @2 -> !y +x R", "a=0 @3 -> .x R"]);
}

#[test]
fn a_guard_that_aborted_itself_fires_again() {
    let tree = tree!(w { selector { guard(a(), observer_abort = both) { act("x", "R") } act("y", "R") } });
    check(tree, ["a=1 @0 -> +x R", "a=0 @1 -> !x +y R", "a=1 @2 -> !y +x R"]);
}

#[test]
fn a_guard_that_was_never_reached_is_not_armed() {
    let tree = tree!(w {
        selector { { act("gate", "F"); guard(a(), observer_abort = both) { running } } act("y", "R") }
    });
    check(tree, ["@0 @1 -> +gate +y R .y R", "a=1 @2 -> .y R"]);
}

#[test]
fn a_guard_that_was_halted_from_outside_is_not_armed() {
    let tree = tree!(w { selector { timeout(0s) { guard(a(), observer_abort = both) { running } } act("y", "R") } });
    check(tree, ["a=1 @0 -> +y R", "a=0 @1 a=1 @2 -> .y R .y R"]);
}

#[test]
fn a_guard_stays_armed_when_a_node_around_it_is_halted() {
    let tree = tree!(w {
        selector { timeout(0s) { selector { guard(a(), observer_abort = both) { say("x") } running } } act("y", "R") }
    });
    check(tree, ["@0 -> +y R", "a=1 @1 -> !y x S"]);
}

#[test]
fn entering_a_node_around_a_guard_disarms_it() {
    let tree = tree!(w {
        selector { { act("gate", "SF"); guard(a(), observer_abort = both) { running } } act("y", "FR") }
    });
    check(tree, ["@0 @1 -> +gate +y F +gate +y R", "a=1 @2 -> .y R"]);
    let tree = tree!(w {
        selector { failure; retry(2) { act("gate", "SF"); guard(a(), observer_abort = both) { running } } act("y", "R") }
    });
    check(tree, ["@0 @1 -> +gate R +gate +y R", "a=1 @2 -> .y R"]);
}

#[test]
fn firing_enters_the_branch_again_which_disarms_what_it_does_not_reach() {
    let tree = tree!(w {
        selector { { act("gate", "SF"); guard(a(), observer_abort = both) { running } } act("y", "R") }
    });
    check(tree, ["@0 -> +gate +y R", "a=1 @1 -> !y +gate +y R", "a=0 @2 a=1 @3 -> .y R .y R"]);
}

#[test]
fn a_retriggered_child_is_entered_again_which_disarms_what_is_in_it() {
    let tree = tree!(w {
        selector {
            guard(b(), observer_abort = self, retrigger) {
                act("gate", "SF");
                selector { guard(a(), observer_abort = both) { say("x") } running }
            }
            act("y", "R")
        }
    });
    check(tree, ["b=1 @0 -> +gate R", "b=0 b=1 @1 -> +gate +y R", "a=1 @2 -> .y R"]);
}

#[test]
fn a_guard_that_names_a_binding_is_disarmed_when_the_binding_ends() {
    let tree = tree!(w {
        selector { { let n: i32 = value(1); guard(bb_key_greater(w.hp, n), observer_abort = both) { running } } act("y", "R") }
    });
    check(tree, ["@0 -> +y R", "hp=2 @1 -> .y R"]);
    let tree = tree!(w {
        let n: i32 = value(1); selector { guard(bb_key_greater(w.hp, n), observer_abort = both) { say(n) } running }
    });
    check(tree, ["@0 -> R", "hp=2 @1 -> 1 S"]);
}

#[test]
fn a_condition_that_stays_true_does_not_fire_again() {
    let tree = tree!(w { selector { guard(*w.a, observer_abort = lower_priority) { act("x", "F") } act("y", "R") } });
    check(tree, ["a=1 @0 @1 -> +x +y R .y R", "a=0 @2 a=1 @3 -> .y R !y +x +y R", "@4 -> .y R"]);
}

#[test]
fn the_baseline_is_taken_after_on_child_complete() {
    let tree = tree!(w {
        selector {
            guard(a(), observer_abort = lower_priority, on_child_complete = |w, _| w.a.set(false)) { act("x", "F") }
            act("y", "R")
        }
    });
    check(tree, ["a=1 @0 -> +x +y R", "a=1 @1 -> !y +x +y R"]);
}

#[test]
fn a_change_in_the_tick_that_armed_a_guard_fires_it_in_the_next() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = lower_priority) { say("x") } { action(w.a.set(true)); act("y", "R") } }
    });
    check(tree, ["@0 -> +y R", "@1 -> !y x S"]);
}

#[test]
fn a_change_that_a_halt_hook_makes_is_noticed() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = both) { finally(|w| w.a.set(true)) { act("x", "R") } } act("y", "R") }
    });
    check(tree, ["a=1 @0 a=0 @1 -> +x R !x +y R", "@2 -> !y +x R"]);
}

#[test]
fn a_later_step_of_a_sequence_is_not_lower_priority() {
    let tree = tree!(w { always_success { guard(a(), observer_abort = lower_priority) { say("x") } } act("y", "R") });
    check(tree, ["@0 -> +y R", "a=1 @1 -> .y R"]);
}

#[test]
#[allow(deprecated, reason = "it shows what the warning says")]
fn a_guard_waits_under_any_other_running_ancestor() {
    let tree = tree!(w {
        selector { { always_success { guard(a(), observer_abort = both) { say("x") } } act("y", "RRFR") } running }
    });
    check(tree, ["@0 -> +y R", "a=1 @1 -> .y R", "@2 -> .y R", "@3 -> x +y R"]);
    let tree = tree!(w {
        utility_selector { #[score = 2] guard(a(), observer_abort = both) { say("x") } #[score = 1] act("y", "R") }
    });
    check(tree, ["@0 -> +y R", "a=1 @1 -> .y R"]);
    let tree = tree!(w {
        parallel(success_threshold = 1) { guard(a(), observer_abort = both) { say("x") } act("y", "R") }
    });
    check(tree, ["@0 -> +y R", "a=1 @1 -> .y R"]);
}

#[test]
fn a_branch_is_entered_from_its_start_and_nothing_outside_the_selector_is_disturbed() {
    let tree = tree!(w {
        say("before");
        parallel {
            selector { act("first", "F"); { say("start"); guard(a(), observer_abort = both) { act("x", "R") } } act("y", "R") }
            act("z", "R")
        }
    });
    check(tree, ["@0 -> before +first start +y +z R", "a=1 @1 -> !y start +x .z R"]);
}

#[test]
fn the_earliest_guard_wins_and_the_outermost_selector_is_asked_first() {
    let tree = tree!(w {
        selector {
            guard(a(), observer_abort = both) { act("x", "R") }
            guard(b(), observer_abort = both) { act("y", "R") }
            selector { guard(c(), observer_abort = both) { act("z", "R") } running }
        }
    });
    check(tree, ["@0 -> R", "a=1 b=1 c=1 @1 -> +x R", "a=0 b=0 c=0 @2 -> !x R", "b=1 c=1 @3 -> +y R"]);
}

#[test]
fn an_abort_is_pending_until_the_gates_above_it_are_open() {
    let tree = tree!(w { selector { guard(b()) { guard(a(), observer_abort = both) { say("x") } } act("y", "R") } });
    check(tree, ["b=1 @0 -> +y R", "b=0 a=1 @1 @2 -> .y R .y R", "b=1 @3 -> !y x S"]);
}

#[test]
fn an_abort_is_pending_until_the_gates_stacked_inside_it_are_open() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = both) { guard(b()) { cooldown(5ms) { say("x") } } } act("y", "R") }
    });
    check(
        tree,
        ["a=1 b=1 @0 -> x S", "a=0 b=0 @1 -> +y R", "a=1 b=1 @2 -> .y R", "b=0 @5 -> .y R", "b=1 @6 -> !y x S"],
    );
}

#[test]
fn a_gate_that_is_not_directly_inside_is_not_asked() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = both) { say("x"); guard(b()) { running } } act("y", "R") }
    });
    check(tree, ["@0 -> +y R", "a=1 @1 -> !y x +y R"]);
}

#[test]
fn a_pending_abort_ends_when_its_condition_turns_false() {
    let tree = tree!(w { selector { guard(a(), observer_abort = both) { guard(b()) { say("x") } } act("y", "R") } });
    check(tree, ["@0 a=1 @1 -> +y R .y R", "a=0 b=1 @2 -> .y R"]);
}

#[test]
fn an_abort_needs_its_own_entry_condition_too() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = lower_priority, evaluate_for_observer = b()) { say("x") } act("y", "R") }
    });
    check(tree, ["b=1 @0 @1 -> +y R .y R", "a=1 @2 -> !y x S"]);
}

#[test]
fn a_pending_abort_is_tried_at_the_polling_rate() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = both, polling_rate = 5ms) { guard(b()) { say("x") } } act("y", "R") }
    });
    check(tree, ["@0 a=1 @5 -> +y R .y R", "b=1 @9 -> .y R", "@10 -> !y x S"]);
}

#[test]
fn a_guard_off_its_beat_does_not_fire_along_with_a_neighbour_that_is_refused() {
    let tree = tree!(w {
        selector {
            selector {
                guard(a(), observer_abort = both, polling_rate = 5ms) { guard(b()) { say("x") } }
                guard(c(), observer_abort = both) { guard(false) { running } }
            }
            act("y", "R")
        }
    });
    check(tree, ["@0 a=1 @5 -> +y R .y R", "b=1 c=1 @6 -> .y R", "@10 -> !y x S"]);
}

#[test]
fn a_polling_rate_counts_from_the_guards_end() {
    let tree = tree!(w {
        selector { guard(counted(), observer_abort = lower_priority, polling_rate = 5ms) { wait(3ms); failure } running }
    });
    check(tree, ["a=1 @0 @3 evaluations -> R R 2", "@7 evaluations -> R 0", "@8 evaluations -> R 1"]);
}

#[test]
fn a_gate_whose_binding_has_ended_counts_as_open() {
    let tree = tree!(w {
        selector {
            { let n: i32 = value(0); guard(w.plain == n) { guard(a(), observer_abort = both) { running } } }
            act("y", "R")
        }
    });
    check(tree, ["@0 -> +y R", "plain=1 a=1 @1 -> !y +y R"]);
}

#[test]
fn an_observer_that_errs_counts_as_false_inverted_or_not() {
    let tree = tree!(w {
        selector { guard(shaky(), invert, observer_abort = lower_priority) { act("x", "F") } act("y", "R") }
    });
    check(tree, ["@0 -> +x +y R", "plain=-1 @1 -> .y R", "plain=0 @2 -> !y +x +y R"]);
}

#[test]
fn retrigger_fires_on_a_signal_while_the_condition_stays_true() {
    let tree = tree!(w {
        selector { guard(bb_key_exists(w.target), observer_abort = lower_priority, retrigger) { act("x", "F") } act("y", "R") }
    });
    check(tree, ["target=1 @0 @1 -> +x +y R .y R", "target=2 @2 -> !y +x +y R", "@3 -> .y R"]);
}

#[test]
fn retry_after_fires_again_if_the_condition_still_holds() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = lower_priority, retry_after = 5ms) { act("x", "F") } act("y", "R") }
    });
    check(tree, ["a=1 @0 @4 -> +x +y R .y R", "@5 -> !y +x +y R", "a=0 @10 -> .y R"]);
}

#[test]
fn retry_after_follows_only_a_failure_of_the_child() {
    let tree = tree!(w {
        selector { { guard(a(), observer_abort = lower_priority, retry_after = 5ms) { act("x", "FS") } failure } act("y", "R") }
    });
    check(tree, ["a=1 @0 -> +x +y R", "halt @1 -> !y +x +y R", "@99 -> .y R"]);
}

#[test]
fn retry_after_does_not_wait_for_the_next_poll() {
    let tree = tree!(w {
        selector {
            guard(a(), observer_abort = lower_priority, retry_after = 2ms, polling_rate = 9ms) { act("x", "F") }
            wait(1s)
        }
    });
    check(tree, ["a=1 @0 wake -> +x R At(2ms)", "@2 -> +x R"]);
}

#[test]
fn a_retry_and_a_signal_in_the_same_tick_fire_once() {
    let tree = tree!(w {
        selector { guard(a(), observer_abort = lower_priority, retrigger, retry_after = 5ms) { act("x", "F") } act("y", "R") }
    });
    check(tree, ["a=1 @0 a=0 a=1 @5 -> +x +y R !y +x +y R", "@6 -> .y R"]);
}

#[test]
fn a_cooldown_fires_behind_other_observers() {
    let tree = tree!(w {
        selector {
            guard(a(), observer_abort = both) { running }
            cooldown(5ms, after = any, observer_abort = lower_priority) { act("x", "F") }
            running
        }
    });
    check(tree, ["@0 @4 @5 -> +x R R +x R"]);
}

#[test]
fn an_iteration_disarms_nothing_outside_its_loop() {
    let tree = tree!(w { selector { guard(a(), observer_abort = both) { say("x") } forever { act("y", "S") } } });
    check(tree, ["@0 @1 -> +y R +y R", "a=1 @2 -> x S"]);
}
