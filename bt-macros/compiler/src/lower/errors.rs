//! A node that goes on after a child has failed keeps that child's error, in case it fails with none of its own.

use super::Lowering;
use crate::ast::{Pacing, Pause, Repeat};
use crate::ir::*;
use crate::kinds::Kind;

impl Lowering<'_, '_> {
    /// At the entry of such a node. `children` are those after whose failure it may go on.
    pub(super) fn start_keeping_errors(&mut self, id: NodeId, children: &[NodeId]) {
        let may_err = |&child: &NodeId| self.may_fail(child) && !matches!(self.layout[child].node.kind, Kind::Failure);
        if self.may_fail(id) && children.iter().any(may_err) {
            let (erred, error) = (self.field(id, Part::Erred), self.field(id, Part::Error));
            self.flow.update(erred, Update::SetBit(false));
            self.clean_up(id, Op::Update(error, Update::Release));
        }
    }

    /// A `forever` never ends, unless its pacing cannot be evaluated.
    fn may_fail(&self, id: NodeId) -> bool {
        let may_err = |id: NodeId| match &self.layout[id].node.kind {
            Kind::Loop(
                Repeat::Forever,
                Some(Pacing::Every(length) | Pacing::Pause(Pause { first: length, backoff: None, max: None })),
            ) => length.duration_nanos().is_none(),
            kind => matches!(kind, Kind::Loop(Repeat::Forever, Some(_))),
        };
        self.layout[id].may.fail || self.layout.within(id).any(may_err)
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
