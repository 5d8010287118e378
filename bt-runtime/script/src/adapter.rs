//! Scripts that are written in Rust.

use super::link::Link;
use super::run::{Attachment, Call, Run};
use super::{ScriptContext, ScriptEvent, ScriptTree, ScriptView, TreeNode};
use alloc::boxed::Box;
use alloc::sync::Arc;
use atomic_refcell::{AtomicRefCell, AtomicRefMut};
use bt_core::error::WrappedError;
use bt_core::machine::Fallible;
use bt_core::{ControlFlowError, Outcome, Status, Time};
use core::error::Error;
use sync_wrapper::SyncWrapper;

/// A script that is written as a Rust type. Its fields last for as long as it is attached.
///
/// ```
/// # use bt_runtime::prelude::*;
/// # #[derive(Default)]
/// # struct Zombie { x: i32, scripts: Scripts<Zombie>, blackboard: Blackboard<u32> }
/// # impl Scripted for Zombie {
/// #     type Entity = u32;
/// #     fn scripts(&mut self) -> &mut Scripts<Self> { &mut self.scripts }
/// #     fn blackboard(&mut self) -> &mut Blackboard<u32> { &mut self.blackboard }
/// # }
/// struct Walking { stride: i32 }
///
/// impl Adapter<Zombie> for Walking {
///     fn on_check(&mut self) -> impl Check<Zombie, Self> {
///         let mut steps = 0;
///         move |_event, _node, tree| {
///             steps += 1;
///             tree.control_entity().x += tree.adapter().stride;
///             if steps < 3 { Status::Running } else { Status::Success }
///         }
///     }
/// }
///
/// bt! { tree Shamble(zombie: Zombie) { s:walk } }
///
/// let (mut zombie, mut ai) = (Zombie::default(), Shamble::new());
/// zombie.scripts.attach("walk", Walking { stride: 2 });
/// while ai.tick(&mut zombie, Time::ZERO).is_running() {}
/// assert_eq!(zombie.x, 6);
/// ```
pub trait Adapter<V: ScriptView>: Sized + Send + 'static {
    /// Called when a node is entered. The function that it returns is called in each tick while that
    /// node runs, so it cannot capture `self`: it reaches the fields through [`ScriptTree::adapter`].
    fn on_check(&mut self) -> impl Check<V, Self>;

    /// Called when a running node is halted, after its children. Replacing or detaching the script
    /// halts the node too.
    fn on_halt(&mut self, node: TreeNode, entity: V::Control<'_>) {
        let _ = (node, entity);
    }
}

/// A check function: any closure `|event, node, tree|` that gives an [`Answer`].
pub trait Check<V: ScriptView, A = ()>:
    FnMut(ScriptEvent<'_>, TreeNode, &mut ScriptTree<'_, '_, V, A>) -> <Self as Check<V, A>>::Answer + Send + 'static
{
    /// What it returns.
    type Answer: Answer;
}

impl<V: ScriptView, A, F, R: Answer> Check<V, A> for F
where
    F: FnMut(ScriptEvent<'_>, TreeNode, &mut ScriptTree<'_, '_, V, A>) -> R + Send + 'static,
{
    type Answer = R;
}

/// What a check function may return: a [`Status`], an [`Outcome`], a `bool`, `()` for success, or a
/// `Result` of one. [`ControlFlowError::find`] finds the error again.
#[diagnostic::on_unimplemented(
    message = "a check function cannot return `{Self}`",
    note = "return a `Status`, a `bool` or `()`, or a `Result` of one"
)]
pub trait Answer {
    /// How the node stands.
    fn outcome(self) -> Outcome;
}

impl Answer for Outcome {
    #[inline]
    fn outcome(self) -> Outcome {
        self
    }
}

impl Answer for Status {
    #[inline]
    fn outcome(self) -> Outcome {
        self.into()
    }
}

impl Answer for bool {
    #[inline]
    fn outcome(self) -> Outcome {
        Status::from(self).into()
    }
}

impl Answer for () {
    #[inline]
    fn outcome(self) -> Outcome {
        Outcome::Success(())
    }
}

impl<T: Answer, E: Into<Box<dyn Error + Send + Sync>>> Answer for Result<T, E> {
    #[inline]
    fn outcome(self) -> Outcome {
        match self.map_err(|error| error.into().downcast::<ControlFlowError>()) {
            Ok(answer) => answer.outcome(),
            Err(Ok(wrapped)) => (*wrapped).into(),
            Err(Err(error)) => ControlFlowError::from_source("", WrappedError(error)).into(),
        }
    }
}

/// What [`Scripts::attach`](super::Scripts::attach) takes: an [`Adapter`], or a JavaScript file.
///
/// `Kind` only keeps those apart, and is inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a script for `{V}`",
    note = "implement `Adapter<{V}>` for it; a closure is attached with `attach_fn`"
)]
pub trait Script<V: ScriptView, Kind> {
    #[doc(hidden)]
    fn attachment(self) -> Arc<dyn Attachment<V>>;
}

impl<V: ScriptView, A: Adapter<V>> Script<V, ()> for A {
    fn attachment(self) -> Arc<dyn Attachment<V>> {
        Arc::new(Shared::new(self))
    }
}

/// An adapter, shared by its entity and the nodes that run it. Those keep it after it is detached,
/// so that they can still halt it.
pub(super) struct Shared<A>(AtomicRefCell<SyncWrapper<A>>);

impl<A> Shared<A> {
    pub(super) fn new(adapter: A) -> Self {
        Self(AtomicRefCell::new(SyncWrapper::new(adapter)))
    }

    #[inline]
    pub(super) fn borrow(&self) -> AtomicRefMut<'_, A> {
        let borrowed = self.0.try_borrow_mut().expect("the adapter is in use: inside a script, use `tree.adapter()`");
        AtomicRefMut::map(borrowed, SyncWrapper::get_mut)
    }
}

impl<V: ScriptView, A: Adapter<V>> Attachment<V> for Shared<A> {
    fn enter(self: Arc<Self>, node: TreeNode) -> Box<dyn Run<V>> {
        let mut adapter = self.borrow();
        Box::new(Checking { check: SyncWrapper::new(adapter.on_check()), adapter: self.clone(), node })
    }
}

struct Checking<A, F> {
    adapter: Arc<Shared<A>>,
    check: SyncWrapper<F>,
    node: TreeNode,
}

impl<V: ScriptView, A: Adapter<V>, F: Check<V, A>> Run<V> for Checking<A, F> {
    #[inline]
    fn check(&mut self, link: Link<'_, V>, event: ScriptEvent<'_>, now: Time) -> Outcome {
        Call::make(link, self.node, now, |call| {
            self.check.get_mut()(event, self.node, &mut ScriptTree::new(call, &self.adapter)).outcome()
        })
    }

    fn halt(&mut self, cx: &mut dyn ScriptContext<View = V>) -> Fallible<()> {
        self.adapter.borrow().on_halt(self.node, cx.control_entity());
        Ok(())
    }

    fn attachment(&self) -> &dyn Attachment<V> {
        &*self.adapter
    }
}

/// The adapter of a check function that is attached by itself.
pub(super) struct FnAdapter<F>(pub(super) F);

impl<V: ScriptView, F: Check<V> + Clone> Adapter<V> for FnAdapter<F> {
    fn on_check(&mut self) -> impl Check<V, Self> {
        let (mut check, nothing) = (self.0.clone(), Shared::new(()));
        move |event, node, tree| check(event, node, &mut tree.with_adapter(&nothing))
    }
}
