//! `finally(f)`, whose clean-up is a function, and `try`, whose clean-up is nodes.

use super::dispatch::Resume;
use super::halt::Halting;
use super::halters::Protection;
use super::{Dest, Exits, Lowering};
use crate::ir::*;
use crate::kinds::Kind;
use crate::tokens::Code;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn finally(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, function: &'a Code) {
        let hook = self.site(id, Purpose::Hook, Site::Hook { function, takes_status: false });
        let [success, failure] = self.flow.labels(["succeeded", "failed"]);
        self.enclose(id);
        self.rules.halts.insert(id, |this, id, halting| {
            this.halt_child(id.first_child(), |halt| halt.with(Flag::Keeps, false), halting.pending);
            this.flow.run(Op::Hook(id.site(Purpose::Hook), None));
            this.flow.jump(halting.ended);
        });

        self.stop_here(id);
        self.place_resume(id, Resume::Stop);
        let child = self.child_region(id.first_child(), dest, false);
        self.flow.call(child, [success, failure, exits.running]);
        for (label, exit) in [(success, exits.success), (failure, exits.failure)] {
            self.flow.place(label);
            self.leave_stop(id);
            self.flow.run_all([Op::Hook(hook, None), Op::Propagate]);
            self.flow.jump(exit);
        }
    }

    /// Records that a stop wakes with its children, and is protected with the first.
    pub(super) fn enclose(&mut self, id: NodeId) {
        self.wake_with_children(id);
        self.rules.protections.insert(id, Protection::Child);
    }

    pub(super) fn attempt(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>) {
        let (stage, last_tick, failure) =
            (self.field(id, Part::Stage), self.field(id, Part::LastTick), self.failure_slot(id));
        let value = dest.map(|dest| self.part_slot(id, id, dest, &[]));
        let [succeeded, failed, under_way, cleans, fails] =
            self.flow.labels(["succeeded", "failed", "under_way", "cleans", "fails"]);
        self.enclose(id);
        self.rules.halts.insert(id, Self::halt_attempt);

        self.flow.update(stage, Update::SetStage(Stage::Running));
        self.stop_here(id);
        self.place_resume(id, Resume::Stop);
        self.flow.update(last_tick, Update::NoteTime);
        self.flow.jump_unless(stage.is(Query::Stage(Stage::Running)), under_way);
        let body = self.child_region(id.first_child(), value.as_ref(), false);
        self.layout[id].children[1..].iter().for_each(|&clause| drop(self.child_region(clause, None, false)));
        self.flow.call(body, [succeeded, failed, exits.running]);
        self.flow.place(succeeded);
        self.flow.update(stage, Update::SetStage(Stage::Finally));
        self.flow.jump(cleans);
        self.flow.place(failed);
        self.flow.update(failure, Update::KeepFailure);
        self.flow.update(stage, Update::SetStage(Stage::Undo));
        self.flow.jump(cleans);
        self.flow.place(under_way);
        self.flow.jump_if(Flag::Again, exits.running);

        self.flow.place(cleans);
        let clauses = self.call(RoutineId::CleanUp(id));
        self.flow.when(clauses.replies(Reply::Running), |flow| {
            flow.run(Op::Propagate);
            flow.jump(exits.running);
        });
        self.leave_stop(id);
        self.flow.run(Op::Propagate);
        self.flow.jump_if(failure.is(Query::Full), fails);
        self.gather(id, dest, value.as_ref(), Gathering::Same);
        self.flow.jump(exits.success);
        self.flow.place(fails);
        self.flow.update(failure, Update::ReplayFailure);
        self.flow.jump(exits.failure);
    }

    fn halt_attempt(&mut self, id: NodeId, halting: Halting) {
        let (stage, [under_way, cleans]) = (id.field(Part::Stage), self.flow.labels(["under_way", "cleans"]));
        self.flow.when(!Test::from(Flag::Forced), |flow| flow.update(id.field(Part::LastTick), Update::NoteTime));
        self.flow.jump_unless(stage.is(Query::Stage(Stage::Running)), under_way);
        self.halt_child(id.first_child(), |halt| halt.with(Flag::Keeps, false), halting.pending);
        self.flow.update(stage, Update::SetStage(Stage::Undo));
        self.flow.jump(cleans);
        self.flow.place(under_way);
        self.flow.jump_if(Self::has_had_its_step(), halting.stopping);
        self.flow.place(cleans);
        let clauses = self.call(RoutineId::CleanUp(id));
        self.flow.jump_if(clauses.replies(Reply::Running), halting.stopping);
        self.run_clean_up(self.layout[id].region, id);
        self.flow.jump(halting.ended);
    }

    /// The body of [`RoutineId::CleanUp`].
    pub(super) fn clauses(&mut self, id: NodeId) {
        let Kind::Try { has_undo, has_finally } = self.layout[id].node.kind else { return };
        let (stage, children) = (id.field(Part::Stage), &self.layout[id].children);
        let [undone, running] = self.flow.labels(["undone", "running"]);
        self.flow.when(Flag::Forced, |flow| flow.update(id.field(Part::LastTick), Update::RecallTime));
        if has_undo {
            self.flow.jump_unless(stage.is(Query::Stage(Stage::Undo)), undone);
            self.clause(children[1], running);
        }
        self.flow.place(undone);
        self.flow.update(stage, Update::SetStage(Stage::Finally));
        if has_finally {
            self.clause(children[children.len() - 1], running);
        }
        self.flow.reply(Reply::Success);
        self.flow.reply_at(running, Reply::Running);
    }

    /// Steps a clause, with nothing of what goes on around the `try` reaching into it.
    fn clause(&mut self, clause: NodeId, running: super::flow::Label) {
        let (region, over) = (self.layout[clause].region, self.flow.label("over"));
        let shielded = |call: Call| {
            let call = [Flag::Again, Flag::Keeps, Flag::Waiting, Flag::Released]
                .into_iter()
                .fold(call, |call, flag| call.with(flag, false));
            call.with(Flag::Defers, true)
        };
        self.flow
            .jump_unless(shielded(Call::to(Target::Routine(RoutineId::Step(region)))).replies(Reply::Running), over);
        self.flow.jump_unless(Flag::Forced, running);
        let halt = shielded(self.halt(region, clause));
        self.flow.run_all([Op::Call(halt), Op::Call(Call::to(Target::CutShort(clause)))]);
        self.flow.place(over);
    }
}
