//! What `#[action]`, `#[condition]` and `#[control]` attach to a function.
//!
//! Each defines a struct with the function's name. Its inherent methods (`resume`, `signals`..) shadow
//! those of [`Fallback`].

use super::{Blank, Input, Signals, Stamps, Traits, corrupt};
use crate::{Failure, Location, NodeKind, NodeMetadata, Outcome, Wake};
use core::any::Any;
use core::marker::PhantomData;

#[diagnostic::on_unimplemented(
    message = "this names the type `{Self}`, not a leaf",
    note = "a leaf is a function with `#[action]`, `#[condition]` or `#[control]`"
)]
pub trait Leaf {
    /// Lives from entry to end or halt.
    type State: Default;
    /// Lives until `reset`.
    type Memory: Blank;
    /// The value of a success, or [`Unnamed`].
    type Value;
    type Stamps: Stamps;

    const METADATA: &'static NodeMetadata;
    /// Cleared if its return type has no way to say "running", so that it is never resumed.
    const CAN_RUN: bool = true;
    /// Whether it is a subtree that a `sequence(resume)` would make repeat a `move`.
    const REPEATS_MOVE: bool = false;
    const WRITTEN: Written = Written { context: "", event: "", keeps: "" };
    /// Cleared for [`Unmarked`].
    const IS_MARKED: bool = true;
    /// How many children a control node takes, at least and at most.
    const CHILDREN: (usize, usize) = (0, usize::MAX);
    /// Whether `Value` is the true type.
    const NAMES_VALUE: bool = true;
    const TRAITS: Traits = Traits::NONE;
    const HAS_HOOKS: bool = Self::TRAITS.has_halt_hook || Self::TRAITS.has_exit_hook;
    /// Whether a save has anything to say of its state.
    const HAS_STATE: bool = false;
    const IS_ASYNC: bool = false;
    /// Whether it is a condition, or a subtree that is made only of tests.
    const IS_TEST: bool = false;
    /// Whether it is a condition whose answer can change with no signal.
    const IS_VOLATILE: bool = false;
    /// Whether it may take the event, so that a `notify` calls it.
    const HEARS: bool = false;
    /// The positions of the arguments that are references, if it is async.
    const LENT: &'static [usize] = &[];

    /// The state of a condition, which no counter has to hold.
    #[inline]
    fn no_state<'a>() -> &'a mut Self::State {
        corrupt()
    }

    /// Its `#[state]`, without the wrappers around it. This and the next two are for saves.
    fn own_state(_: &mut Self::State) -> Option<&mut dyn Any> {
        None
    }

    fn own_memory(_: &mut Self::Memory) -> Option<&mut dyn Any> {
        None
    }

    /// Whether its `#[memory]` has been made. Only emitted with the feature `load`.
    fn remembers(_: &Self::Memory) -> bool {
        false
    }

    /// Whether the future that its `on_halt` has returned is running.
    fn awaits_clean_up(_: &Self::State) -> bool {
        false
    }
}

pub type NoState = [u8; 0];

/// What a leaf is called for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Why {
    Enter,
    Resume,
    /// To learn whether something is open.
    Ask,
    Halt,
    Exit,
}

/// Types as their author wrote them, for the messages of checks.
pub struct Written {
    pub context: &'static str,
    pub event: &'static str,
    /// Those of its `#[state]` and `#[memory]`.
    pub keeps: &'static str,
}

/// What the tree fills a leaf's marked parameters from.
pub struct Slots<'a, S, M, Generics = ()> {
    pub state: &'a mut S,
    pub memory: &'a mut M,
    pub input: &'a Input<'a>,
    pub why: Why,
    /// Carries the generic arguments that rustc infers for the call to the hooks.
    pub generics: PhantomData<Generics>,
}

impl<S, M, Generics> Slots<'_, S, M, Generics> {
    /// The outcome, if there is nothing to call: a hook that it lacks, or an action that a `notify` is not for.
    #[inline(always)]
    #[must_use]
    pub fn passed_over<L: Leaf, V>(&self) -> Option<Outcome<V>> {
        match self.why {
            Why::Halt | Why::Exit => Some(Outcome::Failure(Failure::new())),
            Why::Resume if const { !L::HEARS && !L::IS_TEST } && self.input.extras.is_quiet => Some(Outcome::Running),
            Why::Enter | Why::Resume | Why::Ask => None,
        }
    }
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

pub trait Fallback: Leaf + Sized {
    /// Calls a hook, or polls a future that has started. After `None`, the arguments and the call come next.
    #[inline(always)]
    fn resume<Cx: ?Sized, V>(_: &Cx, slots: &mut Slots<'_, Self::State, Self::Memory>) -> Option<Outcome<V>> {
        slots.passed_over::<Self, V>()
    }

    #[inline(always)]
    fn signals<Cx: ?Sized>(_: &Cx, _: Option<&core::task::Waker>) -> Signals<()> {
        Signals::UNREADABLE
    }

    /// Reads the results in a value that nothing takes, and leaves what has still to be checked.
    #[inline(always)]
    fn sift<V>(outcome: Outcome<V>) -> Outcome<V> {
        outcome
    }

    /// When it wants a tick while it runs.
    #[inline(always)]
    fn wake<S>(_: &S) -> Wake {
        Wake::NextTick
    }
}

impl<L: Leaf> Fallback for L {}
