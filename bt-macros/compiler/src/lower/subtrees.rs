//! Other trees as nodes: named ones, whose state is part of this one's, and `dyn(..)`.

use super::dispatch::Resume;
use super::halters::Protection;
use super::{Dest, Exits, Lowering};
use crate::ast;
use crate::ir::*;
use crate::layout::Access;
use crate::tokens::Code;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn subtree(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, call: &'a ast::Call) {
        let (region, has_returned, resume) =
            (self.layout[id].region, self.flow.flag(), self.resume_label(id, Resume::Stop));
        self.field(id, Part::Subtree);
        self.rules.wakes.insert(id, vec![Op::Call(Call::to(Target::Subtree(id, Request::Wake)))]);
        self.rules.protections.insert(id, Protection::Subtree);
        self.rules.halts.insert(id, |this, id, halting| {
            let lingers = Call::to(Target::Subtree(id, Request::Halt)).replies(Reply::Running).and(Fact::Lingers);
            this.flow.branch(lingers, halting.pending, halting.suspended);
        });

        self.flow.when(self.returns(id), |flow| {
            flow.set(has_returned, true);
            flow.jump(resume);
        });
        match self.arguments(id, call) {
            Some(arguments) => self.require(arguments, Usage::EnterSubtree, exits.failure),
            None => self.flow.run(Op::EnterSubtree(id)),
        }
        self.flow.place(resume);
        let [success, failure] = self.flow.labels(["succeeded", "failed"]);
        let step = Call::to(Target::Subtree(id, Request::Step)).given(Operand::Flag(has_returned));
        self.flow.call(step, [success, failure, exits.running]);
        self.flow.place(success);
        self.flow.run_all([Op::TakeValue(id, dest.cloned()), Op::Vacate(region)]);
        self.flow.jump(exits.success);
        self.flow.place(failure);
        self.flow.run(Op::Vacate(region));
        self.flow.jump(exits.failure);
    }

    fn arguments(&mut self, id: NodeId, call: &'a ast::Call) -> Option<SiteId> {
        (!call.arguments.is_empty()).then(|| self.site(id, Purpose::Arguments, Site::Arguments(call)))
    }

    /// Asks a subtree about its gates, and jumps by the reply.
    pub(super) fn ask_subtree(
        &mut self,
        id: NodeId,
        call: &'a ast::Call,
        request: Request,
        replies: [super::flow::Label; 4],
    ) {
        let arguments = self.arguments(id, call);
        if self.layout.uses_at(id).iter().any(|used| used.access == Access::Move) {
            return self.flow.close(Exit::Call(Call::to(Target::AskSubtree(id, request, None)), replies));
        }
        if let Some(is_alive) = self.layout.is_alive(id, &call.uses()) {
            self.flow.when(!is_alive, |flow| {
                flow.close(Exit::Call(Call::to(Target::AskSubtree(id, request, None)), replies))
            });
        }
        let target =
            if arguments.is_some() { Target::AskSubtree(id, request, arguments) } else { Target::Subtree(id, request) };
        self.flow.close(Exit::Call(Call::to(target), replies));
    }

    pub(super) fn dynamic(&mut self, id: NodeId, exits: Exits, choice: &'a Code) {
        self.wake_at_stop(id, [Wake::Chosen(id)]);
        self.rules.halts.insert(id, |this, id, halting| {
            this.flow.branch(Call::to(Target::HaltChosen(id)).replies(Reply::Running), halting.stopping, halting.ended);
        });

        let site = self.site(id, Purpose::Choose, Site::Choose(choice));
        self.pass_or_fail(site, exits);
        self.flow.run(Op::Seed(id));
        self.place_resume(id, Resume::Stop);
        let [success, failure] = self.flow.labels(["succeeded", "failed"]);
        self.flow.call(Call::to(Target::TickChosen(id)), [success, failure, exits.running]);
        for (label, exit) in [(success, exits.success), (failure, exits.failure)] {
            self.flow.place(label);
            self.flow.run_all([Op::Vacate(self.layout[id].region), Op::Propagate]);
            self.flow.jump(exit);
        }
    }
}
