//! The nodes that halt others: how they wait for clean-up, and for an uninterruptible section.
//!
//! A section that ends while something waits for it lets the run go on only outwards. Before anything new it
//! *parks*, and the outermost of the nodes that waited has its look.

use super::dispatch::{Resume, stops_case};
use super::flow::Label;
use super::{Exits, Lowering};
use crate::ir::*;

/// One reason for which a node halts what runs inside it.
#[derive(Clone, Copy)]
pub(super) struct Interruption {
    halter: Halter,
    /// The node whose children are halted.
    owner: NodeId,
    /// Where it goes on waiting in a later tick.
    waits: Label,
}

pub(super) struct Waiter {
    is_outermost: Flag,
    look: Option<Label>,
}

/// How a stop can be in an uninterruptible section.
#[derive(Clone, Copy)]
pub(super) enum Protection {
    Section,
    Subtree,
    /// If its first child is.
    Child,
    /// If any of its children is, which run side by side.
    Children,
}

impl Lowering<'_, '_> {
    /// The field that says who waits for a region's clean-up, if any can take time.
    pub(super) fn halter(&mut self, region: RegionId) -> Option<FieldId> {
        let may_linger = self.layout.stopping_nodes(region).any(|id| self.layout[id].may.linger);
        may_linger.then(|| self.field(region.first(), Part::Halter))
    }

    /// The same for a region that a node is in, if a halt of that node can take time.
    pub(super) fn halter_around(&mut self, id: NodeId) -> Option<FieldId> {
        let entry = &self.layout[id];
        (entry.may.linger && entry.can_run()).then(|| self.existing(entry.region.first(), Part::Halter))?
    }

    /// A call that halts a region from its stop up to `top`.
    pub(super) fn halt(&mut self, region: RegionId, top: NodeId) -> Call {
        self.call(RoutineId::Halt(region)).given(Operand::Literal(top.0 as u64))
    }

    /// On the way down through `owner`: goes on waiting, if it was waiting for this reason.
    pub(super) fn interruption(&mut self, owner: NodeId, node: NodeId, aim: Aim) -> Interruption {
        let interruption = self.unchecked_interruption(owner, node, aim);
        self.go_on_interrupting(interruption);
        interruption
    }

    pub(super) fn unchecked_interruption(&mut self, owner: NodeId, node: NodeId, aim: Aim) -> Interruption {
        Interruption { halter: Halter { node, aim }, owner, waits: self.flow.label_of(node, "halts") }
    }

    pub(super) fn go_on_interrupting(&mut self, Interruption { halter, owner, waits }: Interruption) {
        if let Some(field) = self.halter_around(owner) {
            self.flow.jump_if(Test::from(Fact::Lingers).and(field.is(Query::Halter(Some(halter)))), waits);
        }
    }

    /// Halts the owner's children, and goes on in the tick in which that is over. A failure keeps its reason.
    pub(super) fn interrupt(&mut self, interruption: Interruption, running: Label) {
        self.interrupt_with(interruption, running, false);
    }

    /// The same for a timeout, whose child has had this tick, and which gives its reason afterwards.
    pub(super) fn interrupt_late(&mut self, interruption: Interruption, running: Label) {
        self.interrupt_with(interruption, running, true);
    }

    fn interrupt_with(&mut self, Interruption { halter, owner, waits }: Interruption, running: Label, is_late: bool) {
        let region = self.layout[owner].region;
        let halt = self.halt(region, owner.first_child());
        let Some(field) = self.halter_around(owner) else {
            self.flow.run_all([Op::Call(halt), Op::Propagate]);
            return;
        };
        let held = (halter.aim == Aim::Fail && !is_late).then(|| self.field(region.first(), Part::HeldFailure));
        let (lingers, halted) = (|call| Test::Lingers(Box::new(call), field, halter), self.flow.label("halted"));
        self.flow.run_all(held.map(|held| Op::Update(held, Update::KeepFailure)));
        if is_late {
            self.flow.branch(lingers(halt.clone().with(Flag::Again, true)), running, halted);
        }
        self.flow.place(waits);
        self.flow.jump_if(lingers(halt), running);
        self.flow.place(halted);
        self.flow.run_all(held.map(|held| Op::Update(held, Update::ReplayFailure)));
        self.flow.run(Op::Propagate);
    }

    /// Whether an uninterruptible section runs in a region.
    pub(super) fn is_protected(&mut self, region: RegionId) -> Test {
        Test::from(Fact::Protects).and(!self.call(RoutineId::Protection(region)).replies(Reply::Failure))
    }

    /// On the way down: goes straight to `down` if the node has to wait for a section. If that ends in this tick, the
    /// node gets its turn at `look`.
    pub(super) fn wait_for_section(&mut self, id: NodeId, would_halt: Test, look: Option<Label>, down: Label) {
        if !self.layout[id].may.protect {
            return;
        }
        let is_outermost =
            self.waiters.entry(id).or_insert_with(|| Waiter { is_outermost: self.flow.flag(), look }).is_outermost;
        let (is_protected, free) = (self.is_protected(self.layout[id].region), self.flow.label("free"));
        self.flow.jump_unless(is_protected.and(would_halt), free);
        self.trace(id, Event::Waits);
        self.flow.set(is_outermost, !Test::from(Flag::Waiting));
        self.flow.set(Flag::Waiting, true);
        self.flow.jump(down);
        self.flow.place(free);
    }

    /// Where a node is done for this tick.
    pub(super) fn stop_waiting(&mut self, id: NodeId, is_running: bool) {
        let Some(&Waiter { is_outermost, look }) = self.waiters.get(&id) else { return };
        self.flow.when(Test::from(Fact::Protects).and(is_outermost), |flow| {
            [is_outermost, Flag::Waiting, Flag::Released].into_iter().for_each(|flag| flow.set(flag, false));
            flow.when(Flag::Parked, |flow| {
                flow.set(Flag::Parked, false);
                look.filter(|_| is_running).into_iter().for_each(|look| flow.jump(look));
            });
        });
    }

    /// Whether a section has ended in this tick, and something waits to halt what would come next.
    pub(super) fn is_released() -> Test {
        Test::from(Fact::Protects).and(Flag::Released)
    }

    /// At the entry of a node that can end although no section ends with it: a flag that says that something outside
    /// waits for a section that was running in it when this tick began.
    pub(super) fn start_awaited(&mut self, id: NodeId) -> Option<Flag> {
        let is_awaited = self.layout[id].may.protect.then(|| self.flow.flag())?;
        // It may have ended earlier in this tick.
        self.flow.set(is_awaited, false);
        Some(is_awaited)
    }

    /// Where that node is resumed.
    pub(super) fn note_awaited(&mut self, id: NodeId, is_awaited: Option<Flag>) {
        if let Some(is_awaited) = is_awaited {
            let is_protected = self.is_protected(self.layout[id].region);
            self.flow.set(is_awaited, Test::from(Flag::Waiting).and(is_protected));
        }
    }

    /// Where it ends.
    pub(super) fn release_if(&mut self, is_awaited: Option<Flag>) {
        self.flow.run_all(is_awaited.map(|flag| Op::SetFlag(Flag::Released, Test::from(Flag::Released).or(flag))));
    }

    /// At the entry of a node that may follow a section, or that a load may have left the run before.
    pub(super) fn park_before(&mut self, id: NodeId, exits: Exits) {
        let entry = &self.layout[id];
        let Some(before) = entry.before.filter(|_| entry.parks || self.layout.is_restartable) else { return };
        self.flow.when(if entry.parks { Self::is_released() } else { false.into() }, |flow| {
            flow.run(Op::MoveTo(entry.region, before));
            flow.set(Flag::Parked, true);
            flow.jump(exits.running);
        });
        if self.layout.is_restartable {
            let past = self.flow.label("past");
            self.flow.jump_unless(Test::from(Fact::Resumes).and(Test::at(entry.region, before.alone())), past);
            self.resume_afresh(id);
            self.flow.run(Op::MoveTo(entry.region, StopId::IDLE));
            return self.flow.place(past);
        }
        self.place_resume(id, Resume::Before);
        let was_parked = Test::from(Fact::Protects).and(Test::at(entry.region, before.alone()));
        self.flow.when(was_parked, |flow| flow.run(Op::MoveTo(entry.region, StopId::IDLE)));
    }

    /// After one of several children that run side by side. The others must not take its section for theirs.
    pub(super) fn forget_section(&mut self, child: NodeId) {
        if self.layout[child].may.protect {
            self.flow.set(Flag::Released, false);
            self.flow.set(Flag::Parked, false);
        }
    }

    /// The body of [`RoutineId::Protection`].
    pub(super) fn protection(&mut self, region: RegionId) {
        let protected = self.layout.stopping_nodes(region).filter(|&id| self.layout[id].may.protect);
        let stops: Vec<_> = protected.filter_map(|id| Some((id, *self.rules.protections.get(&id)?))).collect();
        let labels: Vec<_> = stops.iter().map(|&(id, _)| self.flow.label_of(id, "asks")).collect();
        let cases = stops.iter().zip(&labels).map(|(&(id, _), &to)| stops_case(self.layout[id].stop().alone(), to));
        let [inside, free, beside] = self.flow.labels(["inside", "free", "beside"]);
        self.flow.switch(Operand::Counter(region), cases.collect());
        self.flow.jump(free);
        for ((id, protection), label) in stops.into_iter().zip(labels) {
            self.flow.place(label);
            match protection {
                Protection::Section => self.flow.jump(inside),
                Protection::Subtree => {
                    self.flow.call(Call::to(Target::Subtree(id, Request::Protection)), [inside, free, beside])
                }
                Protection::Child => {
                    let child = self.call(RoutineId::Protection(self.layout.inner_region(id)));
                    self.flow.call(child, [inside, free, beside]);
                }
                Protection::Children => {
                    for &child in self.layout[id].children.iter().filter(|&&child| self.layout[child].may.protect) {
                        let is_protected = self.is_protected(self.layout[child].region);
                        self.flow.jump_if(is_protected, beside);
                    }
                    self.flow.jump(free);
                }
            }
        }
        self.flow.reply_at(inside, Reply::Success);
        self.flow.reply_at(free, Reply::Failure);
        self.flow.reply_at(beside, Reply::Running);
    }
}
