//! What a machine reports to while it runs.

use super::{Panic, catch};
use crate::outcome::Reason;
use crate::{ControlFlowError, Failure, Status};
use core::mem::ManuallyDrop;

/// The surroundings of one call into a tree. Being a type parameter, it lets tracing and
/// `#[on_error]` vanish from the trees that do not use them.
pub trait Host<Cx: ?Sized> {
    /// Whether a panic goes on to the caller, once the tree is tidy.
    const PROPAGATES: bool;
    const TRACED: bool = false;

    fn frame(&mut self) -> &mut Frame;

    /// Hears of each error, once.
    #[inline]
    fn report(&mut self, _: &mut Cx, _: &ControlFlowError) {}

    /// Hears what happens at a node, which is numbered within the tree now running.
    #[inline]
    fn trace(&mut self, _node: u32, _: Probe<'_>) {}

    /// Whether observers should evaluate without a signal too, to find incomplete `observe` lists.
    #[inline]
    fn audits(&self) -> bool {
        false
    }

    /// Whether to send [`Probe::Value`].
    #[inline]
    fn wants_values(&self) -> bool {
        false
    }

    /// Whether a panic is on its way out. Nothing new starts then, but hooks still run.
    #[inline]
    fn unwinding(&mut self) -> bool {
        Self::PROPAGATES && self.frame().panic.is_some()
    }
}

/// What a traced machine says about a node.
#[derive(Clone, Copy)]
pub enum Probe<'a> {
    Entered,
    Ended(Status),
    Halted,
    Erred(&'a ControlFlowError),
    /// A leaf's code runs from here to `Returns`.
    Calls,
    Returns,
    /// An observer evaluated its condition, with this result.
    Polled(bool),
    /// An observer's condition changed with no signal.
    MissedSignal,
    /// A guard halts its own child.
    AbortsSelf,
    /// A guard restarts its own child.
    Retriggers,
    /// An observer has all the gates inside it open. The last of these is the cause of `Preempts`.
    Fires,
    /// A selector halts its running branch for an earlier one.
    Preempts,
    /// What follows, up to the matching `Ascends`, is numbered within the subtree that this node calls.
    Descends,
    Ascends,
    /// An expression as it is written in the tree, and its value. Sent only if the host wants values.
    Value(ValueRole, &'static str, &'a dyn core::fmt::Debug),
    /// While an observer's abort was being tried, this guard, cooldown or condition was found closed, so the
    /// abort stays pending.
    Shut,
}

/// What a value is to the node at which it is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueRole {
    /// The node's condition has just read it: on entry, or before an observer's result is reported.
    Read,
    /// It is the node's value, which has just been bound.
    Binding,
    /// A leaf is being called with it, or a subtree entered.
    Argument,
    /// It ranks the node among its siblings.
    Score,
}

/// Tells a tracer of each node that a halt has reached, from `node` up to `top`.
#[inline]
pub fn trace_halt<Cx: ?Sized, H: Host<Cx>>(host: &mut H, parents: &[u16], node: u32, top: u32) {
    if H::TRACED {
        let outwards = core::iter::successors(Some(node), |&node| (node > 0).then(|| parents[node as usize].into()));
        outwards.take_while(|&node| node >= top).for_each(|node| host.trace(node, Probe::Halted));
    }
}

/// The registers of one call into a tree.
#[derive(Default)]
pub struct Frame {
    /// Why the node that failed last did so. Apart from `error`, so that failing drops nothing.
    cause: Cause,
    error: ManuallyDrop<Option<ControlFlowError>>,
    pub(super) generator: u64,
    /// Each call into a tree takes this before it returns, so it is never dropped here.
    pub(super) panic: ManuallyDrop<Option<Panic>>,
}

/// Small enough to inline, unlike the drop glue, so a tick in which nothing can err has no frame at all.
impl Drop for Frame {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn discard(_: ControlFlowError) {}

        if let Some(error) = self.error.take() {
            discard(error);
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Cause {
    #[default]
    Plain,
    Timeout,
    Stopped,
    Error,
}

impl Frame {
    #[inline]
    pub fn fail(&mut self) {
        self.cause = Cause::Plain;
    }

    #[inline]
    pub fn time_out(&mut self) {
        self.cause = Cause::Timeout;
    }

    #[inline]
    pub fn fail_with(&mut self, failure: Failure) {
        self.cause = match failure.0 {
            Reason::Plain => Cause::Plain,
            Reason::Timeout => Cause::Timeout,
            Reason::Stopped => Cause::Stopped,
            Reason::Error(error) => {
                *self.error = Some(error);
                Cause::Error
            }
        };
    }

    #[inline]
    #[must_use]
    pub fn erred(&self) -> bool {
        self.cause == Cause::Error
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

    /// Fails with a failure that was kept from an earlier tick, or succeeds if none was.
    #[inline]
    pub fn replay(&mut self, kept: &mut Option<Failure>) -> bool {
        kept.take().map(|failure| self.fail_with(failure)).is_none()
    }
}

/// The host of a tree that nobody traces.
#[derive(Default)]
pub struct Plain<const PROPAGATES: bool>(Frame);

impl<Cx: ?Sized, const PROPAGATES: bool> Host<Cx> for Plain<PROPAGATES> {
    const PROPAGATES: bool = PROPAGATES;

    #[inline]
    fn frame(&mut self) -> &mut Frame {
        &mut self.0
    }
}

/// A host inside a tree with `#[on_error]`, or inside a `dyn(..)`.
pub struct Reporting<'a, H, F> {
    pub outer: &'a mut H,
    pub on_error: F,
}

impl<Cx: ?Sized, H: Host<Cx>, F: FnMut(&mut Cx, &ControlFlowError)> Host<Cx> for Reporting<'_, H, F> {
    const PROPAGATES: bool = H::PROPAGATES;
    const TRACED: bool = H::TRACED;

    #[inline]
    fn frame(&mut self) -> &mut Frame {
        self.outer.frame()
    }

    #[inline]
    fn report(&mut self, cx: &mut Cx, error: &ControlFlowError) {
        // Reporting the hook's own panic to the hook could go on for ever.
        if let Err(panic) = catch(|| (self.on_error)(cx, error))
            && H::PROPAGATES
        {
            self.frame().panic.get_or_insert(panic);
        }
        self.outer.report(cx, error);
    }

    #[inline]
    fn trace(&mut self, node: u32, probe: Probe<'_>) {
        self.outer.trace(node, probe);
    }

    #[inline]
    fn audits(&self) -> bool {
        self.outer.audits()
    }

    #[inline]
    fn wants_values(&self) -> bool {
        self.outer.wants_values()
    }
}
