//! Sequences: plain, reactive, resuming and uninterruptible.

use super::dispatch::Resume;
use super::flow::Label;
use super::halters::Protection;
use super::{Dest, Exits, Lowering};
use crate::ast::Manner;
use crate::ir::*;
use crate::kinds::{Kind, Regions};
use crate::tokens::{Code, mentions, name_of};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn sequence(
        &mut self,
        id: NodeId,
        exits: Exits,
        dest: Dest<'_, 'a>,
        threshold: Option<&Code>,
        yields: Option<&'a Code>,
    ) {
        let entry = &self.layout[id];
        if entry.row.regions != Regions::OneForAll {
            return self.children_in_turn(id, exits, dest, threshold, yields);
        }
        let body = self.region(&entry.children, false, |this, exits| {
            let [success, failure] = this.flow.labels(["succeeded", "failed"]);
            this.children_in_turn(id, Exits { success, failure, ..exits }, dest, threshold, yields);
            for (label, exit) in [(success, exits.success), (failure, exits.failure)] {
                this.flow.place(label);
                this.run_clean_up(this.layout.inner_region(id), id);
                this.flow.jump(exit);
            }
        });
        let is_entered = self.flow.flag();
        let body = body.given(Operand::Flag(is_entered));
        self.enclose(id);
        self.stop_here(id);
        self.flow.set(is_entered, true);
        if entry.manner() == Some(Manner::Resume) {
            self.resuming(id, exits, body)
        } else {
            self.section(id, exits, body)
        }
    }

    fn resuming(&mut self, id: NodeId, exits: Exits, body: Call) {
        let (last_tick, inner) = (self.field(id, Part::LastTick), self.layout.inner_region(id));
        self.rules.halts.insert(id, |this, id, halting| {
            let (last_tick, inner) = (id.field(Part::LastTick), this.layout.inner_region(id));
            this.flow.jump_if(Flag::Discards, halting.suspended);
            // Time stands still from the tick in which the halt begins.
            let is_under_way = this.halter(inner).map(|halter| halter.is(Query::Halter(Some(Halter::OUTSIDE))));
            let has_time = !Test::Any([Flag::Forced.into()].into_iter().chain(is_under_way).collect());
            this.flow.when(has_time, |flow| flow.update(last_tick, Update::NoteTime));
            let keep = |halt: Call| Call { resumable_since: Some(last_tick), ..halt.with(Flag::Keeps, true) };
            this.halt_child(id.first_child(), keep, halting.pending);
            // A panic has left the nodes around it between two steps, which is no place to go on from.
            let discard = this.halt(inner, id).with(Flag::Keeps, false).with(Flag::Discards, true);
            let discard = Call { resumable_since: Some(last_tick), ..discard };
            this.flow.when(Flag::Abandons, |flow| {
                flow.run(Op::Call(discard));
                flow.jump(halting.suspended);
            });
            this.trace(id, Event::Pauses);
            this.flow.jump(halting.suspended);
        });

        if self.features.trace {
            self.flow.when(!Test::idle(inner), |flow| flow.run(Op::Trace(id, Event::Resumes)));
        }
        let [success, failure, running] = self.flow.labels(["succeeded", "failed", "goes_on"]);
        self.place_resume(id, Resume::Stop);
        self.flow.call(Call { resumable_since: Some(last_tick), ..body }, [success, failure, running]);
        self.flow.place(running);
        self.flow.update(last_tick, Update::NoteTime);
        self.flow.jump(exits.running);
        for (label, exit) in [(success, exits.success), (failure, exits.failure)] {
            self.flow.place(label);
            self.leave_stop(id);
            self.flow.jump(exit);
        }
    }

    fn section(&mut self, id: NodeId, exits: Exits, body: Call) {
        self.rules.protections.insert(id, Protection::Section);
        // Only a halt that cannot wait gets this far.
        self.rules.halts.insert(id, |this, id, halting| {
            let halt = this.halt(this.layout.inner_region(id), id);
            this.flow.run(Op::Call(halt));
            this.flow.jump_if(Flag::Discards, halting.suspended);
            this.flow.run(Op::Call(Call::to(Target::CutShort(id))));
            this.flow.jump(halting.suspended);
        });

        let [success, failure] = self.flow.labels(["succeeded", "failed"]);
        self.place_resume(id, Resume::Stop);
        self.flow.call(body.with(Flag::Waiting, false), [success, failure, exits.running]);
        for (label, exit) in [(success, exits.success), (failure, exits.failure)] {
            self.flow.place(label);
            self.leave_stop(id);
            self.flow.set(Flag::Released, Flag::Waiting);
            self.flow.jump(exit);
        }
    }

    pub(super) fn children_in_turn(
        &mut self,
        id: NodeId,
        exits: Exits,
        dest: Dest<'_, 'a>,
        threshold: Option<&Code>,
        yields: Option<&'a Code>,
    ) {
        let (entry, done) = (&self.layout[id], self.flow.label("done"));
        let (slots, value) = self.child_slots(id, dest.filter(|_| yields.is_none()));
        if entry.row.regions == Regions::OneForAllButLast {
            self.reactive_children(id, Exits { success: done, ..exits }, &slots);
        } else if threshold.is_some() {
            self.counted_children(id, Exits { success: done, ..exits }, &slots);
        } else {
            self.each_in_turn(&entry.children, Exits { success: done, ..exits }, &slots);
        }
        self.flow.place(done);
        let Some(yields) = yields else {
            self.flow.run_all(value);
            return self.flow.jump(exits.success);
        };
        // A `yield` may move those of the sequence's own bindings that it names.
        let names = mentions(yields.raw());
        let moved = entry.children.iter().filter_map(|&child| {
            let pattern = &self.layout[child].node.binding.as_ref()?.pattern;
            let is_named = pattern.variables.iter().any(|variable| names.contains(&name_of(variable)));
            is_named.then_some((pattern, child.field(Part::Value)))
        });
        self.give_value(id, exits, dest, yields, moved.collect());
    }

    fn each_in_turn(&mut self, children: &[NodeId], exits: Exits, slots: &[Option<Slot<'a>>]) {
        let mut entries = self.entries(children);
        entries.push(exits.success);
        self.return_among(children.get(1..).unwrap_or_default(), &entries[1..]);
        for (index, &child) in children.iter().enumerate() {
            let failure = self.flow.label_of(child, "failed");
            self.flow.place(entries[index]);
            self.node(child, Exits { success: entries[index + 1], failure, ..exits }, slots[index].as_ref());
            self.flow.place(failure);
            if index == 0 {
                self.note_closed(child);
            }
            self.flow.jump(exits.failure);
        }
        self.flow.jump(exits.success);
    }

    /// A branch whose first test has failed is closed, which spares a reactive selector from asking again.
    fn note_closed(&mut self, first: NodeId) {
        let branch = self.layout[first].parent.filter(|&branch| self.layout[branch].manner() == Some(Manner::Plain));
        if let Some(bit) = branch.and_then(|branch| self.existing(branch, Part::PassedOver))
            && matches!(self.layout[first].node.kind, Kind::Leaf(_) | Kind::Test(_))
        {
            self.flow.when(Fact::IsTest(first), |flow| flow.update(bit, Update::SetBit(false)));
        }
    }

    fn counted_children(&mut self, id: NodeId, exits: Exits, slots: &[Option<Slot<'a>>]) {
        let children = &self.layout[id].children;
        let (mut entries, lost) = (self.entries(children), self.flow.label("lost"));
        entries.push(exits.success);
        self.return_among(children, &entries);
        self.start_tally(id);
        for (index, &child) in children.iter().enumerate() {
            let [success, failure] = self.flow.labels(["counts_success", "counts_failure"]);
            self.flow.place(entries[index]);
            self.node(child, Exits { success, failure, ..exits }, slots[index].as_ref());
            self.count(id, [success, failure], Exits { failure: lost, running: entries[index + 1], ..exits });
        }
        self.flow.jump(exits.success);
        self.flow.place(lost);
        self.prefer_error(id);
        self.flow.jump(exits.failure);
    }

    fn reactive_children(&mut self, id: NodeId, exits: Exits, slots: &[Option<Slot<'a>>]) {
        let Some((&last, earlier)) = self.layout[id].children.split_last() else { return };
        let [enter, refused, look, down, broken]: [Label; 5] =
            self.flow.labels(["enter", "refused", "look", "down", "broken"]);
        let again = self.region(earlier, true, |this, exits| this.each_in_turn(earlier, exits, slots));
        // They are left running only by a panic on its way out.
        let abandon = self.halt(self.layout.inner_region(id), earlier[0]);
        self.clean_up(id, Op::Call(abandon));
        self.wake_while_running(id, [Wake::NextTick]);
        self.flow.call(again.clone(), [enter, refused, refused]);
        self.flow.place(refused);
        self.discard_place(id);
        self.flow.jump(exits.failure);

        self.place_resume(id, Resume::Passing);
        let failure = self.interruption(id, id, Aim::Fail);
        self.begin_look(id, look, down);
        self.flow.call(again, [down, broken, broken]);
        self.flow.place(broken);
        self.trace(id, Event::Switches);
        self.interrupt(failure, exits.running);
        self.flow.jump(exits.failure);
        self.flow.place(down);
        self.resume_among(&[last]);

        self.flow.place(enter);
        self.node(last, exits, slots[earlier.len()].as_ref());
    }
}
