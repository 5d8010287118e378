//! An `Err` in user code. In a log, `?name` is a call of the `#[on_error]` hook.

use crate::support::{breathe, error_of, heard, listening};
use anyhow::Context as _;
use bt_runtime::prelude::*;
use std::error::Error;
use std::io::{self, ErrorKind};
use std::num::ParseIntError;
use std::rc::Rc;
use test_world::{World, act, say, shaky, tree};

#[derive(Debug, thiserror::Error)]
enum StoreError {
    #[error("the disk failed")]
    Disk(#[from] io::Error),
    #[error("the store is full")]
    Full,
}

fn denied() -> io::Result<()> {
    Err(io::Error::new(ErrorKind::PermissionDenied, "keep out"))
}

/// The error of a leaf with this return type and body.
macro_rules! error_from {
    ($ty:ty { $($body:tt)* }) => {{
        #[action]
        fn leaf() -> $ty { $($body)* }
        error_of(tree!(w { leaf }))
    }};
}

fn io_kind(error: &ControlFlowError) -> Option<ErrorKind> {
    error.downcast_ref::<io::Error>().map(io::Error::kind)
}

fn broken(_: &mut World) -> Result<(), &'static str> {
    Err("the hook broke")
}

#[test]
fn an_io_error_can_be_downcast() {
    let error = error_from!(io::Result<u8> { denied()?; Ok(1) });
    assert_eq!(io_kind(&error), Some(ErrorKind::PermissionDenied));
    assert!(error.downcast_ref::<ParseIntError>().is_none());
    assert!(error.source().unwrap().is::<io::Error>());
    assert!(!error.is_panic());
}

#[test]
fn a_thiserror_error_can_be_downcast_and_keeps_its_causes() {
    let error = error_from!(
        Result < u8,
        StoreError > {
            denied()?;
            Ok(1)
        }
    );
    assert!(matches!(error.downcast_ref(), Some(StoreError::Disk(_))));
    assert_eq!(io_kind(&error), None);
    assert_eq!(error.find::<io::Error>().unwrap().kind(), ErrorKind::PermissionDenied);
    assert!(error.to_string().ends_with(": the disk failed"));
    assert!(format!("{error:#}").ends_with(": the disk failed: keep out"));
    assert!(format!("{error:?}").contains("keep out"));
}

#[test]
fn an_anyhow_error_shows_what_is_inside() {
    let error = error_from!(anyhow::Result<u8> { denied().context("saving")?; Ok(1) });
    assert_eq!(io_kind(&error), Some(ErrorKind::PermissionDenied));
    assert_eq!(error.downcast_ref::<anyhow::Error>().unwrap().to_string(), "saving");
    assert!(format!("{error:#}").ends_with(": saving: keep out"));

    let error = error_from!(anyhow::Result<u8> { Err(StoreError::Full).context("saving") });
    assert!(matches!(error.find(), Some(StoreError::Full)));
}

#[test]
fn a_boxed_error_shows_what_is_inside() {
    let error = error_from!(Result<u8, Box<dyn Error + Send + Sync>> { Ok("x".parse()?) });
    assert!(error.downcast_ref::<ParseIntError>().is_some());
    let error = error_from!(Result<u8, Box<dyn Error + Send + Sync>> { Err(StoreError::Full.into()) });
    assert!(matches!(error.find(), Some(StoreError::Full)));
    let error = error_from!(Result<u8, Box<dyn Error>> { denied()?; Ok(1) });
    assert_eq!(io_kind(&error), Some(ErrorKind::PermissionDenied));
}

#[test]
fn an_error_needs_only_debug() {
    #[derive(Debug, PartialEq)]
    struct Code(u8);
    let error = error_from!(Result < (), Code > { Err(Code(7)) });
    assert_eq!(error.downcast_ref(), Some(&Code(7)));
    assert!(error.to_string().ends_with(": Code(7)"));
}

#[test]
fn an_error_that_cannot_be_kept_leaves_its_text() {
    #[action]
    fn borrowing(w: &World) -> Result<(), &[String]> {
        Err(&w.log)
    }
    let text = |error: ControlFlowError| error.downcast_ref::<String>().cloned().unwrap();
    assert_eq!(text(error_of(tree!(w { borrowing }))), "[]");
    assert_eq!(text(error_from!(Result < (), Rc < str >> { Err("local".into()) })), "local");
    assert_eq!(text(error_from!(Result<(), Box<dyn Error>> { Err(StoreError::Full.into()) })), "the store is full");
}

#[test]
fn an_error_is_kept_whole_though_the_value_borrows_or_is_generic() {
    #[action]
    fn borrowing(w: &World) -> Result<&[String], io::Error> {
        denied().map(|()| &w.log[..])
    }
    #[action]
    fn generic<T>(_: &World, value: T) -> io::Result<T> {
        denied().map(|()| value)
    }
    assert_eq!(io_kind(&error_of(tree!(w { borrowing }))), Some(ErrorKind::PermissionDenied));
    assert_eq!(io_kind(&error_of(tree!(w { generic(1) }))), Some(ErrorKind::PermissionDenied));
}

#[test]
fn async_actions_conditions_and_inline_leaves_keep_their_errors_too() {
    #[action]
    async fn save() -> anyhow::Result<()> {
        Ok(denied()?)
    }
    #[condition]
    fn may_save(_: &World) -> io::Result<bool> {
        denied().map(|()| true)
    }
    let errors = [
        error_of(tree!(w { save })),
        error_of(tree!(w { guard(may_save()) { success } })),
        error_of(tree!(w { action(denied()) })),
    ];
    assert_eq!(errors.each_ref().map(ControlFlowError::node), ["save", "may_save", "action"]);
    assert_eq!(errors.each_ref().map(io_kind), [Some(ErrorKind::PermissionDenied); 3]);
}

#[test]
fn the_message_names_the_leaf_and_its_place() {
    let line = line!() + 1;
    bt! { tree Deploy(w: World) { selector { failure; #[name = "upload"] retry(1) { act("a", "E") } } } }
    let error = error_of(Deploy::new());
    let location = error.location().unwrap();
    assert_eq!((error.node(), location.file, location.line), ("act", file!(), line));
    assert_eq!(
        error.to_string(),
        format!("`act` failed at Deploy > selector > upload > act ({location}): a went wrong")
    );
}

#[test]
fn an_error_in_a_subtree_is_placed_there() {
    bt! { tree Inner(w: World) { inverter { act("a", "E") } } }
    assert!(error_of(tree!(w { success; Inner })).to_string().starts_with("`act` failed at Inner > inverter > act ("));
}

#[test]
fn a_failure_passes_through_a_question_mark() {
    fn main() -> anyhow::Result<()> {
        match tree!(w { action(denied()) }).run_blocking(&mut World::default()) {
            Outcome::Failure(failure) => Err(failure)?,
            _ => Ok(()),
        }
    }
    let error = main().unwrap_err();
    assert!(error.to_string().starts_with("`action` failed at Subject > action"));
    assert!(error.root_cause().is::<io::Error>());
}

#[test]
fn negating_a_condition_never_turns_an_error_into_true() {
    let mut w = World::default();
    w.plain = -1;
    assert_eq!(w.tick(&mut tree!(w { guard(!shaky()) { say("in") } }), 0), "E");
    assert_eq!(w.tick(&mut tree!(w { guard(shaky(), invert) { say("in") } }), 0), "E");
    assert_eq!(w.tick(&mut tree!(w { condition(shaky() || true) }), 0), "E");
    assert_eq!(w.tick(&mut tree!(w { decision(!shaky()) { say("then") } else { say("else") } }), 0), "E");
    assert_eq!(w.tick(&mut tree!(w { repeat_until(shaky()) { say("in") } }), 0), "E");
    assert_eq!(w.tick(&mut tree!(w { do_while(!shaky()) { say("in") } }), 0), "in E");
    assert_eq!(w.tick(&mut tree!(w { wait_until(!shaky()) }), 0), "E");
}

#[test]
fn inverter_and_retry_until_failed_pass_an_error_on() {
    assert_eq!(World::default().tick(&mut tree!(w { inverter { act("a", "E") } }), 0), "+a E");
    assert_eq!(World::default().ticks(&mut tree!(w { retry_until_failed { act("a", "SE") } }), 2), "+a R | +a E");
}

#[test]
fn an_error_that_was_recovered_from_taints_no_later_failure() {
    let mut tree = tree!(w { always_success { act("a", "E") } inverter { act("b", "F") } failure });
    assert_eq!(World::default().tick(&mut tree, 0), "+a +b F");
}

#[test]
fn an_observer_that_errs_counts_as_false_inverted_or_not() {
    let mut w = World::default();
    let mut own = listening!(w { guard(shaky(), invert, observer_abort = self) { act("a", "R") } });
    assert_eq!(w.tick(&mut own, 0), "+a R");
    w.plain = -1;
    assert_eq!(w.tick(&mut own, 1), "?shaky !a E");

    let mut later = listening!(w { selector { guard(shaky(), invert, observer_abort = lower_priority) { say("in") } act("b", "R") } });
    assert_eq!(w.ticks(&mut later, 2), "?shaky +b R | ?shaky .b R");
    w.plain = 0;
    assert_eq!(w.tick(&mut later, 2), "!b in S");
}

#[test]
fn a_failing_composite_reports_the_failure_that_decided_it() {
    let cause = |error: ControlFlowError| error.downcast_ref::<String>().cloned().unwrap();
    assert_eq!(cause(error_of(tree!(w { selector { act("a", "E"); act("b", "E") } }))), "b went wrong");
    assert_eq!(cause(error_of(tree!(w { parallel(wait_all) { act("a", "E"); act("b", "E") } }))), "a went wrong");
    let second = tree!(w { parallel(success_threshold = 2, wait_all) { act("a", "E"); act("b", "E"); act("c", "E") } });
    assert_eq!(cause(error_of(second)), "b went wrong");
    assert_eq!(World::default().tick(&mut tree!(w { selector { act("a", "E"); failure } }), 0), "+a E");
}

#[test]
fn clean_up_does_not_replace_the_failure_that_decided() {
    let tree = tree!(w { finally(broken) { join { finally(broken) { running } act("a", "E") } } });
    assert_eq!(error_of(tree).node(), "act");
    assert_eq!(World::default().tick(&mut tree!(w { timeout(0s) { finally(broken) { running } } }), 0), "T");
}

#[test]
fn on_error_hears_of_each_error_once_even_if_it_is_recovered_from() {
    let mut recovers = listening!(w { selector { retry(2) { act("a", "E") } say("ok") } });
    assert_eq!(World::default().ticks(&mut recovers, 2), "+a ?act R | +a ?act ok S");
    let mut fails = listening!(w { timeout(1s) { join { inverter { act("a", "E") } } } });
    assert_eq!(World::default().tick(&mut fails, 0), "+a ?act E");
}

#[test]
fn on_error_does_not_hear_of_plain_failures_or_timeouts() {
    assert_eq!(World::default().tick(&mut listening!(w { selector { failure; timeout(0s) { running } } }), 0), "T");
}

#[test]
fn on_error_hears_of_errors_in_hooks_which_change_no_result() {
    assert_eq!(World::default().tick(&mut listening!(w { finally(broken) { success } }), 0), "?finally S");
}

bt! {
    tree Stumbles(w: World) { selector { act("a", "E"); finally(broken) { act("b", "RE") } } }

    #[on_error(|w, _| w.note("inner"))]
    tree Listens(w: World) { act("a", "E") }
}

fn boxed(tree: impl Tree<World> + 'static) -> Box<dyn Tree<World>> {
    Box::new(tree)
}

#[test]
fn on_error_hears_the_same_from_a_subtree_and_from_a_dyn_tree() {
    let trees = [boxed(listening!(w { Stumbles })), boxed(listening!(w { dyn(boxed(Stumbles::new())) }))];
    for mut tree in trees {
        assert_eq!(World::default().ticks(&mut tree, 2), "+a ?act +b R | .b ?act ?finally E");
        let mut w = World::default();
        w.tick(&mut tree, 0);
        assert_eq!(w.halt(&mut tree), "!b ?finally");
    }
}

#[test]
fn nested_on_error_hooks_each_hear_once_the_innermost_first() {
    assert_eq!(World::default().tick(&mut listening!(w { Listens }), 0), "+a inner ?act E");
    assert_eq!(World::default().tick(&mut listening!(w { dyn(boxed(Listens::new())) }), 0), "+a inner ?act E");
    assert_eq!(World::default().tick(&mut tree!(w { always_success { Listens } act("b", "E") }), 0), "+a inner +b E");
}

#[test]
fn on_error_hears_once_from_a_tree_written_by_hand() {
    struct ByHand;

    impl Tree<World> for ByHand {
        fn tick(&mut self, _: &mut World, _: Time) -> Outcome {
            ControlFlowError::new(StoreError::Full).into()
        }
        fn halt(&mut self, _: &mut World) {}
        fn reset(&mut self, _: &mut World) {}
        fn next_wake(&self, _: &World) -> Wake {
            Wake::Now
        }
    }
    bt! { #[on_error(heard)] tree Host(w: World) { dyn(boxed(ByHand)) } }
    assert_eq!(World::default().tick(&mut Host::new(), 0), "?dyn E");
    assert_eq!(error_of(Host::new()).node(), "dyn");
}

#[test]
fn retry_goes_on_only_while_when_agrees() {
    #[action]
    async fn connect(attempt: i32) -> io::Result<()> {
        breathe().await;
        Err(if attempt < 3 { ErrorKind::ConnectionReset } else { ErrorKind::NotFound }.into())
    }
    fn is_transient(failure: &Failure) -> bool {
        failure.error().and_then(io_kind) == Some(ErrorKind::ConnectionReset)
    }
    let mut w = World::default();
    let outcome =
        tree!(w { retry(9, when = is_transient) { connect({ w.plain += 1; w.plain }) } }).run_blocking(&mut w);
    assert_eq!((w.plain, outcome.error().and_then(io_kind)), (3, Some(ErrorKind::NotFound)));
}

#[test]
fn when_can_tell_a_timeout_from_other_failures() {
    let mut tree = tree!(w { retry(9, when = Failure::is_timeout) { timeout(0s) { act("a", "RRF") } } });
    assert_eq!(World::default().ticks(&mut tree, 3), "+a !a R | +a !a R | +a F");
}

#[test]
fn a_timeout_is_no_error_and_stays_a_timeout_on_its_way_up() {
    bt! { tree Slow(w: World) { timeout(0s) { running } } }
    let outcome = tree!(w { join { retry(1) { Slow } } }).tick(&mut World::default(), Time::ZERO);
    assert!(outcome.is_timeout() && outcome.error().is_none());
    assert_eq!(World::default().tick(&mut tree!(w { dyn(boxed(Slow::new())) }), 0), "T");
    assert_eq!(World::default().tick(&mut tree!(w { inverter { Slow } }), 0), "S");
    assert_eq!(World::default().tick(&mut tree!(w { timeout(0s) { failure } }), 0), "F");
}

#[test]
fn a_backoff_or_margin_that_is_negative_or_nan_is_an_error() {
    bt! {
        tree Retries(factor: f64) { selector { retry(2, pause = 1s, backoff = *factor) { failure } { wait(1ms); failure } } }
        tree Ranks(margin: f64) { utility_selector(reactive, margin = *margin) { #[score = 1] running; #[score = 0] running } }
    }
    fn second_tick(mut tree: impl Tree<f64>, mut value: f64) -> Option<String> {
        tree.tick(&mut value, Time::ZERO);
        let error = tree.tick(&mut value, Time::from_millis(1)).error()?.to_string();
        Some(error.rsplit_once(": ")?.1.to_owned())
    }
    for (value, fault) in [(-0.5, Some("negative")), (f64::NAN, Some("NaN")), (-0.0, None), (f64::INFINITY, None)] {
        let expected = |option| fault.map(|fault| format!("`{option}` is {fault}, but must be 0 or more"));
        assert_eq!(second_tick(Retries::new(), value), expected("backoff"));
        assert_eq!(second_tick(Ranks::new(), value), expected("margin"));
    }
}
