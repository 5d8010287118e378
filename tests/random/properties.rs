//! What must hold for every tree, in every world.

use crate::comparison::{Verdict, compare, follow};
use crate::saving::Format;
use crate::subject::{Extra, Subject, for_each_tree};
use bt_runtime::save::SaveErrorKind;
use test_model::scenario::Scenario;
use test_model::syntax::{Hook, Kind, Tree};
use test_model::twins::Twin;
use test_random::cleanups::Cleanups;
use test_random::lifetimes::Lifetimes;
use test_random::player::{Record, interpret, play, play_by, play_together};
use test_random::sleeping::sleep_through;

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
fn follow_all<C: Clone>(subject: &Subject, tree: &Tree, checker: C, step: fn(&mut C, &Record) -> Verdict) -> Verdict {
    let check = |scenario| follow(&scenario, &play(tree, &scenario, (subject.agent)()), checker.clone(), step);
    subject.scenarios(40).try_for_each(check)
}

#[test]
fn each_running_node_is_halted_exactly_once_and_has_stopped_before_anything_new_starts() {
    for_each_tree(|subject, tree| follow_all(subject, tree, Lifetimes::new(tree), Lifetimes::follow));
}

#[test]
fn each_clean_up_runs_exactly_once() {
    for_each_tree(|subject, tree| follow_all(subject, tree, Cleanups::new(tree), Cleanups::follow));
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

#[test]
fn skipping_ticks_as_next_wake_allows_changes_nothing() {
    let (mut trees, mut skipped) = (0, 0);
    for_each_tree(|subject, tree| {
        trees += 1;
        subject.scenarios(80).filter(Scenario::is_steady).try_for_each(|scenario| {
            skipped += sleep_through(
                (tree, &scenario, &play(tree, &scenario, (subject.agent)())),
                (subject.agent)(),
                |agent, world| agent.next_wake(world),
                |agent, world, call, waker| agent.call(world, call, waker),
            )?;
            Ok(())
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
