//! A panic in each kind of user code. In a log, `?name` is a call of the `#[on_error]` hook.

use crate::support::{breathe, error_of, heard, listening, panic_of};
use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

fn boom<T>() -> T {
    panic!("boom")
}

fn bad_hook(_: &mut World) {
    boom()
}

/// Panics when it is dropped.
#[derive(Default)]
struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        boom()
    }
}

/// Panics when it is made.
struct Unmakeable;

impl Default for Unmakeable {
    fn default() -> Self {
        boom()
    }
}

#[action]
fn holds_bomb(_: &World, status: Status, #[state] _bomb: &mut Bomb) -> Status {
    status
}

#[action(on_halt = bad_hook)]
fn halts_badly(_: &mut World) -> Status {
    Status::Running
}

/// Checks the log of two ticks in a row, since a panic must leave the tree able to start again.
macro_rules! each_run_logs {
    ($w:ident; $({ $($nodes:tt)* } => $expected:literal;)*) => {$(
        let log = World::default().ticks(&mut listening!($w { $($nodes)* }), 2);
        assert_eq!(log, concat!($expected, " | ", $expected), "{}", stringify!($($nodes)*));
    )*};
}

#[test]
fn a_panic_becomes_an_error_with_its_message() {
    let error = error_of(tree!(w { act("a", "P") }));
    assert!(error.is_panic());
    assert_eq!((error.node(), error.downcast_ref::<String>().unwrap().as_str()), ("act", "a panicked"));
    assert!(error.to_string().starts_with("`act` panicked at Subject > act ("));

    let error = error_of(tree!(w { action(std::panic::panic_any(7);) }));
    assert!(error.to_string().ends_with(": a value that is not text"));
}

#[test]
fn a_panic_in_a_leaf_fails_it() {
    #[condition]
    fn unsure(_: &World) -> bool {
        boom()
    }
    #[action]
    async fn eager() {
        boom()
    }
    #[control]
    fn wild(w: &mut World, children: &mut impl Children<World>) -> Status {
        children.tick(0, w);
        boom()
    }
    each_run_logs! { w;
        { selector { act("a", "P"); say("next") } } => "+a ?act next S";
        { inverter { unsure } } => "?unsure E";
        { eager } => "?eager E";
        { action(boom::<()>()) } => "?action E";
        { value(boom::<u8>()) } => "?value E";
        { wild { act("a", "R") } } => "+a ?wild !a E";
    }
}

#[test]
fn a_future_that_panics_is_not_polled_again() {
    #[action]
    async fn late() {
        breathe().await;
        boom()
    }
    assert_eq!(World::default().ticks(&mut listening!(w { late }), 4), "R | ?late E | R | ?late E");
}

#[test]
fn a_panic_in_an_expression_fails_the_node_that_needed_it() {
    bt! { tree Takes(w: World, n: u8) { say(n) } }
    each_run_logs! { w;
        { say(boom::<u8>()) } => "?say E";
        { Takes(boom()) } => "?Takes E";
        { guard(!{ boom::<bool>() }) { say("in") } } => "?guard E";
        { decision({ boom::<bool>() }) { say("in") } } => "?decision E";
        { switch(boom::<u8>()) { _ => say("in") } } => "?switch E";
        { wait(boom::<Duration>()) } => "?wait E";
        { timeout(boom::<Duration>()) { say("in") } } => "?timeout E";
        { repeat_n(boom::<u8>()) { say("in") } } => "?repeat_n E";
        { retry(2, pause = boom::<Duration>()) { say("in") } } => "?retry E";
        { retry(2, when = |_| boom()) { failure } } => "?retry E";
        { for_each(n: u8 in boom::<Vec<u8>>()) { say(n) } } => "?for_each E";
        { for_each(n: u8 in std::iter::from_fn(boom)) { say(n) } } => "?for_each E";
        { dyn(boom::<Box<dyn Tree<World>>>()) } => "?dyn E";
    }
}

#[test]
fn a_panic_in_a_score_or_a_yield_is_an_error() {
    assert!(error_of(tree!(w { utility_selector { #[score = boom::<f64>()] success } })).is_panic());
    assert!(error_of(tree!(w -> u8 { success; yield boom() })).is_panic());
}

#[test]
fn a_panic_in_default_fails_the_leaf_before_it_is_called() {
    #[action]
    fn with_state(w: &mut World, #[state] _state: &mut Unmakeable) {
        w.note("called");
    }
    #[action]
    fn with_memory(w: &mut World, #[memory] _memory: &mut Unmakeable) {
        w.note("called");
    }
    each_run_logs! { w;
        { with_state } => "?with_state E";
        { with_memory } => "?with_memory E";
    }
}

#[test]
fn a_panic_in_drop_is_reported_and_the_rest_is_still_cleaned_up() {
    #[action]
    async fn carries(_bomb: Bomb) {
        std::future::pending::<()>().await;
    }
    each_run_logs! { w;
        { holds_bomb(Status::Success); say("next") } => "?holds_bomb next S";
        { timeout(0s) { join { holds_bomb(Status::Running); act("a", "R") } } } => "+a ?holds_bomb !a T";
        { timeout(0s) { join { carries(Bomb); act("a", "R") } } } => "+a ?carries !a T";
        { finally(|w| w.note("last")) { let _bomb: Bomb = value(Bomb); say("next") } } => "next ?value last S";
    }
}

#[test]
fn a_panic_in_the_drop_of_memory_does_not_stop_a_reset() {
    #[action]
    fn remembers(_: &World, #[memory] _bomb: &mut Bomb) {}
    let (mut w, mut tree) = (World::default(), listening!(w { cooldown(1s) { remembers } }));
    assert_eq!(w.tick(&mut tree, 0), "S");
    tree.reset(&mut w);
    assert_eq!(w.drain().matches('?').count(), 1);
    assert_eq!(w.tick(&mut tree, 0), "S");
    tree.reset(&mut w);
}

#[test]
fn a_hook_that_panics_does_not_keep_the_others_from_running() {
    each_run_logs! { w;
        { timeout(0s) { finally(|w| w.note("last")) { join { finally(bad_hook) { halts_badly } act("a", "R") } } } }
            => "+a ?halts_badly ?finally !a last T";
        { guard(true, on_child_complete = |_, _| boom::<()>()) { success } say("next") } => "?guard next S";
    }
}

#[test]
fn a_panic_in_an_observer_counts_as_false() {
    let mut tree = listening!(w { guard({ w.plain == 0 || boom() }, observer_abort = self) { act("a", "R") } });
    let mut w = World::default();
    w.tick(&mut tree, 0);
    w.plain = 1;
    assert_eq!(w.tick(&mut tree, 1), "?guard !a E");
}

#[test]
fn a_panic_in_a_stamp_is_reported_and_the_guard_polls_instead() {
    struct Sensor(bool);

    impl Observable for Sensor {
        fn stamp(&self) -> Stamp {
            if self.0 { boom() } else { Stamp::new(0) }
        }
    }
    struct Plant {
        sensor: Sensor,
        is_safe: bool,
        panics: usize,
    }
    bt! {
        #[on_error(|plant, error| plant.panics += usize::from(error.is_panic()))]
        tree Watches(plant: Plant) { guard(plant.is_safe, observer_abort = self, observe = [plant.sensor]) { running } }
    }
    let (mut tree, mut plant) = (Watches::new(), Plant { sensor: Sensor(false), is_safe: true, panics: 0 });
    tree.tick(&mut plant, Time::ZERO);
    (plant.sensor.0, plant.is_safe) = (true, false);
    assert!(tree.tick(&mut plant, Time::ZERO).is_failure());
    assert_eq!(plant.panics, 1);
}

#[test]
fn a_panic_in_on_error_changes_nothing() {
    bt! { #[on_error(|_, _| boom::<()>())] tree Deaf(w: World) { act("a", "E") } }
    assert_eq!(World::default().tick(&mut listening!(w { selector { Deaf; say("next") } }), 0), "+a ?act next S");
}

#[test]
fn a_panic_in_the_formatting_of_an_error_is_caught() {
    struct Unprintable(std::marker::PhantomData<*const ()>);

    impl std::fmt::Debug for Unprintable {
        fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            boom()
        }
    }
    assert!(error_of(tree!(w { action(Err::<(), _>(Unprintable(std::marker::PhantomData))) })).is_panic());
}

#[test]
fn propagate_lets_the_panic_through_once_the_tree_is_halted() {
    bt! {
        tree Inner(w: World) { selector { act("b", "RPS"); say("recovered") } }

        #[panics(propagate)]
        #[on_error(heard)]
        tree Outer(w: World) { finally(|w| w.note("last")) { join { act("a", "R"); Inner; act("c", "R") } } }
    }
    let (mut w, mut tree) = (World::default(), Outer::new());
    assert_eq!(w.tick(&mut tree, 0), "+a +b +c R");
    assert_eq!(panic_of(|| w.tick(&mut tree, 1)), "b panicked");
    assert_eq!(w.drain(), ".a .b !a !c last");
    assert!(!tree.is_running());
    assert_eq!(w.tick(&mut tree, 2), "+a +b +c R");
}

#[test]
fn propagate_leaves_errors_as_they_are() {
    bt! { #[panics(propagate)] tree Errs(w: World) { act("a", "E") } }
    assert_eq!(World::default().tick(&mut Errs::new(), 0), "+a E");
}

#[test]
fn propagate_runs_every_hook_before_a_hooks_panic_goes_on() {
    bt! { #[panics(propagate)] tree Hooks(w: World) { join { halts_badly; halts_badly; act("a", "R") } } }
    let (mut w, mut tree) = (World::default(), Hooks::new());
    w.tick(&mut tree, 0);
    assert_eq!(panic_of(|| tree.halt(&mut w)), "boom");
    assert_eq!(w.halt(&mut tree), "!a");
}

#[test]
fn the_outermost_tree_decides_about_panics_and_a_dyn_tree_is_one() {
    bt! {
        #[panics(propagate)] tree Fragile(w: World) { selector { act("a", "P"); say("recovered") } }
    }
    each_run_logs! { w;
        { Fragile } => "+a ?act recovered S";
        { dyn(Box::new(Fragile::new()) as Box<dyn Tree<World>>) } => "+a ?dyn E";
    }
}

#[test]
fn a_tree_with_no_room_for_errors_keeps_that_a_child_has_panicked() {
    #[action]
    fn wild(_: &World) -> bool {
        boom()
    }
    let (mut tree, mut w) = (listening!(w { selector { wild; { wait(1ms); failure } } }), World::default());
    assert_eq!(w.tick(&mut tree, 0), "?wild R");
    let error = tree.tick(&mut w, Time::from_millis(1)).error().unwrap().clone();
    assert_eq!((error.is_panic(), error.node(), w.drain()), (true, "selector", String::new()));
    assert!(error.to_string().ends_with("`on_error` or the log was told then which and why"), "{error}");
}
