//! Halting, which may take many ticks, and the places that it leaves.

use super::live::Run;
use super::time::Millis;
use super::{Context, Fact, Live, Phase, Scope};
use crate::stage::{CUT_SHORT, Cause, Entry, Fault, NAMELESS, Outcome};
use crate::syntax::{Hook, Id, Kind, Manner};
use std::task::Poll::{self, Pending, Ready};
use std::task::ready;

impl Live<'_> {
    /// One tick's worth of halting, innermost first. It has a result if a section in it ended it meanwhile.
    pub(super) fn stop(&mut self, cx: &mut Context, scope: &Scope) -> Poll<Option<Result<i32, Cause>>> {
        let is_reset = self.run.is_reset;
        let result = ready!(self.go_on_stopping(cx, scope));
        if is_reset {
            self.forget();
        }
        Ready(result)
    }

    fn go_on_stopping(&mut self, cx: &mut Context, scope: &Scope) -> Poll<Option<Result<i32, Cause>>> {
        if !self.is_running() {
            if scope.paused_at.is_none() {
                self.drop_place();
            }
            return Ready(None);
        }
        cx.facts.push(Fact::Stops(self.node));
        if !scope.cannot_wait && self.has_section() {
            let outcome = self.tick(cx, &Scope { is_winding_down: true, is_awaited: true, ..scope.clone() });
            if outcome.is_ready() || self.has_section() {
                return outcome.map(Some);
            }
        }
        let has_had_its_step = self.phase == Phase::Stopping && self.recent.was_ticked;
        if !scope.cannot_wait && !has_had_its_step {
            self.run.last_tick = cx.now;
        }
        let scope = &Scope { paused_at: self.pause_time(self.run.last_tick, scope), ..scope.clone() };
        self.run.paused_at = self.run.paused_at.or(scope.paused_at);
        if self.run.paused_at.is_some() && !self.node.forks() {
            self.forget_decision();
        }
        self.phase = Phase::Stopping;

        match self.node.kind {
            Kind::Try { .. } => ready!(self.stop_attempt(cx, scope)),
            _ => ready!(self.stop_children(cx, scope)),
        }
        if self.node.is_sequence(Manner::Uninterruptible) {
            cx.stage.report(CUT_SHORT);
        }
        if self.run.verdict.is_none() && self.on_halt(cx).is_pending() {
            if !scope.cannot_wait {
                return Pending;
            }
            cx.stage.report(CUT_SHORT);
        }
        cx.facts.push(Fact::Halts(self.node));
        if self.run.paused_at.is_some() {
            (self.phase, self.run.is_stopped) = (Phase::Paused, false);
            return Ready(None);
        }
        self.leave(cx, scope);
        Ready(None)
    }

    pub(super) fn cut_short(&mut self, cx: &mut Context, scope: &Scope) {
        let stopped = self.stop(cx, &Scope { cannot_wait: true, ..scope.clone() });
        assert!(stopped.is_ready(), "nothing outlasts a halt that cannot wait");
    }

    /// Side by side, from left to right.
    pub(super) fn stop_children(&mut self, cx: &mut Context, scope: &Scope) -> Poll<()> {
        // A parallel that has decided needs its children no more, even if a pause takes over.
        let is_halter = self.run.verdict.is_some();
        let scope =
            Scope { paused_at: scope.paused_at.filter(|_| !is_halter), is_winding_down: false, ..scope.clone() };
        self.recent.event = cx.event;
        for index in 0..self.children.len() {
            if self.children[index].phase != Phase::Idle
                && let Ready(Some(result)) = self.with_child(index, cx, &scope, Self::stop)
                && scope.paused_at.is_some()
            {
                self.run.results.push((index, result));
                self.note_error(result);
            }
        }
        if self.children.iter().any(Self::is_running) { Pending } else { Ready(()) }
    }

    /// The scope inside a node that is ticked, which differs only while it winds down.
    pub(super) fn winding(&mut self, cx: &Context, scope: &Scope) -> Scope {
        let paused_at = self.pause_time(cx.now, scope).filter(|_| scope.is_winding_down);
        // Where there is more to halt than what is around the section, that halt has begun.
        if paused_at.is_some() && !self.has_section_in_line() {
            self.run.paused_at = self.run.paused_at.or(paused_at);
        }
        Scope { paused_at, ..scope.clone() }
    }

    /// When its time stands still from, if it keeps its place in this halt.
    fn pause_time(&self, now: i64, scope: &Scope) -> Option<i64> {
        match self.node.kind {
            Kind::Act(..) | Kind::Inline | Kind::Async(_) => None,
            Kind::Finally(_) | Kind::Try { .. } | Kind::Control(_) | Kind::Script | Kind::Dyn(_) => None,
            // Some of its children may have been halted for good before the pause took over.
            _ if self.node.forks()
                && self.phase == Phase::Stopping
                && self.run.paused_at.is_none()
                && self.run.verdict.is_none() =>
            {
                None
            }
            Kind::Sequence { manner: Manner::Resume, .. } => self.run.paused_at.or(scope.paused_at).or(Some(now)),
            _ => scope.paused_at,
        }
    }

    /// A pause takes over from a halter inside it, which decides afresh when the run goes on.
    fn forget_decision(&mut self) {
        (self.run.verdict, self.run.refuses) = (None, false);
        if let (Some(next), Kind::UtilitySelector(_)) = (self.run.next.take(), &self.node.kind) {
            self.run.untried.insert(0, next);
        }
    }

    fn drop_place(&mut self) {
        if self.phase == Phase::Paused && !self.node.is_sequence(Manner::Resume) {
            self.clear();
            self.children.iter_mut().for_each(Self::drop_place);
        }
    }

    fn hook_id(&self) -> Id {
        if let Kind::Async(_) = self.node.kind { NAMELESS } else { self.node.id }
    }

    fn on_halt(&mut self, cx: &mut Context) -> Poll<()> {
        let (id, hook) = (self.hook_id(), self.node.habits().on_halt);
        if hook == Hook::Instant {
            if let Kind::Act(..) | Kind::Control(_) | Kind::Script = self.node.kind {
                cx.hook(id, Entry::Halt(id));
            }
            return Ready(());
        }
        let is_first_call = !std::mem::replace(&mut self.run.is_cleaning, true);
        if std::mem::replace(&mut self.recent.has_cleaned, true) && !is_first_call {
            return Pending;
        }
        let step = if hook == Hook::Future {
            if is_first_call {
                self.run.due = cx.stage.start_cleaning(id);
                self.drop_future(cx);
            }
            if cx.stage.deliveries < self.run.due { Pending } else { Ready(cx.stage.finish_cleaning(id)) }
        } else {
            cx.stage.clean(id)
        };
        if !matches!(step, Ready(Err(Fault { panics: true, .. }))) {
            self.drop_future(cx);
        }
        step.map(|result| _ = result.map_err(|fault| cx.raise(fault)))
    }

    /// An async action's future is dropped when a slow `on_halt` first returns, or else after all its hooks.
    fn drop_future(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.run.has_future) {
            cx.stage.note(Entry::Halt(self.node.id));
        }
    }

    /// What every node does once it has ended or has been halted, and its children have stopped.
    pub(super) fn leave(&mut self, cx: &mut Context, scope: &Scope) {
        let id = self.hook_id();
        match &self.node.kind {
            Kind::Dyn(_) => self.children[0] = Self::new(self.children[0].node),
            Kind::Finally(shown) => {
                let shown = cx.evaluate(shown, scope).expect("it is a literal or a binding");
                cx.hook(id, Entry::Finally(id, shown));
            }
            _ if self.node.habits().on_exit => cx.hook(id, Entry::Exit(id)),
            _ => {}
        }
        self.drop_future(cx);
        self.clear();
    }

    fn clear(&mut self) {
        self.end_bindings(self.node);
        (self.phase, self.run) = (Phase::Idle, Run::default());
    }

    pub(super) fn reset(&mut self, cx: &mut Context, scope: &Scope) {
        self.cut_short(cx, scope);
        self.forget();
    }

    fn forget(&mut self) {
        (self.phase, self.run, self.observer) = Default::default();
        (self.ready_at, self.memory) = (Millis::default(), 0);
        self.children.iter_mut().for_each(Self::forget);
    }

    /// `try`. `run.child` is the part that runs.
    pub(super) fn attempt(&mut self, cx: &mut Context, scope: &Scope, undoes: bool) -> Outcome {
        if self.run.child == 0 {
            let result = ready!(self.tick_child(0, cx, scope));
            self.run.results.push((0, result));
            self.run.child = if undoes && result.is_ok() { 2 } else { 1 };
        }
        ready!(self.run_clauses(cx, scope));
        Ready(self.run.results[0].1)
    }

    fn stop_attempt(&mut self, cx: &mut Context, scope: &Scope) -> Poll<()> {
        if self.run.child == 0 {
            ready!(self.stop_children(cx, scope));
            self.run.child = 1;
        }
        // `halt` is given no time.
        cx.now = self.run.last_tick;
        self.run_clauses(cx, scope)
    }

    fn run_clauses(&mut self, cx: &mut Context, scope: &Scope) -> Poll<()> {
        while let Some(clause) = self.children.get_mut(self.run.child) {
            if clause.is_running() && clause.recent.was_ticked || clause.tick(cx, &scope.sheltered()).is_pending() {
                if !scope.cannot_wait {
                    return Pending;
                }
                clause.cut_short(cx, &scope.sheltered());
                cx.stage.report(CUT_SHORT);
            }
            self.run.child += 1;
        }
        Ready(())
    }
}
