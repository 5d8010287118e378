//! A node's state, and what every kind of node does when it is ticked.

use super::guards::Observer;
use super::time::Millis;
use super::{Context, DONE, FAILED, Fact, Scope, decorators};
use crate::stage::{Cause, Entry, Outcome};
use crate::syntax::{Kind, Manner, Node};
use crate::values::UNIT;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::task::Poll::{Pending, Ready};
use std::task::ready;

/// One use of a node, with its state.
#[derive(Clone)]
pub struct Live<'t> {
    pub node: &'t Node,
    pub children: Vec<Live<'t>>,
    pub phase: Phase,
    pub run: Run,
    pub recent: Recent,
    pub observer: Observer,
    /// A subtree's argument, kept until the next entry.
    pub argument: i32,
    /// These two last until a reset.
    pub ready_at: Millis,
    pub memory: i32,
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub enum Phase {
    #[default]
    Idle,
    Running,
    /// It is being halted, and its clean-up has not ended.
    Stopping,
    /// It is part of the place that a `sequence(resume)` keeps.
    Paused,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Entering,
    /// From a place that was kept.
    Returning,
    Continuing,
}

/// What a node forgets when it ends or is halted. Each kind uses the few fields that it needs.
#[derive(Clone, Default, Hash)]
pub struct Run {
    pub child: usize,
    /// The iteration, or the child that was picked, has started.
    pub is_under_way: bool,
    /// How children have ended, with their indices.
    pub results: Vec<(usize, Result<i32, Cause>)>,
    pub last_error: Option<Cause>,
    pub untried: Vec<usize>,
    pub passed_over: Vec<usize>,
    /// Something that was evaluated on entry.
    pub number: i32,
    pub period: Millis,
    pub deadline: Option<Millis>,
    /// When a loop was entered, and when its iteration started.
    pub starts: [i64; 2],
    /// The deliveries that a future waits for.
    pub due: usize,
    pub has_future: bool,

    /// What it answers, once its children have stopped.
    pub verdict: Option<Result<i32, Cause>>,
    /// The child that it enters, once the running one has stopped.
    pub next: Option<usize>,
    /// The children that a control node has halted, and waits for.
    pub halted: BTreeSet<usize>,
    /// A control node has reset it, so it forgets everything once it has stopped.
    pub is_reset: bool,
    /// A guard fails by its own condition.
    pub refuses: bool,
    /// Its slow `on_halt` has been called.
    pub is_cleaning: bool,
    /// It is the root, and `stop` was called.
    pub is_stopped: bool,
    /// It would have started a child, but something outside was waiting for the section that just ended.
    pub is_parked: bool,
    pub last_tick: i64,
    pub paused_at: Option<i64>,
}

/// What has happened to a node in this call.
#[derive(Clone, Copy, Default)]
pub struct Recent {
    pub was_ticked: bool,
    pub has_cleaned: bool,
    pub passed_on_event: bool,
    /// The event as it was before the node ticked its children, or before it halted them.
    pub event: Option<i32>,
    /// A section has ended with the child that it ticked last.
    pub is_after_section: bool,
    /// It did not look, because of a section in that child.
    pub has_waited: bool,
    pub is_looking_again: bool,
}

impl Hash for Live<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.children, self.phase, &self.run, &self.observer, self.argument, self.ready_at, self.memory).hash(hasher);
    }
}

impl<'t> Live<'t> {
    pub(super) fn new(node: &'t Node) -> Self {
        let children = node.children.iter().map(Self::new).collect();
        let (phase, run, recent, observer, ready_at) = Default::default();
        Self { node, children, phase, run, recent, observer, argument: 0, ready_at, memory: 0 }
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(self.phase, Phase::Running | Phase::Stopping)
    }

    pub(super) fn end_call(&mut self) {
        self.recent = Recent::default();
        self.children.iter_mut().for_each(Self::end_call);
    }

    /// From now on, all clean-up and every section in it counts as having had its step in this tick.
    pub(super) fn use_up_tick(&mut self) {
        (self.recent.was_ticked, self.recent.has_cleaned) = (true, true);
        self.children.iter_mut().for_each(Self::use_up_tick);
    }

    pub(super) fn tick_as_root(&mut self, cx: &mut Context, stops: bool) -> Outcome {
        if !stops && !self.run.is_stopped {
            return self.tick(cx, &Scope::default()).map_ok(|value| self.as_tree(value));
        }
        self.run.is_stopped = self.stop(cx, &Scope::default()).is_pending();
        if self.run.is_stopped { Pending } else { Ready(Err(Cause::Stopped)) }
    }

    /// A tree without `-> Value` drops its root's.
    pub(super) fn as_tree(&self, value: i32) -> i32 {
        if self.node.ty.is_some() { value } else { UNIT }
    }

    pub(super) fn tick(&mut self, cx: &mut Context, scope: &Scope) -> Outcome {
        let is_section = self.node.is_sequence(Manner::Uninterruptible);
        if is_section && scope.is_winding_down && self.recent.was_ticked {
            return Pending;
        }
        let arrival = self.arrive(cx);
        cx.facts.push(Fact::Begins { node: self.node, is_entering: arrival != Arrival::Continuing });
        cx.facts.extend((arrival == Arrival::Returning).then_some(Fact::GoesOn));
        let had_event = cx.event.is_some();
        let scope = if is_section { scope.sheltered() } else { self.winding(cx, scope) };
        let outcome = self.proceed(cx, &scope, arrival);
        cx.facts.extend((had_event && cx.event.is_none()).then_some(Fact::UsesEvent));
        cx.facts.push(Fact::Returns(if let Ready(result) = outcome { Some(result.is_ok()) } else { None }));
        outcome
    }

    /// A node that has its result answers only once its children have stopped.
    fn proceed(&mut self, cx: &mut Context, scope: &Scope, arrival: Arrival) -> Outcome {
        if scope.is_winding_down && self.node.forks() {
            _ = self.stop_children(cx, scope);
            return Pending;
        }
        if self.run.verdict.is_none() {
            let mut outcome = self.step(cx, scope, arrival);
            if outcome.is_pending() && self.looks_again(scope) {
                self.recent.is_looking_again = true;
                outcome = self.step(cx, scope, arrival);
                self.recent.is_looking_again = false;
            }
            self.run.verdict = Some(ready!(outcome).map_err(|cause| self.reason(cause)));
            cx.facts.push(Fact::Decides);
        }
        ready!(self.stop_children(cx, scope));
        let verdict = self.run.verdict.expect("it has one by now");
        if self.run.refuses {
            self.arm(cx, false);
        }
        self.leave(cx, scope);
        Ready(verdict)
    }

    fn arrive(&mut self, cx: &Context) -> Arrival {
        let arrival = match self.phase {
            Phase::Idle => {
                self.disarm();
                Arrival::Entering
            }
            Phase::Paused => {
                let absence = cx.now - self.run.paused_at.take().expect("a place has a time").min(cx.now);
                self.run.deadline = self.run.deadline.map(|deadline| deadline + absence);
                self.run.starts = self.run.starts.map(|start| start + absence);
                Arrival::Returning
            }
            Phase::Running => Arrival::Continuing,
            Phase::Stopping => unreachable!("whatever halted it waits for it"),
        };
        (self.phase, self.run.last_tick) = (Phase::Running, cx.now);
        (self.recent.was_ticked, self.recent.event) = (true, cx.event);
        arrival
    }

    /// A composite that fails keeps an error in preference to a plain failure.
    fn reason(&self, cause: Cause) -> Cause {
        let chooses = matches!(
            self.node.kind,
            Kind::Selector { .. }
                | Kind::RandomSelector
                | Kind::UtilitySelector(_)
                | Kind::Sequence { threshold: Some(_), .. }
        );
        match (cause, self.run.last_error) {
            (Cause::Plain | Cause::Timeout, Some(error))
                if chooses || self.node.forks() && !matches!(self.node.kind, Kind::Race) =>
            {
                error
            }
            _ => cause,
        }
    }

    fn step(&mut self, cx: &mut Context, scope: &Scope, arrival: Arrival) -> Outcome {
        let (id, node, is_entering) = (self.node.id, self.node, arrival == Arrival::Entering);
        (self.run.is_parked, self.recent.has_waited, self.recent.is_after_section) = (false, false, false);
        match &node.kind {
            Kind::Act(..) | Kind::Inline | Kind::Async(_) if cx.is_quiet && !is_entering && !node.hears() => Pending,
            Kind::Success => DONE,
            Kind::Failure => FAILED,
            Kind::Running => Pending,
            Kind::Wait(duration) => self.wait(cx, scope, is_entering, duration),
            Kind::WaitUntil(cond) => cx.check(cond, scope, Pending),
            Kind::Condition(cond) => cx.check(cond, scope, FAILED),
            Kind::Value(expr) => Ready(cx.filled(node, expr, scope)),
            Kind::Act(argument, _) => self.act(cx, scope, is_entering, argument),
            Kind::Inline => self.inline(cx, false),
            Kind::Attempt => self.inline(cx, true),
            Kind::Async(_) => self.future(cx, is_entering),
            Kind::Listen => cx.event.take().map_or(Pending, |event| Ready(Ok(event))),
            Kind::Say(expr) => {
                let number = cx.evaluate(expr, scope)?;
                cx.log(Entry::Saw(id, number))
            }
            Kind::Begin(node) => cx.log(Entry::Enter(*node)),
            Kind::Pick(child) => cx.log(Entry::Picked(*child)),

            Kind::Sequence { threshold: None, yields, .. } => self.sequence(cx, scope, arrival, yields.as_ref()),
            Kind::Sequence { threshold: Some(threshold), .. } => self.counting_sequence(cx, scope, *threshold),
            Kind::Selector { is_reactive } => self.selector(cx, scope, arrival, *is_reactive),
            Kind::RandomSelector => self.ranked_selector(cx, scope, arrival, None),
            Kind::UtilitySelector(reactive) => self.ranked_selector(cx, scope, arrival, reactive.as_ref()),
            Kind::Parallel { threshold, wait_all } => self.parallel(cx, scope, *threshold, *wait_all).map_ok(|_| UNIT),
            Kind::Join { wait_all } => self.parallel(cx, scope, None, *wait_all),
            Kind::Race => self.race(cx, scope),
            Kind::Decision(cond) => self.decision(cx, scope, is_entering, cond),
            Kind::Switch { on, reactive, .. } => self.switch(cx, scope, arrival, on, reactive.as_ref()),
            Kind::Control(_) | Kind::Script => self.control(cx, scope, is_entering),
            Kind::Subtree { argument } => self.subtree(cx, scope, is_entering, argument.as_ref()),
            Kind::Dyn(choice) => self.dynamic(cx, scope, is_entering, choice),

            Kind::Inverter => self.tick_child(0, cx, scope).map(decorators::invert),
            Kind::AlwaysSuccess => self.tick_child(0, cx, scope).map(|_| Ok(UNIT)),
            Kind::AlwaysFailure => self.tick_child(0, cx, scope).map(|result| result.and(Err(Cause::Plain))),
            Kind::Finally(_) => self.tick_child(0, cx, scope),
            Kind::Try { undoes, .. } => self.attempt(cx, scope, *undoes),
            Kind::Timeout(duration) => self.timeout(cx, scope, is_entering, duration),
            Kind::Cooldown { period, after, .. } => self.cooldown(cx, scope, is_entering, period, *after),
            Kind::Guard(guard) => self.guard(cx, scope, arrival, guard),
            Kind::Loop(repeat, pace) => self.repeat(cx, scope, is_entering, repeat, pace.as_ref()),
        }
    }

    pub(super) fn tick_child(&mut self, index: usize, cx: &mut Context, scope: &Scope) -> Outcome {
        let had_section = self.children[index].has_section();
        self.recent.has_waited = had_section && self.would_look(cx);
        let scope = Scope { is_awaited: scope.is_awaited || self.recent.has_waited, ..scope.clone() };
        let outcome = self.with_child(index, cx, &scope, Self::tick);
        let child = &self.children[index];
        let is_section = child.node.is_sequence(Manner::Uninterruptible) && !child.children.is_empty();
        self.recent.is_after_section = !matches!(self.node.kind, Kind::Dyn(_) | Kind::Control(_) | Kind::Script)
            && (had_section || child.recent.is_after_section || is_section);
        if let Ready(result) = outcome {
            self.note_error(result);
        }
        outcome
    }

    pub(super) fn note_error(&mut self, result: Result<i32, Cause>) {
        if let Err(error @ Cause::Error(_)) = result {
            self.run.last_error = Some(error);
        }
    }

    /// Adds what it has bound. That is alive while it runs, and in a place that is kept.
    pub(super) fn bound(&self, scope: &Scope) -> Scope {
        match self.node.kind {
            _ if self.phase == Phase::Idle => scope.clone(),
            Kind::Sequence { .. } => {
                let values = self.run.results.iter().map(|(index, value)| (&self.node.children[*index], *value));
                scope.with(values.filter_map(|(child, value)| Some((child.id, value.ok().filter(|_| child.is_bound)?))))
            }
            Kind::Switch { .. } | Kind::Guard(_) | Kind::Decision(_) => scope.with([(self.node.id, self.run.number)]),
            Kind::Loop(..) => scope.with([(self.node.id, self.run.child as i32)]),
            _ => scope.clone(),
        }
    }

    /// Gives a child its bindings and its event.
    pub(super) fn with_child<T>(
        &mut self,
        index: usize,
        cx: &mut Context,
        scope: &Scope,
        code: impl FnOnce(&mut Self, &mut Context, &Scope) -> T,
    ) -> T {
        let scope = match self.node.kind {
            Kind::Subtree { .. } => scope.without_names().with([(self.node.id, self.argument)]),
            Kind::Dyn(_) => Scope { is_awaited: false, ..scope.without_names() },
            _ => self.bound(scope),
        };
        let child = &mut self.children[index];
        if !matches!(self.node.kind, Kind::Parallel { .. } | Kind::Join { .. } | Kind::Race) {
            return code(child, cx, &scope);
        }
        let outside = std::mem::replace(&mut cx.event, self.recent.event);
        let result = code(child, cx, &scope);
        cx.event = outside.and(cx.event);
        result
    }
}
