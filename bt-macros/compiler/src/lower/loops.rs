//! Loops. All share one skeleton, and differ in what they do on entry and when an iteration ends.

use super::dispatch::Resume;
use super::flow::Label;
use super::sites::DURATION;
use super::{Dest, Exits, Lowering};
use crate::ast::{Binding, Cond, Pacing, Pause, Repeat};
use crate::ir::*;
use crate::tokens::Code;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn repeat(
        &mut self,
        id: NodeId,
        exits: Exits,
        dest: Dest<'_, 'a>,
        repeat: &'a Repeat,
        pacing: Option<&'a Pacing>,
    ) {
        let (entry, child) = (&self.layout[id], id.first_child());
        // A loop that goes on after a success keeps that value aside, until it knows that it is the last.
        let goes_on = matches!(repeat, Repeat::While { .. } | Repeat::Times(_));
        let aside = dest.filter(|_| goes_on).map(|dest| self.part_slot(id, id, dest, &[]));
        let child_dest =
            aside.as_ref().or(dest.filter(|_| matches!(repeat, Repeat::Retry { .. } | Repeat::UntilSuccess)));
        let [iterate, enter, success, failure, again, waits, done] =
            self.flow.labels(["iterate", "enter", "succeeded", "failed", "again", "waits", "done"]);
        let (own, resume) = (Exits { success: done, ..exits }, self.resume_label(id, Resume::Stop));
        let timer = pacing
            .map(|pacing| self.field(id, if matches!(pacing, Pacing::Every(_)) { Part::Beat } else { Part::Pause }));

        self.flow.when(self.returns(id), |flow| {
            flow.run_all(timer.map(|timer| Op::Update(timer, Update::Shift)));
            flow.branch(Test::at(entry.region, entry.stop().alone()), resume, enter);
        });
        let at_once = matches!(repeat, Repeat::Times(_) | Repeat::Retry { .. } | Repeat::ForEach { .. });
        match (pacing, timer) {
            (Some(Pacing::Every(period)), Some(beat)) => {
                let period = self.duration(id, DURATION, period, exits.failure);
                self.flow.update(beat, Update::StartBeat(period));
            }
            (Some(Pacing::Pause(pause)), _) => self.start_pause(id, pause, exits.failure),
            _ => {}
        }
        self.wake_at_stop(id, [Wake::Loop { pause: timer, or_at_once: at_once }]);
        self.start_loop(id, own, repeat, iterate);

        self.flow.place(resume);
        if let Some(timer) = timer {
            self.flow.jump_unless(timer.is(Query::Over), exits.running);
        }
        self.leave_stop(id);
        if let Repeat::While { cond, .. } = repeat {
            self.go_on_while(id, own, cond, iterate);
        }

        self.flow.place(iterate);
        let has_begun = self.layout[child].can_run().then(|| self.flow.flag());
        self.flow.run_all(has_begun.map(|flag| Op::SetFlag(flag, true.into())));
        self.flow.run_all(self.existing(id, Part::Beat).map(|beat| Op::Update(beat, Update::TakeBeat)));
        self.disarm(child);
        self.flow.place(enter);
        self.node(child, Exits { success, failure, ..exits }, child_dest);
        self.after_iteration(id, own, repeat, [success, failure], again);

        self.flow.place(again);
        if let Some(timer) = timer {
            let backs_off = matches!(pacing, Some(Pacing::Pause(Pause { backoff: Some(_), .. })));
            self.flow.jump_if(timer.is(Query::BeginsWait { backs_off }), waits);
        }
        // An iteration that began in this tick is the tick's last, so a tick always ends.
        self.flow.jump_if(has_begun.map_or(true.into(), Test::from), waits);
        self.flow.jump_unless(if entry.may.protect { Self::is_released() } else { false.into() }, iterate);
        self.flow.set(Flag::Parked, true);
        self.flow.place(waits);
        self.stop_here(id);
        self.flow.jump(exits.running);

        self.flow.place(done);
        self.gather(id, dest, aside.as_ref(), Gathering::Same);
        self.flow.jump(exits.success);
    }

    fn start_loop(&mut self, id: NodeId, exits: Exits, repeat: &'a Repeat, iterate: Label) {
        match repeat {
            Repeat::While { cond, tests_first } => {
                // Until an iteration ends, the last result is a failure.
                let last = self.failure_slot(id);
                self.flow.run_all([Op::Fail, Op::Update(last, Update::KeepFailure)]);
                if *tests_first {
                    return self.go_on_while(id, exits, cond, iterate);
                }
            }
            Repeat::Times(count) | Repeat::Retry { attempts: count, .. } => self.start_count(id, exits, count),
            Repeat::ForEach { item, items, .. } => {
                self.start_items(id, item, items, exits.failure);
                return self.next_item(id, exits, iterate);
            }
            Repeat::UntilSuccess | Repeat::UntilFailure | Repeat::Forever => {}
        }
        self.flow.jump(iterate);
    }

    /// Places the labels at which the child has ended, and decides whether the loop is done.
    fn after_iteration(
        &mut self,
        id: NodeId,
        exits: Exits,
        repeat: &'a Repeat,
        [success, failure]: [Label; 2],
        again: Label,
    ) {
        for (label, succeeded, exit) in [(success, true, exits.success), (failure, false, exits.failure)] {
            self.flow.place(label);
            match (repeat, succeeded) {
                (Repeat::While { cond, .. }, _) => {
                    self.flow
                        .update(id.field(Part::Failure), if succeeded { Update::Release } else { Update::KeepFailure });
                    self.go_on_while(id, exits, cond, again);
                }
                (Repeat::Retry { .. } | Repeat::UntilSuccess, true) | (Repeat::ForEach { .. }, false) => {
                    self.flow.jump(exit)
                }
                (Repeat::Retry { when: Some(when), .. }, _) => {
                    self.flow.jump_if(id.field(Part::Left).is(Query::CountsDown), exit);
                    let site = self.site(id, Purpose::When, Site::When(when));
                    self.decide(site, Blame::Fails, [again, exit, exit]);
                }
                (Repeat::Times(_) | Repeat::Retry { .. }, _) => {
                    self.flow.branch(id.field(Part::Left).is(Query::CountsDown), exit, again)
                }
                (Repeat::UntilFailure, false) => self.succeed_unless_erred(exits),
                (Repeat::ForEach { .. }, true) => self.next_item(id, exits, again),
                (Repeat::UntilSuccess | Repeat::UntilFailure | Repeat::Forever, _) => self.flow.jump(again),
            }
        }
    }

    /// Goes to `next` while the condition holds, and then ends with the child's last result.
    fn go_on_while(&mut self, id: NodeId, exits: Exits, cond: &'a Cond, next: Label) {
        let (site, last, over) = (self.test_site(id, cond), id.field(Part::Failure), self.flow.label("over"));
        self.decide(site, Blame::Fails, [next, over, exits.failure]);
        self.flow.place(over);
        self.flow.jump_unless(last.is(Query::Full), exits.success);
        self.flow.update(last, Update::ReplayFailure);
        self.flow.jump(exits.failure);
    }

    fn start_count(&mut self, id: NodeId, exits: Exits, count: &'a Code) {
        let left = self.field(id, Part::Left);
        if let Some(literal @ 1..) = count.integer().and_then(|literal| u64::try_from(literal).ok()) {
            return self.flow.update(left, Update::Store(Operand::Literal(literal)));
        }
        let site = self.site(id, Purpose::Count, Site::Count(count));
        let count = self.require_number(site, Number::First, exits.failure);
        self.flow.update(left, Update::Store(count));
        self.flow.when(Test::Within(count, 0..1), |flow| {
            flow.run(Op::Fail);
            flow.jump(exits.failure);
        });
    }

    fn start_items(&mut self, id: NodeId, item: &'a Binding, items: &'a Code, erred: Label) {
        let ty = item.ty.as_ref().map_or(Ty::UNIT, Ty::Written);
        self.owned_slot(id, id.field(Part::Bound), ty.clone());
        let field = self.owned_slot(id, id.field(Part::Items), ty).field;
        let site = self.site(id, Purpose::Items, Site::Items(items, field));
        self.require(site, Usage::Ignore, erred);
    }

    fn next_item(&mut self, id: NodeId, exits: Exits, next: Label) {
        let site = self.site(
            id,
            Purpose::NextItem,
            Site::NextItem { items: id.field(Part::Items), item: id.field(Part::Bound) },
        );
        self.decide(site, Blame::Fails, [next, exits.success, exits.failure]);
    }

    /// A range has a `Pause` for each of its ends, and each wait is drawn from between them.
    fn start_pause(&mut self, id: NodeId, Pause { first, backoff, max }: &'a Pause, erred: Label) {
        let ends = match first.range() {
            Some((shortest, longest)) => {
                vec![(Part::Pause, Purpose::Pause, shortest), (Part::LongestPause, Purpose::PauseEnd, longest)]
            }
            None => vec![(Part::Pause, Purpose::Pause, first.clone())],
        };
        for (part, purpose, written) in &ends {
            let (field, length) =
                (self.field(id, *part), self.fixed_duration(id.site(*purpose), written, Number::First, erred));
            self.flow.update(field, Update::StartPause(length));
        }
        let each = |update: Update| ends.iter().map(move |(part, ..)| Op::Update(id.field(*part), update.clone()));
        if let Some(factor) = backoff {
            let site = self.site(id, Purpose::Backoff, Site::Float("backoff", factor));
            let factor = self.require_number(site, Number::First, erred);
            self.flow.run_all(each(Update::SetBackoff(factor)));
        }
        if let Some(max) = max {
            let max = self.duration(id, [Purpose::MaxPause, Purpose::MaxPauseEnd], max, erred);
            self.flow.run_all(each(Update::SetMax(max)));
        }
    }
}
