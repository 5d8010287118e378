//! Selectors of every kind.

use super::{Arrival, Context, FAILED, Fact, Live, Scope};
use crate::stage::{Cause, Outcome};
use crate::syntax::{Kind, Reactive};
use crate::values;
use std::task::Poll::{Pending, Ready};
use std::task::ready;

impl Live<'_> {
    pub(super) fn selector(&mut self, cx: &mut Context, scope: &Scope, arrival: Arrival, is_reactive: bool) -> Outcome {
        if self.children.is_empty() {
            return FAILED;
        }
        if self.may_look(scope, arrival) {
            let urgent = (0..self.run.next.unwrap_or(self.run.child)).find(|&earlier| {
                self.children[earlier].interrupts(cx, scope) || is_reactive && self.takes_over(earlier, cx, scope)
            });
            cx.facts.extend(urgent.map(|branch| Fact::Chooses(self.children[branch].node)));
            self.run.next = urgent.or(self.run.next);
        }
        loop {
            let cause = match ready!(self.tick_branch(cx, scope, is_reactive)) {
                Ok(value) => return Ready(Ok(values::array(value))),
                Err(cause) => cause,
            };
            self.run.child += 1;
            if self.run.child == self.children.len() {
                return Ready(Err(cause));
            }
            if self.parks(scope) {
                return Pending;
            }
        }
    }

    /// Ticks the running branch, or halts it and then enters the one that takes its place.
    fn tick_branch(&mut self, cx: &mut Context, scope: &Scope, is_reactive: bool) -> Outcome {
        if let Some(next) = self.run.next {
            ready!(self.stop_children(cx, scope));
            (self.run.child, self.run.next) = (next, None);
        }
        let branch = self.run.child;
        let result = ready!(self.tick_child(branch, cx, scope));
        self.run.passed_over.retain(|&other| other != branch);
        if is_reactive && result.is_err() && self.children[branch].is_open(cx, scope) {
            self.run.passed_over.push(branch);
        }
        Ready(result)
    }

    /// Whether a branch is open and not passed over. One that is seen shut is no longer passed over.
    fn takes_over(&mut self, branch: usize, cx: &mut Context, scope: &Scope) -> bool {
        let is_open = self.children[branch].is_open(cx, scope);
        self.run.passed_over.retain(|&other| is_open || other != branch);
        is_open && !self.run.passed_over.contains(&branch)
    }

    pub(super) fn ranked_selector(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        arrival: Arrival,
        reactive: Option<&Reactive>,
    ) -> Outcome {
        match (arrival, reactive) {
            (Arrival::Entering, _) => {
                self.set_polling_rate(cx, scope, reactive.map_or(&None, |reactive| &reactive.polling_rate))?;
                self.run.untried = best_first(&self.ranks(cx, scope)?);
                if self.run.untried.is_empty() {
                    return FAILED;
                }
            }
            (_, Some(reactive)) if self.run.next.is_none() && self.may_look(scope, arrival) && self.is_due(cx) => {
                self.take_note(cx);
                self.pick(cx);
                self.score_again(cx, scope, reactive)?;
            }
            _ => {}
        }
        loop {
            self.pick(cx);
            let cause = match ready!(self.tick_branch(cx, scope, reactive.is_some())) {
                Ok(value) => return Ready(Ok(values::array(value))),
                Err(cause) => cause,
            };
            let run = &mut self.run;
            run.is_under_way = false;
            let Some(turn) = run.untried.iter().position(|child| !run.passed_over.contains(child)) else {
                return Ready(Err(cause));
            };
            run.untried.drain(..turn);
            if self.parks(scope) {
                return Pending;
            }
        }
    }

    fn ranks(&self, cx: &mut Context, scope: &Scope) -> Result<Vec<i32>, Cause> {
        self.node
            .children
            .iter()
            .map(|child| child.rank.as_ref().map_or(Ok(1), |rank| cx.evaluate(rank, scope)))
            .collect()
    }

    fn pick(&mut self, cx: &mut Context) {
        if !std::mem::replace(&mut self.run.is_under_way, true) {
            let pick = if let Kind::RandomSelector = self.node.kind { cx.picks.pop() } else { None };
            let position = self.run.untried.iter().position(|&index| Some(self.children[index].node.id) == pick);
            self.run.child = self.run.untried.remove(position.unwrap_or(0));
        }
    }

    fn score_again(&mut self, cx: &mut Context, scope: &Scope, reactive: &Reactive) -> Result<(), Cause> {
        for branch in self.run.passed_over.clone() {
            self.takes_over(branch, cx, scope);
        }
        let scores = self.ranks(cx, scope)?;
        let margin = reactive.margin.as_ref().map_or(Ok(0), |margin| cx.evaluate(margin, scope))?;
        let (order, running) = (best_first(&scores), scores[self.run.child]);
        let is_better = |&branch: &usize| running == 0 || scores[branch] > running + margin;
        self.run.next = order.iter().copied().filter(is_better).find(|&branch| self.takes_over(branch, cx, scope));
        if let Some(next) = self.run.next {
            cx.facts.push(Fact::Chooses(self.children[next].node));
            self.run.untried = order.into_iter().filter(|&branch| branch != next).collect();
        }
        Ok(())
    }
}

/// A score of 0 is written as NaN, so 0 leaves a child out of either kind of selector.
fn best_first(ranks: &[i32]) -> Vec<usize> {
    let mut order: Vec<_> = (0..ranks.len()).filter(|&index| ranks[index] != 0).collect();
    order.sort_by_key(|&index| -ranks[index]);
    order
}
