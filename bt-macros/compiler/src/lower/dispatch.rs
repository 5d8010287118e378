//! Regions, and the jumps from a counter's value to where a run goes on.
//!
//! Only nodes that have something to do on the way down are visited, so resuming does not depend on depth. A place
//! that was kept is not resumed but entered again: a node that is entered while the counter is inside it *returns*.

use super::flow::{Label, case};
use super::{Dest, Exits, Lowering};
use crate::ir::*;
use crate::kinds::{Kind, Regions, Stopping};
use std::ops::Range;

/// Up to this many places to resume at are tested one by one, and more only once their range has been.
const MAX_TESTED_IN_TURN: usize = 2;

/// The places at which a node can be resumed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Resume {
    /// The run is parked before it.
    Before,
    /// It looks at something on the way down to its child.
    Passing,
    /// The counter is at the node itself.
    Stop,
}

pub(super) fn stops_case(stops: Range<StopId>, to: Label) -> Case<Label> {
    case(stops.start.0..stops.end.0, to)
}

impl<'a> Lowering<'_, 'a> {
    /// Builds the step of the region that a node has to itself, and returns a call of it.
    pub(super) fn child_region(&mut self, id: NodeId, dest: Dest<'_, 'a>, is_entered_anew: bool) -> Call {
        self.region(&[id], is_entered_anew, |this, exits| this.node(id, exits, dest))
    }

    /// The same for the region of these siblings. `is_entered_anew` says that nothing around it has disarmed them.
    pub(super) fn region(
        &mut self,
        nodes: &[NodeId],
        is_entered_anew: bool,
        body: impl FnOnce(&mut Self, Exits),
    ) -> Call {
        let region = RegionId::starting_at(nodes[0]);
        self.define(RoutineId::Step(region), nodes[0], |this| {
            let [start, entry, success, failure, running] =
                this.flow.labels(["start", "entry", "success", "failure", "running"]);
            let halter = this.halter(region);
            this.renew(region, running);
            if nodes.iter().any(|&id| this.layout[id].can_run()) {
                let returns =
                    Test::from(Fact::Resumes).and(Test::Within(Operand::Argument, 1..2)).and(!Test::idle(region));
                this.flow.when(returns, |flow| {
                    flow.run_all(halter.map(|halter| Op::Update(halter, Update::SetHalter(None))));
                    flow.jump(entry);
                });
            }
            if let Some(halter) = halter {
                this.flow
                    .jump_if(Test::from(Fact::Lingers).and(Flag::Again).and(!halter.is(Query::Halter(None))), running);
            }
            // The way down is known only once the nodes are lowered, but jumps should go forwards.
            let cases = this.resume_cases(nodes);
            // The last case needs no test. One that names a single stop is better tested, since then its leaf need not be.
            let is_one_each = cases.len() >= this.layout.stopping_nodes(region).count();
            let (idle, mut cases) = (stops_case(StopId::IDLE.alone(), start), cases);
            cases.insert(if is_one_each { cases.len() } else { 0 }, idle);
            this.flow.dispatch(Operand::Counter(region), cases);

            this.flow.place(start);
            nodes.iter().filter(|_| is_entered_anew).for_each(|&id| this.disarm(id));
            this.flow.place(entry);
            body(this, Exits { success, failure, running });
            this.flow.reply_at(success, Reply::Success);
            this.flow.reply_at(failure, Reply::Failure);
            this.flow.reply_at(running, Reply::Running);
        });
        Call::to(Target::Routine(RoutineId::Step(region)))
    }

    /// Resumes whichever of these siblings is running. One must be.
    pub(super) fn resume_among(&mut self, nodes: &[NodeId]) {
        let cases = self.resume_cases(nodes);
        self.flow.dispatch(Operand::Counter(self.layout[nodes[0]].region), cases);
    }

    /// The same, but goes on if none is.
    pub(super) fn resume_if_among(&mut self, nodes: &[NodeId]) {
        let (Some(&first), Some(&last)) = (nodes.first(), nodes.last()) else { return };
        let (region, stops) =
            (self.layout[first].region, self.layout[first].reach().start..self.layout[last].stops.end);
        // A kept place is never resumed. Without it, the test for a lone leaf tells rustc that it is not being entered.
        // A load can leave the run before any node, though.
        let is_kept_place =
            |stop: &crate::layout::Stop| stop.is_before && !self.layout[stop.node].parks && !self.layout.is_restartable;
        let skipped = self.layout.stop(region, stops.start).is_some_and(|stop| is_kept_place(&stop));
        let stops = StopId(stops.start.0 + usize::from(skipped))..stops.end;
        let cases = self.resume_cases(nodes);
        if cases.len() <= MAX_TESTED_IN_TURN {
            self.flow.switch(Operand::Counter(region), cases);
        } else if !stops.is_empty() {
            let past = self.flow.label("past");
            self.flow.jump_unless(Test::at(region, stops), past);
            self.flow.dispatch(Operand::Counter(region), cases);
            self.flow.place(past);
        }
    }

    /// Marks this as where the node goes on.
    pub(super) fn place_resume(&mut self, id: NodeId, resume: Resume) {
        let label = self.resume_label(id, resume);
        self.flow.place(label);
    }

    pub(super) fn resume_label(&mut self, id: NodeId, resume: Resume) -> Label {
        *self.resumes.entry((id, resume)).or_insert_with(|| self.flow.label_of(id, "resume"))
    }

    fn resume_cases(&mut self, nodes: &[NodeId]) -> Vec<Case<Label>> {
        let mut cases = Vec::new();
        nodes.iter().for_each(|&id| self.add_resume_cases(id, &mut cases));
        cases
    }

    fn add_resume_cases(&mut self, id: NodeId, cases: &mut Vec<Case<Label>>) {
        let entry = &self.layout[id];
        if let Some(before) = entry.before.filter(|_| entry.parks || self.layout.is_restartable) {
            let (to, only_if) =
                (self.resume_label(id, Resume::Before), (!self.layout.is_restartable).then_some(Fact::Protects));
            cases.push(Case { only_if, ..stops_case(before.alone(), to) });
        }
        if !entry.can_run() {
            return;
        }
        if self.looks_in_passing(id) {
            return cases.push(stops_case(entry.stops.clone(), self.resume_label(id, Resume::Passing)));
        }
        if entry.row.stop != Stopping::Never {
            // Without an edge to a leaf that ends at once, rustc can fuse it with its neighbours.
            let only_if = matches!(entry.node.kind, Kind::Leaf(_)).then_some(Fact::CanRun(id));
            cases.push(Case { only_if, ..stops_case(entry.stop().alone(), self.resume_label(id, Resume::Stop)) });
        }
        let sharing = entry.children.iter().filter(|&&child| self.layout[child].region == entry.region);
        sharing.for_each(|&child| self.add_resume_cases(child, cases));
    }

    /// Whether a node places [`Resume::Passing`].
    fn looks_in_passing(&self, id: NodeId) -> bool {
        let entry = &self.layout[id];
        match &entry.node.kind {
            Kind::Guard(guard) => guard.aborts_self,
            Kind::Timeout(_) => entry.may.linger,
            Kind::Selector(crate::ast::Order::Utility(reactive)) | Kind::Switch { reactive, .. } => reactive.is_some(),
            _ => self.watches(id) || entry.row.regions == Regions::OneForAllButLast,
        }
    }

    /// Whether the node is entered with a kept place inside it.
    pub(super) fn returns(&self, id: NodeId) -> Test {
        let entry = &self.layout[id];
        if entry.can_run() {
            Test::from(Fact::Resumes).and(Test::at(entry.region, entry.stops.clone()))
        } else {
            false.into()
        }
    }

    /// Jumps to the entry of the child that has a kept place, if one has.
    pub(super) fn return_among(&mut self, children: &[NodeId], entries: &[Label]) {
        let reaches = children.iter().map(|&child| self.layout[child].reach()).zip(entries);
        let cases: Vec<_> =
            reaches.filter(|(stops, _)| !stops.is_empty()).map(|(stops, &to)| stops_case(stops, to)).collect();
        if let (Some(&last), false) = (children.last(), cases.is_empty()) {
            let counter = Operand::Counter(self.layout[last].region);
            self.flow.when(Fact::Resumes, |flow| flow.switch(counter, cases));
        }
    }

    /// Drops the place that was kept inside a node which now refuses to go on.
    pub(super) fn discard_place(&mut self, id: NodeId) {
        if self.layout[id].can_run() {
            let discard = self.halt(self.layout[id].region, id.first_child()).with(Flag::Discards, true);
            self.flow.when(self.returns(id), |flow| flow.run(Op::Call(discard)));
        }
    }

    /// Moves the counter to a stop that holds nothing.
    pub(super) fn stop_here(&mut self, id: NodeId) {
        self.flow.run(Op::MoveTo(self.layout[id].region, self.layout[id].stop()));
    }

    pub(super) fn leave_stop(&mut self, id: NodeId) {
        self.flow.run(Op::MoveTo(self.layout[id].region, StopId::IDLE));
    }

    pub(super) fn entries(&mut self, children: &[NodeId]) -> Vec<Label> {
        children.iter().map(|&child| self.flow.label_of(child, "entry")).collect()
    }
}
