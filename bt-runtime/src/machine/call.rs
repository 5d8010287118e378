//! Calls into user code. Each turns an `Err` or a panic into an error that names its node.
//!
//! A debug build passes that code as a `fn` pointer, so it compiles each function here once per tree.
//! An optimized build has a copy for each node, which shrinks to next to nothing before it is inlined.
//! Inlining first would hand the optimizer one huge function, and take many times as long.

use super::{Frame, Host, Input, Probe, State};
use crate::error::Place;
use crate::outcome::Reason;
use crate::{ControlFlowError, Failure, Outcome, Status};

pub type Fallible<T> = Result<T, ControlFlowError>;

/// User code that only reads.
pub type Query<S, Cx, T> = fn(&S, &Cx) -> Fallible<T>;

/// The type of a parameter that takes user code.
#[cfg(debug_assertions)]
macro_rules! site {
    ($($signature:tt)*) => { fn $($signature)* };
}

#[cfg(not(debug_assertions))]
macro_rules! site {
    ($($signature:tt)*) => { impl FnOnce $($signature)* };
}

#[cfg(feature = "std")]
pub(crate) type Panic = alloc::boxed::Box<dyn core::any::Any + Send>;
#[cfg(not(feature = "std"))]
pub(crate) type Panic = core::convert::Infallible;

#[inline(always)]
pub(crate) fn catch<T>(code: impl FnOnce() -> T) -> Result<T, Panic> {
    // The machine changes its own state only between calls, so a panic cannot leave it half updated.
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(code));
    #[cfg(not(feature = "std"))]
    Ok(code())
}

/// Tells the host of an error at `node`.
#[inline]
pub(super) fn raise<S: State, Cx: ?Sized, H: Host<Cx>>(
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    error: ControlFlowError,
) -> ControlFlowError {
    let error = error.placed(Place { tree: S::METADATA, node });
    host.trace(node, Probe::Erred(&error));
    host.report(cx, &error);
    error
}

#[inline]
#[cfg_attr(not(feature = "std"), allow(clippy::extra_unused_type_parameters, reason = "no panic is caught"))]
pub(super) fn raise_panic<S: State, Cx: ?Sized, H: Host<Cx>>(
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    panic: Panic,
) -> ControlFlowError {
    #[cfg(feature = "std")]
    {
        let error = ControlFlowError::from_panic(&*panic);
        if H::PROPAGATES {
            if H::TRACED {
                host.trace(node, Probe::Erred(&error.clone().placed(Place { tree: S::METADATA, node })));
            }
            host.frame().panic.get_or_insert(panic);
            return error;
        }
        raise::<S, Cx, H>(cx, host, node, error)
    }
    #[cfg(not(feature = "std"))]
    {
        let _ = (cx, host, node);
        match panic {}
    }
}

/// An `Err` or a panic.
type Trouble = Result<ControlFlowError, Panic>;

/// Reports trouble, and makes it the reason for the node's failure if `fails`. One copy serves every node.
#[cold]
#[inline(never)]
fn suffer<S: State, Cx: ?Sized, H: Host<Cx>>(cx: &mut Cx, host: &mut H, node: u32, fails: bool, trouble: Trouble) {
    let error = match trouble {
        Ok(error) => raise::<S, Cx, H>(cx, host, node, error),
        Err(panic) => raise_panic::<S, Cx, H>(cx, host, node, panic),
    };
    if fails {
        host.frame().fail_with(error.into());
    }
}

/// Runs `code`, and reports what goes wrong in it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn guarded<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    fails: bool,
    code: impl FnOnce(&mut Cx) -> Fallible<T>,
) -> Option<T> {
    let trouble = match catch(|| code(cx)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => Ok(error),
        Err(panic) => Err(panic),
    };
    suffer::<S, Cx, H>(cx, host, node, fails, trouble);
    None
}

/// Runs code that a node needs in order to go on. `None` means that the node fails.
#[inline]
pub(crate) fn required<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: impl FnOnce(&mut Cx) -> Fallible<T>,
) -> Option<T> {
    if host.unwinding() {
        host.frame().fail();
        return None;
    }
    guarded::<S, Cx, H, T>(cx, host, node, true, code)
}

/// Runs code for an observer. An error is reported, but fails no node.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn observed<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: impl FnOnce(&mut Cx) -> Fallible<T>,
) -> Option<T> {
    if host.unwinding() { None } else { guarded::<S, Cx, H, T>(cx, host, node, false, code) }
}

/// Evaluates what a node needs: a count, a duration, an arm. `None` means that the node fails.
#[inline]
pub fn eval<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    state: &mut S,
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: site!((&mut S, &mut Cx) -> Fallible<T>),
) -> Option<T> {
    required::<S, Cx, H, T>(cx, host, node, |cx| code(state, cx))
}

/// The same, for code that only reads.
#[inline]
pub fn query<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    state: &S,
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: site!((&S, &Cx) -> Fallible<T>),
) -> Option<T> {
    required::<S, Cx, H, T>(cx, host, node, |cx| code(state, cx))
}

/// Tests a condition for a node that fails unless it holds.
#[inline]
pub fn passes<S: State, Cx: ?Sized, H: Host<Cx>>(
    state: &S,
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: site!((&S, &Cx) -> Fallible<bool>),
) -> bool {
    passed(query(state, cx, host, node, code), host.frame())
}

/// Whether a test held. If it was simply false, the failure that follows is a plain one.
#[inline]
pub fn passed(result: Option<bool>, frame: &mut Frame) -> bool {
    if result == Some(false) {
        frame.fail();
    }
    result == Some(true)
}

/// Calls a closure, whose parameter's type is then known.
#[inline(always)]
pub fn apply<A, R>(argument: A, closure: impl FnOnce(A) -> R) -> R {
    closure(argument)
}

#[inline(always)]
pub fn apply_two<A, B, R>(first: A, second: B, closure: impl FnOnce(A, B) -> R) -> R {
    closure(first, second)
}

/// Evaluates something for an observer.
#[inline]
pub fn observe<S: State, Cx: ?Sized, H: Host<Cx>, T>(
    state: &S,
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: site!((&S, &Cx) -> Fallible<T>),
) -> Option<T> {
    observed::<S, Cx, H, T>(cx, host, node, |cx| code(state, cx))
}

/// Calls a hook. An error is reported, but changes no result.
#[inline]
pub fn hook<S: State, Cx: ?Sized, H: Host<Cx>, A>(
    state: &mut S,
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: site!((&mut S, &mut Cx, A) -> Fallible<()>),
    argument: A,
) {
    guarded::<S, Cx, H, ()>(cx, host, node, false, |cx| code(state, cx, argument));
}

/// Asks a `retry`'s `when` about the failure that has just happened.
#[inline]
pub fn may_retry<S: State, Cx: ?Sized, H: Host<Cx>>(
    state: &S,
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    code: site!((&S, &Cx, &Failure) -> bool),
) -> bool {
    let failure = host.frame().failure();
    required::<S, Cx, H, bool>(cx, host, node, |cx| Ok(code(state, cx, &failure))) == Some(true)
}

/// Makes a leaf's `#[state]`. `None` means that the leaf fails.
#[inline]
pub fn fresh<S: State, Cx: ?Sized, H: Host<Cx>, T: Default>(_: &S, cx: &mut Cx, host: &mut H, node: u32) -> Option<T> {
    required::<S, Cx, H, T>(cx, host, node, |_| Ok(T::default()))
}

/// Drops what `slot` holds. A destructor is user code too.
#[inline]
pub fn release<S: State, Cx: ?Sized, H: Host<Cx>, T: Default>(slot: &mut T, cx: &mut Cx, host: &mut H, node: u32) {
    let old = core::mem::take(slot);
    if core::mem::needs_drop::<T>() {
        guarded::<S, Cx, H, ()>(cx, host, node, false, |_| {
            drop(old);
            Ok(())
        });
    }
}

/// A state that has a counter of type `At`.
pub trait Region<At> {
    fn counter(&mut self) -> &mut At;
}

/// A wrapper would not do: rustc inlines one at once, which leaves the optimizer no choice about any leaf.
macro_rules! define_act {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        pub fn $name<At: Default, S: State + Region<At>, Cx: ?Sized, H: Host<Cx>>(
            state: &mut S,
            cx: &mut Cx,
            host: &mut H,
            input: &Input<'_>,
            node: u32,
            code: site!((&mut S, &mut Cx, &Input<'_>) -> Outcome),
        ) -> Status {
            if host.unwinding() {
                // It was running, and stays so until the tree is halted.
                return Status::Running;
            }
            if H::TRACED {
                host.trace(node, Probe::Calls);
            }
            let result = catch(|| code(state, cx, input));
            if H::TRACED {
                host.trace(node, Probe::Returns);
            }
            let status = settle::<S, Cx, H>(cx, host, node, result);
            if status != Status::Running {
                release::<S, Cx, H, At>(state.counter(), cx, host, node);
            }
            status
        }
    };
}

define_act! {
    /// Calls a leaf, and drops its state if it ends. `At` is the counter that holds that state.
    #[inline]
    act
}

define_act! {
    /// The same for a script, whose running tick is shorter than a call of `act` is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    act_inline
}

/// Reduces a leaf's answer to a status, and leaves the reason for a failure with the host.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn settle<S: State, Cx: ?Sized, H: Host<Cx>>(
    cx: &mut Cx,
    host: &mut H,
    node: u32,
    result: Result<Outcome, Panic>,
) -> Status {
    let trouble = match result {
        Ok(Outcome::Running) => return Status::Running,
        Ok(Outcome::Success(())) => return Status::Success,
        Ok(Outcome::Failure(Failure(Reason::Error(error)))) => Ok(error),
        Ok(Outcome::Failure(Failure(Reason::Plain))) => {
            host.frame().fail();
            return Status::Failure;
        }
        Ok(Outcome::Failure(Failure(Reason::Stopped))) => {
            host.frame().fail_with(Failure::stopped());
            return Status::Failure;
        }
        Ok(Outcome::Failure(Failure(Reason::Timeout))) => {
            host.frame().time_out();
            return Status::Failure;
        }
        Err(panic) => Err(panic),
    };
    suffer::<S, Cx, H>(cx, host, node, true, trouble);
    Status::Failure
}
