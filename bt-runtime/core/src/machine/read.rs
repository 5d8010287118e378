//! Reads a leaf's return value as an [`Outcome`], by its real type rather than its spelling.
//!
//! Rust has no specialization, so this leans on lookup order twice. For values, a method that needs
//! fewer `&`s wins. For types, an inherent constant wins over a trait's.

use super::Fallible;
use crate::error::{AnyValue, WrappedError};
use crate::{ControlFlowError, Failure, Outcome, Status};
use core::convert::Infallible;
use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
use core::ops::Deref;
use core::task::Poll;

/// A type to ask questions about.
pub struct Of<T>(PhantomData<T>);

#[inline(always)]
pub fn of<T>(_: &T) -> Of<T> {
    Of(PhantomData)
}

/// Brings every method of this module into scope.
pub mod methods {
    pub use super::{FromAny as _, FromBoxed as _, FromDebug as _, FromDisplay as _, FromError as _, FromWrapper as _};
    pub use super::{PeelNothing as _, PeelWrapper as _, ReadData as _, ReadRefused as _, ReadVerdict as _};
    pub use super::{Plain as _, ReadInline as _, ReadTooDeep as _};
    pub use crate::machine::{CannotRun as _, CouldRun as _};
}

pub enum Peeled<T, E> {
    Ready(T),
    Pending,
    Err(E),
}

/// A `Result` or `Poll`, which is read as what it holds.
pub trait Wrapper {
    type Inner;
    type Error;

    fn peel(self) -> Peeled<Self::Inner, Self::Error>;
}

impl<T, E> Wrapper for Result<T, E> {
    type Inner = T;
    type Error = E;

    #[inline(always)]
    fn peel(self) -> Peeled<T, E> {
        self.map_or_else(Peeled::Err, Peeled::Ready)
    }
}

impl<T> Wrapper for Poll<T> {
    type Inner = T;
    type Error = Infallible;

    #[inline(always)]
    fn peel(self) -> Peeled<T, Infallible> {
        match self {
            Poll::Ready(inner) => Peeled::Ready(inner),
            Poll::Pending => Peeled::Pending,
        }
    }
}

pub trait PeelWrapper<T: Wrapper> {
    #[inline(always)]
    fn __peel(&self, value: T) -> Peeled<T::Inner, T::Error> {
        value.peel()
    }
}

impl<T: Wrapper> PeelWrapper<T> for Of<T> {}

pub trait PeelNothing<T> {
    #[inline(always)]
    fn __peel(&self, value: T) -> Peeled<T, Infallible> {
        Peeled::Ready(value)
    }
}

impl<T> PeelNothing<T> for &Of<T> {}

/// A type that says whether the leaf succeeded.
pub trait Verdict {
    type Value;

    fn outcome(self) -> Outcome<Self::Value>;
}

impl Verdict for bool {
    type Value = ();

    #[inline(always)]
    fn outcome(self) -> Outcome {
        Status::from(self).into()
    }
}

impl Verdict for Status {
    type Value = ();

    #[inline(always)]
    fn outcome(self) -> Outcome {
        self.into()
    }
}

impl<T> Verdict for Outcome<T> {
    type Value = T;

    #[inline(always)]
    fn outcome(self) -> Self {
        self
    }
}

impl<T> Verdict for Option<T> {
    type Value = T;

    #[inline(always)]
    fn outcome(self) -> Outcome<T> {
        self.map_or(Outcome::Failure(Failure::new()), Outcome::Success)
    }
}

/// How a return value is read. With `#[action(value)]`, `bool` and `Option` are data.
pub struct Reading<T, Mode>(PhantomData<(T, Mode)>);
pub struct Usual;
pub struct AsValue;
/// `action(..)`.
pub struct Inline;

#[inline(always)]
pub fn reading<Mode, T>(_: &T) -> Reading<T, Mode> {
    Reading(PhantomData)
}

pub trait ReadVerdict<T: Verdict> {
    #[inline(always)]
    fn __read(&self, value: T) -> Outcome<T::Value> {
        value.outcome()
    }
}

impl<T: Verdict> ReadVerdict<T> for &&Reading<T, Usual> {}
impl<T> ReadVerdict<Outcome<T>> for &&Reading<Outcome<T>, AsValue> {}
impl ReadVerdict<Status> for &&Reading<Status, AsValue> {}
impl<T> ReadVerdict<Outcome<T>> for &&Reading<Outcome<T>, Inline> {}
impl ReadVerdict<Status> for &&Reading<Status, Inline> {}

#[diagnostic::on_unimplemented(
    message = "`action(..)` does not take a `{Self}`, which could fail it by accident",
    label = "end this with `;` to ignore its value",
    note = "to fail when it is false or `None`, write `condition(..)` or `action(Status::from(..))`"
)]
pub trait NotByAccident {}

pub trait ReadInline<T: Verdict> {
    fn __read(&self, value: T) -> Outcome<T::Value>
    where
        T: NotByAccident,
    {
        value.outcome()
    }
}

impl ReadInline<bool> for &&Reading<bool, Inline> {}
impl<T> ReadInline<Option<T>> for &&Reading<Option<T>, Inline> {}

#[diagnostic::on_unimplemented(
    message = "a leaf cannot return `{Self}`",
    note = "a future would never be polled: make the leaf an `async fn`",
    note = "`Result` and `Poll` can be nested three deep, and not behind the names `bool` and `Status`"
)]
pub trait Readable {}

pub trait ReadRefused<T> {
    fn __read(&self, value: T) -> Outcome<T>
    where
        T: Readable,
    {
        Outcome::Success(value)
    }
}

impl<T: IntoFuture, Mode> ReadRefused<T> for &Reading<T, Mode> {}

pub trait ReadTooDeep<T> {
    fn __read(&self, value: T) -> Outcome<T>
    where
        T: Readable,
    {
        Outcome::Success(value)
    }
}

impl<T: Wrapper, Mode> ReadTooDeep<T> for &Reading<T, Mode> {}

pub trait ReadData<T> {
    #[inline(always)]
    fn __read(&self, value: T) -> Outcome<T> {
        Outcome::Success(value)
    }
}

impl<T, Mode> ReadData<T> for Reading<T, Mode> {}

// The ways to keep an `Err`, from the one that keeps most to the one that keeps least.

pub trait FromError<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError;
}

impl<E: Error + Send + Sync + 'static> FromError<E> for &&&&Of<E> {
    #[inline]
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError {
        ControlFlowError::from_error(node, error)
    }
}

pub trait FromWrapper<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError;
}

impl<E: Deref<Target = dyn Error + Send + Sync> + Send + Sync + 'static> FromWrapper<E> for &&&Of<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError {
        ControlFlowError::from_source(node, WrappedError(error))
    }
}

pub trait FromAny<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError;
}

impl<E: Debug + Send + Sync + 'static> FromAny<E> for &&Of<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError {
        ControlFlowError::from_source(node, AnyValue(error))
    }
}

pub trait FromBoxed<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError;
}

#[cfg(feature = "alloc")]
impl FromBoxed<alloc::boxed::Box<dyn Error>> for &&Of<alloc::boxed::Box<dyn Error>> {
    fn __error(&self, node: &'static str, error: alloc::boxed::Box<dyn Error>) -> ControlFlowError {
        crate::error::from_boxed(node, error)
    }
}

pub trait FromDisplay<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError
    where
        E: Display,
    {
        ControlFlowError::from_message(node, format_args!("{error}"))
    }
}

impl<E: Display> FromDisplay<E> for &Of<E> {}
impl<E: Display> FromDisplay<E> for &OfBorrowed<E> {}

pub trait FromDebug<E> {
    fn __error(&self, node: &'static str, error: E) -> ControlFlowError
    where
        E: Debug,
    {
        ControlFlowError::from_message(node, format_args!("{error:?}"))
    }
}

impl<E> FromDebug<E> for Of<E> {}
impl<E> FromDebug<E> for OfBorrowed<E> {}

/// An error that may borrow. Lookup ignores lifetimes, so the ways that need `'static` must not be on offer.
pub struct OfBorrowed<E>(PhantomData<E>);

#[inline(always)]
pub fn of_borrowed<E>(_: &E) -> OfBorrowed<E> {
    OfBorrowed(PhantomData)
}

/// What a condition or a hook returns: a `T`, or a `Result` of one.
#[diagnostic::on_unimplemented(message = "expected `{T}` or `Result<{T}, _>`, found `{Self}`")]
pub trait Answer<T> {
    type Error;

    fn answer(self) -> Result<T, Self::Error>;
}

#[diagnostic::do_not_recommend]
impl Answer<bool> for bool {
    type Error = Infallible;

    #[inline(always)]
    fn answer(self) -> Result<bool, Infallible> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl Answer<()> for () {
    type Error = Infallible;

    #[inline(always)]
    fn answer(self) -> Result<(), Infallible> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Answer<T> for Result<T, E> {
    type Error = E;

    #[inline(always)]
    fn answer(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn answer<T, A: Answer<T>>(answer: A) -> Result<T, A::Error> {
    answer.answer()
}

#[inline(always)]
pub fn failed<T>(error: ControlFlowError) -> Outcome<T> {
    error.into()
}

#[diagnostic::on_unimplemented(
    message = "in a tree, `?` works on a `Result`, not on `{Self}`",
    note = "to fail on `None`, write `.ok_or(..)?`, or test it with `condition(..)`"
)]
pub trait Tried<T, E> {
    fn result(self) -> Result<T, E>;
}

#[diagnostic::do_not_recommend]
impl<T, E> Tried<T, E> for Result<T, E> {
    #[inline(always)]
    fn result(self) -> Self {
        self
    }
}

/// The operand of a `?`.
#[inline(always)]
pub fn tried<T, E>(operand: impl Tried<T, E>) -> Result<T, E> {
    operand.result()
}

/// What code with a `?` in it returns.
pub trait Raise {
    fn raise(error: ControlFlowError) -> Self;
}

impl<T> Raise for Fallible<T> {
    #[inline]
    fn raise(error: ControlFlowError) -> Self {
        Err(error)
    }
}

impl<T> Raise for Outcome<T> {
    #[inline]
    fn raise(error: ControlFlowError) -> Self {
        error.into()
    }
}

/// Runs a condition as a node.
#[inline(always)]
pub fn tested(result: Fallible<bool>) -> Outcome {
    result.map_or_else(Outcome::from, Verdict::outcome)
}

// The same reading on types, to name the value that a `let` stores.

pub trait Plain {
    const WRAPS: bool = false;
    const RUNS: bool = false;
    const ERRS: bool = false;
    const DECIDES: bool = false;
    const DECIDES_AS_VALUE: bool = false;
}

impl<T> Plain for Of<T> {}

impl<T, E> Of<Result<T, E>> {
    pub const ERRS: bool = true;
    pub const WRAPS: bool = true;
}

impl<T> Of<Poll<T>> {
    pub const RUNS: bool = true;
    pub const WRAPS: bool = true;
}

impl<T: Verdict> Of<T> {
    pub const DECIDES: bool = true;
}

impl<T> Of<Outcome<T>> {
    pub const ERRS: bool = true;
    pub const RUNS: bool = true;
    pub const DECIDES_AS_VALUE: bool = true;
}

impl Of<Status> {
    pub const RUNS: bool = true;
    pub const DECIDES_AS_VALUE: bool = true;
}

pub trait Inner<const WRAPS: bool> {
    type Type;
}

impl<T> Inner<false> for T {
    type Type = T;
}

impl<T: Wrapper> Inner<true> for T {
    type Type = T::Inner;
}

pub trait Value<const DECIDES: bool> {
    type Type;
}

impl<T> Value<false> for T {
    type Type = T;
}

impl<T: Verdict> Value<true> for T {
    type Type = T::Value;
}
