//! The state of `dyn(..)`.

use super::order::draw;
use super::{Blame, Frame, Host, Reply, Schedule, State, catch, checked, conclude, report_trouble};
use crate::error::Place;
use crate::{ControlFlowError, Outcome, Request, Step, Time, Tree, Wake};
use alloc::boxed::Box;
use core::fmt;
use core::marker::PhantomData;

/// The tree that was chosen on entry.
pub struct Chosen<T: ?Sized>(pub Box<T>);

impl<T: ?Sized> Chosen<T> {
    /// Seeds it from the outer tree's generator, unless it has a seed, so that seeded runs repeat.
    pub fn seed<Cx: ?Sized>(&mut self, frame: &mut Frame<'_>)
    where
        T: Tree<Cx>,
    {
        self.0.inherit_seed(&mut || draw(&mut frame.generator));
    }

    /// Ticks it. The host hears of each error when it happens, and not again if that error fails the node.
    pub fn step<S: State, Cx: ?Sized, H: Host<Cx>>(
        &mut self,
        node: u32,
        cx: &mut Cx,
        host: &mut H,
        frame: &mut Frame<'_>,
    ) -> Reply
    where
        T: Tree<Cx>,
    {
        let request = if frame.input.is_quiet { Request::Notify } else { Request::Tick };
        match self.ask::<S, Cx, H>(request, Blame::Fails, node, cx, host, frame) {
            Some(Outcome::Failure(failure)) => {
                let error = failure.error().map(|error| error.clone().placed(Place { tree: S::METADATA, node }));
                frame.fail_with(error.map_or(failure, Into::into));
                Reply::Failure
            }
            outcome => conclude::<S, Cx, H>(outcome, node, cx, host, frame),
        }
    }

    /// `Running` while its clean-up has not ended.
    pub fn halt<S: State, Cx: ?Sized, H: Host<Cx>>(
        &mut self,
        node: u32,
        cx: &mut Cx,
        host: &mut H,
        frame: &mut Frame<'_>,
    ) -> Reply
    where
        T: Tree<Cx>,
    {
        let request = if frame.modes.forced { Request::Halt } else { Request::Stop };
        match self.ask::<S, Cx, H>(request, Blame::Observes, node, cx, host, frame) {
            Some(Outcome::Running) if !frame.modes.forced => Reply::Running,
            _ => Reply::Neither,
        }
    }

    /// `None` after a panic.
    fn ask<S: State, Cx: ?Sized, H: Host<Cx>>(
        &mut self,
        request: Request,
        blame: Blame,
        node: u32,
        cx: &mut Cx,
        host: &mut H,
        frame: &mut Frame<'_>,
    ) -> Option<Outcome>
    where
        T: Tree<Cx>,
    {
        let (input, again) = (frame.input, frame.modes.again);
        let mut report = |cx: &mut Cx, error: &ControlFlowError| {
            report_trouble::<S, Cx, H>(Ok(error.clone()), Blame::Observes, node, cx, host, frame);
        };
        let result = catch(|| Ok(Step::within(&input, request, again, &mut report, |step| self.0.tick_with(cx, step))));
        checked::<S, Cx, H, Outcome>(result, blame, node, cx, host, frame)
    }
}

impl<T: ?Sized> fmt::Debug for Chosen<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<dyn Tree>")
    }
}

#[diagnostic::on_unimplemented(message = "`dyn(..)` takes a `Box<dyn Tree<_>>` or an `Option` of one, not `{Self}`")]
pub trait Choice {
    type Tree: ?Sized;

    fn choice(self) -> Option<Box<Self::Tree>>;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Choice for Box<T> {
    type Tree = T;

    fn choice(self) -> Option<Self> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Choice for Option<Box<T>> {
    type Tree = T;

    fn choice(self) -> Self {
        self
    }
}

pub fn choice<T: ?Sized>(choice: impl Choice<Tree = T>) -> Option<Box<T>> {
    choice.choice()
}

/// The event type of a tree that may run inside one whose events are `Outer`: that type, or none.
#[diagnostic::on_unimplemented(message = "the chosen tree takes events of type `{Self}`, but this tree has `{Outer}`")]
pub trait EventWithin<Outer, const IS_SAME: bool> {}

impl<Outer> EventWithin<Outer, true> for Outer {}

impl<Outer> EventWithin<Outer, false> for () {}

/// Hides a chosen tree's event type, so that one node can run trees with and without one.
pub struct AnyEvent<T: ?Sized, Event>(Box<T>, PhantomData<fn(Event)>);

pub fn any_event<Cx: ?Sized, Outer, T, Event, const IS_SAME: bool>(
    _: PhantomData<(Outer, Cx)>,
    tree: Box<T>,
) -> Box<AnyEvent<T, Event>>
where
    T: Tree<Cx, (), Event> + ?Sized,
    Event: EventWithin<Outer, IS_SAME>,
{
    Box::new(AnyEvent(tree, PhantomData))
}

impl<Cx: ?Sized, T: Tree<Cx, (), Event> + ?Sized, Event: 'static> Tree<Cx> for AnyEvent<T, Event> {
    fn tick(&mut self, cx: &mut Cx, now: Time) -> Outcome {
        self.0.tick(cx, now)
    }

    fn halt(&mut self, cx: &mut Cx) {
        self.0.halt(cx);
    }

    fn reset(&mut self, cx: &mut Cx) {
        self.0.reset(cx);
    }

    fn next_wake(&self, cx: &Cx) -> Wake {
        self.0.next_wake(cx)
    }

    fn tick_with(&mut self, cx: &mut Cx, step: &mut Step<'_, Cx>) -> Outcome {
        match step.outer_event.and_then(|event| event.downcast_ref()) {
            Some(event) => self.0.process_with(cx, step, event),
            None => self.0.tick_with(cx, step),
        }
    }

    fn schedule(&self, cx: &Cx, schedule: &mut Schedule) {
        self.0.schedule(cx, schedule);
    }

    fn shift_time(&mut self, from: Time, to: Time) {
        self.0.shift_time(from, to);
    }

    fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
        self.0.inherit_seed(draw);
    }
}
