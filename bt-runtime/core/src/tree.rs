use crate::machine::{Compiled, Machine, State};
use crate::step::Simple;
use crate::{Failure, Outcome, Request, Schedule, Step, Time, Wake};
use core::task::Waker;

/// One agent's behavior tree. `bt!` implements this; it also works as `dyn Tree<Context>`.
///
/// A tree of your own needs only the four required methods. A wrapper should also forward
/// [`tick_with`](Tree::tick_with), [`process_with`](Tree::process_with), [`schedule`](Tree::schedule),
/// [`shift_time`](Tree::shift_time) and [`inherit_seed`](Tree::inherit_seed):
/// the other methods lead to those, and nothing is lost on the way.
/// One that forwards the simple methods instead keeps its waker and its events.
pub trait Tree<Context: ?Sized, Value = (), Event = ()> {
    /// Takes one step. After a success or a failure, the next tick starts a new run.
    fn tick(&mut self, cx: &mut Context, now: Time) -> Outcome<Value>;

    /// A tick that carries an event to the leaves that have an `#[event]` parameter.
    fn process(&mut self, cx: &mut Context, now: Time, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        self.process_with(cx, &mut Step::by_default::<Self>(Simple::Process, now), event)
    }

    /// [`Tree::process`], except that running actions without `#[event]` are not called.
    fn notify(&mut self, cx: &mut Context, now: Time, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        self.process_with(cx, &mut Step::by_default::<Self>(Simple::Notify, now).with_request(Request::Notify), event)
    }

    /// A tick whose async actions wake `waker` when they can go on.
    fn tick_with_waker(&mut self, cx: &mut Context, now: Time, waker: &Waker) -> Outcome<Value> {
        self.tick_with(cx, &mut Step::by_default::<Self>(Simple::TickWithWaker, now).with_waker(waker))
    }

    /// A tick that halts the run. It and later ticks answer `Running` until all clean-up has ended, and then
    /// [`Failure::stopped`].
    fn stop(&mut self, cx: &mut Context, now: Time) -> Outcome<Value> {
        self.tick_with(cx, &mut Step::by_default::<Self>(Simple::Stop, now).with_request(Request::Stop))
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

    /// Does what `step` asks. Runners and `dyn(..)` call this.
    ///
    /// By default it calls the nearest simple method, and reports the error that the tree ends with.
    fn tick_with(&mut self, cx: &mut Context, step: &mut Step<'_, Context>) -> Outcome<Value> {
        let outcome = match step.request() {
            Request::Tick | Request::Notify
                if !step.exchange.has_waker || step.is_from::<Self>(Simple::TickWithWaker) =>
            {
                self.tick(cx, step.now())
            }
            Request::Tick | Request::Notify => self.tick_with_waker(cx, step.now(), step.waker()),
            Request::Stop if !step.is_from::<Self>(Simple::Stop) => woken(self.stop(cx, step.now()), step.waker()),
            Request::Stop | Request::Halt => {
                self.halt(cx);
                Outcome::Failure(Failure::stopped())
            }
        };
        reported(outcome, cx, step)
    }

    /// [`Tree::tick_with`], with an event.
    ///
    /// By default it calls [`Tree::process`] or [`Tree::notify`]. Those take no waker, so it then wakes the step's.
    fn process_with(&mut self, cx: &mut Context, step: &mut Step<'_, Context>, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        let outcome = match step.request() {
            Request::Notify if !step.is_from::<Self>(Simple::Notify) => self.notify(cx, step.now(), event),
            Request::Tick | Request::Notify if !step.is_from::<Self>(Simple::Process) => {
                self.process(cx, step.now(), event)
            }
            _ => return self.tick_with(cx, step),
        };
        reported(woken(outcome, step.waker()), cx, step)
    }

    /// Adds all that the tree waits for. Runners sleep by this, which says more than [`Tree::next_wake`] can.
    ///
    /// By default it adds `next_wake`, and [`Schedule::watch`], since that answer may change with no wake-up.
    fn schedule(&self, cx: &Context, schedule: &mut Schedule) {
        schedule.add(self.next_wake(cx));
        schedule.watch();
    }

    /// Moves every deadline, cooldown and beat as if the clock had been set from `from` to `to`: what had two seconds
    /// left at `from` has two seconds left at `to`. Use it for a clock that starts anew, or an agent that was frozen.
    ///
    /// Times that leaves, futures or scripts keep for themselves stay as they are. By default nothing is moved.
    fn shift_time(&mut self, from: Time, to: Time) {
        let _ = (from, to);
    }

    /// Offers a seed from the tree around a `dyn(..)`, so that seeded runs repeat.
    ///
    /// A tree that draws random numbers and has no seed yet calls `draw` once. By default nothing is drawn.
    fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
        let _ = draw;
    }
}

/// After a call that took no waker, futures have the wrong one. The next tick gives them the right one.
fn woken<Value>(outcome: Outcome<Value>, waker: &Waker) -> Outcome<Value> {
    if outcome.is_running() {
        waker.wake_by_ref();
    }
    outcome
}

fn reported<Cx: ?Sized, Value>(outcome: Outcome<Value>, cx: &mut Cx, step: &mut Step<'_, Cx>) -> Outcome<Value> {
    outcome.error().inspect(|error| step.report(cx, error));
    outcome
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<Context: ?Sized, Value, Event, T> Tree<Context, Value, Event> for $pointer
        where
            T: Tree<Context, Value, Event> + ?Sized,
        {
            #[inline]
            fn tick(&mut self, cx: &mut Context, now: Time) -> Outcome<Value> {
                T::tick(self, cx, now)
            }

            #[inline]
            fn process(&mut self, cx: &mut Context, now: Time, event: &Event) -> Outcome<Value>
            where
                Event: 'static,
            {
                T::process(self, cx, now, event)
            }

            #[inline]
            fn notify(&mut self, cx: &mut Context, now: Time, event: &Event) -> Outcome<Value>
            where
                Event: 'static,
            {
                T::notify(self, cx, now, event)
            }

            #[inline]
            fn tick_with_waker(&mut self, cx: &mut Context, now: Time, waker: &Waker) -> Outcome<Value> {
                T::tick_with_waker(self, cx, now, waker)
            }

            #[inline]
            fn stop(&mut self, cx: &mut Context, now: Time) -> Outcome<Value> {
                T::stop(self, cx, now)
            }

            #[inline]
            fn halt(&mut self, cx: &mut Context) {
                T::halt(self, cx);
            }

            #[inline]
            fn reset(&mut self, cx: &mut Context) {
                T::reset(self, cx);
            }

            #[inline]
            fn tick_with(&mut self, cx: &mut Context, step: &mut Step<'_, Context>) -> Outcome<Value> {
                T::tick_with(self, cx, step)
            }

            #[inline]
            fn process_with(&mut self, cx: &mut Context, step: &mut Step<'_, Context>, event: &Event) -> Outcome<Value>
            where
                Event: 'static,
            {
                T::process_with(self, cx, step, event)
            }

            #[inline]
            fn shift_time(&mut self, from: Time, to: Time) {
                T::shift_time(self, from, to);
            }

            #[inline]
            fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
                T::inherit_seed(self, draw);
            }

            #[inline]
            fn next_wake(&self, cx: &Context) -> Wake {
                T::next_wake(self, cx)
            }

            #[inline]
            fn schedule(&self, cx: &Context, schedule: &mut Schedule) {
                T::schedule(self, cx, schedule);
            }
        }
    };
}

forward!(&mut T);
#[cfg(feature = "alloc")]
forward!(alloc::boxed::Box<T>);

/// A tree that `bt!` defines. Code that is generic over such trees can trace and inspect them with this bound.
///
/// ```
/// # use bt_runtime::prelude::*;
/// fn name<T: bt_runtime::CompiledTree<()>>(_: &T) -> &'static str { T::metadata().name }
///
/// bt! { tree Nap(cx: ()) { wait(5s) } }
/// assert_eq!(name(&Nap::new()), "Nap");
/// ```
pub trait CompiledTree<Context: ?Sized, Value = (), Event = ()>:
    Tree<Context, Value, Event> + Compiled<Value = Value, State: Machine<Context>>
{
    /// What `get_node_metadata!` gives.
    #[must_use]
    fn metadata() -> &'static crate::NodeMetadata {
        <Self::State as State>::METADATA
    }
}

impl<T, Context: ?Sized, Value, Event> CompiledTree<Context, Value, Event> for T where
    T: Tree<Context, Value, Event> + Compiled<Value = Value, State: Machine<Context>>
{
}
