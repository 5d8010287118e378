//! `guard`: its gate, and its look at its own running child.

use super::dispatch::Resume;
use super::flow::Label;
use super::{Dest, Exits, Lowering};
use crate::ast::Guard;
use crate::ir::*;
use crate::layout::Holder;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn guard(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, guard: &'a Guard) {
        let [passed, closed, refused, gives_up, enter] =
            self.flow.labels(["passed", "closed", "refused", "gives_up", "enter"]);
        let has_read =
            (self.may_read_event(&guard.gate) || self.may_read_event(guard.watched())).then(|| self.flow.flag());
        if guard.observes() {
            self.set_periods(id, guard, gives_up);
            self.start_observer(id, guard);
        }
        self.flow.run_all(has_read.map(|_| Op::SetFlag(Flag::EventRead, false.into())));
        let (test, entry) = (self.test_site(id, &guard.gate), self.entry_site(id, &guard.gate));
        if entry != test {
            // A place that was kept has its binding.
            let binds = self.flow.label("binds");
            self.flow.jump_unless(self.returns(id), binds);
            self.decide(test, Blame::Fails, [passed, closed, refused]);
            self.flow.place(binds);
        }
        self.decide(entry, Blame::Fails, [passed, closed, refused]);
        self.flow.place(closed);
        self.flow.run(Op::Fail);
        // That spares a reactive selector from asking again.
        self.flow.run_all(self.existing(id, Part::PassedOver).map(|bit| Op::Update(bit, Update::SetBit(false))));
        self.flow.place(refused);
        self.arm(id, Arming::Low);
        self.flow.place(gives_up);
        self.discard_place(id);
        self.flow.jump(exits.failure);

        if guard.aborts_self && self.layout[id].can_run() {
            self.abort_self(id, guard, has_read, exits, [passed, closed, refused]);
        }
        self.flow.place(passed);
        self.flow.run_all(has_read.map(|flag| Op::SetFlag(flag, Flag::EventRead.into())));
        self.flow.place(enter);
        if !guard.aborts_lower && guard.on_child_complete.is_none() && has_read.is_none() {
            return self.node(id.first_child(), exits, dest);
        }
        let ([success, failure, ended], succeeded) =
            (self.flow.labels(["succeeded", "failed", "ended"]), self.flow.flag());
        self.node(id.first_child(), Exits { success, failure, ..exits }, dest);
        for (label, value) in [(success, true), (failure, false)] {
            self.flow.place(label);
            self.flow.set(succeeded, value);
            self.flow.jump(ended);
        }
        self.flow.place(ended);
        self.child_ended(id, guard, succeeded, has_read);
        self.flow.branch(succeeded, exits.success, exits.failure);
    }

    fn child_ended(&mut self, id: NodeId, guard: &'a Guard, succeeded: Flag, has_read: Option<Flag>) {
        if let Some(function) = &guard.on_child_complete {
            let hook = self.site(id, Purpose::Hook, Site::Hook { function, takes_status: true });
            self.flow.run_all([Op::Hook(hook, Some(succeeded.into())), Op::Propagate]);
        }
        if let Some(has_read) = has_read {
            self.use_event_if(id, has_read);
        }
        if !guard.aborts_lower {
            return;
        }
        self.start_observer(id, guard);
        if let Some(retry) = self.existing(id, Part::RetryAfter) {
            self.flow.when(!Test::from(succeeded), |flow| flow.update(retry, Update::Restart));
        }
        // The baseline is the entry condition as it is now.
        let [holds, armed] = self.flow.labels(["holds", "armed"]);
        self.arm(id, Arming::Low);
        self.decide(id.site(Purpose::Test), Blame::Observes, [holds, armed, armed]);
        self.flow.place(holds);
        self.arm(id, Arming::High);
        self.flow.place(armed);
    }

    /// The look that a guard takes on the way down to its running child. `gate` is where its entry condition leads.
    fn abort_self(&mut self, id: NodeId, guard: &'a Guard, has_read: Option<Flag>, exits: Exits, gate: [Label; 3]) {
        let [look, holds, does_not, erred, restarts, down] =
            self.flow.labels(["look", "holds", "does_not", "erred", "restarts", "down"]);
        let wakes = self.observer_wakes(id);
        self.wake_while_running(id, wakes);
        self.place_resume(id, Resume::Passing);
        let abort = self.interruption(id, id, Aim::Fail);
        let restart = guard.retrigger.map(|_| self.interruption(id, id, Aim::Restart));
        self.begin_look(id, look, down);
        let renewed = self.go_on_if_due(id, guard, true.into(), down);
        self.watch_for_reading(guard.watched());
        self.decide(Self::watched_site(id, guard), Blame::Fails, [holds, does_not, erred]);

        self.flow.place(does_not);
        self.flow.run(Op::Fail);
        self.flow.place(erred);
        self.trace(id, Event::Polled(false));
        self.trace(id, Event::AbortsSelf);
        self.interrupt(abort, exits.running);
        // The snapshot dates from before the halt, so a change that a hook makes is noticed.
        self.arm(id, Arming::Low);
        self.distrust_gate(id, guard);
        // The clean-up may have taken time, and the rate counts from the guard's end.
        let rate = self.existing(id, Part::PollingRate).filter(|_| self.layout[id].may.linger);
        self.flow.run_all(rate.map(|rate| Op::Update(rate, Update::Restart)));
        self.flow.jump(exits.failure);

        self.flow.place(holds);
        self.trace(id, Event::Polled(true));
        let is_read = self.may_read_event(guard.watched());
        self.flow.run_all(has_read.filter(|_| is_read).map(|flag| Op::SetFlag(flag, Flag::EventRead.into())));
        if let Some(restart) = restart {
            self.flow.branch(self.is_renewed(guard, renewed), restarts, down);
            self.flow.place(restarts);
            self.trace(id, Event::Retriggers);
            self.interrupt(restart, exits.running);
            self.disarm(id.first_child());
            match self.existing(id, Part::Bound) {
                Some(_) => {
                    self.distrust_gate(id, guard);
                    self.decide(id.site(Purpose::Bind), Blame::Fails, gate);
                }
                None => self.flow.jump(gate[0]),
            }
        }
        self.flow.place(down);
        self.resume_among(&[id.first_child()]);
    }

    /// Gives a guard its state. That comes first, since a selector's look at it comes before its own code.
    pub(super) fn define_observer(&mut self, id: NodeId, guard: &'a Guard) {
        for (part, period) in [(Part::PollingRate, &guard.polling_rate), (Part::RetryAfter, &guard.retry_after)] {
            period.iter().for_each(|_| _ = self.field(id, part));
        }
        self.define_signals(id, guard);
        if let Some(instead) = &guard.instead {
            self.site(id, Purpose::Watched, Site::Test(instead));
        }
        if guard.aborts_lower {
            let arming = self.field(id, Part::Arming);
            let named = self.layout.named(id, &guard.uses()).into_iter();
            let mut owners: Vec<_> = named
                .filter_map(|bound| if let Holder::Field { owner, .. } = bound.holder { Some(owner) } else { None })
                .collect();
            owners.dedup();
            owners.into_iter().for_each(|owner| self.clean_up(owner, Op::Update(arming, Update::Arm(Arming::Off))));
        }
    }

    fn set_periods(&mut self, id: NodeId, guard: &'a Guard, erred: Label) {
        for (part, sites, period) in [
            (Part::PollingRate, [Purpose::PollingRate, Purpose::PollingRateEnd], &guard.polling_rate),
            (Part::RetryAfter, [Purpose::RetryAfter, Purpose::RetryAfterEnd], &guard.retry_after),
        ] {
            if let Some(period) = period {
                let (field, period) = (id.field(part), self.duration(id, sites, period, erred));
                self.flow.update(field, Update::SetPeriod(period));
            }
        }
    }

    /// Starts afresh, just before the guard tests its entry condition.
    fn start_observer(&mut self, id: NodeId, guard: &Guard) {
        for part in [Part::Seen, Part::Retrigger] {
            self.flow.run_all(self.snapshot(id, part).map(|(site, field)| Op::Update(field, Update::Snapshot(site))));
        }
        self.distrust_gate(id, guard);
        let past = self.flow.label("past");
        self.outdate_by_event(id, guard, past);
        self.flow.place(past);
        for (part, update) in [(Part::PollingRate, Update::Restart), (Part::RetryAfter, Update::Cancel)] {
            self.flow.run_all(self.existing(id, part).map(|field| Op::Update(field, update)));
        }
    }

    /// The gate's answer says nothing about `evaluate_for_observer`, so that needs no signal at first.
    fn distrust_gate(&mut self, id: NodeId, guard: &Guard) {
        let seen = self.existing(id, Part::Seen).filter(|_| guard.instead.is_some());
        self.flow.run_all(seen.map(|seen| Op::Update(seen, Update::Release)));
    }
}
