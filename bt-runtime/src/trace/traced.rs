//! The wrapper that runs a tree with a tracer.

use super::event::Moment;
use super::host::{Notes, Relay};
use super::nodes::{Cursor, Nodes};
use super::{Detail, FnTracer, Inspect, TraceEvent, TraceKind, Tracer, View};
use crate::machine::{self, Compiled, Machine, Reporting, Schedule, State};
use crate::{Outcome, Request, Step, Time, Tree, Wake};
use alloc::vec;
use alloc::vec::Vec;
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
    listening: Listening<R>,
}

struct Listening<R> {
    tracer: R,
    nodes: Nodes,
    notes: Vec<Notes>,
    moment: Moment,
    /// The tree came with a run under way, of which the tracer has yet to hear.
    is_behind: bool,
}

impl<T: Compiled, R: Tracer> Traced<T, R> {
    /// Wraps a tree that `bt!` defines. If a run is under way, as in a tree that was loaded, the next
    /// call begins by telling the tracer that its running nodes are entered.
    pub fn new(tree: T, mut tracer: R) -> Self {
        let (nodes, moment) = (Nodes::new(T::State::METADATA), Moment::default());
        tracer.hear_detail(&moment.event(nodes.get(0), Detail::Attached));
        let (notes, is_behind) = (vec![Notes::default(); nodes.len()], tree.state().is_running());
        Self { tree, listening: Listening { tracer, nodes, notes, moment, is_behind } }
    }

    fn step<Cx: ?Sized>(&mut self, cx: &mut Cx, step: &mut Step<'_, Cx>, event: Option<&dyn Any>) -> Outcome<T::Value>
    where
        T::State: Machine<Cx>,
    {
        if step.request() != Request::Halt {
            self.listening.moment = Moment { tick: self.listening.moment.tick + 1, time: step.now() };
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
            view.running().for_each(|node| tracer.hear(&moment.event(nodes.get(node.index()), TraceKind::Entered)));
        }
        let settling = Settling { traced: self, cx };
        call(&mut settling.traced.tree, settling.cx, &mut settling.traced.listening.relay())
    }
}

impl<T: Compiled, F: FnMut(&TraceEvent<'_>)> Traced<T, FnTracer<F>> {
    /// Wraps a tree, with a closure that hears each event.
    pub fn with(tree: T, hear: F) -> Self {
        Self::new(tree, FnTracer(hear))
    }
}

impl<T: Compiled, R> Traced<T, R> {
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

    /// Stops tracing. A run under way goes on.
    pub fn into_parts(self) -> (T, R) {
        (self.tree, self.listening.tracer)
    }

    /// Whether a run is under way.
    pub fn is_running(&self) -> bool {
        self.tree.state().is_running()
    }
}

impl<R: Tracer> Listening<R> {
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
        let Traced { tree, listening } = self.traced;
        if T::State::ARMS {
            tree.state().inspect(self.cx, &mut listening.relay::<T::State>());
        }
        listening.tracer.hear_detail(&listening.moment.event(listening.nodes.get(0), Detail::Settled));
    }
}

impl<Cx: ?Sized, Value, Event, T, R: Tracer> Tree<Cx, Value, Event> for Traced<T, R>
where
    T: Tree<Cx, Value, Event> + Compiled<Value = Value, State: Machine<Cx>>,
{
    fn tick(&mut self, cx: &mut Cx, now: Time) -> Outcome<Value> {
        self.step(cx, &mut Step::new(now), None)
    }

    fn tick_with(&mut self, cx: &mut Cx, step: &mut Step<'_, Cx>) -> Outcome<Value> {
        self.step(cx, step, None)
    }

    fn process_with(&mut self, cx: &mut Cx, step: &mut Step<'_, Cx>, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        self.step(cx, step, Some(event))
    }

    fn halt(&mut self, cx: &mut Cx) {
        self.step(cx, &mut Step::new(self.listening.moment.time).with_request(Request::Halt), None);
    }

    fn reset(&mut self, cx: &mut Cx) {
        self.call(cx, |tree, cx, outer| {
            machine::reset(tree, cx, Reporting { outer, on_error: |_: &mut Cx, _: &_| {} })
        });
    }

    fn next_wake(&self, cx: &Cx) -> Wake {
        self.tree.next_wake(cx)
    }

    fn schedule(&self, cx: &Cx, schedule: &mut Schedule) {
        self.tree.schedule(cx, schedule);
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
