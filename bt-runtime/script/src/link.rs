//! A script's way back to the context and to its node's children.
#![allow(missing_docs, reason = "hidden from users")]

use super::{ScriptContext, ScriptView};
use bt_core::{Children, Status};
use core::any::Any;

pub enum Link<'a, V: ScriptView> {
    /// The context is the view, so reaching it takes no indirect call. A node may have no children.
    Own(&'a mut V, Option<&'a mut dyn Children<V>>),
    /// The context has lifetimes that a script cannot name.
    Lent(&'a mut dyn Lender<V>),
}

/// What a script asks of a child.
#[derive(Clone, Copy)]
pub enum Request<'a> {
    Process(Option<&'a dyn Any>),
    Ask,
    Halt,
    Reset,
}

pub trait Lender<V: ScriptView> {
    fn context(&mut self) -> &mut dyn ScriptContext<View = V>;
    fn request(&mut self, child: usize, request: Request<'_>) -> Status;
}

impl<Cx: ScriptContext> Lender<Cx::View> for (&mut Cx, Option<&mut dyn Children<Cx>>) {
    fn context(&mut self) -> &mut dyn ScriptContext<View = Cx::View> {
        self.0
    }

    fn request(&mut self, child: usize, request: Request<'_>) -> Status {
        self.1.as_mut().map_or(Status::Failure, |children| request.serve(self.0, *children, child))
    }
}

impl<V: ScriptView> Link<'_, V> {
    #[inline]
    pub fn context(&mut self) -> &mut dyn ScriptContext<View = V> {
        match self {
            Self::Own(cx, _) => cx.as_context(),
            Self::Lent(lender) => lender.context(),
        }
    }

    /// Matches by itself, so that the first arm's call is a direct one.
    #[inline]
    pub fn control_entity(&mut self) -> V::Control<'_> {
        match self {
            Self::Own(cx, _) => cx.as_context().control_entity(),
            Self::Lent(lender) => lender.context().control_entity(),
        }
    }

    #[inline]
    pub fn request(&mut self, child: usize, request: Request<'_>) -> Status {
        match self {
            Self::Own(cx, Some(children)) => request.serve(*cx, *children, child),
            Self::Own(_, None) => Status::Failure,
            Self::Lent(lender) => lender.request(child, request),
        }
    }
}

impl Request<'_> {
    /// The answer is `Running` if the child is.
    #[inline]
    fn serve<Cx>(self, cx: &mut Cx, children: &mut dyn Children<Cx>, child: usize) -> Status {
        match self {
            Self::Process(event) => return children.process(child, cx, event),
            Self::Ask if children.is_running(child) => return Status::Running,
            Self::Ask => {}
            Self::Halt => children.halt(child, cx),
            Self::Reset => children.reset(child, cx),
        }
        Status::Failure
    }
}

/// The context of a script that is being halted. Its children have been halted already.
impl<V: ScriptView> Lender<V> for &mut dyn ScriptContext<View = V> {
    fn context(&mut self) -> &mut dyn ScriptContext<View = V> {
        *self
    }

    fn request(&mut self, _: usize, _: Request<'_>) -> Status {
        Status::Failure
    }
}
