//! The routine that halts a region: first what runs at its stop, and then the nodes around that, innermost first.

use super::Lowering;
use super::dispatch::stops_case;
use super::flow::Label;
use crate::ir::*;
use crate::kinds::{Regions, Stopping};

/// Where the halting of one stop goes on.
#[derive(Clone, Copy)]
pub(super) struct Halting {
    /// Something inside it has not ended.
    pub pending: Label,
    /// Its own clean-up has not.
    pub stopping: Label,
    /// Its children have ended, and its `on_halt` comes next.
    pub on_halt: Label,
    /// It is over. A place that is kept has it entered afresh.
    pub ended: Label,
    /// It is over. A place that is kept has it go on.
    pub suspended: Label,
}

impl<'a> Lowering<'_, 'a> {
    /// Adds to what a node does when it ends or is halted.
    pub(super) fn clean_up(&mut self, id: NodeId, operation: Op<'a>) {
        // What belongs to a place that may be kept goes with that place.
        let has_body = self.layout[id].row.regions == Regions::OneForAll;
        let region = if has_body { self.layout.inner_region(id) } else { self.layout[id].region };
        self.rules.clean_ups.entry((region, id)).or_default().push(operation);
    }

    pub(super) fn run_clean_up(&mut self, region: RegionId, id: NodeId) {
        self.flow.run_all(self.rules.clean_ups.get(&(region, id)).cloned().unwrap_or_default());
    }

    /// Halts the whole region of a child, and leaves by `pending` if that has to wait.
    pub(super) fn halt_child(&mut self, child: NodeId, call: impl FnOnce(Call) -> Call, pending: Label) {
        let region = self.layout[child].region;
        // The number of a node that is around the whole region takes in its clean-up too.
        let halt = call(self.halt(region, self.layout[child].parent.unwrap_or(child)));
        self.flow.jump_if(halt.replies(Reply::Running).and(Fact::Lingers), pending);
    }

    /// Whether clean-up that is under way has had this tick. A halt that cannot wait leaves none that has.
    pub(super) fn has_had_its_step() -> Test {
        Test::from(Flag::Again).and(!Test::from(Flag::Forced))
    }

    /// The body of [`RoutineId::Halt`].
    pub(super) fn halt_region(&mut self, region: RegionId) {
        let [pending, stopping, on_halt, ended, suspended, halted, done] =
            self.flow.labels(["pending", "stopping", "on_halt", "ended", "suspended", "halted", "done"]);
        let (counter, halter) = (Operand::Counter(region), self.halter(region));
        let lingers = |test: Test| Test::from(Fact::Lingers).and(test);
        self.flow.jump_if(Test::idle(region), done);
        self.renew(region, pending);
        if let Some(halter) = halter {
            let is_paused = halter.is(Query::Halter(Some(Halter::PAUSED)));
            self.flow.jump_if(lingers(Test::from(Fact::Resumes).and(is_paused).and(!Test::from(Flag::Discards))), done);
            self.flow.jump_if(lingers(Self::has_had_its_step().and(!halter.is(Query::Halter(None)))), pending);
            self.wind_down(region, halter, pending);
        }

        self.flow.run(Op::Set(Number::First, counter));
        let (mut cases, mut insides) = (Vec::new(), Vec::new());
        let mut resumable = Vec::new();
        for (stop, crate::layout::Stop { node, is_before }) in self.layout.stops(region) {
            match self.rules.halts.get(&node) {
                // The operations on leaves pass over these.
                _ if is_before => {}
                Some(&halt) => {
                    insides.push((node, halt, self.flow.label_of(node, "halts")));
                    cases.push(stops_case(stop.alone(), insides[insides.len() - 1].2));
                }
                None if self.layout[node].row.stop == Stopping::Resumable => resumable.push(stop.0..stop.0 + 1),
                None => {}
            }
        }
        cases.extend((!resumable.is_empty()).then_some(Case { values: resumable, only_if: None, to: suspended }));
        self.flow.switch(counter, cases);
        self.flow.jump(on_halt);
        for (id, halt, label) in insides {
            self.flow.place(label);
            halt(self, id, Halting { pending, stopping, on_halt, ended, suspended });
        }

        let keeps = Test::from(Fact::Resumes).and(Flag::Keeps);
        self.flow.place(on_halt);
        self.flow.jump_if(Call::to(Target::OnHalt(region)).replies(Reply::Running).and(Fact::Lingers), stopping);
        self.flow.place(ended);
        self.flow.when(keeps.clone(), |flow| flow.run(Op::StepBack(region)));
        self.flow.place(suspended);
        self.flow.jump_unless(keeps, halted);
        self.for_tracer(Op::TraceHalt(region));
        self.flow.run_all(halter.map(|halter| Op::Update(halter, Update::SetHalter(Some(Halter::PAUSED)))));
        self.flow.jump(done);

        self.flow.place(halted);
        self.flow.run(Op::Vacate(region));
        self.for_tracer(Op::TraceHalt(region));
        self.clean_up_around_stop(region);
        self.flow.run_all(halter.map(|halter| Op::Update(halter, Update::SetHalter(None))));
        self.flow.reply_at(done, Reply::Neither);

        self.flow.place(stopping);
        if let Some(halter) = halter.filter(|_| self.features.trace) {
            self.flow.when(halter.is(Query::Halter(None)), |flow| flow.run(Op::TraceStopping(region)));
        }
        self.flow.place(pending);
        self.flow.run_all(halter.map(|halter| Op::Update(halter, Update::SetHalter(Some(Halter::OUTSIDE)))));
        self.flow.reply(Reply::Running);
    }

    /// Ticks a region that is in an uninterruptible section, until it has parked after that or has ended.
    fn wind_down(&mut self, region: RegionId, halter: FieldId, pending: Label) {
        if !self.layout.stopping_nodes(region).any(|id| self.layout[id].may.protect) {
            return;
        }
        let [succeeded, failed, running, free] = self.flow.labels(["succeeded", "failed", "running", "free"]);
        let in_section = self.call(RoutineId::Protection(region)).replies(Reply::Success);
        let may_wait = !Test::from(Flag::Forced).or(Flag::Discards);
        self.flow.jump_unless(Test::from(Fact::Protects).and(may_wait).and(in_section.clone()), free);
        self.flow.jump_if(Flag::Again, pending);
        self.flow.run_all([Op::Propagate, Op::Update(halter, Update::SetHalter(None))]);
        let modes = [(Flag::Waiting, true), (Flag::Keeps, false), (Flag::Released, false), (Flag::Parked, false)];
        let step = modes
            .into_iter()
            .fold(Call::to(Target::Routine(RoutineId::Step(region))), |call, (flag, value)| call.with(flag, value));
        self.flow.call(step, [succeeded, failed, running]);
        self.flow.reply_at(succeeded, Reply::Success);
        self.flow.reply_at(failed, Reply::Failure);
        self.flow.place(running);
        self.flow.jump_if(in_section, pending);
        let rest = self.call(RoutineId::Halt(region)).given(Operand::Argument).with(Flag::Again, true);
        self.flow.jump_if(rest.replies(Reply::Running), pending);
        self.flow.reply(Reply::Neither);
        self.flow.place(free);
    }

    /// The running nodes of a region are nested, so the higher number is the inner node.
    fn clean_up_around_stop(&mut self, region: RegionId) {
        let nodes: Vec<_> = self
            .rules
            .clean_ups
            .range((region, NodeId::ROOT)..=(region, NodeId(usize::MAX)))
            .map(|(&(_, id), _)| id)
            .collect();
        for id in nodes.into_iter().rev() {
            let entry = &self.layout[id];
            let is_reached = if entry.region != region {
                // The node is around the whole region, and only a halt of all of that passes its number.
                Test::Within(Operand::Argument, 0..id.0 + 1)
            } else if entry.can_run() {
                let stops = entry.stops.start.0..entry.stops.end.0;
                Test::Within(Operand::Number(Number::First), stops).and(Test::Within(Operand::Argument, 0..id.0 + 1))
            } else {
                continue;
            };
            let past = self.flow.label_of(id, "cleaned");
            self.flow.jump_unless(is_reached, past);
            self.run_clean_up(region, id);
            self.flow.place(past);
        }
    }
}
