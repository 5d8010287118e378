//! Guarded calls into user code. Each turns an `Err` or a panic into an error that names its node.
//!
//! A debug build passes that code as a `fn` pointer, so it compiles each function here once per tree.
//! An optimized build has a copy for each node, which shrinks to next to nothing before it is inlined.

use super::{Blank, Frame, Host, Input, Probe, Receipt, Reply, State, Why};
use crate::error::Place;
use crate::outcome::Reason;
use crate::{ControlFlowError, Failure, Outcome, Status};
use core::task::Waker;

pub type Fallible<T> = Result<T, ControlFlowError>;

/// The type of a parameter that takes user code.
#[cfg(debug_assertions)]
macro_rules! site {
    ($($signature:tt)*) => { fn $($signature)* };
}

#[cfg(not(debug_assertions))]
macro_rules! site {
    ($($signature:tt)*) => { impl Fn $($signature)* };
}

#[cfg(feature = "std")]
pub type Panic = alloc::boxed::Box<dyn core::any::Any + Send>;
#[cfg(not(feature = "std"))]
pub type Panic = core::convert::Infallible;

/// An `Err` or a panic.
pub type Trouble = Result<ControlFlowError, Panic>;

/// What an error in some code means for its node.
#[derive(Clone, Copy, PartialEq)]
pub enum Blame {
    /// Nothing.
    Observes,
    /// It is why the node fails.
    Fails,
    /// The same for a leaf, whose state is then dropped.
    Acts,
    /// The same for a control node, which has children to halt first.
    Controls,
}

#[inline(always)]
pub fn catch<T>(code: impl FnOnce() -> T) -> Result<T, Panic> {
    // The machine changes its own state only between calls, so a panic cannot leave it half updated.
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(code));
    #[cfg(not(feature = "std"))]
    Ok(code())
}

/// Catches only if a panic can be on its way through the machine.
#[inline(always)]
pub(super) fn catch_unwinding<Cx: ?Sized, H: Host<Cx>, T>(code: impl FnOnce() -> T) -> Result<T, Panic> {
    if H::PROPAGATES { catch(code) } else { Ok(code()) }
}

pub fn rethrow(panic: Panic) -> ! {
    #[cfg(feature = "std")]
    std::panic::resume_unwind(panic);
    #[cfg(not(feature = "std"))]
    match panic {}
}

#[inline(always)]
pub fn rethrown<T>(result: Result<T, Panic>) -> T {
    match result {
        Ok(value) => value,
        Err(panic) => rethrow(panic),
    }
}

/// Tells the host of an error, or else the log. Returns the panic of a listener.
pub(super) fn tell<Cx: ?Sized>(error: &ControlFlowError, cx: &mut Cx, host: &mut impl Host<Cx>) -> Option<Panic> {
    let mut receipt = Receipt::default();
    host.report(cx, error, &mut receipt);
    if !receipt.is_heard {
        error.log();
    }
    receipt.panic
}

/// Reports trouble. One copy serves every node, and it leaves the frame alone, so that can stay in registers.
#[cold]
#[inline(never)]
fn raise<S: State, Cx: ?Sized, H: Host<Cx>>(
    trouble: Trouble,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
) -> (ControlFlowError, Option<Panic>) {
    let (error, panic) = match trouble {
        Ok(error) => (error, None),
        Err(panic) if Frame::is_unwinding(&panic) => rethrow(panic),
        Err(panic) => (ControlFlowError::from_panic(&panic), Some(panic).filter(|_| host.propagates())),
    };
    let error = error.placed(Place { tree: host.loaded_tree().unwrap_or(S::METADATA), node });
    host.trace(node, Probe::Erred(&error));
    let panic = panic.or_else(|| tell(&error, cx, host).filter(|_| host.propagates()));
    (error, panic)
}

/// Reports trouble, and leaves in the frame what follows from it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn report_trouble<S: State, Cx: ?Sized, H: Host<Cx>>(
    trouble: Trouble,
    blame: Blame,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) {
    let (error, panic) = raise::<S, Cx, H>(trouble, node, cx, host);
    if H::PROPAGATES && frame.panic.is_none() {
        *frame.panic = panic;
    }
    if blame != Blame::Observes {
        frame.fail_with(error.into());
    }
}

/// The value, or `None` once the trouble is reported.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn checked<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    result: Result<Fallible<T>, Panic>,
    blame: Blame,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Option<T> {
    let trouble = match result {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => Ok(error),
        Err(panic) => Err(panic),
    };
    report_trouble::<S, Cx, H>(trouble, blame, node, cx, host, frame);
    None
}

/// The same where no clean-up is under way, so that a panic which propagates goes on at once. A machine calls this
/// itself for a site that takes a witness.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn attempted<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    result: Result<Fallible<T>, Panic>,
    blame: Blame,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Option<T> {
    let value = checked::<S, Cx, H, T>(result, blame, node, cx, host, frame);
    if H::PROPAGATES {
        frame.propagate();
    }
    value
}

/// Evaluates a site. It gives `None` after an error.
#[inline]
#[allow(clippy::too_many_arguments, reason = "a routine passes on all that it has")]
pub fn attempt<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    site: site!((&mut S, &mut S::Kept, &mut Cx, &Input<'_>) -> Fallible<T>),
    blame: Blame,
    node: u32,
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Option<T> {
    // By reference, since a debug build would copy the closure several times.
    match catch(&mut || site(run, kept, cx, &frame.input)) {
        Ok(Ok(value)) => Some(value),
        result => attempted::<S, Cx, H, T>(result, blame, node, cx, host, frame),
    }
}

/// The same for a site that reads signals, and leaves the tick's waker with them.
#[inline]
#[allow(clippy::too_many_arguments, reason = "a routine passes on all that it has")]
pub fn attempt_signals<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    site: site!((&S, &S::Kept, &Cx, Option<&Waker>) -> Fallible<T>),
    blame: Blame,
    node: u32,
    run: &S,
    kept: &S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Option<T> {
    let waker = frame.input.given_waker();
    attempted::<S, Cx, H, T>(catch(|| site(run, kept, cx, waker)), blame, node, cx, host, frame)
}

/// The same for a site that is asked about the last failure.
#[inline]
#[allow(clippy::too_many_arguments, reason = "a routine passes on all that it has")]
pub fn attempt_about_failure<S: State, Cx: ?Sized, H: Host<Cx>>(
    site: site!((&mut S, &mut S::Kept, &mut Cx, &Failure) -> Fallible<bool>),
    blame: Blame,
    node: u32,
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Option<bool> {
    let failure = frame.failure();
    attempted::<S, Cx, H, bool>(catch(|| site(run, kept, cx, &failure)), blame, node, cx, host, frame)
}

/// Evaluates a condition that is a node, to learn whether something is open.
#[inline]
pub fn ask_leaf<S: State, Cx: ?Sized, H: Host<Cx>>(
    site: site!((&mut S, &mut S::Kept, &mut Cx, &Input<'_>, Why) -> Outcome),
    node: u32,
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    asked::<S, Cx, H>(catch(|| site(run, kept, cx, &frame.input, Why::Ask)), node, cx, host, frame)
}

/// The rest of [`ask_leaf`], for a site that takes a witness.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn asked<S: State, Cx: ?Sized, H: Host<Cx>>(
    result: Result<Outcome, Panic>,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    attempted::<S, Cx, H, Reply>(result.map(replied), Blame::Observes, node, cx, host, frame).unwrap_or(Reply::Neither)
}

/// An outcome, where only an error is of interest among the reasons for a failure.
#[inline(always)]
pub fn replied(outcome: Outcome) -> Fallible<Reply> {
    match outcome {
        Outcome::Running => Ok(Reply::Running),
        Outcome::Success(()) => Ok(Reply::Success),
        Outcome::Failure(Failure(Reason::Error(error))) => Err(error),
        Outcome::Failure(_) => Ok(Reply::Failure),
    }
}

/// Calls the hook of a `finally` or a guard. An error is reported, but changes no result.
#[inline]
#[allow(clippy::too_many_arguments, reason = "a routine passes on all that it has")]
pub fn hook<S: State, Cx: ?Sized, H: Host<Cx>>(
    site: site!((&mut S, &mut S::Kept, &mut Cx, Status) -> Fallible<()>),
    succeeded: bool,
    node: u32,
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) {
    checked::<S, Cx, H, ()>(catch(|| site(run, kept, cx, succeeded.into())), Blame::Observes, node, cx, host, frame);
}

/// Tells a tracer that looks for missed signals, if a condition is not what its observer believes.
#[allow(clippy::too_many_arguments, reason = "a routine passes on all that it has")]
pub fn audit<S: State, Cx: ?Sized, H: Host<Cx>>(
    site: site!((&mut S, &mut S::Kept, &mut Cx, &Input<'_>) -> Fallible<bool>),
    believed: bool,
    node: u32,
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &Frame<'_>,
) {
    if host.audits() && believed != matches!(catch(|| site(run, kept, cx, &frame.input)), Ok(Ok(true))) {
        host.trace(node, Probe::MissedSignal);
    }
}

/// Leaves a field as it is in a new tree.
#[inline]
pub fn release<S: State, Cx: ?Sized, H: Host<Cx>, T: Blank>(
    field: &mut T,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) {
    if !field.is_known_blank() {
        dispose::<S, Cx, H, T>(core::mem::replace(field, T::BLANK), node, cx, host, frame);
    }
}

/// A destructor is user code too.
#[inline]
pub(super) fn dispose<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    value: T,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) {
    if const { core::mem::needs_drop::<T>() }
        && let Err(panic) = catch(|| drop(value))
    {
        report_trouble::<S, Cx, H>(Err(panic), Blame::Observes, node, cx, host, frame);
    }
}
