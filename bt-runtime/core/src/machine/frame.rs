//! The registers of one call into a tree.

use super::order::draw;
use super::{Exchange, Maybe, Panic, Why};
use crate::outcome::Reason;
use crate::{ControlFlowError, Failure, NodeMetadata, Outcome, Time};
use core::any::Any;
use core::mem::ManuallyDrop;
use core::ops::Deref;
use core::task::Waker;

/// What a tick brings with it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub now: Time,
    pub extras: &'a Extras<'a>,
}

/// The part of it that is a constant in a plain tick, which then has two words to write rather than six.
#[derive(Clone, Copy)]
pub struct Extras<'a> {
    pub waker: &'a Waker,
    pub event: Option<&'a dyn Any>,
    /// The rest of the [`Step`](crate::Step), unless this is a plain tick. There is one if there is an event.
    pub exchange: Option<&'a Exchange<'a>>,
    /// The tick is a `notify`.
    pub is_quiet: bool,
}

impl<'a> Extras<'a> {
    /// The waker, unless it is the one that stands in for none.
    #[inline]
    #[must_use]
    pub fn given_waker(&self) -> Option<&'a Waker> {
        self.exchange?.has_waker.then_some(self.waker)
    }
}

impl<'a> Deref for Input<'a> {
    type Target = Extras<'a>;

    #[inline(always)]
    fn deref(&self) -> &Extras<'a> {
        self.extras
    }
}

impl<'a> Input<'a> {
    #[inline(always)]
    #[must_use]
    pub fn at(now: Time) -> Self {
        Self { now, extras: const { &Extras { waker: Waker::noop(), event: None, exchange: None, is_quiet: false } } }
    }

    /// The event, unless it is used up.
    #[inline]
    #[must_use]
    pub fn unused_event(&self) -> Option<&'a dyn Any> {
        self.event.filter(|_| !self.is_event_used())
    }

    #[inline]
    #[must_use]
    pub fn has_event(&self) -> bool {
        self.unused_event().is_some()
    }

    /// What a parameter with `#[event]` is given.
    #[inline]
    #[must_use]
    pub fn read_event<E: Any>(&self) -> Option<&'a E> {
        self.unused_event()?.downcast_ref().inspect(|_| self.set_event_read(true))
    }

    /// Uses the event up, if a leaf that takes it has succeeded.
    #[inline]
    pub fn answered<T>(&self, why: Why, outcome: Outcome<T>) -> Outcome<T> {
        if why != Why::Ask && outcome.is_success() && self.event.is_some() {
            self.set_event_used(true);
        }
        outcome
    }

    #[inline]
    #[must_use]
    pub fn is_event_used(&self) -> bool {
        self.exchange.is_some_and(|exchange| exchange.event_used.get())
    }

    #[inline]
    pub fn set_event_used(&self, is_used: bool) {
        self.exchange.inspect(|exchange| exchange.event_used.set(is_used));
    }

    #[inline]
    #[must_use]
    pub fn is_event_read(&self) -> bool {
        self.exchange.is_some_and(|exchange| exchange.event_read.get())
    }

    #[inline]
    pub fn set_event_read(&self, is_read: bool) {
        self.exchange.inspect(|exchange| exchange.event_read.set(is_read));
    }
}

/// What a routine tells those that it calls, or they tell it. The compiler's `Flag` says what each means.
#[derive(Clone, Copy)]
#[allow(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Modes {
    pub again: bool,
    pub keeps: bool,
    pub discards: bool,
    pub forced: bool,
    pub defers: bool,
    pub waiting: bool,
    pub released: bool,
    pub parked: bool,
    /// For how many nanoseconds the place of the `sequence(resume)` around was kept.
    pub paused_for: u64,
}

impl Modes {
    pub const USUAL: Self = Self {
        again: false,
        keeps: false,
        discards: false,
        forced: false,
        defers: false,
        waiting: false,
        released: false,
        parked: false,
        paused_for: 0,
    };
    pub const FORCED: Self = Self { forced: true, ..Self::USUAL };
}

/// What one routine works with.
pub struct Locals<const FLAGS: usize> {
    pub flags: [bool; FLAGS],
    pub first: u64,
    pub second: u64,
}

impl<const FLAGS: usize> Locals<FLAGS> {
    pub const NEW: Self = Self { flags: [false; FLAGS], first: 0, second: 0 };
}

/// It has no destructor, which would force it into memory in every tick. `Frame::close` ends it.
pub struct Frame<'a> {
    pub input: Input<'a>,
    pub modes: Modes,
    /// One more mode. It would make `Modes` a word longer.
    pub abandons: bool,
    /// Why the node that failed last did so. Apart from `error`, so that failing drops nothing.
    cause: Cause,
    error: ManuallyDrop<Option<ControlFlowError>>,
    pub(super) generator: u64,
    /// The first panic that the tree has to let through.
    pub(super) panic: ManuallyDrop<Option<Panic>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Plain,
    Timeout,
    Stopped,
    Error,
}

/// Unwinds a machine's routines, while the panic itself waits in the frame.
#[cfg(feature = "std")]
struct Unwinding;

impl<'a> Frame<'a> {
    #[inline(always)]
    pub(super) fn new(input: Input<'a>, modes: Modes, generator: u64) -> Self {
        let (error, panic) = (const { ManuallyDrop::new(None) }, const { ManuallyDrop::new(None) });
        Self { input, modes, abandons: false, cause: Cause::Plain, error, generator, panic }
    }

    #[inline(always)]
    pub(super) fn close(&mut self) {
        self.replace_error(None);
    }

    /// The old one is dropped elsewhere. Dropping it in place would give away the frame's address, and so keep all
    /// of that in memory.
    #[inline(always)]
    fn replace_error(&mut self, error: Option<ControlFlowError>) {
        #[cold]
        #[inline(never)]
        fn discard(_: ControlFlowError) {}

        if let Some(old) = core::mem::replace(&mut *self.error, error) {
            discard(old);
        }
    }

    /// Makes a call with another event, or none. What that does to the event stays inside it.
    pub(super) fn with_event<R>(&mut self, event: Option<&dyn Any>, call: impl FnOnce(&mut Frame<'_>) -> R) -> R {
        let exchange = self.input.exchange.cloned().unwrap_or_default();
        exchange.event_used.set(false);
        let extras = &Extras { event, exchange: Some(&exchange), ..*self.input };
        let mut inner = Frame::new(Input { extras, ..self.input }, self.modes, self.generator);
        self.trade_results(&mut inner);
        let answer = call(&mut inner);
        self.trade_results(&mut inner);
        (self.generator, self.input.now) = (inner.generator, inner.input.now);
        self.input.exchange.inspect(|outer| outer.take_over_futures(&exchange));
        answer
    }

    fn trade_results(&mut self, other: &mut Frame<'_>) {
        core::mem::swap(&mut self.cause, &mut other.cause);
        core::mem::swap(&mut self.error, &mut other.error);
        core::mem::swap(&mut self.panic, &mut other.panic);
    }

    /// The time this many nanoseconds from now, by the step's clock if it has one.
    #[inline]
    pub fn after(&mut self, nanos: u64) -> Time {
        if let Some(Exchange { clock: Some(clock), .. }) = self.input.extras.exchange {
            self.input.now = self.input.now.max(clock());
        }
        Time::from_nanos(self.input.now.as_nanos().saturating_add(nanos))
    }

    #[inline(always)]
    #[must_use]
    pub fn has_reached(&self, time: Time) -> bool {
        self.input.now.as_nanos() >= time.as_nanos()
    }

    #[inline]
    #[must_use]
    pub fn since(&self, time: Time) -> u64 {
        self.input.now.as_nanos().saturating_sub(time.as_nanos())
    }

    /// A number in `start..end`, or `start` if that is empty.
    pub fn draw_between(&mut self, start: u64, end: u64) -> u64 {
        let width = u128::from(end.saturating_sub(start));
        start + ((width * u128::from(draw(&mut self.generator))) >> 64) as u64
    }

    #[inline(always)]
    pub fn fail(&mut self) {
        self.cause = Cause::Plain;
    }

    #[inline]
    pub fn time_out(&mut self) {
        self.cause = Cause::Timeout;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fail_with(&mut self, failure: Failure) {
        self.cause = match failure.0 {
            Reason::Plain => Cause::Plain,
            Reason::Timeout => Cause::Timeout,
            Reason::Stopped => Cause::Stopped,
            Reason::Error(error) => {
                self.replace_error(Some(error));
                Cause::Error
            }
        };
    }

    #[inline(always)]
    #[must_use]
    pub fn erred(&self) -> bool {
        matches!(self.cause, Cause::Error)
    }

    #[inline]
    #[must_use]
    pub fn failure(&self) -> Failure {
        match (self.cause, &*self.error) {
            (Cause::Error, Some(error)) => error.clone().into(),
            (Cause::Timeout, _) => Failure::timeout(),
            (Cause::Stopped, _) => Failure::stopped(),
            _ => Failure::new(),
        }
    }

    #[inline]
    pub fn keep_failure(&self, kept: &mut impl Maybe<Option<Failure>>) {
        super::put(kept, Some(self.failure()));
    }

    /// Makes a failure that was kept the reason for the one that follows.
    #[inline]
    pub fn replay_failure(&mut self, kept: &mut impl Maybe<Option<Failure>>) {
        if let Some(failure) = kept.get_mut().and_then(Option::take) {
            self.fail_with(failure);
        }
    }

    #[inline]
    pub fn keep_error(&self, kept: &mut impl Maybe<Option<ControlFlowError>>) {
        if let Some(kept) = kept.get_mut() {
            kept.clone_from(&self.error);
        }
    }

    /// Gives a failure that has no error the one that was kept.
    ///
    /// A tree in which nothing returns errors has no room for one. It keeps only that a child has panicked.
    #[inline]
    pub fn prefer_error(
        &mut self,
        kept: &mut impl Maybe<Option<ControlFlowError>>,
        tree: &'static NodeMetadata,
        node: u32,
    ) {
        if !self.erred() {
            let error = kept.get_mut().and_then(Option::take).or_else(|| self.error.take());
            self.fail_with(error.unwrap_or_else(|| ControlFlowError::earlier_panic(tree, node)).into());
        }
    }

    /// Leaves the machine, if a panic is waiting to be let through and no clean-up has to end first.
    #[inline]
    pub fn propagate(&self) {
        #[cfg(feature = "std")]
        if self.panic.is_some() && !self.modes.defers && !self.modes.forced {
            super::rethrow(alloc::boxed::Box::new(Unwinding));
        }
    }

    /// Whether a caught panic is only [`Frame::propagate`] on its way out.
    #[must_use]
    pub fn is_unwinding(panic: &Panic) -> bool {
        #[cfg(feature = "std")]
        return panic.is::<Unwinding>();
        #[cfg(not(feature = "std"))]
        match *panic {}
    }
}
