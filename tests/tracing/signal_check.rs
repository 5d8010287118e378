use bt_runtime::prelude::*;
use test_world::*;

bt! {
    tree Forgetful(w: World) {
        selector {
            #[allow(deprecated, reason = "the list is meant to be incomplete")]
            guard(*w.hp > w.plain, observer_abort = both, observe = [w.hp]) { act("fight", "R") }
            act("idle", "R")
        }
    }
}

#[test]
fn a_missed_change_is_reported_once_and_not_acted_on() {
    let (mut tree, mut w) = (Traced::new(Forgetful::new(), (SignalCheck::new(), Recorder::new(99))), World::default());
    w.tick(&mut tree, 0);
    w.plain = -1;
    assert_eq!([w.tick(&mut tree, 7), w.tick(&mut tree, 8)], [".idle R", ".idle R"]);

    let (check, recorder) = tree.tracer();
    let message = "tests/tracing/signal_check.rs:8:13: the condition of \
        `guard(*w.hp > w.plain, observer_abort = both, observe = [w.hp])` changed by 7ms with no signal: \
        add what it reads to `observe`";
    assert_eq!(check.missed().collect::<Vec<_>>(), [message]);
    assert_eq!(recorder.events().filter(|event| event.kind == TraceKind::MissedSignal).count(), 1);
}

#[test]
#[should_panic(expected = "with no signal")]
fn a_running_guard_is_checked_too() {
    let (mut tree, mut w) = (Traced::new(Forgetful::new(), SignalCheck::new()), World::default());
    w.hp.set(5);
    w.tick(&mut tree, 0);
    w.plain = 9;
    w.tick(&mut tree, 1);
    tree.tracer().assert_none_missed();
}

#[test]
fn signalled_changes_and_slow_polls_are_not_reported() {
    let mut w = World::default();
    let tree = tree!(w {
        selector {
            guard(w.plain > 0, observer_abort = both, polling_rate = 1s) { running }
            guard(*w.a, observe = [w.a], observer_abort = both) { running }
            running
        }
    });
    let mut tree = Traced::new(tree, SignalCheck::new());
    for millis in 0..9 {
        w.tick(&mut tree, millis);
        w.plain = 1;
        w.a.set(millis % 4 < 2);
    }
    tree.tracer().assert_none_missed();
}

#[test]
fn other_tracers_cause_no_extra_evaluations() {
    let mut w = World::default();
    let tree = tree!(w { selector { guard(counted, observe = [w.a], observer_abort = both) { running }; running } });
    w.ticks(&mut Traced::new(tree, Coverage::new()), 5);
    assert_eq!(w.evaluations.get(), 1);
}
