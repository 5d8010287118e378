//! The rules that tie the facets of several nodes together. A machine relies on each of them.

use super::SaveError;
use super::plan::Role;
use super::records::Facet;
use super::snapshot::Snapshot;
use alloc::collections::BTreeSet;
use bt_core::machine::{Reply, Tally};

/// The error is what is wrong with the node.
type Rule = Result<(), &'static str>;

fn rule(holds: bool, otherwise: &'static str) -> Rule {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Snapshot<'_> {
    pub(super) fn check_consistency(&self) -> Result<(), SaveError> {
        let check = |node, rule: Rule| rule.map_err(|fault| self.plan.damaged(node, fault));
        self.running.nodes().try_for_each(|node| check(node, self.may_be_running(node)))?;
        self.armed.iter().try_for_each(|&node| check(node, self.may_be_armed(node)))
    }

    fn may_be_running(&self, node: u32) -> Rule {
        let (role, children) = (self.plan.node(node).role, self.plan.node(node).children);
        let current = self.running.child(node).map_or(0, |child| self.plan.position(child));
        let earlier = || children[..current].iter().copied();
        let idle = || children.iter().copied().filter(|&child| !self.running.contains(child));
        match role {
            Role::Sequence { threshold } => self.counts_its_ends(node, earlier(), threshold, false),
            Role::Parallel { threshold, wait_all } => self.counts_its_ends(node, idle(), threshold, wait_all),
            Role::Race => rule(idle().next().is_none(), "is running, though one of its children has ended"),
            Role::Selector { .. } => rule(
                earlier().all(|child| !self.plan.node(child).always_arms || self.armed.contains(&child)),
                "has passed an observer that is not armed",
            ),
            Role::Ranked => {
                let mut seen = BTreeSet::from([current]);
                let mut untried = self.untried.get(&node).into_iter().flatten().map(|&index| usize::from(index));
                rule(
                    untried.all(|index| index < children.len() && seen.insert(index)),
                    "has an `order` that repeats a child, or names one that it does not have",
                )
            }
            _ => Ok(()),
        }
    }

    /// A sequence without a threshold has no tally: all its earlier children have succeeded.
    fn counts_its_ends(
        &self,
        node: u32,
        ended: impl Iterator<Item = u32> + Clone,
        threshold: usize,
        wait_all: bool,
    ) -> Rule {
        let (children, count) = (self.plan.node(node).children.len(), ended.clone().count());
        let tally = self.tallies.get(&node).cloned().unwrap_or(Tally { succeeded: count as u16, failed: 0 });
        let (succeeded, failed) = (usize::from(tally.succeeded), usize::from(tally.failed));
        let could_succeed = ended.filter(|&child| self.plan.node(child).may_succeed).count();
        let keeps_failure = wait_all && failed + threshold > children;
        rule(succeeded + failed == count, "has a `tally` that is not the number of its children that have ended")?;
        rule(succeeded <= could_succeed, "counts on the success of a child that never succeeds")?;
        rule(tally.reply(threshold, children, wait_all) == Reply::Running, "is running, though it is decided")?;
        rule(self.valueless.get(&node).is_none_or(|&count| count <= failed), "lacks the `value` of a child")?;
        rule(self.has(node, Facet::Failure) == keeps_failure, "has a `tally` that does not agree with its `failure`")
    }

    /// Entering a node disarms all inside it, so its nearest running ancestor must have been through it.
    fn may_be_armed(&self, node: u32) -> Rule {
        let reached = |(branch, ancestor): (u32, u32)| {
            let is_earlier = self.running.child(ancestor).is_some_and(|current| branch < current);
            match self.plan.node(ancestor).role {
                _ if self.running.contains(branch) => true,
                Role::Sequence { .. } => is_earlier,
                Role::Selector { returns } => is_earlier || returns,
                Role::Ranked => {
                    let position = self.plan.position(branch) as u16;
                    self.untried.get(&ancestor).is_none_or(|untried| !untried.contains(&position))
                }
                Role::Branch | Role::Enclosure => false,
                _ => true,
            }
        };
        let nearest = self.plan.ascent(node).find(|&(_, ancestor)| self.running.contains(ancestor));
        rule(nearest.is_none_or(reached), "is armed, though the run has not reached it")
    }
}
