//! Values between nodes: where they are stored, and how later nodes see them.

use super::{Fallible, corrupt};
use crate::{ControlFlowError, Outcome};

/// Drops the value of a success that nothing takes.
#[inline]
pub fn discard<T>(outcome: Outcome<T>) -> Outcome {
    match outcome {
        Outcome::Running => Outcome::Running,
        Outcome::Success(_) => Outcome::Success(()),
        Outcome::Failure(failure) => Outcome::Failure(failure),
    }
}

/// The value in a slot that is known to be full.
#[inline]
pub fn bound<T>(slot: &Option<T>) -> &T {
    slot.as_ref().unwrap_or_else(|| corrupt())
}

/// The value of a binding that may be lent. It has a `name` if it may be moved too: a halt that cannot wait can leave a
/// kept place after a `move`, which no check rules out. For any other, no unwinding is compiled.
#[inline(always)]
pub fn present<T>(value: Option<T>, name: Option<&str>) -> T {
    match (value, name) {
        (Some(value), _) => value,
        (None, Some(name)) => absent(name),
        (None, None) => corrupt(),
    }
}

#[cold]
fn absent(name: &str) -> ! {
    panic!("`{name}` has been moved")
}

/// What a site returns.
pub trait Erring: Sized {
    fn erred(error: ControlFlowError) -> Self;

    /// The error of a node that is called again after it was given a binding.
    #[cold]
    #[must_use]
    fn moved(node: &'static str, name: &str) -> Self {
        Self::erred(ControlFlowError::from_message(
            node,
            format_args!("`{name}` was moved in an earlier call: lend it to a node that is called again"),
        ))
    }
}

impl Erring for Outcome {
    fn erred(error: ControlFlowError) -> Self {
        Self::Failure(error.into())
    }
}

impl<T> Erring for Fallible<T> {
    fn erred(error: ControlFlowError) -> Self {
        Err(error)
    }
}

/// Empties a slot that is known to be full.
#[inline]
pub fn taken<T>(slot: &mut Option<T>) -> T {
    slot.take().unwrap_or_else(|| corrupt())
}

/// A binding. `(&View(x)).view()` is a copy if its type is `Copy`, and otherwise a reference:
/// method lookup prefers the impl that needs no extra `&`.
pub struct View<'a, T>(pub &'a T);

pub trait ViewCopy<T> {
    fn __view(&self) -> T;
}

impl<T: Copy> ViewCopy<T> for View<'_, T> {
    #[inline]
    fn __view(&self) -> T {
        *self.0
    }
}

pub trait ViewRef<'a, T> {
    fn __view(&self) -> &'a T;
}

impl<'a, T> ViewRef<'a, T> for &View<'a, T> {
    #[inline]
    fn __view(&self) -> &'a T {
        self.0
    }
}

/// The type of one child's value, within a composite's value that is named by an alias.
#[diagnostic::on_unimplemented(message = "this node's value cannot be a `{Self}`")]
pub trait Part<const INDEX: usize> {
    type Type;
}

impl<T> Part<0> for [T; 1] {
    type Type = T;
}

impl<T> Part<0> for Option<T> {
    type Type = T;
}

macro_rules! tuple_parts {
    ($($all:tt: $($index:literal $part:ident)*;)*) => { $($(tuple_parts!(@one $all $index $part);)*)* };
    (@one ($($all:ident)*) $index:literal $part:ident) => {
        impl<$($all),*> Part<$index> for ($($all,)*) {
            type Type = $part;
        }
    };
}

tuple_parts! {
    (A): 0 A;
    (A B): 0 A 1 B;
    (A B C): 0 A 1 B 2 C;
    (A B C D): 0 A 1 B 2 C 3 D;
    (A B C D E): 0 A 1 B 2 C 3 D 4 E;
    (A B C D E F): 0 A 1 B 2 C 3 D 4 E 5 F;
    (A B C D E F G): 0 A 1 B 2 C 3 D 4 E 5 F 6 G;
    (A B C D E F G H): 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H;
}

/// An integer that can count iterations.
#[diagnostic::on_unimplemented(message = "a count must be an integer, not `{Self}`")]
pub trait Count: Copy + core::fmt::Display + TryInto<u64> + PartialOrd + Default {}

macro_rules! counts {
    ($($integer:ty)*) => { $(#[diagnostic::do_not_recommend] impl Count for $integer {})* };
}

counts!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[inline]
pub fn count<N: Count>(node: &'static str, count: N) -> Fallible<u64> {
    if count < N::default() {
        return Err(ControlFlowError::from_message(node, format_args!("the count is negative: {count}")));
    }
    Ok(count.try_into().unwrap_or(u64::MAX))
}

/// The bits of a `backoff` or a `margin`.
#[inline]
pub fn float(option: &str, value: f64) -> Fallible<u64> {
    // The message leaves the value out, since formatting a float takes more code than a small tree has.
    let fault = match value {
        0.0.. => return Ok(value.to_bits()),
        ..0.0 => "negative",
        _ => "NaN",
    };
    Err(ControlFlowError::from_message("", format_args!("`{option}` is {fault}, but must be 0 or more")))
}

/// Calls a closure, whose parameter's type is then known.
#[inline(always)]
pub fn apply<A, R>(argument: A, closure: impl FnOnce(A) -> R) -> R {
    closure(argument)
}

#[inline(always)]
pub fn apply_two<A, B, R>(first: A, second: B, closure: impl FnOnce(A, B) -> R) -> R {
    closure(first, second)
}

/// Counts an iteration, and says whether it was the last.
#[inline]
pub fn count_down(left: &mut u64) -> bool {
    *left = left.saturating_sub(1);
    *left == 0
}
