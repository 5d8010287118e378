//! How a parallel or a control node ends: it has its result, and first halts the children that still run.

use super::flow::Label;
use super::{Exits, Lowering};
use crate::ir::*;

#[derive(Clone, Copy)]
pub(super) struct Ending {
    node: NodeId,
    /// Keeps the result, if the halt can take time.
    pub stage: Option<FieldId>,
    has_succeeded: Flag,
    is_awaited: Option<Flag>,
    halts: Label,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn start_ending(&mut self, id: NodeId, halts: Label) -> Ending {
        let may_linger = self.layout[id].children.iter().any(|&child| self.layout[child].may.linger);
        let stage = may_linger.then(|| self.field(id, Part::Stage));
        self.flow.run_all(stage.map(|stage| Op::Update(stage, Update::SetStage(Stage::Running))));
        let is_awaited = self.start_awaited(id);
        Ending { node: id, stage, has_succeeded: self.flow.flag(), is_awaited, halts }
    }

    /// Where the node is resumed.
    pub(super) fn go_on_ending(&mut self, Ending { node, stage, has_succeeded, is_awaited, halts }: Ending) {
        self.note_awaited(node, is_awaited);
        let Some(stage) = stage else { return };
        self.flow.when(Test::from(Fact::Lingers).and(!stage.is(Query::Stage(Stage::Running))), |flow| {
            flow.set(has_succeeded, stage.is(Query::Stage(Stage::Succeeded)));
            flow.run(Op::Set(Number::First, Operand::Literal(0)));
            flow.jump(halts);
        });
    }

    /// [`Number::First`] is how many children have had this tick.
    pub(super) fn decide_ending(&mut self, Ending { node, stage, has_succeeded, halts, .. }: Ending, succeeded: bool) {
        if !succeeded {
            self.prefer_error(node);
        }
        self.flow.set(has_succeeded, succeeded);
        if let Some(stage) = stage {
            self.flow.update(stage, Update::SetStage(if succeeded { Stage::Succeeded } else { Stage::Failed }));
            let held = self.field(self.layout[node].region.first(), Part::HeldFailure);
            self.flow.run_all((!succeeded).then_some(Op::Update(held, Update::KeepFailure)));
        }
        self.flow.jump(halts);
    }

    /// Follows the label `halts`.
    pub(super) fn end_after_children(
        &mut self,
        Ending { node, stage, has_succeeded, is_awaited, .. }: Ending,
        leave: Op<'a>,
        exits: Exits,
    ) {
        let children = self.call(RoutineId::HaltChildren(node)).given(Operand::Number(Number::First));
        self.flow.when(children.replies(Reply::Running).and(Fact::Lingers), |flow| {
            flow.run(Op::Propagate);
            flow.jump(exits.running);
        });
        self.flow.run_all([leave, Op::Propagate]);
        self.release_if(is_awaited);
        self.flow.jump_if(has_succeeded, exits.success);
        let held = stage.map(|_| self.layout[node].region.first().field(Part::HeldFailure));
        self.flow.run_all(held.map(|held| Op::Update(held, Update::ReplayFailure)));
        self.flow.jump(exits.failure);
    }
}
