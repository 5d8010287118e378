//! What must hold for every tree, in every world.

use crate::comparison::{Verdict, compare, history, line};
use crate::saving::Format;
use crate::subject::{Extra, Subject, for_each_tree};
use bt_runtime::save::SaveErrorKind;
use bt_runtime::{Time, Wake};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{self, Poll, Waker};
use test_model::scenario::{Call, Scenario};
use test_model::stage::Entry;
use test_model::syntax::{Hook, Kind, Tree};
use test_model::twins::Twin;
use test_random::cleanups::Cleanups;
use test_random::lifetimes::Lifetimes;
use test_random::player::{Record, interpret, play, play_by, play_together};

#[test]
fn compiled_and_interpreted_traces_agree() {
    for_each_tree(|subject, tree| {
        subject.scenarios(100).try_for_each(|scenario| {
            let compiled = play(tree, &scenario, (subject.agent)());
            compare(&scenario, &interpret(tree, &scenario, &compiled), &compiled)
        })
    });
}

/// Lets a fresh copy of `checker` follow the trace in each world.
fn follow<C: Clone>(subject: &Subject, tree: &Tree, checker: C, step: fn(&mut C, &Record) -> Verdict) -> Verdict {
    subject.scenarios(40).try_for_each(|scenario| {
        let (trace, mut checker) = (play(tree, &scenario, (subject.agent)()), checker.clone());
        trace.iter().enumerate().try_for_each(|(index, record)| {
            let explain =
                |fault| format!("{}    then: {}\n{fault}\n", history(&scenario, &trace, index), line(Some(record)));
            step(&mut checker, record).map_err(explain)
        })
    })
}

#[test]
fn each_running_node_is_halted_exactly_once_and_has_stopped_before_anything_new_starts() {
    for_each_tree(|subject, tree| follow(subject, tree, Lifetimes::new(tree), Lifetimes::follow));
}

#[test]
fn each_clean_up_runs_exactly_once() {
    for_each_tree(|subject, tree| follow(subject, tree, Cleanups::new(tree), Cleanups::follow));
}

fn twins_agree(twin: Twin) {
    for_each_tree(|subject, tree| {
        let (Extra::Twin(rewritten), true) = (&subject.extra, Twin::for_seed(subject.seed) == Some(twin)) else {
            return Ok(());
        };
        subject.scenarios(60).try_for_each(|scenario| {
            compare(&scenario, &play(tree, &scenario, (subject.agent)()), &play(tree, &scenario, rewritten()))
        })
    });
}

#[test]
fn moving_nodes_into_subtrees_changes_nothing() {
    twins_agree(Twin::Moved);
}

#[test]
fn signals_and_polling_agree() {
    twins_agree(Twin::Polled);
}

#[derive(Default)]
struct Woken(AtomicBool);

impl task::Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

/// So no wake-up is lost, be it that of a timer, a signal, a future, a clean-up or a run that has parked.
#[test]
fn skipping_ticks_as_next_wake_allows_changes_nothing() {
    let (mut trees, mut skipped) = (0, 0);
    for_each_tree(|subject, tree| {
        trees += 1;
        subject.scenarios(80).filter(Scenario::is_steady).try_for_each(|scenario| {
            let (mut agent, woken) = ((subject.agent)(), Arc::new(Woken::default()));
            let waker = Waker::from(woken.clone());
            let eager = play(tree, &scenario, (subject.agent)());
            let mut later_calls = eager.iter().skip(1).map(|record| record.call);
            let lazy = play_by(tree, &scenario, |world, call| {
                let is_asleep = match (call, agent.next_wake(world)) {
                    (Call::Tick { event: None, .. }, Wake::Idle) => true,
                    (Call::Tick { event: None, millis }, Wake::At(time)) => Time::from_millis(millis) < time,
                    _ => false,
                };
                // `halt` is given no time, and so takes that of the last tick.
                let precedes_halt = later_calls.next().is_some_and(|next| next.millis().is_none());
                let may_skip = !woken.0.swap(false, Relaxed) && is_asleep && !precedes_halt;
                skipped += usize::from(may_skip);
                // The other calls take no waker.
                woken.0.store(!matches!(call, Call::Tick { event: None, .. }), Relaxed);
                if may_skip { Entry::Ticked(Poll::Pending) } else { agent.call(world, call, Some(&waker)) }
            });
            compare(&scenario, &eager, &lazy)
        })
    });
    assert!(skipped > 0 || trees < 20, "no tick was skipped, so this shows nothing");
}

#[test]
fn tick_all_gives_each_agent_the_trace_of_tick() {
    for_each_tree(|subject, tree| {
        // Agents are out of step because their worlds differ. Only thousands are grouped, in several chunks.
        let (size, steps) = if subject.seed.is_multiple_of(4) { (4200, 10) } else { (23, 48) };
        let scenarios = subject.scenarios(23).map(|scenario| scenario.in_a_crowd(steps, tree.propagates));
        let scenarios: Vec<_> = scenarios.collect();
        let alone: Vec<_> = scenarios.iter().map(|scenario| play(tree, scenario, (subject.agent)())).collect();
        let cast: Vec<_> = scenarios.iter().cycle().take(size).collect();
        let together = play_together(tree, &cast, (subject.crowd)(size));
        let mut agents = cast.iter().zip(alone.iter().cycle()).zip(&together);
        agents.try_for_each(|((scenario, alone), together)| compare(scenario, alone, together))
    });
}

#[test]
fn saving_and_loading_before_every_call_changes_nothing() {
    for_each_tree(|subject, tree| {
        let Extra::Saving(reload) = subject.extra else { return Ok(()) };
        let may_refuse = tree.root.all().iter().any(|node| {
            matches!(node.kind, Kind::Async(_) | Kind::Script | Kind::Dyn(_)) || node.habits().on_halt == Hook::Future
        });
        // A save holds no stamps, so `retrigger` cannot tell after one that a key has gone back to an earlier stamp.
        let restores = !tree.root.all().iter().any(|node| matches!(&node.kind, Kind::Guard(guard) if guard.retrigger));
        let scenarios = subject.scenarios(12).map(|scenario| Scenario { restores, ..scenario });
        scenarios.zip([Format::Json, Format::Postcard].into_iter().cycle()).try_for_each(|(scenario, format)| {
            let (mut agent, mut refusal) = ((subject.agent)(), None);
            let reloaded = play_by(tree, &scenario, |world, call| {
                match reload(&mut *agent, world, format) {
                    Err(error) if !(may_refuse && error.kind() == SaveErrorKind::Unsavable) => {
                        _ = refusal.get_or_insert(error)
                    }
                    _ => {}
                }
                agent.call(world, call, None)
            });
            refusal.map_or(Ok(()), |error| Err(format!("in world {}, as {format:?}: {error}", scenario.seed)))?;
            compare(&scenario, &play(tree, &scenario, (subject.agent)()), &reloaded)
        })
    });
}
