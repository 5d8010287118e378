//! The `event` and `tree` that a check function is given.

use super::adapter::Shared;
use super::run::Call;
use super::{Blackboard, ScriptView, TreeFeed};
use atomic_refcell::AtomicRefMut;
use bt_core::Time;
use core::any::Any;
use core::fmt;

/// The event of this tick, if [`Tree::process`](bt_core::Tree::process) brought one.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScriptEvent<'a>(#[doc(hidden)] pub Option<&'a dyn Any>);

impl<'a> ScriptEvent<'a> {
    /// No event.
    pub const NONE: Self = Self(None);

    /// An event to give to a child. Leaves see it only if it has the tree's event type.
    #[inline]
    pub fn new<E: Any>(event: &'a E) -> Self {
        Self(Some(event))
    }

    /// The event, if there is one of this type.
    #[inline]
    #[must_use]
    pub fn get<E: Any>(self) -> Option<&'a E> {
        self.0?.downcast_ref()
    }

    /// Whether there is an event.
    #[inline]
    #[must_use]
    pub fn is_some(self) -> bool {
        self.0.is_some()
    }
}

/// What a check function can reach: the control entity, the blackboard, the feed and its adapter `A`.
pub struct ScriptTree<'a, 'call, V: ScriptView, A = ()> {
    call: &'a mut Call<'call, V>,
    adapter: &'a Shared<A>,
    /// Taken on first use, and given up before a child runs, since that may be the same script.
    borrowed: Option<AtomicRefMut<'a, A>>,
}

impl<'a, 'call, V: ScriptView, A> ScriptTree<'a, 'call, V, A> {
    #[inline]
    pub(super) fn new(call: &'a mut Call<'call, V>, adapter: &'a Shared<A>) -> Self {
        Self { call, adapter, borrowed: None }
    }

    #[inline]
    pub(super) fn with_adapter<'b, B>(&'b mut self, adapter: &'b Shared<B>) -> ScriptTree<'b, 'call, V, B> {
        ScriptTree::new(self.call, adapter)
    }

    /// The context that is being ticked.
    #[inline]
    pub fn control_entity(&mut self) -> V::Control<'_> {
        self.call.link.control_entity()
    }

    /// The adapter whose `on_check` made this check function.
    #[inline]
    pub fn adapter(&mut self) -> &mut A {
        self.borrowed.get_or_insert_with(|| self.adapter.borrow())
    }

    /// Both at once.
    #[inline]
    pub fn adapter_and_entity(&mut self) -> (&mut A, V::Control<'_>) {
        (self.borrowed.get_or_insert_with(|| self.adapter.borrow()), self.call.link.control_entity())
    }

    /// The control entity's blackboard.
    #[inline]
    pub fn blackboard(&mut self) -> &mut Blackboard<V::Entity> {
        self.call.link.context().shared()
    }

    /// What ticks this node's children.
    #[inline]
    pub fn feed(&mut self) -> TreeFeed<'_, 'call, V> {
        self.borrowed = None;
        TreeFeed(self.call)
    }

    /// What [`Scripts::set_debug`](super::Scripts::set_debug) last said.
    #[inline]
    pub fn is_debug_on(&mut self) -> bool {
        self.call.link.context().attached().is_debug_on()
    }

    /// The time of this tick.
    #[inline]
    #[must_use]
    pub fn now(&self) -> Time {
        self.call.now
    }
}

impl<V: ScriptView, A> fmt::Debug for ScriptTree<'_, '_, V, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptTree").field("node", &self.call.node).field("now", &self.call.now).finish_non_exhaustive()
    }
}
