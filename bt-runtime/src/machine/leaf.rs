//! What `#[action]`, `#[condition]` and `#[control]` attach to a function.
//!
//! Each defines a struct with the function's name. Its inherent methods (`halt`, `signals`..) shadow
//! those of [`Fallback`].

use super::{Fallible, Input, Signals, Stamps};
use crate::{Location, NodeKind, NodeMetadata, Outcome, Wake};

#[diagnostic::on_unimplemented(
    message = "this names the type `{Self}`, not a leaf",
    note = "a leaf is a function with `#[action]`, `#[condition]` or `#[control]`"
)]
pub trait Leaf {
    /// Lives from entry to end or halt.
    type State: Default;
    /// Lives until `reset`.
    type Memory: Default;
    /// The value of a success, or [`Unnamed`].
    type Value;
    type Stamps: Stamps;

    const METADATA: &'static NodeMetadata;
    /// Cleared if its return type has no way to say "running", so that it is never resumed.
    const CAN_RUN: bool = true;
    const WRITTEN: Written = Written { context: "", event: "", keeps: "" };
    /// Cleared for [`Unmarked`].
    const IS_MARKED: bool = true;
    /// How many children a control node takes, at least and at most.
    const CHILDREN: (usize, usize) = (0, usize::MAX);
    /// Whether `Value` is the true type.
    const NAMES_VALUE: bool = true;
}

/// Types as their author wrote them, for the messages of checks.
pub struct Written {
    pub context: &'static str,
    pub event: &'static str,
    /// Those of its `#[state]` and `#[memory]`.
    pub keeps: &'static str,
}

/// What the tree fills a leaf's marked parameters from.
pub struct Slots<'a, S, M> {
    pub state: &'a mut S,
    pub memory: &'a mut M,
    pub input: &'a Input<'a>,
}

/// The value type of a leaf that is generic in it, or borrows it.
#[derive(Clone, Debug)]
pub enum Unnamed {}

/// A leaf or subtree that can run in a tree whose events are `E`.
pub trait Accepts<E> {}

/// Keeps lints from seeing how a type is written.
pub type Same<T> = T;

/// The context of a leaf that takes none.
pub trait AnyContext {}

impl<Cx: ?Sized> AnyContext for Cx {}

/// Wraps the `#[state]` or `#[memory]` of a `pub` leaf, whose type may be private to its module.
///
/// The `for<'a>` keeps a bound that does not hold from being an error: the impl just does not apply.
#[doc(hidden)]
#[macro_export]
macro_rules! __opaque {
    ($name:ident, $held:ty) => {
        #[derive($crate::__private::Default)]
        pub struct $name($held);

        $crate::__private::save_opaque!($name, $held);

        #[automatically_derived]
        impl $crate::__private::Clone for $name
        where
            for<'a> $held: $crate::__private::Clone,
        {
            fn clone(&self) -> Self {
                Self($crate::__private::Clone::clone(&self.0))
            }
        }

        impl $crate::__private::Copy for $name where for<'a> $held: $crate::__private::Copy {}

        impl $crate::__private::fmt::Debug for $name
        where
            for<'a> $held: $crate::__private::fmt::Debug,
        {
            fn fmt(&self, f: &mut $crate::__private::fmt::Formatter<'_>) -> $crate::__private::fmt::Result {
                $crate::__private::fmt::Debug::fmt(&self.0, f)
            }
        }
    };
}

/// Stands in for the struct that a function without an attribute lacks.
pub struct Unmarked {}

impl Leaf for Unmarked {
    type State = ();
    type Memory = ();
    type Value = Unnamed;
    type Stamps = ();

    const METADATA: &'static NodeMetadata = &BLANK;
    const IS_MARKED: bool = false;
}

/// The metadata that others are written as changes to.
pub const BLANK: NodeMetadata = NodeMetadata {
    name: "",
    keyword: "",
    kind: NodeKind::Action,
    docs: "",
    parameters: &[],
    arguments: "",
    attributes: &[],
    children: &[],
    location: Location { file: "", line: 0, column: 0 },
};

pub trait Fallback: Leaf {
    /// Polls an async action that has started. For any other leaf, the call comes next.
    #[inline(always)]
    fn resume<S, V>(_: &mut S, _: &Input<'_>) -> Option<Outcome<V>> {
        None
    }

    #[inline(always)]
    fn halt<Cx: ?Sized, S>(_: &Cx, _: &mut S) -> Fallible<()> {
        Ok(())
    }

    #[inline(always)]
    fn signals<Cx: ?Sized>(_: &Cx, _: Option<&core::task::Waker>) -> Signals<()> {
        Signals::UNREADABLE
    }

    /// Is told what kind of value is being dropped. A leaf that returns a generic type takes only data.
    #[inline(always)]
    fn drops<Kind>(_: Kind) {}

    /// When it wants a tick while it runs.
    #[inline(always)]
    fn wake<S>(_: &S) -> Wake {
        Wake::NextTick
    }
}

impl<L: Leaf> Fallback for L {}
