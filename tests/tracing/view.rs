//! The read-only view of a live tree.

use bt_runtime::prelude::*;
use bt_runtime::trace::LastPoll;
use std::rc::{Rc, Weak};
use test_world::*;

bt! {
    tree Sentry(w: World) {
        selector {
            #[name = "keyed"] guard(bb_key_exists(w.target), observer_abort = both) { running }
            #[name = "paced"] guard(counted, observer_abort = lower_priority, polling_rate = 5ms) { running }
            #[name = "gate"] guard(w.plain == 0) { parallel { Rest; success; wait(1s) } }
        }
    }

    tree Rest(w: World) { #[name = "calm"] guard(!*w.b, observer_abort = self) { running } }
}

#[test]
fn a_plain_tree_shows_its_running_path_through_parallels_and_subtrees() {
    let (mut tree, mut w) = (Sentry::new(), World::default());
    assert_eq!(tree.inspect(&w).running().count(), 0);
    w.tick(&mut tree, 0);
    let view = tree.inspect(&w);
    assert_eq!(
        view.running_leaves().map(|leaf| leaf.to_string()).collect::<Vec<_>>(),
        ["Sentry > selector > gate > parallel > Rest > calm > running", "Sentry > selector > gate > parallel > wait"]
    );
    assert!(view.is_running("Rest") && !view.is_running("keyed"));
}

#[test]
fn each_guard_says_how_it_stands() {
    let (mut tree, mut w) = (Sentry::new(), World::default());
    w.tick(&mut tree, 0);
    let view = tree.inspect(&w);
    let guards = view.guards().map(|guard| (guard.node.name(), guard.child_active, guard.is_armed(), guard.trigger));
    let expected = [
        ("keyed", false, true, Trigger::Signals),
        ("paced", false, true, Trigger::Polling),
        ("gate", true, false, Trigger::Never),
        ("calm", true, false, Trigger::Polling),
    ];
    assert_eq!(guards.collect::<Vec<_>>(), expected);
    assert_eq!(w.evaluations.get(), 1, "looking evaluates no condition");
}

#[test]
fn a_traced_tree_adds_the_last_polls() {
    let (mut tree, mut w) = (Traced::new(Sentry::new(), ()), World::default());
    w.ticks(&mut tree, 8);
    let view = tree.inspect(&w);
    assert_eq!(view.guard("paced").unwrap().last_poll, Some(LastPoll { holds: false, time: Time::from_millis(5) }));
    let printed = "\
> Sentry
>   selector
      keyed: guard(bb_key_exists(w.target), observer_abort = both)  [signalled, armed]
        running
      paced: guard(counted, observer_abort = lower_priority, polling_rate = 5ms)  [polled, armed, false at 5ms]
        running
>     gate: guard(w.plain == 0)
>       parallel
>         Rest
>           calm: guard(!*w.b, observer_abort = self)  [polled, true at 7ms]
>             running
          success
>         wait(1s)";
    assert_eq!(view.to_string(), printed);
}

#[test]
fn arming_tells_why_an_observer_has_not_fired() {
    let mut w = World::default();
    let mut tree =
        tree!(w { selector { guard(*w.a, observer_abort = lower_priority) { guard(*w.b) { running } }; running } });
    let mut arming_with = |a| {
        w.a.set(a);
        w.tick(&mut tree, 0);
        tree.inspect(&w).guards().next().unwrap().arming
    };
    assert_eq!([true, false, true].map(&mut arming_with), [Arming::WhileTrue, Arming::WhileFalse, Arming::Pending]);
}

#[test]
fn a_weak_handle_is_polled_while_it_may_die() {
    bt! { tree Follow(foe: Key<Weak<()>>) { guard(bb_key_exists(*foe), observer_abort = self) { running } } }
    let alive = Rc::new(());
    let (mut tree, mut foe) = (Follow::new(), Key::new(Rc::downgrade(&alive)));
    tree.tick(&mut foe, Time::ZERO);
    assert_eq!(tree.inspect(&foe).guards().next().unwrap().trigger, Trigger::Polling);
}

#[test]
fn looking_does_not_reach_for_the_signals_of_a_guard_that_is_not_watching() {
    #[derive(Default)]
    struct Squad(std::cell::Cell<u32>, Key<bool>);

    impl Squad {
        fn leader(&self) -> &Key<bool> {
            self.0.set(self.0.get() + 1);
            &self.1
        }
    }

    bt! { tree Obey(squad: Squad) { guard(true, observe = [squad.leader()], observer_abort = self) { running } } }
    let squad = Squad::default();
    assert_eq!(Obey::new().inspect(&squad).guards().next().unwrap().trigger, Trigger::Signals);
    assert_eq!(squad.0.get(), 0);
}

#[test]
fn the_features_add_nothing_to_a_tree() {
    bt! { tree Polled(w: World) { selector { guard(*w.a, observer_abort = both) { running }; running } } }
    assert_eq!(size_of::<Polled>(), 2);
}

#[test]
fn a_tree_that_is_stopping_shows_its_clean_up_and_is_heard_halted_when_that_ends() {
    struct Halts(Vec<String>);

    impl Tracer for Halts {
        fn hear(&mut self, event: &TraceEvent<'_>) {
            self.0.extend(matches!(event.kind, TraceKind::Halted).then(|| event.node.name().to_owned()));
        }
    }

    let tree = tree!(w { try { running } undo { wait(1ms) } });
    let (mut tree, mut w) = (Traced::new(tree, Halts(Vec::new())), World::default());
    w.tick(&mut tree, 0);
    assert!(tree.stop(&mut w, Time::ZERO).is_running());
    let leaves: Vec<_> = tree.inspect(&w).running_leaves().map(|leaf| leaf.to_string()).collect();
    assert_eq!(leaves, ["Subject > try > wait"]);
    assert_eq!(tree.tracer_mut().0, ["running"]);
    assert_eq!(w.tick(&mut tree, 1), "F");
    assert_eq!(tree.tracer_mut().0, ["running", "try", "Subject"]);
}
