//! The compiled trees, and how a failure on one is reported.

use crate::agent::{Agent, Crowd, Typed};
use crate::comparison::Verdict;
use crate::saving::Format;
use crate::world::World;
use bt_runtime::save::SaveError;
use test_model::additions::Additions;
use test_model::generator;
use test_model::scenario::Scenario;
use test_model::source::source;
use test_model::syntax::Tree;

pub struct Subject {
    pub seed: u64,
    pub agent: fn() -> Box<dyn Agent>,
    pub crowd: fn(usize) -> Box<dyn Crowd>,
    pub extra: Extra,
}

#[allow(dead_code, reason = "a few seeds may all be of one kind")]
pub enum Extra {
    Twin(fn() -> Box<dyn Agent>),
    Saving(fn(&mut dyn Agent, &World, Format) -> Result<(), SaveError>),
}

macro_rules! subject {
    ($seed:literal, $tree:ty, $extra:expr) => {
        Subject {
            seed: $seed,
            agent: || Typed::boxed(<$tree>::new().with_seed($seed)),
            extra: $extra,
            crowd: |size| Typed::boxed((0..size).map(|_| <$tree>::new().with_seed($seed)).collect::<Vec<_>>()),
        }
    };
}

#[allow(warnings, clippy::all, reason = "random trees have dead nodes, unused bindings and silly arithmetic")]
mod trees {
    use super::{Extra, Subject, Typed};
    use crate::saving::reload;

    include!(concat!(env!("OUT_DIR"), "/trees.rs"));
}

/// Those that the build script allowed.
fn additions() -> Additions {
    env!("ADDITIONS").parse().expect("the build script has read it")
}

/// Checks a property of each tree. A failure shows the smallest tree that lacks it.
#[track_caller]
pub fn for_each_tree(mut property: impl FnMut(&Subject, &Tree) -> Verdict) {
    let mut failures = Vec::new();
    for subject in trees::SUBJECTS {
        let tree = generator::tree_with(subject.seed, additions());
        if let Err(complaint) = property(subject, &tree) {
            failures.push((subject.seed, source(&tree, false), complaint));
        }
    }
    if let Some((seed, text, complaint)) = failures.iter().min_by_key(|(_, text, _)| text.len()) {
        let seeds: Vec<_> = failures.iter().map(|(seed, ..)| seed).collect();
        let again = format!("ADDITIONS={} SEEDS={seed}..{} cargo test -p test-random", env!("ADDITIONS"), seed + 1);
        panic!("this fails for the seeds {seeds:?}\n\nseed {seed}:\n{text}\n{complaint}\nto repeat it: {again}\n");
    }
}

impl Subject {
    pub fn scenarios(&self, count: u64) -> impl Iterator<Item = Scenario> {
        (0..count).map(|world| Scenario::new(self.seed * 1000 + world, additions().for_seed(self.seed)))
    }
}
