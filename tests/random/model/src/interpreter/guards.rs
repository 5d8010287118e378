//! Guards, and observer aborts. Signals matter only to `retrigger`: everything else polls.

use super::facts::Place;
use super::time::Millis;
use super::{Arrival, Context, Fact, Live, Phase, Scope};
use crate::stage::{Cause, Entry, Outcome};
use crate::syntax::{Cond, Expr, Guard, Kind, Manner, Node, Span};
use std::task::Poll::Ready;
use std::task::ready;

#[derive(Clone, Default, Hash)]
pub struct Observer {
    pub(super) is_armed: bool,
    /// The condition, when it was last seen.
    pub(super) held: bool,
    pub(super) is_pending: bool,
    /// Whether it looked in this tick.
    has_looked: bool,
    polling_rate: Option<Millis>,
    next_poll: Option<Millis>,
    retry_after: Option<Millis>,
    retry_at: Option<Millis>,
    /// The versions of its signals at the last look.
    versions: Vec<usize>,
}

impl Context {
    fn test_for(&mut self, guard: &Guard, cond: &Cond, scope: &Scope) -> Result<bool, Cause> {
        Ok(self.test(cond, scope)? != guard.invert)
    }
}

impl Live<'_> {
    pub(super) fn guard(&mut self, cx: &mut Context, scope: &Scope, arrival: Arrival, guard: &Guard) -> Outcome {
        self.recent.passed_on_event &= !scope.skips_observers;
        if arrival != Arrival::Continuing {
            self.set_polling_rate(cx, scope, &guard.polling_rate)?;
            self.observer.retry_after =
                guard.retry_after.as_ref().map(|delay| cx.duration(delay, scope)).transpose()?;
            self.pass(cx, scope, guard, &guard.cond)?;
            if arrival == Arrival::Entering {
                self.run.number = cx.matched;
            }
        } else if guard.aborts_self && self.run.next.is_none() && self.may_look(scope, arrival) && self.is_due(cx) {
            let was_signalled = self.take_note(cx);
            self.pass(cx, scope, guard, guard.watched())?;
            self.run.next = (guard.retrigger && (was_signalled || cx.has_read_event)).then_some(0);
        }
        if self.run.next.is_some() {
            ready!(self.stop_children(cx, scope));
            self.run.next = None;
            if let Cond::Let { binds: Some(_), .. } = guard.cond {
                self.pass(cx, scope, guard, &guard.cond)?;
                self.run.number = cx.matched;
            }
        }

        let result = ready!(self.tick_child(0, cx, scope));
        if guard.on_child_complete {
            cx.hook(self.node.id, Entry::Completed(self.node.id, result.is_ok()));
        }
        if self.recent.passed_on_event {
            cx.event = None;
        }
        if guard.aborts_lower {
            let baseline = cx.test_for(guard, &guard.cond, scope) == Ok(true);
            self.arm(cx, baseline);
            self.observer.retry_at = self.observer.retry_after.filter(|_| result.is_err()).map(|delay| delay + cx.now);
        }
        Ready(result)
    }

    /// The guard fails unless the condition holds.
    fn pass(&mut self, cx: &mut Context, scope: &Scope, guard: &Guard, cond: &Cond) -> Result<(), Cause> {
        let holds = cx.test_for(guard, cond, scope);
        (self.run.refuses, self.recent.passed_on_event) = (holds != Ok(true), cx.has_read_event);
        if holds? { Ok(()) } else { Err(Cause::Plain) }
    }

    pub(super) fn set_polling_rate(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        rate: &Option<Span>,
    ) -> Result<(), Cause> {
        self.observer.polling_rate = rate.as_ref().map(|rate| cx.duration(rate, scope)).transpose()?;
        self.take_note(cx);
        Ok(())
    }

    pub(super) fn is_due(&mut self, cx: &mut Context) -> bool {
        cx.event.is_some() && matches!(&self.node.kind, Kind::Guard(guard) if guard.watched().hears())
            || self.observer.next_poll.as_mut().is_none_or(|time| cx.has_come(time))
    }

    /// Notes the time and the signals. Says whether one of those has fired since the last time.
    pub(super) fn take_note(&mut self, cx: &Context) -> bool {
        self.observer.next_poll = self.observer.polling_rate.map(|rate| rate + cx.now);
        let Kind::Guard(guard) = &self.node.kind else { return false };
        let versions = guard.signals().into_iter().map(|field| cx.stage.version(field)).collect();
        std::mem::replace(&mut self.observer.versions, versions) != self.observer.versions
    }

    /// Arms a guard or a cooldown that has ended, if it aborts lower priorities.
    pub(super) fn arm(&mut self, cx: &Context, baseline: bool) {
        self.take_note(cx);
        self.observer.held = baseline;
        self.observer.is_armed = self.aborts_lower();
    }

    pub(super) fn disarm(&mut self) {
        if self.phase != Phase::Paused || !self.node.is_sequence(Manner::Resume) {
            self.observer = Observer::default();
            self.children.iter_mut().for_each(Self::disarm);
        }
    }

    /// Disarms the guards that name what `owner` has bound, now that it has ended.
    pub(super) fn end_bindings(&mut self, owner: &Node) {
        let is_owned = |name| match owner.kind {
            Kind::Sequence { .. } => owner.children.iter().any(|child| child.is_bound && child.id == name),
            Kind::Subtree { .. } => false,
            _ => owner.id == name,
        };
        if self.observer.is_armed && self.node.exprs().into_iter().filter_map(Expr::name).any(is_owned) {
            self.observer = Observer::default();
        }
        // A subtree's parameter has the id of the call, as has a binding of its value.
        let inside = self.children.iter_mut().filter(|child| !matches!(child.node.kind, Kind::Subtree { .. }));
        inside.for_each(|child| child.end_bindings(owner));
    }

    /// Whether something in it aborts lower priorities, be it armed or not.
    pub(super) fn has_observer(&self) -> bool {
        self.aborts_lower() || !matches!(self.node.kind, Kind::Dyn(_)) && self.children.iter().any(Self::has_observer)
    }

    fn aborts_lower(&self) -> bool {
        match &self.node.kind {
            Kind::Guard(guard) => guard.aborts_lower,
            kind => matches!(kind, Kind::Cooldown { observes: true, .. }),
        }
    }

    /// Whether a guard in this earlier branch of a running selector fires. `scope` is the selector's.
    pub(super) fn interrupts(&mut self, cx: &mut Context, scope: &Scope) -> bool {
        let guard = if self.look_around(cx, scope) { self.urgent_guard(cx, scope) } else { None };
        guard.filter(|_| self.is_open(cx, scope)).inspect(|&guard| cx.facts.push(Fact::Fires(guard))).is_some()
    }

    /// Says whether an abort is pending.
    fn look_around(&mut self, cx: &mut Context, scope: &Scope) -> bool {
        if let Kind::Subtree { .. } = self.node.kind {
            return self.children[0].look_around(cx, &scope.without_names().with([(self.node.id, self.argument)]));
        }
        cx.facts.push(Fact::Asks(self.node));
        self.observer.has_looked = false;
        if self.observer.is_armed {
            self.look(cx, scope);
        }
        let scope = &self.bound(scope);
        self.children.iter_mut().fold(self.observer.is_pending, |any, child| child.look_around(cx, scope) || any)
    }

    fn look(&mut self, cx: &mut Context, scope: &Scope) {
        let (holds, is_renewed) = match &self.node.kind {
            Kind::Guard(guard) => {
                let retries = self.observer.retry_at.take_if(|time| cx.has_come(time)).is_some();
                if !scope.knows(self.node.exprs()) || !(retries || self.is_due(cx)) {
                    return;
                }
                let was_signalled = self.take_note(cx);
                let holds = cx.test_for(guard, guard.watched(), scope) == Ok(true);
                (holds, retries || guard.retrigger && was_signalled || cx.has_read_event)
            }
            _ => (cx.has_come(&mut self.ready_at), false),
        };
        let observer = &mut self.observer;
        observer.is_pending = holds && (observer.is_pending || !observer.held || is_renewed);
        (observer.held, observer.has_looked) = (holds, true);
    }

    /// The first guard in here whose abort is pending, and which is open, as are the gates on the way to it.
    fn urgent_guard(&mut self, cx: &mut Context, scope: &Scope) -> Option<Place> {
        let inside = self.passage(cx, scope).ok()?;
        if self.observer.has_looked && self.observer.is_pending && self.children[0].is_open(cx, &inside) {
            return Some(self.node);
        }
        self.children.iter_mut().find_map(|child| child.urgent_guard(cx, &inside))
    }
}
