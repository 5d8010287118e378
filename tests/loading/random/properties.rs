//! What must hold for every tree, tried on loaded ones. That needs no rustc, so a fault can be narrowed down too.

use crate::files::File;
use crate::leaves::{Stagehand, library};
use crate::{Loaded, interpreted, perform, perform_with, seeds};
use bt_runtime::prelude::*;
use test_model::scenario::Scenario;
use test_model::shrinking::shrink;
use test_model::syntax;
use test_model::twins::Twin;
use test_random::cleanups::Cleanups;
use test_random::comparison::{Verdict, compare, follow};
use test_random::lifetimes::Lifetimes;
use test_random::player::{Trace, play_by};
use test_random::sleeping::sleep_through;

const WORLDS: u64 = 6;
const MOST_SHOWN: usize = 6;

struct Subject {
    seed: u64,
    file: File,
    loaded: TreeFile<Stagehand<'static>>,
}

impl Subject {
    /// `None` if a file cannot hold the tree.
    fn new(seed: u64, tree: syntax::Tree) -> Option<Result<Self, String>> {
        thread_local!(static LIBRARY: Library<Stagehand<'static>> = library());
        let file = File::of(tree)?;
        let loaded = LIBRARY.with(|library| library.parse("random.bt", &file.text));
        Some(loaded.map(|loaded| Self { seed, file, loaded }).map_err(|error| error.to_string()))
    }

    fn agent(&self) -> Loaded {
        self.loaded.tree_with("Root", ()).unwrap().with_seed(self.seed)
    }

    fn play(&self, scenario: &Scenario) -> Trace {
        let mut agent = self.agent();
        play_by(&self.file.tree, scenario, |world, call| perform(&mut agent, &self.file, world, call))
    }

    /// The first world in which a property does not hold.
    fn check(&self, property: Property, worlds: impl IntoIterator<Item = u64>) -> Result<(), (u64, String)> {
        let tree = &self.file.tree;
        let twin = match property {
            Property::Twin(twin) => Self::new(self.seed, twin.of(tree)).transpose().map_err(|error| (0, error))?,
            _ => None,
        };
        worlds.into_iter().try_for_each(|world| {
            let scenario = Scenario::new(self.seed * 1000 + world, tree.additions);
            let trace = self.play(&scenario);
            self.holds(property, &scenario, &trace, twin.as_ref()).map_err(|complaint| (world, complaint))
        })
    }

    fn holds(&self, property: Property, scenario: &Scenario, trace: &Trace, twin: Option<&Self>) -> Verdict {
        let tree = &self.file.tree;
        match (property, twin) {
            (Property::Interpreted, _) => compare(scenario, &interpreted(&self.file, scenario, trace), trace),
            (Property::Halting, _) => follow(scenario, trace, Lifetimes::new(tree), Lifetimes::follow)
                .and_then(|()| follow(scenario, trace, Cleanups::new(tree), Cleanups::follow)),
            (Property::Sleeping, _) if scenario.is_steady() => sleep_through(
                (tree, scenario, trace),
                self.agent(),
                |agent, world| agent.next_wake(&Stagehand { world, hooks: &self.file.hooks }),
                |agent, world, call, waker| perform_with(agent, &self.file, world, call, waker),
            )
            .map(drop),
            (Property::Twin(_), Some(twin)) => compare(scenario, trace, &twin.play(scenario)),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
enum Property {
    Interpreted,
    Halting,
    Sleeping,
    Twin(Twin),
}

fn for_each_tree(property: Property) {
    let (seeds, mut count, mut failures) = (seeds(0..60), 0, Vec::new());
    for seed in seeds.clone() {
        let Some(subject) = Subject::new(seed, test_model::generator::tree(seed)) else { continue };
        let subject = subject.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        count += 1;
        failures.extend(subject.check(property, 0..WORLDS).err().map(|fault| (subject, fault)));
    }
    println!("{count} trees");
    assert!(count * 10 >= (seeds.end - seeds.start) * 9, "most trees can be written as files");

    let failed: Vec<_> = failures.iter().map(|(subject, _)| subject.seed).collect();
    failures.sort_by_key(|(subject, _)| subject.file.text.len());
    for (Subject { seed, file, .. }, fault) in failures.into_iter().take(MOST_SHOWN) {
        let worlds = [fault.0].into_iter().chain(0..60);
        let fails = |tree: &syntax::Tree| Subject::new(seed, tree.clone())?.ok()?.check(property, worlds.clone()).err();
        let (tree, (_, complaint)) = shrink(file.tree.clone(), fault, fails);
        println!("seed {seed}, made smaller:\n{}{complaint}", File::of(tree).unwrap().text);
    }
    assert!(failed.is_empty(), "this fails for the seeds {failed:?}");
}

#[test]
fn loaded_and_interpreted_traces_agree() {
    for_each_tree(Property::Interpreted);
}

#[test]
fn each_running_node_is_halted_once_before_anything_starts_and_each_clean_up_runs_once() {
    for_each_tree(Property::Halting);
}

#[test]
fn skipping_ticks_as_next_wake_allows_changes_nothing() {
    for_each_tree(Property::Sleeping);
}

#[test]
fn moving_nodes_into_subtrees_changes_nothing() {
    for_each_tree(Property::Twin(Twin::Moved));
}

#[test]
fn signals_and_polling_agree() {
    for_each_tree(Property::Twin(Twin::Polled));
}
