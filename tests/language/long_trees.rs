//! Trees long enough to be emitted in several parts, so that jumps cross from one to another.

use crate::timeline::{a, check};
use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

/// Counts a step in `plain`, and runs for one tick at every tenth.
#[action]
fn step(w: &mut World, #[state] rested: &mut bool) -> Status {
    w.plain += i32::from(!*rested);
    if w.plain % 10 == 0 && !std::mem::replace(rested, true) { Status::Running } else { Status::Success }
}

/// Defines a tree with 600 steps, from ten. At two labels a step, that is past `MAX_NESTING`.
macro_rules! long_tree {
    (ten: $($ten:tt)*) => { long_tree!(fifty: $($ten)* $($ten)* $($ten)* $($ten)* $($ten)*); };
    (fifty: $($fifty:tt)*) => { long_tree!(quarter: $($fifty)* $($fifty)* $($fifty)*); };
    (quarter: $($quarter:tt)*) => {
        bt! {
            tree Long(w: World) {
                selector {
                    guard(a(), observer_abort = both) { act("x", "R") }
                    repeat_n(2) {
                        finally(|w| w.note(w.plain)) { $($quarter)* $($quarter)* $($quarter)* $($quarter)* }
                        say("lap")
                    }
                }
            }
        }
    };
}

long_tree!(ten: step; step; step; step; step; step; step; step; step; step;);

#[test]
fn a_long_tree_resumes_anywhere_and_loops_back_to_its_start() {
    let (mut tree, mut w) = (Long::new(), World::default());
    for tick in 1..=120 {
        assert_eq!(w.tick(&mut tree, 0), if tick == 61 { "600 lap R" } else { "R" });
        assert_eq!(w.plain, tick * 10);
    }
    assert_eq!(w.tick(&mut tree, 0), "1200 lap S");
}

#[test]
fn a_long_tree_is_aborted_from_anywhere() {
    for ticks in 1..=60 {
        let (mut tree, mut w) = (Long::new(), World::default());
        w.ticks(&mut tree, ticks);
        w.a.set(true);
        assert_eq!(w.tick(&mut tree, 0), format!("{} +x R", ticks * 10));
    }
    let tree = Long::new();
    check(tree, ["a=1 @0 a=0 @1 -> +x R !x R", "halt -> 10"]);
}

#[test]
fn a_guard_around_many_leaves_resumes_each_of_them() {
    let tree = tree!(w {
        guard(a(), observer_abort = self) {
            wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms);
            wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); wait(1ms); act("x", "RS")
        }
        act("y", "R")
    });
    check(
        tree,
        [
            "a=1 @0 @1 @2 @3 @4 @5 @6 @7 @8 @9 @10 @11 @12 @13 @14 @15 @16 -> R R R R R R R R R R R R R R R R R",
            "@17 @18 -> +x R .x +y R",
            "a=0 @19 -> .y R",
        ],
    );
}
