//! Wrappers that do nothing, but let rustc's error for a mistake in the user's Rust say what to write.

use super::read::Of;
use crate::{Outcome, Status};
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::task::Poll;
use core::time::Duration;

/// `T` is a parameter and there is one impl, so that rustc still infers the type of `x.into()`.
#[diagnostic::on_unimplemented(
    message = "this must be a `Duration`, not `{T}`",
    label = "for a number of seconds, write `Duration::from_secs_f32(..)` or `Duration::from_secs(..)`",
    note = "to draw a duration from a range, write both of its ends here: `start..end`"
)]
pub trait TakesDuration<T> {
    fn duration(given: T) -> Duration;
}

#[diagnostic::do_not_recommend]
impl TakesDuration<Duration> for () {
    #[inline(always)]
    fn duration(given: Duration) -> Duration {
        given
    }
}

/// What the user wrote for a duration. As a function's argument, it would be expected to be one before it is looked at.
pub struct Length<T>(pub T);

impl<T> Length<T> {
    /// A duration is only ever added to a time, so it can saturate as times do.
    #[inline]
    pub fn nanos(self) -> u64
    where
        (): TakesDuration<T>,
    {
        crate::Time::from(<()>::duration(self.0)).as_nanos()
    }
}

/// The reference to the context that a condition calls a method through.
///
/// `Access` is inferred only after the condition. By then rustc has chosen `DerefMut` for a method that takes `&mut self`,
/// so it reports the missing [`MayChange`], where the borrow checker would suggest changing code of ours.
pub struct Viewed<T, Access>(pub T, pub PhantomData<Access>);

pub struct ReadOnly;

#[diagnostic::on_unimplemented(
    message = "a condition cannot change the context, as it may be evaluated at any time",
    label = "call this method in a node before the condition: `let x: Type = value(..);`, and test `x`"
)]
pub trait MayChange {}

impl<T, Access> Deref for Viewed<T, Access> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, Access: MayChange> DerefMut for Viewed<T, Access> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// A return value that can say "running".
pub trait CanRun {}

impl CanRun for Status {}
impl<T> CanRun for Outcome<T> {}
impl<T> CanRun for Poll<T> {}
impl<T: CanRun, E> CanRun for Result<T, E> {}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` can keep this running, but a reactive sequence runs every child but the last again in each tick",
    label = "group it with the nodes after it, as the last child, in `sequence {{ .. }}`, or write `condition(..)`"
)]
pub trait NeverRuns {}

/// `(&of(&value)).__ends_at_once()` finds this before [`CannotRun`].
pub trait CouldRun<T> {
    fn __ends_at_once(&self)
    where
        T: NeverRuns,
    {
    }
}

impl<T: CanRun> CouldRun<T> for Of<T> {}

pub trait CannotRun {
    #[inline(always)]
    fn __ends_at_once(&self) {}
}

impl<T> CannotRun for &Of<T> {}
