//! The children that a machine lends to a control node or a script.

use super::{Frame, Host, Input, Panic, Reply, State, Why};
use super::{catch, catch_unwinding, put_back, request, rethrown};
use crate::outcome::Reason;
use crate::{Children, ControlFlowError, Failure, Outcome, Status};
use core::any::Any;
use core::cell::Cell;
use core::ops::IndexMut;

/// A tree that has a control node with the number `NODE`. Every index of a child is in range.
pub trait Parent<Cx: ?Sized, const NODE: u32>: State {
    /// Has a child answer one of the [`request`]s.
    fn serve<H: Host<Cx>, const REQUEST: u8>(
        &mut self,
        kept: &mut Self::Kept,
        cx: &mut Cx,
        host: &mut H,
        frame: &mut Frame<'_>,
        child: u32,
    ) -> Reply;

    /// Success for a child that is running, and `Running` for one that is stopping.
    fn status(&self, kept: &Self::Kept, child: u32) -> Reply;
}

/// Moves a counter to a control node.
#[inline]
pub fn enter_control<At, S: Default>(counter: &mut At, stop: impl FnOnce(S) -> At) -> Result<Why, Panic> {
    put_back(counter, stop(catch(S::default)?));
    Ok(Why::Enter)
}

/// `None` is a plain failure right after a child's, which keeps the child's reason.
pub type Controlled = Result<Option<Outcome>, Panic>;

/// Calls the function of a control node, or one of its hooks.
#[cfg_attr(not(debug_assertions), inline(always))]
#[allow(clippy::too_many_arguments, reason = "a routine passes on all that it has")]
pub fn control<'f, S: Parent<Cx, NODE>, Cx: ?Sized, H: Host<Cx>, const NODE: u32, const LEN: usize>(
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'f>,
    name: &'static str,
    why: Why,
    function: impl FnOnce(
        &mut Cx,
        &mut LentChildren<'_, 'f, CompiledParent<'_, S, NODE>, H, [bool; LEN]>,
        &Input<'_>,
    ) -> Outcome,
) -> Controlled {
    // The optimizer may not inline what `catch` calls. Made in there, the fields stay in registers anyway.
    catch(|| lend(CompiledParent { run, kept }, &mut [false; LEN], cx, host, frame, name, why, function))
}

/// The same, for any children. `ticked` has a `false` for each.
#[cfg_attr(not(debug_assertions), inline(always))]
#[allow(clippy::too_many_arguments, reason = "a routine passes on all that it has")]
pub fn lend<'f, P: ChildAccess<Cx, H>, Cx: ?Sized, H: Host<Cx>, T: Flags + ?Sized>(
    parent: P,
    ticked: &mut T,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'f>,
    name: &'static str,
    why: Why,
    function: impl FnOnce(&mut Cx, &mut LentChildren<'_, 'f, P, H, T>, &Input<'_>) -> Outcome,
) -> Option<Outcome> {
    let (input, stray) = (frame.input, Cell::new(None));
    let mut children = LentChildren { parent, host, frame, ticked, is_stopping: false, last_failed: false, stray };
    if const { P::LINGERS } && why == Why::Resume && children.go_on_stopping(cx) {
        return Some(Outcome::Running);
    }
    let outcome = function(cx, &mut children, &input);
    if let Some(index) = children.stray.get() {
        return Some(no_such_child(name, index, children.count()).into());
    }
    Some(outcome)
        .filter(|outcome| !(children.last_failed && matches!(outcome, Outcome::Failure(Failure(Reason::Plain)))))
}

/// The children of one control node. The methods are those of [`Parent`].
pub trait ChildAccess<Cx: ?Sized, H> {
    /// Whether halting one can take time.
    const LINGERS: bool;

    fn serve<const REQUEST: u8>(&mut self, cx: &mut Cx, host: &mut H, frame: &mut Frame<'_>, child: u32) -> Reply;
    fn status(&self, child: u32) -> Reply;
}

impl<P: ChildAccess<Cx, H>, Cx: ?Sized, H> ChildAccess<Cx, H> for &mut P {
    const LINGERS: bool = P::LINGERS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serve<const REQUEST: u8>(&mut self, cx: &mut Cx, host: &mut H, frame: &mut Frame<'_>, child: u32) -> Reply {
        P::serve::<REQUEST>(self, cx, host, frame, child)
    }

    #[inline]
    fn status(&self, child: u32) -> Reply {
        P::status(self, child)
    }
}

/// One for each child: an array, or a slice if the tree is a loaded one.
pub trait Flags: AsRef<[bool]> + IndexMut<usize, Output = bool> {}

impl<T: AsRef<[bool]> + IndexMut<usize, Output = bool> + ?Sized> Flags for T {}

/// One call of a control node's function.
pub struct LentChildren<'a, 'f, P, H, T: ?Sized> {
    pub parent: P,
    host: &'a mut H,
    frame: &'a mut Frame<'f>,
    /// Borrowed, since an array inside would keep the other fields out of registers.
    ticked: &'a mut T,
    /// A child's clean-up has not ended, so nothing starts.
    is_stopping: bool,
    last_failed: bool,
    /// The first index that named no child.
    stray: Cell<Option<usize>>,
}

/// A compiled tree, as the parent of the children of its node `NODE`.
pub struct CompiledParent<'a, S: State, const NODE: u32> {
    run: &'a mut S,
    kept: &'a mut S::Kept,
}

impl<S: State, const NODE: u32> CompiledParent<'_, S, NODE> {
    #[inline(always)]
    pub fn state(&mut self) -> (&mut S, &mut S::Kept) {
        (self.run, self.kept)
    }
}

impl<S: Parent<Cx, NODE>, Cx: ?Sized, H: Host<Cx>, const NODE: u32> ChildAccess<Cx, H> for CompiledParent<'_, S, NODE> {
    const LINGERS: bool = S::TRAITS.lingers;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serve<const REQUEST: u8>(&mut self, cx: &mut Cx, host: &mut H, frame: &mut Frame<'_>, child: u32) -> Reply {
        if const { H::IS_CHILDLESS } {
            return Reply::Neither;
        }
        self.run.serve::<H, REQUEST>(self.kept, cx, host, frame, child)
    }

    #[inline]
    fn status(&self, child: u32) -> Reply {
        self.run.status(self.kept, child)
    }
}

impl<P, H, T: Flags + ?Sized> LentChildren<'_, '_, P, H, T> {
    #[inline(always)]
    fn count(&self) -> usize {
        (*self.ticked).as_ref().len()
    }

    #[inline]
    fn exists(&self, index: usize) -> bool {
        if index >= self.count() {
            self.stray.set(self.stray.get().or(Some(index)));
        }
        index < self.count()
    }

    /// A child that has had this tick is told so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serve<Cx: ?Sized, const REQUEST: u8>(&mut self, index: usize, cx: &mut Cx) -> Reply
    where
        P: ChildAccess<Cx, H>,
        H: Host<Cx>,
    {
        let again = self.frame.modes.again;
        self.frame.modes.again |= self.ticked[index];
        let reply = self.parent.serve::<REQUEST>(cx, self.host, self.frame, index as u32);
        self.frame.modes.again = again;
        if H::PROPAGATES {
            self.frame.propagate();
        }
        reply
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn halt_child<Cx: ?Sized>(&mut self, index: usize, cx: &mut Cx)
    where
        P: ChildAccess<Cx, H>,
        H: Host<Cx>,
    {
        if self.parent.status(index as u32) == Reply::Failure {
            return;
        }
        // Clean-up may fail, and must not take the place of the last child's reason.
        let failure = (const { P::LINGERS } && self.last_failed).then(|| self.frame.failure());
        if self.serve::<Cx, { request::HALT }>(index, cx) == Reply::Running && const { P::LINGERS } {
            (self.is_stopping, self.ticked[index]) = (true, true);
        }
        failure.into_iter().for_each(|failure| self.frame.fail_with(failure));
    }

    #[inline(never)]
    fn tick_with_event<Cx: ?Sized>(&mut self, index: usize, cx: &mut Cx, event: Option<&dyn Any>) -> Status
    where
        P: ChildAccess<Cx, H>,
        H: Host<Cx>,
    {
        let Self { parent, host, frame, ticked, is_stopping, last_failed, stray } = self;
        rethrown(frame.with_event(event, |frame| {
            let is_stopping = *is_stopping;
            let mut inner: LentChildren<'_, '_, &mut P, H, T> = LentChildren {
                parent,
                host,
                frame,
                ticked,
                is_stopping,
                last_failed: *last_failed,
                stray: stray.clone(),
            };
            let status = catch_unwinding::<Cx, H, _>(|| inner.tick(index, cx));
            (*last_failed, *stray) = (inner.last_failed, inner.stray);
            status
        }))
    }

    /// Carries on the clean-up of the children that are stopping, and says whether any still is.
    fn go_on_stopping<Cx: ?Sized>(&mut self, cx: &mut Cx) -> bool
    where
        P: ChildAccess<Cx, H>,
        H: Host<Cx>,
    {
        for index in 0..self.count() {
            if self.parent.status(index as u32) == Reply::Running {
                self.halt_child(index, cx);
            }
        }
        self.is_stopping
    }
}

impl<P: ChildAccess<Cx, H>, Cx: ?Sized, H: Host<Cx>, T: Flags + ?Sized> Children<Cx> for LentChildren<'_, '_, P, H, T> {
    #[inline]
    fn len(&self) -> usize {
        self.count()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tick(&mut self, index: usize, cx: &mut Cx) -> Status {
        // Once the node is bound to fail or to wait, nothing new starts. `Running` gets its function out of any loop.
        if !self.exists(index) || self.stray.get().is_some() || self.is_stopping {
            return Status::Running;
        }
        let reply = self.serve::<Cx, { request::STEP }>(index, cx);
        self.ticked[index] = true;
        self.last_failed = reply == Reply::Failure;
        match reply {
            Reply::Running => Status::Running,
            Reply::Success => Status::Success,
            Reply::Failure | Reply::Neither => Status::Failure,
        }
    }

    #[inline]
    fn process(&mut self, index: usize, cx: &mut Cx, event: Option<&dyn Any>) -> Status {
        let identity = |event: &dyn Any| (core::ptr::from_ref(event).cast::<()>(), event.type_id());
        if event.map(identity) == self.frame.input.event.map(identity) {
            return self.tick(index, cx);
        }
        self.tick_with_event(index, cx, event)
    }

    #[inline]
    fn is_running(&self, index: usize) -> bool {
        self.exists(index) && self.parent.status(index as u32) != Reply::Failure
    }

    #[inline]
    fn is_open(&mut self, index: usize, cx: &mut Cx) -> bool {
        self.exists(index) && matches!(self.serve::<Cx, { request::OPENS }>(index, cx), Reply::Success | Reply::Running)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn halt(&mut self, index: usize, cx: &mut Cx) {
        if self.exists(index) {
            self.halt_child(index, cx);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reset(&mut self, index: usize, cx: &mut Cx) {
        if self.exists(index) {
            self.halt_child(index, cx);
            self.serve::<Cx, { request::FORGET }>(index, cx);
        }
    }
}

#[cold]
pub fn no_such_child(node: &'static str, index: usize, len: usize) -> ControlFlowError {
    ControlFlowError::from_message(node, format_args!("there is no child {index}: the node has {len}, numbered from 0"))
}
