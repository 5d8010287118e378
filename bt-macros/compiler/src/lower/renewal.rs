//! A node that has to start afresh, since a run was loaded after an edit. Its region halts it before all else.

use super::Lowering;
use super::flow::Label;
use crate::ir::*;

impl Lowering<'_, '_> {
    /// Whether a region has such a node, if it can.
    pub(super) fn is_renewing(&mut self, region: RegionId) -> Option<Test> {
        let may_clean_up = |id: NodeId| self.layout[id].may.linger || self.layout[id].may.keep_place;
        (self.layout.is_restartable && self.layout.stopping_nodes(region).any(may_clean_up))
            .then(|| Test::from(Fact::Renews).and(self.field(region.first(), Part::Renewal).is(Query::Full)))
    }

    /// Goes on once the region has none.
    pub(super) fn renew(&mut self, region: RegionId, pending: Label) {
        let Some(is_renewing) = self.is_renewing(region) else { return };
        self.wanted.push(RoutineId::Halt(region));
        let renew = Call::to(Target::Renew(region)).with(Flag::Keeps, false).with(Flag::Again, false);
        self.flow.when(is_renewing, |flow| {
            flow.jump_if(Test::from(Fact::Lingers).and(Flag::Again), pending);
            flow.jump_if(renew.replies(Reply::Running), pending);
        });
    }
}
