//! `let` in a guard or a decision.

use crate::timeline::{a, check};
use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

#[test]
fn a_guard_binds_on_entry() {
    let tree = tree!(w { guard(let Some(n): Option<u32> = *w.target) { forever { say(n) } } });
    check(tree, ["@0 -> F", "target=1 @1 -> 1 R", "target=2 @2 -> 1 R", "target=-1 @3 -> 1 R"]);
}

#[test]
fn an_observer_tests_whether_the_pattern_still_matches() {
    bt! {
        tree Chase(w: World) { guard(let Some(n): Option<u32> = *w.target, observer_abort = both) { forever { say(n) } } }
    }
    let tree = tree!(w { selector { Chase; act("y", "R") } });
    check(
        tree,
        ["@0 -> +y R", "target=1 @1 -> !y 1 R", "target=2 @2 -> 1 R", "target=-1 @3 -> +y R", "target=3 @4 -> !y 3 R"],
    );
}

#[test]
fn retrigger_binds_again() {
    let tree = tree!(w {
        guard(let Some(n): Option<u32> = *w.target, observer_abort = self, observe = [w.target], retrigger) {
            finally(|w| w.note(format!("!{n}"))) { say(n); running }
        }
    });
    check(tree, ["target=1 @0 wake -> 1 R Idle", "target=2 @1 -> !1 2 R", "target=-1 @2 -> !2 F"]);
}

#[test]
fn what_follows_the_pattern_sees_its_variables() {
    let tree = tree!(w { guard(let Some(n): Option<u32> = *w.target && n > 1 && !a, observer_abort = self) { say(n); running } });
    check(tree, ["target=1 @0 -> F", "target=2 @1 -> 2 R", "target=1 @2 -> F", "target=2 a=1 @3 -> F"]);
}

#[test]
fn a_pattern_without_variables_needs_no_type() {
    let tree = tree!(w { guard(let None | Some(0) = *w.target) { say("x") } });
    check(tree, ["@0 -> x S", "target=1 @1 -> F", "target=0 @2 -> x S"]);
}

#[test]
fn a_value_that_is_not_copy_is_seen_by_reference() {
    let tree = tree!(w {
        guard(let Ok((name, n)): Result<(String, u32), ()> = w.target.map(|n| (format!("#{n}"), n)).ok_or(())) {
            say(name.as_str());
            say(n + 1)
        }
    });
    check(tree, ["@0 -> F", "target=1 @1 -> #1 2 S"]);
}

#[test]
fn a_decision_binds_for_its_first_branch() {
    let tree = tree!(w {
        decision(let Some(n): Option<u32> = *w.target) { wait(1ms); say(n) }
        else decision(let n @ 1..: i32 = *w.hp) { say(-n) }
        else { say("none") }
    });
    check(tree, ["@0 -> none S", "hp=3 @1 -> -3 S", "target=1 @2 target=2 @3 -> R 1 S"]);
}

#[test]
fn a_reactive_selector_binds_when_it_enters() {
    let tree = tree!(w { selector(reactive) { guard(let Some(n): Option<u32> = *w.target) { say(n) } act("y", "R") } });
    check(tree, ["@0 -> +y R", "target=4 @1 -> !y 4 S"]);
}

#[test]
fn an_error_in_the_value_fails_the_guard() {
    let tree = tree!(w { guard(let n @ 1..: u8 = u8::try_from(w.plain)?) { say(n) } });
    check(tree, ["@0 -> F", "plain=1 @1 -> 1 S", "plain=-1 @2 -> E"]);
}
