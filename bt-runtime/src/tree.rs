use crate::machine::{Input, Report};
use crate::wake::Schedule;
use crate::{Outcome, Time, Wake};
use core::task::Waker;

/// One agent's behavior tree. [`bt!`](crate::bt) implements this; it also works as `dyn Tree<Context>`.
pub trait Tree<Context: ?Sized, Value = (), Event = ()> {
    /// Takes one step. After a success or a failure, the next tick starts a new run.
    fn tick(&mut self, cx: &mut Context, now: Time) -> Outcome<Value>;

    /// A tick that carries an event to the leaves that have an `#[event]` parameter.
    fn process(&mut self, cx: &mut Context, now: Time, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        self.tick_with(cx, &Input { event: Some(event), ..Input::at(now) })
    }

    /// A tick whose async actions wake `waker` when they can go on.
    fn tick_with_waker(&mut self, cx: &mut Context, now: Time, waker: &Waker) -> Outcome<Value> {
        self.tick_with(cx, &Input { waker, ..Input::at(now) })
    }

    /// Cancels the run under way, if there is one.
    ///
    /// Dropping a tree drops its states and futures too but, having no context, calls no hooks.
    fn halt(&mut self, cx: &mut Context);

    /// Halts, then clears what outlives a run: cooldowns and `#[memory]`.
    fn reset(&mut self, cx: &mut Context);

    /// When the next tick is needed. A tree with no run under way says [`Wake::Now`].
    fn next_wake(&self, cx: &Context) -> Wake;

    /// Ticks each tree once, with the context at the same index. `ended` hears of those that ended.
    ///
    /// Each agent sees exactly what [`Tree::tick`] would do. The order between agents is not defined.
    ///
    /// # Panics
    ///
    /// If the slices differ in length, before any tree is ticked.
    #[inline]
    #[track_caller]
    fn tick_all(trees: &mut [Self], contexts: &mut [Context], now: Time, ended: impl FnMut(usize, Outcome<Value>))
    where
        Self: Sized,
        Context: Sized,
    {
        crate::tick_all::tick_in_order(trees, contexts, now, ended);
    }

    #[doc(hidden)]
    fn tick_with(&mut self, cx: &mut Context, input: &Input<'_>) -> Outcome<Value> {
        self.tick(cx, input.now)
    }

    #[doc(hidden)]
    fn tick_reporting(&mut self, cx: &mut Context, input: &Input<'_>, report: Report<'_, Context>) -> Outcome<Value> {
        let outcome = self.tick_with(cx, input);
        outcome.error().inspect(|error| report(cx, error));
        outcome
    }

    #[doc(hidden)]
    fn halt_reporting(&mut self, cx: &mut Context, _: Report<'_, Context>) {
        self.halt(cx);
    }

    #[doc(hidden)]
    fn schedule(&self, cx: &Context, schedule: &mut Schedule) {
        schedule.add(self.next_wake(cx));
    }

    #[doc(hidden)]
    fn generator(&mut self) -> Option<&mut [u8; 8]> {
        None
    }
}

#[cfg(feature = "alloc")]
impl<Context: ?Sized, Value, Event, T> Tree<Context, Value, Event> for alloc::boxed::Box<T>
where
    T: Tree<Context, Value, Event> + ?Sized,
{
    #[inline]
    fn tick(&mut self, cx: &mut Context, now: Time) -> Outcome<Value> {
        T::tick(self, cx, now)
    }

    fn process(&mut self, cx: &mut Context, now: Time, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        T::process(self, cx, now, event)
    }

    fn tick_with_waker(&mut self, cx: &mut Context, now: Time, waker: &Waker) -> Outcome<Value> {
        T::tick_with_waker(self, cx, now, waker)
    }

    fn halt(&mut self, cx: &mut Context) {
        T::halt(self, cx);
    }

    fn reset(&mut self, cx: &mut Context) {
        T::reset(self, cx);
    }

    fn next_wake(&self, cx: &Context) -> Wake {
        T::next_wake(self, cx)
    }

    fn tick_with(&mut self, cx: &mut Context, input: &Input<'_>) -> Outcome<Value> {
        T::tick_with(self, cx, input)
    }

    fn tick_reporting(&mut self, cx: &mut Context, input: &Input<'_>, report: Report<'_, Context>) -> Outcome<Value> {
        T::tick_reporting(self, cx, input, report)
    }

    fn halt_reporting(&mut self, cx: &mut Context, report: Report<'_, Context>) {
        T::halt_reporting(self, cx, report);
    }

    fn schedule(&self, cx: &Context, schedule: &mut Schedule) {
        T::schedule(self, cx, schedule);
    }

    fn generator(&mut self) -> Option<&mut [u8; 8]> {
        T::generator(self)
    }
}
