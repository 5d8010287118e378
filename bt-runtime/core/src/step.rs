//! All that goes into one call of a tree, and what comes back besides the outcome.

use crate::machine::Extras;
#[cfg(feature = "alloc")]
use crate::machine::Input;
use crate::runner::fairness::Round;
use crate::{ControlFlowError, Time};
use core::any::{Any, TypeId};
use core::cell::Cell;
use core::fmt;
use core::task::Waker;

/// What a [`Step`] asks of a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Request {
    /// Resume the run, or start one.
    #[default]
    Tick,
    /// A tick that neither calls nor polls the running actions that lack `#[event]`.
    Notify,
    /// Halt the run and let its clean-up end. Ask once: ticks then carry the clean-up on.
    Stop,
    /// Halt the run at once, whatever the step's time. The answer is [`Failure::stopped`](crate::Failure::stopped).
    Halt,
}

type Listener<'a, Cx> = &'a mut dyn FnMut(&mut Cx, &ControlFlowError);

/// One call of [`Tree::tick_with`](crate::Tree::tick_with) or [`Tree::process_with`](crate::Tree::process_with).
///
/// A wrapper passes it on as it is. A caller makes a new one for each call.
///
/// ```
/// # use bt_runtime::prelude::*;
/// # use bt_runtime::Step;
/// bt! { tree Parse(text: String) { always_success { action(text.parse::<u8>()) } } }
///
/// let mut errors = 0;
/// let mut count = |_: &mut String, _: &ControlFlowError| errors += 1;
/// let outcome = Parse::new().tick_with(&mut "x".into(), &mut Step::new(Time::ZERO).on_error(&mut count));
/// assert!(outcome.is_success());
/// assert_eq!(errors, 1);
/// ```
pub struct Step<'a, Cx: ?Sized> {
    now: Time,
    waker: &'a Waker,
    pub(crate) exchange: Exchange<'a>,
    listener: Option<Listener<'a, Cx>>,
    /// The event of the tree around a `dyn(..)`, whose type the chosen tree need not name.
    pub(crate) outer_event: Option<&'a dyn Any>,
    /// The method whose default made this step, and the type that it belongs to. The type matters because a
    /// wrapper passes the step on to a tree that may have that method.
    made_by: Option<(Simple, TypeId)>,
}

/// The part of a step that every node shares.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "hidden from users")]
pub struct Exchange<'a> {
    pub request: Request,
    pub clock: Option<&'a dyn Fn() -> Time>,
    pub event_used: Cell<bool>,
    /// A condition has been given the event.
    pub event_read: Cell<bool>,
    pub future_ended: Cell<bool>,
    pub(crate) has_waker: bool,
    /// The tree is run by a `dyn(..)` that has had this tick already.
    pub(crate) is_repeat: bool,
    /// The tree is run by a `dyn(..)` in a `notify`, which may be stopping it.
    pub(crate) is_quiet: bool,
    pub(crate) round: Option<&'a Round>,
    /// How many running futures this step has come by, up to 255.
    pub(crate) running_futures: Cell<u8>,
}

impl Exchange<'_> {
    /// Takes over what a call with a copy of this has learnt about futures.
    pub(crate) fn take_over_futures(&self, copy: &Exchange<'_>) {
        self.future_ended.set(copy.future_ended.get());
        self.running_futures.set(copy.running_futures.get());
    }
}

/// The methods of a tree whose defaults call a general one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Simple {
    TickWithWaker,
    Process,
    Notify,
    Stop,
}

impl<'a, Cx: ?Sized> Step<'a, Cx> {
    /// A plain tick at that time.
    #[inline]
    #[must_use]
    pub fn new(now: Time) -> Self {
        let exchange = Exchange::default();
        Self { now, waker: Waker::noop(), exchange, listener: None, outer_event: None, made_by: None }
    }

    /// Asks for something other than a tick.
    #[inline]
    #[must_use]
    pub fn with_request(mut self, request: Request) -> Self {
        self.exchange.request = request;
        self
    }

    /// Gives the waker that futures and shared keys wake when the tree can go on.
    #[inline]
    #[must_use]
    pub fn with_waker(mut self, waker: &'a Waker) -> Self {
        self.waker = waker;
        self.exchange.has_waker = true;
        self
    }

    /// Gives a clock, so that a deadline counts from when it is set, rather than from the start of the step.
    #[inline]
    #[must_use]
    pub fn with_clock(mut self, clock: &'a dyn Fn() -> Time) -> Self {
        self.exchange.clock = Some(clock);
        self
    }

    /// Gives a listener that hears of each error once, when it happens, even if the tree recovers from it.
    #[inline]
    #[must_use]
    pub fn on_error(mut self, listener: &'a mut dyn FnMut(&mut Cx, &ControlFlowError)) -> Self {
        self.listener = Some(listener);
        self
    }

    /// The time at which the step began.
    #[inline]
    #[must_use]
    pub fn now(&self) -> Time {
        self.now
    }

    /// What is asked.
    #[inline]
    #[must_use]
    pub fn request(&self) -> Request {
        self.exchange.request
    }

    /// The waker, which does nothing if none was given.
    #[inline]
    #[must_use]
    pub fn waker(&self) -> &'a Waker {
        self.waker
    }

    /// The clock, if one was given.
    #[inline]
    #[must_use]
    pub fn clock(&self) -> Option<&'a dyn Fn() -> Time> {
        self.exchange.clock
    }

    /// Tells the listener of an error, if there is a listener.
    #[inline]
    pub fn report(&mut self, cx: &mut Cx, error: &ControlFlowError) {
        if let Some(listener) = &mut self.listener {
            listener(cx, error);
        }
    }

    /// Whether the tree has used the event up.
    #[inline]
    #[must_use]
    pub fn event_used(&self) -> bool {
        self.exchange.event_used.get()
    }

    /// Says that the event is used up.
    #[inline]
    pub fn set_event_used(&mut self) {
        self.exchange.event_used.set(true);
    }

    /// Whether one of the tree's futures has ended in this step.
    #[inline]
    #[must_use]
    pub fn future_ended(&self) -> bool {
        self.exchange.future_ended.get()
    }

    /// Says that a future has ended.
    #[inline]
    pub fn set_future_ended(&mut self) {
        self.exchange.future_ended.set(true);
    }

    /// The step that the default of `T`'s simple method makes.
    #[inline]
    pub(crate) fn by_default<T: ?Sized>(method: Simple, now: Time) -> Self {
        Self { made_by: Some((method, typeid::of::<T>())), ..Self::new(now) }
    }

    /// Whether calling that method of `T` would only lead back here.
    #[inline]
    pub(crate) fn is_from<T: ?Sized>(&self, method: Simple) -> bool {
        self.made_by == Some((method, typeid::of::<T>()))
    }

    /// What a machine takes, and what it tells of errors.
    #[inline]
    pub(crate) fn split<'s>(&'s mut self, event: Option<&'s dyn Any>) -> (Extras<'s>, Option<Listener<'s, Cx>>) {
        let Self { waker, exchange, listener, outer_event, .. } = self;
        let (event, is_quiet) = (event.or(*outer_event), exchange.request == Request::Notify || exchange.is_quiet);
        (
            Extras { waker, event, exchange: Some(exchange), is_quiet },
            listener.as_mut().map(|listener| &mut **listener as _),
        )
    }

    /// Calls a tree from inside a machine, and takes over its results.
    #[cfg(feature = "alloc")]
    pub(crate) fn within<R>(
        input: &Input<'a>,
        request: Request,
        is_repeat: bool,
        listener: Listener<'a, Cx>,
        call: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (waker, outer_event) = (input.waker, input.unused_event());
        let exchange = Exchange { is_repeat, is_quiet: input.is_quiet, ..input.exchange.cloned().unwrap_or_default() };
        let mut step =
            Self { waker, outer_event, exchange, ..Self::new(input.now) }.with_request(request).on_error(listener);
        let answer = call(&mut step);
        input.set_event_used(step.event_used());
        input.exchange.inspect(|outer| outer.take_over_futures(&step.exchange));
        answer
    }
}

impl<Cx: ?Sized> fmt::Debug for Step<'_, Cx> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step").field("now", &self.now).field("request", &self.request()).finish_non_exhaustive()
    }
}
