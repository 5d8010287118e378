//! Moves a run to an edited tree as a save and a load would, but its values are never written.

use super::past::Past;
use super::write::outline;
use crate::SaveError;
use crate::model::{Carried, Fits, Plan, Slot, Snapshot};
use alloc::vec::Vec;

pub enum Transfer<V> {
    /// Numbered as the new plan is.
    Ready(Snapshot<V>),
    /// A load would drop the clean-up of these old nodes, or of one around them. They have to be halted first, in this
    /// order, which has each after those that are inside it.
    Blocked(Vec<u32>),
}

/// `suits` says whether a value has the type of a slot. The outermost trees must take the same types in the same order.
///
/// # Errors
///
/// If the snapshot is not one that a run can reach.
pub fn transfer<V>(
    old: &Plan<'_>,
    mut snapshot: Snapshot<V>,
    new: &Plan<'_>,
    suits: &dyn Fn(&V, u32, Slot) -> bool,
    fits: Fits<'_, V>,
) -> Result<Transfer<V>, SaveError> {
    let (running, (record, listed)) = (snapshot.running(old), outline(old, &snapshot));
    let mut past = Past::new(record, new)?;
    snapshot.renumber(|node| listed.partition_point(|&other| other < node) as u32);
    let has_home = |past: &Past, node, slot, value: &V| {
        past.home(new, node, slot).is_some_and(|(home, slot)| suits(value, home, slot))
    };
    // Where a load would be refused, the arguments go by their positions, as those of a new agent do.
    if !snapshot.arguments().all(|(index, value)| has_home(&past, 0, Slot::Argument(index), value)) {
        past.outline.parameters =
            new[0].parameters.iter().map(|&name| alloc::string::String::from(name).into()).collect();
    }
    let snapshot = snapshot.filter_map(|node, slot, value| has_home(&past, node, slot, &value).then_some(value));
    let Carried { snapshot, abandoned, .. } = past.bring(snapshot, new, fits)?;
    let abandoned: Vec<_> = abandoned.into_iter().map(|node| listed[node as usize]).collect();
    let blocking = halting_order(old, &running, &abandoned);
    Ok(if blocking.is_empty() { Transfer::Ready(snapshot) } else { Transfer::Blocked(blocking) })
}

/// A halt of a node would wait for an uninterruptible section in it, so each of those is halted by itself.
fn halting_order(plan: &Plan<'_>, running: &[(u32, bool)], abandoned: &[u32]) -> Vec<u32> {
    let (mut order, mut doomed_until, mut left_until) = (Vec::new(), 0, 0);
    for &(node, is_in_clause) in running {
        let (cleans_up, end) = (plan[node].cleans_up || plan[node].hidden.is_some(), plan.outline().within(node).end);
        if node < left_until {
            continue;
        }
        if cleans_up && abandoned.binary_search(&node).is_ok() {
            doomed_until = doomed_until.max(end);
        }
        if node < doomed_until && (cleans_up || plan[node].role.is_section()) {
            order.push(node);
            // A halt lets a clause run to its end.
            left_until = if is_in_clause { end } else { left_until };
        }
    }
    order.sort_by_key(|&node| (plan.outline().within(node).end, core::cmp::Reverse(node)));
    order
}
