//! `#[control]` nodes, well behaved and not.

use bt_runtime::prelude::*;
use test_world::{World, act, counted, say, tree};

/// Follows one part of `plan` in each tick. In a part, a digit ticks that child, and `h`, `r` or `?` before
/// it halts it, resets it or asks about it. `S`, `F` and `P` (panic) end the node.
#[control(on_halt = |w, _| w.note("!node"))]
fn obey(w: &mut World, children: &mut impl Children<World>, plan: &str, #[state] ticks: &mut usize) -> Status {
    *ticks += 1;
    for order in plan.split('|').nth(*ticks - 1).unwrap_or("").split_whitespace() {
        let child = || order.trim_start_matches(['h', 'r', '?']).parse().unwrap();
        match &order[..1] {
            "S" => return Status::Success,
            "F" => return Status::Failure,
            "P" => panic!("as planned"),
            "h" => children.halt(child(), w),
            "r" => children.reset(child(), w),
            "?" => w.note(children.is_running(child())),
            _ => _ = children.tick(child(), w),
        }
    }
    Status::Running
}

#[test]
fn a_child_that_is_ticked_twice_is_resumed_or_entered_again() {
    let mut tree = tree!(w { obey("0 0 0 ?0") { act("a", "RSR") } });
    assert_eq!(World::default().tick(&mut tree, 0), "+a .a +a true R");
}

#[test]
fn abandoned_children_are_halted_once_left_to_right_before_anything_new() {
    let mut tree = tree!(w { obey("2 0 | | S") { act("a", "R"); act("b", "R"); act("c", "R") } say("next") });
    let mut w = World::default();
    assert_eq!(w.ticks(&mut tree, 3), "+c +a R | R | !a !c next S");
    assert_eq!(w.halt(&mut tree), "");
}

#[test]
fn halting_goes_from_the_innermost_node_outwards() {
    let mut tree =
        tree!(w { obey("0 1") { obey("0") { act("a", "R") } finally(|w| w.note("finally")) { act("b", "R") } } });
    let mut w = World::default();
    w.tick(&mut tree, 0);
    assert_eq!([w.halt(&mut tree), w.halt(&mut tree)], ["!a !node !b finally !node", ""]);
}

#[test]
fn halting_a_child_that_is_not_running_does_nothing() {
    let mut tree = tree!(w { obey("h0 0 h0 h0 r0 ?0 1 h1 0 F") { act("a", "R"); act("b", "S") } });
    assert_eq!(World::default().tick(&mut tree, 0), "+a !a false +b +a !a F");
}

#[test]
fn reset_clears_the_cooldowns_and_memories_of_that_child_alone() {
    #[action]
    fn count(w: &mut World, #[memory] count: &mut u32) {
        *count += 1;
        w.note(count);
    }
    bt! { tree Inner(w: World) { parallel { count } } }
    let mut tree = tree!(w { obey("0 0 h0 0 r0 0 | 1 1 2 r1 1 2") { cooldown(1s) { say("x") } Inner; count } });
    assert_eq!(World::default().ticks(&mut tree, 2), "x x R | 1 2 1 1 2 R");
}

#[test]
fn each_use_of_a_child_that_does_not_exist_is_an_error() {
    bt! { tree Stray(w: World, plan: &'static str) { obey(plan) { act("a", "R"); act("b", "R") } } }
    for (plan, log) in [("0 7 1 S", "+a !a"), ("0 h7", "+a !a"), ("r7 0", ""), ("?7", "false")] {
        let mut w = World::default();
        let error = Stray::new(plan).tick(&mut w, Time::ZERO).error().unwrap().to_string();
        assert!(error.starts_with("`obey` failed") && error.ends_with("no child 7: the node has 2, numbered from 0"));
        assert_eq!(w.drain(), log);
    }
}

#[test]
fn retrying_a_child_that_does_not_exist_does_not_hang() {
    #[control]
    fn insist(w: &mut World, children: &mut impl Children<World>) {
        assert!((0..3).any(|_| children.tick(1, w) != Status::Failure));
    }
    let outcome = tree!(w { insist { failure } }).tick(&mut World::default(), Time::ZERO);
    assert!(outcome.error().unwrap().to_string().contains("there is no child 1"));
}

#[test]
fn a_panic_fails_the_node_and_halts_its_children() {
    let mut tree = tree!(w { obey("0 | P") { act("a", "R") } });
    assert_eq!(World::default().ticks(&mut tree, 3), "+a R | !a E | +a R");
}

#[test]
fn a_propagated_panic_in_a_child_starts_nothing_more_and_halts_the_rest_once() {
    bt! { #[panics(propagate)] tree Bold(w: World) { obey("0 1 2") { act("a", "R"); act("b", "P"); act("c", "R") } } }
    let (mut w, mut tree) = (World::default(), Bold::new());
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| tree.tick(&mut w, Time::ZERO))).is_err());
    assert_eq!([w.drain(), w.halt(&mut tree)], ["+a +b !a !node", ""]);
}

#[test]
fn a_failure_keeps_any_childs_error_or_else_the_reason_of_a_last_child_that_failed() {
    bt! { tree Reasons(w: World, plan: &'static str) { obey(plan) { act("a", "E"); success; timeout(0s) { running } } } }
    let results =
        ["0 F", "0 1 F", "0 2 F", "2 F", "2 1 F", "0 S"].map(|plan| World::default().tick(&mut Reasons::new(plan), 0));
    assert_eq!(results, ["+a E", "+a E", "+a E", "T", "F", "+a S"]);
}

#[test]
fn a_childs_reason_survives_the_halting_of_its_siblings() {
    let mut tree = tree!(w { obey("1 0 h1 F") { act("a", "E"); finally(|w| w.note("finally")) { act("b", "R") } } });
    assert_eq!(World::default().tick(&mut tree, 0), "+b +a !b finally E");
}

#[test]
fn observers_in_a_child_look_once_in_a_tick_and_never_in_the_tick_of_entry() {
    let mut tree = tree!(w { obey("0 0 | 0 0 | 0") { guard(counted, observer_abort = self) { act("a", "R") } } });
    let mut w = World::default();
    w.a.set(true);
    assert_eq!((w.tick(&mut tree, 0).as_str(), w.evaluations.get()), ("+a .a R", 1));
    assert_eq!((w.tick(&mut tree, 1).as_str(), w.evaluations.get()), (".a .a R", 2));
    w.a.set(false);
    assert_eq!(w.tick(&mut tree, 2), "!a R");
}

#[test]
fn a_control_node_can_give_a_value_and_take_none_of_its_children() {
    #[control(children = 0..=3)]
    fn successes<C>(cx: &mut C, children: &mut impl Children<C>) -> usize {
        (0..children.len()).filter(|&child| children.tick(child, cx) == Status::Success).count()
    }
    let mut tree = tree!(w -> (usize, usize) { successes { success; failure; success } successes {} });
    assert_eq!(tree.tick(&mut World::default(), Time::ZERO), Outcome::Success((2, 0)));
}

#[test]
fn children_see_the_bindings_around_the_node() {
    let mut tree = tree!(w { let name: String = value("x".to_owned()); obey("0 | 0 S") { say(name.clone()) } });
    assert_eq!(World::default().ticks(&mut tree, 2), "x R | x S");
}

#[test]
fn an_observer_in_a_child_can_name_a_binding_from_outside() {
    let mut tree = tree!(w {
        let limit: i32 = value(3);
        obey("0 | 0 | 0 S") { selector { guard(w.plain > limit, observer_abort = both) { say("over") } act("a", "R") } }
    });
    let mut w = World::default();
    assert_eq!(w.ticks(&mut tree, 2), "+a R | .a R");
    w.plain = 4;
    assert_eq!(w.tick(&mut tree, 2), "!a over S");
}

/// Every plan of four orders, split over two ticks, then a halt.
#[test]
fn whatever_it_does_each_entry_is_matched_by_one_halt() {
    const ORDERS: [&str; 9] = ["0", "1", "h0", "r1", "5", "S", "F", "|", "0 0"];
    bt! { tree Any(w: World, plan: String) { obey(plan) { act("a", "R"); parallel { act("b", "R"); act("c", "R") } } } }
    for number in 0..ORDERS.len().pow(4) {
        let plan = [0, 1, 2, 3].map(|place| ORDERS[number / ORDERS.len().pow(place) % ORDERS.len()]).join(" ");
        let (mut w, mut tree) = (World::default(), Any::new(plan.clone()));
        let log = format!("{} {}", w.ticks(&mut tree, 2), w.halt(&mut tree));
        for name in ["a", "b", "c"] {
            let marks: String = log.split(' ').filter_map(|entry| entry.strip_suffix(name)).collect();
            let runs: Vec<_> = marks.split_inclusive('!').map(|run| run.replace('.', "")).collect();
            assert!(runs.iter().all(|run| run == "+!") && !marks.contains("!."), "{plan}: {log}");
        }
    }
}

/// A small node has separate code for the tick that enters it. One with a subtree inside has none.
#[test]
fn the_tick_of_entry_follows_the_same_rules_as_any_other() {
    const ORDERS: [&str; 11] = ["0", "1", "2", "?0", "h0", "r2", "5", "S", "F", "P", "|"];
    bt! {
        tree Small(w: World, plan: String) { obey(plan) { act("a", "RS"); say("b"); cooldown(1s) { act("c", "F") } } }
        tree Calling(w: World, plan: String) { obey(plan) { A; say("b"); cooldown(1s) { act("c", "F") } } }
        tree A(w: World) { act("a", "RS") }
    }
    fn log(mut tree: impl Tree<World>) -> String {
        let mut w = World::default();
        format!("{} {}", w.ticks(&mut tree, 3), w.halt(&mut tree))
    }
    assert_eq!(log(Small::new("1 0 ?0 | 2 S".into())), "b +a true R | +c !a S | b +a false R !node");
    for number in 0..ORDERS.len().pow(3) {
        let plan = [0, 1, 2].map(|place| ORDERS[number / ORDERS.len().pow(place) % ORDERS.len()]).join(" ") + " 0 ?0 F";
        assert_eq!(log(Small::new(plan.clone())), log(Calling::new(plan.clone())), "{plan}");
    }
}

/// Whether it is copied, swapped or moved out while the children run depends on its type.
#[test]
fn a_state_of_any_kind_is_made_once_kept_between_ticks_and_dropped_once() {
    use std::cell::Cell;
    thread_local!(static MADE_AND_DROPPED: Cell<(u32, u32)> = const { Cell::new((0, 0)) });

    struct Counted<const WORDS: usize>([u64; WORDS]);

    impl<const WORDS: usize> Default for Counted<WORDS> {
        fn default() -> Self {
            MADE_AND_DROPPED.with(|counts| counts.update(|(made, dropped)| (made + 1, dropped)));
            Self([0; WORDS])
        }
    }

    impl<const WORDS: usize> Drop for Counted<WORDS> {
        fn drop(&mut self) {
            MADE_AND_DROPPED.with(|counts| counts.update(|(made, dropped)| (made, dropped + 1)));
        }
    }

    macro_rules! keeps {
        ($visibility:vis $state:ty, $($count:tt)*) => {{
            #[control]
            $visibility fn in_turn(w: &mut World, children: &mut impl Children<World>, #[state] own: &mut $state) -> Status {
                children.tick(own$($count)* as usize, w);
                own$($count)* += 1;
                if own$($count)* < 3 { Status::Running } else { Status::Success }
            }
            let log = World::default().ticks(&mut tree!(w { in_turn { say("a"); say("b"); say("c") } }), 5);
            assert_eq!(log, "a R | b R | c S | a R | b R");
            MADE_AND_DROPPED.take()
        }};
    }
    assert_eq!(keeps!((u8,), .0), (0, 0));
    assert_eq!(keeps!(pub [u64; 32], [31]), (0, 0));
    assert_eq!(keeps!(Counted<3>, .0[2]), (2, 2));
    assert_eq!(keeps!(pub Counted<100>, .0[99]), (2, 2));
}
