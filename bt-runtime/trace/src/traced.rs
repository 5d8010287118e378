//! The wrapper that runs a tree with a tracer.

use super::event::Moment;
use super::host::{Notes, Relay};
use super::nodes::{Cursor, Nodes};
use super::{Detail, FnTracer, Inspect, TraceEvent, TraceKind, Tracer, View};
use alloc::vec;
use alloc::vec::Vec;
use bt_core::machine::{self, Compiled, Machine, Schedule, State};
use bt_core::{Outcome, Request, Step, Time, Tree, Wake};
use core::any::Any;
use core::fmt;

/// A tree whose [`Tracer`] hears all that it does. It is a [`Tree`] itself, and behaves just as the
/// tree inside would.
///
/// Subtrees are traced with it. A tree that `dyn(..)` chooses is one leaf here; wrap that one too.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Nap(cx: ()) { wait(5s) } }
///
/// let mut log = Vec::new();
/// let mut nap = Traced::with(Nap::new(), |event| log.push(format!("{} {}", event.node.name(), event.kind)));
/// nap.tick(&mut (), Time::ZERO);
/// nap.halt(&mut ());
/// assert_eq!(log, ["Nap entered", "wait entered", "wait halted", "Nap halted"]);
/// ```
pub struct Traced<T, R> {
    tree: T,
    is_tracing: bool,
    listening: Listening<R>,
}

struct Listening<R> {
    tracer: R,
    /// Empty until tracing first starts.
    nodes: Nodes,
    /// What those were made from. A tree from a file has another after an edit.
    root: Option<&'static bt_core::NodeMetadata>,
    notes: Vec<Notes>,
    moment: Moment,
    /// The tracer has yet to hear how the tree stood when tracing started.
    is_behind: bool,
}

impl<T: Compiled, R: Tracer> Traced<T, R> {
    /// Wraps a tree that `bt!` defines. If a run is under way, as in a tree that was loaded, the next
    /// call begins by telling the tracer that its running nodes are entered.
    pub fn new(tree: T, tracer: R) -> Self {
        let mut traced = Self::stopped(tree, tracer);
        traced.start_tracing();
        traced
    }

    /// Wraps a tree, but traces nothing and allocates nothing until [`Traced::start_tracing`].
    ///
    /// ```
    /// # use bt_runtime::prelude::*;
    /// bt! { tree Nap(cx: ()) { wait(5s); wait(5s) } }
    ///
    /// let mut nap = Traced::stopped(Nap::new(), Recorder::new(99));
    /// nap.tick(&mut (), Time::ZERO);
    /// nap.start_tracing();
    /// nap.tick(&mut (), Time::from_secs(5));
    /// assert!(nap.tracer().events().all(|event| event.tick == 2));
    /// ```
    pub fn stopped(tree: T, tracer: R) -> Self {
        let (nodes, notes, moment) = Default::default();
        Self {
            tree,
            is_tracing: false,
            listening: Listening { tracer, nodes, root: None, notes, moment, is_behind: false },
        }
    }

    /// Starts to trace, unless it does already. A run under way goes on, and the next call begins by
    /// telling the tracer that its running nodes are entered.
    pub fn start_tracing(&mut self) {
        if core::mem::replace(&mut self.is_tracing, true) {
            return;
        }
        let listening = &mut self.listening;
        let metadata = self.tree.state().0.metadata();
        if !listening.root.replace(metadata).is_some_and(|root| core::ptr::eq(root, metadata)) {
            listening.nodes = Nodes::new(metadata);
        }
        listening.notes = vec![Notes::default(); listening.nodes.len()];
        listening.is_behind = self.tree.state().0.is_running() || listening.moment.tick > 0;
        listening.tell(Detail::Attached);
    }

    /// Stops tracing. A run under way goes on, in the code of the plain tree, and ticks are still counted.
    pub fn stop_tracing(&mut self) {
        if core::mem::take(&mut self.is_tracing) {
            self.listening.notes = Vec::new();
            self.listening.tell(Detail::Stopped);
        }
    }

    #[inline(never)]
    fn step<Cx: ?Sized>(&mut self, cx: &mut Cx, step: &mut Step<'_, Cx>, event: Option<&dyn Any>) -> Outcome<T::Value>
    where
        T::State: Machine<Cx>,
    {
        if self.tree.state().0.is_outdated() {
            self.stop_tracing();
            let is_ready = machine::catch_up(&mut self.tree, cx, step);
            self.start_tracing();
            if !is_ready {
                return Outcome::Running;
            }
        }
        self.call(cx, |tree, cx, outer| machine::step(tree, cx, outer, step, event))
    }

    fn call<Cx: ?Sized, A>(
        &mut self,
        cx: &mut Cx,
        call: impl FnOnce(&mut T, &mut Cx, &mut Relay<'_, T::State, R>) -> A,
    ) -> A
    where
        T::State: Machine<Cx>,
    {
        if core::mem::take(&mut self.listening.is_behind) {
            let view = self.tree.inspect(cx);
            let Listening { tracer, nodes, moment, .. } = &mut self.listening;
            for node in view.running().map(|node| nodes.get(node.index())) {
                tracer.hear_detail(&moment.event(node, Detail::UnderWay));
                tracer.hear(&moment.event(node, TraceKind::Entered));
            }
            let (run, kept) = self.tree.state();
            run.inspect(kept, cx, &mut self.listening.relay::<T::State>());
        }
        let settling = Settling { traced: self, cx };
        let mut relay = settling.traced.listening.relay();
        let answer = call(&mut settling.traced.tree, settling.cx, &mut relay);
        relay.pass_on_panic();
        answer
    }
}

impl<T: Compiled, F: FnMut(&TraceEvent<'_>)> Traced<T, FnTracer<F>> {
    /// Wraps a tree, with a closure that hears each event.
    pub fn with(tree: T, hear: F) -> Self {
        Self::new(tree, FnTracer(hear))
    }
}

/// [`Traced::new`], in a form that generic code can ask for.
impl<T: Compiled, R: Tracer> From<(T, R)> for Traced<T, R> {
    fn from((tree, tracer): (T, R)) -> Self {
        Self::new(tree, tracer)
    }
}

impl<T, R> Traced<T, R> {
    /// The tree inside, to save for instance.
    pub fn tree(&self) -> &T {
        &self.tree
    }

    /// The tracer.
    pub fn tracer(&self) -> &R {
        &self.listening.tracer
    }

    /// The tracer, to change.
    pub fn tracer_mut(&mut self) -> &mut R {
        &mut self.listening.tracer
    }

    /// Whether the tracer hears what the tree does.
    pub fn is_tracing(&self) -> bool {
        self.is_tracing
    }

    /// Takes the tree out. A run under way goes on.
    pub fn into_parts(self) -> (T, R) {
        (self.tree, self.listening.tracer)
    }

    /// Whether a run is under way.
    pub fn is_running(&self) -> bool
    where
        T: Compiled,
    {
        self.tree.state().0.is_running()
    }
}

impl<R: Tracer> Listening<R> {
    fn tell(&mut self, detail: Detail) {
        self.tracer.hear_detail(&self.moment.event(self.nodes.get(0), detail));
    }

    #[inline]
    fn count(&mut self, request: Request, time: Time) {
        if request != Request::Halt {
            self.moment = Moment { tick: self.moment.tick + 1, time };
        }
    }

    fn relay<S>(&mut self) -> Relay<'_, S, R> {
        Relay::new(Cursor::new(&self.nodes), &mut self.notes, &mut self.tracer, self.moment)
    }
}

/// Ends a call when it is dropped, so also when the tree lets a panic through.
struct Settling<'a, T: Compiled<State: Machine<Cx>>, R: Tracer, Cx: ?Sized> {
    traced: &'a mut Traced<T, R>,
    cx: &'a mut Cx,
}

impl<T: Compiled<State: Machine<Cx>>, R: Tracer, Cx: ?Sized> Drop for Settling<'_, T, R, Cx> {
    fn drop(&mut self) {
        let Traced { tree, listening, .. } = self.traced;
        if T::State::TRAITS.arms {
            let (run, kept) = tree.state();
            run.inspect(kept, self.cx, &mut listening.relay::<T::State>());
        }
        listening.tell(Detail::Settled);
    }
}

impl<Cx: ?Sized, Value, Event, T, R: Tracer> Tree<Cx, Value, Event> for Traced<T, R>
where
    T: Tree<Cx, Value, Event> + Compiled<Value = Value, State: Machine<Cx>>,
{
    #[inline]
    fn tick(&mut self, cx: &mut Cx, now: Time) -> Outcome<Value> {
        self.listening.count(Request::Tick, now);
        if self.is_tracing { self.step(cx, &mut Step::new(now), None) } else { self.tree.tick(cx, now) }
    }

    fn tick_with(&mut self, cx: &mut Cx, step: &mut Step<'_, Cx>) -> Outcome<Value> {
        self.listening.count(step.request(), step.now());
        if self.is_tracing { self.step(cx, step, None) } else { self.tree.tick_with(cx, step) }
    }

    fn process_with(&mut self, cx: &mut Cx, step: &mut Step<'_, Cx>, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        self.listening.count(step.request(), step.now());
        if self.is_tracing { self.step(cx, step, Some(event)) } else { self.tree.process_with(cx, step, event) }
    }

    fn halt(&mut self, cx: &mut Cx) {
        self.tick_with(cx, &mut Step::new(self.listening.moment.time).with_request(Request::Halt));
    }

    fn reset(&mut self, cx: &mut Cx) {
        if !self.is_tracing {
            return self.tree.reset(cx);
        }
        self.call(cx, |tree, cx, relay| machine::reset(tree, cx, relay));
    }

    fn next_wake(&self, cx: &Cx) -> Wake {
        self.tree.next_wake(cx)
    }

    fn schedule(&self, cx: &Cx, schedule: &mut Schedule) {
        self.tree.schedule(cx, schedule);
    }

    fn shift_time(&mut self, from: Time, to: Time) {
        self.tree.shift_time(from, to);
    }

    fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
        self.tree.inherit_seed(draw);
    }
}

impl<Cx: ?Sized, T: Compiled<State: Machine<Cx>>, R> Inspect<Cx> for Traced<T, R> {
    fn inspect(&self, cx: &Cx) -> View {
        self.tree.inspect(cx).with_polls(self.listening.notes.iter().map(|notes| notes.last_poll))
    }
}

impl<T: fmt::Debug, R> fmt::Debug for Traced<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Traced").field("tree", &self.tree).finish_non_exhaustive()
    }
}
