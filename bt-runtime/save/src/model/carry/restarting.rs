//! A node that starts afresh. What was running in its place and has clean-up is put inside it, to be halted first.

use super::Draft;
use crate::model::{Facet, Manner, Role};
use alloc::vec::Vec;
use bt_core::machine::Stage;

impl<V> Draft<'_, V> {
    /// Has the run enter a node next.
    pub(super) fn enter(&mut self, new: u32) {
        self.set_fresh(new, true);
        self.restarted.push(new);
        self.out.mark(new, Facet::Next);
    }

    /// `new` starts afresh, in place of `old`.
    pub(super) fn restart(&mut self, old: u32, new: u32) {
        // A subtree gets its arguments from its call.
        let new = match self.plan[new].role {
            Role::Root if new == 0 => 1,
            Role::Root => new - 1,
            _ => new,
        };
        self.set_fresh(new, true);
        let (mut placed, mut next) = (Vec::new(), old);
        for node in self.old.within(old).filter(|&node| self.was[node].runs()) {
            let Some(matched) = self.matching.new_of(node).filter(|_| node >= next) else { continue };
            if !self.can_halt_at(matched, new, &placed) || self.old[node].keyword != self.new[matched].keyword {
                continue;
            }
            let role = self.plan[matched].role;
            let is_in_clause = matches!(self.saved.stage(node), Stage::Undo | Stage::Finally);
            // A halt lets a clause run to its end, and a `sequence(resume)` keep its place.
            if is_in_clause || matched != new && role.manner() == Some(Manner::Resume) {
                if self.goes_on(node, matched) {
                    placed.push(matched);
                    next = self.old.within(node).end;
                }
            } else if self.plan[matched].cleans_up && !matches!(role, Role::Instant | Role::Unsavable(_)) {
                self.out.mark(matched, Facet::Running);
                self.copy(node, matched, Facet::Stage);
                placed.push(matched);
            }
        }
        self.restarted.push(new);
        self.out.mark(new, if placed.is_empty() { Facet::Next } else { Facet::Renewal });
    }

    /// Whether a halt of `top` can reach a node without running clean-up for one that was never entered.
    fn can_halt_at(&self, node: u32, top: u32, placed: &[u32]) -> bool {
        let is_passable = |around: u32| {
            let role = self.plan[around].role;
            let has_effect = self.plan[around].cleans_up || around != top && role.encloses_steps();
            (!has_effect || placed.contains(&around)) && !matches!(role, Role::Unsavable(_) | Role::Instant)
        };
        let mut path = self.new.outwards(node).take_while(|&around| around >= top);
        self.new.within(top).contains(&node)
            && self.plan.has(top, Facet::Renewal)
            && path.all(|around| !self.doubts.hosts.contains(&around) && (around == node || is_passable(around)))
    }
}
