//! What tracers and views say of reactive nodes, kept places, events and clean-up that takes time.

use bt_runtime::prelude::*;
use test_world::*;

/// The events of the last tick, other than entries and ends.
fn news<T>(tree: &Traced<T, (Recorder, Coverage)>, tick: u64) -> Vec<String> {
    let events = tree.tracer().0.events().filter(|event| event.tick == tick);
    let news = events.filter(|event| !matches!(event.kind, TraceKind::Entered | TraceKind::Ended(_)));
    news.map(|event| format!("{} {}", event.node.name(), event.kind)).collect()
}

fn tally<T>(tree: &Traced<T, (Recorder, Coverage)>, name: &str) -> bt_runtime::trace::Tally {
    tree.tracer().1.tallies().find(|(node, _)| node.name() == name).unwrap().1
}

macro_rules! traced {
    ($tree:expr) => {
        (Traced::new($tree, (Recorder::new(999), Coverage::new())), World::default())
    };
}

#[test]
fn a_reactive_selector_switches_and_passes_over() {
    let (mut tree, mut w) = traced!(tree!(w { selector(reactive) { guard(*w.a) { act("x", "F") } running } }));
    w.tick(&mut tree, 0);
    w.a.set(true);
    w.ticks(&mut tree, 2);
    assert_eq!(news(&tree, 2), ["guard switches", "running halted", "guard is passed over"]);
    assert_eq!(news(&tree, 3), [""; 0]);
    assert_eq!([tally(&tree, "guard").aborts, tally(&tree, "guard").passed_over], [1, 1]);
}

#[test]
fn a_switch_and_a_sequence_say_so_of_themselves() {
    let (mut tree, mut w) = traced!(tree!(w {
        sequence(reactive) { condition(!*w.b); switch(*w.a, reactive) { false => running, true => wait(1s) } }
    }));
    w.tick(&mut tree, 0);
    w.a.set(true);
    w.tick(&mut tree, 1);
    w.b.set(true);
    w.tick(&mut tree, 2);
    assert_eq!(news(&tree, 2), ["switch switches", "running halted"]);
    assert_eq!(news(&tree, 3), ["sequence switches", "wait halted", "switch halted"]);
}

#[test]
fn a_kept_place_is_told_and_shown() {
    let (mut tree, mut w) = traced!(tree!(w {
        selector(reactive) { guard(*w.a, observer_abort = self) { running } sequence(resume) { success; wait(1s) } }
    }));
    w.tick(&mut tree, 0);
    assert_eq!(tree.inspect(&w).kept_places().count(), 0);
    w.a.set(true);
    w.tick(&mut tree, 1);
    assert_eq!(news(&tree, 2), ["guard switches", "wait halted", "sequence keeps its place", "sequence halted"]);
    let view = tree.inspect(&w);
    assert!(view.kept_places().map(|(sequence, place)| [sequence.name(), place.name()]).eq([["sequence", "wait"]]));
    assert!(
        view.to_string().ends_with("      sequence(resume)  [goes on at wait]\n        success\n        wait(1s)"),
        "{view}"
    );

    w.a.set(false);
    w.tick(&mut tree, 2);
    assert_eq!(news(&tree, 3).last().unwrap(), "sequence goes on from its place");
    assert_eq!(tree.inspect(&w).kept_places().count(), 0);
    assert_eq!([tally(&tree, "sequence").paused, tally(&tree, "sequence").resumed], [1, 1]);
}

#[test]
fn a_wait_for_a_section_is_told_once() {
    let (mut tree, mut w) = traced!(tree!(w { timeout(1ms) { sequence(uninterruptible) { wait(5ms) } running } }));
    assert_eq!(w.ticks(&mut tree, 6), "R | R | R | R | R | T");
    assert_eq!(news(&tree, 2), ["timeout waits for a section"]);
    assert_eq!(tally(&tree, "timeout").waited, 1);
}

#[test]
fn the_node_that_uses_an_event_up_is_named() {
    #[action]
    fn key(#[event] key: Option<&char>) -> Status {
        if key.is_some() { Status::Success } else { Status::Running }
    }
    bt! { #[event(char)] tree Keys(w: World) { #[name = "first"] key; key } }
    let (mut tree, mut w) = traced!(Keys::new());
    assert!(tree.process(&mut w, Time::ZERO, &'x').is_running());
    assert_eq!(news(&tree, 1), ["first uses the event up"]);
    assert_eq!(tally(&tree, "first").events_used, 1);
}

#[action(on_halt = |w: &mut World| if *w.c { Status::Success } else { Status::Running })]
fn drive(_: &World) -> Status {
    Status::Running
}

bt! { tree Trip(w: World) { parallel { drive; running } } }

#[test]
fn what_is_stopping_is_told_once_and_shown() {
    let (mut tree, mut w) = traced!(tree!(w { parallel { guard(!*w.a, observer_abort = self) { Trip } wait(1s) } }));
    let stopping =
        |view: bt_runtime::trace::View| view.stopping().map(|node| node.name()).collect::<Vec<_>>().join(" ");
    w.tick(&mut tree, 0);
    assert_eq!(stopping(tree.inspect(&w)), "");
    w.a.set(true);
    w.ticks(&mut tree, 2);
    assert_eq!(news(&tree, 2), ["guard aborts (self)", "drive is stopping", "running halted"]);
    assert_eq!(news(&tree, 3), [""; 0]);
    assert_eq!(stopping(tree.inspect(&w)), "Trip parallel drive");

    assert!(tree.stop(&mut w, Time::ZERO).is_running());
    assert_eq!(stopping(tree.inspect(&w)), "Subject parallel guard Trip parallel drive");
    assert!(tree.inspect(&w).to_string().starts_with("! Subject\n!   parallel\n"));
    w.c.set(true);
    assert!(tree.tick(&mut w, Time::ZERO).is_stopped());
    assert_eq!(news(&tree, 5)[0], "drive halted");
    assert_eq!(stopping(tree.inspect(&w)), "");
    assert_eq!([tally(&tree, "drive").slow_halts, tally(&tree, "drive").halted], [1, 1]);
}
