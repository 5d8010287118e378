//! Sequences, parallels, decisions and switches.

use super::{Arrival, Context, FAILED, Live, Scope};
use crate::stage::{Cause, Outcome};
use crate::syntax::{Cond, Expr, Manner, Reactive, Yield};
use crate::values;
use std::task::Poll::{Pending, Ready};
use std::task::ready;

impl Live<'_> {
    pub(super) fn sequence(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        arrival: Arrival,
        yields: Option<&Yield>,
    ) -> Outcome {
        if self.node.is_sequence(Manner::Reactive) && (arrival == Arrival::Returning || self.may_look(scope, arrival)) {
            self.children[..self.run.results.len()].iter_mut().for_each(Self::disarm);
            for index in 0..self.run.results.len() {
                let Ready(result) = self.tick_child(index, cx, scope) else { unreachable!("it would not compile") };
                self.run.results[index].1 = Ok(result?);
            }
        }
        let count = self.children.len();
        for index in self.run.results.len()..count {
            let value = ready!(self.tick_child(index, cx, scope))?;
            self.run.results.push((index, Ok(value)));
            if index + 1 < count && self.parks(scope) {
                return Pending;
            }
        }
        let scope = self.bound(scope);
        let unbound = (0..count).filter(|&index| !self.children[index].node.is_bound);
        Ready(match yields {
            None => Ok(values::tuple(unbound.filter_map(|index| self.value_of(index)))),
            Some(Yield::Moved(name)) => Ok(scope.names[name]),
            Some(Yield::Filled(expr)) => cx.filled(self.node, expr, &scope),
        })
    }

    pub(super) fn counting_sequence(&mut self, cx: &mut Context, scope: &Scope, threshold: usize) -> Outcome {
        loop {
            if let Some(verdict) = self.verdict(threshold, false) {
                verdict?;
                let parts = (0..self.children.len()).map(|index| values::optional(self.value_of(index)));
                return Ready(Ok(values::tuple(parts)));
            }
            let index = self.run.results.len();
            let result = ready!(self.tick_child(index, cx, scope));
            self.run.results.push((index, result));
            if self.verdict(threshold, false).is_none() && self.parks(scope) {
                return Pending;
            }
        }
    }

    pub(super) fn parallel(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        threshold: Option<usize>,
        wait_all: bool,
    ) -> Outcome {
        let threshold = threshold.unwrap_or(self.children.len());
        for index in 0..self.children.len() {
            let has_ended = self.run.results.iter().any(|(ended, _)| *ended == index);
            if !has_ended
                && self.verdict(threshold, wait_all).is_none()
                && let Ready(result) = self.tick_child(index, cx, scope)
            {
                self.run.results.push((index, result));
            }
        }
        let Some(verdict) = self.verdict(threshold, wait_all) else { return Pending };
        Ready(verdict.map(|()| values::tuple((0..self.children.len()).filter_map(|index| self.value_of(index)))))
    }

    /// The threshold rule. A failure is the one that put the threshold out of reach.
    fn verdict(&self, threshold: usize, wait_all: bool) -> Option<Result<(), Cause>> {
        let (results, children) = (&self.run.results, self.children.len());
        let failures: Vec<_> = results.iter().filter_map(|(_, result)| result.err()).collect();
        if (wait_all || threshold == 0) && results.len() < children {
            None
        } else if results.len() - failures.len() >= threshold {
            Some(Ok(()))
        } else {
            failures.get(children - threshold).map(|cause| Err(*cause))
        }
    }

    fn value_of(&self, child: usize) -> Option<i32> {
        self.run.results.iter().find(|(index, _)| *index == child)?.1.ok()
    }

    pub(super) fn race(&mut self, cx: &mut Context, scope: &Scope) -> Outcome {
        if self.children.is_empty() {
            return FAILED;
        }
        // A section may have ended a child while the race was being paused.
        if let Some((_, result)) = self.run.results.first() {
            return Ready(*result);
        }
        (0..self.children.len())
            .map(|index| self.tick_child(index, cx, scope))
            .find(Outcome::is_ready)
            .unwrap_or(Pending)
    }

    pub(super) fn decision(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool, cond: &Cond) -> Outcome {
        if is_entering {
            self.run.child = if cx.test(cond, scope)? { 0 } else { 1 };
            self.run.number = cx.matched;
        }
        match (self.children.len(), self.run.child) {
            (1, 0) => self.tick_child(0, cx, scope).map_ok(|value| values::optional(Some(value))),
            (1, _) => Ready(Ok(values::optional(None))),
            (_, taken) => self.tick_child(taken, cx, scope),
        }
    }

    pub(super) fn switch(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        arrival: Arrival,
        on: &Expr,
        reactive: Option<&Reactive>,
    ) -> Outcome {
        let last = self.children.len() - 1;
        let arm = |number: i32| (number as usize).min(last);
        if let (Arrival::Entering, Some(reactive)) = (arrival, reactive) {
            self.set_polling_rate(cx, scope, &reactive.polling_rate)?;
        } else if reactive.is_some() && self.run.next.is_none() && self.may_look(scope, arrival) && self.is_due(cx) {
            self.take_note(cx);
            match cx.evaluate(on, scope)? {
                number if arm(number) == arm(self.run.number) => self.run.number = number,
                number => self.run.next = Some(arm(number)),
            }
        }
        if arrival == Arrival::Entering || self.run.next.is_some() {
            ready!(self.stop_children(cx, scope));
            self.run.next = None;
            self.children.iter_mut().for_each(Self::disarm);
            self.run.number = cx.evaluate(on, scope)?;
        }
        self.tick_child(arm(self.run.number), cx, scope)
    }
}
