//! Checks from a trace alone, with no interpreter, that nodes start, end and are halted when they may.

use crate::player::Record;
use std::collections::HashSet;
use test_model::stage::{Entry, NAMELESS};
use test_model::syntax::{Hook, Id, Kind, Node, Tree};

#[derive(Clone)]
pub struct Lifetimes {
    /// Pairs in which the first may be running when the second starts.
    overlaps: HashSet<(Id, Id)>,
    /// Those whose start or whose halt the trace does not show.
    unseen: HashSet<Id>,
    /// The watched clauses of `try`, which must end by themselves.
    clauses: HashSet<Id>,
    /// All that is in any clause.
    in_clauses: HashSet<Id>,
    running: Vec<Id>,
    /// Their slow `on_halt` has been called, and has not finished.
    cleaning: Vec<Id>,
}

/// The ids under which the body and the clauses of a watched `try` log their starts and ends.
pub fn watched_parts(node: &Node) -> Vec<Id> {
    let is_watched = matches!(node.kind, Kind::Try { is_watched: true, .. });
    node.children.iter().filter(|_| is_watched).map(|part| part.children[1].id).collect()
}

fn take(ids: &mut Vec<Id>, id: Id) -> bool {
    ids.iter().position(|&other| other == id).map(|position| ids.remove(position)).is_some()
}

impl Lifetimes {
    pub fn new(tree: &Tree) -> Self {
        let ids = |node: &Node| node.all().iter().map(|node| node.id).collect::<Vec<_>>();
        let (mut overlaps, mut clauses, mut in_clauses) = (HashSet::new(), HashSet::new(), HashSet::new());
        let (mut unseen, mut met) = (HashSet::from([NAMELESS]), HashSet::new());
        for node in tree.root.all() {
            let inside: Vec<_> = node.children.iter().map(ids).collect();
            overlaps.extend(inside.iter().flatten().map(|&inner| (node.id, inner)));
            match node.kind {
                _ if node.forks() => {
                    for (index, ours) in inside.iter().enumerate() {
                        let theirs = || inside[..index].iter().flatten();
                        overlaps.extend(
                            ours.iter().flat_map(|&our| theirs().flat_map(move |&their| [(our, their), (their, our)])),
                        );
                    }
                }
                Kind::Finally(_) => {
                    let is_marked =
                        node.all().iter().any(|inner| matches!(inner.kind, Kind::Begin(id) if id == node.id));
                    unseen.extend((!is_marked).then_some(node.id));
                }
                Kind::Try { .. } => {
                    let mut parts = watched_parts(node).into_iter();
                    unseen.extend(parts.next());
                    clauses.extend(parts);
                    in_clauses.extend(inside[1..].iter().flatten());
                }
                _ => {}
            }
            // A subtree may be called twice, and then the trace does not say whose clean-up is under way.
            if !met.insert(node.id) {
                unseen.extend(watched_parts(node));
                unseen.extend((node.habits().on_halt != Hook::Instant).then_some(node.id));
            }
        }
        Self { overlaps, unseen, clauses, in_clauses, running: Vec::new(), cleaning: Vec::new() }
    }

    pub fn follow(&mut self, record: &Record) -> Result<(), String> {
        let (mut cannot_wait, mut is_unwinding) = (record.call.millis().is_none(), false);
        for &entry in &record.log {
            let is_in_order = match entry {
                Entry::Enter(id)
                | Entry::Resume(id)
                | Entry::End(id)
                | Entry::Cleans(id)
                | Entry::Halt(id)
                | Entry::Finally(id, _)
                | Entry::Completed(id, _)
                    if self.unseen.contains(&id) =>
                {
                    true
                }
                Entry::Enter(id) | Entry::Resume(id) if is_unwinding && !self.in_clauses.contains(&id) => {
                    return Err(format!("{entry:?} follows a panic"));
                }
                Entry::Enter(id) => {
                    if let Some(other) =
                        self.unfinished(cannot_wait).find(|&other| !self.overlaps.contains(&(other, id)))
                    {
                        return Err(format!("{id} starts before {other} has stopped"));
                    }
                    // Any clean-up of its last run has been cut short.
                    take(&mut self.cleaning, id);
                    self.running.push(id);
                    true
                }
                Entry::Resume(id) => self.running.contains(&id),
                Entry::Cleans(id) if self.cleaning.contains(&id) => true,
                Entry::Cleans(id) => {
                    self.cleaning.push(id);
                    take(&mut self.running, id)
                }
                Entry::Halt(id) => take(&mut self.cleaning, id) || take(&mut self.running, id),
                Entry::End(id) | Entry::Finally(id, _) => take(&mut self.running, id),
                Entry::Completed(id, _) if self.clauses.contains(&id) => take(&mut self.running, id),
                Entry::Panicked => {
                    (cannot_wait, is_unwinding) = (true, true);
                    true
                }
                _ => true,
            };
            if !is_in_order {
                return Err(format!("{entry:?} is not running"));
            }
        }
        if record.ends_run() {
            // While a panic unwinds, a future that finishes in a clause logs no end.
            self.running.retain(|id| !(is_unwinding && self.in_clauses.contains(id)));
            if let Some(id) = self.unfinished(cannot_wait).next() {
                return Err(format!("{id} is left running, or its clean-up is cut short"));
            }
            (self.running, self.cleaning) = Default::default();
        }
        Ok(())
    }

    /// All that runs or cleans up, less the clean-up that a call which cannot wait may drop.
    fn unfinished(&self, may_cut: bool) -> impl Iterator<Item = Id> {
        let running = self.running.iter().filter(move |id| !(may_cut && self.clauses.contains(id)));
        running.chain(self.cleaning.iter().filter(move |_| !may_cut)).copied()
    }
}
