//! What a tree offers to the runtime, and to the trees that call it as a subtree.

use super::{Exchange, Host, Inspector, Phase, Schedule};
use crate::{NodeMetadata, Status, Time};
use core::any::Any;
use core::task::Waker;

/// What a tick brings with it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub now: Time,
    pub waker: &'a Waker,
    pub event: Option<&'a dyn Any>,
    /// The rest of the [`Step`](crate::Step), unless this is a plain tick.
    pub exchange: Option<&'a Exchange<'a>>,
    /// A control node is ticking this child a second time. Observers have had their look.
    pub again: bool,
}

impl<'a> Input<'a> {
    #[inline]
    #[must_use]
    pub fn at(now: Time) -> Self {
        Self { now, waker: Waker::noop(), event: None, exchange: None, again: false }
    }

    /// The waker, unless it is the one that stands in for none.
    #[inline]
    #[must_use]
    pub fn given_waker(&self) -> Option<&'a Waker> {
        self.exchange?.has_waker.then_some(self.waker)
    }

    #[inline]
    #[must_use]
    pub fn event<E: Any>(&self) -> Option<&'a E> {
        self.event?.downcast_ref()
    }
}

/// The struct that users hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tree",
    note = "a node whose name starts with a capital letter must be a tree that `bt!` defines"
)]
pub trait Compiled {
    type State: State;
    type Value;
    /// The state, and the generator if it needs one.
    type Root;

    fn parts(&mut self) -> (&mut Self::State, &mut [[u8; 8]]);
    fn state(&self) -> &Self::State;
    fn take_value(state: &mut Self::State) -> Self::Value;
}

/// One agent's state, for one use of a tree.
pub trait State: Default + 'static {
    /// The arguments that it was given.
    type Params;

    const METADATA: &'static NodeMetadata;
    /// Whether it has `lower_priority` observers.
    const ARMS: bool;
    /// How many nodes and regions it has, with those of its subtrees.
    const NODES: usize;
    const REGIONS: usize;
    /// Whether it draws random numbers.
    const RANDOM: bool;
    /// Whether, as the outermost tree, it lets panics through.
    const PROPAGATES: bool;

    fn is_running(&self) -> bool;

    fn phase(&self) -> Phase;

    /// The [`Arming`](super::Arming) of its own observers, four to a byte.
    fn armed(&self) -> &[u8];
    fn armed_mut(&mut self) -> &mut [u8];

    /// Exchanges its arguments for others. `None` stands for ones that name a binding which has ended.
    #[inline]
    fn swap_params(&mut self, _: &mut Option<Self::Params>) {}

    /// Disarms all its observers, those of subtrees too.
    fn disarm(&mut self);
}

/// A tree's behaviour in one context.
#[diagnostic::on_unimplemented(
    message = "this subtree does not run in the context `{Cx}`",
    label = "written for another context",
    note = "a subtree needs the same context as the tree that calls it, or a generic one that fits"
)]
pub trait Machine<Cx: ?Sized>: State {
    /// Resumes the run under way, or starts one. The reason for a failure is left with the host.
    fn step_inline<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> Status;

    /// The same, for a subtree call. Only a small one is forced inline, or code could multiply at each level.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> Status {
        if const { Self::NODES <= 48 } { self.step_inline(cx, host, input) } else { self.step_apart(cx, host, input) }
    }

    #[inline]
    fn step_apart<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> Status {
        self.step_inline(cx, host, input)
    }

    fn halt<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H);

    /// Clears what outlives a run.
    fn forget<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H);

    /// Lets each armed observer look, and says whether any wants to abort.
    fn stirs<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> bool;

    /// Whether one that wants to abort has all its gates open.
    fn admits<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> bool;

    /// Whether the gates stacked at its top are open.
    fn opens<H: Host<Cx>>(&mut self, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> bool;

    /// Adds what its running nodes wait for.
    fn schedule(&self, cx: &Cx, schedule: &mut Schedule);

    /// Adds what its armed observers wait for.
    fn schedule_armed(&self, cx: &Cx, schedule: &mut Schedule);

    /// Marks the guards with `retrigger` that have a signal to see. Only emitted for a tree that is saved.
    fn note_signals(&mut self, _: &Cx) {}

    /// Describes its state. Only emitted with the feature `trace`.
    fn inspect(&self, _: &Cx, _: &mut impl Inspector) {}
}

/// For states that the machine's own structure rules out.
#[cfg(debug_assertions)]
#[track_caller]
pub fn corrupt() -> ! {
    unreachable!("the behavior tree's state is inconsistent")
}

/// An `extern "C"` function cannot unwind, so leaves that never panic need no landing pad on its account.
#[cfg(not(debug_assertions))]
#[cold]
pub extern "C" fn corrupt() -> ! {
    unreachable!("the behavior tree's state is inconsistent")
}

/// The same, as a value to return. `return corrupt()` would be unreachable code to a user's lints.
#[inline]
#[must_use]
pub fn no_status() -> Status {
    corrupt()
}
