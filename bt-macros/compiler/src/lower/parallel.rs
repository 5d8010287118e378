//! `parallel`, `join` and `parallel_race`, and the threshold rule that they share with `sequence`.

use super::dispatch::Resume;
use super::flow::Label;
use super::halt::Halting;
use super::halters::Protection;
use super::{Dest, Exits, Lowering};
use crate::ast::Parallel;
use crate::ir::*;
use crate::kinds::{Kind, Shape};

/// Gives each child of a parallel the event for itself.
#[derive(Clone, Copy)]
struct Sharing {
    was_used: Flag,
    is_used: Flag,
}

impl Sharing {
    /// Before each child.
    fn renewal<'a>(self) -> [Op<'a>; 2] {
        [Op::SetFlag(self.is_used, self.used_by_any()), Op::SetFlag(Flag::EventUsed, self.was_used.into())]
    }

    fn end<'a>(self) -> Op<'a> {
        Op::SetFlag(Flag::EventUsed, self.used_by_any())
    }

    fn used_by_any(self) -> Test {
        Test::from(self.is_used).or(Flag::EventUsed)
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn parallel(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, parallel: &Parallel) {
        let (entry, is_race) = (&self.layout[id], matches!(parallel, Parallel::Race));
        let (slots, value) = match parallel {
            Parallel::Threshold { .. } => self.child_slots(id, None),
            Parallel::Join { .. } => self.child_slots(id, dest),
            Parallel::Race => (self.race_slots(id, dest), None),
        };
        let [returns, ticks, won, lost, halts, succeeds] =
            self.flow.labels(["returns", "ticks", "won", "lost", "halts", "succeeds"]);
        let [has_begun, has_returned] = [(); 2].map(|()| self.flow.flag());
        self.wake_with_children(id);
        self.rules.protections.insert(id, Protection::Children);
        self.rules.halts.insert(id, Self::halt_parallel);
        if entry.node.waits_for_all() {
            self.failure_slot(id);
        }

        self.flow.jump_if(self.returns(id), returns);
        if !is_race {
            self.start_tally(id);
        }
        match (entry.children.is_empty(), is_race) {
            (true, true) => self.fail(exits),
            (true, false) => self.flow.jump(succeeds),
            (false, _) => {}
        }
        let ending = self.start_ending(id, halts);
        self.stop_here(id);
        self.flow.set(has_begun, true);
        self.flow.jump(ticks);
        self.flow.place(returns);
        self.flow.set(has_returned, true);
        self.place_resume(id, Resume::Stop);
        self.go_on_ending(ending);
        if entry.may.protect && !is_race {
            // A section may have ended a child while the place was being kept.
            self.flow.jump_unless(Test::from(Fact::Resumes).and(has_returned), ticks);
            self.flow.run(Op::Set(Number::First, Operand::Literal(0)));
            let failure = self.deciding_failure(id);
            self.flow.run_all((failure.part != Part::Failure).then_some(Op::Update(failure, Update::ReplayFailure)));
            self.flow.call(Call::to(Target::Tally(id)), [won, lost, ticks]);
        }

        self.flow.place(ticks);
        let sharing = self.share_event(true);
        for (index, (&child, slot)) in entry.children.iter().zip(&slots).enumerate() {
            let [success, failure, next] = self.flow.labels(["child_succeeded", "child_failed", "next"]);
            let step = self.child_region(child, slot.as_ref(), false).given(Operand::Flag(has_returned));
            // After the first tick, an idle child is one that has ended.
            self.flow.jump_unless(Test::from(has_begun).or(!Test::idle(self.layout[child].region)), next);
            self.flow.run_all(sharing.into_iter().flat_map(Sharing::renewal));
            let is_counted = if ending.stage.is_some() { Test::from(true) } else { Fact::Resumes.into() };
            self.flow.when(is_counted, |flow| flow.run(Op::Set(Number::First, Operand::Literal(index as u64 + 1))));
            if is_race {
                self.flow.call(step, [success, lost, next]);
                self.flow.place(success);
                self.take_early_value(child);
                self.flow.jump(won);
            } else {
                self.flow.call(step, [success, failure, next]);
                self.count(id, [success, failure], Exits { success: won, failure: lost, running: next });
            }
            self.flow.place(next);
            self.forget_section(child);
        }
        let used_by_any = sharing.map(Sharing::end);
        self.flow.run_all(used_by_any.clone());
        self.flow.jump(exits.running);

        self.flow.place(won);
        self.flow.run_all(self.rules.wins.get(&id).cloned());
        self.flow.run_all(used_by_any.clone());
        self.decide_ending(ending, true);
        self.flow.place(lost);
        self.flow.run_all(used_by_any);
        self.flow.run_all(self.existing(id, Part::Failure).map(|kept| Op::Update(kept, Update::ReplayFailure)));
        self.decide_ending(ending, false);
        self.flow.place(halts);
        self.discard_unreached(id, has_returned);
        self.end_after_children(ending, Op::MoveTo(entry.region, StopId::IDLE), Exits { success: succeeds, ..exits });
        self.flow.place(succeeds);
        self.flow.run_all(value);
        self.flow.jump(exits.success);
    }

    /// Where the children of a race put their values. They share a slot, but for those that fill it before they end.
    fn race_slots(&mut self, id: NodeId, dest: Dest<'_, 'a>) -> Vec<Option<Slot<'a>>> {
        let (shared, children) = (self.race_slot(id, dest), self.layout[id].children.iter());
        let slot_of = |&child| {
            let shared = shared.as_ref()?;
            if !self.delivers_early(child) {
                return Some(shared.clone());
            }
            let own = self.part_slot(id, child, shared, &[]);
            self.rules.early_values.insert(child, Op::Gather(id, shared.clone(), Gathering::Same(own.field)));
            Some(own)
        };
        children.map(slot_of).collect()
    }

    /// Whether a node may give its value, and then wait for the clean-up of what it halts.
    fn delivers_early(&self, id: NodeId) -> bool {
        let entry = &self.layout[id];
        match entry.node.kind {
            Kind::Parallel(Parallel::Race) | Kind::Control(_) => entry.may.succeed && entry.may.linger,
            _ => entry.row.value == Shape::Child && entry.children.iter().any(|&child| self.delivers_early(child)),
        }
    }

    /// When a child of a race has succeeded. A save may have had its value in the shared slot already.
    fn take_early_value(&mut self, child: NodeId) {
        if let Some(take) = self.rules.early_values.get(&child).cloned() {
            self.flow.when(child.field(Part::Value).is(Query::Full), |flow| flow.run(take));
        }
    }

    /// The slot that they share. A loser may go on to the end of a section, and must not
    /// overwrite the winner's.
    fn race_slot(&mut self, id: NodeId, dest: Dest<'_, 'a>) -> Option<Slot<'a>> {
        let Some(dest) = dest.filter(|_| self.layout[id].may.protect) else { return dest.cloned() };
        let slot = self.part_slot(id, id, dest, &[]);
        self.rules.wins.insert(id, Op::Gather(id, dest.clone(), Gathering::Same(slot.field)));
        Some(slot)
    }

    /// Where a parallel keeps the failure that has decided it, until it can answer.
    fn deciding_failure(&mut self, id: NodeId) -> FieldId {
        let region = self.layout[id].region;
        self.existing(id, Part::Failure).unwrap_or_else(|| self.field(region.first(), Part::HeldFailure))
    }

    /// A section has ended a child, in a place that is being kept.
    fn keep_end(&mut self, id: NodeId, child: NodeId, succeeded: bool, next: Label) {
        let stage = id.field(Part::Stage);
        self.flow
            .jump_unless(Test::from(Fact::Resumes).and(Flag::Keeps).and(stage.is(Query::Stage(Stage::Running))), next);
        let tally = self.existing(id, Part::Tally);
        let decision = Op::Update(stage, Update::SetStage(if succeeded { Stage::Succeeded } else { Stage::Failed }));
        self.flow.run(tally.map_or(decision, |tally| Op::Update(tally, Update::Count { succeeded })));
        if succeeded {
            self.take_early_value(child);
            self.flow.run_all(self.rules.wins.get(&id).cloned());
        } else {
            self.note_error(id);
            let (failure, decides) =
                (self.deciding_failure(id), tally.map_or(true.into(), |tally| tally.is(Query::JustLost)));
            self.flow.when(decides, |flow| flow.update(failure, Update::KeepFailure));
        }
        self.flow.jump(next);
    }

    fn share_event(&mut self, is_needed: bool) -> Option<Sharing> {
        (is_needed && self.layout.tree.attributes.event.is_some()).then(|| {
            let [was_used, is_used] = [(); 2].map(|()| self.flow.flag());
            self.flow.run_all([was_used, is_used].map(|flag| Op::SetFlag(flag, Flag::EventUsed.into())));
            Sharing { was_used, is_used }
        })
    }

    /// Drops the places of the children that a parallel has decided without, in the tick that it returned in.
    fn discard_unreached(&mut self, id: NodeId, has_returned: Flag) {
        let past = self.flow.label("past");
        self.flow.jump_unless(Test::from(Fact::Resumes).and(has_returned), past);
        for (index, &child) in self.layout[id].children.iter().enumerate() {
            let discard = self.halt(self.layout[child].region, child).with(Flag::Discards, true);
            let is_unreached = Test::Within(Operand::Number(Number::First), 0..index + 1);
            self.flow.when(is_unreached, |flow| flow.run(Op::Call(discard)));
        }
        self.flow.place(past);
    }

    fn halt_parallel(&mut self, id: NodeId, halting: Halting) {
        let children = self.call(RoutineId::HaltChildren(id));
        let Some(stage) = self.existing(id, Part::Stage) else {
            self.flow.run(Op::Call(children));
            return self.flow.jump(halting.suspended);
        };
        // Once some children may have been halted for good, the others cannot be kept.
        let (is_running, keeps) = (stage.is(Query::Stage(Stage::Running)), Test::from(Flag::Keeps));
        self.flow.when(Test::from(Fact::Resumes).and(is_running.clone()).and(!keeps.clone()), |flow| {
            flow.update(stage, Update::SetStage(Stage::Halted));
        });
        self.flow.jump_if(
            children.with(Flag::Keeps, keeps.and(is_running)).replies(Reply::Running).and(Fact::Lingers),
            halting.pending,
        );
        self.flow.branch(stage.is(Query::Stage(Stage::Halted)), halting.ended, halting.suspended);
    }

    /// The body of [`RoutineId::HaltChildren`]. They clean up side by side.
    pub(super) fn halt_children(&mut self, id: NodeId) {
        let (is_pending, running) = (self.flow.flag(), self.flow.label("running"));
        let entry = &self.layout[id];
        let sharing = self.share_event(matches!(entry.node.kind, Kind::Parallel(_)) && entry.may.linger);
        for (index, &child) in self.layout[id].children.iter().enumerate() {
            let halt = self.halt(self.layout[child].region, child);
            // Most are idle, and a test is cheaper than a call.
            let is_idle = Test::idle(self.layout[child].region);
            if !self.layout[child].may.linger {
                self.flow.when(!is_idle, |flow| flow.run(Op::Call(halt)));
                continue;
            }
            self.flow.run_all(sharing.into_iter().flat_map(Sharing::renewal));
            let [succeeded, failed, pending, next] = self.flow.labels(["succeeded", "failed", "pending", "next"]);
            self.flow.jump_if(is_idle, next);
            let halt = match entry.node.kind {
                Kind::Parallel(_) => halt,
                // A control node's own way of halting also finishes a reset, which can wait only if the tree lingers.
                _ => {
                    self.flow.when(!Test::from(Fact::Lingers), |flow| {
                        flow.run(Op::Call(halt));
                        flow.jump(next);
                    });
                    self.call(RoutineId::Child(id, ChildRequest::Halt)).given(Operand::Literal(index as u64))
                }
            };
            let halt =
                halt.with(Flag::Again, Test::from(Flag::Again).or(!Test::Within(Operand::Argument, 0..index + 1)));
            let ends = if self.layout[child].may.protect { [succeeded, failed] } else { [next; 2] };
            self.flow.close(Exit::Call(halt, [ends[0], ends[1], pending, next]));
            // A place that is kept must not wait for a child that a section has ended.
            for (label, succeeded) in [(succeeded, true), (failed, false)] {
                self.flow.place(label);
                self.keep_end(id, child, succeeded, next);
            }
            self.flow.place(pending);
            self.flow.set(is_pending, true);
            self.flow.place(next);
        }
        self.flow.run_all(sharing.map(Sharing::end));
        self.flow.jump_if(is_pending, running);
        self.flow.reply(Reply::Neither);
        self.flow.reply_at(running, Reply::Running);
    }

    /// Starts counting the ends of a node's children.
    pub(super) fn start_tally(&mut self, id: NodeId) {
        let (tally, entry) = (self.field(id, Part::Tally), &self.layout[id]);
        self.flow.update(tally, Update::Release);
        // Where all must succeed and none is waited for, the first failure is the node's.
        if entry.node.threshold().is_some() || entry.node.waits_for_all() {
            self.start_keeping_errors(id, &entry.children);
        }
    }

    /// Places the labels at which a child has ended, counts that, and leaves by how the node stands.
    pub(super) fn count(&mut self, id: NodeId, [success, failure]: [Label; 2], exits: Exits) {
        let (tally, counted) = (id.field(Part::Tally), self.flow.label("counted"));
        self.flow.place(success);
        self.flow.update(tally, Update::Count { succeeded: true });
        self.flow.jump(counted);
        self.flow.place(failure);
        self.flow.update(tally, Update::Count { succeeded: false });
        self.note_error(id);
        // With `wait_all`, the failure that decides waits for the other children.
        if let Some(kept) = self.existing(id, Part::Failure) {
            self.flow.when(tally.is(Query::JustLost), |flow| flow.update(kept, Update::KeepFailure));
        }
        self.flow.place(counted);
        self.flow.call(Call::to(Target::Tally(id)), exits.into());
    }
}
