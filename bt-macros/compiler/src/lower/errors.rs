//! A node that goes on after a child has failed keeps that child's error, in case it fails with none of its own.

use super::Lowering;
use crate::ir::*;
use crate::kinds::Kind;

impl Lowering<'_, '_> {
    /// At the entry of such a node. `children` are those after whose failure it may go on.
    pub(super) fn start_keeping_errors(&mut self, id: NodeId, children: &[NodeId]) {
        let may_err =
            |&child: &NodeId| self.layout[child].may.fail && !matches!(self.layout[child].node.kind, Kind::Failure);
        if self.layout[id].may.fail && children.iter().any(may_err) {
            let (erred, error) = (self.field(id, Part::Erred), self.field(id, Part::Error));
            self.flow.update(erred, Update::SetBit(false));
            self.clean_up(id, Op::Update(error, Update::Release));
        }
    }

    /// When a child has failed.
    pub(super) fn note_error(&mut self, id: NodeId) {
        self.flow.run_all(self.existing(id, Part::Erred).map(|erred| Op::Update(erred, Update::NoteError)));
    }

    /// When the node fails.
    pub(super) fn prefer_error(&mut self, id: NodeId) {
        self.flow.run_all(self.existing(id, Part::Erred).map(|erred| Op::Update(erred, Update::PreferError)));
    }
}
