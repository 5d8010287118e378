//! Which nodes of one tree are running.

use super::plan::{Plan, Role};
use super::{SaveError, SaveErrorKind};
use alloc::collections::BTreeMap;

/// Each running node, with one of its running children if it has any.
#[derive(Default)]
pub struct Running(BTreeMap<u32, Option<u32>>);

impl Running {
    /// Adds a node and those around it. `unsavable` is the kind of error if one has no saved form.
    pub fn add(&mut self, plan: &Plan, node: u32, unsavable: SaveErrorKind) -> Result<(), SaveError> {
        for (child, node) in [(None, node)].into_iter().chain(plan.ascent(node).map(|(child, up)| (Some(child), up))) {
            let role = plan.node(node).role;
            if let Role::Unsavable(what) = role {
                return Err(SaveError::new(unsavable, plan.about(node, format_args!("is {what} that is running"))));
            }
            if let Role::Instant = role {
                return Err(plan.damaged(node, "is never left running"));
            }
            let was_running = self.contains(node);
            let known = self.0.entry(node).or_default();
            if known.zip(child).is_some_and(|(known, child)| known != child) && !role.forks() {
                return Err(plan.damaged(node, "has two children running"));
            }
            *known = known.or(child);
            if was_running {
                break;
            }
        }
        Ok(())
    }

    pub fn contains(&self, node: u32) -> bool {
        self.0.contains_key(&node)
    }

    pub fn child(&self, node: u32) -> Option<u32> {
        *self.0.get(&node)?
    }

    /// Whether it runs and none of its children does, as a loop between iterations.
    pub fn is_innermost(&self, node: u32) -> bool {
        self.0.get(&node) == Some(&None)
    }

    /// Whether a tick has ended at it: it is innermost, or its running children have regions of their own.
    pub fn is_stop(&self, plan: &Plan, node: u32) -> bool {
        self.is_innermost(node) || self.contains(node) && plan.node(node).role.has_regions()
    }

    pub fn nodes(&self) -> impl Iterator<Item = u32> {
        self.0.keys().copied()
    }
}
