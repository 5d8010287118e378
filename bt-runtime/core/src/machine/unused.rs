//! A value that nothing takes is dropped, but a failure in it must not be.
//!
//! A leaf reads the results that its written return type shows, in `sift`. What is left then, and the value of an
//! `action(..)`, is checked by its real type, and is a compile error if it could hold another.

use super::read::Of;
use crate::{Failure, Outcome, Status};
use core::convert::Infallible;
use core::marker::PhantomData;
use core::ops::ControlFlow;
use core::task::Poll;

pub mod methods {
    pub use super::{DropData as _, DropHolder as _, DropUnknown as _, OpenData as _, OpenResult as _};
}

/// A result that is inside another value.
pub trait Held {
    type Inner;
    type Error;

    fn open(self) -> Result<Outcome<Self::Inner>, Self::Error>;
}

impl<T, E> Held for Result<T, E> {
    type Inner = T;
    type Error = E;

    #[inline]
    fn open(self) -> Result<Outcome<T>, E> {
        self.map(Outcome::Success)
    }
}

macro_rules! held {
    ($(<$($parameter:ident),*> $result:ty => $inner:ty: |$this:ident| $outcome:expr;)*) => {$(
        impl<$($parameter),*> Held for $result {
            type Inner = $inner;
            type Error = Infallible;

            #[inline]
            fn open(self) -> Result<Outcome<$inner>, Infallible> {
                let $this = self;
                Ok($outcome)
            }
        }
    )*};
}

held! {
    <> Status => (): |status| status.into();
    <T> Outcome<T> => T: |outcome| outcome;
    <T> Poll<T> => T: |poll| if let Poll::Ready(value) = poll { Outcome::Success(value) } else { Outcome::Running };
    <B, C> ControlFlow<B, C> => C: |flow| flow.continue_value().map_or(Outcome::Failure(Failure::new()), Outcome::Success);
}

pub trait OpenResult<T: Held> {
    #[inline]
    fn __open(&self, result: T) -> Result<Outcome<T::Inner>, T::Error> {
        result.open()
    }
}

impl<T: Held> OpenResult<T> for Of<T> {}

/// For a type of the user's that only has the name of a result.
pub trait OpenData<T> {
    #[inline]
    fn __open(&self, data: T) -> Result<Outcome<T>, Infallible> {
        Ok(Outcome::Success(data))
    }
}

impl<T> OpenData<T> for &Of<T> {}

/// Goes on to what a success holds.
#[inline]
pub fn then<T>(outcome: Outcome<T>, inside: impl FnOnce(T) -> Outcome) -> Outcome {
    match outcome {
        Outcome::Success(value) => inside(value),
        Outcome::Running => Outcome::Running,
        Outcome::Failure(failure) => Outcome::Failure(failure),
    }
}

/// The first error, or else the first failure, or else running if any is.
pub fn worst(outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
    let mut worst = Outcome::Success(());
    for outcome in outcomes {
        match (&worst, &outcome) {
            (_, Outcome::Failure(failure)) if failure.error().is_some() => return outcome,
            (Outcome::Failure(_), _) | (_, Outcome::Success(())) => {}
            _ => worst = outcome,
        }
    }
    worst
}

#[inline]
pub fn each<C: IntoIterator>(items: C, read: impl FnMut(C::Item) -> Outcome) -> Outcome {
    worst(items.into_iter().map(read))
}

/// Stands for the parts of a value that `sift` has not read.
pub struct Unread<T>(PhantomData<T>);

#[inline]
pub fn leaving<T>(outcome: Outcome) -> Outcome<Unread<T>> {
    outcome.map(|()| Unread(PhantomData))
}

/// Stands for the value of a leaf whose whole result is generic, so that a `bool` or an `Option` went unread too.
pub struct Generic<T>(PhantomData<T>);

#[inline]
pub fn generic<T>(outcome: Outcome<T>) -> Outcome<Generic<T>> {
    outcome.map(|_| Generic(PhantomData))
}

/// A type with a result in it. `Way` leads there, and only keeps the impls apart.
pub trait Holds<Way> {}

impl<T: Held> Holds<()> for T {}
impl Holds<()> for Failure {}
impl Holds<()> for Generic<bool> {}
impl<T> Holds<()> for Generic<Option<T>> {}

macro_rules! holders {
    ($([$($more:tt)*] $holder:ty;)*) => { $(impl<Way, T: Holds<Way>, $($more)*> Holds<(Way,)> for $holder {})* };
}

holders! { [] Generic<T>; [] Unread<T>; [] Option<T>; [const N: usize] [T; N]; }
#[cfg(feature = "alloc")]
holders! {
    [] alloc::boxed::Box<T>;
    [] alloc::boxed::Box<[T]>;
    [] alloc::vec::Vec<T>;
    [] alloc::collections::VecDeque<T>;
    [] alloc::collections::LinkedList<T>;
    [K] alloc::collections::BTreeMap<K, T>;
    [] alloc::rc::Rc<T>;
}
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
holders! { [] alloc::sync::Arc<T>; }
#[cfg(feature = "std")]
holders! { [K, S] std::collections::HashMap<K, T, S>; }

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<Way, $first: Holds<Way>, $($rest),*> Holds<[Way; 0]> for ($first, $($rest,)*) {}
        impl<Way, $first, $($rest),*> Holds<[Way; 1]> for ($first, $($rest,)*) where ($($rest,)*): Holds<Way> {}
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);

/// A value that is about to be dropped, by code that has type parameters or none.
pub struct Dropping<T, const IS_GENERIC: bool>(PhantomData<T>);

#[inline(always)]
pub fn dropping<const IS_GENERIC: bool, T>(_: &Outcome<T>) -> Dropping<T, IS_GENERIC> {
    Dropping(PhantomData)
}

#[diagnostic::on_unimplemented(
    message = "nothing takes this value, so a failure in it would be lost",
    label = "its value can say that it failed",
    note = "return the result itself, with its type spelt out: `?`, `.transpose()` and `.collect::<Result<Vec<_>, _>>()` bring it to the outside",
    note = "if it is data, take it with `let`, write `#[action(value)]`, or end an `action(..)` with `;`"
)]
pub trait HoldsNoFailure {}

pub trait DropHolder<T, Way> {
    fn __drop(&self, outcome: Outcome<T>) -> Outcome
    where
        T: HoldsNoFailure,
    {
        outcome.map(drop)
    }
}

impl<T: Holds<Way>, Way, const IS_GENERIC: bool> DropHolder<T, Way> for &&Dropping<T, IS_GENERIC> {}

pub trait DropData<T> {
    #[inline]
    fn __drop(&self, outcome: Outcome<T>) -> Outcome {
        outcome.map(drop)
    }
}

impl<T> DropData<T> for &Dropping<T, false> {}
// Nearly every type that rustc can see into is `Unpin`, and a type parameter is not.
impl<T: Unpin> DropData<T> for &Dropping<T, true> {}

#[diagnostic::on_unimplemented(
    message = "nothing takes this value, and its type is generic, so a failure in it would be lost",
    label = "its value could be a `Result` or a `Status`",
    note = "give the function a return type that says how it fails, such as `Result<(), C::Error>` or `Status`",
    note = "if it is data, write `#[action(value)]`, or end an `action(..)` with `;`"
)]
pub trait IsKnownData {}

pub trait DropUnknown<T> {
    fn __drop(&self, outcome: Outcome<T>) -> Outcome
    where
        T: IsKnownData,
    {
        outcome.map(drop)
    }
}

impl<T> DropUnknown<T> for Dropping<T, true> {}
