//! When observers look, what they remember, and what a selector asks of them.
//!
//! Two questions fold up from the observers in a branch. *Look*: does any want to abort? *May fire*: is such a one
//! open, with the gates around it? A subtree answers the same, so a call changes nothing.

use super::Lowering;
use super::flow::Label;
use crate::ast::{Guard, Manner, Reactive};
use crate::ir::*;
use crate::kinds::{Kind, Stopping};

impl<'a> Lowering<'_, 'a> {
    /// On the way down through a node that observes. What follows is its look, or else it goes `down`.
    pub(super) fn begin_look(&mut self, id: NodeId, look: Label, down: Label) {
        self.wait_for_section(id, true.into(), Some(look), down);
        self.flow.jump_if(Flag::Again, down);
        self.flow.place(look);
    }

    /// At the entry of a reactive node that may have a `polling_rate`.
    pub(super) fn start_reacting(&mut self, id: NodeId, reactive: &Reactive, erred: Label) {
        let Some(period) = &reactive.polling_rate else { return self.wake_while_running(id, [Wake::NextTick]) };
        let rate = self.field(id, Part::PollingRate);
        let period = self.duration(id, [Purpose::PollingRate, Purpose::PollingRateEnd], period, erred);
        self.flow.update(rate, Update::SetPeriod(period));
        self.flow.update(rate, Update::Restart);
        self.wake_while_running(id, [Wake::At(rate)]);
    }

    pub(super) fn keep_pace(&mut self, id: NodeId, not_due: Label) {
        if let Some(rate) = self.existing(id, Part::PollingRate) {
            self.flow.jump_unless(rate.is(Query::Polls(Box::new(false.into()))), not_due);
        }
    }

    pub(super) fn watched_site(id: NodeId, guard: &Guard) -> SiteId {
        id.site(if guard.instead.is_some() { Purpose::Watched } else { Purpose::Test })
    }

    pub(super) fn arm(&mut self, id: NodeId, arming: Arming) {
        if self.layout[id].arms() {
            let field = self.field(id, Part::Arming);
            self.flow.update(field, Update::Arm(arming));
        }
    }

    /// Goes on if a guard has to evaluate. `believed` is what it last saw. Returns a flag that says to fire even if
    /// the condition was true before.
    pub(super) fn go_on_if_due(&mut self, id: NodeId, guard: &Guard, believed: Test, not_due: Label) -> Option<Flag> {
        let retry = self.existing(id, Part::RetryAfter);
        let renewed = (retry.is_some() || guard.retrigger.is_some()).then(|| self.flow.flag());
        if let Some(renewed) = renewed {
            self.flow.set(renewed, retry.map_or(false.into(), |retry| retry.is(Query::Expires)));
        }
        let is_forced = renewed.map_or(false.into(), Test::from);
        if let Some(rate) = self.existing(id, Part::PollingRate) {
            let is_forced = Test::Any([is_forced].into_iter().chain(self.hears_event(id, guard)).collect());
            self.flow.jump_unless(rate.is(Query::Polls(Box::new(is_forced))), not_due);
        } else if let Some((site, seen)) = self.snapshot(id, Part::Seen) {
            let [quiet, due] = self.flow.labels(["quiet", "due"]);
            self.flow.jump_unless(Fact::HasSignals(site), due);
            self.outdate_by_event(id, guard, due);
            self.flow.close(Exit::Try {
                site,
                blame: Blame::Observes,
                usage: Usage::Compare(seen, due, quiet),
                erred: due,
            });
            self.flow.place(quiet);
            self.flow.jump_if(is_forced, due);
            self.for_tracer(Op::Audit(Self::watched_site(id, guard), believed));
            self.flow.jump(not_due);
            self.flow.place(due);
        }
        if let (Some(renewed), Some((site, snapshot))) = (renewed, self.snapshot(id, Part::Retrigger)) {
            self.flow.set(renewed, snapshot.is(Query::Renewed(site)).or(renewed));
        }
        renewed
    }

    /// Whether the tick has an event that a guard's observer reads, if it can have.
    fn hears_event(&self, id: NodeId, guard: &Guard) -> Option<Test> {
        self.may_read_event(guard.watched()).then(|| Test::from(Fact::Hears(id)).and(Test::HasEvent))
    }

    /// Leaves by `outdated` if there is such an event. Its coming is a signal, and so is its going.
    pub(super) fn outdate_by_event(&mut self, id: NodeId, guard: &Guard, outdated: Label) {
        if let (Some(hears), Some(seen)) = (self.hears_event(id, guard), self.existing(id, Part::Seen)) {
            self.flow.when(hears, |flow| {
                flow.update(seen, Update::Release);
                flow.jump(outdated);
            });
        }
    }

    /// Just after a guard's condition has held: whether that is news although it held before.
    pub(super) fn is_renewed(&self, guard: &Guard, renewed: Option<Flag>) -> Test {
        let is_read = self.may_read_event(guard.watched()).then_some(Flag::EventRead);
        Test::Any(renewed.into_iter().chain(is_read).map(Test::from).collect())
    }

    /// The look of one `lower_priority` observer, which may be known to be [`Arming::Low`].
    pub(super) fn look(&mut self, id: NodeId, is_low: bool, [wants, calm]: [Label; 2]) {
        let arming = self.field(id, Part::Arming);
        let is = |state| if is_low { (state == Arming::Low).into() } else { arming.is(Query::Armed(state)) };
        let [holds, does_not, not_due] = self.flow.labels(["holds", "does_not", "not_due"]);
        self.flow.jump_if(is(Arming::Off), calm);
        let is_news = if let Kind::Guard(guard) = &self.layout[id].node.kind {
            let renewed = self.go_on_if_due(id, guard, !is(Arming::Low), not_due);
            self.watch_for_reading(guard.watched());
            self.decide(Self::watched_site(id, guard), Blame::Observes, [holds, does_not, does_not]);
            self.flow.place(not_due);
            let is_pending = if is_low { false.into() } else { self.is_pending(id) };
            self.flow.branch(is_pending, wants, calm);
            Some(self.is_renewed(guard, renewed))
        } else {
            self.flow.branch(id.field(Part::ReadyAt).is(Query::Elapsed), holds, does_not);
            None
        };
        let polled =
            |holds| is_news.as_ref().filter(|_| self.features.trace).map(|_| Op::Trace(id, Event::Polled(holds)));
        let (found_false, found_true) = (polled(false), polled(true));
        self.flow.place(does_not);
        self.flow.run_all(found_false);
        self.flow.run_all((!is_low).then_some(Op::Update(arming, Update::Arm(Arming::Low))));
        self.flow.jump(calm);
        // A condition that stays true does not fire again, so a branch that keeps failing cannot starve the rest.
        self.flow.place(holds);
        self.flow.run_all(found_true);
        self.flow.jump_if(is(Arming::High).and(!is_news.unwrap_or(false.into())), calm);
        self.flow.update(arming, Update::Arm(Arming::Pending));
        self.flow.jump(wants);
    }

    /// Whether an observer tries its abort in this tick.
    fn is_pending(&self, id: NodeId) -> Test {
        let on_beat = self.existing(id, Part::PollingRate).map(|rate| rate.is(Query::Polled));
        Test::All([id.field(Part::Arming).is(Query::Armed(Arming::Pending))].into_iter().chain(on_beat).collect())
    }

    fn armable_children(&self, id: NodeId) -> Vec<NodeId> {
        self.layout[id].children.iter().copied().filter(|&child| self.layout[child].may_be_armed()).collect()
    }

    /// The innermost node that has all the observers of this one.
    pub(super) fn around_observers(&self, id: NodeId) -> NodeId {
        match self.armable_children(id)[..] {
            [only] if !self.layout[id].arms() => self.around_observers(only),
            _ => id,
        }
    }

    /// The body of [`RoutineId::Look`]. Every observer looks, even after one that wants to abort.
    pub(super) fn looks(&mut self, id: NodeId) {
        let ([wants, calm], children) = (self.flow.labels(["wants", "calm"]), self.armable_children(id));
        if matches!(self.layout[id].node.kind, Kind::Subtree(_)) {
            self.flow.branch(Call::to(Target::Subtree(id, Request::Look)).replies(Reply::Success), wants, calm);
        } else if children.is_empty() {
            self.look(id, false, [wants, calm]);
        } else {
            let any = self.flow.flag();
            if self.layout[id].arms() {
                let [own, others] = self.flow.labels(["own", "others"]);
                self.look(id, false, [own, others]);
                self.flow.place(own);
                self.flow.set(any, true);
                self.flow.place(others);
            }
            for child in children {
                let look = self.call(RoutineId::Look(self.around_observers(child)));
                self.flow.set(any, look.replies(Reply::Success).or(any));
            }
            self.flow.branch(any, wants, calm);
        }
        self.flow.reply_at(wants, Reply::Success);
        self.flow.reply_at(calm, Reply::Failure);
    }

    /// Goes on if a branch in which an observer wants to abort may be entered for that.
    pub(super) fn go_on_if_one_may_fire(&mut self, branch: NodeId, refused: Label) {
        let is_the_observer = self.layout[branch].arms() && self.armable_children(branch).is_empty();
        if !is_the_observer {
            let may_fire = self.call(RoutineId::MayFire(branch));
            self.flow.jump_unless(may_fire.replies(Reply::Success), refused);
        }
        self.go_on_if_open(branch, refused);
        if is_the_observer {
            self.trace(branch, Event::Fires);
        }
    }

    /// The body of [`RoutineId::MayFire`].
    pub(super) fn may_fire(&mut self, id: NodeId) {
        let entry = &self.layout[id];
        let [wished, admitted, refused] = self.flow.labels(["wished", "admitted", "refused"]);
        if let Kind::Subtree(call) = &entry.node.kind {
            self.flow.jump_unless(Fact::Arms(id), refused);
            self.ask_subtree(id, call, Request::MayFire, [admitted, refused, refused, refused]);
        }
        if entry.arms() {
            let others = self.flow.label("others");
            self.flow.jump_unless(self.is_pending(id), others);
            self.go_on_if_open(id, others);
            self.trace(id, Event::Fires);
            self.flow.jump(admitted);
            self.flow.place(others);
        }
        for mut child in self.armable_children(id) {
            // Nodes that are neither gates nor forks have nothing to add.
            while let ([only], false) = (&self.armable_children(child)[..], self.is_gate(child)) {
                child = *only;
            }
            let may_fire = self.call(RoutineId::MayFire(child));
            self.flow.jump_if(may_fire.replies(Reply::Success), wished);
        }
        self.flow.jump(refused);
        self.flow.place(wished);
        self.go_on_if_gate_open(id, [admitted, refused, refused]);
        self.flow.reply_at(admitted, Reply::Success);
        self.flow.reply_at(refused, Reply::Failure);
    }

    /// What a guard that observes waits for.
    pub(super) fn observer_wakes(&self, id: NodeId) -> Vec<Wake> {
        let looks =
            self.existing(id, Part::PollingRate).map_or_else(|| Wake::Signals(self.snapshot(id, Part::Seen)), Wake::At);
        self.existing(id, Part::RetryAfter).map(Wake::At).into_iter().chain([looks]).collect()
    }

    /// The body of [`RoutineId::WakeArmed`].
    pub(super) fn wake_armed(&mut self, id: NodeId) {
        let entry = &self.layout[id];
        let is = |state| id.field(Part::Arming).is(Query::Armed(state));
        match entry.node.kind {
            Kind::Subtree(_) => self.flow.run(Op::Call(Call::to(Target::Subtree(id, Request::WakeArmed)))),
            _ if !entry.arms() => {}
            Kind::Guard(_) => {
                let wakes = self.observer_wakes(id);
                self.flow.when(!is(Arming::Off), |flow| flow.run_all(wakes.into_iter().map(Op::Wake)));
            }
            _ => self.flow.when(is(Arming::Low), |flow| flow.run(Op::Wake(Wake::At(id.field(Part::ReadyAt))))),
        }
        if entry.arms() && self.existing(id, Part::PollingRate).is_none() {
            self.flow.when(is(Arming::Pending), |flow| flow.run(Op::Wake(Wake::NextTick)));
        }
        for child in self.armable_children(id) {
            let wake = self.call(RoutineId::WakeArmed(self.around_observers(child)));
            self.flow.run(Op::Call(wake));
        }
    }

    /// Disarms the observers in a node that is about to be entered.
    pub(super) fn disarm(&mut self, id: NodeId) {
        let entry = &self.layout[id];
        if entry.may.call_subtree || entry.may.keep_place && !entry.slots.is_empty() {
            let disarm = self.call(RoutineId::Disarm(id));
            self.flow.run(Op::Call(disarm));
        } else if !entry.slots.is_empty() {
            self.flow.run(Op::Disarm(entry.slots.clone()));
        }
    }

    /// A kept place keeps its observers armed, but not those in a node that counts as one leaf.
    pub(super) fn disarm_if_entered_afresh(&mut self, id: NodeId) {
        if self.layout[id].row.stop == Stopping::Whole && self.layout[id].may_be_armed() {
            let past = self.flow.label("past");
            self.flow.jump_unless(Fact::Resumes, past);
            self.disarm(id);
            self.flow.place(past);
        }
    }

    /// The body of [`RoutineId::Disarm`].
    pub(super) fn disarm_parts(&mut self, id: NodeId) {
        let (entry, done) = (&self.layout[id], self.flow.label("done"));
        if entry.manner() == Some(Manner::Resume) {
            self.flow.jump_unless(Test::idle(self.layout.inner_region(id)), done);
        }
        if matches!(entry.node.kind, Kind::Subtree(_)) {
            self.flow.run(Op::Call(Call::to(Target::Subtree(id, Request::Disarm))));
        } else if entry.may.call_subtree || entry.may.keep_place {
            self.arm(id, Arming::Off);
            entry.children.iter().for_each(|&child| self.disarm(child));
        } else {
            self.disarm(id);
        }
        self.flow.place(done);
    }
}
