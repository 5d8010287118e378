//! Between a machine's regions and a snapshot, which knows only nodes.

use super::places::Places;
use super::{Facet, Manner, Plain, Plan, Role, Snapshot};
use alloc::collections::BTreeMap;
use bt_core::Failure;
use bt_core::machine::Aim;

/// A region that is not idle.
#[derive(Clone, Default)]
pub struct Counter {
    /// The node that it is at, or just before.
    pub node: u32,
    pub is_before: bool,
    /// Who waits for its clean-up. The node means nothing for `Outside` and `Paused`.
    pub halter: Option<(u32, Aim)>,
    /// The failure that the halter will end with.
    pub held: Option<Failure>,
    /// The node that has to be halted, and then entered afresh.
    pub renewal: Option<u32>,
}

impl Plan<'_> {
    /// Whether the nodes around it are in another region.
    pub(super) fn tops_region(&self, node: u32) -> bool {
        self.outline().parent(node).is_none_or(|parent| self[parent].role.has_regions())
    }

    fn top(&self, node: u32) -> u32 {
        self.outline().outwards(node).find(|&node| self.tops_region(node)).unwrap_or(0)
    }

    /// The first node of its region.
    fn region(&self, node: u32) -> u32 {
        let top = self.top(node);
        self.outline().parent(top).filter(|&parent| self[parent].role.encloses_steps()).map_or(top, |parent| parent + 1)
    }
}

impl<V> Snapshot<V> {
    /// Give the regions in the order of their first nodes.
    pub fn put_counter(&mut self, plan: &Plan<'_>, Counter { node, is_before, halter, held, renewal }: Counter) {
        let top = plan.top(node);
        self.mark(node, if is_before { Facet::Next } else { Facet::Running });
        let owner = plan.outline().parent(top).filter(|&owner| plan[owner].role.manner() == Some(Manner::Resume));
        if let Some(owner) = owner.filter(|&owner| !self.has(owner, Facet::Running)) {
            self.mark(owner, Facet::Kept);
        }
        if let Some((halter, aim)) = halter {
            let halter = if aim.is_of_region() { top } else { halter };
            self.put(halter, Facet::Halter, Plain::Aim(aim));
        }
        held.map(|held| self.put(top, Facet::HeldFailure, Plain::Failure(held)));
        renewal.into_iter().for_each(|renewal| self.mark(renewal, Facet::Renewal));
    }

    /// The regions that are not idle, by their first nodes.
    #[must_use]
    pub fn counters(&self, plan: &Plan<'_>) -> BTreeMap<u32, Counter> {
        let (places, mut counters) = (Places::of(plan.outline(), self), BTreeMap::new());
        let is_stop = |&node: &u32| {
            let is_at = places[node].is_innermost() || plan[node].role.has_regions();
            is_at && !self.has(node, Facet::Kept) && plan[node].role != Role::Root
        };
        let stops = places.active().filter(is_stop).map(|node| (node, false));
        for (node, is_before) in stops.chain(self.nodes_with(Facet::Next).map(|node| (node, true))) {
            counters.insert(plan.region(node), Counter { node, is_before, ..Counter::default() });
        }
        for &(node, facet, _) in self.pieces() {
            // Such a sequence starts afresh from within, since halting it would keep or protect its steps.
            let inside = u32::from(facet == Facet::Renewal && plan[node].role.encloses_steps());
            let counter = matches!(facet, Facet::Halter | Facet::HeldFailure | Facet::Renewal)
                .then(|| counters.get_mut(&plan.region(node + inside)));
            match (counter.flatten(), self.plain(node, facet)) {
                (Some(counter), Some(Plain::Aim(aim))) => counter.halter = Some((node, *aim)),
                (Some(counter), Some(Plain::Failure(held))) => counter.held = Some(held.clone()),
                (Some(counter), _) => counter.renewal = Some(node),
                (None, _) => {}
            }
        }
        counters
    }
}
