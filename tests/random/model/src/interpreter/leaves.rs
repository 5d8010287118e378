//! Nodes that call user code, or another tree.

use super::{Context, DONE, FAILED, Live, Scope};
use crate::stage::{Answer, Cause, Entry, Order, Outcome};
use crate::syntax::{Expr, Kind, Span};
use crate::values::UNIT;
use std::task::Poll::{Pending, Ready};

impl Context {
    fn read(&mut self, answer: Answer) -> Outcome {
        answer.map(|answer| answer.map_err(|fault| self.raise(fault))?.ok_or(Cause::Plain))
    }
}

impl Live<'_> {
    pub(super) fn wait(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool, duration: &Span) -> Outcome {
        if is_entering {
            self.run.deadline = Some(cx.duration(duration, scope)? + cx.now);
        }
        if self.is_overdue(cx) { DONE } else { Pending }
    }

    pub(super) fn act(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool, argument: &Expr) -> Outcome {
        let (id, argument) = (self.node.id, cx.evaluate(argument, scope)?);
        self.memory += 1;
        self.call(cx, is_entering);
        cx.stage.note(Entry::Saw(id, self.memory * 10_000 + argument));
        self.reply(cx)
    }

    /// The start of a call of an action or a control node.
    fn call(&self, cx: &mut Context, is_entering: bool) {
        if self.node.habits().hears {
            cx.stage.note(Entry::Heard(cx.event));
        }
        cx.stage.called(self.node.id, is_entering);
    }

    /// The end of such a call.
    fn reply(&self, cx: &mut Context) -> Outcome {
        let answer = cx.stage.answer(self.node.id);
        let answer = cx.stage.answered(self.node.id, answer);
        let outcome = cx.read(answer);
        if self.node.habits().hears && matches!(outcome, Ready(Ok(_))) {
            cx.event = None;
        }
        outcome
    }

    pub(super) fn inline(&mut self, cx: &mut Context, must_end: bool) -> Outcome {
        cx.stage.note(Entry::Saw(self.node.id, 0));
        let answer = if must_end { Ready(cx.stage.attempt(self.node.id)) } else { cx.stage.answer(self.node.id) };
        cx.read(answer)
    }

    pub(super) fn future(&mut self, cx: &mut Context, is_entering: bool) -> Outcome {
        if is_entering {
            cx.stage.called(self.node.id, true);
            (self.run.due, self.run.has_future) = (cx.stage.due(), true);
        }
        if cx.stage.deliveries < self.run.due {
            return Pending;
        }
        self.run.has_future = false;
        let answer = cx.stage.conclude(self.node.id, true);
        let answer = cx.stage.answered(self.node.id, answer);
        cx.read(answer)
    }

    pub(super) fn control(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool) -> Outcome {
        for index in std::mem::take(&mut self.run.halted) {
            self.halt_child(index, cx, scope);
        }
        let outcome = if self.run.halted.is_empty() { self.direct(cx, scope, is_entering) } else { Pending };
        // That goes for the children that it left out, too.
        self.children.iter_mut().filter(|_| !scope.cannot_wait).for_each(Self::use_up_tick);
        outcome
    }

    fn direct(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool) -> Outcome {
        let (id, mut ticked, mut last) = (self.node.id, Vec::new(), Pending);
        self.call(cx, is_entering);
        for (order, index) in cx.stage.orders(self.children.len()) {
            cx.stage.note(Entry::Saw(id, self.children[index].is_running().into()));
            match order {
                Order::Tick if !self.run.halted.is_empty() => last = Pending,
                Order::Tick => {
                    let skips_observers = scope.skips_observers || ticked.contains(&index);
                    last = self.tick_child(index, cx, &Scope { skips_observers, ..scope.clone() });
                    ticked.push(index);
                    if let Ready(result) = last {
                        cx.stage.note(Entry::Completed(id, result.is_ok()));
                    }
                }
                Order::Halt => self.halt_child(index, cx, scope),
                Order::Reset => {
                    self.children[index].run.is_reset = true;
                    self.halt_child(index, cx, scope);
                }
                Order::Ask if matches!(self.node.kind, Kind::Script) => {}
                Order::Ask => {
                    let is_open = self.children[index].is_open(cx, scope);
                    cx.stage.note(Entry::Open(is_open));
                }
            }
        }
        match (self.reply(cx), last) {
            // A failure that follows a child's is taken to be that one.
            (FAILED, Ready(Err(_))) => last,
            (outcome, _) => outcome.map_ok(|_| UNIT),
        }
    }

    fn halt_child(&mut self, index: usize, cx: &mut Context, scope: &Scope) {
        if self.children[index].stop(cx, scope).is_pending() {
            self.run.halted.insert(index);
        }
    }

    pub(super) fn subtree(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        is_entering: bool,
        argument: Option<&Expr>,
    ) -> Outcome {
        if let (true, Some(argument)) = (is_entering, argument) {
            self.argument = cx.evaluate(argument, scope)?;
        }
        self.tick_child(0, cx, scope).map_ok(|value| self.children[0].as_tree(value))
    }

    pub(super) fn dynamic(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool, choice: &Expr) -> Outcome {
        if is_entering && cx.evaluate(choice, scope)? == 0 {
            return FAILED;
        }
        // It is a tree of its own: a tick of it is an ordinary one, and a halt that follows is another call.
        let outcome = self.tick_child(0, cx, &Scope { cannot_wait: false, ..scope.clone() });
        self.children.iter_mut().filter(|_| scope.cannot_wait).for_each(Self::end_call);
        outcome.map_ok(|_| UNIT)
    }
}
