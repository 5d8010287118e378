//! Nodes around one child that run it once.

use super::dispatch::Resume;
use super::sites::DURATION;
use super::{Dest, Exits, Lowering};
use crate::ast::After;
use crate::ir::*;
use crate::tokens::Code;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn inverter(&mut self, id: NodeId, exits: Exits) {
        let [success, failure] = self.flow.labels(["inverts_success", "inverts_failure"]);
        self.node(id.first_child(), Exits { success, failure, ..exits }, None);
        self.flow.place(success);
        self.fail(exits);
        self.flow.place(failure);
        self.succeed_unless_erred(exits);
    }

    /// Turns a failure into a success, but never one that carries an error.
    pub(super) fn succeed_unless_erred(&mut self, exits: Exits) {
        self.flow.branch(Test::Erred, exits.failure, exits.success);
    }

    pub(super) fn always_failure(&mut self, id: NodeId, exits: Exits) {
        let success = self.flow.label("fails");
        self.node(id.first_child(), Exits { success, ..exits }, None);
        self.flow.place(success);
        self.fail(exits);
    }

    // ANCHOR: timeout
    pub(super) fn timeout(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, duration: &Code) {
        let (deadline, child) = (self.field(id, Part::Deadline), id.first_child());
        let [enter, down, running] = self.flow.labels(["enter", "down", "checks"]);
        self.wake_while_running(id, [Wake::At(deadline)]);
        let is_awaited = self.start_awaited(id);
        self.flow.when(self.returns(id), |flow| {
            flow.update(deadline, Update::Shift);
            flow.jump(enter);
        });
        let duration = self.duration(id, DURATION, duration, exits.failure);
        self.flow.update(deadline, Update::StartTimer(duration));
        self.flow.jump(enter);

        self.place_resume(id, Resume::Passing);
        self.note_awaited(id, is_awaited);
        let expiry = self.interruption(id, id, Aim::Fail);
        self.wait_for_section(id, deadline.is(Query::Elapsed), None, down);
        self.flow.place(down);
        self.resume_among(&[child]);

        self.flow.place(enter);
        self.node(child, Exits { running, ..exits }, dest);
        self.flow.place(running);
        self.flow.jump_unless(deadline.is(Query::Elapsed), exits.running);
        if self.layout[id].may.protect {
            let is_protected = self.is_protected(self.layout[id].region);
            self.flow.jump_if(is_protected, exits.running);
            self.flow.set(Flag::Parked, false);
        }
        self.interrupt_late(expiry, exits.running);
        self.release_if(is_awaited);
        self.flow.run(Op::TimeOut);
        self.flow.jump(exits.failure);
    }
    // ANCHOR_END: timeout

    pub(super) fn cooldown(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, period: &Code, after: After) {
        let [enter, success, failure, closed] = self.flow.labels(["enter", "succeeded", "failed", "closed"]);
        let (ready_at, arming) =
            (self.field(id, Part::ReadyAt), self.layout[id].arms().then(|| self.field(id, Part::Arming)));
        self.flow.jump_if(self.returns(id), enter);
        let period = match self.duration(id, DURATION, period, exits.failure) {
            literal @ Operand::Literal(_) => literal,
            evaluated => {
                let stored = self.field(id, Part::Period);
                self.flow.update(stored, Update::Store(evaluated));
                Operand::Period(stored)
            }
        };
        self.flow.jump_unless(ready_at.is(Query::Elapsed), closed);
        self.flow.place(enter);
        self.node(id.first_child(), Exits { success, failure, ..exits }, dest);

        let restart =
            |ends| (after == ends || after == After::Any).then_some(Op::Update(ready_at, Update::StartTimer(period)));
        for (label, first, exit) in [
            (success, restart(After::Success), exits.success),
            (failure, restart(After::Failure), exits.failure),
            (closed, Some(Op::Fail), exits.failure),
        ] {
            self.flow.place(label);
            self.flow.run_all(first);
            // Its condition is "ready".
            if let Some(arming) = arming {
                self.flow.update(arming, Update::Arm(Arming::Low));
                self.flow.when(ready_at.is(Query::Elapsed), |flow| flow.update(arming, Update::Arm(Arming::High)));
            }
            self.flow.jump(exit);
        }
    }
}
