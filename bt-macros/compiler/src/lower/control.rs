//! Nodes whose own code ticks their children: `#[control]` functions and scripts.

use super::branches::by_index;
use super::dispatch::Resume;
use super::flow::Label;
use super::halters::Protection;
use super::{Dest, Exits, Lowering};
use crate::ast;
use crate::ir::*;
use crate::kinds::{Kind, Regions};

impl<'a> Lowering<'_, 'a> {
    /// A script, if there is no call.
    pub(super) fn control(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, call: Option<&'a ast::Call>) {
        let (entry, site) = (&self.layout[id], self.node_site(id, dest, call));
        let [succeeded, failed, halts] = self.flow.labels(["succeeded", "failed", "halts"]);
        entry.children.iter().for_each(|&child| drop(self.child_region(child, None, true)));
        let requests = [ChildRequest::Step, ChildRequest::Halt, ChildRequest::Opens, ChildRequest::Forget];
        self.wanted.extend(requests.map(|request| RoutineId::Child(id, request)));
        self.wanted.push(RoutineId::ChildStatus(id));
        self.wanted.extend(entry.children.iter().map(|&child| RoutineId::Wake(self.layout[child].region)));
        self.wake_at_stop(id, [Wake::Stop(entry.region), Wake::Children(id)]);
        self.rules.protections.insert(id, Protection::Children);
        self.rules.halts.insert(id, |this, id, halting| {
            let children = this.call(RoutineId::HaltChildren(id)).with(Flag::Keeps, false);
            this.flow.jump_if(children.replies(Reply::Running).and(Fact::Lingers), halting.pending);
            // One that has given its result was only waiting for them.
            let has_ended = this.existing(id, Part::Stage).map(|stage| !stage.is(Query::Stage(Stage::Running)));
            this.flow.branch(has_ended.unwrap_or(false.into()), halting.ended, halting.on_halt);
        });

        self.start_keeping_errors(id, &entry.children);
        let ending = self.start_ending(id, halts);
        self.place_resume(id, Resume::Stop);
        self.go_on_ending(ending);
        self.flow.run(Op::Set(Number::First, Operand::Literal(entry.children.len() as u64)));
        self.flow.call(Call::to(Target::Control(site)), [succeeded, failed, exits.running]);
        self.flow.place(succeeded);
        self.decide_ending(ending, true);
        self.flow.place(failed);
        self.decide_ending(ending, false);
        self.flow.place(halts);
        self.end_after_children(ending, Op::Vacate(entry.region), exits);
    }

    /// Jumps by the index in the argument, and builds the code for each child.
    fn for_indexed_child(&mut self, id: NodeId, mut body: impl FnMut(&mut Self, NodeId)) {
        let children = &self.layout[id].children;
        let entries = self.entries(children);
        self.flow.dispatch(Operand::Argument, by_index(&entries));
        for (&child, entry) in children.iter().zip(entries) {
            self.flow.place(entry);
            body(self, child);
        }
    }

    /// The body of [`RoutineId::Child`].
    pub(super) fn serve_child(&mut self, id: NodeId, request: ChildRequest) {
        let replies = self.flow.labels(["success", "failure", "running", "neither"]);
        self.for_indexed_child(id, |this, child| {
            let region = this.layout[child].region;
            let call = match request {
                ChildRequest::Step if this.layout[child].may.protect => {
                    Call::to(Target::Routine(RoutineId::Step(region)))
                        .with(Flag::Released, false)
                        .with(Flag::Parked, false)
                }
                ChildRequest::Step => Call::to(Target::Routine(RoutineId::Step(region))),
                ChildRequest::Halt => return this.halt_lent_child(child, replies[2], replies[3]),
                ChildRequest::Opens if this.is_always_open(child) => return this.flow.jump(replies[0]),
                ChildRequest::Opens => this.call(RoutineId::Opens(child)),
                ChildRequest::Forget => {
                    if let Some(halter) = this.halter(region) {
                        this.flow.when(is_stopping(halter), |flow| {
                            flow.update(halter, Update::SetHalter(Some(Halter::RESET)));
                            flow.jump(replies[2]);
                        });
                    }
                    this.call(RoutineId::Forget(child))
                }
            };
            this.flow.close(Exit::Call(call, replies));
        });
        for (label, reply) in replies.into_iter().zip(Reply::ALL) {
            self.flow.place(label);
            if (request, reply) == (ChildRequest::Step, Reply::Failure) {
                self.note_error(id);
            }
            self.flow.reply(reply);
        }
    }

    /// Halts a child. If it has been reset while it was stopping, that takes effect once it has stopped.
    fn halt_lent_child(&mut self, child: NodeId, running: Label, done: Label) {
        let region = self.layout[child].region;
        let (halt, forget) = (self.halt(region, child), self.call(RoutineId::Forget(child)));
        if let Some(halter) = self.halter(region) {
            let is_reset = Test::from(Fact::Lingers).and(halter.is(Query::Halter(Some(Halter::RESET))));
            self.flow.when(is_reset, |flow| {
                flow.when(halt.clone().replies(Reply::Running), |flow| {
                    flow.update(halter, Update::SetHalter(Some(Halter::RESET)));
                    flow.jump(running);
                });
                flow.run(Op::Call(forget));
                flow.jump(done);
            });
        }
        self.flow.branch(halt.replies(Reply::Running), running, done);
    }

    /// The body of [`RoutineId::ChildStatus`].
    pub(super) fn child_status(&mut self, id: NodeId) {
        let [running, idle, stopping] = self.flow.labels(["running", "idle", "stopping"]);
        self.for_indexed_child(id, |this, child| {
            let region = this.layout[child].region;
            if let Some(halter) = this.halter(region) {
                this.flow.jump_if(is_stopping(halter), stopping);
            }
            this.flow.branch(Test::idle(region), idle, running);
        });
        self.flow.reply_at(running, Reply::Success);
        self.flow.reply_at(idle, Reply::Failure);
        self.flow.reply_at(stopping, Reply::Running);
    }

    /// The body of [`RoutineId::Forget`].
    pub(super) fn forget(&mut self, child: NodeId) {
        let mut id = child;
        while id < self.layout[child].end {
            let entry = &self.layout[id];
            let fields = self.program.fields.range(id.field(Part::Memory)..id.first_child().field(Part::Memory));
            let lasting = fields.filter(|(field, Field { is_lasting, .. })| *is_lasting && field.part != Part::Arming);
            let releases: Vec<_> = lasting.map(|(&field, _)| Op::Update(field, Update::Release)).collect();
            self.flow.run_all(releases);
            self.flow.run_all((entry.is_lasting && entry.region.first() == id).then_some(Op::Vacate(entry.region)));
            let has_routines =
                entry.row.regions == Regions::OneForEach && matches!(entry.node.kind, Kind::Control(_) | Kind::Script);
            for &inner in entry.children.iter().filter(|_| has_routines) {
                let forget = self.call(RoutineId::Forget(inner));
                self.flow.run(Op::Call(forget));
            }
            id = if has_routines { entry.end } else { id.first_child() };
        }
        let slots = self.layout[child].slots.clone();
        self.flow.run_all((!slots.is_empty()).then_some(Op::Disarm(slots)));
    }
}

/// Whether a control node waits for the child that this halter belongs to.
fn is_stopping(halter: FieldId) -> Test {
    let [is_halted, is_reset] = [Halter::OUTSIDE, Halter::RESET].map(|waiter| halter.is(Query::Halter(Some(waiter))));
    Test::from(Fact::Lingers).and(is_halted.or(is_reset))
}
