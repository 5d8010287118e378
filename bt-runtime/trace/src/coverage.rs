//! Which nodes have run.

use super::nodes::Nodes;
use super::{Detail, Node, TraceEvent, TraceKind, Tracer};
use alloc::vec::Vec;
use alloc::{format, vec};
use bt_core::Outcome;
use core::fmt;

/// Counts what happens at each node, for tests that assert that every node ran.
///
/// Lend it to one tree after another to add up their runs. Each use of a subtree counts apart. It
/// prints as a table.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Door(locked: bool) { selector { condition(!*locked); #[name = "knock"] success } } }
///
/// let mut coverage = Coverage::new();
/// Traced::new(Door::new(), &mut coverage).tick(&mut false, Time::ZERO);
/// assert_eq!(coverage.missed().map(|node| node.name()).collect::<Vec<_>>(), ["knock"]);
///
/// Traced::new(Door::new(), &mut coverage).tick(&mut true, Time::ZERO);
/// coverage.assert_complete();
/// ```
#[derive(Clone, Default)]
pub struct Coverage {
    trees: Vec<(Nodes, Vec<Tally>)>,
}

/// How often each thing has happened at one node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// How often it was entered.
    pub entered: u64,
    /// How often it succeeded.
    pub succeeded: u64,
    /// How often it failed.
    pub failed: u64,
    /// How often it was halted.
    pub halted: u64,
    /// How often it aborted a branch, as an observer or by [switching](TraceKind::Switches).
    pub aborts: u64,
    /// How often it was passed over.
    pub passed_over: u64,
    /// How often it kept its place.
    pub paused: u64,
    /// How often it went on from there.
    pub resumed: u64,
    /// How often it had to wait for an uninterruptible section.
    pub waited: u64,
    /// How many events it used up.
    pub events_used: u64,
    /// How often its clean-up took time.
    pub slow_halts: u64,
}

impl Coverage {
    /// Nothing has run yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Every node, in the order of the outline, with its counts.
    pub fn tallies(&self) -> impl Iterator<Item = (Node<'_>, Tally)> {
        self.trees.iter().flat_map(|(nodes, tallies)| nodes.iter().zip(tallies.iter().copied()))
    }

    /// The nodes that were never entered.
    pub fn missed(&self) -> impl Iterator<Item = Node<'_>> {
        self.tallies().filter(|(_, tally)| tally.entered == 0).map(|(node, _)| node)
    }

    /// Asserts that every node was entered.
    ///
    /// # Panics
    ///
    /// With the path and source line of each that was not, or if it was never given to a tree.
    #[track_caller]
    pub fn assert_complete(&self) {
        assert!(!self.trees.is_empty(), "this `Coverage` was never given to a tree");
        let missed: Vec<_> = self.missed().map(|node| format!("\n  {node} ({})", node.metadata().location)).collect();
        assert!(
            missed.is_empty(),
            "{} of {} nodes never ran:{}",
            missed.len(),
            self.tallies().count(),
            missed.concat()
        );
    }

    fn tally(&mut self, node: Node<'_>) -> &mut Tally {
        let known = self.trees.iter().position(|(nodes, _)| nodes.are_of_the_same_tree(node.nodes));
        let tree = known.unwrap_or_else(|| {
            self.trees.push((node.nodes.clone(), vec![Tally::default(); node.nodes.len()]));
            self.trees.len() - 1
        });
        &mut self.trees[tree].1[node.index()]
    }
}

impl Tracer for Coverage {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        let tally = self.tally(event.node);
        match event.kind {
            TraceKind::Entered => tally.entered += 1,
            TraceKind::Ended(Outcome::Failure(_)) => tally.failed += 1,
            TraceKind::Ended(_) => tally.succeeded += 1,
            TraceKind::Halted => tally.halted += 1,
            TraceKind::Aborts(_) | TraceKind::Switches => tally.aborts += 1,
            TraceKind::PassedOver => tally.passed_over += 1,
            TraceKind::Pauses => tally.paused += 1,
            TraceKind::Resumes => tally.resumed += 1,
            TraceKind::Waits => tally.waited += 1,
            TraceKind::UsesEvent => tally.events_used += 1,
            TraceKind::Stopping => tally.slow_halts += 1,
            TraceKind::Erred(_) | TraceKind::MissedSignal => {}
        }
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        // A tree that is never ticked has missed every node.
        if event.kind == Detail::Attached {
            self.tally(event.node);
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("entered success failure  halted  aborts")?;
        self.tallies().try_for_each(|(node, Tally { entered, succeeded, failed, halted, aborts, .. })| {
            let (indent, heading) = (2 * node.ancestors().count(), node.metadata().heading());
            write!(f, "\n{entered:7} {succeeded:7} {failed:7} {halted:7} {aborts:7}  {:indent$}{heading}", "")
        })
    }
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
