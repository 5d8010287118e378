//! The tree that a run was in, as a save remembers it, and how the run gets from there to a plan.

use super::records::OutlineRecord;
use crate::SaveError;
use crate::model::{Carried, Facet, Fits, Hashes, Line, Matching, Outline, Plan, Slot, Snapshot, carry, check};
use alloc::vec::Vec;

pub(super) struct Past {
    pub outline: Outline<'static>,
    pub matching: Matching,
    pub is_edited: bool,
}

impl Past {
    pub fn new(record: OutlineRecord<'_>, plan: &Plan<'_>) -> Result<Self, SaveError> {
        let malformed = || SaveError::damaged("its outline is not that of a tree");
        let line = |(children, name, text, shape)| Line::new(children, name, Hashes { text, shape }, "".into(), false);
        let mut lines: Vec<_> = record.nodes.into_iter().map(line).collect();
        for (node, keyword, cleans_up) in record.keywords {
            let line = lines.get_mut(node as usize).ok_or_else(malformed)?;
            (line.keyword, line.cleans_up) = (keyword.into_owned().into(), cleans_up);
        }
        let parameters = record.parameters.into_iter().map(|name| name.into_owned().into()).collect();
        let outline = Outline::new(lines, parameters).ok_or_else(malformed)?;
        let is_edited = record.fingerprint.0 != plan.fingerprint();
        let matching = if is_edited { Some(Matching::new(&outline, plan)) } else { Matching::identity(&outline, plan) };
        Ok(Self { matching: matching.ok_or_else(malformed)?, outline, is_edited })
    }

    /// Where one of the user's values goes. The parameters of the outermost tree are matched by name.
    pub fn home(&self, plan: &Plan<'_>, node: u32, slot: Slot) -> Option<(u32, Slot)> {
        match slot {
            Slot::Facet(facet) => Some((self.matching.home(&self.outline, plan, node, facet)?, slot)),
            Slot::Argument(index) => {
                let home = self.matching.home(&self.outline, plan, node, Facet::Arguments)?;
                let index = if node == 0 { Matching::parameter(&self.outline, plan, index)? } else { index };
                (index < plan[home].parameters.len()).then_some((home, Slot::Argument(index)))
            }
        }
    }

    /// Whether a run cannot simply be taken as it is. A hook that took time when it was saved may no longer do so.
    pub fn needs_carrying<V>(&self, snapshot: &Snapshot<V>, plan: &Plan<'_>) -> bool {
        let has_room = |&(node, facet, _): &(u32, Facet, _)| {
            !matches!(facet, Facet::Halter | Facet::Stage | Facet::HeldFailure | Facet::Renewal)
                || self.matching.new_of(node).is_some_and(|node| plan.has(node, facet))
        };
        let has_hooks = |node: u32| self.matching.new_of(node).is_some_and(|node| plan[node].cleans_up);
        self.is_edited
            || !snapshot.pieces().iter().all(has_room)
            || !snapshot.strays.iter().all(|&(node, _)| has_hooks(node))
    }

    /// `snapshot` is numbered as the outline is, and the result as `plan` is.
    pub fn bring<V>(
        &self,
        mut snapshot: Snapshot<V>,
        plan: &Plan<'_>,
        fits: Fits<'_, V>,
    ) -> Result<Carried<V>, SaveError> {
        if self.needs_carrying(&snapshot, plan) {
            return carry(&self.outline, snapshot, plan, &self.matching, fits);
        }
        snapshot.renumber(|node| self.matching.new_of(node).unwrap_or(0));
        check(plan, &snapshot, fits).map_err(|fault| fault.while_loading(plan))?;
        Ok(Carried { snapshot, report: crate::Report::default(), abandoned: Vec::new() })
    }
}
