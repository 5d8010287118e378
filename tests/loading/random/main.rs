//! Random trees, loaded: beside the reference interpreter, and beside the same files compiled.
//!
//! `SEEDS=0..100000` takes other trees than the usual few, and `COMPILED=100` compiles more.

mod editing;
mod files;
mod fuzzing;
mod leaves;
mod properties;
mod saving;

#[allow(warnings, clippy::all, reason = "random trees have dead nodes, unused bindings and silly arithmetic")]
mod compiled {
    include!(concat!(env!("OUT_DIR"), "/twins.rs"));
}

use bt_runtime::CompiledTree;
use bt_runtime::prelude::*;
use files::File;
use leaves::{Entry, LINE, Stagehand, World, culprit, library};
use std::ops::Range;
use std::task::{Poll, Waker};
use test_model::scenario::{Call, Scenario};
use test_model::stage::Cause;
use test_model::values::UNIT;
use test_random::comparison::compare;
use test_random::player::{Trace, interpret, play_by};

/// A seed, the path of its file, how the compiled tree fares in a scenario, and what loads a save into it.
type Twin =
    (u64, &'static str, fn(&File, &Scenario) -> (Trace, Vec<String>), fn(&[u8], saving::Format) -> saving::Restored);
type Loaded = LoadedTree<Stagehand<'static>, (), i32>;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(seeds) = std::env::var("SEEDS") else { return usual };
    let (start, end) = seeds.split_once("..").expect("SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

fn perform<V>(
    tree: &mut impl for<'a> Tree<Stagehand<'a>, V, i32>,
    file: &File,
    world: &mut World,
    call: Call,
) -> Entry {
    perform_with(tree, file, world, call, None)
}

fn perform_with<V>(
    tree: &mut impl for<'a> Tree<Stagehand<'a>, V, i32>,
    file: &File,
    world: &mut World,
    call: Call,
    waker: Option<&Waker>,
) -> Entry {
    LINE.set(Some(world.line.clone()));
    let (w, at) = (&mut Stagehand { world, hooks: &file.hooks }, Time::from_millis);
    let outcome = match call {
        Call::Tick { millis, event: Some(event) } => tree.process(w, at(millis), &event),
        Call::Tick { millis, event: None } => match waker {
            Some(waker) => tree.tick_with_waker(w, at(millis), waker),
            None => tree.tick(w, at(millis)),
        },
        Call::Notify { millis, event } => tree.notify(w, at(millis), &event),
        Call::Stop { millis } => tree.stop(w, at(millis)),
        Call::Halt | Call::Reset => {
            if call == Call::Halt {
                tree.halt(w)
            } else {
                tree.reset(w)
            }
            return Entry::Stopped;
        }
    };
    Entry::Ticked(match outcome {
        Outcome::Running => Poll::Pending,
        Outcome::Success(_) => Poll::Ready(Ok(UNIT)),
        Outcome::Failure(failure) if failure.is_timeout() => Poll::Ready(Err(Cause::Timeout)),
        Outcome::Failure(failure) if failure.is_stopped() => Poll::Ready(Err(Cause::Stopped)),
        Outcome::Failure(failure) => {
            Poll::Ready(Err(failure.error().map_or(Cause::Plain, |error| Cause::Error(culprit(error)))))
        }
    })
}

/// The value of the whole tree is dropped, since only a constant could name its type.
fn interpreted(file: &File, scenario: &Scenario, witness: &Trace) -> Trace {
    let mut tree = file.tree.clone();
    tree.root.ty = None;
    interpret(&tree, scenario, witness)
}

/// What its leaves see, and after each call what a tracer has heard, a live view shows and `next_wake` says.
fn traced<V, T>(file: &File, scenario: &Scenario, tree: T) -> (Trace, Vec<String>)
where
    T: for<'a> CompiledTree<Stagehand<'a>, V, i32>,
{
    let said = std::cell::RefCell::new(Vec::new());
    let mut tree = Traced::with(tree, |event| said.borrow_mut().push(format!("{:?} {}", event.node, event.kind)));
    let trace = play_by(&file.tree, scenario, |world, call| {
        let end = perform(&mut tree, file, world, call);
        let w = &Stagehand { world, hooks: &file.hooks };
        said.borrow_mut().push(format!("{}\n{:?}", tree.inspect(w), Tree::next_wake(&tree, w)));
        end
    });
    drop(tree);
    (trace, said.into_inner())
}

#[test]
fn loaded_and_compiled_trees_do_and_show_the_same() {
    let library = library();
    for &(seed, path, play_compiled, _) in compiled::TWINS {
        let (file, loaded) = (File::new(seed).unwrap(), library.load(path).unwrap());
        for scenario in (0..20).map(|world| Scenario::new(seed * 1000 + world, file.tree.additions)) {
            let tree: Loaded = loaded.tree_with("Root", ()).unwrap().with_seed(seed);
            let ((ours, we_said), (theirs, they_said)) =
                (traced(&file, &scenario, tree), play_compiled(&file, &scenario));
            compare(&scenario, &theirs, &ours)
                .unwrap_or_else(|complaint| panic!("seed {seed}:\n{}\n{complaint}", file.text));
            we_said
                .iter()
                .zip(&they_said)
                .for_each(|(ours, theirs)| assert_eq!(ours, theirs, "seed {seed}:\n{}", file.text));
            assert_eq!(we_said.len(), they_said.len());
        }
    }
}

/// The interpreter knows nothing of edits, so this one must change nothing.
#[test]
fn edits_of_a_comment_change_nothing() {
    let library = library();
    for (seed, file) in seeds(0..20).filter_map(|seed| Some((seed, File::new(seed)?))) {
        let (loaded, scenario) =
            (library.parse("random.bt", &file.text).unwrap(), Scenario::new(seed, file.tree.additions));
        let (mut tree, mut calls): (Loaded, _) = (loaded.tree_with("Root", ()).unwrap().with_seed(seed), 0);
        let trace = play_by(&file.tree, &scenario, |world, call| {
            calls += 1;
            if calls % 5 == seed % 5 {
                assert_eq!(loaded.replace(&format!("{}\n// {calls}", file.text)), Ok(true));
            }
            perform(&mut tree, &file, world, call)
        });
        let verdict = compare(&scenario, &interpreted(&file, &scenario, &trace), &trace);
        verdict.unwrap_or_else(|complaint| panic!("seed {seed}:\n{}\n{complaint}", file.text));
    }
}
