//! Uninterruptible sections, and those who wait for them.

use super::{Arrival, Context, Live, Phase, Scope};
use crate::syntax::{Kind, Manner};

impl Live<'_> {
    /// Whether a section runs in here. Those in a clause or in a `dyn` hold nothing up outside.
    pub(super) fn has_section(&self) -> bool {
        self.phase == Phase::Running
            && match self.node.kind {
                Kind::Sequence { manner: Manner::Uninterruptible, .. } => true,
                Kind::Try { .. } => self.children[0].has_section(),
                Kind::Dyn(_) => false,
                _ => self.children.iter().any(Self::has_section),
            }
    }

    /// Whether one does, with no parallel or control node on the way to it.
    pub(super) fn has_section_in_line(&self) -> bool {
        let is_section = self.node.is_sequence(Manner::Uninterruptible);
        self.has_section() && (is_section || !self.node.forks() && self.children.iter().any(Self::has_section_in_line))
    }

    /// Whether its observers look in this tick.
    pub(super) fn may_look(&self, scope: &Scope, arrival: Arrival) -> bool {
        let has_turn = !scope.skips_observers || self.recent.is_looking_again;
        arrival == Arrival::Continuing && has_turn && !self.children.iter().any(Self::has_section)
    }

    /// Whether it is an observer that could halt its running child, or a timeout that is overdue.
    pub(super) fn would_look(&mut self, cx: &mut Context) -> bool {
        match &self.node.kind {
            Kind::Guard(guard) => guard.aborts_self,
            Kind::Selector { is_reactive } => {
                self.children[..self.run.child].iter().any(|branch| *is_reactive || branch.has_observer())
            }
            Kind::Sequence { manner, .. } => *manner == Manner::Reactive && self.children.len() > 1,
            Kind::UtilitySelector(reactive) | Kind::Switch { reactive, .. } => reactive.is_some(),
            Kind::Timeout(_) => self.is_overdue(cx),
            _ => false,
        }
    }

    /// Asked when a child has ended and another is to start.
    pub(super) fn parks(&mut self, scope: &Scope) -> bool {
        self.run.is_parked = self.recent.is_after_section && (scope.is_awaited || self.recent.has_waited);
        self.run.is_parked
    }

    /// Whether it is the outermost of the observers that waited, and the run has parked right below it.
    pub(super) fn looks_again(&self, scope: &Scope) -> bool {
        self.recent.has_waited && !scope.is_awaited && self.is_parked_in_line()
    }

    fn is_parked_in_line(&self) -> bool {
        self.phase == Phase::Running
            && !self.node.forks()
            && (self.run.is_parked || self.children.iter().any(Self::is_parked_in_line))
    }
}
