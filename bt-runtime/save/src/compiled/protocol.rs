//! What a tree that derives `Serialize` or `Deserialize` offers to the runtime.

use super::{Collector, Restorer, Source, Visitor};
use crate::format::Read;
use crate::model::{Node, Plan};
use alloc::boxed::Box;
use alloc::vec::Vec;
use bt_core::NodeMetadata;
use bt_core::machine::{Compiled, KeptBy, Maybe, State};
use core::any::Any;

/// One tree, without those that it calls.
pub struct Definition {
    pub metadata: &'static NodeMetadata,
    pub nodes: &'static [Node<'static>],
    /// The leaves that it calls, those inside conditions too.
    pub leaves: &'static [&'static NodeMetadata],
    /// The nodes that call subtrees, in order.
    pub calls: &'static [(u32, Callee)],
    /// If it derives `Deserialize`.
    pub reading: Option<Reading>,
}

type Callee = fn() -> &'static Definition;

pub struct Reading {
    pub read: fn(Source<'_, '_>) -> Read<Box<dyn Any>>,
    pub fits: fn(u32, usize, &dyn Any) -> bool,
}

impl Definition {
    #[must_use]
    pub fn plan(&'static self) -> (Plan<'static>, Vec<&'static Self>) {
        Plan::new(self, |tree| tree.nodes, |tree, node| tree.callee(node))
    }

    /// The subtree that a node calls.
    #[must_use]
    pub fn callee(&self, node: u32) -> &'static Self {
        (self.calls[self.calls.partition_point(|&(call, _)| call < node)].1)()
    }
}

/// The state of a tree that can be saved.
pub trait Save: State {
    fn definition() -> &'static Definition;

    /// Offers each piece of state. A subtree that is not running has only what it keeps.
    fn describe<'a>(run: Option<&'a Self>, kept: &'a Self::Kept, out: &mut Collector<'a, '_>);

    fn visit(&mut self, kept: &mut Self::Kept, visitor: &mut Visitor<'_>);
}

/// The state of a tree that can be loaded.
pub trait Load: Save {
    /// Fills a blank state in.
    fn restore(&mut self, kept: &mut Self::Kept, from: &mut Restorer<'_>);
}

/// A tree that derives `Serialize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tree that derives `Serialize`",
    note = "a subtree needs the derives of the tree that calls it"
)]
pub trait Saved: Compiled<State: Save> {
    #[doc(hidden)]
    fn generator_bytes(&self) -> &[[u8; 8]];
}

/// A tree that derives `Deserialize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tree that derives `Deserialize`",
    note = "a subtree needs the derives of the tree that calls it"
)]
pub trait Loaded: Compiled<State: Load> {
    /// A tree that has not even its parameters.
    #[doc(hidden)]
    fn blank() -> Self;
}

/// How to reach the state of a subtree. Only making one asks for its derives, so a missing one is one error.
pub struct Subtree<S: State> {
    pub definition: fn() -> &'static Definition,
    pub(super) describe: for<'a> fn(Option<&'a S>, &'a KeptBy<S>, &mut Collector<'a, '_>),
    pub(super) visit: fn(&mut S, &mut KeptBy<S>, &mut Visitor<'_>),
    pub(super) restore: fn(&mut S, &mut KeptBy<S>, &mut Restorer<'_>),
}

const fn subtree<S: Save>(restore: fn(&mut S, &mut KeptBy<S>, &mut Restorer<'_>)) -> Subtree<S> {
    Subtree {
        definition: S::definition,
        describe: |run, kept, out| S::describe(run, kept, out),
        visit: S::visit,
        restore,
    }
}

#[must_use]
pub const fn saved<T: Saved>() -> Subtree<T::State> {
    subtree(|_, _, _| {})
}

#[must_use]
pub const fn loaded<T: Loaded>() -> Subtree<T::State> {
    subtree(T::State::restore)
}

/// A tree's arguments, from whichever of its two states has them.
pub fn arguments<'a, P>(run: Option<&'a impl Maybe<Option<P>>>, kept: &'a impl Maybe<Option<P>>) -> Option<&'a P> {
    kept.get().or_else(|| run?.get())?.as_ref()
}
