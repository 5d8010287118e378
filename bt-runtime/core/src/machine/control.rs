//! The children that a machine lends to a control node or a script.

use super::{Frame, Host, Input, Modes, Panic, Reply, State, Why};
use super::{catch, catch_unwinding, put_back, request, rethrown};
use crate::outcome::Reason;
use crate::{Children, ControlFlowError, Failure, Outcome, Status};
use core::any::Any;
use core::cell::Cell;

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
pub fn enter_control<At, S: Default>(counter: &mut At, stop: impl FnOnce(S) -> At) -> Why {
    put_back(counter, stop(S::default()));
    Why::Enter
}

/// Calls the function of a control node, or one of its hooks.
///
/// `None` is a plain failure right after a child's, which keeps the child's reason. A panic is the caller's to
/// pass on, once it has put the node's state back.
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
    function: impl FnOnce(&mut Cx, &mut Lent<'_, 'f, S, H, NODE, LEN>, &Input<'_>) -> Outcome,
) -> Result<Option<Outcome>, Panic> {
    // The optimizer may not inline what `catch` calls. Made in there, the fields stay in registers anyway.
    catch(|| {
        let (input, parent, ticked) = (frame.input, Whole { run, kept }, &mut [false; LEN]);
        let mut children =
            Lent { parent, host, frame, ticked, is_stopping: false, last_failed: false, stray: Cell::new(None) };
        if const { S::TRAITS.lingers } && why == Why::Resume && children.go_on_stopping(cx) {
            return Some(Outcome::Running);
        }
        let outcome = function(cx, &mut children, &input);
        if let Some(index) = children.stray.get() {
            return Some(no_such_child(name, index, LEN).into());
        }
        Some(outcome)
            .filter(|outcome| !(children.last_failed && matches!(outcome, Outcome::Failure(Failure(Reason::Plain)))))
    })
}

/// One call of a control node's function.
pub struct Lent<'a, 'f, S: State, H, const NODE: u32, const LEN: usize> {
    pub parent: Whole<'a, S>,
    host: &'a mut H,
    frame: &'a mut Frame<'f>,
    /// Borrowed, since an array inside would keep the other fields out of registers.
    ticked: &'a mut [bool; LEN],
    /// A child's clean-up has not ended, so nothing starts.
    is_stopping: bool,
    last_failed: bool,
    /// The first index that named no child.
    stray: Cell<Option<usize>>,
}

pub struct Whole<'a, S: State> {
    run: &'a mut S,
    kept: &'a mut S::Kept,
}

impl<S: State> Whole<'_, S> {
    #[inline(always)]
    pub fn state(&mut self) -> (&mut S, &mut S::Kept) {
        (self.run, self.kept)
    }
}

impl<S: State, H, const NODE: u32, const LEN: usize> Lent<'_, '_, S, H, NODE, LEN> {
    #[inline]
    fn exists(&self, index: usize) -> bool {
        if index >= LEN {
            self.stray.set(self.stray.get().or(Some(index)));
        }
        index < LEN
    }

    /// A child that has had this tick is told so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serve<Cx: ?Sized, const REQUEST: u8>(&mut self, index: usize, cx: &mut Cx) -> Reply
    where
        S: Parent<Cx, NODE>,
        H: Host<Cx>,
    {
        if const { H::IS_CHILDLESS } {
            return Reply::Neither;
        }
        let again = self.frame.modes.again;
        self.frame.modes.again |= self.ticked[index];
        let reply = self.parent.run.serve::<H, REQUEST>(self.parent.kept, cx, self.host, self.frame, index as u32);
        self.frame.modes.again = again;
        if H::PROPAGATES {
            self.frame.propagate();
        }
        reply
    }

    #[inline]
    fn halt_child<Cx: ?Sized>(&mut self, index: usize, cx: &mut Cx)
    where
        S: Parent<Cx, NODE>,
        H: Host<Cx>,
    {
        // Clean-up may fail, and must not take the place of the last child's reason.
        let failure = (const { S::TRAITS.lingers } && self.last_failed).then(|| self.frame.failure());
        if self.serve::<Cx, { request::HALT }>(index, cx) == Reply::Running && const { S::TRAITS.lingers } {
            (self.is_stopping, self.ticked[index]) = (true, true);
        }
        failure.into_iter().for_each(|failure| self.frame.fail_with(failure));
    }

    /// Carries on the clean-up of the children that are stopping, and says whether any still is.
    fn go_on_stopping<Cx: ?Sized>(&mut self, cx: &mut Cx) -> bool
    where
        S: Parent<Cx, NODE>,
        H: Host<Cx>,
    {
        for index in 0..LEN {
            if self.parent.run.status(self.parent.kept, index as u32) == Reply::Running {
                self.halt_child(index, cx);
            }
        }
        self.is_stopping
    }
}

impl<S: Parent<Cx, NODE>, Cx: ?Sized, H: Host<Cx>, const NODE: u32, const LEN: usize> Children<Cx>
    for Lent<'_, '_, S, H, NODE, LEN>
{
    #[inline]
    fn len(&self) -> usize {
        LEN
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

    fn process(&mut self, index: usize, cx: &mut Cx, event: Option<&dyn Any>) -> Status {
        let identity = |event: &dyn Any| (core::ptr::from_ref(event).cast::<()>(), event.type_id());
        if event.map(identity) == self.frame.input.event.map(identity) {
            return self.tick(index, cx);
        }
        let Self { parent, host, frame, ticked, is_stopping, last_failed, stray } = self;
        rethrown(frame.with_event(event, |frame| {
            let (parent, is_stopping) = (Whole { run: parent.run, kept: parent.kept }, *is_stopping);
            let mut inner: Lent<'_, '_, S, H, NODE, LEN> =
                Lent { parent, host, frame, ticked, is_stopping, last_failed: *last_failed, stray: stray.clone() };
            let status = catch_unwinding::<Cx, H, _>(|| inner.tick(index, cx));
            (*last_failed, *stray) = (inner.last_failed, inner.stray);
            status
        }))
    }

    #[inline]
    fn is_running(&self, index: usize) -> bool {
        self.exists(index) && self.parent.run.status(self.parent.kept, index as u32) != Reply::Failure
    }

    #[inline]
    fn is_open(&mut self, index: usize, cx: &mut Cx) -> bool {
        self.exists(index) && matches!(self.serve::<Cx, { request::OPENS }>(index, cx), Reply::Success | Reply::Running)
    }

    #[inline]
    fn halt(&mut self, index: usize, cx: &mut Cx) {
        if self.exists(index) {
            self.halt_child(index, cx);
        }
    }

    fn reset(&mut self, index: usize, cx: &mut Cx) {
        if self.exists(index) {
            let (modes, now) = (core::mem::replace(&mut self.frame.modes, Modes::FORCED), self.frame.input.now);
            let ticked = core::mem::take(&mut self.ticked[index]);
            self.halt_child(index, cx);
            (self.frame.modes, self.frame.input.now, self.ticked[index]) = (modes, now, ticked);
            self.serve::<Cx, { request::FORGET }>(index, cx);
        }
    }
}

#[cold]
pub fn no_such_child(node: &'static str, index: usize, len: usize) -> ControlFlowError {
    ControlFlowError::from_message(node, format_args!("there is no child {index}: the node has {len}, numbered from 0"))
}
