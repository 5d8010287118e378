//! What ties a save to one tree.

use super::hash::{Hash, Hex};
use super::plan::Plan;
use super::{SaveError, SaveErrorKind};
use alloc::format;
use alloc::string::String;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    tree: String,
    nodes: u32,
    /// The sum of the nodes' hashes, and their sum weighted by position. When one node has changed,
    /// the two differences are in the ratio of its position.
    fingerprint: Hex,
}

impl Identity {
    pub fn of(plan: &'static Plan) -> Self {
        let (mut nodes, mut sum, mut weighted) = (0_u32, 0_u32, 0_u32);
        plan.walk(&mut |plan, node| {
            let node = plan.node(node);
            let hash = Hash::default().word(nodes.into()).word(node.children.len() as u64).text(node.text).0 as u32;
            sum = sum.wrapping_add(hash);
            weighted = weighted.wrapping_add(hash.wrapping_mul(nodes));
            nodes += 1;
        });
        Self { tree: plan.metadata.name.into(), nodes, fingerprint: Hex(u64::from(sum) << 32 | u64::from(weighted)) }
    }

    /// Refuses a tree that is not the one saved.
    pub fn require(&self, plan: &'static Plan) -> Result<(), SaveError> {
        let (ours, name) = (Self::of(plan), plan.metadata.name);
        if self.tree != name {
            let cause = format!("it is of `{}`, not `{name}`", self.tree.escape_debug());
            return Err(SaveError::new(SaveErrorKind::OtherTree, cause));
        }
        let cause = if self.nodes != ours.nodes {
            format!("`{name}` had {} nodes, with those of its subtrees, and now has {}", self.nodes, ours.nodes)
        } else if self.fingerprint != ours.fingerprint {
            let changed = only_change(plan, self.fingerprint, ours.fingerprint);
            changed.unwrap_or_else(|| format!("several nodes of `{name}` have been changed or moved"))
        } else {
            return Ok(());
        };
        Err(SaveError::new(SaveErrorKind::Restructured, cause))
    }
}

/// Names the node that has changed, if one alone explains the difference.
fn only_change(plan: &'static Plan, Hex(saved): Hex, Hex(ours): Hex) -> Option<String> {
    let difference = |shift: u32| ((saved >> shift) as u32).wrapping_sub((ours >> shift) as u32);
    let (sum, weighted) = (difference(32), difference(0));
    let (mut position, mut changed) = (0_u32, None);
    plan.walk(&mut |plan, node| {
        if sum.wrapping_mul(position) == weighted {
            changed.get_or_insert_with(|| plan.about(node, "is not written as it was"));
        }
        position += 1;
    });
    changed
}
