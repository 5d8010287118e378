//! What a tree that derives `Serialize` or `Deserialize` offers to the runtime.

use super::plan::Plan;
use super::snapshot::Snapshot;
use super::source::{Read, Source};
use super::{SaveError, SaveErrorKind};
use alloc::boxed::Box;
use bt_core::machine::{Compiled, KeptBy, Maybe, State};

/// The state of a tree that can be saved.
pub trait Save: State {
    fn plan() -> &'static Plan;

    /// Gives the node that each of its regions has stopped at, or 0.
    fn stops(&self, kept: &Self::Kept, give: &mut dyn FnMut(&[u32]));

    /// Offers each piece of state. The snapshot takes those that are live.
    fn describe<'a>(run: Option<&'a Self>, kept: &'a Self::Kept, out: &mut Snapshot<'a>);
}

/// The state of a tree that can be loaded.
pub trait Load: Save {
    /// Readies a blank state.
    fn prepare(&mut self, kept: &mut Self::Kept);

    /// Reads one facet of one node.
    fn restore(&mut self, kept: &mut Self::Kept, source: Source<'_, '_>) -> Read<()>;

    /// Moves a region to a stop, unless a restored payload has put it there.
    fn resume_at(&mut self, kept: &mut Self::Kept, node: u32);
}

/// [`Load`], with the tree's type erased.
pub(super) trait Target {
    fn prepare(&mut self);
    fn restore(&mut self, source: Source<'_, '_>) -> Read<()>;
    fn resume_at(&mut self, node: u32);
    fn snapshot(&self) -> Result<Snapshot<'_>, SaveError>;
}

impl<S: Load> Target for (&mut S, &mut KeptBy<S>) {
    fn prepare(&mut self) {
        self.0.prepare(self.1);
    }

    fn restore(&mut self, source: Source<'_, '_>) -> Read<()> {
        self.0.restore(self.1, source)
    }

    fn resume_at(&mut self, node: u32) {
        self.0.resume_at(self.1, node);
    }

    fn snapshot(&self) -> Result<Snapshot<'_>, SaveError> {
        Snapshot::take::<S>(Some(self.0), self.1, SaveErrorKind::Damaged, true)
    }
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
    pub plan: fn() -> &'static Plan,
    pub(super) save: Saver<S>,
    pub(super) load: Loader<S>,
}

type Saver<S> = for<'a> fn(Option<&'a S>, &'a KeptBy<S>, SaveErrorKind, bool) -> Result<Snapshot<'a>, SaveError>;
type Loader<S> = for<'a> fn(&'a mut S, &'a mut KeptBy<S>) -> Option<Box<dyn Target + 'a>>;

#[must_use]
pub const fn saved<T: Saved>() -> Subtree<T::State> {
    Subtree {
        plan: T::State::plan,
        save: |run, kept, kind, is_outermost| Snapshot::take(run, kept, kind, is_outermost),
        load: |_, _| None,
    }
}

#[must_use]
pub const fn loaded<T: Loaded>() -> Subtree<T::State> {
    let save: Saver<T::State> = |run, kept, kind, is_outermost| Snapshot::take(run, kept, kind, is_outermost);
    Subtree { plan: T::State::plan, save, load: |run, kept| Some(Box::new((run, kept))) }
}

/// A tree's arguments, from whichever of its two states has them.
pub fn arguments<'a, P>(run: Option<&'a impl Maybe<Option<P>>>, kept: &'a impl Maybe<Option<P>>) -> Option<&'a P> {
    kept.get().or_else(|| run?.get())?.as_ref()
}
