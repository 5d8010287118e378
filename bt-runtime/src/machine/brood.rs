//! The children that a machine lends to a control node or a script.

use super::{Host, Input, State, catch, settle};
use crate::outcome::Reason;
use crate::{Children, ControlFlowError, Failure, Outcome, Status};
use core::any::Any;
use core::cell::Cell;
use core::sync::atomic::{Ordering, compiler_fence};

/// The children of control node number `NODE`. Every index is in range.
pub trait Brood<Cx: ?Sized, const NODE: u32>: State {
    fn tick<H: Host<Cx>>(&mut self, index: usize, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> Status;

    /// The same, for a child that is not running.
    #[inline]
    fn enter<H: Host<Cx>>(&mut self, index: usize, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> Status {
        self.tick(index, cx, host, input)
    }

    fn is_child_running(&self, index: usize) -> bool;
    fn halt_child<H: Host<Cx>>(&mut self, index: usize, cx: &mut Cx, host: &mut H);
    fn forget_child<H: Host<Cx>>(&mut self, index: usize, cx: &mut Cx, host: &mut H);
}

/// One call of a control node's function.
///
/// `ENTERED` says that the node has just been entered. It gives that call a copy of the function in which
/// every state is known, so the optimizer can unroll the node's loop and fuse its children.
pub struct Lent<'a, S, H, const NODE: u32, const LEN: usize, const ENTERED: bool> {
    pub state: &'a mut S,
    host: &'a mut H,
    input: &'a Input<'a>,
    /// Borrowed, since an array inside would keep the other fields out of registers.
    ticked: &'a mut [bool; LEN],
    /// Set for as long as no child can be running.
    idle: bool,
    last_failed: bool,
    /// The first index that named no child.
    stray: Cell<Option<usize>>,
}

impl<S, H, const NODE: u32, const LEN: usize, const ENTERED: bool> Lent<'_, S, H, NODE, LEN, ENTERED> {
    /// Calls the node's function, and says whether all its children are known to be idle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<Cx: ?Sized>(
        state: &mut S,
        cx: &mut Cx,
        host: &mut H,
        input: &Input<'_>,
        name: &'static str,
        code: impl FnOnce(&mut Cx, &mut Lent<'_, S, H, NODE, LEN, ENTERED>) -> Outcome,
    ) -> (Status, bool)
    where
        S: State,
        H: Host<Cx>,
    {
        if host.unwinding() {
            return (Status::Running, false);
        }
        let mut idle = false;
        // The optimizer may not inline what `catch` calls. Made in there, the fields stay in registers anyway.
        let result = catch(|| {
            let (ticked, stray) = (&mut [false; LEN], Cell::new(None));
            let mut children = Lent { state, host, input, ticked, idle: ENTERED, last_failed: false, stray };
            let outcome = code(cx, &mut children);
            idle = children.idle;
            children.verdict(name, outcome)
        });
        (result.transpose().map_or(Status::Failure, |result| settle::<S, Cx, H>(cx, host, NODE, result)), idle)
    }

    /// `None` is a plain failure right after a child's, which keeps the child's reason.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn verdict(&self, name: &'static str, outcome: Outcome) -> Option<Outcome> {
        if let Some(index) = self.stray.get() {
            return Some(no_such_child(name, index, LEN).into());
        }
        Some(outcome)
            .filter(|outcome| !(self.last_failed && matches!(outcome, Outcome::Failure(Failure(Reason::Plain)))))
    }

    #[inline]
    fn exists(&self, index: usize) -> bool {
        if index >= LEN {
            self.stray.set(self.stray.get().or(Some(index)));
        }
        index < LEN
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tick_with<Cx: ?Sized>(&mut self, index: usize, cx: &mut Cx, input: &Input<'_>) -> Status
    where
        S: Brood<Cx, NODE>,
        H: Host<Cx>,
    {
        // Once the node is bound to fail, nothing new starts. `Running` gets its function out of any loop.
        if !self.exists(index) || self.stray.get().is_some() || self.host.unwinding() {
            return Status::Running;
        }
        let again = core::mem::replace(&mut self.ticked[index], true) || input.again;
        let input = &Input { again, ..*input };
        let status = if ENTERED && self.idle {
            self.state.enter(index, cx, self.host, input)
        } else {
            self.state.tick(index, cx, self.host, input)
        };
        self.idle &= status != Status::Running;
        self.last_failed = status == Status::Failure;
        status
    }
}

impl<S, Cx: ?Sized, H, const NODE: u32, const LEN: usize, const ENTERED: bool> Children<Cx>
    for Lent<'_, S, H, NODE, LEN, ENTERED>
where
    S: Brood<Cx, NODE>,
    H: Host<Cx>,
{
    #[inline]
    fn len(&self) -> usize {
        LEN
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tick(&mut self, index: usize, cx: &mut Cx) -> Status {
        self.tick_with(index, cx, self.input)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn process(&mut self, index: usize, cx: &mut Cx, event: Option<&dyn Any>) -> Status {
        self.tick_with(index, cx, &Input { event, ..*self.input })
    }

    #[inline]
    fn is_running(&self, index: usize) -> bool {
        self.exists(index) && !self.idle && self.state.is_child_running(index)
    }

    #[inline]
    fn halt(&mut self, index: usize, cx: &mut Cx) {
        if self.exists(index) {
            self.state.halt_child(index, cx, self.host);
        }
    }

    #[inline]
    fn reset(&mut self, index: usize, cx: &mut Cx) {
        if self.exists(index) {
            self.state.halt_child(index, cx, self.host);
            self.state.forget_child(index, cx, self.host);
        }
    }
}

/// Follows the tick of child number `INDEX`, and emits nothing.
///
/// Without a fence in the node's loop, the optimizer loads every child's state ahead of it. With the same
/// fence after each child, it merges their last stores and works out every child's address ahead of it.
#[inline(always)]
#[must_use]
pub fn kept_apart<const INDEX: usize>(status: Status) -> Status {
    if status != Status::Running {
        compiler_fence(if INDEX.is_multiple_of(2) { Ordering::SeqCst } else { Ordering::AcqRel });
    }
    status
}

#[cold]
pub(crate) fn no_such_child(node: &'static str, index: usize, len: usize) -> ControlFlowError {
    ControlFlowError::from_message(node, format_args!("there is no child {index}: the node has {len}, numbered from 0"))
}

/// Overwrites a place whose value needs no drop, such as one that `take` has emptied. That spares the test.
#[inline(always)]
pub fn put_back<T>(place: &mut T, mut value: T) {
    // `replace` copies an enum from the byte after its tag, and the next tick stalls on those unaligned stores.
    // `swap` copies words, but all of them.
    if const { size_of::<T>() <= 256 } {
        core::mem::swap(place, &mut value);
    } else {
        value = core::mem::replace(place, value);
    }
    core::mem::forget(value);
}
