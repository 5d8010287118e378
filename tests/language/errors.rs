//! Which error a composite fails with, and who hears of errors.

use bt_runtime::Step;
use bt_runtime::prelude::*;
use std::cell::RefCell;
use test_world::*;

/// The error that a run ends with.
fn error_of<V>(mut tree: impl Tree<World, V>) -> Option<String> {
    let mut world = World::default();
    let end =
        (0..9).map(|millis| tree.tick(&mut world, Time::from_millis(millis))).find(|outcome| !outcome.is_running());
    let Some(Outcome::Failure(failure)) = end else { panic!("it did not fail: {}", world.drain()) };
    failure.error().map(|error| error.downcast_ref::<String>().unwrap().clone())
}

#[control]
fn each_in_turn(w: &mut World, children: &mut impl Children<World>) -> Status {
    for index in 0..children.len() {
        children.tick(index, w);
    }
    Status::Failure
}

#[test]
fn a_composite_that_fails_keeps_a_childs_error() {
    let errors = [
        error_of(tree!(w { selector { act("a", "E"); always_failure { say("rollback") } } })),
        error_of(tree!(w { selector { act("a", "E"); act("b", "RRF") } })),
        error_of(tree!(w { selector { act("a", "E"); timeout(2ms) { running } } })),
        error_of(tree!(w { selector(reactive) { act("a", "E"); act("b", "RF") } })),
        error_of(tree!(w { random_selector { failure; act("a", "E"); failure } })),
        error_of(tree!(w { utility_selector { #[score = 1] failure; #[score = 2] act("a", "E") } })),
        error_of(tree!(w { sequence(success_threshold = 1) { act("a", "E"); failure } })),
        error_of(tree!(w { parallel(success_threshold = 1) { act("a", "E"); act("b", "RF") } })),
        error_of(tree!(w { parallel(wait_all) { failure; act("a", "RE") } })),
        error_of(tree!(w { each_in_turn { act("a", "E"); success } })),
        error_of(tree!(w { inverter { selector { act("a", "E"); failure } } })),
    ];
    assert_eq!(errors, [(); 11].map(|()| Some("a went wrong".to_owned())));
}

#[test]
fn of_several_errors_it_keeps_the_last() {
    let tree = tree!(w { selector { act("a", "E"); act("b", "E"); failure } });
    assert_eq!(error_of(tree).as_deref(), Some("b went wrong"));
}

#[test]
fn an_error_is_forgotten_once_it_has_been_recovered_from() {
    assert_eq!(error_of(tree!(w { selector { act("a", "E"); success } failure })), None);
    assert_eq!(error_of(tree!(w { selector { always_failure { always_success { act("a", "E") } } failure } })), None);
    let mut tree = tree!(w { selector { act("a", "EF"); failure } });
    assert_eq!(World::default().ticks(&mut tree, 2), "+a E | +a F");

    let (mut world, mut tree) = (World::default(), tree!(w { selector { act("a", "EF"); act("b", "RF") } }));
    assert_eq!(
        [world.tick(&mut tree, 0), world.halt(&mut tree), world.tick(&mut tree, 1)],
        ["+a +b R", "!b", "+a +b F"]
    );
}

thread_local!(static LOGGED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        LOGGED.with_borrow_mut(|logged| logged.push(format!("{} {}", record.level(), record.args())));
    }

    fn flush(&self) {}
}

fn logged(run: impl FnOnce(&mut World)) -> Vec<String> {
    _ = log::set_logger(&Logger);
    log::set_max_level(log::LevelFilter::Trace);
    LOGGED.take();
    run(&mut World::default());
    LOGGED.take()
}

bt! {
    tree Inner(w: World) { act("a", "E") }

    #[on_error(|w, _| w.note("heard"))]
    tree Listening(w: World) { Inner; }

    #[on_error(|w, _| w.note("heard"))]
    tree Choosing(w: World) { dyn(Box::new(Inner::new())) }
}

#[test]
fn each_error_that_nothing_hears_is_logged_once() {
    let lines = logged(|w| _ = w.ticks(&mut tree!(w { forever { selector { Inner; failure } } }), 3));
    assert_eq!(lines.len(), 3, "{lines:?}");
    assert!(lines.iter().all(|line| line.starts_with("WARN ") && line.contains("a went wrong")), "{lines:?}");
    assert_eq!(logged(|w| _ = w.tick(&mut tree!(w { dyn(Box::new(Inner::new())) }), 0)).len(), 1);
}

#[test]
fn an_error_that_is_heard_is_not_logged() {
    let lines = logged(|w| {
        assert_eq!(w.tick(&mut Listening::new(), 0), "+a heard E");
        assert_eq!(w.tick(&mut Choosing::new(), 0), "+a heard E");
        assert_eq!(w.tick(&mut tree!(w { Listening }), 0), "+a heard E");
        Inner::new().tick_with(w, &mut Step::new(Time::ZERO).on_error(&mut |w: &mut World, _| w.note("heard")));
        assert_eq!(w.drain(), "+a heard");
    });
    assert_eq!(lines, [""; 0]);
}
