//! A node that has to start afresh, since a run was loaded after an edit. Its region halts it before all else.

use super::Lowering;
use super::dispatch::Resume;
use super::flow::Label;
use crate::ir::*;
use crate::kinds::Kind;

impl Lowering<'_, '_> {
    /// Whether a region has such a node, if it can.
    pub(super) fn is_renewing(&mut self, region: RegionId) -> Option<Test> {
        let may_clean_up = |id: NodeId| self.layout[id].may.linger || self.layout[id].may.keep_place;
        (self.layout.is_restartable && self.layout.stopping_nodes(region).any(may_clean_up))
            .then(|| Test::from(Fact::Renews).and(self.field(region.first(), Part::Renewal).is(Query::Full)))
    }

    /// Marks where the run goes on if it is just before a node.
    ///
    /// The halt that a renewal ends may have run a clause, and that may have armed observers in the node.
    pub(super) fn resume_afresh(&mut self, id: NodeId) {
        let layout = self.layout;
        // A sequence that is around the whole region starts at its first step.
        let is_around =
            |&parent: &NodeId| id == parent.first_child() && layout.renewed_region(parent) != layout[parent].region;
        let nodes =
            layout[id].parent.filter(is_around).map_or(std::slice::from_ref(&id), |parent| &layout[parent].children);
        let may_have_clause = |node: NodeId| matches!(layout[node].node.kind, Kind::Try { .. } | Kind::Subtree(_));
        let nodes: Vec<_> = nodes
            .iter()
            .filter(|&&node| layout[node].may_be_armed() && layout.within(node).any(may_have_clause))
            .collect();
        if nodes.is_empty() {
            return self.place_resume(id, Resume::Before);
        }
        let past = self.flow.label("disarmed");
        self.flow.jump(past);
        self.place_resume(id, Resume::Before);
        self.flow.jump_unless(Fact::Renews, past);
        nodes.into_iter().for_each(|&node| self.disarm(node));
        self.flow.place(past);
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
