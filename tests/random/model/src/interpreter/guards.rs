//! Guards, and observer aborts. Signals matter only to `retrigger`: everything else polls.

use super::expressions::are_alive;
use super::{Context, Fact, Live, Scope};
use crate::stage::{Cause, Entry, Outcome};
use crate::syntax::{Cond, Guard, Kind};
use std::task::Poll::Ready;
use std::task::ready;

#[derive(Default)]
pub struct Observer {
    pub(super) is_armed: bool,
    /// The condition, when it was last seen.
    pub(super) held: bool,
    pub(super) is_pending: bool,
    /// Whether it looked in this tick.
    has_looked: bool,
    polling_rate: Option<u64>,
    last_poll: u64,
    retry_after: Option<u64>,
    retry_at: Option<u64>,
    /// The versions of its signals at the last look.
    versions: Vec<usize>,
}

impl Context {
    fn test_for(&mut self, guard: &Guard, cond: &Cond, scope: &Scope) -> Result<bool, Cause> {
        Ok(self.test(cond, scope)? != guard.invert)
    }
}

impl Live<'_> {
    pub(super) fn guard(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool, guard: &Guard) -> Outcome {
        let mut goes_on = Ok(true);
        if is_entering {
            self.observer.polling_rate =
                guard.polling_rate.as_ref().map(|rate| cx.duration(rate, scope)).transpose()?;
            self.observer.retry_after =
                guard.retry_after.as_ref().map(|delay| cx.duration(delay, scope)).transpose()?;
            self.take_note(cx);
            goes_on = cx.test_for(guard, &guard.cond, scope);
        } else if guard.aborts_self && !cx.skips_observers && self.is_due(cx) {
            let was_signalled = self.take_note(cx);
            goes_on = cx.test_for(guard, guard.watched(), scope);
            if goes_on == Ok(true) && guard.retrigger && was_signalled {
                self.children[0].halt(cx);
            }
        }
        if goes_on != Ok(true) {
            self.arm(cx, false);
            return Ready(goes_on.and(Err(Cause::Plain)));
        }

        let result = ready!(self.children[0].tick(cx, scope));
        if guard.on_child_complete {
            cx.hook(self.node.id, Entry::Completed(self.node.id, result.is_ok()));
        }
        if guard.aborts_lower {
            let baseline = cx.test_for(guard, &guard.cond, scope) == Ok(true);
            self.arm(cx, baseline);
            self.observer.retry_at = self.observer.retry_after.filter(|_| result.is_err()).map(|delay| cx.now + delay);
        }
        Ready(result)
    }

    fn is_due(&self, cx: &Context) -> bool {
        self.observer.polling_rate.is_none_or(|rate| cx.now >= self.observer.last_poll + rate)
    }

    /// Notes the time and the signals. Says whether one of those has fired since the last time.
    fn take_note(&mut self, cx: &Context) -> bool {
        let Kind::Guard(guard) = &self.node.kind else { return false };
        let versions = guard.signals().into_iter().map(|field| cx.stage.version(field)).collect();
        self.observer.last_poll = cx.now;
        std::mem::replace(&mut self.observer.versions, versions) != self.observer.versions
    }

    /// Arms a guard or a cooldown that has ended, if it aborts lower priorities.
    pub(super) fn arm(&mut self, cx: &Context, baseline: bool) {
        self.take_note(cx);
        self.observer.held = baseline;
        self.observer.is_armed = match &self.node.kind {
            Kind::Guard(guard) => guard.aborts_lower,
            kind => matches!(kind, Kind::Cooldown { observes: true, .. }),
        };
    }

    pub(super) fn disarm(&mut self) {
        self.observer = Observer::default();
        self.children.iter_mut().for_each(Self::disarm);
    }

    /// Whether this earlier branch of a running selector takes over. `scope` is the selector's, so the
    /// bindings inside the branch have ended.
    pub(super) fn interrupts(&mut self, cx: &mut Context, scope: &Scope) -> bool {
        self.look_around(cx, scope);
        self.fires(cx, scope)
    }

    fn look_around(&mut self, cx: &mut Context, scope: &Scope) {
        if let Kind::Subtree { .. } = self.node.kind {
            return self.children[0].look_around(cx, &[(self.node.id, self.argument)].into());
        }
        cx.facts.push(Fact::Asks(self.node));
        self.observer.has_looked = false;
        if self.observer.is_armed {
            self.look(cx, scope);
        }
        self.children.iter_mut().for_each(|child| child.look_around(cx, scope));
    }

    fn look(&mut self, cx: &mut Context, scope: &Scope) {
        let (holds, is_renewed) = match &self.node.kind {
            Kind::Guard(guard) => {
                let retries = self.observer.retry_at.take_if(|at| cx.now >= *at).is_some();
                if !are_alive(self.node.exprs(), scope) || !(retries || self.is_due(cx)) {
                    return;
                }
                let was_signalled = self.take_note(cx);
                (cx.test_for(guard, guard.watched(), scope) == Ok(true), retries || guard.retrigger && was_signalled)
            }
            _ => (cx.now >= self.ready_at, false),
        };
        let observer = &mut self.observer;
        observer.is_pending = holds && (observer.is_pending || !observer.held || is_renewed);
        (observer.held, observer.has_looked) = (holds, true);
    }

    /// Whether an abort is pending in here, with the gates on the way to it and stacked inside it open.
    fn fires(&self, cx: &mut Context, scope: &Scope) -> bool {
        let Some(inside) = self.passage(cx, scope) else { return false };
        let fires = self.observer.has_looked && self.observer.is_pending && self.children[0].would_open(cx, &inside);
        cx.facts.extend(fires.then_some(Fact::Fires(self.node)));
        fires || self.children.iter().any(|child| child.fires(cx, &inside))
    }

    fn would_open(&self, cx: &mut Context, scope: &Scope) -> bool {
        !matches!(self.node.kind, Kind::Guard(_) | Kind::Cooldown { .. } | Kind::Subtree { .. })
            || self.passage(cx, scope).is_some_and(|inside| self.children[0].would_open(cx, &inside))
    }

    /// The scope inside this node, unless it is a gate that is closed now.
    fn passage(&self, cx: &mut Context, scope: &Scope) -> Option<Scope> {
        let is_open = match &self.node.kind {
            Kind::Guard(guard) if are_alive(guard.cond.exprs(), scope) => {
                cx.test_for(guard, &guard.cond, scope) == Ok(true)
            }
            Kind::Cooldown { .. } => cx.now >= self.ready_at,
            Kind::Subtree { argument: Some(argument) } if are_alive([argument], scope) => {
                return Some([(self.node.id, cx.evaluate(argument, scope).ok()?)].into());
            }
            Kind::Subtree { .. } => return Some(Scope::new()),
            _ => true,
        };
        is_open.then(|| scope.clone())
    }
}
