//! `selector`, and how it watches the branches before its running one.

use super::dispatch::Resume;
use super::flow::Label;
use super::halters::Interruption;
use super::{Dest, Exits, Lowering};
use crate::ast::Order;
use crate::ir::*;
use crate::kinds::Kind;

/// A run of fewer observers than this is as quick to ask one by one as through a snapshot of all their signals.
pub(super) const MIN_CACHED_OBSERVERS: usize = 4;

/// An earlier branch, as its selector looks at it.
#[derive(Clone, Copy)]
struct Branch {
    selector: NodeId,
    id: NodeId,
    entry: Label,
    /// The selector's exit.
    running: Label,
    /// The snapshot that lets the selector skip it.
    cache: Option<FieldId>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn selector(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>) {
        let children = &self.layout[id].children;
        let Some((_, earlier)) = children.split_last() else { return self.fail(exits) };
        let slot = dest.map(|dest| self.part_slot(id, id, dest, &[Within::Array]));
        let (turns, entries, won) = (self.entries(children), self.entries(children), self.flow.label("won"));
        self.return_among(children, &entries);
        self.start_keeping_errors(id, earlier);
        self.flow.jump(turns[0]);
        let caches = self.watch(id, &turns, exits.running);

        for (index, &child) in children.iter().enumerate() {
            let (failure, is_earlier) = (self.flow.label_of(child, "failed"), index < earlier.len());
            let passed_over = self.existing(child, Part::PassedOver);
            self.flow.place(turns[index]);
            // The first tick has them disarmed already, but a later one can come back here.
            if self.watches(id) {
                self.disarm(child);
            }
            self.flow.run_all(passed_over.map(|bit| Op::Update(bit, Update::SetBit(true))));
            self.flow.place(entries[index]);
            self.node(child, Exits { success: won, failure, ..exits }, slot.as_ref());
            self.flow.place(failure);
            self.flow.run_all(caches.get(index).copied().flatten().map(|cache| Op::Update(cache, Update::Release)));
            if is_earlier {
                self.note_error(id);
            }
            if let Some(bit) = passed_over {
                // A guard that has refused has cleared it.
                let past = self.flow.label("past");
                self.flow.jump_unless(bit.is(Query::Bit), past);
                self.pass_over_if_open(child);
                self.flow.place(past);
            }
        }
        self.prefer_error(id);
        self.flow.jump(exits.failure);
        self.flow.place(won);
        self.gather(id, dest, slot.as_ref(), Gathering::Array);
        self.flow.jump(exits.success);
    }

    /// Whether this is a selector that looks at earlier branches.
    pub(super) fn watches(&self, id: NodeId) -> bool {
        let Some((_, earlier)) = self.layout[id].children.split_last() else { return false };
        match self.layout[id].node.kind {
            Kind::Selector(Order::Written) => earlier.iter().any(|&child| self.layout[child].may_be_armed()),
            Kind::Selector(Order::Reactive) => !earlier.is_empty(),
            _ => false,
        }
    }

    /// Where a selector is resumed. Returns the snapshot that covers each branch, which its failure outdates.
    fn watch(&mut self, id: NodeId, turns: &[Label], running: Label) -> Vec<Option<FieldId>> {
        let entry = &self.layout[id];
        let (children, mut caches) = (&entry.children, vec![None; turns.len()]);
        if !self.watches(id) || !entry.can_run() {
            return caches;
        }
        let is_reactive = matches!(entry.node.kind, Kind::Selector(Order::Reactive));
        let [look, anywhere] = self.flow.labels(["look", "down"]);
        self.place_resume(id, Resume::Passing);
        let watched: Vec<_> = (0..children.len() - 1)
            .filter(|&index| is_reactive || self.layout[children[index]].may_be_armed())
            .collect();
        let later = |this: &Self, branch: NodeId| this.layout[branch].stops.end..entry.stops.end;
        for &branch in watched.iter().map(|&index| &children[index]) {
            let is_later = Test::at(entry.region, later(self, branch));
            let is_certain = is_reactive || !self.layout[branch].slots.is_empty();
            self.wait_for_section(
                id,
                if is_certain { is_later } else { is_later.and(Fact::Arms(branch)) },
                Some(look),
                anywhere,
            );
            if is_certain {
                break;
            }
        }
        if is_reactive {
            self.watch_during(children[0], later(self, children[0]), vec![Op::Wake(Wake::NextTick)]);
        }

        self.flow.jump_if(Flag::Again, anywhere);
        self.flow.place(look);
        let watched: Vec<_> = watched
            .into_iter()
            .map(|index| (index, self.cacheable_signals(children[index]).filter(|_| !is_reactive)))
            .collect();
        let mut first_unpassed = 0;
        for run in watched.chunk_by(|(_, ours), (_, theirs)| ours.is_some() && theirs.is_some()) {
            let (first, last, past_run) = (run[0].0, run[run.len() - 1].0, self.flow.label("past"));
            let sources: Vec<_> =
                run.iter().flat_map(|(_, signals)| signals).flat_map(|signals| signals.sources.clone()).collect();
            let observers = self.layout[children[last]].slots.end - self.layout[children[first]].slots.start;
            let cache = (!sources.is_empty() && observers >= MIN_CACHED_OBSERVERS).then(|| {
                self.resume_if_among(&children[first_unpassed..=first]);
                self.skip_if_quiet(children[first], children[last], sources, [anywhere, past_run])
            });
            for &(index, _) in run {
                let branch = Branch { selector: id, id: children[index], entry: turns[index], running, cache };
                if cache.is_none() || index > first {
                    self.resume_if_among(&children[first_unpassed..index]);
                }
                (first_unpassed, caches[index]) = (index + 1, cache);
                if self.layout[branch.id].may_be_armed() {
                    let wake = self.call(RoutineId::WakeArmed(self.around_observers(branch.id)));
                    self.watch_during(branch.id, later(self, branch.id), vec![Op::Call(wake)]);
                }
                if is_reactive { self.react_to(branch) } else { self.ask(branch) }
            }
            self.flow.place(past_run);
        }
        self.resume_among(&children[first_unpassed..]);
        self.flow.place(anywhere);
        self.resume_among(children);
        caches
    }

    /// Skips the branches from `first` to `last` while none of their signals fires.
    fn skip_if_quiet(
        &mut self,
        first: NodeId,
        last: NodeId,
        sources: Vec<Source<'a>>,
        [anywhere, past_run]: [Label; 2],
    ) -> FieldId {
        let (region, ask) = (self.layout[first].region, self.flow.label("ask"));
        let is_among = Test::at(region, StopId::IDLE..self.layout[last].stops.end);
        // An earlier branch may be what makes `cx.squad[1].hp` safe to read.
        if !sources.iter().all(|source| source.is_plain(&self.layout.tree.context.name)) {
            self.flow.jump_if(is_among.clone(), ask);
        }
        if let Some(halter) = self.existing(region.first(), Part::Halter) {
            self.flow.jump_if(Test::from(Fact::Lingers).and(!halter.is(Query::Halter(None))), ask);
        }
        let site = self.signals_site(first, Purpose::AllSignals, Signals { sources, is_polled: false });
        let cache = self.add_field(first.field(Part::Quiet), Holds::Stamps(site));
        if self.layout.tree.attributes.event.is_some() {
            self.flow.when(Test::HasEvent, |flow| {
                flow.update(cache, Update::Release);
                flow.jump(ask);
            });
        }
        self.flow.jump_unless(cache.is(Query::Quiet(site)), ask);
        self.flow.branch(is_among, anywhere, past_run);
        self.flow.place(ask);
        cache
    }

    /// Resumes a branch if it is the running one, and otherwise enters it if one of its guards fires.
    fn ask(&mut self, branch: Branch) {
        let [wants, next] = self.flow.labels(["wants", "next"]);
        let (entry, preemption) =
            (&self.layout[branch.id], self.unchecked_interruption(branch.selector, branch.id, Aim::Enter));
        // Nearly every look finds a false condition still false. One test then shows that, and that it is not running.
        let is_the_observer = entry.arms() && !self.layout[branch.id.first_child()].may_be_armed();
        if is_the_observer {
            let (is_low, otherwise) =
                (self.field(branch.id, Part::Arming).is(Query::Armed(Arming::Low)), self.flow.label("not_low"));
            self.flow.jump_unless(is_low, otherwise);
            self.look(branch.id, true, [wants, next]);
            self.flow.place(otherwise);
        }
        self.resume_if_among(&[branch.id]);
        self.flow.run_all(is_the_observer.then_some(Op::Rare));
        self.go_on_interrupting(preemption);
        let look = self.call(RoutineId::Look(self.around_observers(branch.id)));
        self.flow.jump_unless(look.replies(Reply::Success), next);

        self.flow.place(wants);
        let refused = self.flow.label("refused");
        self.go_on_if_one_may_fire(branch.id, refused);
        self.trace(branch.selector, Event::Preempts);
        self.preempt(branch, preemption);
        self.flow.place(refused);
        self.flow.run_all(branch.cache.map(|cache| Op::Update(cache, Update::Release)));
        self.flow.place(next);
    }

    /// The same in a reactive selector, which also enters it if it is open.
    fn react_to(&mut self, branch: Branch) {
        let passed_over = self.field(branch.id, Part::PassedOver);
        let [passed, open, fired, chosen, next] = self.flow.labels(["passed_over", "open", "fired", "chosen", "next"]);
        let preemption = self.unchecked_interruption(branch.selector, branch.id, Aim::Enter);
        self.go_on_interrupting(preemption);
        self.flow.jump_if(passed_over.is(Query::Bit), passed);
        self.jump_if_fired(branch.id, fired);
        self.open_in_place(branch.id, open, next);

        self.flow.place(passed);
        self.resume_if_among(&[branch.id]);
        self.flow.run(Op::Rare);
        self.jump_if_fired(branch.id, fired);
        self.stop_passing_over_if_closed(branch.id);
        self.flow.jump(next);

        self.flow.place(fired);
        self.trace(branch.selector, Event::Preempts);
        self.flow.jump(chosen);
        self.flow.place(open);
        self.trace(branch.id, Event::Switches);
        self.flow.place(chosen);
        self.preempt(branch, preemption);
        self.flow.place(next);
    }

    fn jump_if_fired(&mut self, branch: NodeId, fired: Label) {
        if self.layout[branch].may_be_armed() {
            let (look, calm) = (self.call(RoutineId::Look(self.around_observers(branch))), self.flow.label("calm"));
            self.flow.jump_unless(look.replies(Reply::Success), calm);
            self.go_on_if_one_may_fire(branch, calm);
            self.flow.jump(fired);
            self.flow.place(calm);
        }
    }

    fn preempt(&mut self, branch: Branch, preemption: Interruption) {
        self.interrupt(preemption, branch.running);
        self.flow.jump(branch.entry);
    }

    /// After a branch has failed. One that is still open would otherwise starve the rest.
    pub(super) fn pass_over_if_open(&mut self, branch: NodeId) {
        let (bit, closed) = (branch.field(Part::PassedOver), self.flow.label("closed"));
        self.flow.update(bit, Update::SetBit(false));
        self.go_on_if_open(branch, closed);
        self.flow.update(bit, Update::SetBit(true));
        self.trace(branch, Event::PassedOver);
        self.flow.place(closed);
    }

    pub(super) fn stop_passing_over_if_closed(&mut self, branch: NodeId) {
        let (bit, [closed, past]) = (branch.field(Part::PassedOver), self.flow.labels(["closed", "past"]));
        self.flow.jump_unless(bit.is(Query::Bit), past);
        self.go_on_if_open(branch, closed);
        self.flow.jump(past);
        self.flow.place(closed);
        self.flow.update(bit, Update::SetBit(false));
        self.flow.place(past);
    }
}
